//! Handing a call on to the callback that ours replaced.

use std::ffi::{CStr, c_int};

use super::guard::guard;
use crate::error::Result;
use crate::host::Callback;

/// A function's address, for a slot.
macro_rules! callback {
    ($function:expr) => {
        $function as *const () as $crate::host::Callback
    };
}
pub(super) use callback;

/// Calls the callback that `find` gives, if any, when nothing of ours is held: it may never return.
///
/// # Safety
/// That callback must take just this object.
pub unsafe fn call_stock<Raw>(function: &CStr, object: Raw, find: impl FnOnce() -> Result<Callback>) -> c_int {
    let mut stock = 0;
    // SAFETY: no Ceed is named, and the caller vouches for the rest.
    unsafe {
        let status = guard(function, |_| find().map(|found| stock = found));
        std::mem::transmute::<Callback, Option<unsafe extern "C-unwind" fn(Raw) -> c_int>>(stock)
            .map_or(status, |stock| stock(object))
    }
}
