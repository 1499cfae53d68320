//! Getting into libCEED's table of backends.
//!
//! Loaded ahead of libCEED, we see each entry on its way in and swap its init, which costs no slot and
//! keeps stock's priority. Loaded later, we can only append. The table has 32 slots, and one entry too
//! many aborts the process.

use std::ffi::{CStr, CString};

use parking_lot::Mutex;

use super::{Flavor, Resource, Vendor};
use crate::error::{Error, Result, ensure};
use crate::ffi::inits;
use crate::host::{GenBackend, Host, InitFn, Located, check};
use crate::{log, settings};

/// The priority of a backend that libCEED was built without.
const STUB: u32 = u32::MAX;

struct Table {
    /// Our entries, each with the stock init that it displaced.
    ours: Vec<(Resource, Option<InitFn>)>,
    /// gen's own init, for each vendor whose ref is real.
    vendors: Vec<(Vendor, Option<InitFn>)>,
    /// Entries that are not stock's: ours, and those of other plugins that we saw.
    appended: usize,
    /// Whether libCEED's own entries pass through us.
    is_hooked: bool,
}

static TABLE: Mutex<Table> = Mutex::new(Table { ours: Vec::new(), vendors: Vec::new(), appended: 0, is_hooked: false });

/// Whether libCEED will answer this resource with us.
pub fn holds(resource: Resource) -> bool {
    TABLE.lock().ours.iter().any(|&(ours, _)| ours == resource)
}

/// Whether we saw libCEED's own entries. Ask only once it has registered them.
#[cfg(not(feature = "static"))]
pub fn is_hooked() -> bool {
    TABLE.lock().is_hooked
}

/// Every program that links us holds this text, even when stripped.
pub const STOCK_STAYS: &str = "so its own backends stay in place";

pub fn warn_stock_stays(why: &Error) {
    log::warn(&format!("{why}, {STOCK_STAYS}"));
}

/// The init that we displaced, unless it was a stub or out of reach.
pub fn stock_init(resource: Resource) -> Option<InitFn> {
    TABLE.lock().ours.iter().find(|&&(ours, _)| ours == resource)?.1
}

/// gen's own init.
pub fn gen_init(vendor: Vendor) -> Option<InitFn> {
    TABLE.lock().vendors.iter().find(|&&(known, _)| known == vendor)?.1
}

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
        table.appended += usize::from(!is_stock);
        table.is_hooked |= is_stock;
        host.as_ref().ok().and_then(|host| table.swap(host, &name, init, priority))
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

impl Table {
    fn swap(&mut self, host: &Host, name: &str, init: Option<InitFn>, priority: u32) -> Option<(InitFn, u32)> {
        // ref comes first. Without a real one, a bare `/gpu/cuda` on a CPU-only host would find us.
        let is_ref = |vendor: &Vendor| priority != STUB && name == vendor.prefix("ref");
        if let Some(vendor) = Vendor::ALL.into_iter().find(is_ref) {
            match check_gen(host) {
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

/// Whether a GPU basis of ours can be kept safe from this host's gen.
pub fn check_gen(host: &Host) -> Result<()> {
    ensure!(
        host.gen_backend != GenBackend::ReadsUnknownLayout,
        Unsupported,
        "this libCEED is neither release 0.12.0 nor newer than March 2025, and its gen backend could misread our bases"
    );
    Ok(())
}

/// Makes libCEED answer `resource` with us, however we were loaded. Doing so twice is harmless.
pub fn register(resource: Resource) -> Result<()> {
    if is_disabled() {
        return Ok(());
    }
    // If the hooks are in place, this gives us every entry that they can.
    // SAFETY: the function takes no arguments, and only its first call does anything.
    check(unsafe { (Located::get()?.registry.CeedRegisterAll)() })?;
    add(resource)
}

/// Appends an entry for `resource` that beats stock's, unless we hold it already.
pub fn add(resource: Resource) -> Result<()> {
    let host = Host::get()?;
    // Now, because an appended entry has no way back to stock's.
    host.passes_self_test()?;
    match resource {
        // Like libCEED's own functions, ours may be called for any vendor. Slots are too few to waste.
        Resource::Gpu(vendor, _) if !is_built_for(vendor)? => Ok(()),
        // Stock may be ahead of us in the table, and would win a tie.
        Resource::Gpu(..) => check_gen(host).and_then(|()| append(resource, resource.priority() - 1)),
        Resource::Emulator => append(resource, resource.priority()),
    }
}

/// Whether the user has turned us off. The log says so, lest that look like a failure to load.
pub fn is_disabled() -> bool {
    if settings::is_disabled() {
        log::info("FERROCEED_DISABLE is on, so libCEED's own backends stay in place");
    }
    settings::is_disabled()
}

/// Whether libCEED has backends for this vendor.
pub fn is_built_for(vendor: Vendor) -> Result<bool> {
    let only_with_vendor = ["CeedQFunctionSetCUDAUserFunction", "CeedQFunctionSetHIPUserFunction"][vendor as usize];
    Ok(Located::get()?.address(only_with_vendor).is_some()
        || TABLE.lock().vendors.iter().any(|&(known, _)| known == vendor))
}

/// A resource of ours that gen does not take for shared.
pub fn basis_owner(vendor: Vendor) -> Result<Resource> {
    let (magma, own) = (Resource::Gpu(vendor, Flavor::Magma), Resource::Gpu(vendor, Flavor::BasisOwner));
    if holds(magma) { Ok(magma) } else { append(own, own.priority()).map(|()| own) }
}

/// The vendor that libCEED was built for. Its magma backend has only one.
pub fn host_vendor() -> Result<Vendor> {
    Ok(if Located::get()?.address("hipMalloc").is_some() { Vendor::Hip } else { Vendor::Cuda })
}

fn append(resource: Resource, priority: u32) -> Result<()> {
    let (located, prefix) = (Located::get()?, resource.prefix());
    let mut table = TABLE.lock();
    if table.ours.iter().any(|&(ours, _)| ours == resource) {
        return Ok(());
    }
    ensure!(table.appended < spare_slots(located), Backend, "libCEED's table of backends has no room for {prefix}");
    let prefix = CString::new(prefix).map_err(|error| Error::Backend(error.to_string()))?;
    // SAFETY: libCEED copies the prefix.
    check(unsafe {
        (located.registry.CeedRegisterImpl)(prefix.as_ptr(), Some(inits::for_resource(resource)), priority)
    })?;
    log::info(&format!("added {} at priority {priority}", resource.prefix()));
    table.appended += 1;
    table.ours.push((resource, None));
    Ok(())
}

/// The slots that libCEED's own backends leave. It cannot say, so this goes by how it was built.
fn spare_slots(located: &Located) -> usize {
    let has = |symbol| located.address(symbol).is_some();
    // OCCA took six slots, or seven when built, until it was retired shortly before this symbol came.
    match (has("CeedObjectView"), has("occaCreateDevice")) {
        (true, _) => 9,
        (false, false) => 3,
        (false, true) => 2,
    }
}
