//! Tensor bases at arbitrary points. How many points there are is run-time data: a kernel depends on
//! the basis alone, and only its launch geometry follows the counts.

mod chebyshev;
mod counts;
pub mod deposit;
pub mod evaluate;
mod general;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use counts::{Counts, Survey};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::batch::{Argument, BoundArguments};
use super::matrix::Matrix;
use super::tensor::strides::Strides;
use super::{Basis, Definition, Direction, Mode, Space, companions, length, self_check};
use crate::device::{Address, Block, Limits};
use crate::error::{Result, ensure};
use crate::jit::{Family, Jit, Loaded, Spec};
use crate::precision::Precision;

/// One way to apply a tensor basis at points.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The dimension of the element.
    pub dim: usize,
    /// Components of the field.
    pub num_comp: usize,
    /// Grad, or else interp.
    pub grad: bool,
    /// Which way.
    pub direction: Direction,
    /// The type of the vectors.
    pub precision: Precision,
    /// A row for each Chebyshev mode, and a column for each 1D basis function.
    pub coefficients: Matrix,
}

impl Problem {
    /// Interp or grad of a basis.
    pub fn new(basis: &Definition, mode: Mode, direction: Direction) -> Result<Self> {
        let &Definition { dim, num_comp, precision, .. } = basis;
        Ok(Self {
            dim,
            num_comp,
            grad: mode == Mode::Grad,
            direction,
            precision,
            coefficients: chebyshev::coefficients(basis)?,
        })
    }

    fn modes(&self) -> usize {
        self.coefficients.rows()
    }

    fn longest(&self) -> usize {
        self.modes().max(self.coefficients.columns())
    }

    fn parts(&self) -> usize {
        if self.grad { self.dim } else { 1 }
    }

    /// Odd strides, so that neighbouring lines and items use different banks.
    pub fn strides(&self) -> Strides {
        let length = |axis| if axis < self.dim { self.longest() } else { 1 };
        let row = if length(0) > 2 { length(0) | 1 } else { length(0) };
        Strides { row, plane: row * length(1), item: (row * length(1) * length(2)) | 1 }
    }

    /// The matrix of the fast kernels, if their arguments can hold it.
    fn matrix_argument(&self) -> Option<Argument> {
        let entries = self.precision.encode(self.coefficients.transposed_if(self.direction.is_transpose()).entries());
        (size_of::<Cloud>() + entries.len() <= Limits::ARGUMENT_BYTES).then_some(Argument::Value(entries))
    }

    /// A specification with what kernels/points/cloud.h needs.
    fn spec(&self, family: Family, block: Block, min_blocks: usize) -> Spec {
        let (dim, p, modes) = (self.dim, self.coefficients.columns(), self.modes());
        let label =
            format!("{dim}d_p{p}_q{modes}_{}{}", if self.grad { "grad" } else { "interp" }, self.direction.suffix());
        Spec::new(family, label, self.precision, block, min_blocks)
            .int("DIM", dim)
            .int("P", p)
            .int("Q", modes)
            .flag("GRAD", self.grad)
            .flag("TRANSPOSE", self.direction.is_transpose())
            .flag("ADD", self.direction.adds())
    }

    /// The components in each of the fewest even groups of at most `most`.
    fn comps_per_block(&self, most: usize) -> usize {
        self.num_comp.div_ceil(self.num_comp.div_ceil(most.max(1)))
    }
}

/// How one launch is shared out. The fields are those of `Cloud` in kernels/points/cloud.h.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Geometry {
    pub blocks: usize,
    pub shared_bytes: usize,
    pub elems_per_block: usize,
    pub comps_per_block: usize,
    pub slots_per_chunk: usize,
    pub lanes: usize,
    pub pitch: usize,
}

/// The start of a kernel's arguments. Mirrors kernels/points/cloud.h.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cloud {
    arrays: [Address; 4],
    sizes: [u32; 8],
}

/// A kernel for arbitrary points.
#[derive(Clone, Debug)]
pub enum Plan {
    /// Nodes to points.
    Evaluate(evaluate::Plan),
    /// Points to nodes.
    Deposit(deposit::Plan),
    /// Either way, for a basis too large for those.
    General,
}

impl Plan {
    /// The best plan.
    pub fn choose(problem: &Problem, limits: &Limits) -> Self {
        let fast = match problem.direction {
            _ if problem.matrix_argument().is_none() => None,
            Direction::Forward => evaluate::Plan::choose(problem, limits).map(Self::Evaluate),
            _ => deposit::Plan::choose(problem, limits).map(Self::Deposit),
        };
        fast.unwrap_or(Self::General)
    }

    /// The kernel.
    pub fn spec(&self, problem: &Problem) -> Spec {
        match self {
            Self::Evaluate(plan) => plan.spec(problem),
            Self::Deposit(plan) => plan.spec(problem),
            Self::General => general::spec(problem),
        }
    }

    fn geometry(&self, problem: &Problem, num_elem: usize, slots: usize) -> Geometry {
        match self {
            Self::Evaluate(plan) => plan.geometry(problem, num_elem, slots),
            Self::Deposit(plan) => plan.geometry(problem, num_elem, slots),
            Self::General => general::geometry(problem, num_elem, slots),
        }
    }
}

/// A plan made real.
pub struct Launcher {
    problem: Problem,
    plan: Plan,
    kernel: Arc<Loaded>,
    arguments: BoundArguments,
}

