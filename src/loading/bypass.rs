//! We serve one libCEED at most. Our hooks catch the calls of all in the process, and must hand the
//! others back untouched.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use super::{entries, registry};
use crate::error::{Error, Result};
use crate::host::{Located, scope};
use crate::log;

/// The function that a call to `name` would have reached without us, unless the call is ours to handle.
/// `clues` are addresses in whoever made it, the surest first.
pub fn target(name: &str, clues: &[*const c_void]) -> Result<Option<*mut c_void>> {
    let Some(libceed) = clues.iter().copied().find_map(scope::libceed_of).or_else(guess) else { return Ok(None) };
    if is_served(&libceed) {
        return Ok(None);
    }
    let lacks = || Error::Unsupported(format!("the libCEED in {libceed:?} lacks {name}"));
    scope::definition(&libceed, name).map(Some).ok_or_else(lacks)
}

/// For code that links no libCEED, as when a tail call has hidden the true caller.
fn guess() -> Option<PathBuf> {
    let mut all = scope::libceeds();
    let first = Located::get().ok().and_then(Located::path).or_else(|| scope::libceeds().next())?;
    if all.any(|other| other != first) {
        log::warn(&format!("a call does not show which of several libCEEDs it is for, and goes to {first:?}"));
    }
    Some(first)
}

fn is_served(libceed: &Path) -> bool {
    if registry::is_disabled() {
        return false;
    }
    let Some(served) = Located::get().inspect_err(entries::warn_stock_stays).ok().and_then(Located::path) else {
        return false;
    };
    if served != libceed {
        log::warn(&format!("only the libCEED in {served:?} is served, so {libceed:?} keeps its own backends"));
    }
    served == libceed
}
