//! A request to apply a basis at points: its checks, its kernel, and its counts.

use parking_lot::Mutex;

use super::counts::{Counts, Summary};
use super::{Launcher, Plan, Problem};
use crate::basis::{Basis, case_name, companions, length};
use crate::check;
use crate::device::Address;
use crate::element::{Direction, Mode, Space};
use crate::error::{Result, ensure};
use crate::process::Once;

/// What a basis keeps between applies at points.
#[derive(Default)]
pub(in crate::basis) struct Points {
    launchers: [[Once<Launcher>; Direction::ALL.len()]; 2],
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
        let summary = Summary::of(counts, self.points.counts.lock().uploaded().filter(|_| direction.is_transpose()))?;
        let num_slots = length(&[counts.len(), summary.largest])?;
        let at_nodes = length(&[counts.len(), basis.num_comp, basis.num_nodes()])?;
        let (x_length, (input_length, output_length)) = match mode {
            Mode::Weight => (0, (0, num_slots)),
            _ => (
                length(&[num_slots, basis.dim])?,
                direction.order(at_nodes, length(&[num_slots, basis.num_comp, basis.parts(mode)])?),
            ),
        };
        Ok(ApplyAtPoints { basis: self, mode, direction, counts, summary, x_length, input_length, output_length })
    }
}

/// A checked request to apply a basis at arbitrary points.
pub struct ApplyAtPoints<'a> {
    basis: &'a Basis,
    mode: Mode,
    direction: Direction,
    counts: &'a [i32],
    summary: Summary,
    /// How many coordinates are read.
    pub x_length: usize,
    /// How many values are read.
    pub input_length: usize,
    /// How many values are written.
    pub output_length: usize,
}

impl<'a> ApplyAtPoints<'a> {
    /// As [`crate::basis::Apply::prepare`]. Weights are all 1, and have no kernel.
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
            check::first_sound(
                jit,
                &case_name(definition, self.mode, self.direction),
                best,
                || Ok(Some(Plan::General)),
                |plan| plan.spec(&problem),
                |plan| Launcher::new(problem.clone(), plan, jit),
                |launcher| launcher.check(jit.device()),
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
        let counts = match self.direction.is_transpose() && !self.summary.is_uniform {
            true => known.on_device(self.counts, &self.summary, self.basis.jit.device())?,
            false => 0,
        };
        // SAFETY: the caller vouches for the arrays, and no count is above the largest.
        unsafe { launcher.launch([x, input, output, counts], self.counts.len(), self.summary.largest) }
    }
}
