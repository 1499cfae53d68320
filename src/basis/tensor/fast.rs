//! The plan for kernels/basis/tensor_fast.h.

use super::Problem;
use crate::device::Limits;
use crate::element::Matrix;
use crate::jit::{Family, Members, Spec};
use crate::launch::strides::{self, Strides, Sweep};
use crate::launch::{Argument, Grid, Recipe, SharedTable};
use crate::precision::Precision;

const FAST: Family = Family { header: "basis/tensor_fast.h", template: "TensorFast" };
/// A thread holds a line in registers, and its code grows with the square of the length.
const LONGEST_LINE: usize = 36;
/// Arguments are read through a cache of about 2 KB, and past this the misses cost more than shared memory.
const MOST_ARGUMENT_BYTES: usize = 2600;

/// How a block is laid out.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Items a block.
    pub items: usize,
    /// Threads a block.
    pub threads: usize,
    /// Whether results at the quadrature points leave through shared memory, as nodal ones always do.
    pub stage_points: bool,
    /// Whether the matrices are arguments, or else copied to shared memory.
    pub matrices_by_value: bool,
    /// An item in shared memory.
    pub strides: Strides,
    /// See [`Spec::min_blocks`].
    pub min_blocks: usize,
}

impl Plan {
    /// The best plan, if the shape fits the kernel and the device.
    pub fn choose(problem: &Problem, limits: &Limits) -> Option<Self> {
        const SECTOR_BYTES: usize = 32;
        let &Problem { dim, p, q, direction, precision, .. } = problem;
        let longest = p.max(q);
        if !(2..=3).contains(&dim) || longest > LONGEST_LINE {
            return None;
        }
        let is_forward = !direction.is_transpose();
        // A face that ends inside a memory sector is written in two goes. Larger ones lose too little to repay their room,
        // and a cube with no more points than nodes writes too little.
        let face_bytes = q.pow(dim as u32 - 1) * precision.bytes();
        let is_short = if dim == 2 { face_bytes < 3 * SECTOR_BYTES } else { p < q && q <= 9 };
        let stage_points = is_forward && is_short && !face_bytes.is_multiple_of(SECTOR_BYTES);
        let (lines, turns) = (longest.pow(dim as u32 - 1), turns(problem));
        // Small blocks spread their stores more evenly over time.
        let wanted_threads = if is_forward && (turns == 2 || (dim == 2 && turns == 1)) { 64 } else { 128 };
        let items = (turns * wanted_threads / lines).max(1);

        let mut plan = Self {
            items,
            threads: (items * lines).div_ceil(turns).min(512).next_multiple_of(limits.warp_size),
            stage_points,
            matrices_by_value: packed_matrices(problem).len() <= MOST_ARGUMENT_BYTES,
            strides: choose_strides(problem, items, limits),
            min_blocks: 0,
        };
        plan.min_blocks = plan.blocks_to_run(problem, limits);
        (plan.min_blocks > 0).then_some(plan)
    }

    /// Registers are kept tight: the compiler spends spare ones on copies of the matrices.
    pub fn blocks_to_run(&self, problem: &Problem, limits: &Limits) -> usize {
        let &Problem { p, q, direction, precision, .. } = problem;
        let line = precision.registers(p.max(q));
        // Up to 17 doubles a line can do with 64 registers, which lets 1,024 threads run.
        let is_short = line <= 34;
        let least = if is_short { (40 + line).min(64) } else { 40 + line };
        let holds_two_lines = problem.grad.is_some() && (direction.is_transpose() || !is_short);
        let wanted = least.max(if holds_two_lines { 18 + precision.registers(p + q) } else { 0 })
            + if self.matrices_by_value { 0 } else { 24 };
        let block = self.shared(problem).block(self.threads);
        // With one block, nothing hides its loads and stores. A second is worth a squeeze.
        let fit = |registers| limits.blocks_that_fit(block, registers);
        fit(wanted).max(fit(least).min(2))
    }

