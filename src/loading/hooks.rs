//! libCEED's own functions, which it calls in us when we are loaded ahead of it. In the static
//! archive they have the names that the linker's `--wrap` sends those calls to.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null;

#[cfg(not(feature = "static"))]
use super::bypass::target as bypass;
use super::registry;
use crate::callbacks::guard;
use crate::error::ensure;
use crate::host::InitFn;

#[cfg(not(feature = "static"))]
super::trampoline::with_caller!(
    fn CeedRegister(prefix: *const c_char, init: Option<InitFn>, priority: c_uint) => register, "rcx", "x3"
);

#[cfg(not(feature = "static"))]
super::trampoline::with_caller!(
    fn CeedRegisterImpl(prefix: *const c_char, init: Option<InitFn>, priority: c_uint) => register_impl, "rcx", "x3"
);

#[cfg(feature = "static")]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __wrap_CeedRegister(
    prefix: *const c_char,
    init: Option<InitFn>,
    priority: c_uint,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { register(prefix, init, priority, null()) }
}

#[cfg(feature = "static")]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __wrap_CeedRegisterImpl(
    prefix: *const c_char,
    init: Option<InitFn>,
    priority: c_uint,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { register_impl(prefix, init, priority, null()) }
}

/// Compiled backends come this way.
unsafe extern "C-unwind" fn register(
    prefix: *const c_char,
    init: Option<InitFn>,
    priority: c_uint,
    caller: *const c_void,
) -> c_int {
    // SAFETY: the arguments are libCEED's. Like its own function, this one reports no failure.
    unsafe { intercept("CeedRegister", prefix, init, priority, caller) };
    0
}

/// Stubs come this way.
unsafe extern "C-unwind" fn register_impl(
    prefix: *const c_char,
    init: Option<InitFn>,
    priority: c_uint,
    caller: *const c_void,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { intercept("CeedRegisterImpl", prefix, init, priority, caller) }
}

unsafe fn intercept(
    name: &str,
    prefix: *const c_char,
    init: Option<InitFn>,
    priority: c_uint,
    caller: *const c_void,
) -> c_int {
    type RegisterFn = unsafe extern "C-unwind" fn(*const c_char, Option<InitFn>, c_uint) -> c_int;
    let mut other = None;
    // SAFETY: the prefix is a C string, no Ceed is named, and both functions have that type.
    unsafe {
        let status = guard(c"CeedRegister", |_| {
            // The init first, since a tail call cannot hide it.
            other = bypass(name, &[init.map_or(null(), |init| init as *const c_void), caller])?;
            if other.is_some() {
                return Ok(());
            }
            ensure!(!prefix.is_null(), Incompatible, "CeedRegister needs a prefix");
            registry::intercept(CStr::from_ptr(prefix), init, priority)
        });
        other.map_or(status, |other| std::mem::transmute::<*mut c_void, RegisterFn>(other)(prefix, init, priority))
    }
}

/// The linker has bound us to one libCEED.
#[cfg(feature = "static")]
fn bypass(_name: &str, _clues: &[*const c_void]) -> crate::error::Result<Option<*mut c_void>> {
    Ok(None)
}
