//! The shared libCEED that we serve: the first that we find.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::api::{InitFn, Registry};
use super::lacks;
use super::scope::{self, Scope};
use crate::error::{Error, Result};
use crate::library::{self, Object, loader};
use crate::process::Once;

static LOCATED: Once<Located> = Once::new();

/// The libCEED that we are loaded with.
pub struct Located {
    pub object: Object,
    scope: Scope,
    pub registry: Registry,
}

impl Located {
    pub fn get() -> Result<&'static Self> {
        if let Some(located) = LOCATED.get() {
            return Ok(located);
        }
        let located = LOCATED.get_or_try_init(|| {
            let object = scope::libceeds().into_iter().next().ok_or_else(|| {
                Error::Backend(
                    "no shared libCEED is loaded in this process: load it first, or use libferroceed.a".into(),
                )
            })?;
            let scope = Scope::of(&object);
            // SAFETY: the declarations are those of libCEED's headers, and the library is kept loaded.
            let registry = unsafe { Registry::bind(|name| scope.address(name)) }.map_err(lacks)?;
            Ok(Self { object, scope, registry })
        })?;
        located.keep_loaded();
        Ok(located)
    }

    /// If a constructor is waiting for this thread, that happens only after it. Should libCEED be closed in
    /// between, a new copy elsewhere in memory is another libCEED to us.
    fn keep_loaded(&self) {
        static IS_KEPT: AtomicBool = AtomicBool::new(false);
        let came_with_program =
            Object::all().first().is_some_and(|program| program.with_dependencies().contains(&self.object));
        if !came_with_program && !IS_KEPT.swap(true, Ordering::Relaxed) {
            loader::use_within(Duration::from_millis(200), || {
                std::mem::forget(LOCATED.get().and_then(|located| library::already_loaded(located.object.name()?)));
            });
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.object.is_loaded()
    }

    /// A symbol of libCEED, or of a library that it links.
    pub fn address(&self, name: &str) -> Option<*mut c_void> {
        self.scope.address(name)
    }

    /// Whether this entry is libCEED's own.
    pub fn owns(&self, _prefix: &str, init: InitFn) -> bool {
        Object::holding(init as *const c_void).as_ref() == Some(&self.object)
    }

    /// Where libCEED is, for the log.
    pub fn place(&self) -> String {
        format!("in {:?}", self.object.path())
    }

    /// The one that is served, if that has been settled.
    pub fn chosen() -> Option<&'static Object> {
        LOCATED.get().map(|located| &located.object)
    }
}
