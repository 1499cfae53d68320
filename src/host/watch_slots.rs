//! The callbacks that only the stopwatch and FERROCEED_VERIFY replace, and the Ceeds behind a Ceed.

use std::ffi::CStr;

use super::slots::probe;
use super::{Callback, Ceed, Host, Owned, RawBasis, RawCeed, RawOperator, Slot};
use crate::error::Result;
use crate::process::Once;

/// An operator's callbacks for assembly. The callers of [`WatchSlots::assembly`] rely on this order.
const ASSEMBLY: [&CStr; 11] = [
    c"LinearAssembleQFunction",
    c"LinearAssembleQFunctionUpdate",
    c"LinearAssembleDiagonal",
    c"LinearAssembleAddDiagonal",
    c"LinearAssemblePointBlockDiagonal",
    c"LinearAssembleAddPointBlockDiagonal",
    c"LinearAssembleSymbolic",
    c"LinearAssemble",
    c"LinearAssembleSingle",
    c"LinearAssembleSingleBlock",
    c"CreateFDMElementInverse",
];

/// A slot is missing if this libCEED has no such callback.
pub struct WatchSlots {
    error_handler: Slot<RawCeed>,
    /// Tensor, H1, H(div) and H(curl).
    pub create_basis: [Option<Slot<RawCeed>>; 4],
    /// `Apply`, `ApplyAdd`, and the same at the points of many elements.
    pub apply_basis: [Option<Slot<RawBasis>>; 4],
    pub destroy_basis: Option<Slot<RawBasis>>,
    pub assembly: [Option<Slot<RawOperator>>; ASSEMBLY.len()],
}

impl Host {
    /// The first call creates a Ceed.
    pub fn watch_slots(&'static self) -> Result<&'static WatchSlots> {
        static SLOTS: Once<WatchSlots> = Once::new();
        SLOTS.get_or_try_init(|| {
            let owned = Owned::init(self, "/cpu/self/ref/serial")?;
            let ceed = owned.borrow();
            ceed.store_errors()?;
            let creators = [c"BasisCreateTensorH1", c"BasisCreateH1", c"BasisCreateHdiv", c"BasisCreateHcurl"];
            let applies = [c"Apply", c"ApplyAdd", c"ApplyAtPoints", c"ApplyAddAtPoints"];
            // Older hosts call the one for points with other arguments.
            let is_known = |name| name == c"Apply" || self.has_apply_add();
            Ok(WatchSlots {
                error_handler: probe(ceed, c"Ceed", c"Error").map_err(|error| ceed.explain(error))?,
                create_basis: creators.map(|name| probe(ceed, c"Ceed", name).ok()),
                apply_basis: applies.map(|name| is_known(name).then(|| probe(ceed, c"Basis", name).ok()).flatten()),
                destroy_basis: probe(ceed, c"Basis", c"Destroy").ok(),
                assembly: ASSEMBLY.map(|name| probe(ceed, c"Operator", name).ok()),
            })
        })
    }
}

impl Ceed<'_> {
    /// The Ceeds that it hands work to. Older hosts make their fallback only when they need it, by `CeedInit`.
    pub fn helpers(self) -> Result<Vec<Owned<RawCeed>>> {
        let (host, api, raw) = (self.host, self.host.copy_api()?, self.raw());
        // SAFETY: the Ceed is live, and each of these gives a Ceed or null.
        let mut helpers = unsafe {
            let mut helpers = vec![
                Owned::get(host, |into| (api.CeedGetDelegate)(raw, into))?,
                Owned::get(host, |into| (api.CeedGetObjectDelegate)(raw, into, c"Basis".as_ptr()))?,
            ];
            if api.CeedSetOperatorFallbackCeed.is_some() {
                helpers.push(Owned::get(host, |into| (api.CeedGetOperatorFallbackCeed)(raw, into))?);
            }
            helpers
        };
        helpers.retain(|helper| helper.borrow().is_given());
        Ok(helpers)
    }
}

/// While this lives, a Ceed of the program's stores its errors: they are ours, and must not end the program.
pub struct Muted {
    ceed: Owned<RawCeed>,
    slot: Slot<RawCeed>,
    handler: Callback,
}

impl Muted {
    /// There is none if the Ceed stores them already, so that several may end in any order.
    pub fn new(owned: Owned<RawCeed>) -> Result<Option<Self>> {
        let ceed = owned.borrow();
        let (slot, store) = (ceed.host.watch_slots()?.error_handler, ceed.host.store_error);
        // SAFETY: the handler is libCEED's own.
        let handler = unsafe { ceed.replace_callback(slot, store) };
        Ok((handler != store).then(|| Self { ceed: owned, slot, handler }))
    }
}

impl Drop for Muted {
    fn drop(&mut self) {
        // SAFETY: this is the handler that was there.
        unsafe { self.ceed.borrow().replace_callback(self.slot, self.handler) };
    }
}
