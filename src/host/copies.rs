//! Vectors, QFunctions and operators that we make on a Ceed of our own, after the program's.

use std::ffi::{CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::null_mut;

use super::basis::EVAL_MODES;
use super::operator_api::Request;
use super::{
    Access, Basis, Ceed, CeedInt, Counted, Memory, Operator, Owned, QFunction, RawBasis, RawCeed, RawOperator,
    RawQFunction, RawVector, Restriction, Vector, check, lacks,
};
use crate::device::Address;
use crate::element::{Direction, Mode};
use crate::error::{Error, Result};

/// From `CeedCopyMode`.
const USE_POINTER: c_int = 1;

fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|error| Error::Incompatible(error.to_string()))
}

/// Inputs and then outputs are numbered through.
fn field_name(index: usize) -> Result<CString> {
    c_string(format!("f{index}"))
}

impl Ceed<'_> {
    pub fn zeros(self, length: usize) -> Result<Owned<RawVector>> {
        let vector = self.vector(length)?;
        vector.borrow().fill(0.0).map(|()| vector)
    }

    /// A vector that reads an array where it lies.
    ///
    /// # Safety
    /// The array must be in that memory, hold `length` values, and outlive every use of the result.
    pub unsafe fn view(self, memory: Memory, address: Address, length: usize) -> Result<Owned<RawVector>> {
        if length == 0 {
            return self.zeros(0);
        }
        let (vector, set) = (self.vector(length)?, self.host.copy_api()?.CeedVectorSetArray);
        // SAFETY: the caller vouches for the array.
        check(unsafe { set(vector.borrow().raw(), memory as c_int, USE_POINTER, address as *mut c_void) })?;
        Ok(vector)
    }

    /// An array's values, once queued work is done.
    ///
    /// # Safety
    /// The array must be in that memory, and hold `length` values.
    pub unsafe fn download(self, memory: Memory, address: Address, length: usize) -> Result<Vec<f64>> {
        // SAFETY: the contract is the same, and nothing writes to the array through the vector.
        unsafe { self.view(memory, address, length)? }.borrow().values()
    }

    fn vector(self, length: usize) -> Result<Owned<RawVector>> {
        // SAFETY: the Ceed is live.
        unsafe { Owned::create(self.host, |into| (self.host.api.CeedVectorCreate)(self.raw(), length as isize, into)) }
    }

    /// Makes it find the sources that another Ceed finds.
    pub fn compile_as(self, other: Ceed) -> Result<()> {
        let api = self.host.copy_api()?;
        // Older hosts have no defines, and give a source's whole path.
        let Some(add_define) = api.CeedAddJitDefine else { return Ok(()) };
        // SAFETY: the Ceed is live, and copies each string.
        unsafe {
            for root in other.jit_roots()? {
                check((api.CeedAddJitSourceRoot)(self.raw(), c_string(root.as_os_str().as_bytes())?.as_ptr()))?;
            }
            for define in other.jit_defines()? {
                check(add_define(self.raw(), c_string(define)?.as_ptr()))?;
            }
        }
        Ok(())
    }

    /// An operator with no fields yet. With `points`, it is one at those.
    pub fn operator(self, qfunction: QFunction, points: Option<(Restriction, Vector)>) -> Result<Owned<RawOperator>> {
        let (api, none) = (self.host.copy_api()?, RawQFunction::NULL);
        let missing = || lacks("operators at points");
        let create =
            points.map_or(Some(api.CeedOperatorCreate), |_| api.CeedOperatorCreateAtPoints).ok_or_else(missing)?;
        // SAFETY: all the objects are live.
        unsafe {
            let operator = Owned::create(self.host, |into| create(self.raw(), qfunction.raw(), none, none, into))?;
            if let Some((restriction, coordinates)) = points {
                let set = api.CeedOperatorAtPointsSetPoints.ok_or_else(missing)?;
                check(set(operator.borrow().raw(), restriction.raw(), coordinates.raw()))?;
            }
            Ok(operator)
        }
    }
}

