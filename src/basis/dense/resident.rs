//! The plan for kernels/basis/dense_resident.h.

use itertools::iproduct;

use super::{Problem, blocks_to_run, cycles};
use crate::device::{Limits, MatrixUnit};
use crate::error::Result;
use crate::jit::{Family, Members};
use crate::launch::strides::operand_stride;
use crate::launch::{Argument, Grid, Recipe, SharedTable};

const RESIDENT: Family = Family { header: "basis/dense_resident.h", template: "DenseResident" };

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
    /// Blocks across the outputs.
    pub panels: usize,
}

impl Plan {
    /// The plans whose registers can hold the matrix. There are none without matrix instructions.
    pub fn candidates(problem: &Problem, limits: &Limits) -> Vec<Self> {
        const MOST_WARPS: usize = 16;
        let unit = limits.unit(problem.precision);
        if unit == MatrixUnit::Scalar {
            return Vec::new();
        }
        let row_tiles = [16, 32, 64].map(|rows| rows / unit.rows(limits.warp_size));
        iproduct!(1..=4, 1..=8, 1..=4, [1, 2, 4, 8], row_tiles, [3, 2])
            .map(|(panels, column_warps, depth_warps, row_warps, row_tiles, stages)| Self {
                unit,
                row_warps,
                column_warps,
                depth_warps,
                row_tiles,
                stages,
                panels,
            })
            .filter(|plan| {
                (2..=MOST_WARPS).contains(&plan.warps())
                    && problem.outputs().div_ceil(plan.width(problem)) == plan.panels
            })
            .filter(|plan| plan.blocks_to_run(problem, limits) * plan.warps() >= 8)
            .collect()
    }

    /// See [`cycles`].
    pub fn cycles(&self, problem: &Problem, limits: &Limits) -> f64 {
        let (blocks, inputs) = (self.blocks_to_run(problem, limits), self.padded_inputs(problem) * self.panels);
        // The busiest of a multiprocessor's four schedulers sets the pace.
        let imbalance = (blocks * self.warps()).next_multiple_of(4) as f64 / (blocks * self.warps()) as f64;
        let products = (inputs * self.width(problem)) as f64 / 128.0 * imbalance;
        // A panel's rows are stored one by one, which costs more than a flat run.
        let passes = self.depth_warps as f64 + if self.panels > 1 { 0.2 } else { 0.0 };
        let copies = (inputs as f64 + problem.outputs() as f64 * passes) / 16.0;
        let operands = (inputs * self.column_warps) as f64 / 16.0;
        // A float is widened each time that it is read.
        let operand_weight = if self.unit.operand(problem.precision) == problem.precision { 0.2 } else { 0.7 };
        let tiles = self.panels as f64 / (self.items(limits) * blocks) as f64;
        // Other blocks fill the gaps that one leaves at its barriers.
        let work = products
            + 2.3 * copies
            + operand_weight * operands
            + (0.1 * products + 1.2 * copies) / blocks as f64
            + 30.0 * tiles;
        cycles(problem, &[work, 1500.0 * tiles / (self.stages - 1) as f64]) * self.crowding(problem, limits)
    }

    /// Inputs in flight past what the L1 cache holds only get in each other's way, and so do the
    /// stores of a large tile.
    fn crowding(&self, problem: &Problem, limits: &Limits) -> f64 {
        let (blocks, items) = (self.blocks_to_run(problem, limits), self.items(limits));
        let excess = |values: usize, room: f64| (values as f64 / room - 1.0).max(0.0);
        1.0 + 0.02 * excess(blocks * (self.stages - 1) * items * problem.inputs(), 5000.0)
            + 0.01 * excess(blocks * items * self.width(problem), 6000.0)
    }

    fn warps(&self) -> usize {
        self.row_warps * self.column_warps * self.depth_warps
    }

