//! The inits that go into libCEED's table, and a Ceed's `Destroy`.

use std::ffi::{CStr, c_char, c_int, c_void};

use super::bases;
use super::guard::guard;
use crate::backend::{self, CeedData, Flavor, Resource, Started, Vendor, registry, stock};
use crate::error::{Error, Result, ensure};
use crate::host::{Ceed, Host, InitFn, RawCeed};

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

/// gen's own init, run so that the shared Ceed it asks for is stock's.
pub fn for_gen(vendor: Vendor) -> InitFn {
    unsafe extern "C-unwind" fn init<const VENDOR: usize>(request: *const c_char, ceed: RawCeed) -> c_int {
        let _request = stock::Request::new();
        // SAFETY: the arguments are libCEED's, for this very init.
        registry::gen_init(Vendor::ALL[VENDOR]).map_or(-2, |init| unsafe { init(request, ceed) })
    }
    [init::<0>, init::<1>][vendor as usize]
}

/// Starts `raw` as the resource that `choose` picks for the request.
///
/// # Safety
/// The arguments must be those that libCEED gives an init.
pub unsafe fn start(request: *const c_char, raw: RawCeed, choose: impl FnOnce(&str) -> Result<Resource>) -> c_int {
    let mut stock_init = None;
    // SAFETY: the request is a C string, and the Ceed is new. It outlives its own data, and every
    // callback has the type that libCEED expects under its name.
    unsafe {
        let status = guard(c"CeedInit", |listener| {
            *listener = raw;
            ensure!(!request.is_null() && raw != RawCeed::NULL, Incompatible, "an init needs a resource and a Ceed");
            let (ceed, request) = (Ceed::from_raw(Host::get()?, raw), CStr::from_ptr(request).to_string_lossy());
            match backend::start(ceed, choose(&request)?, &request)? {
                Started::Stock(init) => stock_init = Some(init),
                Started::Ours { data, creates_bases } => {
                    ceed.set_data(Box::into_raw(Box::new(data)).cast())?;
                    ceed.set_callback(c"Destroy", destroy as *const c_void)?;
                    if creates_bases {
                        bases::offer(ceed)?;
                    }
                }
            }
            Ok(())
        });
        stock_init.map_or(status, |init| init(request, raw))
    }
}

/// # Safety
/// The Ceed must be one of ours, and outlive the result.
pub(super) unsafe fn data_of<'a>(ceed: Ceed) -> Result<&'a CeedData> {
    // SAFETY: `start` stored this type.
    unsafe { ceed.data()?.cast::<CeedData>().as_ref() }
        .ok_or_else(|| Error::Backend("the Ceed has lost its data".into()))
}

unsafe extern "C-unwind" fn destroy(raw: RawCeed) -> c_int {
    // SAFETY: libCEED calls this once, on a Ceed whose data `start` boxed.
    unsafe {
        guard(c"CeedDestroy", |listener| {
            *listener = raw;
            drop(Box::from_raw(Ceed::from_raw(Host::get()?, raw).data()?.cast::<CeedData>()));
            Ok(())
        })
    }
}