impl Vector<'_> {
    /// Read on the host.
    pub fn values(self) -> Result<Vec<f64>> {
        let (precision, length) = (self.host.precision, self.length()?);
        if length == 0 {
            return Ok(Vec::new());
        }
        let array = self.array(Access::Read, Memory::Host)?;
        // SAFETY: the array is on the host, and has that many values.
        precision
            .try_decode(unsafe { std::slice::from_raw_parts(array.address() as *const u8, length * precision.bytes()) })
    }

    /// Sets all its values, on the host.
    pub fn write(self, value_at: impl Fn(usize) -> f64) -> Result<()> {
        let (precision, length) = (self.host.precision, self.length()?);
        let array = self.array(Access::Write, Memory::Host)?;
        // SAFETY: the array is on the host, has that many values, and is ours until it is dropped.
        let bytes = unsafe { std::slice::from_raw_parts_mut(array.address() as *mut u8, length * precision.bytes()) };
        for (index, bytes) in bytes.chunks_exact_mut(precision.bytes()).enumerate() {
            precision.write(value_at(index), bytes);
        }
        Ok(())
    }
}

impl Restriction<'_> {
    pub fn ceed(self) -> Result<Owned<RawCeed>> {
        let api = self.host.copy_api()?;
        // SAFETY: the restriction is live.
        unsafe { Owned::get(self.host, |ceed| (api.CeedElemRestrictionGetCeed)(self.raw(), ceed)) }
    }
}

impl QFunction<'_> {
    /// A copy with no context. Only a Ceed that compiles it needs its source.
    pub fn copy_to(self, ceed: Ceed, with_source: bool) -> Result<Owned<RawQFunction>> {
        let (api, function) = (self.host.copy_api()?, self.host_function()? as usize);
        let source = match with_source.then(|| self.source_path()).transpose()?.flatten() {
            Some(path) => c_string([path.as_os_str().as_bytes(), b":", self.name()?.as_bytes()].concat())?,
            None => CString::default(),
        };
        let [inputs, outputs] = self.fields()?;
        let inputs = inputs.into_iter().map(|field| (field, api.CeedQFunctionAddInput));
        let fields = inputs.chain(outputs.into_iter().map(|field| (field, api.CeedQFunctionAddOutput)));
        // SAFETY: the Ceed is live, the function is a QFunction's, and libCEED copies the strings.
        unsafe {
            let create = api.CeedQFunctionCreateInterior;
            let copy = Owned::create(self.host, |into| create(ceed.raw(), 1, function, source.as_ptr(), into))?;
            for (index, ((mode, size), add)) in fields.enumerate() {
                let name = field_name(index)?;
                check(add(copy.borrow().raw(), name.as_ptr(), size as CeedInt, EVAL_MODES[mode as usize]))?;
            }
            Ok(copy)
        }
    }
}

impl Operator<'_> {
    /// For a QFunction from [`QFunction::copy_to`]. Its inputs and then its outputs are numbered through.
    pub fn set_field(self, index: usize, restriction: Restriction, basis: Basis, vector: Vector) -> Result<()> {
        let (set, name) = (self.host.copy_api()?.CeedOperatorSetField, field_name(index)?);
        // SAFETY: each is live or one of libCEED's constants, and libCEED copies the name.
        check(unsafe { set(self.raw(), name.as_ptr(), restriction.raw(), basis.raw(), vector.raw()) })
    }

    /// Applies one whose fields are all passive.
    pub fn apply_add(self) -> Result<()> {
        let (apply, constants) = (self.host.operator_api()?.CeedOperatorApplyAdd, &self.host.constants);
        let none = RawVector(constants.vector_none as *mut c_void);
        // SAFETY: the operator is live, and the rest are libCEED's constants.
        check(unsafe { apply(self.raw(), none, none, constants.requests[0] as Request) })
    }
}

impl Basis<'_> {
    /// Applies a CPU's basis at the points of one element. Coordinates, and the parts of a gradient, lie together
    /// for each point unless the host [`super::Host::has_apply_add`].
    pub fn apply_in_element(self, count: i32, mode: Mode, direction: Direction, [x, u, v]: [Vector; 3]) -> Result<()> {
        type Single =
            unsafe extern "C-unwind" fn(RawBasis, CeedInt, c_int, c_int, RawVector, RawVector, RawVector) -> c_int;
        if self.host.has_apply_add() {
            return self.apply_at_points(&[count], mode, direction, [x, u, v]);
        }
        let apply = self.host.api.CeedBasisApplyAtPoints.map_or(null_mut(), |apply| apply as *mut c_void);
        // SAFETY: this is its type in release 0.12, and the objects are live.
        check(unsafe {
            let apply = std::mem::transmute::<*mut c_void, Option<Single>>(apply);
            let apply = apply.ok_or_else(|| lacks("CeedBasisApplyAtPoints"))?;
            apply(
                self.raw(),
                count,
                direction.is_transpose().into(),
                EVAL_MODES[mode as usize],
                x.raw(),
                u.raw(),
                v.raw(),
            )
        })
    }
}
