//! The plan for kernels/operator/dense.h.

use std::sync::Arc;

use itertools::Itertools;

use super::{Draft, Merging, Plan, Problem, Work, matrix};
use crate::device::MatrixUnit;
use crate::error::Result;
use crate::jit::{Family, Members, Nested};
use crate::launch::strides::operand_stride;
use crate::operator::port::Port;

const DENSE: Family = Family { header: "operator/dense.h", template: "OperatorDense" };

/// How a block is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The product that warps use.
    pub unit: MatrixUnit,
    /// Warps across the elements.
    pub row_warps: usize,
    /// Warps across the points, and across an output's nodes.
    pub point_warps: usize,
    /// Whether the direct inputs are loaded before the product, and take registers during it.
    pub loads_early: bool,
    /// Whether the matrices pass through shared memory, or only through the cache.
    pub stages_matrices: bool,
    /// Whether a block sums its own shared nodes before it scatters them.
    pub merges: bool,
    /// See [`crate::jit::Spec::min_blocks`].
    pub min_blocks: usize,
}

/// The layout that fits, and then the same with more registers.
pub(super) fn layouts(problem: Problem) -> Vec<Layout> {
    let (limits, precision) = (problem.limits, problem.description.precision);
    let (unit, warp_size) = (limits.unit(precision), limits.warp_size);
    let tiles = problem.description.points().div_ceil(unit.columns() / unit.lane_columns());
    let rows_a_lane = |values: usize| (values * unit.rows(warp_size)).div_ceil(warp_size);
    let outputs = || problem.contracted().filter(|(_, port, _)| port.is_output());
    let sums = rows_a_lane(outputs().map(|(_, port, _)| port.size() * port.comps()).sum());
    // Several warps on the same elements shorten a block's life, and share out the registers for the sums.
    let least = sums.div_ceil(24).next_power_of_two().min(512 / warp_size);
    // But with few sums, two are enough, and a block's matrices then serve more elements.
    let is_light = |warps| warps == 2 && sums <= 20;
    let widths = (least..=least.max(4)).rev().filter(|&warps| 2 * warps > tiles.min(4) || is_light(warps));
    let point_warps = widths.min_by_key(|&warps| (tiles.next_multiple_of(warps), !is_light(warps))).unwrap_or(least);
    let values = rows_a_lane(problem.point_values(|port| !port.is_output())) * (unit.columns() / unit.lane_columns());
    let wants_patches = outputs().any(|(_, port, _)| is_worth_merging(port));
    // With too few, NVIDIA's compiler refuses a product.
    let registers = (48 + unit.operand(precision).registers(values + sums.div_ceil(point_warps))).max(80);

    let layout = |(merges, (row_warps, stages_matrices, least_warps)): (bool, (usize, bool, usize))| {
        // A patch's sums are of uneven lengths, and small blocks wait less for their longest.
        let row_warps = if merges { row_warps.min(2) } else { row_warps };
        // Matrices that come from the cache, and merging's barriers, are waits that only more warps can hide.
        let loads_early = stages_matrices || tiles == 1;
        let most_registers = if loads_early && !merges { 255 } else { 128 };
        let mut layout = Layout { unit, row_warps, point_warps, loads_early, stages_matrices, merges, min_blocks: 0 };
        let block = layout.draft(problem).shared.block(layout.threads(problem));
        layout.min_blocks = limits.blocks_that_fit(block, registers.min(most_registers)).max(1);
        (limits.blocks_that_fit(block, 1) * block.threads >= least_warps * warp_size).then_some(layout)
    };
    let rows = 4usize.div_ceil(point_warps);
    let choices = [(rows, tiles > 1, 12), (rows, false, 8), (1, false, 1)];
    let Some(best) = [wants_patches, false].into_iter().cartesian_product(choices).find_map(layout) else {
        return Vec::new();
    };
    [best, Layout { min_blocks: 1, ..best }].into_iter().dedup().collect()
}

/// Patches pay on tetrahedra up to degree 3, and elsewhere cost a tenth. Orienting their terms takes another pass.
fn is_worth_merging(port: &Port) -> bool {
    let spares_atomics = !port.is_staged && port.valence() * port.comps() >= 12;
    port.merges_for_its_sum() || port.has_close_neighbours && (spares_atomics || !port.is_oriented())
}

