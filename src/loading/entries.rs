//! What we know of libCEED's table: our entries, the stock inits that they displaced, and the room that is left.

use std::ffi::CString;

use crate::backend::{Resource, Vendor};
use crate::error::{Error, Result, ensure};
use crate::host::{Age, Host, InitFn, Located, check};
use crate::log;
use crate::process::Global;

pub struct Entries {
    /// Our entries, each with the stock init that it displaced.
    pub ours: Vec<(Resource, Option<InitFn>)>,
    /// gen's own init, for each vendor whose ref is real.
    pub vendors: Vec<(Vendor, Option<InitFn>)>,
    /// Entries that are not stock's: ours, and those of other plugins that we saw.
    pub appended: usize,
    /// Whether libCEED's own entries pass through us.
    pub is_hooked: bool,
    /// The first of those.
    first_stock: Option<String>,
}

pub static TABLE: Global<Entries> = Global::new(Entries::EMPTY);

impl Entries {
    const EMPTY: Self =
        Self { ours: Vec::new(), vendors: Vec::new(), appended: 0, is_hooked: false, first_stock: None };

    /// One of libCEED's own entries is passing. If it starts its list again, it has been loaded anew.
    pub fn note_stock(&mut self, prefix: &str) {
        if self.first_stock.as_deref() == Some(prefix) {
            *self = Self::EMPTY;
        }
        self.first_stock.get_or_insert_with(|| prefix.into());
        self.is_hooked = true;
    }
}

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

/// Whether libCEED has backends for this vendor.
pub fn is_built_for(vendor: Vendor) -> Result<bool> {
    let only_with_vendor = ["CeedQFunctionSetCUDAUserFunction", "CeedQFunctionSetHIPUserFunction"][vendor as usize];
    Ok(Located::get()?.address(only_with_vendor).is_some()
        || TABLE.lock().vendors.iter().any(|&(known, _)| known == vendor))
}

/// Adds an entry, unless we hold the resource already.
pub fn append(resource: Resource, init: InitFn, priority: u32) -> Result<()> {
    let (located, prefix) = (Located::get()?, resource.prefix());
    let (spare_slots, mut table) = (spare_slots(located, Host::get()?), TABLE.lock());
    if table.ours.iter().any(|&(ours, _)| ours == resource) {
        return Ok(());
    }
    ensure!(table.appended < spare_slots, Backend, "libCEED's table of backends has no room for {prefix}");
    let prefix = CString::new(prefix).map_err(|error| Error::Backend(error.to_string()))?;
    // SAFETY: libCEED copies the prefix.
    check(unsafe { (located.registry.CeedRegisterImpl)(prefix.as_ptr(), Some(init), priority) })?;
    log::info(&format!("added {} at priority {priority}", resource.prefix()));
    table.appended += 1;
    table.ours.push((resource, None));
    Ok(())
}

/// The slots that libCEED's own backends leave. It cannot say, so this goes by how it was built.
fn spare_slots(located: &Located, host: &Host) -> usize {
    let has = |symbol| located.address(symbol).is_some();
    // OCCA took six slots, or seven when built, until it was retired shortly before this symbol came.
    match (has("CeedObjectView"), has("occaCreateDevice")) {
        (true, _) if matches!(host.version().age(), Age::Tested | Age::Older) => 9,
        // Before release 1.0, backends for SVE, SME and the CPU's own gen took those six again.
        (true, _) | (false, false) => 3,
        (false, true) => 2,
    }
}
