//! libCEED's operators and bases, of any backend, as the report tells them apart.

use crate::element::{Definition, Direction, Mode, Space};
use crate::error::Result;
use crate::host::{Field, Operator, RestrictionKind};
use crate::report::format::{self, Kind, Shape};
use crate::report::text::shortened;

const LONGEST_NAME: usize = 200;

/// A kind, with the size of one object of it.
#[derive(Clone, Default)]
pub struct Measured {
    pub kind: Kind,
    pub elements: u64,
    /// The least that an apply reads and writes.
    pub bytes: u64,
}

fn shape(basis: &Definition) -> Shape {
    let space = if basis.space == Space::Tensor { "tensor".into() } else { basis.space.to_string() };
    Shape { space, dim: basis.dim, p: basis.p, q: basis.q, components: basis.num_comp }
}

fn word(mode: Mode) -> String {
    format!("{mode:?}").to_lowercase()
}

/// It has no resource yet. The bytes are those of one element, at its quadrature points.
pub fn of_basis(basis: &Definition, mode: Mode, direction: Direction, at_points: bool) -> Measured {
    let action = word(mode) + ["", " transposed", " transposed and added"][direction as usize];
    let (nodes, points) = (basis.num_nodes() as u64, (basis.num_points() * basis.parts(mode)) as u64);
    let values = match mode {
        Mode::Weight => points,
        _ => (nodes * (1 + u64::from(direction.adds())) + points) * basis.num_comp as u64,
    };
    let kind = Kind { action: Some(action), at_points, shapes: vec![shape(basis)], ..Kind::default() };
    Measured { kind, elements: 1, bytes: values * basis.precision.bytes() as u64 }
}

/// It has no resource yet. What is past ferroceed's limits is left out, since stock may still apply it.
pub fn of_operator(operator: Operator, at_points: bool) -> Result<Measured> {
    let qfunction = operator.qfunction()?;
    let name = shortened(&qfunction.borrow().name()?, LONGEST_NAME);
    let (mut kind, mut bytes) = (Kind { qfunction: Some(name), at_points, ..Kind::default() }, 0);
    if let (Ok(bound), Ok(declared)) = (operator.fields(), qfunction.borrow().fields()) {
        let mut bases = Vec::new();
        for ((bound, declared), fields) in bound.iter().zip(declared).zip([&mut kind.inputs, &mut kind.outputs]) {
            for (field, (mode, size)) in bound.iter().zip(declared) {
                let basis = Some(field.basis.borrow()).filter(|basis| basis.is_given());
                let shape = basis.and_then(|basis| basis.sizes().ok()).map(|sizes| place_in(&mut bases, shape(&sizes)));
                fields.push(format::Field { mode: word(mode), size, shape });
            }
        }
        kind.shapes = bases;
        let points = at_points.then(|| operator.points()).transpose()?;
        let inputs = bound[0].iter().chain(&points).map(|field| (field, false));
        bytes = traffic(inputs.chain(bound[1].iter().map(|field| (field, true))).collect()).unwrap_or(0);
    }
    Ok(Measured { kind, elements: operator.num_elem()? as u64, bytes })
}

fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// Each restriction's tables once, and what it reaches of each vector once. A field comes with whether it is an output.
fn traffic(fields: Vec<(&Field, bool)>) -> Result<u64> {
    let (mut tables, mut views, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (field, is_output) in fields {
        let restriction = field.restriction.borrow();
        if !restriction.is_given() {
            continue;
        }
        let (kind, sizes) = (restriction.kind()?, restriction.sizes()?);
        let nodes = sizes.size as u64 * if kind == RestrictionKind::Points { 1 } else { sizes.num_elem as u64 };
        let (table_count, view_count) = (tables.len(), views.len());
        if place_in(&mut tables, restriction.raw()) == table_count {
            bytes += nodes
                * match kind {
                    RestrictionKind::Strided => 0,
                    RestrictionKind::Standard | RestrictionKind::Points => 4,
                    RestrictionKind::Oriented => 4 + 1,
                    RestrictionKind::CurlOriented => 4 + 3,
                };
        }
        if place_in(&mut views, (restriction.raw(), field.vector.borrow().raw(), is_output)) == view_count {
            let values = nodes.saturating_mul(sizes.num_comp as u64).min(sizes.length as u64);
            bytes += values * restriction.host.precision.bytes() as u64;
        }
    }
    Ok(bytes)
}
