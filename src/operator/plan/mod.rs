//! From an operator's ports and a device's limits to a kernel. Planning is pure.

pub mod dense;
mod draft;
mod kronecker;
mod matrix;
pub mod points;
pub mod tensor;

use draft::Draft;

use super::description::Description;
use super::port::Port;
use super::schedule::Capacity;
use crate::device::Limits;
use crate::element::{Definition, Space};
use crate::error::{Error, Result};
use crate::jit::{Family, Spec};

const POINTWISE: Family = Family { header: "operator/pointwise.h", template: "OperatorPointwise" };
/// A QFunction's values at one point are held in registers, or else spilled.
const MOST_POINT_VALUES: usize = 1024;

/// A kernel family, and how its block is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Layout {
    Pointwise,
    Tensor(tensor::Layout),
    Dense(dense::Layout),
    Points(points::Layout),
}

/// Which of the terms that meet at a node a block adds up itself. Mirrors `Merging` in kernels/stages/scatter.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merging {
    /// Each goes out by itself.
    None,
    /// Those of consecutive elements of a tensor basis, along x.
    Seams,
    /// All of them, by a table.
    Patches,
}

/// What a block takes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    Points(usize),
    Elements(usize),
    Pieces(Capacity),
}

/// The outcome of planning.
pub(super) struct Plan {
    pub spec: Spec,
    pub work: Work,
    /// Matrices and weights for global memory.
    pub tables: Vec<Vec<u8>>,
    pub table_of_port: Vec<Option<usize>>,
    /// The ports that merge by patches.
    pub patched: Vec<usize>,
    /// The port whose vector the kernel can clear.
    pub clears: Option<usize>,
    /// The end of the kernel's arguments.
    pub matrices: Vec<u8>,
}

/// What is planned for.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub description: &'a Description,
    pub ports: &'a [Port],
    pub limits: &'a Limits,
}

pub(super) fn too_large() -> Error {
    Error::Declined {
        why: "an element does not fit a block's registers and shared memory".into(),
        remedy: "lower the degree, or split the components among several operators",
    }
}

impl<'a> Problem<'a> {
    /// The ports that apply a basis, each with its index and that basis.
    fn contracted(self) -> impl Iterator<Item = (usize, &'a Port, &'a Definition)> + Clone {
        self.ports.iter().enumerate().filter_map(|(index, port)| Some((index, port, &**port.contracted_basis()?)))
    }

    /// The values at one point, of the ports that `wanted` picks.
    fn point_values(self, wanted: impl Fn(&Port) -> bool) -> usize {
        self.ports.iter().filter(|port| wanted(port)).map(Port::point_values).sum()
    }

    /// About what an element moves to and from memory. Only the shape counts, and not the mesh.
    pub fn element_bytes(self) -> usize {
        let values = self.ports.iter().filter(|port| port.view.is_some()).map(|port| port.size() * port.comps());
        values.sum::<usize>() * self.description.precision.bytes()
    }

    /// The layouts that fit, best first. Each later one leaves the QFunction more registers.
    pub fn layouts(self) -> Result<Vec<Layout>> {
        if self.description.fields().map(|field| field.size).sum::<usize>() > MOST_POINT_VALUES {
            return Err(too_large());
        }
        if self.contracted().next().is_none() {
            return Ok(vec![Layout::Pointwise]);
        }
        if self.description.coordinates.is_some() {
            return Ok(points::layouts(self)?.into_iter().map(Layout::Points).collect());
        }
        let on_units = if self.suits_matrix_units() { dense::layouts(self) } else { Vec::new() };
        let by_columns = tensor::by_columns(self).into_iter().map(Layout::Tensor);
        let by_points = tensor::by_points(self).into_iter().map(Layout::Tensor);
        Ok(by_columns.chain(on_units.into_iter().map(Layout::Dense)).chain(by_points).collect())
    }

    /// The bytes a thread that this layout may spill beyond the usual, and still beat the next. After a dense basis's
    /// factors come its whole matrices, which take a product with every node for each value.
    pub fn spill_allowance(self, layout: &Layout) -> usize {
        let uses_factors = matches!(layout, Layout::Tensor(layout) if layout.by_columns);
        let factored = self.ports.iter().filter(|port| uses_factors && port.factors.is_some());
        factored.map(Port::size).max().unwrap_or(0)
    }

    /// Whether separate passes beat this layout. A block reads a whole matrix for a few elements, which a large
    /// product by itself need not, and the passes cost little beside such a product.
    pub fn is_faster_unfused(self, layout: &Layout) -> bool {
        const MOST_PRODUCTS_A_VALUE: usize = 280;
        let (products, values) = self.contracted().fold((0, 0), |(products, values), (_, port, basis)| {
            let (nodes, rows) = (basis.num_nodes(), port.parts() * basis.num_points());
            (products + port.comps() * nodes * rows, values + port.comps() * (nodes + rows))
        });
        matches!(layout, Layout::Dense(_)) && products > MOST_PRODUCTS_A_VALUE * values
    }

    /// On matrix units, tensor bases must be multiplied out. Beside those, dense ones take plain arithmetic.
    fn suits_matrix_units(self) -> bool {
        const PLAIN_COST: usize = 16;
        let products = |is_factored: bool| -> usize {
            let ports = self.contracted().filter(|(_, _, basis)| tensor::is_factored(basis) == is_factored);
            ports.map(|(_, port, basis)| port.point_values() * basis.num_nodes() * basis.num_points()).sum()
        };
        // Long lines in 2D or 3D are far faster by sum factorisation, fused or not.
        let has_long_lines = self
            .contracted()
            .any(|(_, _, basis)| basis.space == Space::Tensor && basis.dim > 1 && !tensor::is_factored(basis));
        !has_long_lines && PLAIN_COST * products(false) > products(true)
    }

    pub fn plan(self, layout: &Layout) -> Result<Plan> {
        const THREADS: usize = 128;
        match layout {
            Layout::Pointwise => Draft::new(self, THREADS, 1).finish(POINTWISE, 0, Work::Points(THREADS)),
            Layout::Tensor(layout) => layout.plan(self),
            Layout::Dense(layout) => layout.plan(self),
            Layout::Points(layout) => layout.plan(self),
        }
    }
}