impl Layout {
    fn threads(&self, problem: Problem) -> usize {
        self.row_warps * self.point_warps * problem.limits.warp_size
    }

    fn elems(&self, problem: Problem) -> usize {
        self.row_warps * self.unit.rows(problem.limits.warp_size)
    }

    fn tile_points(&self) -> usize {
        self.unit.columns() / self.unit.lane_columns()
    }

    fn chunks(&self, problem: Problem) -> usize {
        problem.description.points().div_ceil(self.tile_points() * self.point_warps)
    }

    /// Whether a warp's results at the points go straight into its transposed product.
    fn is_chained(&self) -> bool {
        self.point_warps == 1 && matches!(self.unit, MatrixUnit::Mma { .. })
    }

    /// The parts and the nodes of a port's matrix, with their padding.
    fn padded(&self, port: &Port) -> (usize, usize) {
        (port.parts().next_multiple_of(self.unit.lane_columns()), port.size().next_multiple_of(self.unit.columns()))
    }

    fn chunk_entries(&self, port: &Port) -> usize {
        let (parts, nodes) = self.padded(port);
        self.point_warps * parts * nodes * self.tile_points()
    }

    /// A draft with the shared memory placed.
    fn draft<'a>(&self, problem: Problem<'a>) -> Draft<'a> {
        let (elems, precision) = (self.elems(problem), problem.description.precision);
        let mut draft = Draft::new(problem, self.threads(problem), elems);
        // The matrices come first, which keeps them aligned.
        for (index, port, _) in problem.contracted() {
            let matrix_of =
                |port: &Port| (port.basis.as_ref().map(Arc::as_ptr), port.value_parts(), port.slope_parts());
            let owner = problem
                .contracted()
                .find(|(_, other, _)| matrix_of(other) == matrix_of(port))
                .map_or(index, |(owner, ..)| owner);
            let buffers = if self.stages_matrices { self.chunks(problem).min(2) } else { 0 };
            if owner == index {
                let width = self.unit.operand(precision).bytes() / precision.bytes();
                draft.add_region(index, "Matrix", buffers * self.chunk_entries(port) * width);
            } else {
                draft.describe_port(index, |members| members.alias("Matrix", &format!("Matrix{owner}")));
            }
            draft.describe_port(index, |members| members.flag("LOADS_MATRIX", owner == index));
        }
        for (index, port, _) in problem.contracted() {
            let (stride, rows) =
                (operand_stride(port.size().next_multiple_of(self.unit.depth())), port.comps() * elems);
            draft.add_nodal_region(index, "Rows", rows * stride, &[stride]);
            let shared_stride = operand_stride(self.point_warps * port.parts() * self.tile_points());
            draft.add_region(
                index,
                "Shared",
                if port.is_output() && !self.is_chained() { rows * shared_stride } else { 0 },
            );
            draft.describe_port(index, |members| members.int("STRIDE", stride).int("SHARED_STRIDE", shared_stride));
        }
        draft.add_merging(if self.merges { Merging::Patches } else { Merging::None });
        draft
    }

    pub(super) fn plan(&self, problem: Problem) -> Result<Plan> {
        let (mut draft, operand) = (self.draft(problem), self.unit.operand(problem.description.precision));
        for (index, port, basis) in problem.contracted() {
            let ((parts, nodes), points, pair) = (self.padded(port), self.tile_points(), self.unit.lane_columns());
            let place = |part, point, node| {
                ((point / points * parts + part) * nodes + node) * points + ((point % points) ^ (part % pair * 2))
            };
            draft.add_table(
                index,
                matrix::pack(port, basis, operand, self.chunks(problem) * self.chunk_entries(port), place)?,
            );
        }
        draft.members = Nested::default()
            .alias("Unit", &self.unit.c_type())
            .alias("Operand", operand.c_type())
            .int("POINT_WARPS", self.point_warps)
            .flag("LOADS_EARLY", self.loads_early)
            .flag("IS_CHAINED", self.is_chained())
            .flag("STAGES_MATRICES", self.stages_matrices);
        draft.finish(DENSE, self.min_blocks, Work::Elements(self.elems(problem)))
    }
}
