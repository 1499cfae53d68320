//! `CeedInit`: the one call that reaches us from a libCEED that binds its own. Every program makes it, so
//! a linker given `--as-needed` keeps us.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_int, c_void};

use super::trampoline::with_caller;
use super::{bypass, entries, unhooked, watching};
use crate::callbacks::guard;
use crate::host::{Ceed, Host, Located, RawCeed};
use crate::settings;

with_caller!(fn CeedInit(resource: *const c_char, ceed: *mut RawCeed) => init_for, "rdx", "x2");

unsafe extern "C-unwind" fn init_for(resource: *const c_char, ceed: *mut RawCeed, caller: *const c_void) -> c_int {
    type CeedInitFn = unsafe extern "C-unwind" fn(*const c_char, *mut RawCeed) -> c_int;
    let (mut init, mut is_unhooked, mut is_noted) = (None, false, true);
    // SAFETY: the arguments are libCEED's, a Ceed is named only once it is made, and every `CeedInit` has that type.
    unsafe {
        let status = guard(c"CeedInit", |_| {
            if let Some(other) = bypass::target("CeedInit", &[caller])? {
                init = Some(std::mem::transmute::<*mut c_void, CeedInitFn>(other));
                is_noted = settings::is_disabled();
                return Ok(());
            }
            // libCEED has its own error for a null resource.
            if !resource.is_null() {
                unhooked::register_for(&CStr::from_ptr(resource).to_string_lossy())?;
                is_unhooked = !entries::is_hooked();
            }
            init = Some(Located::get()?.registry.CeedInit);
            Ok(())
        });
        let start = || {
            let status = init.map_or(status, |init| init(resource, ceed));
            if status != 0 || !is_unhooked {
                return status;
            }
            guard(c"CeedInit", |listener| {
                *listener = *ceed;
                // Why there is no host has been said, if that mattered.
                let Ok(host) = Host::get() else { return Ok(()) };
                unhooked::fuse_if_gen(Ceed::from_raw(host, *ceed), &CStr::from_ptr(resource).to_string_lossy())
            })
        };
        if is_noted { watching::around_init(resource, start, || *ceed) } else { start() }
    }
}
