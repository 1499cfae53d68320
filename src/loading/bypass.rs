//! We serve one libCEED at most. Our hooks catch the calls of all in the process, and must hand the
//! others back untouched.

use std::ffi::c_void;

use super::{entries, registry};
use crate::error::{Error, Result};
use crate::host::{Located, scope};
use crate::library::Object;
use crate::log;

/// The function that a call to `name` would have reached without us, unless the call is ours to handle.
/// `clues` are addresses in whoever made it, the surest first.
pub fn target(name: &str, clues: &[*const c_void]) -> Result<Option<*mut c_void>> {
    // The loader must not be asked of libCEED's own calls: other threads may be waiting for it to register.
    let libceed_of = |&code| {
        Object::holding(code).filter(|object| Some(object) == Located::chosen()).or_else(|| scope::libceed_of(code))
    };
    let Some(libceed) = clues.iter().find_map(libceed_of).or_else(guess) else { return Ok(None) };
    if is_served(&libceed) {
        return Ok(None);
    }
    let lacks = || Error::Unsupported(format!("the libCEED in {:?} lacks {name}", libceed.path()));
    scope::definition(&libceed, name).map(Some).ok_or_else(lacks)
}

/// For code that links no libCEED, as when a tail call has hidden the true caller.
fn guess() -> Option<Object> {
    let all = scope::libceeds();
    let served = Located::get().ok().map(|located| &located.object).filter(|served| all.contains(served));
    let first = served.or(all.first())?;
    if all.len() > 1 {
        log::warn(&format!("a call does not show which of several libCEEDs it is for, and goes to {:?}", first.path()));
    }
    Some(first.clone())
}

fn is_served(libceed: &Object) -> bool {
    if registry::is_disabled() {
        return false;
    }
    let Ok(served) = Located::get().inspect_err(entries::warn_stock_stays) else { return false };
    if served.object != *libceed {
        let (first, other) = (served.object.path(), libceed.path());
        log::warn(&match served.is_loaded() {
            true => format!("only the libCEED in {first:?} is served, so {other:?} keeps its own backends"),
            false => format!("the libCEED that was served has been unloaded, so {other:?} keeps its own backends"),
        });
    }
    served.object == *libceed
}
