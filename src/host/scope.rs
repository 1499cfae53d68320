//! Finds libCEEDs in the process. `RTLD_NEXT` cannot: Python and Julia load theirs privately, and it
//! has no soname.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::library::{self, Library};

/// Symbols that libCEED exports and we do not. Others are least likely to wrap the first, but a host may hide it.
const LANDMARKS: [&str; 3] = ["CeedSetDelegate", "CeedGetVersion", "CeedDestroy"];

/// The file of the libCEED that a library is, or links.
pub(super) fn libceed_in(scope: &Library) -> Option<PathBuf> {
    library::owner(LANDMARKS.iter().find_map(|name| library::address(scope, name))?)
}

/// The file of each libCEED: the program's, and then in load order.
pub fn libceeds() -> impl Iterator<Item = PathBuf> {
    let private = library::loaded_paths().into_iter().filter_map(|path| library::already_loaded(&path));
    std::iter::once(Library::this()).chain(private).filter_map(|scope| libceed_in(&scope)).unique()
}

/// The libCEED that the loader binds this code to: the program's, or else the one that its own file links.
pub fn libceed_of(code: *const c_void) -> Option<PathBuf> {
    libceed_in(&Library::this()).or_else(|| libceed_in(&library::already_loaded(&library::owner(code)?)?))
}

pub(super) fn open(libceed: &Path) -> Library {
    // The program itself cannot be opened by name.
    library::already_loaded(libceed).unwrap_or_else(Library::this)
}

/// A libCEED's own definition of a function that we may export too.
pub fn definition(libceed: &Path, name: &str) -> Option<*mut c_void> {
    let us = library::owner(definition as *const c_void);
    library::address(&open(libceed), name).filter(|&address| library::owner(address) != us)
}
