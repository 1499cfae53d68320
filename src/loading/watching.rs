//! Notes each Ceed that the program starts, whoever answers it, and attaches the stopwatch if that is wanted.

use std::ffi::{CStr, c_char, c_int};
use std::sync::Arc;

use super::entries;
use crate::backend::{self, Resource, Vendor};
use crate::callbacks::watched::{self, Meter};
use crate::callbacks::{fused_ceeds, guard};
use crate::error::{Result, ensure};
use crate::host::{Ceed, Host, Owned, RawCeed};
use crate::log;
use crate::report::{self, Frame, Scope, Session, Stopwatch, format};
use crate::settings::{self, Operators};

/// Runs `start`, which is `CeedInit` or a backend's init. Those that it calls in turn are not the program's requests.
///
/// # Safety
/// `request` must be null or a C string. If `start` gives 0, `ceed` must then give the Ceed that it has started.
pub unsafe fn around_init(
    request: *const c_char,
    start: impl FnOnce() -> c_int,
    ceed: impl FnOnce() -> RawCeed,
) -> c_int {
    let (frame, mut session) = (Frame::here(), None);
    if !request.is_null() && !frame.is_nested() {
        // SAFETY: no Ceed is named.
        unsafe { guard(c"CeedInit", |_| Ok(Session::open()).map(|opened| session = opened)) };
    }
    let Some(session) = session else { return start() };
    let _scope = Scope::enter(frame, None);
    let status = start();
    if status == 0 {
        // SAFETY: the caller vouches for both, and no Ceed is named.
        unsafe {
            guard(c"CeedInit", |_| {
                let request = CStr::from_ptr(request).to_string_lossy();
                if let Err(error) = note(session, &request, ceed()) {
                    log::warn(&format!("{request:?} is not watched: {error}"));
                }
                Ok(())
            })
        };
    }
    status
}

/// # Safety
/// The Ceed must be live.
unsafe fn note(session: &Session, request: &str, raw: RawCeed) -> Result<()> {
    let mut resource =
        format::Resource { request: request.into(), name: request.into(), served: false, in_stock: true, device: None };
    if settings::is_disabled() {
        session.note_resource(resource, "FERROCEED_DISABLE is on".into());
        ensure!(!session.has_report(), Unsupported, "FERROCEED_DISABLE is on");
        return Ok(());
    }
    // SAFETY: the caller vouches for the Ceed.
    let ceed = unsafe { Ceed::from_raw(Host::get()?, raw) };
    resource.name = ceed.resource()?;
    let ours = Resource::displaced().chain([Resource::Emulator]).find(|ours| ours.prefix() == resource.name);
    let held = ours.filter(|&ours| entries::holds(ours) && !report::settings::is_stock_run());
    resource.served = fused_ceeds::is_wrapped(ceed) || held.is_some_and(|_| ceed.host.passes_self_test().is_ok());
    // An entry that we appended says nothing of stock's.
    let is_stub = |ours| entries::stock_init(ours).is_none() && entries::TABLE.lock().is_hooked;
    resource.in_stock = ours != Some(Resource::Emulator) && !held.is_some_and(is_stub);
    let advice = advice(&resource, ours.is_some());

    let (stopwatch, device) = session.has_report().then(|| stopwatch(session, &resource)).flatten().unzip();
    session.note_resource(format::Resource { device, ..resource.clone() }, advice.clone());
    if !report::is_watching() {
        return Ok(());
    }
    let unfused = if report::settings::is_stock_run() {
        None
    } else if settings::operators() == Operators::Off && (resource.served || is_gen(&resource)) {
        Some(("FERROCEED_OPERATORS is off".into(), "unset it".into()))
    } else {
        (!resource.served).then(|| (format!("{} is libCEED's own backend", resource.name), advice))
    };
    let times_bases = resource.served || ours.is_some() || resource.name.starts_with("/gpu/");
    ceed.host.passes_self_test()?;
    watched::watch(ceed, &Arc::new(Meter { resource: resource.name, stopwatch, unfused, times_bases }))
}

fn is_gen(resource: &format::Resource) -> bool {
    Vendor::ALL.iter().any(|vendor| vendor.prefix("gen") == resource.name)
}

/// With its device's name. Work that is not on a GPU is done by the time that a call returns.
fn stopwatch(session: &Session, resource: &format::Resource) -> Option<(Arc<Stopwatch>, String)> {
    let vendor = Vendor::ALL.into_iter().find(|vendor| resource.name.starts_with(&vendor.prefix("")))?;
    let device = backend::device_id(&resource.request).and_then(|device_id| vendor.open(device_id));
    let warn = |error: &_| log::warn(&format!("the report has only the host's times for {}: {error}", resource.name));
    let device = device.inspect_err(warn).ok()?;
    let name = device.name();
    Some((session.stopwatch(device), name))
}

/// What to do if no kernel of ours runs on this resource.
fn advice(resource: &format::Resource, is_our_name: bool) -> String {
    let vendor = Vendor::ALL.into_iter().find(|&vendor| entries::is_built_for(vendor) == Ok(true));
    match vendor {
        _ if is_gen(resource) && settings::operators() == Operators::Off => "unset FERROCEED_OPERATORS".into(),
        _ if is_gen(resource) && resource.served => {
            "no operator could be fused, and FERROCEED_LOG=info says why".into()
        }
        _ if is_gen(resource) || is_our_name => "`ferroceed doctor` says why libCEED's own backend answered".into(),
        Some(vendor) => {
            format!("ask for {}, {} or {}", vendor.prefix("gen"), vendor.prefix("shared"), vendor.prefix("magma"))
        }
        None => format!(
            "build libCEED with CUDA or HIP and ask for /gpu/cuda or /gpu/hip, or try {} without a GPU",
            Resource::Emulator.prefix()
        ),
    }
}

/// In the stock run of a comparison, the emulator's name stands for the backend that it builds on.
pub fn start_as_stock(ceed: Ceed, resource: Resource) -> Result<()> {
    ensure!(resource == Resource::Emulator, Unsupported, "libCEED has no backend of its own under this name");
    // ref's objects use their Ceed's parent, and do not keep it alive.
    std::mem::forget(ceed.keep()?);
    ceed.set_deterministic(true)?;
    ceed.set_delegate(Owned::init(ceed.host, &resource.reference())?)
}
