//! libCEED's own functions, which it calls in us when we are loaded ahead of it. In the static
//! archive they have the names that the linker's `--wrap` sends those calls to.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_int, c_uint};

use super::guard::guard;
use crate::backend::registry;
use crate::error::ensure;
use crate::host::InitFn;

/// Compiled backends come this way.
#[cfg_attr(not(feature = "static"), unsafe(no_mangle))]
#[cfg_attr(feature = "static", unsafe(export_name = "__wrap_CeedRegister"))]
pub unsafe extern "C-unwind" fn CeedRegister(prefix: *const c_char, init: Option<InitFn>, priority: c_uint) -> c_int {
    // SAFETY: the arguments are libCEED's. Like its own function, this one reports no failure.
    unsafe { intercept(prefix, init, priority) };
    0
}

/// Stubs come this way.
#[cfg_attr(not(feature = "static"), unsafe(no_mangle))]
#[cfg_attr(feature = "static", unsafe(export_name = "__wrap_CeedRegisterImpl"))]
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

/// The one call that reaches us from a libCEED that binds its own. Every program makes it, so a linker
/// given `--as-needed` keeps us.
#[cfg(not(feature = "static"))]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedInit(resource: *const c_char, ceed: *mut crate::host::RawCeed) -> c_int {
    let mut init = None;
    // SAFETY: the arguments are libCEED's, and no Ceed is named.
    unsafe {
        let status = guard(c"CeedInit", |_| {
            // libCEED has its own error for a null resource.
            if !resource.is_null() {
                crate::backend::unhooked::register_for(&CStr::from_ptr(resource).to_string_lossy())?;
            }
            init = Some(crate::host::Located::get()?.registry.CeedInit);
            Ok(())
        });
        init.map_or(status, |init| init(resource, ceed))
    }
}
