//! Getting into libCEED's table of backends.
//!
//! Loaded ahead of libCEED, we see each entry on its way in and swap its init, which costs no slot and
//! keeps stock's priority. Loaded later, we can only append. The table has 32 slots, and one entry too
//! many aborts the process.

use std::ffi::CStr;

pub use super::entries::is_built_for;
use super::entries::{Entries, TABLE, warn_stock_stays};
use super::inits;
use crate::backend::{Resource, Vendor, check_vendor};
use crate::error::{Result, ensure};
use crate::host::{Host, InitFn, Located, check};
use crate::process::Global;
use crate::report::settings::is_stock_run;
use crate::{log, settings};

/// The priority of a backend that libCEED was built without.
const STUB: u32 = u32::MAX;

/// Passes an entry on to libCEED, with our init if it is one that we stand in for. libCEED may be in
/// the middle of registering, so this must create no Ceed.
pub fn intercept(prefix: &CStr, init: Option<InitFn>, priority: u32) -> Result<()> {
    let located = Located::get()?;
    if is_disabled() {
        // SAFETY: libCEED copies the prefix.
        return check(unsafe { (located.registry.CeedRegisterImpl)(prefix.as_ptr(), init, priority) });
    }
    let name = prefix.to_string_lossy();
    let is_stock = init.is_some_and(|init| located.owns(&name, init));
    let host = Host::get().inspect_err(warn_stock_stays);
    let swapped = {
        let mut table = TABLE.lock();
        if is_stock {
            table.note_stock(&name)
        } else {
            table.appended += 1
        }
        host.as_ref().ok().filter(|_| !is_stock_run()).and_then(|host| table.swap(host, &name, init, priority))
    };
    let (init, priority) = swapped.map_or((init, priority), |(init, priority)| (Some(init), priority));
    // SAFETY: libCEED copies the prefix.
    check(unsafe { (located.registry.CeedRegisterImpl)(prefix.as_ptr(), init, priority) })?;

    if is_stock && host.is_ok() && name == Resource::Emulator.reference() {
        // With no slot to spare, the emulator is the one to go.
        let _ = append(Resource::Emulator, Resource::Emulator.priority());
    }
    Ok(())
}

impl Entries {
    fn swap(&mut self, host: &Host, name: &str, init: Option<InitFn>, priority: u32) -> Option<(InitFn, u32)> {
        // ref comes first. Without a real one, a bare `/gpu/cuda` on a CPU-only host would find us.
        let is_ref = |vendor: &Vendor| priority != STUB && name == vendor.prefix("ref");
        if let Some(vendor) = Vendor::ALL.into_iter().find(is_ref) {
            match check_vendor(host, vendor) {
                Ok(()) => self.vendors.push((vendor, None)),
                Err(error) => warn_stock_stays(&error),
            }
            return None;
        }
        let is_new_gen = |(vendor, stock): &&mut (Vendor, Option<InitFn>)| {
            stock.is_none() && priority != STUB && name == vendor.prefix("gen")
        };
        if let Some((vendor, stock)) = self.vendors.iter_mut().find(is_new_gen) {
            *stock = init;
            return Some((inits::for_gen(*vendor), priority));
        }

        // An entry at another priority is somebody else's plugin.
        let resource = Resource::displaced()
            .find(|resource| name == resource.prefix() && [resource.priority(), STUB].contains(&priority))?;
        if !self.vendors.iter().any(|&(vendor, _)| matches!(resource, Resource::Gpu(its, _) if its == vendor)) {
            return None;
        }
        let stock = init.filter(|_| priority != STUB);
        match self.ours.iter_mut().find(|(ours, _)| *ours == resource) {
            Some((_, known)) => *known = stock.or(*known),
            None => self.ours.push((resource, stock)),
        }
        log::info(&format!("took {name} from libCEED's {}", if stock.is_some() { "own backend" } else { "stub" }));
        Some((inits::for_resource(resource), resource.priority()))
    }
}

/// Makes libCEED answer `resource` with us, however we were loaded. Doing so twice is harmless.
pub fn register(resource: Resource) -> Result<()> {
    if is_disabled() {
        return Ok(());
    }
    // If the hooks are in place, this gives us every entry that they can.
    register_stock()?;
    note_too_late(resource);
    add(resource)
}

/// libCEED registers in its first `CeedInit`, which is not safe from two threads at once. This is.
pub fn register_stock() -> Result<()> {
    static REGISTERING: Global<()> = Global::new(());
    let located = Located::get()?;
    ensure!(located.is_loaded(), Backend, "the libCEED that was served has been unloaded");
    let _turn = REGISTERING.lock();
    // SAFETY: the function takes no arguments, creates no Ceed, and does nothing after its first call.
    check(unsafe { (located.registry.CeedRegisterAll)() })
}

/// For the ways to load in which no `CeedInit` passes through us.
pub fn note_too_late(resource: Resource) {
    let is_hooked = TABLE.lock().is_hooked;
    if let Some(vendor) = resource.vendor().filter(|&vendor| !is_hooked && is_built_for(vendor) == Ok(true)) {
        let gen_prefix = vendor.prefix("gen");
        log::info(&format!("ferroceed came too late to fuse {gen_prefix}: preload it, or link it before libCEED"));
    }
}

/// Appends an entry for `resource` that beats stock's, unless we hold it already.
pub fn add(resource: Resource) -> Result<()> {
    let host = Host::get()?;
    // Now, because an appended entry has no way back to stock's.
    host.passes_self_test()?;
    match resource {
        // Like libCEED's own functions, ours may be called for any vendor. Slots are too few to waste.
        Resource::Gpu(vendor, _) if is_stock_run() || !is_built_for(vendor)? => Ok(()),
        // Stock may be ahead of us in the table, and would win a tie.
        Resource::Gpu(vendor, _) => check_vendor(host, vendor).and_then(|()| append(resource, resource.priority() - 1)),
        Resource::Emulator => append(resource, resource.priority()),
    }
}

/// Whether the user has turned us off. The log says so, lest that look like a failure to load.
pub fn is_disabled() -> bool {
    // Every way to a libCEED asks this first, and a program that has none never does.
    settings::warn_of_unknown();
    if settings::is_disabled() {
        log::info("FERROCEED_DISABLE is on, so libCEED's own backends stay in place");
    }
    settings::is_disabled()
}

/// The vendor that libCEED was built for. Its magma backend has only one.
pub fn host_vendor() -> Result<Vendor> {
    Ok(if Located::get()?.address("hipMalloc").is_some() { Vendor::Hip } else { Vendor::Cuda })
}

fn append(resource: Resource, priority: u32) -> Result<()> {
    super::entries::append(resource, inits::for_resource(resource), priority)
}
