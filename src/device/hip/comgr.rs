//! Asks the compiler behind hipRTC what it is, and which processors it knows, since it crashes on any other.

use std::ffi::{CStr, c_char, c_int};
use std::path::PathBuf;

use crate::library::{self, function_table};

function_table! {
    struct Api {
        fn amd_comgr_get_version(*mut usize, *mut usize) -> ();
        fn amd_comgr_get_isa_count(*mut usize) -> c_int;
        fn amd_comgr_get_isa_name(usize, *mut *const c_char) -> c_int;
    }
}

/// The copy that is already loaded. There is none if hipRTC has it built in.
fn path() -> Option<PathBuf> {
    library::loaded_paths().into_iter().find(|path| path.to_string_lossy().contains("/libamd_comgr"))
}

/// Its version and its file. It holds LLVM, and can be replaced without hipRTC.
pub(super) fn identity() -> Option<String> {
    let path = path()?;
    let (comgr, mut major, mut minor) = (library::already_loaded(&path)?, 0, 0);
    // SAFETY: the declarations are those of amd_comgr.h, and the library outlives the call.
    unsafe { (Api::bind(|name| library::address(&comgr, name)).ok()?.amd_comgr_get_version)(&mut major, &mut minor) };
    Some(format!("comgr {major}.{minor} in {}", library::describe_file(&path)))
}

/// The processors that it can compile for.
pub(super) fn processors() -> Option<Vec<String>> {
    let comgr = library::already_loaded(&path()?)?;
    // SAFETY: the declarations are those of amd_comgr.h, the library outlives the calls, and a name
    // is a static string.
    unsafe {
        let (api, mut count) = (Api::bind(|name| library::address(&comgr, name)).ok()?, 0);
        ((api.amd_comgr_get_isa_count)(&mut count) == 0).then_some(())?;
        let processor = |index| {
            let mut name = std::ptr::null();
            ((api.amd_comgr_get_isa_name)(index, &mut name) == 0).then_some(())?;
            Some(CStr::from_ptr(name).to_str().ok()?.strip_prefix("amdgcn-amd-amdhsa--")?.to_owned())
        };
        Some((0..count).filter_map(processor).collect())
    }
}
