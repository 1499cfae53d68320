//! The plan for kernels/basis/points_general.h, which takes any basis.

use super::{Geometry, Problem};
use crate::device::Block;
use crate::jit::{Family, Spec};

const GENERAL: Family = Family { header: "basis/points_general.h", template: "PointsGeneral" };
const THREADS: usize = 128;
const MOST_BLOCKS: usize = 1 << 20;

pub fn spec(problem: &Problem) -> Spec {
    problem.spec(GENERAL, Block { threads: THREADS, shared_bytes: 0 }, 1)
}

pub fn geometry(problem: &Problem, num_elem: usize, slots: usize) -> Geometry {
    let (_, per_item) =
        problem.direction.order(problem.coefficients.columns().pow(problem.dim as u32), slots * problem.parts());
    Geometry {
        blocks: (num_elem * problem.num_comp * per_item).div_ceil(THREADS).min(MOST_BLOCKS),
        ..Geometry::default()
    }
}
