//! Handing a call on to the callback that ours replaced.

use std::ffi::{CStr, c_int};

use super::guard::guard;
use crate::error::Result;
use crate::host::{Callback, Operator, RawOperator, Slot};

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

/// Runs `ask`, a call of libCEED's, with another callback in the slot meanwhile. If that never returns, the
/// operator only misses ours from then on.
///
/// # Safety
/// `meanwhile` must be fit for the slot.
pub unsafe fn ask_again(
    operator: Operator,
    slot: Slot<RawOperator>,
    meanwhile: Callback,
    ask: impl FnOnce() -> c_int,
) -> c_int {
    // SAFETY: the caller vouches for the one, and the other was there.
    unsafe {
        let ours = operator.replace_callback(slot, meanwhile);
        let status = ask();
        operator.replace_callback(slot, ours);
        status
    }
}
