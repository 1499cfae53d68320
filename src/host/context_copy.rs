//! What a QFunction's context held at one moment, for a copy of the QFunction to run on.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};

use super::copy_api::CopyApi;
use super::operator_api::Part;
use super::{Ceed, Memory, QFunction, check};
use crate::error::{Result, try_collect};

/// From `CeedCopyMode`.
const COPY_VALUES: c_int = 0;

/// A context that we hold a reference to, or null.
pub struct HeldContext(&'static CopyApi, Part);

impl HeldContext {
    /// # Safety
    /// `data` must be in that memory, and have so many bytes.
    unsafe fn holding(ceed: Ceed, memory: Memory, data: *const c_void, bytes: usize) -> Result<Self> {
        let mut context = Self(ceed.host.copy_api()?, null_mut());
        // SAFETY: the Ceed is live, and the caller vouches for the rest.
        unsafe {
            check((context.0.CeedQFunctionContextCreate)(ceed.raw(), &mut context.1))?;
            check((context.0.CeedQFunctionContextSetData)(context.1, memory as c_int, COPY_VALUES, bytes, data))?;
        }
        Ok(context)
    }

    /// Null if there are no bytes.
    fn of(ceed: Ceed, bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self(ceed.host.copy_api()?, null_mut()));
        }
        // SAFETY: the bytes are on the host.
        unsafe { Self::holding(ceed, Memory::Host, bytes.as_ptr().cast(), bytes.len()) }
    }
}

impl Drop for HeldContext {
    fn drop(&mut self) {
        // SAFETY: this gives up our own reference. libCEED skips a null one.
        unsafe { (self.0.CeedQFunctionContextDestroy)(&mut self.1) };
    }
}

/// The bytes are empty if there is no context.
#[derive(Default)]
pub struct SavedContext {
    bytes: Vec<u8>,
    /// Fortran's function on the host gets a context that starts with the handle of the program's.
    inner: Vec<u8>,
}

impl SavedContext {
    /// Reads what the QFunction would get in that memory, and changes no copy that the program can see.
    pub fn of(qfunction: QFunction, memory: Memory, ours: Ceed) -> Result<Self> {
        let (host, api) = (qfunction.host, qfunction.host.copy_api()?);
        let inner = qfunction.read(host.operator_api()?.CeedQFunctionGetInnerContext)?;
        let outer = qfunction.read(api.CeedQFunctionGetContext)?;
        let _reference = host.counts_references()?.then(|| HeldContext(api, outer));
        // SAFETY: the QFunction keeps both alive.
        let bytes_of = |context| unsafe { read(context, memory, ours) };
        Ok(match memory {
            Memory::Host if inner != outer => Self { bytes: bytes_of(outer)?, inner: bytes_of(inner)? },
            _ => Self { bytes: bytes_of(inner)?, inner: Vec::new() },
        })
    }

    /// Gives a copy of the QFunction a new context with these contents. The result must outlive its applies.
    pub fn give_to(&mut self, copy: QFunction, ours: Ceed) -> Result<HeldContext> {
        let inner = HeldContext::of(ours, &self.inner)?;
        if let Some(handle) = self.bytes.first_chunk_mut().filter(|_| !inner.1.is_null()) {
            *handle = (inner.1 as usize).to_ne_bytes();
        }
        let outer = HeldContext::of(ours, &self.bytes)?;
        // SAFETY: both are live, and the QFunction takes a reference of its own.
        check(unsafe { (outer.0.CeedQFunctionSetContext)(copy.raw(), outer.1) }).map(|()| inner)
    }
}

/// # Safety
/// The context must be live or null.
unsafe fn read(context: Part, memory: Memory, ours: Ceed) -> Result<Vec<u8>> {
    let (api, mut size, mut data) = (ours.host.copy_api()?, 0, null());
    // SAFETY: the context's data has that size, and is read only until it is restored.
    unsafe {
        if !context.is_null() {
            check((api.CeedQFunctionContextGetContextSize)(context, &mut size))?;
        }
        if size == 0 {
            return Ok(Vec::new());
        }
        check((api.CeedQFunctionContextGetDataRead)(context, memory as c_int, &mut data))?;
        let copied = match memory {
            Memory::Host => try_collect(size, std::slice::from_raw_parts(data.cast::<u8>(), size).iter().copied()),
            Memory::Device => {
                HeldContext::holding(ours, memory, data, size).and_then(|copy| read(copy.1, Memory::Host, ours))
            }
        };
        check((api.CeedQFunctionContextRestoreDataRead)(context, &mut data))?;
        copied
    }
}
