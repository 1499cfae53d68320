//! Bases: each kind checks its input, plans a kernel and launches it. Planning is pure, and nothing
//! here knows of libCEED's handles.

pub mod dense;
pub mod points;
mod portable;
pub mod tensor;
mod weight;

use std::sync::Arc;

use crate::check;
use crate::device::{Address, Limits};
use crate::element::{Definition, Direction, Matrix, Mode, Space, Structure};
use crate::error::{Error, Result, ensure};
use crate::jit::Jit;
use crate::launch::{Batch, Launcher, Recipe};
use crate::precision::Precision;
use crate::process::Once;

/// The product of some counts, as the length of a vector.
fn length(factors: &[usize]) -> Result<usize> {
    let product = factors.iter().try_fold(1usize, |product, &factor| product.checked_mul(factor));
    product.ok_or_else(|| Error::Dimension("the batch is too large for any vector".into()))
}

/// Plans an apply at the quadrature points.
pub fn plan(basis: &Definition, mode: Mode, direction: Direction, limits: &Limits) -> Result<Recipe> {
    let precision = basis.precision;
    let copy_direction = if direction.adds() { direction } else { Direction::Forward };
    let copy = || dense::recipe(&Matrix::new(1, 1, vec![1.0]), 1, copy_direction, precision, limits);
    Ok(match mode {
        Mode::None => copy()?,
        Mode::Weight => weight::recipe(basis)?,
        // Where nodes and points coincide, one flat copy keeps every store aligned.
        Mode::Interp
            if basis.space == Space::Tensor && basis.matrix(mode)?.structure(precision) == Structure::Identity =>
        {
            Recipe { pieces_per_item: basis.num_nodes(), ..copy()? }
        }
        // A line needs no sum factorisation.
        _ if basis.space != Space::Tensor || basis.dim == 1 => {
            dense::recipe(basis.matrix(mode)?, basis.parts(mode), direction, precision, limits)?
        }
        _ => tensor::recipe(basis, mode, direction, limits)?,
    })
}

/// The other applies that a program is likely to make, once it has made this one.
fn companions(basis: &Definition, mode: Mode, direction: Direction) -> impl Iterator<Item = (Mode, Direction)> {
    // Planning packs the matrix, and three huge ones at once could exhaust the host.
    let is_small = basis.p * basis.q <= 1 << 20;
    let modes = [Mode::Interp, basis.space.derivative()];
    let transpose = if direction.adds() { direction } else { Direction::Transpose };
    // The same mode comes first, in case cores are few.
    let modes = if mode == modes[1] { [mode, Mode::Interp] } else { modes };
    itertools::iproduct!(modes, [Direction::Forward, transpose])
        .filter(move |&other| is_small && modes.contains(&mode) && other != (mode, direction))
}

/// What a self-check that passes vouches for.
fn case_name(basis: &Definition, mode: Mode, direction: Direction) -> String {
    let Definition { space, dim, num_comp, p, q, .. } = basis;
    format!("{space} {dim} {num_comp} {p} {q} {mode} {direction:?}")
}

/// A basis on a device. Its kernels are built on first use.
pub struct Basis {
    definition: Definition,
    jit: Arc<Jit>,
    launchers: [[Once<Launcher>; Direction::ALL.len()]; Mode::ALL.len()],
    points: points::Points,
}

impl Basis {
    /// Compiles and allocates nothing.
    pub fn new(definition: Definition, jit: Arc<Jit>) -> Self {
        Self { definition, jit, launchers: Default::default(), points: Default::default() }
    }

    /// What it was created from.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// Its device.
    pub fn jit(&self) -> &Jit {
        &self.jit
    }

    /// The type of its vectors.
    pub fn precision(&self) -> Precision {
        self.definition.precision
    }

    /// Checks a request to apply the basis at its quadrature points.
    pub fn apply(&self, num_elem: i32, mode: Mode, direction: Direction) -> Result<Apply<'_>> {
        let basis = &self.definition;
        ensure!(num_elem >= 0, Dimension, "num_elem is negative: {num_elem}");
        basis.check_mode(mode, direction)?;
        let num_items = length(&[num_elem as usize, if mode == Mode::Weight { 1 } else { basis.num_comp }])?;
        let at_points = length(&[num_items, basis.num_points(), basis.parts(mode)])?;
        let (input_length, output_length) = direction.order(length(&[num_items, basis.num_nodes()])?, at_points);
        // Copies and weights treat each value as an item.
        let (input_length, num_items) = match mode {
            Mode::None => (output_length, output_length),
            Mode::Weight => (0, output_length),
            _ => (input_length, num_items),
        };
        Ok(Apply { basis: self, mode, direction, num_items, input_length, output_length })
    }
}

/// A checked request to apply a basis at its quadrature points.
pub struct Apply<'a> {
    basis: &'a Basis,
    mode: Mode,
    direction: Direction,
    num_items: usize,
    /// How many values are read.
    pub input_length: usize,
    /// How many values are written.
    pub output_length: usize,
}

impl Apply<'_> {
    /// Builds the kernel if this is its first use. [`Self::launch`] does so too, but a caller may
    /// want to know before it takes hold of any vector.
    pub fn prepare(&self) -> Result<&Launcher> {
        let Basis { definition, jit, launchers, .. } = self.basis;
        let (mode, direction, device) = (self.mode, self.direction, jit.device());
        launchers[mode as usize][direction as usize].get_or_try_init(|| {
            let limits = device.limits();
            let best = plan(definition, mode, direction, limits)?;
            let spec_of = |(mode, direction)| move || Ok(plan(definition, mode, direction, limits)?.spec);
            jit.compile_with(&best.spec, companions(definition, mode, direction).map(spec_of))?;
            check::first_sound(
                jit,
                &case_name(definition, mode, direction),
                best,
                || portable::plan(definition, mode, direction, limits),
                |recipe| recipe.spec.clone(),
                |recipe| Launcher::new(recipe, jit),
                |launcher| check::at_quadrature_points(launcher, definition, mode, direction, device),
            )
        })
    }

    /// Queues the kernel.
    ///
    /// # Safety
    /// The basis's device must be current. The arrays must be on it, have the lengths above, and not overlap.
    pub unsafe fn launch(&self, input: Address, output: Address) -> Result<()> {
        if self.num_items == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the arrays, and the plan is this request's.
        unsafe { self.prepare()?.launch(Batch { input, output, num_items: self.num_items as u64 }) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::Direction::{Forward, Transpose};

    fn companions_of(size: usize, mode: Mode, direction: Direction) -> Vec<(Mode, Direction)> {
        companions(&Definition::new(Space::Hcurl, Precision::Double, 3, 1, size, size).unwrap(), mode, direction)
            .collect()
    }

    #[test]
    fn an_apply_brings_its_own_transpose_first_and_then_the_other_mode() {
        let expected = [(Mode::Curl, Transpose), (Mode::Interp, Forward), (Mode::Interp, Transpose)];
        assert_eq!(companions_of(20, Mode::Curl, Forward), expected);
    }

    #[test]
    fn weights_and_huge_matrices_bring_no_companions() {
        assert_eq!(companions_of(20, Mode::Weight, Forward), []);
        assert_eq!(companions_of(4096, Mode::Interp, Forward), []);
    }
}
