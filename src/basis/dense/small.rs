//! The plan for kernels/dense/small.h.

use super::Problem;
use crate::basis::batch::{Argument, Batch, Grid, Recipe};
use crate::device::{Block, Limits, MatrixUnit};
use crate::jit::Family;

const SMALL: Family = Family { header: "dense/small.h", template: "DenseSmall" };

/// How a block is laid out.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Items a block.
    pub items: usize,
    /// Threads a block.
    pub threads: usize,
}

impl Plan {
    /// The best plan, if the matrix is small enough.
    pub fn choose(problem: &Problem, limits: &Limits) -> Option<Self> {
        const LONGEST_ROW: usize = 64;
        let (inputs, outputs) = (problem.inputs(), problem.outputs());
        let fits = size_of::<Batch>() + inputs * outputs * problem.precision.bytes() <= Limits::ARGUMENT_BYTES
            && inputs.max(outputs) <= LONGEST_ROW;
        let pays = problem.unit(limits) == MatrixUnit::Scalar || inputs * outputs <= 256;
        let threads = 128;
        let plan = Self { items: threads * (8 / inputs.max(outputs)).max(1), threads };
        (fits && pays && limits.blocks_that_fit(plan.block(problem), 1) > 0).then_some(plan)
    }

    /// Odd, so that threads in neighbouring rows use different banks.
    fn stride(problem: &Problem) -> usize {
        problem.inputs().max(problem.outputs()) | 1
    }

    fn block(&self, problem: &Problem) -> Block {
        Block { threads: self.threads, shared_bytes: self.items * Self::stride(problem) * problem.precision.bytes() }
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem) -> Recipe {
        let spec =
            problem.spec(SMALL, self.block(problem), 1).int("ITEMS", self.items).int("STRIDE", Self::stride(problem));
        let matrix = Argument::Value(problem.precision.encode(problem.matrix.entries()));
        Recipe::new(spec, Grid::Tiles { items: self.items, blocks: 1 }, vec![matrix])
    }
}
