//! Starting a Ceed of ours: its device, its delegates and its private data.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Flavor, Resource, Vendor, registry, request, stock};
use crate::device::{Device, Limits};
use crate::error::Result;
use crate::host::{Ceed, GenBackend, InitFn, OwnedCeed};
use crate::jit::Jit;
use crate::log;

/// What the bases of one Ceed share.
pub struct Engine {
    /// The name that the user asked for.
    pub resource: Resource,
    pub device_id: Option<u32>,
    pub jit: Arc<Jit>,
    /// The user's Ceed, while it lives.
    outermost: Mutex<Option<Ceed>>,
}

impl Engine {
    /// With stock, a basis keeps the user's Ceed alive, and ref's link to its parent relies on that.
    /// Ours may belong to an inner Ceed, so each holds this too.
    pub fn hold_outermost(&self) -> Result<Option<OwnedCeed>> {
        self.outermost.lock().map(Ceed::reference).transpose()
    }
}

/// The private data of a Ceed of ours.
pub struct CeedData {
    pub engine: Arc<Engine>,
    is_outermost: bool,
}

impl Drop for CeedData {
    fn drop(&mut self) {
        if self.is_outermost {
            *self.engine.outermost.lock() = None;
        }
    }
}

/// What is left to do for a new Ceed.
pub enum Started {
    /// Call this init in place of ours.
    Stock(InitFn),
    /// Store the data, and set the callbacks.
    Ours { data: CeedData, creates_bases: bool },
}

thread_local! {
    /// Passes an engine through `CeedInit` to the inner Ceed that it starts.
    /// With no destructor, it is still there for a Ceed made in an exit handler.
    static OUTER_ENGINE: Cell<Option<ManuallyDrop<Arc<Engine>>>> = const { Cell::new(None) };
}

fn take_outer_engine() -> Option<Arc<Engine>> {
    OUTER_ENGINE.take().map(ManuallyDrop::into_inner)
}

/// Sets up `ceed` as `resource`, with the options in `request`.
pub fn start(ceed: Ceed, resource: Resource, request: &str) -> Result<Started> {
    if let Some(init) = stock::take_request().then(|| registry::stock_init(resource)).flatten() {
        return Ok(Started::Stock(init));
    }
    if let Err(error) = ceed.host.passes_self_test() {
        let init = registry::stock_init(resource).ok_or_else(|| error.clone())?;
        registry::warn_stock_stays(&error);
        return Ok(Started::Stock(init));
    }
    ceed.set_deterministic(resource.is_deterministic())?;
    if let Some(engine) = take_outer_engine() {
        ceed.set_delegate(start_reference(ceed, resource, engine.device_id)?)?;
        return Ok(Started::Ours { data: CeedData { engine, is_outermost: false }, creates_bases: true });
    }

    let (reference, device_id, device) = match resource {
        Resource::Emulator => {
            (start_reference(ceed, resource, None)?, None, Box::new(request::emulator(request)?) as _)
        }
        Resource::Gpu(vendor, _) => {
            registry::check_gen(ceed.host)?;
            let device_id = request::device_id(request)?;
            // ref's own errors would abort, whatever the user's handler, and explain less.
            vendor.check_device(device_id)?;
            (start_reference(ceed, resource, device_id)?, device_id, vendor.open(device_id)?)
        }
    };
    let engine = Engine { resource, device_id, jit: Arc::new(Jit::new(device)), outermost: Mutex::new(Some(ceed)) };
    let data = CeedData { engine: Arc::new(engine), is_outermost: true };
    if log::shows_info() {
        log::info(&ceed.host.describe()?);
        log::info(&format!("{request:?} runs on {}", describe(data.engine.jit.device())));
    }
    let creates_bases = delegate(ceed, reference, &data.engine)?;
    Ok(Started::Ours { data, creates_bases })
}

fn describe(device: &dyn Device) -> String {
    let Limits { multiprocessors, warp_size, shared_bytes_per_block, .. } = device.limits();
    let name = device.name();
    format!(
        "{name}: {multiprocessors} multiprocessors, warps of {warp_size}, {shared_bytes_per_block} shared bytes a block"
    )
}

fn start_reference(ceed: Ceed, resource: Resource, device_id: Option<u32>) -> Result<OwnedCeed> {
    OwnedCeed::init(ceed.host, &request::on_device(&resource.reference(), device_id))
}

/// Sets the delegates, and says whether `ceed` is left to create bases itself.
fn delegate(ceed: Ceed, reference: OwnedCeed, engine: &Arc<Engine>) -> Result<bool> {
    let start_inner = |resource: Resource| {
        OUTER_ENGINE.set(Some(ManuallyDrop::new(engine.clone())));
        let inner = OwnedCeed::init(ceed.host, &request::on_device(&resource.prefix(), engine.device_id));
        take_outer_engine();
        inner
    };
    let magma = |vendor: Vendor| Resource::Gpu(vendor, Flavor::Magma);
    match engine.resource {
        Resource::Gpu(vendor, Flavor::MagmaDet) if registry::holds(magma(vendor)) => {
            ceed.set_delegate(start_inner(magma(vendor))?)?;
            Ok(false)
        }
        // gen would read the private data of any basis that a shared Ceed owns.
        Resource::Gpu(vendor, _)
            if ceed.host.gen_backend == GenBackend::ChecksResource && ceed.resource()? == vendor.prefix("shared") =>
        {
            ceed.set_delegate(reference)?;
            ceed.set_basis_delegate(start_inner(registry::basis_owner(vendor)?)?)?;
            Ok(false)
        }
        _ => ceed.set_delegate(reference).map(|()| true),
    }
}
