//! The plan for kernels/basis/dense_tiled.h, which takes any matrix on any device.

use itertools::iproduct;

use super::{Problem, blocks_to_run, cycles};
use crate::device::{Limits, MatrixUnit};
use crate::error::Result;
use crate::jit::{Family, Members};
use crate::launch::strides::operand_stride;
use crate::launch::{Argument, Grid, Recipe, SharedTable};

const TILED: Family = Family { header: "basis/dense_tiled.h", template: "DenseTiled" };

/// How a block is laid out.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The product that warps use.
    pub unit: MatrixUnit,
    /// Warps across the items.
    pub row_warps: usize,
    /// Warps across the outputs.
    pub column_warps: usize,
    /// Units of items that a warp sums.
    pub row_tiles: usize,
    /// Units of outputs that a warp sums.
    pub column_tiles: usize,
    /// Inputs in a chunk.
    pub chunk: usize,
    /// Chunks in shared memory at once.
    pub stages: usize,
}

impl Plan {
    /// The plans that fit the device.
    pub fn candidates(problem: &Problem, limits: &Limits) -> Vec<Self> {
        const MOST_SUMS: usize = 72;
        let unit = limits.unit(problem.precision);
        let row_tiles = [16, 32, 64].map(|rows: usize| rows.div_ceil(unit.rows(limits.warp_size)));
        let warps = [(2, 2), (4, 1), (1, 4), (4, 2), (2, 4), (8, 1)];
        iproduct!(warps, row_tiles, 1..=18, [(16, 2), (16, 3), (32, 2)])
            .map(|((row_warps, column_warps), row_tiles, column_tiles, (chunk, stages))| Self {
                unit,
                row_warps,
                column_warps,
                row_tiles,
                column_tiles,
                chunk,
                stages,
            })
            .filter(|plan| {
                plan.items(limits) <= 128 && plan.sums(limits) <= MOST_SUMS && plan.blocks_to_run(problem, limits) > 0
            })
            .collect()
    }

    /// See [`cycles`].
    pub fn cycles(&self, problem: &Problem, limits: &Limits) -> f64 {
        let (blocks, items) = (self.blocks_to_run(problem, limits) as f64, self.items(limits) as f64);
        let panels = problem.outputs().div_ceil(self.width());
        let entries = (problem.inputs().next_multiple_of(self.unit.depth()) * self.width() * panels) as f64;
        let products = entries / 128.0;
        let copies = (problem.inputs() * panels + problem.outputs()) as f64 / 16.0;
        let operands =
            products * (self.column_warps as f64 * 8.0 / self.width() as f64 + self.row_warps as f64 * 8.0 / items);
        // Plain arithmetic reads its operands far more often than a matrix instruction does.
        let operand_weight = if self.unit == MatrixUnit::Scalar { 4.0 } else { 0.1 };
        // Other blocks fill the gaps that one leaves at its start and its end.
        let gaps = (0.35 * products + 4.6 * copies + 1000.0 * panels as f64 / items) / blocks;
        cycles(
            problem,
            &[1.12 * (0.6 * products + 2.8 * copies + operand_weight * operands + 0.115 * entries / items + gaps)],
        )
    }

    /// Values that a thread sums.
    fn sums(&self, limits: &Limits) -> usize {
        self.items(limits) * self.width() / self.threads(limits)
    }

    /// Items a block.
    pub fn items(&self, limits: &Limits) -> usize {
        self.row_warps * self.row_tiles * self.unit.rows(limits.warp_size)
    }

    /// Outputs a block.
    pub fn width(&self) -> usize {
        self.column_warps * self.column_tiles * self.unit.columns()
    }

    fn out_stride(&self) -> usize {
        self.width() | 1
    }

    fn shared(&self, problem: &Problem, limits: &Limits) -> SharedTable {
        let items = self.items(limits);
        SharedTable::new(problem.precision)
            .then("Chunks", self.stages * (items + self.width()) * operand_stride(self.chunk))
            .or_later("Results", items * self.out_stride())
    }

    fn threads(&self, limits: &Limits) -> usize {
        self.row_warps * self.column_warps * limits.warp_size
    }

    /// How many blocks run on a multiprocessor.
    pub fn blocks_to_run(&self, problem: &Problem, limits: &Limits) -> usize {
        let block = self.shared(problem, limits).block(self.threads(limits));
        blocks_to_run(limits, block, 60 + self.unit.operand(problem.precision).registers(self.sums(limits)))
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem, limits: &Limits) -> Result<Recipe> {
        let (width, stride) = (self.width(), operand_stride(self.chunk));
        let reads_one_array = !problem.direction.is_transpose() || problem.parts == 1;
        let spec = problem
            .spec(
                TILED,
                (self.shared(problem, limits), self.threads(limits)),
                self.blocks_to_run(problem, limits),
                reads_one_array,
            )
            .alias("Unit", &self.unit.c_type())
            .alias("Operand", self.unit.operand(problem.precision).c_type())
            .int("ROW_WARPS", self.row_warps)
            .int("COLUMN_WARPS", self.column_warps)
            .int("ROW_TILES", self.row_tiles)
            .int("COLUMN_TILES", self.column_tiles)
            .int("CHUNK", self.chunk)
            .int("CHUNK_STRIDE", stride)
            .int("STAGES", self.stages)
            .int("OUT_STRIDE", self.out_stride());
        let (panels, chunks) = (problem.outputs().div_ceil(width), problem.inputs().div_ceil(self.chunk));
        let packed = problem.precision.encode_rows(panels * chunks * width, stride, |row, column| {
            let (panel, chunk) = (row / width / chunks, row / width % chunks);
            problem.matrix.at(panel * width + row % width, chunk * self.chunk + column)
        })?;
        let grid = Grid::Tiles { items: self.items(limits), blocks: panels };
        Ok(Recipe::new(spec, grid, vec![Argument::Array(packed)]))
    }
}
