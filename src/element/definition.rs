//! What a basis is made from, and what can be asked of it.

use std::fmt;

use super::Direction;
use super::matrix::Matrix;
use crate::error::{Error, Result, ensure, try_collect};
use crate::precision::Precision;

/// The kind of basis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// H1, as a product of 1D bases.
    Tensor,
    /// H1, as dense matrices.
    H1,
    /// H(div), as dense matrices.
    Hdiv,
    /// H(curl), as dense matrices.
    Hcurl,
}

impl Space {
    /// Its one derivative.
    pub fn derivative(self) -> Mode {
        match self {
            Self::Tensor | Self::H1 => Mode::Grad,
            Self::Hdiv => Mode::Div,
            Self::Hcurl => Mode::Curl,
        }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(["tensor H1", "H1", "H(div)", "H(curl)"][*self as usize])
    }
}

/// What is evaluated, as in libCEED's `CeedEvalMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Mode {
    None,
    Interp,
    Grad,
    Div,
    Curl,
    Weight,
}

impl Mode {
    /// All six.
    pub const ALL: [Self; 6] = [Self::None, Self::Interp, Self::Grad, Self::Div, Self::Curl, Self::Weight];
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "CEED_EVAL_{}", format!("{self:?}").to_uppercase())
    }
}

/// A basis as its creator gave it. Any array may be missing, as in a projection.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The kind of basis.
    pub space: Space,
    /// The type of its vectors.
    pub precision: Precision,
    /// The dimension of the element.
    pub dim: usize,
    /// Components of the field.
    pub num_comp: usize,
    /// Nodes: `P_1d` for a tensor basis.
    pub p: usize,
    /// Quadrature points: `Q_1d` for a tensor basis.
    pub q: usize,
    /// `p` columns, and `q` rows for each quadrature component.
    pub interp: Option<Matrix>,
    /// Grad, div or curl, laid out as `interp` is.
    pub derivative: Option<Matrix>,
    /// Where the quadrature points are.
    pub q_ref: Option<Vec<f64>>,
    /// Their weights.
    pub q_weight: Option<Vec<f64>>,
}

impl Definition {
    /// The largest `P_1d` or `Q_1d`.
    pub const MAX_1D: usize = 1024;
    /// The most nodes or quadrature points in a tensor element.
    pub const MAX_TENSOR_SIZE: usize = 1 << 24;
    /// The largest `P * Q` of a dense basis.
    pub const MAX_DENSE_SIZE: usize = 1 << 25;
    /// The most components.
    pub const MAX_COMPONENTS: usize = 1 << 20;

    /// A basis of this size with no arrays yet, if it is within the limits.
    pub fn new(space: Space, precision: Precision, dim: usize, num_comp: usize, p: usize, q: usize) -> Result<Self> {
        ensure!(
            ![dim, num_comp, p, q].contains(&0),
            Dimension,
            "a basis needs a positive dimension, P, Q and number of components"
        );
        let (longest, most) = (p.max(q), Self::MAX_COMPONENTS);
        ensure!(num_comp <= most, Dimension, "{num_comp} components are over the limit of {most}");
        if space == Space::Tensor {
            let (most_1d, most) = (Self::MAX_1D, Self::MAX_TENSOR_SIZE);
            ensure!(longest <= most_1d, Dimension, "P_1d = {p}, Q_1d = {q} is over the limit of {most_1d}");
            let fits = dim <= 24 && longest.checked_pow(dim as u32).is_some_and(|size| size <= most);
            ensure!(
                fits,
                Dimension,
                "P_1d = {p}, Q_1d = {q} in {dim} dimensions is over the limit of {most} values an element"
            );
        } else {
            let most = Self::MAX_DENSE_SIZE;
            ensure!(dim <= 3, Dimension, "a dense basis cannot have {dim} dimensions");
            ensure!(
                p.saturating_mul(q) <= most,
                Dimension,
                "P = {p}, Q = {q} is over the limit of {most} entries a matrix"
            );
        }
        Ok(Self { space, precision, dim, num_comp, p, q, interp: None, derivative: None, q_ref: None, q_weight: None })
    }

    /// Nodes in an element.
    pub fn num_nodes(&self) -> usize {
        self.p.pow(self.num_axes())
    }

    /// Quadrature points in an element.
    pub fn num_points(&self) -> usize {
        self.q.pow(self.num_axes())
    }

    /// How many 1D factors the element has. A dense basis counts as one.
    pub fn num_axes(&self) -> u32 {
        if self.space == Space::Tensor { self.dim as u32 } else { 1 }
    }

    /// Quadrature components: how many values a mode gives at each point.
    pub fn parts(&self, mode: Mode) -> usize {
        match mode {
            Mode::Interp if matches!(self.space, Space::Hdiv | Space::Hcurl) => self.dim,
            Mode::Grad => self.dim,
            Mode::Curl if self.dim == 3 => 3,
            _ => 1,
        }
    }

    /// The rows of a mode's matrix.
    pub fn matrix_rows(&self, mode: Mode) -> usize {
        if self.space == Space::Tensor { self.q } else { self.q * self.parts(mode) }
    }

    /// The matrix for interp, or for the derivative.
    pub fn matrix(&self, mode: Mode) -> Result<&Matrix> {
        let matrix = if mode == Mode::Interp { &self.interp } else { &self.derivative };
        matrix.as_ref().ok_or_else(|| missing(&format!("a matrix for {mode}")))
    }

    /// The quadrature weights.
    pub fn weights(&self) -> Result<&[f64]> {
        self.q_weight.as_deref().ok_or_else(|| missing("quadrature weights"))
    }

    /// The weights of a whole element's points.
    pub fn element_weights(&self) -> Result<Vec<f64>> {
        let weights = self.weights()?;
        let mut table = vec![1.0];
        for _ in 0..self.num_axes() {
            let products = weights.iter().flat_map(|slower| table.iter().map(move |faster| faster * slower));
            table = try_collect(weights.len() * table.len(), products)?;
        }
        Ok(table)
    }

    /// The factor from a node to a point, for one quadrature component. `mode` is interp or the derivative.
    pub fn entries(&self, mode: Mode) -> Result<impl Fn(usize, usize, usize) -> f64> {
        let own = self.matrix(mode)?;
        let across = if self.num_axes() > 1 { self.matrix(Mode::Interp)? } else { own };
        Ok(move |part: usize, point: usize, node: usize| match self.space {
            Space::Tensor => (0..self.num_axes())
                .map(|axis| {
                    let matrix = if axis as usize == part { own } else { across };
                    matrix.at(point / self.q.pow(axis) % self.q, node / self.p.pow(axis) % self.p)
                })
                .product(),
            _ => own.at(part * self.q + point, node),
        })
    }

    /// The quadrature points.
    pub fn reference_points(&self) -> Result<&[f64]> {
        self.q_ref.as_deref().ok_or_else(|| missing("quadrature points"))
    }

    /// Whether a basis of this kind can be applied so.
    pub fn check_mode(&self, mode: Mode, direction: Direction) -> Result<()> {
        let is_known = matches!(mode, Mode::None | Mode::Interp | Mode::Weight) || mode == self.space.derivative();
        ensure!(is_known, Unsupported, "this {} basis does not support {mode}", self.space);
        ensure!(
            mode != Mode::Weight || !direction.is_transpose(),
            Unsupported,
            "{mode} does not support CEED_TRANSPOSE"
        );
        Ok(())
    }
}

fn missing(what: &str) -> Error {
    Error::Incompatible(format!("the basis was created without {what}"))
}
