//! From libCEED's operators to fused ones. Stock creates, owns and assembles each; we replace its apply.

mod apply;
mod describe;
mod gen_faults;
pub mod qfunctions;
pub mod restrictions;
mod stock_copy;

use std::sync::Arc;

pub use apply::{FusedOperator, Write, fused_count};

use super::engine::Engine;
use super::resource::Vendor;
use crate::error::Result;
use crate::host::{Host, Memory};
use crate::jit::Jit;
use crate::log;
use crate::operator::Sums;
use crate::report::settings::is_stock_run;
use crate::settings::{self, Operators};

/// What the operators of one Ceed share.
#[derive(Clone)]
pub struct Fuser {
    jit: Arc<Jit>,
    sums: Sums,
    /// The emulator has none.
    vendor: Option<Vendor>,
    /// gen has none, since it is stock's Ceed.
    engine: Option<Arc<Engine>>,
}

impl Fuser {
    /// For the ref that a Ceed of ours delegates to.
    pub fn for_engine(host: &'static Host, engine: &Arc<Engine>) -> Option<Self> {
        let fuser = Self {
            jit: engine.jit.clone(),
            sums: engine.sums,
            vendor: engine.resource.vendor(),
            engine: Some(engine.clone()),
        };
        Self::if_wanted(host, || Ok(fuser))
    }

    /// For a gen Ceed that stock has just started, and whose device is current.
    pub fn for_gen(host: &'static Host, vendor: Vendor, request: &str) -> Option<Self> {
        Self::if_wanted(host, || {
            host.passes_self_test()?;
            let device = vendor.open(super::request::device_id(request)?)?;
            Ok(Self { jit: Arc::new(Jit::new(device)), sums: Sums::Atomic, vendor: Some(vendor), engine: None })
        })
    }

    fn if_wanted(host: &'static Host, make: impl FnOnce() -> Result<Self>) -> Option<Self> {
        let operators = settings::operators();
        if operators == Operators::Off || is_stock_run() {
            return None;
        }
        let fuser = host
            .slots()
            .and_then(|_| make())
            .inspect_err(|error| log::warn(&format!("no operator is fused: {error}")))
            .ok()?;
        Some(Self { sums: if operators == Operators::Ordered { Sums::Ordered } else { fuser.sums }, ..fuser })
    }

    pub fn is_under_gen(&self) -> bool {
        self.engine.is_none()
    }

    /// Whether QFunctions are compiled from their source.
    pub fn compiles_sources(&self) -> bool {
        self.vendor.is_some()
    }

    fn memory(&self) -> Memory {
        if self.vendor.is_some() { Memory::Device } else { Memory::Host }
    }
}
