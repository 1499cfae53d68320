//! The stopwatch's callbacks. They go round whatever an object has, ours or stock's, and only when the user has
//! asked for a report, a check or a profile. So they cost nothing otherwise, and time both sides of a comparison alike.

pub mod bases;
mod ceeds;
mod operators;
mod recent;

use std::ffi::{CStr, c_int};
use std::sync::Arc;

pub use ceeds::watch;

use super::guard::guard;
use crate::error::{Error, Result};
use crate::host::{Borrowed, Callback, Counted, Slot};
use crate::log;
use crate::report::format::Kind;
use crate::report::{Entry, List, Session, Stopwatch};

/// What the objects of one of the program's Ceeds share.
pub struct Meter {
    /// The name of that Ceed's backend.
    pub resource: String,
    /// There is none if the host does the work.
    pub stopwatch: Option<Arc<Stopwatch>>,
    /// Why an operator that we never see is not fused, and what the user could change.
    pub unfused: Option<(String, String)>,
    /// A CPU's operators apply their bases element by element, and would be slowed.
    pub times_bases: bool,
}

impl Meter {
    fn entry(&self, list: List, kind: Kind) -> &'static Entry {
        Session::get().entry(list, Kind { resource: self.resource.clone(), ..kind })
    }
}

/// Puts ours in a slot that has a callback, and gives that. An empty one stays so: libCEED then looks elsewhere.
///
/// # Safety
/// `ours` must have the type that libCEED expects there.
unsafe fn go_round<Raw: Counted>(object: Borrowed<Raw>, slot: Option<Slot<Raw>>, ours: Callback) -> Callback {
    // SAFETY: the contract is the same.
    slot.filter(|&slot| object.callback(slot) != 0).map_or(0, |slot| unsafe { object.replace_callback(slot, ours) })
}

/// Runs the stopwatch's own work, whose failure is never the program's.
fn quietly<T>(work: impl FnOnce() -> Result<T>) -> Option<T> {
    let mut result = None;
    // SAFETY: no Ceed is named.
    unsafe {
        guard(c"the report", |_| {
            result = work().inspect_err(|error| log::warn(&format!("the report misses some calls: {error}"))).ok();
            Ok(())
        })
    };
    result
}

/// The status for an object that has our callback and is not in our table.
#[cold]
fn lost(function: &CStr) -> c_int {
    // SAFETY: no Ceed is named.
    unsafe { guard(function, |_| Err(Error::Backend("a watched object has lost its data".into()))) }
}
