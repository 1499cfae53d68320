//! Reads an operator. Its fields may change at any time, so each apply reads them again.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::restrictions::Lease;
use super::{Fuser, qfunctions};
use crate::backend::basis::BasisData;
use crate::element::{Definition, Mode};
use crate::error::Result;
use crate::host::{self, Counted, MOST_FIELDS, Operator, Owned, RawBasis, RawQFunction, Vector};
use crate::operator::{Description, Field, View};

/// The inputs, the coordinates and the outputs.
pub const MOST_VECTORS: usize = 2 * MOST_FIELDS + 1;

/// What an operator is set to now.
pub struct Setting {
    pub qfunction: Owned<RawQFunction>,
    /// The inputs, any coordinates, and the outputs.
    pub fields: ArrayVec<host::Field, MOST_VECTORS>,
    pub first_output: usize,
    pub is_at_points: bool,
}

/// What a plan depends on, of one field: its restriction, its basis, and its vector's place in a launch.
pub type Wire = (usize, usize, Option<usize>);

/// The vectors of one apply, each once.
pub struct Wiring<'a> {
    pub wires: ArrayVec<Wire, MOST_VECTORS>,
    pub vectors: ArrayVec<Vector<'a>, MOST_VECTORS>,
    pub first_output: usize,
}

/// Keeps the objects that a plan was made from, so that no other can take their addresses.
#[derive(Default)]
pub struct Holds {
    restrictions: Vec<Lease>,
    bases: Vec<Owned<RawBasis>>,
}

impl Setting {
    pub fn of(operator: Operator, is_at_points: bool) -> Result<Self> {
        let [inputs, outputs] = operator.fields()?;
        let mut fields: ArrayVec<_, MOST_VECTORS> = inputs.into_iter().collect();
        fields.extend(is_at_points.then(|| operator.points()).transpose()?);
        let first_output = fields.len();
        fields.extend(outputs);
        Ok(Self { qfunction: operator.qfunction()?, fields, first_output, is_at_points })
    }

    pub fn has_active_output(&self) -> bool {
        self.fields[self.first_output..].iter().any(|field| field.vector.borrow().is_active())
    }

    pub fn wiring<'a>(&'a self, [input, output]: [Vector<'a>; 2]) -> Wiring<'a> {
        let (mut wires, mut vectors, mut first_output) = (ArrayVec::new(), ArrayVec::<_, MOST_VECTORS>::new(), 0);
        let mut keys = ArrayVec::<_, MOST_VECTORS>::new();
        for (index, field) in self.fields.iter().enumerate() {
            let (is_output, own) = (index >= self.first_output, field.vector.borrow());
            let vector = if !own.is_active() {
                own
            } else if is_output {
                output
            } else {
                input
            };
            // An output can be borrowed only once. An input may be twice, so the active one never changes the plan.
            let key = (is_output, if is_output { vector.raw() } else { own.raw() });
            let place = field.restriction.borrow().is_given().then(|| {
                keys.iter().position(|known| *known == key).unwrap_or_else(|| {
                    keys.push(key);
                    vectors.push(vector);
                    keys.len() - 1
                })
            });
            first_output = if is_output { first_output } else { vectors.len() };
            wires.push((field.restriction.borrow().raw().address(), field.basis.borrow().raw().address(), place));
        }
        Wiring { wires, vectors, first_output }
    }

    /// `holds` must outlive the result, and all that is built from it.
    pub fn describe(
        &self,
        fuser: &Fuser,
        operator: Operator,
        wires: &[Wire],
        holds: &mut Holds,
    ) -> Result<Description> {
        let qfunction = self.qfunction.borrow();
        let name = qfunction.name()?;
        let body = qfunctions::body(fuser, qfunction, &name)?;
        let [inputs, outputs] = qfunction.fields()?;
        let coordinates = self.is_at_points.then_some((Mode::None, 0));
        let mut definitions = Vec::<Arc<Definition>>::new();
        let mut fields = Vec::new();
        for ((field, wire), (mode, size)) in
            self.fields.iter().zip(wires).zip(inputs.into_iter().chain(coordinates).chain(outputs))
        {
            let (basis, restriction) = (field.basis.borrow(), field.restriction.borrow());
            let known = |holds: &Holds| holds.bases.iter().position(|known| known.borrow().raw() == basis.raw());
            if basis.is_given() && known(holds).is_none() {
                definitions.push(Arc::new(BasisData::definition_of(basis)?));
                holds.bases.push(basis.keep()?);
            }
            if restriction.is_given() && !holds.restrictions.iter().any(|lease| lease.is_of(restriction)) {
                holds.restrictions.push(Lease::new(fuser, restriction)?);
            }
            let lease = holds.restrictions.iter().find(|lease| lease.is_of(restriction));
            let view = lease.zip(wire.2).map(|(lease, vector)| View { vector, restriction: lease.restriction.clone() });
            fields.push(Field { mode, size, basis: known(holds).map(|index| definitions[index].clone()), view });
        }
        let outputs = fields.split_off(self.first_output);
        Ok(Description {
            name,
            precision: operator.host.precision,
            num_elem: operator.num_elem()?,
            qfunction: body,
            coordinates: if self.is_at_points { fields.pop().and_then(|field| field.view) } else { None },
            inputs: fields,
            outputs,
            sums: fuser.sums,
        })
    }
}
