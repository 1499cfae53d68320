//! libCEED's own functions, which it calls in us when we are loaded ahead of it.

use std::ffi::{CStr, c_char, c_int, c_uint};

use super::guard::guard;
use crate::backend::registry;
use crate::error::ensure;
use crate::host::{InitFn, Located, RawCeed};

/// Compiled backends come this way.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedRegister(prefix: *const c_char, init: Option<InitFn>, priority: c_uint) -> c_int {
    // SAFETY: the arguments are libCEED's. Like its own function, this one reports no failure.
    unsafe { intercept(prefix, init, priority) };
    0
}

/// Stubs come this way.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedRegisterImpl(
    prefix: *const c_char,
    init: Option<InitFn>,
    priority: c_uint,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { intercept(prefix, init, priority) }
}

unsafe fn intercept(prefix: *const c_char, init: Option<InitFn>, priority: c_uint) -> c_int {
    // SAFETY: the prefix is a C string, and no Ceed is named.
    unsafe {
        guard(c"CeedRegister", |_| {
            ensure!(!prefix.is_null(), Incompatible, "CeedRegister needs a prefix");
            registry::intercept(CStr::from_ptr(prefix), init, priority)
        })
    }
}

/// Only forwards. Every program calls it, so a linker given `--as-needed` keeps us.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedInit(resource: *const c_char, ceed: *mut RawCeed) -> c_int {
    let mut located = None;
    // SAFETY: the arguments are libCEED's, and no Ceed is named.
    unsafe {
        let status = guard(c"CeedInit", |_| Located::get().map(|found| located = Some(found)));
        located.map_or(status, |located| (located.registry.CeedInit)(resource, ceed))
    }
}
