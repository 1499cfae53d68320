//! The plan for kernels/basis/points_evaluate.h.

use super::{Geometry, Problem};
use crate::device::{Block, Limits};
use crate::jit::{Family, Members, Spec};
use crate::launch::SharedTable;
use crate::launch::strides::Strides;

const EVALUATE: Family = Family { header: "basis/points_evaluate.h", template: "PointsEvaluate" };
/// The sum over modes is fully unrolled.
const MOST_MODES: usize = 1000;

/// How a block is laid out, whatever the counts.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The largest block.
    pub block: Block,
    /// Points a thread.
    pub points: usize,
    /// An item in shared memory.
    pub strides: Strides,
    /// See [`Spec::min_blocks`].
    pub min_blocks: usize,
}

impl Plan {
    /// The best plan, if the basis fits the kernel and the device.
    pub fn choose(problem: &Problem, limits: &Limits) -> Option<Self> {
        let size = problem.longest().pow(problem.dim as u32);
        let block =
            Block { threads: 64.max(limits.warp_size), shared_bytes: limits.shared_bytes_per_block.min(32 << 10) };
        // A point keeps its polynomials, and a sum for each axis.
        let per_point = problem.precision.registers(problem.dim * problem.modes() * (1 + usize::from(problem.grad)));
        let wanted = if size <= 8 {
            2
        } else if problem.dim < 3 && (problem.grad || size < 16) {
            3
        } else {
            4
        };
        let points = (240 / per_point).clamp(1, wanted);
        let min_blocks = limits
            .blocks_that_fit(Block { shared_bytes: 0, ..block }, (42 + points * per_point * 3 / 4).clamp(64, 255));
        let plan = Self { block, points, strides: problem.strides(), min_blocks };
        (size <= MOST_MODES && plan.most_items(problem) > 0).then_some(plan)
    }

    fn most_items(&self, problem: &Problem) -> usize {
        self.block.shared_bytes / (self.strides.item * problem.precision.bytes())
    }

    pub(super) fn spec(&self, problem: &Problem) -> Spec {
        let shared =
            SharedTable::new(problem.precision).then("Items", self.block.shared_bytes / problem.precision.bytes());
        self.strides
            .describe(shared.describe(problem.spec(EVALUATE, self.block, self.min_blocks)))
            .int("POINTS", self.points)
    }

    /// A block takes many elements with few slots, or a chunk of one with many.
    pub(super) fn geometry(&self, problem: &Problem, num_elem: usize, slots: usize) -> Geometry {
        let threads = self.block.threads;
        let chunks = slots.div_ceil(threads * self.points);
        let lanes = slots.div_ceil(chunks * self.points);
        let slots_per_chunk = lanes * self.points;
        let comps_per_block = problem
            .comps_per_block((self.most_items(problem) / (threads / lanes)).max(3).min(self.most_items(problem)));
        let elems_per_block = (threads / lanes).min(self.most_items(problem) / comps_per_block);
        Geometry {
            blocks: num_elem.div_ceil(elems_per_block)
                * problem.num_comp.div_ceil(comps_per_block)
                * slots.div_ceil(slots_per_chunk),
            shared_bytes: elems_per_block * comps_per_block * self.strides.item * problem.precision.bytes(),
            elems_per_block,
            comps_per_block,
            slots_per_chunk,
            lanes,
            pitch: 0,
        }
    }
}
