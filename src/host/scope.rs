//! Finds libCEEDs in the process. `RTLD_NEXT` cannot: Python and Julia load theirs privately, and it
//! has no soname.
//!
//! Only where there are several is the loader asked, since it may be waiting for this very thread.

use std::ffi::c_void;

use itertools::Itertools;

use crate::library::{self, Library, Object};

/// Symbols that libCEED exports and we do not. Others are least likely to wrap the first, but a host may hide it.
const LANDMARKS: [&str; 3] = ["CeedSetDelegate", "CeedGetVersion", "CeedDestroy"];

/// The libCEED that a library is, or links.
fn libceed_in(scope: &Library) -> Option<Object> {
    Object::holding(LANDMARKS.iter().find_map(|name| library::address(scope, name))?)
}

fn linked_by(object: &Object) -> Option<Object> {
    libceed_in(&library::already_loaded(object.name()?)?)
}

/// Each libCEED: the program's, and then in load order.
pub fn libceeds() -> Vec<Object> {
    let candidates = Object::defining(&LANDMARKS);
    if candidates.len() < 2 {
        return candidates;
    }
    libceed_in(&Library::this()).into_iter().chain(candidates.iter().filter_map(linked_by)).unique().collect()
}

/// The libCEED that the loader binds this code to: the only one, or the program's, or the one that its own file links.
pub fn libceed_of(code: *const c_void) -> Option<Object> {
    let mut candidates = Object::defining(&LANDMARKS);
    if candidates.len() < 2 {
        return candidates.pop();
    }
    libceed_in(&Library::this()).or_else(|| linked_by(&Object::holding(code)?))
}

/// A libCEED with the libraries that it links, but for us.
pub struct Scope(Vec<Object>);

impl Scope {
    pub fn of(libceed: &Object) -> Self {
        let us = Object::holding(Self::of as *const c_void);
        Self(libceed.with_dependencies().into_iter().filter(|object| Some(object) != us.as_ref()).collect())
    }

    pub fn address(&self, name: &str) -> Option<*mut c_void> {
        self.0.iter().find_map(|object| object.symbol(name))
    }
}

/// A libCEED's own definition of a function that we may export too.
pub fn definition(libceed: &Object, name: &str) -> Option<*mut c_void> {
    let is_ours = Object::holding(definition as *const c_void).as_ref() == Some(libceed);
    libceed.symbol(name).filter(|_| !is_ours).or_else(|| Scope::of(libceed).address(name))
}
