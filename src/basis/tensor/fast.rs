//! The plan for kernels/tensor/fast.h.

use super::Problem;
use super::strides::{self, Strides, Sweep};
use crate::basis::batch::{Argument, Grid, Recipe};
use crate::device::{Block, Limits};
use crate::jit::{Family, Spec};

const FAST: Family = Family { header: "tensor/fast.h", template: "TensorFast" };
/// A thread holds a line in registers, and its code grows with the square of the length.
const LONGEST_LINE: usize = 36;

/// How a block is laid out.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Items a block.
    pub items: usize,
    /// Threads a block.
    pub threads: usize,
    /// Whether results at the quadrature points leave through shared memory, as nodal ones always do.
    pub stage_points: bool,
    /// x
    pub most_bytes: usize,
    /// An item in shared memory.
    pub strides: Strides,
    /// See [`Spec::min_blocks`].
    pub min_blocks: usize,
}

impl Plan {
    /// The best plan, if the shape fits the kernel and the device.
    pub fn choose(problem: &Problem, limits: &Limits) -> Option<Self> {
        let longest = problem.p.max(problem.q);
        if !(2..=3).contains(&problem.dim) || longest > LONGEST_LINE {
            return None;
        }
        const SECTOR_BYTES: usize = 32;
        let lines = longest.pow(problem.dim as u32 - 1);
        let is_forward = !problem.direction.is_transpose();
        let face_bytes = problem.q.pow(problem.dim as u32 - 1) * problem.precision.bytes();
        let is_ragged = face_bytes < 3 * SECTOR_BYTES && !face_bytes.is_multiple_of(SECTOR_BYTES);
        let stage_points = is_forward && problem.dim == 2 && is_ragged;
        // Interp does so little with a line that a thread may take two: short ones, or in 3D on their way out.
        let is_short = longest <= 4;
        let turns = if problem.grad.is_none() && (is_short || (is_forward && problem.dim == 3)) { 2 } else { 1 };
        // Small blocks spread their stores more evenly over time.
        let wanted_threads = if is_forward && (problem.dim == 2 || turns == 2) { 64 } else { 128 };
        let items = (turns * wanted_threads / lines).max(1);
        let threads = (items * lines).div_ceil(turns).min(512).next_multiple_of(limits.warp_size);
        Self::new(problem, items, threads, stage_points, limits)
    }

    /// The plan with these choices, if it fits the device.
    pub fn new(problem: &Problem, items: usize, threads: usize, stage_points: bool, limits: &Limits) -> Option<Self> {
        let strides = choose_strides(problem, items);
        let mut plan = Self { items, threads, stage_points, strides, min_blocks: 0, most_bytes: 2048 };
        plan.min_blocks = limits.blocks_that_fit(plan.block(problem), registers(problem));
        (plan.min_blocks > 0).then_some(plan)
    }

    fn block(&self, problem: &Problem) -> Block {
        let staged = if self.stage_points { problem.parts() * problem.q.pow(problem.dim as u32) } else { 0 };
        let per_item = problem.parts().min(2) * self.strides.item + staged;
        Block { threads: self.threads, shared_bytes: self.items * per_item * problem.precision.bytes() }
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem) -> Recipe {
        let &Problem { dim, p, q, direction, precision, .. } = problem;
        let mode = if problem.grad.is_some() { "grad" } else { "interp" };
        let label = format!("{dim}d_p{p}_q{q}_{mode}{}", direction.suffix());
        let mut spec = self.strides.describe(Spec::new(FAST, label, precision, self.block(problem), self.min_blocks));

        let mut entries = Vec::new();
        for (name, matrix) in [("INTERP_STRUCTURE", Some(&problem.interp)), ("GRAD_STRUCTURE", problem.grad.as_ref())] {
            if let Some(matrix) = matrix {
                let structure = matrix.structure(precision);
                spec = spec.constant(name, &structure.c_name());
                entries.extend(precision.encode(&matrix.pack(structure)));
            }
        }
        let by_value = entries.len() <= self.most_bytes;

        let spec = spec
            .int("DIM", dim)
            .int("P", p)
            .int("Q", q)
            .int("ITEMS", self.items)
            .flag("GRAD", problem.grad.is_some())
            .flag("TRANSPOSE", direction.is_transpose())
            .flag("ADD", direction.adds())
            .flag("STAGE_POINTS", self.stage_points)
            .flag("MATRICES_BY_VALUE", by_value);
        let matrices = if by_value { Argument::Value(entries) } else { Argument::Array(entries) };
        Recipe::new(spec, Grid::Tiles { items: self.items, blocks: 1 }, vec![matrices])
    }
}

/// An estimate for one thread. It is tight, since the compiler spends spare registers on copies of the
/// matrices, which are slower than reading them in place.
fn registers(problem: &Problem) -> usize {
    let line = problem.precision.registers(problem.p.max(problem.q));
    (40 + line).max(if problem.grad.is_some() { 16 + 2 * line } else { 0 })
}

fn choose_strides(problem: &Problem, items: usize) -> Strides {
    let &Problem { dim, p, q, .. } = problem;
    let per_axis = |length: &dyn Fn(usize) -> usize| [0, 1, 2].map(|axis| if axis < dim { length(axis) } else { 1 });
    let sweep = |length: &dyn Fn(usize) -> usize, accesses| {
        let [x, y, z] = per_axis(length);
        Sweep { lengths: [x, y, z, items], accesses }
    };
    let is_in_place = |axis| axis + 1 < dim;

    let mut sweeps = vec![sweep(&|_| p, 1)];
    for along in 0..dim {
        let arrays = |done: usize| problem.parts().min(done + 1);
        let accesses = p * arrays(along) + if is_in_place(along) { q * arrays(along + 1) } else { 0 };
        sweeps.push(sweep(
            &|axis| {
                if axis == along {
                    1
                } else if axis < along {
                    q
                } else {
                    p
                }
            },
            accesses,
        ));
    }
    strides::choose(per_axis(&|axis| if is_in_place(axis) { p.max(q) } else { p }), &sweeps, problem.precision)
}
