//! The shared libCEED that we serve: the first that we find.

use std::ffi::c_void;
use std::path::PathBuf;

use once_cell::sync::OnceCell;

use super::api::{InitFn, Registry};
use super::{lacks, scope};
use crate::error::{Error, Result};
use crate::library::{self, Library};

/// The libCEED that we are loaded with.
pub struct Located {
    library: Library,
    pub registry: Registry,
}

impl Located {
    pub fn get() -> Result<&'static Self> {
        static LOCATED: OnceCell<Located> = OnceCell::new();
        LOCATED.get_or_try_init(|| {
            let path = scope::libceeds().next().ok_or_else(|| {
                Error::Backend(
                    "no shared libCEED is loaded in this process: load it first, or use libferroceed.a".into(),
                )
            })?;
            let library = scope::open(&path);
            // SAFETY: the declarations are those of libCEED's headers, and the library is kept beside the table.
            let registry = unsafe { Registry::bind(|name| scope::definition(&path, name)) }.map_err(lacks)?;
            Ok(Self { library, registry })
        })
    }

    /// A symbol of libCEED, or of a library that it links.
    pub fn address(&self, name: &str) -> Option<*mut c_void> {
        library::address(&self.library, name)
    }

    /// Whether this entry is libCEED's own.
    pub fn owns(&self, _prefix: &str, init: InitFn) -> bool {
        self.path().is_some_and(|path| Some(path) == library::owner(init as *const c_void))
    }

    /// Where libCEED is, for the log.
    pub fn place(&self) -> String {
        format!("in {:?}", self.path().unwrap_or_default())
    }

    /// Its file.
    pub fn path(&self) -> Option<PathBuf> {
        scope::libceed_in(&self.library)
    }
}
