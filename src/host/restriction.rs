//! A restriction's sizes and arrays.

use std::ffi::c_int;
use std::ptr::null;

use super::api::{CeedInt, RawRestriction};
use super::operator_api::Table;
use super::{Borrowed, Memory, check, lacks};
use crate::device::Address;
use crate::error::{Error, Result};

pub type Restriction<'a> = Borrowed<'a, RawRestriction>;

/// libCEED's `CeedRestrictionType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestrictionKind {
    Standard,
    Oriented,
    CurlOriented,
    Strided,
    Points,
}

/// A restriction's sizes, as its getters give them.
pub struct RestrictionSizes {
    pub num_elem: usize,
    /// At points, the number of points in all.
    pub size: usize,
    pub num_comp: usize,
    pub comp_stride: CeedInt,
    pub block_size: usize,
    pub length: usize,
}

type Get = unsafe extern "C-unwind" fn(RawRestriction, c_int, *mut Table) -> c_int;
type Restore = unsafe extern "C-unwind" fn(RawRestriction, *mut Table) -> c_int;

impl Restriction<'_> {
    pub fn kind(self) -> Result<RestrictionKind> {
        use RestrictionKind::*;
        let kind = self.count(self.host.operator_api()?.CeedElemRestrictionGetType)?;
        let known = [Standard, Oriented, CurlOriented, Strided, Points].get(kind.wrapping_sub(1)).copied();
        known.ok_or_else(|| Error::Unsupported(format!("a restriction has the unknown type {kind}")))
    }

    pub fn sizes(self) -> Result<RestrictionSizes> {
        let api = self.host.operator_api()?;
        let size = match self.kind()? {
            RestrictionKind::Points => {
                api.CeedElemRestrictionGetNumPoints.ok_or_else(|| lacks("CeedElemRestrictionGetNumPoints"))?
            }
            _ => api.CeedElemRestrictionGetElementSize,
        };
        Ok(RestrictionSizes {
            num_elem: self.count(api.CeedElemRestrictionGetNumElements)?,
            size: self.count(size)?,
            num_comp: self.count(api.CeedElemRestrictionGetNumComponents)?,
            comp_stride: self.read(api.CeedElemRestrictionGetCompStride)?,
            block_size: self.count(api.CeedElemRestrictionGetBlockSize)?,
            length: self.read(api.CeedElemRestrictionGetLVectorSize)?.max(0) as usize,
        })
    }

    /// Of a strided one: the user's, or else its backend's.
    pub fn strides(self) -> Result<[CeedInt; 3]> {
        let api = self.host.operator_api()?;
        self.read(match self.read(api.CeedElemRestrictionHasBackendStrides)? {
            true => api.CeedElemRestrictionGetLLayout.unwrap_or(api.CeedElemRestrictionGetELayout),
            false => api.CeedElemRestrictionGetStrides,
        })
    }

    /// This array, and the next, stay where they are for as long as the restriction lives.
    pub fn offsets(self, memory: Memory) -> Result<Address> {
        let api = self.host.operator_api()?;
        self.table(memory, api.CeedElemRestrictionGetOffsets, api.CeedElemRestrictionRestoreOffsets)
    }

    /// Of an oriented or a curl-oriented one.
    pub fn orientations(self, memory: Memory) -> Result<Address> {
        let api = self.host.operator_api()?;
        match self.kind()? {
            RestrictionKind::Oriented => {
                self.table(memory, api.CeedElemRestrictionGetOrientations, api.CeedElemRestrictionRestoreOrientations)
            }
            _ => self.table(
                memory,
                api.CeedElemRestrictionGetCurlOrientations,
                api.CeedElemRestrictionRestoreCurlOrientations,
            ),
        }
    }

    fn table(self, memory: Memory, get: Get, restore: Restore) -> Result<Address> {
        let mut table = null();
        // SAFETY: the restriction is live, and the second call undoes the first.
        unsafe {
            check(get(self.raw(), memory as c_int, &mut table))?;
            let address = table as Address;
            check(restore(self.raw(), &mut table)).map(|()| address)
        }
    }

    /// Whether it applies as an unsigned copy does, and whether as an unoriented one. No getter tells: a
    /// copy is made by overwriting one callback with another.
    pub fn copy_marks(self) -> Result<[bool; 2]> {
        let [own, unsigned, unoriented] = self.host.slots()?.restrict.map(|slot| self.callback(slot));
        Ok([own == unsigned, own == unoriented])
    }
}
