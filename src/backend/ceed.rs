//! Starting a Ceed of ours: its device, its delegates and its private data.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use parking_lot::Mutex;

use super::engine::Engine;
use super::table::Table;
use super::{Flavor, Resource, Vendor, check_vendor, request};
use crate::device::{Device, Limits};
use crate::error::Result;
use crate::host::{Ceed, GenBackend, Owned, RawCeed};
use crate::jit::Jit;
use crate::log;
use crate::operator::Sums;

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

/// What is left to do for a new Ceed: store the data, and set the callbacks.
pub struct Started {
    pub data: CeedData,
    pub creates_bases: bool,
    /// The ref that creates its operators, unless an inner Ceed of ours has that.
    pub reference: Option<Owned<RawCeed>>,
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
///
/// # Safety
/// The result's data must be dropped no later than the Ceed is.
pub unsafe fn start(ceed: Ceed, resource: Resource, request: &str, table: &'static dyn Table) -> Result<Started> {
    ceed.set_deterministic(resource.is_deterministic())?;
    if let Some(engine) = take_outer_engine() {
        let reference = start_reference(ceed, resource, engine.device_id)?;
        ceed.set_delegate(reference.borrow().keep()?)?;
        return Ok(Started {
            data: CeedData { engine, is_outermost: false },
            creates_bases: true,
            reference: Some(reference),
        });
    }

    let (reference, device_id, device) = match resource {
        Resource::Emulator => {
            (start_reference(ceed, resource, None)?, None, Box::new(request::emulator(request)?) as _)
        }
        Resource::Gpu(vendor, _) => {
            check_vendor(ceed.host, vendor)?;
            let device_id = request::device_id(request)?;
            // ref's own errors would abort, whatever the user's handler, and explain less.
            vendor.check_device(device_id)?;
            (start_reference(ceed, resource, device_id)?, device_id, vendor.open(device_id)?)
        }
    };
    // SAFETY: dropping the data clears this, and the caller vouches that the Ceed lives until then.
    let outermost = Mutex::new(Some(unsafe { Ceed::from_raw(ceed.host, ceed.raw()) }));
    let sums = match resource {
        Resource::Emulator => request::emulator_sums(request)?,
        _ if resource.is_deterministic() => Sums::Ordered,
        _ => Sums::Atomic,
    };
    let engine = Engine { resource, device_id, sums, jit: Arc::new(Jit::new(device)), table, outermost };
    let data = CeedData { engine: Arc::new(engine), is_outermost: true };
    if log::shows_info() {
        log::info(&ceed.host.describe()?);
        log::info(&format!("{request:?} runs on {}", describe(data.engine.jit.device())));
    }
    delegate(ceed, reference, data)
}

fn describe(device: &dyn Device) -> String {
    let Limits { multiprocessors, warp_size, shared_bytes_per_block, .. } = device.limits();
    let name = device.name();
    format!(
        "{name}: {multiprocessors} multiprocessors, warps of {warp_size}, {shared_bytes_per_block} shared bytes a block"
    )
}

fn start_reference(ceed: Ceed, resource: Resource, device_id: Option<u32>) -> Result<Owned<RawCeed>> {
    Owned::init(ceed.host, &request::on_device(&resource.reference(), device_id))
}

/// Sets the delegates.
fn delegate(ceed: Ceed, reference: Owned<RawCeed>, data: CeedData) -> Result<Started> {
    let engine = &data.engine;
    let start_inner = |resource: Resource| {
        OUTER_ENGINE.set(Some(ManuallyDrop::new(engine.clone())));
        let inner = Owned::init(ceed.host, &request::on_device(&resource.prefix(), engine.device_id));
        take_outer_engine();
        inner
    };
    let magma = |vendor: Vendor| Resource::Gpu(vendor, Flavor::Magma);
    match engine.resource {
        Resource::Gpu(vendor, Flavor::MagmaDet) if engine.table.holds(magma(vendor)) => {
            ceed.set_delegate(start_inner(magma(vendor))?)?;
            Ok(Started { data, creates_bases: false, reference: None })
        }
        // gen would read the private data of any basis that a shared Ceed owns.
        Resource::Gpu(vendor, _)
            if ceed.host.gen_backend == GenBackend::ChecksResource && ceed.resource()? == vendor.prefix("shared") =>
        {
            ceed.set_delegate(reference.borrow().keep()?)?;
            ceed.set_basis_delegate(start_inner(engine.table.basis_owner(vendor)?)?)?;
            Ok(Started { data, creates_bases: false, reference: Some(reference) })
        }
        _ => {
            ceed.set_delegate(reference.borrow().keep()?)?;
            Ok(Started { data, creates_bases: true, reference: Some(reference) })
        }
    }
}
