//! Finds libCEED in the process. `RTLD_NEXT` cannot: Python and Julia load it privately, and it has
//! no soname.

use std::ffi::c_void;
use std::path::PathBuf;

use once_cell::sync::OnceCell;

use super::api::{InitFn, Registry};
use super::lacks;
use crate::error::{Error, Result};
use crate::library::{self, Library};

/// A symbol that libCEED exports and we do not.
const LANDMARK: &str = "CeedSetDelegate";

/// The libCEED that we are loaded with.
pub struct Located {
    library: Library,
    pub registry: Registry,
}

impl Located {
    pub fn get() -> Result<&'static Self> {
        static LOCATED: OnceCell<Located> = OnceCell::new();
        LOCATED.get_or_try_init(|| {
            let library = find().ok_or_else(|| {
                Error::Backend(
                    "no shared libCEED is loaded in this process: load it first, or use libferroceed.a".into(),
                )
            })?;
            let us = library::owner(find as *const c_void);
            let hosts_own =
                |name: &str| library::address(&library, name).filter(|&address| library::owner(address) != us);
            // SAFETY: the declarations are those of libCEED's headers, and the library is kept beside the table.
            let registry = unsafe { Registry::bind(hosts_own) }.map_err(lacks)?;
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

    fn path(&self) -> Option<PathBuf> {
        library::owner(self.address(LANDMARK)?)
    }
}

fn find() -> Option<Library> {
    let paths = library::loaded_paths();
    let mut scopes =
        std::iter::once(Library::this()).chain(paths.iter().filter_map(|path| library::already_loaded(path)));
    let owner = library::owner(scopes.find_map(|scope| library::address(&scope, LANDMARK))?)?;
    // The program itself cannot be opened by name.
    Some(library::already_loaded(&owner).unwrap_or_else(Library::this))
}
