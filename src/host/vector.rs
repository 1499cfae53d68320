//! Vectors, and guards on their arrays.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use super::{Borrowed, RawVector, check};
use crate::device::Address;
use crate::error::{Result, ensure};
use crate::precision::Precision;

/// libCEED's `CeedMemType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Host = 0,
    Device = 1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// The old values may be lost.
    Write,
    Update,
}

/// A vector argument, which may be null or `CEED_VECTOR_NONE`.
pub type Vector<'a> = Borrowed<'a, RawVector>;

impl<'a> Vector<'a> {
    /// Whether it is `CEED_VECTOR_ACTIVE`.
    pub fn is_active(self) -> bool {
        self.raw().0 as usize == self.host.constants.vector_active
    }

    pub fn length(self) -> Result<usize> {
        let mut length = 0;
        if self.is_given() {
            // SAFETY: the vector is live.
            check(unsafe { (self.host.api.CeedVectorGetLength)(self.raw(), &mut length) })?;
        }
        Ok(length.max(0) as usize)
    }

    /// Whether someone holds its array for writing.
    pub fn is_locked(self) -> Result<bool> {
        let mut state = 0;
        if self.is_given() {
            // SAFETY: the vector is live.
            check(unsafe { (self.host.api.CeedVectorGetState)(self.raw(), &mut state) })?;
        }
        Ok(state % 2 == 1)
    }

    pub fn has_values(self) -> Result<bool> {
        let mut has_values = false;
        if self.is_given() {
            // SAFETY: the vector is live.
            check(unsafe { (self.host.api.CeedVectorHasValidArray)(self.raw(), &mut has_values) })?;
        }
        Ok(has_values)
    }

    pub fn array(self, access: Access, memory: Memory) -> Result<Array<'a>> {
        ensure!(self.is_given(), Incompatible, "a vector is missing");
        let api = &self.host.api;
        let get = match access {
            Access::Read => api.CeedVectorGetArrayRead,
            Access::Write => api.CeedVectorGetArrayWrite,
            Access::Update => api.CeedVectorGetArray,
        };
        let mut values = null_mut();
        // SAFETY: the vector is live.
        check(unsafe { get(self.raw(), memory as c_int, &mut values) })?;
        Ok(Array { vector: self, access, values })
    }

    pub fn fill(self, value: f64) -> Result<()> {
        type SetValue<Scalar> = unsafe extern "C-unwind" fn(RawVector, Scalar) -> c_int;
        ensure!(self.is_given(), Incompatible, "a vector is missing");
        // SAFETY: the vector is live, and the function takes the host's scalar by value.
        check(unsafe {
            match self.host.precision {
                Precision::Single => {
                    std::mem::transmute::<usize, SetValue<f32>>(self.host.set_value)(self.raw(), value as f32)
                }
                Precision::Double => {
                    std::mem::transmute::<usize, SetValue<f64>>(self.host.set_value)(self.raw(), value)
                }
            }
        })
    }
}

/// A vector's values, given back on drop.
pub struct Array<'a> {
    vector: Vector<'a>,
    access: Access,
    values: *mut c_void,
}

impl Array<'_> {
    /// Null for an empty vector.
    pub fn address(&self) -> Address {
        self.values as Address
    }
}

impl Drop for Array<'_> {
    fn drop(&mut self) {
        let api = &self.vector.host.api;
        let restore =
            if self.access == Access::Read { api.CeedVectorRestoreArrayRead } else { api.CeedVectorRestoreArray };
        // SAFETY: this undoes our own borrow.
        unsafe { restore(self.vector.raw(), &mut self.values) };
    }
}
