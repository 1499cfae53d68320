//! The inits that go into libCEED's table.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};

use super::{entries, watching};
use crate::backend::fusion::Fuser;
use crate::backend::{self, Flavor, Resource, Started, Table, Vendor};
use crate::callbacks::{bases, ceeds, fused_ceeds, guard};
use crate::error::{Result, ensure};
use crate::host::{Ceed, Counted, Host, InitFn, Owned, RawCeed};
use crate::report::settings::is_stock_run;

thread_local! {
    static IS_REQUESTED: Cell<bool> = const { Cell::new(false) };
}

/// While this lives, the next init of ours on this thread gives way to the one that it displaced.
struct StockRequest(());

impl StockRequest {
    fn new() -> Self {
        IS_REQUESTED.set(true);
        Self(())
    }
}

impl Drop for StockRequest {
    fn drop(&mut self) {
        IS_REQUESTED.set(false);
    }
}

/// A C function has no state, so each resource needs its own.
pub fn for_resource(resource: Resource) -> InitFn {
    macro_rules! init {
        ($resource:expr) => {{
            unsafe extern "C-unwind" fn init(request: *const c_char, ceed: RawCeed) -> c_int {
                // SAFETY: the arguments are libCEED's.
                unsafe { start(request, ceed, |_| Ok($resource)) }
            }
            init
        }};
    }
    use {Flavor::*, Resource::*, Vendor::*};
    match resource {
        Gpu(Cuda, Shared) => init!(Gpu(Cuda, Shared)),
        Gpu(Cuda, Magma) => init!(Gpu(Cuda, Magma)),
        Gpu(Cuda, MagmaDet) => init!(Gpu(Cuda, MagmaDet)),
        Gpu(Cuda, BasisOwner) => init!(Gpu(Cuda, BasisOwner)),
        Gpu(Hip, Shared) => init!(Gpu(Hip, Shared)),
        Gpu(Hip, Magma) => init!(Gpu(Hip, Magma)),
        Gpu(Hip, MagmaDet) => init!(Gpu(Hip, MagmaDet)),
        Gpu(Hip, BasisOwner) => init!(Gpu(Hip, BasisOwner)),
        Emulator => init!(Emulator),
    }
}

/// gen's own init, run so that the shared Ceed it asks for is stock's. We then take over its operators' applies.
pub fn for_gen(vendor: Vendor) -> InitFn {
    unsafe extern "C-unwind" fn init<const VENDOR: usize>(request: *const c_char, raw: RawCeed) -> c_int {
        // SAFETY: the arguments are libCEED's.
        unsafe { watching::around_init(request, || start_gen::<VENDOR>(request, raw), || raw) }
    }
    unsafe fn start_gen<const VENDOR: usize>(request: *const c_char, raw: RawCeed) -> c_int {
        let (vendor, stock_request) = (Vendor::ALL[VENDOR], StockRequest::new());
        // SAFETY: the arguments are libCEED's, for this very init. The request is a C string, and the Ceed is live.
        unsafe {
            let status = entries::gen_init(vendor).map_or(-2, |init| init(request, raw));
            drop(stock_request);
            if status != 0 {
                return status;
            }
            guard(c"CeedInit", |listener| {
                *listener = raw;
                fuse_gen(Ceed::from_raw(Host::get()?, raw), vendor, &CStr::from_ptr(request).to_string_lossy())
            })
        }
    }
    [init::<0>, init::<1>][vendor as usize]
}

/// Takes over the applies of a gen Ceed that stock has just started.
pub fn fuse_gen(ceed: Ceed, vendor: Vendor, request: &str) -> Result<()> {
    Fuser::for_gen(ceed.host, vendor, request).map_or(Ok(()), |fuser| fused_ceeds::wrap(ceed, fuser))
}

/// Starts `raw` as the resource that `choose` picks for the request.
///
/// # Safety
/// The arguments must be those that libCEED gives an init.
pub unsafe fn start(request: *const c_char, raw: RawCeed, choose: impl FnOnce(&str) -> Result<Resource>) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { watching::around_init(request, || start_unwatched(request, raw, choose), || raw) }
}

unsafe fn start_unwatched(
    request: *const c_char,
    raw: RawCeed,
    choose: impl FnOnce(&str) -> Result<Resource>,
) -> c_int {
    let mut stock_init = None;
    // SAFETY: the request is a C string, and the Ceed is new. It outlives its own data, and every
    // callback has the type that libCEED expects under its name.
    unsafe {
        let status = guard(c"CeedInit", |listener| {
            *listener = raw;
            ensure!(!request.is_null() && raw != RawCeed::NULL, Incompatible, "an init needs a resource and a Ceed");
            let (ceed, request) = (Ceed::from_raw(Host::get()?, raw), CStr::from_ptr(request).to_string_lossy());
            let resource = choose(&request)?;
            if is_stock_run() {
                return watching::start_as_stock(ceed, resource);
            }
            stock_init = displaced_init_to_use(ceed.host, resource)?;
            if stock_init.is_none() {
                let Started { data, creates_bases, reference } = backend::start(ceed, resource, &request, &HostTable)?;
                let fuser = Fuser::for_engine(ceed.host, &data.engine);
                ceeds::adopt(ceed, data)?;
                if let Some((reference, fuser)) = reference.zip(fuser) {
                    fused_ceeds::wrap(reference.borrow(), fuser)?;
                }
                if creates_bases {
                    bases::offer(ceed)?;
                }
            }
            Ok(())
        });
        stock_init.map_or(status, |init| init(request, raw))
    }
}

/// Stock answers when it is asked for, or when we cannot serve this libCEED.
fn displaced_init_to_use(host: &'static Host, resource: Resource) -> Result<Option<InitFn>> {
    let displaced = entries::stock_init(resource);
    if IS_REQUESTED.take() && displaced.is_some() {
        return Ok(displaced);
    }
    let Err(error) = host.passes_self_test() else { return Ok(None) };
    let init = displaced.ok_or_else(|| error.clone())?;
    entries::warn_stock_stays(&error);
    Ok(Some(init))
}

struct HostTable;

impl Table for HostTable {
    fn holds(&self, resource: Resource) -> bool {
        entries::holds(resource)
    }

    fn has_displaced(&self, resource: Resource) -> bool {
        entries::stock_init(resource).is_some()
    }

    fn shields_gen(&self, vendor: Vendor) -> bool {
        entries::gen_init(vendor).is_some()
    }

    fn basis_owner(&self, vendor: Vendor) -> Result<Resource> {
        let (magma, own) = (Resource::Gpu(vendor, Flavor::Magma), Resource::Gpu(vendor, Flavor::BasisOwner));
        if self.holds(magma) {
            Ok(magma)
        } else {
            entries::append(own, for_resource(own), own.priority()).map(|()| own)
        }
    }

    fn start_stock(&self, host: &'static Host, request: &str) -> Result<Owned<RawCeed>> {
        let _request = StockRequest::new();
        Owned::init(host, request)
    }
}
