//! Shared libraries found at run time. We import no libCEED or GPU symbol, so that preloading us
//! into any other program is harmless.

pub mod loader;
// The static archive has no libCEED to look for.
#[cfg_attr(feature = "static", allow(dead_code))]
mod objects;

use std::ffi::c_void;
use std::path::{Path, PathBuf};

pub use libloading::os::unix::Library;
use libloading::os::unix::RTLD_LAZY;
pub use objects::Object;

/// The shared objects in this process, in load order.
pub fn loaded_paths() -> Vec<PathBuf> {
    Object::all().iter().filter_map(|object| object.name().map(Path::to_owned)).collect()
}

/// A handle on a library that is already in the process.
pub fn already_loaded(path: &Path) -> Option<Library> {
    // SAFETY: RTLD_NOLOAD loads nothing, so no initialiser runs.
    unsafe { Library::open(Some(path), RTLD_LAZY | libc::RTLD_NOLOAD) }.ok()
}

/// Opens the vendor library `{stem}.so*`: the copy that the host uses if there is one, or else the
/// first of `versions` that the loader finds.
pub fn open_vendor(stem: &str, versions: &[&str]) -> Result<Library, String> {
    let plain = format!("{stem}.so");
    let mut in_use = Object::all().into_iter().filter(|object| object.is_called(&plain));
    if let Some(library) = in_use.find_map(|object| already_loaded(object.name()?)) {
        return Ok(library);
    }
    let names: Vec<_> = versions.iter().map(|version| format!("{plain}.{version}")).chain([plain.clone()]).collect();
    // SAFETY: vendor libraries are made to be loaded at any time.
    let opened = names.iter().find_map(|name| unsafe { Library::new(name) }.ok());
    opened.ok_or_else(|| format!("the loader finds none of {}", names.join(", ")))
}

/// The address of a symbol in a library or its dependencies.
pub fn address(library: &Library, name: &str) -> Option<*mut c_void> {
    // SAFETY: the symbol is only an address here.
    let symbol = unsafe { library.get::<*mut c_void>(name.as_bytes()) }.ok()?;
    Some(symbol.into_raw()).filter(|address| !address.is_null())
}

/// The file that holds an address.
pub fn owner(address: *const c_void) -> Option<PathBuf> {
    Object::holding(address).map(|object| object.path())
}

/// The loader's own words, which the error's text leaves out.
pub fn explain(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

/// A file's resolved path and size, which tell one build of a library from another.
pub fn describe_file(path: &Path) -> String {
    let (file, bytes) =
        (path.canonicalize().unwrap_or_else(|_| path.into()), path.metadata().map_or(0, |status| status.len()));
    format!("{} ({bytes} bytes)", file.display())
}

/// Declares a table of C functions, with a `bind` that names the first one missing.
macro_rules! function_table {
    ($(#[$doc:meta])* $vis:vis struct $table:ident {
        $(fn $name:ident($($argument:ty),*) -> $result:ty;)*
        $(optional fn $optional:ident($($optional_argument:ty),*) -> $optional_result:ty;)*
    }) => {
        $(#[$doc])*
        #[allow(non_snake_case)]
        $vis struct $table {
            $(pub $name: unsafe extern "C-unwind" fn($($argument),*) -> $result,)*
            $(pub $optional: Option<unsafe extern "C-unwind" fn($($optional_argument),*) -> $optional_result>,)*
        }

        impl $table {
            /// # Safety
            /// `find` must give functions of the declared types, which stay loaded while the table is used.
            #[allow(clippy::missing_transmute_annotations)]
            #[cfg_attr(feature = "static", allow(dead_code))]
            $vis unsafe fn bind(find: impl Fn(&str) -> Option<*mut std::ffi::c_void>) -> std::result::Result<Self, &'static str> {
                // SAFETY: the caller vouches for the types.
                unsafe {
                    Ok(Self {
                        $($name: std::mem::transmute(find(stringify!($name)).ok_or(stringify!($name))?),)*
                        $($optional: find(stringify!($optional)).map(|address| std::mem::transmute(address)),)*
                    })
                }
            }
        }
    };
}
pub(crate) use function_table;
