//! The plan for kernels/basis/dense_small.h.

use super::Problem;
use crate::device::Limits;
use crate::jit::{Family, Members};
use crate::launch::{Argument, Grid, Recipe, SharedTable};

const SMALL: Family = Family { header: "basis/dense_small.h", template: "DenseSmall" };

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
        // Past this, the matrix overflows the cache that arguments are read through.
        const MOST_BYTES: usize = 2048;
        let (inputs, outputs) = (problem.inputs(), problem.outputs());
        let fits = inputs * outputs * problem.precision.bytes() <= MOST_BYTES && inputs.max(outputs) <= LONGEST_ROW;
        let threads = 128;
        let plan = Self { items: threads * (64 / (inputs.max(outputs) * problem.precision.bytes())).max(1), threads };
        (fits && limits.blocks_that_fit(plan.shared(problem).block(threads), 1) > 0).then_some(plan)
    }

    /// Odd, so that threads in neighbouring rows use different banks.
    fn stride(problem: &Problem) -> usize {
        problem.inputs().max(problem.outputs()) | 1
    }

    fn shared(&self, problem: &Problem) -> SharedTable {
        SharedTable::new(problem.precision).then("Items", self.items * Self::stride(problem))
    }

    /// The kernel and its arguments.
    pub fn recipe(&self, problem: &Problem) -> Recipe {
        let spec = problem
            .spec(SMALL, (self.shared(problem), self.threads), 1, false)
            .int("ITEMS", self.items)
            .int("STRIDE", Self::stride(problem));
        let matrix = Argument::Value(problem.precision.encode(&problem.matrix.entries()));
        Recipe::new(spec, Grid::Tiles { items: self.items, blocks: 1 }, vec![matrix])
    }
}
