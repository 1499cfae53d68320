//! The plan for kernels/basis/points_deposit.h.

use super::{Geometry, Problem};
use crate::device::{Block, Limits};
use crate::jit::{Family, Members, Spec};
use crate::launch::SharedTable;
use crate::launch::strides::Strides;

const DEPOSIT: Family = Family { header: "basis/points_deposit.h", template: "PointsDeposit" };
/// The sums that a thread's registers can hold.
const MOST_SUMS: usize = 100;

/// How a block is laid out, whatever the counts.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The largest block.
    pub block: Block,
    /// Modes of the last axis that a thread sums.
    pub slab: usize,
    /// Whether a warp's threads all take the same slab.
    pub slab_per_warp: bool,
    /// An element gets more lanes once each would have more points than this.
    pub points_per_lane: usize,
    /// An item in shared memory.
    pub strides: Strides,
    /// See [`Spec::min_blocks`].
    pub min_blocks: usize,
}

impl Plan {
    /// The best plan, if the basis fits the kernel and the device.
    pub fn choose(problem: &Problem, limits: &Limits) -> Option<Self> {
        let (modes, face) = (problem.modes(), problem.modes().pow(problem.dim as u32 - 1));
        if face > MOST_SUMS {
            return None;
        }
        // Fewer sums leave room for more threads, but each slab computes a point's polynomials again.
        let wanted_sums = if problem.dim == 3 { 50 } else { 32 };
        let slab = modes.div_ceil(modes.div_ceil((wanted_sums / face).max(1)));
        let slabs = modes.div_ceil(slab);
        let slab_per_warp = problem.dim == 3 && (2..=3).contains(&slabs);
        let threads = match slab_per_warp {
            true => (slabs * limits.warp_size) * (128 / (slabs * limits.warp_size)).max(1),
            false => 128,
        };
        // Combining lanes costs more the more modes there are. Grad has more to load for each point.
        let splits_sooner = problem.grad && (problem.dim == 3 && slabs <= 3 || slabs == 1 && problem.num_comp > 1);
        let points_per_lane = (face * modes).next_power_of_two().clamp(8, 128) / if splits_sooner { 2 } else { 1 };
        let polynomials = problem.dim * modes * (1 + usize::from(problem.grad));
        let registers = 28 + problem.precision.registers(slab * face + polynomials * 2 / 3).max(36);
        let min_blocks = limits.blocks_that_fit(Block { threads, shared_bytes: 0 }, registers.min(255));
        // Where registers allow few blocks, each may as well take longer chunks.
        let spare_bytes = limits.shared_bytes_per_multiprocessor * 6 / 7 / min_blocks.max(2);
        let block = Block { threads, shared_bytes: spare_bytes.max(40 << 10).min(limits.shared_bytes_per_block) };
        let plan = Self { block, slab, slab_per_warp, points_per_lane, strides: problem.strides(), min_blocks };
        (plan.values(problem) >= plan.strides.item).then_some(plan)
    }

    /// How many values shared memory holds.
    fn values(&self, problem: &Problem) -> usize {
        self.block.shared_bytes / problem.precision.bytes()
    }

    pub(super) fn spec(&self, problem: &Problem) -> Spec {
        let values = self.values(problem);
        let shared = SharedTable::new(problem.precision).then("Points", values).or_later("Items", values);
        self.strides
            .describe(shared.describe(problem.spec(DEPOSIT, self.block, self.min_blocks)))
            .int("SLAB", self.slab)
            .flag("SLAB_PER_WARP", self.slab_per_warp)
    }

    /// The order of the sums follows `slots` alone, so an element's bits do not depend on the batch's size.
    pub(super) fn geometry(&self, problem: &Problem, num_elem: usize, slots: usize) -> Geometry {
        const MOST_LANES: usize = 32;
        const MOST_COMPS: usize = 4;
        let (threads, values, slabs) = (self.block.threads, self.values(problem), problem.modes().div_ceil(self.slab));
        let most_items = values / self.strides.item;
        let comps_per_block = problem.comps_per_block(MOST_COMPS.min(most_items).min(threads / slabs));
        let most_lanes = 1 << (threads / (comps_per_block * slabs)).min(MOST_LANES).ilog2();
        let lanes = slots.div_ceil(self.points_per_lane).next_power_of_two().min(most_lanes);

        // A pitch of an odd number of lanes keeps the rows of a warp in different banks.
        let rows_per_elem = problem.dim + problem.parts() * comps_per_block;
        let elems_per_block = (threads / (comps_per_block * slabs * lanes))
            .min(most_items / comps_per_block)
            .min(values / (rows_per_elem * lanes));
        let most_turns = (values / (elems_per_block * rows_per_elem * lanes) - 1) | 1;
        let turns = slots.div_ceil(lanes).max(1);
        let turns = turns.div_ceil(turns.div_ceil(most_turns));
        let pitch = lanes * (turns | 1);
        let values_used = (rows_per_elem * pitch).max(comps_per_block * self.strides.item) * elems_per_block;
        Geometry {
            blocks: num_elem.div_ceil(elems_per_block) * problem.num_comp.div_ceil(comps_per_block),
            shared_bytes: values_used * problem.precision.bytes(),
            elems_per_block,
            comps_per_block,
            slots_per_chunk: (lanes * turns).min(slots).max(1),
            lanes,
            pitch,
        }
    }
}
