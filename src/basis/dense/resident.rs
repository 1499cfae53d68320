//! The plan for kernels/dense/resident.h.

use super::{Problem, operand_stride};
use crate::basis::batch::{Argument, Grid, Recipe};
use crate::basis::matrix::Matrix;
use crate::device::{Block, Limits, MatrixUnit};
use crate::jit::Family;

const RESIDENT: Family = Family { header: "dense/resident.h", template: "DenseResident" };

/// How a block is laid out.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The product that warps use.
    pub unit: MatrixUnit,
    /// Warps across the items.
    pub row_warps: usize,
    /// Warps across the outputs.
    pub column_warps: usize,
    /// Warps across the inputs.
    pub depth_warps: usize,
    /// Units of items that a warp takes from each tile.
    pub row_tiles: usize,
    /// Tiles in shared memory at once.
    pub stages: usize,
    /// See [`Grid::Waves`].
    pub waves: usize,
}

impl Plan {
    /// The best plan, if the device has matrix instructions and its registers can hold the matrix.
    pub fn choose(problem: &Problem, limits: &Limits) -> Option<Self> {
        let unit = problem.unit(limits);
        if unit == MatrixUnit::Scalar {
            return None;
        }
        let column_warps = problem.outputs().div_ceil(3 * unit.columns());
        let plan = Self {
            unit,
            row_warps: (4 / column_warps).max(1),
            column_warps,
            depth_warps: 1,
            row_tiles: 1,
            stages: 2,
            waves: 1,
        };
        (plan.blocks_that_fit(problem, limits) > 0).then_some(plan)
    }

    /// Items a tile.
    pub fn items(&self, limits: &Limits) -> usize {
        self.row_warps * self.row_tiles * self.unit.rows(limits.warp_size)
    }

    /// Units of outputs that a warp holds.
    pub fn column_tiles(&self, problem: &Problem) -> usize {
        problem.outputs().div_ceil(self.column_warps * self.unit.columns())
    }

    /// Units of inputs that a warp holds.
    pub fn depth_tiles(&self, problem: &Problem) -> usize {
        problem.inputs().div_ceil(self.depth_warps * self.unit.depth())
    }

    fn padded_inputs(&self, problem: &Problem) -> usize {
        self.depth_warps * self.depth_tiles(problem) * self.unit.depth()
    }

    /// The strides of the input and output rows.
    fn strides(&self, problem: &Problem) -> (usize, usize) {
        (operand_stride(self.padded_inputs(problem)), problem.outputs() | 1)
    }

    /// The block's size.
    pub fn block(&self, problem: &Problem, limits: &Limits) -> Block {
        let (in_stride, out_stride) = self.strides(problem);
        Block {
            threads: self.row_warps * self.column_warps * self.depth_warps * limits.warp_size,
            shared_bytes: self.items(limits)
                * (self.stages * in_stride + self.depth_warps * out_stride)
                * problem.precision.bytes(),
        }
    }

    /// How many blocks a multiprocessor can hold.
    pub fn blocks_that_fit(&self, problem: &Problem, limits: &Limits) -> usize {
        let columns = self.column_tiles(problem) * self.unit.columns();
        let rows = self.depth_tiles(problem) * self.unit.depth() + self.unit.rows(limits.warp_size);
        limits.blocks_that_fit(
            self.block(problem, limits),
            48 + problem.precision.registers(columns * rows / limits.warp_size),
        )
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem, limits: &Limits) -> Recipe {
        let (in_stride, out_stride) = self.strides(problem);
        let spec = problem
            .spec(RESIDENT, self.block(problem, limits), self.blocks_that_fit(problem, limits))
            .alias("Unit", &self.unit.c_type())
            .int("ROW_WARPS", self.row_warps)
            .int("COLUMN_WARPS", self.column_warps)
            .int("DEPTH_WARPS", self.depth_warps)
            .int("ROW_TILES", self.row_tiles)
            .int("COLUMN_TILES", self.column_tiles(problem))
            .int("DEPTH_TILES", self.depth_tiles(problem))
            .int("STAGES", self.stages)
            .int("IN_STRIDE", in_stride)
            .int("OUT_STRIDE", out_stride);
        let padded_outputs = self.column_warps * self.column_tiles(problem) * self.unit.columns();
        let padded =
            Matrix::from_fn(padded_outputs, self.padded_inputs(problem), |row, column| problem.matrix.at(row, column));
        let grid = Grid::Waves { items: self.items(limits), waves: self.waves };
        Recipe::new(spec, grid, vec![Argument::Array(problem.precision.encode(padded.entries()))])
    }
}
