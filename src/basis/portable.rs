//! The plainest kernel for each kind of basis: no matrix instructions, no shuffles, and no tuning.
//! It takes over from one that fails its self-check.

use super::{dense, tensor};
use crate::device::{Limits, MatrixUnit};
use crate::element::Matrix;
use crate::element::{Definition, Direction, Mode, Space};
use crate::error::Result;
use crate::launch::Recipe;

/// As [`super::plan`]. Weights have only one kernel.
pub fn plan(basis: &Definition, mode: Mode, direction: Direction, limits: &Limits) -> Result<Option<Recipe>> {
    let tiled = |matrix: &Matrix, parts| {
        let plan = dense::tiled::Plan {
            unit: MatrixUnit::Scalar,
            row_warps: 2,
            column_warps: 2,
            row_tiles: 2,
            column_tiles: 4,
            chunk: 16,
            stages: 2,
        };
        plan.recipe(&dense::Problem::new(matrix, parts, direction, basis.precision), limits).map(Some)
    };
    Ok(match mode {
        Mode::Weight => None,
        Mode::None => tiled(&Matrix::new(1, 1, vec![1.0]), 1)?,
        _ if basis.space != Space::Tensor => tiled(basis.matrix(mode)?, basis.parts(mode))?,
        _ => Some(tensor::general::recipe(&tensor::Problem::new(basis, mode, direction)?, limits)?),
    })
}
