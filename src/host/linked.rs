//! libCEED bound at link time, for the static archive. A program exports no symbols to look up, so
//! each one is a weak reference, which the linker leaves null if this libCEED lacks it.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::api::{self, InitFn, RawCeed, Registry};
use super::weak::weak_symbols;
use super::{copy_api, operator_api};
use crate::error::Result;

// All that is looked up besides the functions of `Api`.
weak_symbols!(fn other_address:
    CeedErrorImpl CeedErrorStore CeedVectorSetValue CEED_VECTOR_NONE CEED_BASIS_NONE CeedObjectView CeedClearWorkVectors
    CEED_VECTOR_ACTIVE CEED_ELEMRESTRICTION_NONE CEED_REQUEST_IMMEDIATE CEED_REQUEST_ORDERED
    CeedQFunctionSetCUDAUserFunction CeedQFunctionSetHIPUserFunction hipMalloc occaCreateDevice
);

unsafe extern "C-unwind" {
    fn CeedInit(resource: *const c_char, ceed: *mut RawCeed) -> c_int;
    fn CeedRegisterAll() -> c_int;
    /// Without the linker's `--wrap`, this fails the link rather than leaving us unused.
    fn __real_CeedRegisterImpl(prefix: *const c_char, init: Option<InitFn>, priority: c_uint) -> c_int;
}

/// The libCEED that we are linked with.
pub struct Located {
    pub registry: Registry,
}

impl Located {
    pub fn get() -> Result<&'static Self> {
        Ok(&Self { registry: Registry { CeedInit, CeedRegisterAll, CeedRegisterImpl: __real_CeedRegisterImpl } })
    }

    pub fn is_loaded(&self) -> bool {
        true
    }

    pub fn address(&self, name: &str) -> Option<*mut c_void> {
        let tables = [api::linked_address, operator_api::linked_address, copy_api::linked_address, other_address];
        tables.into_iter().find_map(|find| find(name))
    }

    /// Whether this entry is libCEED's own. All code is in one file here, so only the name can tell.
    pub fn owns(&self, prefix: &str, _init: InitFn) -> bool {
        ["/cpu/self/", "/gpu/cuda/", "/gpu/hip/", "/gpu/sycl/"].iter().any(|family| prefix.starts_with(family))
            || prefix.ends_with("/occa")
    }

    /// Where libCEED is, for the log.
    pub fn place(&self) -> String {
        "linked statically".into()
    }
}
