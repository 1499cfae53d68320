//! An operator and its fields.

use std::ffi::c_int;
use std::ptr::{null, null_mut};

use arrayvec::ArrayVec;

use super::api::{CeedInt, RawOperator, RawQFunction, RawRestriction};
use super::operator_api::{Part, Request};
use super::{Borrowed, Host, Owned, RawBasis, RawCeed, RawVector, check, lacks};
use crate::error::{Result, fusable};

/// libCEED's limit, for inputs and for outputs.
pub const MOST_FIELDS: usize = 16;

pub type Operator<'a> = Borrowed<'a, RawOperator>;

/// What a field is set to. Each may be one of libCEED's constants.
pub struct Field {
    pub restriction: Owned<RawRestriction>,
    pub basis: Owned<RawBasis>,
    pub vector: Owned<RawVector>,
}

pub type Fields = ArrayVec<Field, MOST_FIELDS>;

/// The inputs and the outputs of an operator or a QFunction.
pub(super) fn parts_of<'a, Raw: super::Counted>(
    owner: Borrowed<'a, Raw>,
    get: unsafe extern "C-unwind" fn(Raw, *mut CeedInt, *mut *const Part, *mut CeedInt, *mut *const Part) -> c_int,
) -> Result<[&'a [Part]; 2]> {
    let (mut inputs, mut outputs) = ((0, null()), (0, null()));
    // SAFETY: the object is live, and owns lists of those lengths.
    unsafe {
        check(get(owner.raw(), &mut inputs.0, &mut inputs.1, &mut outputs.0, &mut outputs.1))?;
        Ok([inputs, outputs]
            .map(|(count, list)| if count > 0 { std::slice::from_raw_parts(list, count as usize) } else { &[] }))
    }
}

impl<'a> Operator<'a> {
    pub fn ceed(self) -> Result<Owned<RawCeed>> {
        let api = self.host.operator_api()?;
        // SAFETY: the operator is live.
        unsafe { Owned::get(self.host, |ceed| (api.CeedOperatorGetCeed)(self.raw(), ceed)) }
    }

    pub fn qfunction(self) -> Result<Owned<RawQFunction>> {
        let api = self.host.operator_api()?;
        // SAFETY: the operator is live.
        unsafe { Owned::get(self.host, |qfunction| (api.CeedOperatorGetQFunction)(self.raw(), qfunction)) }
    }

    pub fn num_elem(self) -> Result<usize> {
        self.count(self.host.operator_api()?.CeedOperatorGetNumElements)
    }

    /// The inputs and the outputs. Ask only once they have all been set.
    pub fn fields(self) -> Result<[Fields; 2]> {
        let (host, api) = (self.host, self.host.operator_api()?);
        let mut fields = [Fields::new(), Fields::new()];
        for (fields, parts) in fields.iter_mut().zip(parts_of(self, api.CeedOperatorGetFields)?) {
            fusable!(
                parts.len() <= MOST_FIELDS,
                "merge some fields",
                "it has more than {MOST_FIELDS} inputs or outputs"
            );
            for &part in parts {
                // SAFETY: the operator keeps its fields alive.
                fields.push(unsafe {
                    Field {
                        restriction: Owned::get(host, |into| (api.CeedOperatorFieldGetElemRestriction)(part, into))?,
                        basis: Owned::get(host, |into| (api.CeedOperatorFieldGetBasis)(part, into))?,
                        vector: Owned::get(host, |into| (api.CeedOperatorFieldGetVector)(part, into))?,
                    }
                });
            }
        }
        Ok(fields)
    }

    /// The coordinates of an operator at points, as a field with no basis.
    pub fn points(self) -> Result<Field> {
        let host = self.host;
        let get =
            host.operator_api()?.CeedOperatorAtPointsGetPoints.ok_or_else(|| lacks("CeedOperatorAtPointsGetPoints"))?;
        // SAFETY: the operator is live. This getter has always added its references, and skips a null place.
        unsafe {
            Ok(Field {
                restriction: Owned::create(host, |into| get(self.raw(), into, null_mut()))?,
                basis: Owned::create(host, |_| 0)?,
                vector: Owned::create(host, |into| get(self.raw(), null_mut(), into))?,
            })
        }
    }

    /// The parts of a composite.
    pub fn parts(self) -> Result<impl Iterator<Item = Operator<'a>>> {
        let (host, api) = (self.host, self.host.operator_api()?);
        let missing = || lacks("the getters of a composite operator");
        let count =
            self.count(api.CeedOperatorCompositeGetNumSub.or(api.CeedCompositeOperatorGetNumSub).ok_or_else(missing)?)?;
        let list = self
            .read(api.CeedOperatorCompositeGetSubList.or(api.CeedCompositeOperatorGetSubList).ok_or_else(missing)?)?;
        // SAFETY: the list has that many, which the composite keeps alive.
        Ok((0..count).map(move |index| unsafe { Operator::from_raw(host, *list.add(index)) }))
    }
}

impl Host {
    /// Says that there is nothing to wait for, as ref does.
    ///
    /// # Safety
    /// `request` must be an apply's.
    pub unsafe fn complete(&self, request: Request) {
        if !request.is_null() && !self.constants.requests.contains(&(request as usize)) {
            // SAFETY: it is the caller's place for a request.
            unsafe { request.write(null_mut()) };
        }
    }
}