    /// Items a tile.
    pub fn items(&self, limits: &Limits) -> usize {
        self.row_warps * self.row_tiles * self.unit.rows(limits.warp_size)
    }

    /// Units of outputs that a warp holds.
    pub fn column_tiles(&self, problem: &Problem) -> usize {
        problem.outputs().div_ceil(self.panels * self.column_warps * self.unit.columns())
    }

    /// Units of inputs that a warp holds.
    pub fn depth_tiles(&self, problem: &Problem) -> usize {
        problem.inputs().div_ceil(self.depth_warps * self.unit.depth())
    }

    /// Outputs a block.
    pub fn width(&self, problem: &Problem) -> usize {
        self.column_warps * self.column_tiles(problem) * self.unit.columns()
    }

    fn padded_inputs(&self, problem: &Problem) -> usize {
        self.depth_warps * self.depth_tiles(problem) * self.unit.depth()
    }

    /// The strides of the input and output rows.
    fn strides(&self, problem: &Problem) -> (usize, usize) {
        (operand_stride(self.padded_inputs(problem)), problem.outputs().min(self.width(problem)) | 1)
    }

    fn shared(&self, problem: &Problem, limits: &Limits) -> SharedTable {
        let ((in_stride, out_stride), items) = (self.strides(problem), self.items(limits));
        SharedTable::new(problem.precision)
            .then("Inputs", self.stages * items * in_stride)
            .then("Outputs", self.depth_warps * items * out_stride)
    }

    fn threads(&self, limits: &Limits) -> usize {
        self.warps() * limits.warp_size
    }

    /// How many blocks run on a multiprocessor.
    pub fn blocks_to_run(&self, problem: &Problem, limits: &Limits) -> usize {
        let block = self.shared(problem, limits).block(self.threads(limits));
        let columns = self.column_tiles(problem) * self.unit.columns();
        let rows = self.depth_tiles(problem) * self.unit.depth() + self.unit.rows(limits.warp_size);
        // The compiler keeps the place of each value that a thread copies.
        let copied = self.items(limits) * (problem.inputs() + if self.panels == 1 { problem.outputs() } else { 0 })
            / block.threads;
        blocks_to_run(
            limits,
            block,
            58 + copied + self.unit.operand(problem.precision).registers(columns * rows / limits.warp_size),
        )
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem, limits: &Limits) -> Result<Recipe> {
        let (in_stride, out_stride) = self.strides(problem);
        let spec = problem
            .spec(
                RESIDENT,
                (self.shared(problem, limits), self.threads(limits)),
                self.blocks_to_run(problem, limits),
                false,
            )
            .alias("Unit", &self.unit.c_type())
            .alias("Operand", self.unit.operand(problem.precision).c_type())
            .int("ROW_WARPS", self.row_warps)
            .int("COLUMN_WARPS", self.column_warps)
            .int("DEPTH_WARPS", self.depth_warps)
            .int("ROW_TILES", self.row_tiles)
            .int("COLUMN_TILES", self.column_tiles(problem))
            .int("DEPTH_TILES", self.depth_tiles(problem))
            .int("STAGES", self.stages)
            .int("IN_STRIDE", in_stride)
            .int("OUT_STRIDE", out_stride);
        let padded_outputs = self.panels * self.width(problem);
        let padded = problem
            .precision
            .encode_rows(padded_outputs, self.padded_inputs(problem), |row, column| problem.matrix.at(row, column))?;
        // Blocks that loop drift apart, and memory takes scattered writes slowly. New ones keep in step, and
        // cost little while the matrix is small.
        let (items, blocks) = (self.items(limits), self.panels);
        let keeps_step = problem.outputs() > problem.inputs() && problem.outputs() * problem.inputs() <= 1024;
        let grid = if keeps_step { Grid::Tiles { items, blocks } } else { Grid::Resident { items, blocks } };
        Ok(Recipe::new(spec, grid, vec![Argument::Array(padded)]))
    }
}
