//! ROCTx. That its library is loaded says nothing, since rocBLAS links it. Each rocprof sets a variable.

use std::os::unix::ffi::OsStrExt;

use super::Ranges;
use crate::environment::{OFF, choose, value};
use crate::library;

/// A library's stem, and the version in its soname.
type Name = (&'static str, &'static str);

const CURRENT: Name = ("librocprofiler-sdk-roctx", "1");
const OLD: Name = ("libroctx64", "4");

/// The library that the profiler listens to.
pub(super) fn library() -> Option<Name> {
    let is_on = |name| choose(name, value(name), &[((), OFF)]).is_err();
    let mentions = |name, word: &str| {
        value(name).is_some_and(|text| text.as_bytes().windows(word.len()).any(|piece| piece == word.as_bytes()))
    };
    if is_on("ROCPROF_MARKER_API_TRACE") || mentions("LD_PRELOAD", CURRENT.0) {
        Some(CURRENT)
    } else {
        (is_on("ROCPROFILER_ROCTX_TRACE") || mentions("ROCTRACER_DOMAIN", "roctx") || mentions("LD_PRELOAD", OLD.0))
            .then_some(OLD)
    }
}

pub(super) fn attach((stem, version): Name) -> Result<Ranges, String> {
    let roctx = std::mem::ManuallyDrop::new(library::open_vendor(stem, &[version])?);
    // SAFETY: the types are those of roctx.h, and the library stays loaded.
    unsafe { Ranges::bind(|name| library::address(&roctx, &format!("roctx{name}"))) }
        .map_err(|name| format!("{stem} lacks roctx{name}"))
}
