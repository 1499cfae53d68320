//! The backends that we displaced. gen is built on stock shared, and they do the work of any
//! kernel that we cannot build.

use std::cell::Cell;

use super::ceed::Engine;
use super::{Flavor, Resource, registry, request};
use crate::basis::Definition;
use crate::error::Result;
use crate::host::{Basis, OwnedBasis, OwnedCeed};

thread_local! {
    static IS_REQUESTED: Cell<bool> = const { Cell::new(false) };
}

/// While this lives, the next init of ours on this thread gives way to the one that it displaced.
pub struct Request(());

impl Request {
    pub fn new() -> Self {
        IS_REQUESTED.set(true);
        Self(())
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        IS_REQUESTED.set(false);
    }
}

pub(super) fn take_request() -> bool {
    IS_REQUESTED.take()
}

/// A stock basis that does the work of one of ours.
pub struct Twin {
    basis: OwnedBasis,
    ceed: OwnedCeed,
}

impl Twin {
    /// The resource that a twin would belong to. The emulator has none, since CPU backends lay out
    /// their data otherwise.
    pub fn prefix(engine: &Engine) -> Option<String> {
        let resource = match engine.resource {
            Resource::Emulator => return None,
            Resource::Gpu(vendor, Flavor::MagmaDet) => Resource::Gpu(vendor, Flavor::Magma),
            resource => resource,
        };
        Some(if registry::stock_init(resource).is_some() { resource.prefix() } else { resource.reference() })
    }

    pub fn new(prefix: &str, engine: &Engine, original: Basis, definition: &Definition) -> Result<Self> {
        let _request = Request::new();
        let ceed = OwnedCeed::init(original.host, &request::on_device(prefix, engine.device_id))?;
        ceed.store_errors()?;
        let basis = OwnedBasis::copy(*ceed, original, definition).map_err(|error| ceed.explain(error))?;
        Ok(Self { basis, ceed })
    }

    /// Uses the basis. Its errors become ours, so that they reach the user's handler.
    pub fn run(&self, work: impl FnOnce(&OwnedBasis) -> Result<()>) -> Result<()> {
        work(&self.basis).map_err(|error| self.ceed.explain(error))
    }
}
