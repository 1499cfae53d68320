//! The plan for kernels/dense/tiled.h, which takes any matrix on any device.

use super::{Problem, operand_stride};
use crate::basis::batch::{Argument, Grid, Recipe};
use crate::basis::matrix::Matrix;
use crate::device::{Block, Limits, MatrixUnit};
use crate::jit::Family;

const TILED: Family = Family { header: "dense/tiled.h", template: "DenseTiled" };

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
    /// The best plan.
    pub fn choose(problem: &Problem, limits: &Limits) -> Self {
        let unit = problem.unit(limits);
        let row_tiles = 32 / unit.rows(limits.warp_size);
        let panels = problem.outputs().div_ceil(64);
        let column_tiles = problem.outputs().div_ceil(panels * 2 * unit.columns());
        Self { unit, row_warps: 2, column_warps: 2, row_tiles, column_tiles, chunk: 16, stages: 2 }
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

    /// The block's size.
    pub fn block(&self, problem: &Problem, limits: &Limits) -> Block {
        let items = self.items(limits);
        let values = (self.stages * (items + self.width()) * operand_stride(self.chunk)).max(items * self.out_stride());
        Block {
            threads: self.row_warps * self.column_warps * limits.warp_size,
            shared_bytes: values * problem.precision.bytes(),
        }
    }

    /// How many blocks a multiprocessor can hold.
    pub fn blocks_that_fit(&self, problem: &Problem, limits: &Limits) -> usize {
        let block = self.block(problem, limits);
        limits
            .blocks_that_fit(block, 60 + problem.precision.registers(self.items(limits) * self.width() / block.threads))
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem, limits: &Limits) -> Recipe {
        let (width, stride) = (self.width(), operand_stride(self.chunk));
        let spec = problem
            .spec(TILED, self.block(problem, limits), self.blocks_that_fit(problem, limits))
            .alias("Unit", &self.unit.c_type())
            .int("ROW_WARPS", self.row_warps)
            .int("COLUMN_WARPS", self.column_warps)
            .int("ROW_TILES", self.row_tiles)
            .int("COLUMN_TILES", self.column_tiles)
            .int("CHUNK", self.chunk)
            .int("CHUNK_STRIDE", stride)
            .int("STAGES", self.stages)
            .int("OUT_STRIDE", self.out_stride());
        let (panels, chunks) = (problem.outputs().div_ceil(width), problem.inputs().div_ceil(self.chunk));
        let packed = Matrix::from_fn(panels * chunks * width, stride, |row, column| {
            let (panel, chunk) = (row / width / chunks, row / width % chunks);
            problem.matrix.at(panel * width + row % width, chunk * self.chunk + column)
        });
        let grid = Grid::Tiles { items: self.items(limits), blocks: panels };
        Recipe::new(spec, grid, vec![Argument::Array(problem.precision.encode(packed.entries()))])
    }
}