impl Launcher {
    /// Compiles the kernel and uploads its matrix.
    pub fn new(problem: Problem, plan: Plan, jit: &Jit) -> Result<Self> {
        let by_value = problem.matrix_argument().filter(|_| !matches!(plan, Plan::General));
        let matrix =
            by_value.unwrap_or_else(|| Argument::Array(problem.precision.encode(problem.coefficients.entries())));
        Ok(Self {
            kernel: jit.kernel(&plan.spec(&problem))?,
            arguments: BoundArguments::new(&[matrix], jit)?,
            problem,
            plan,
        })
    }

    /// Queues the kernel. The arrays are the coordinates, the input, the output and the counts.
    ///
    /// # Safety
    /// They must hold `num_elem > 0` elements of `slots` slots. The counts may be null.
    pub unsafe fn launch(&self, arrays: [Address; 4], num_elem: usize, slots: usize) -> Result<()> {
        let Geometry { blocks, shared_bytes, elems_per_block, comps_per_block, slots_per_chunk, lanes, pitch } =
            self.plan.geometry(&self.problem, num_elem, slots);
        let sizes =
            [num_elem, self.problem.num_comp, slots, elems_per_block, comps_per_block, slots_per_chunk, lanes, pitch];
        let cloud = Cloud { arrays, sizes: sizes.map(|size| size as u32) };
        // SAFETY: the caller vouches for the arrays, and the rest was planned with this kernel.
        unsafe { self.kernel.launch(blocks, shared_bytes, bytemuck::bytes_of(&cloud), &self.arguments.bytes) }
    }
}

/// What a basis keeps between applies at points.
#[derive(Default)]
pub(super) struct Points {
    launchers: [[OnceCell<Launcher>; Direction::ALL.len()]; 2],
    counts: Mutex<Counts>,
}

impl Basis {
    /// Checks a request to apply the basis at `counts[e]` points in each element.
    pub fn apply_at_points<'a>(
        &'a self,
        counts: &'a [i32],
        mode: Mode,
        direction: Direction,
    ) -> Result<ApplyAtPoints<'a>> {
        let basis = &self.definition;
        let is_supported = basis.space == Space::Tensor && basis.dim <= 3;
        ensure!(
            is_supported,
            Unsupported,
            "a {}D {} basis does not support evaluation at arbitrary points",
            basis.dim,
            basis.space
        );
        ensure!(mode != Mode::None, Unsupported, "evaluation at arbitrary points does not support {mode}");
        basis.check_mode(mode, direction)?;

        // Forward kernels fill every slot, so they need only the largest count.
        let survey = Survey::of(counts, self.points.counts.lock().uploaded().filter(|_| direction.is_transpose()))?;
        let num_slots = length(&[counts.len(), survey.largest])?;
        let at_nodes = length(&[counts.len(), basis.num_comp, basis.num_nodes()])?;
        let (x_length, (input_length, output_length)) = match mode {
            Mode::Weight => (0, (0, num_slots)),
            _ => (
                length(&[num_slots, basis.dim])?,
                direction.order(at_nodes, length(&[num_slots, basis.num_comp, basis.parts(mode)])?),
            ),
        };
        Ok(ApplyAtPoints { basis: self, mode, direction, counts, survey, x_length, input_length, output_length })
    }
}

/// A checked request to apply a basis at arbitrary points.
pub struct ApplyAtPoints<'a> {
    basis: &'a Basis,
    mode: Mode,
    direction: Direction,
    counts: &'a [i32],
    survey: Survey,
    /// How many coordinates are read.
    pub x_length: usize,
    /// How many values are read.
    pub input_length: usize,
    /// How many values are written.
    pub output_length: usize,
}

impl<'a> ApplyAtPoints<'a> {
    /// As [`super::Apply::prepare`]. Weights are all 1, and have no kernel.
    pub fn prepare(&self) -> Result<&'a Launcher> {
        let Basis { definition, jit, points, .. } = self.basis;
        ensure!(self.mode != Mode::Weight, Unsupported, "{} has no kernel at arbitrary points", self.mode);
        points.launchers[usize::from(self.mode == Mode::Grad)][self.direction as usize].get_or_try_init(|| {
            let problem = Problem::new(definition, self.mode, self.direction)?;
            let limits = jit.device().limits();
            let best = Plan::choose(&problem, limits);
            let spec_of = |(mode, direction)| {
                move || Problem::new(definition, mode, direction).map(|other| Plan::choose(&other, limits).spec(&other))
            };
            jit.compile_with(&best.spec(&problem), companions(definition, self.mode, self.direction).map(spec_of))?;
            self_check::first_sound(
                jit,
                (definition, self.mode, self.direction),
                best,
                || Ok(Some(Plan::General)),
                |plan| plan.spec(&problem),
                |plan| Launcher::new(problem.clone(), plan, jit),
                |launcher| self_check::at_points(launcher, &problem, jit.device()),
            )
        })
    }

    /// Queues the kernel, after the counts if they have changed.
    ///
    /// # Safety
    /// The basis's device must be current. The arrays must be on it and have the lengths above. The output must overlap no other.
    pub unsafe fn launch(&self, x: Address, input: Address, output: Address) -> Result<()> {
        if self.output_length == 0 {
            return Ok(());
        }
        let launcher = self.prepare()?;
        // Held until the kernel is queued, but never across a call to libCEED, whose handler may not return.
        let mut known = self.basis.points.counts.lock();
        let counts = match self.direction.is_transpose() && !self.survey.is_uniform {
            true => known.on_device(self.counts, &self.survey, self.basis.jit.device())?,
            false => 0,
        };
        // SAFETY: the caller vouches for the arrays, and no count is above the largest.
        unsafe { launcher.launch([x, input, output, counts], self.counts.len(), self.survey.largest) }
    }
}
