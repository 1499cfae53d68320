//! An operator as plain data.

use std::sync::Arc;

use itertools::Itertools;

use super::restriction::Restriction;
use crate::device::Source;
use crate::element::{Definition, Mode};
use crate::precision::Precision;

/// How the terms of a shared node are added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sums {
    /// As they come, so the last bits may change from run to run.
    Atomic,
    /// In a fixed order, by a second kernel.
    Ordered,
}

/// What runs at each point. Mirrors `Body` in kernels/stages/qfunction.h.
#[derive(Clone, Debug)]
pub enum QFunction {
    /// The user's source, from [`crate::qfunction`].
    Compiled(Arc<Source>),
    /// The user's function on the host, which only the emulator can call.
    Host,
    /// A copy of the one input.
    Identity,
    /// The self-check's stand-in.
    Mix,
}

/// A vector, seen through a restriction.
#[derive(Clone)]
pub struct View {
    /// Its place among the arrays of a launch. No output shares one with an input.
    pub vector: usize,
    /// From the vector to the elements.
    pub restriction: Arc<Restriction>,
}

/// An input or an output of the QFunction.
#[derive(Clone)]
pub struct Field {
    /// What is evaluated.
    pub mode: Mode,
    /// Its values at a point.
    pub size: usize,
    /// There is none with [`Mode::None`].
    pub basis: Option<Arc<Definition>>,
    /// There is none with [`Mode::Weight`].
    pub view: Option<View>,
}

/// All that shapes an apply, but for the contents of its vectors and its context.
#[derive(Clone)]
pub struct Description {
    /// The QFunction's.
    pub name: String,
    /// The type of the vectors.
    pub precision: Precision,
    /// The elements of the mesh.
    pub num_elem: usize,
    /// What runs at each point.
    pub qfunction: QFunction,
    /// In the QFunction's order.
    pub inputs: Vec<Field>,
    /// Likewise.
    pub outputs: Vec<Field>,
    /// Where the points are, for an operator at points.
    pub coordinates: Option<View>,
    /// How outputs are summed.
    pub sums: Sums,
}

impl Description {
    /// The inputs, and then the outputs.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// Every use of a vector.
    pub fn views(&self) -> impl Iterator<Item = &View> {
        self.fields().flat_map(|field| &field.view).chain(&self.coordinates)
    }

    /// Whether two fields of weights, or one with no basis and another, would share an element vector in libCEED's
    /// own operators. Those then lose a term, or crash.
    pub(super) fn shares_a_bare_field(&self) -> bool {
        let restriction = |field: &Field| field.view.as_ref().map(|view| Arc::as_ptr(&view.restriction));
        let is_bare = |field: &Field| matches!(field.mode, Mode::None | Mode::Weight);
        [&self.inputs, &self.outputs].into_iter().any(|fields| {
            let mut pairs = fields.iter().tuple_combinations();
            pairs.any(|(a, b)| restriction(a) == restriction(b) && (is_bare(a) || is_bare(b)))
        })
    }

    /// How many values each vector must hold.
    pub fn vector_lengths(&self) -> Vec<usize> {
        let mut lengths = vec![0; self.views().map(|view| view.vector + 1).max().unwrap_or(0)];
        self.views().for_each(|view| lengths[view.vector] = lengths[view.vector].max(view.restriction.length));
        lengths
    }

    /// Quadrature points in an element. At points, each point counts as an element of the fields there.
    pub fn points(&self) -> usize {
        let of_field = |field: &Field| match (&field.basis, &field.view) {
            (Some(basis), _) => Some(basis.num_points()),
            (None, view) => view.as_ref().map(|view| view.restriction.size),
        };
        if self.coordinates.is_some() { 1 } else { self.fields().find_map(of_field).unwrap_or(0) }
    }
}
