//! Tensor bases in two or more dimensions, by sum factorisation.

pub mod fast;
pub(super) mod general;

use crate::device::Limits;
use crate::element::Matrix;
use crate::element::{Definition, Direction, Mode};
use crate::error::Result;
use crate::launch::Recipe;
use crate::precision::Precision;

/// One way to apply a tensor basis.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The dimension of the element.
    pub dim: usize,
    /// `P_1d`.
    pub p: usize,
    /// `Q_1d`.
    pub q: usize,
    /// Which way.
    pub direction: Direction,
    /// The type of the vectors.
    pub precision: Precision,
    /// `interp_1d`, transposed if the direction is.
    pub interp: Matrix,
    /// `grad_1d` likewise, for grad only.
    pub grad: Option<Matrix>,
}

impl Problem {
    /// Interp or grad of a basis.
    pub fn new(basis: &Definition, mode: Mode, direction: Direction) -> Result<Self> {
        let matrix = |mode| basis.matrix(mode).map(|matrix| matrix.transposed_if(direction.is_transpose()));
        let (interp, grad) = (matrix(Mode::Interp)?, (mode == Mode::Grad).then(|| matrix(mode)).transpose()?);
        Ok(Self { dim: basis.dim, p: basis.p, q: basis.q, direction, precision: basis.precision, interp, grad })
    }

    /// Quadrature components.
    pub fn parts(&self) -> usize {
        if self.grad.is_some() { self.dim } else { 1 }
    }
}

pub(super) fn recipe(basis: &Definition, mode: Mode, direction: Direction, limits: &Limits) -> Result<Recipe> {
    let problem = Problem::new(basis, mode, direction)?;
    Ok(match fast::Plan::choose(&problem, limits) {
        Some(plan) => plan.recipe(&problem),
        None => general::recipe(&problem, limits)?,
    })
}
