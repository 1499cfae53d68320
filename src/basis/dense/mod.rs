//! Bases given as one matrix: H1, H(div) and H(curl) on any topology, and tensor bases on a line.
//! The quadrature components are stacked, so that one launch reads the input once.

pub mod resident;
pub mod small;
pub mod tiled;

use super::Direction;
use super::batch::Recipe;
use super::matrix::Matrix;
use crate::device::{Block, Limits, MatrixUnit};
use crate::jit::{Family, Spec};
use crate::precision::Precision;

/// One way to apply a dense basis.
#[derive(Clone, Debug)]
pub struct Problem {
    /// A row for each output and a column for each input.
    pub matrix: Matrix,
    /// Quadrature components.
    pub parts: usize,
    /// Which way.
    pub direction: Direction,
    /// The type of the vectors.
    pub precision: Precision,
}

impl Problem {
    /// `matrix` takes nodes to `parts` stacked arrays of points.
    pub fn new(matrix: &Matrix, parts: usize, direction: Direction, precision: Precision) -> Self {
        Self { matrix: matrix.transposed_if(direction.is_transpose()), parts, direction, precision }
    }

    /// Values read for each item.
    pub fn inputs(&self) -> usize {
        self.matrix.columns()
    }

    /// Values written for each item.
    pub fn outputs(&self) -> usize {
        self.matrix.rows()
    }

    /// The fastest product that keeps the full precision.
    pub fn unit(&self, limits: &Limits) -> MatrixUnit {
        if self.precision == Precision::Double { limits.double_unit } else { MatrixUnit::Scalar }
    }

    /// A specification with what kernels/dense/items.h needs.
    fn spec(&self, family: Family, block: Block, min_blocks: usize) -> Spec {
        let (in_parts, out_parts) = self.direction.order(1, self.parts);
        let label = format!("{}_to_{}{}", self.inputs(), self.outputs(), self.direction.suffix());
        Spec::new(family, label, self.precision, block, min_blocks)
            .int("IN_PARTS", in_parts)
            .int("IN_LENGTH", self.inputs() / in_parts)
            .int("OUT_PARTS", out_parts)
            .int("OUT_LENGTH", self.outputs() / out_parts)
            .flag("ADD", self.direction.adds())
    }
}

/// The shortest stride for rows of `length` that lets a unit read its operands without bank conflicts.
fn operand_stride(length: usize) -> usize {
    (length + 4).next_multiple_of(8) - 4
}

pub(super) fn recipe(
    matrix: &Matrix,
    parts: usize,
    direction: Direction,
    precision: Precision,
    limits: &Limits,
) -> Recipe {
    let problem = Problem::new(matrix, parts, direction, precision);
    if let Some(plan) = small::Plan::choose(&problem, limits) {
        plan.recipe(&problem)
    } else if let Some(plan) = resident::Plan::choose(&problem, limits) {
        plan.recipe(&problem, limits)
    } else {
        tiled::Plan::choose(&problem, limits).recipe(&problem, limits)
    }
}
