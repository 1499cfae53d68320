//! libCEED's own backends do the work of any basis kernel that we cannot build.

use super::engine::Engine;
use super::{Flavor, Resource, request};
use crate::element::Definition;
use crate::error::Result;
use crate::host::{Basis, Owned, RawBasis, RawCeed};

/// A stock basis that does the work of one of ours.
pub struct StockBasis {
    basis: Owned<RawBasis>,
    ceed: Owned<RawCeed>,
}

impl StockBasis {
    /// The resource that one would belong to. The emulator has none, since CPU backends lay out
    /// their data otherwise.
    pub fn prefix(engine: &Engine) -> Option<String> {
        let resource = match engine.resource {
            Resource::Emulator => return None,
            Resource::Gpu(vendor, Flavor::MagmaDet) => Resource::Gpu(vendor, Flavor::Magma),
            resource => resource,
        };
        Some(if engine.table.has_displaced(resource) { resource.prefix() } else { resource.reference() })
    }

    pub fn new(prefix: &str, engine: &Engine, original: Basis, definition: &Definition) -> Result<Self> {
        let ceed = engine.table.start_stock(original.host, &request::on_device(prefix, engine.device_id))?;
        ceed.borrow().store_errors()?;
        let basis = original.copy_to(ceed.borrow(), definition).map_err(|error| ceed.borrow().explain(error))?;
        Ok(Self { basis, ceed })
    }

    /// Uses the basis. Its errors become ours, so that they reach the user's handler.
    pub fn run(&self, work: impl FnOnce(Basis) -> Result<()>) -> Result<()> {
        work(self.basis.borrow()).map_err(|error| self.ceed.borrow().explain(error))
    }
}