    fn shared(&self, problem: &Problem) -> SharedTable {
        let matrices = if self.matrices_by_value { 0 } else { packed_matrices(problem).len() };
        let staged = if self.stage_points { problem.parts() * problem.q.pow(problem.dim as u32) } else { 0 };
        SharedTable::new(problem.precision)
            .then("Matrices", matrices / problem.precision.bytes())
            .then("Boxes", self.items * problem.parts().min(2) * self.strides.item)
            .then("Staged", self.items * staged)
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem) -> Recipe {
        let &Problem { dim, p, q, direction, precision, .. } = problem;
        let mode = if problem.grad.is_some() { "grad" } else { "interp" };
        let label = format!("{dim}d_p{p}_q{q}_{mode}{}", direction.suffix());
        let shared = self.shared(problem);
        let spec = shared
            .describe(Spec::new(FAST, label, precision, shared.block(self.threads), self.min_blocks))
            .int("DIM", dim)
            .int("P", p)
            .int("Q", q)
            .int("ITEMS", self.items)
            .flag("GRAD", problem.grad.is_some())
            .flag("TRANSPOSE", direction.is_transpose())
            .flag("ADD", direction.adds())
            .flag("STAGE_POINTS", self.stage_points)
            .flag("MATRICES_BY_VALUE", self.matrices_by_value);
        let structures = ["INTERP_STRUCTURE", "GRAD_STRUCTURE"].into_iter().zip(matrices(problem));
        let spec =
            structures.fold(spec, |spec, (name, matrix)| spec.constant(name, &matrix.structure(precision).c_name()));
        let argument = if self.matrices_by_value { Argument::Value } else { Argument::Array };
        Recipe::new(
            self.strides.describe(spec),
            Grid::Tiles { items: self.items, blocks: 1 },
            vec![argument(packed_matrices(problem))],
        )
    }
}

/// How many lines a thread takes in a step. It takes several where one moves too few bytes to pay for starting it.
fn turns(problem: &Problem) -> usize {
    let &Problem { dim, p, q, direction, precision, .. } = problem;
    let lines = p.max(q).pow(dim as u32 - 1);
    let bytes_a_line = (p.pow(dim as u32) + problem.parts() * q.pow(dim as u32)) * precision.bytes() / lines;
    // Interp does little with a line: short ones, or in 3D on their way out.
    let is_interp = problem.grad.is_none();
    let is_outward_3d = is_interp && dim == 3 && !direction.is_transpose() && lines < 14 * 14;
    if bytes_a_line < 24 || (is_outward_3d && precision == Precision::Single) {
        4
    } else if bytes_a_line < 60 || is_outward_3d || (is_interp && p.max(q) <= 4) {
        2
    } else {
        1
    }
}

fn matrices(problem: &Problem) -> impl Iterator<Item = &Matrix> {
    [&problem.interp].into_iter().chain(&problem.grad)
}

/// The kernel's `Contractions`.
fn packed_matrices(problem: &Problem) -> Vec<u8> {
    let precision = problem.precision;
    matrices(problem).flat_map(|matrix| precision.encode(&matrix.pack(matrix.structure(precision)))).collect()
}

fn choose_strides(problem: &Problem, items: usize, limits: &Limits) -> Strides {
    let &Problem { dim, p, q, .. } = problem;
    let per_axis = |length: &dyn Fn(usize) -> usize| [0, 1, 2].map(|axis| if axis < dim { length(axis) } else { 1 });
    let sweep = |length: &dyn Fn(usize) -> usize, accesses| {
        let [x, y, z] = per_axis(length);
        Sweep::new([x, y, z, items], accesses)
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
    let room = limits.shared_bytes_per_block / (items * problem.parts().min(2) * problem.precision.bytes());
    strides::choose(per_axis(&|axis| if is_in_place(axis) { p.max(q) } else { p }), room, &sweeps, problem.precision)
}
