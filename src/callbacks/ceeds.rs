//! The private data of a Ceed of ours, and its `Destroy`.

use std::ffi::{c_int, c_void};

use super::guard::guard;
use crate::backend::CeedData;
use crate::error::{Error, Result};
use crate::host::{Ceed, Host, RawCeed};

/// Gives a Ceed its data, which is dropped when the Ceed is destroyed.
///
/// # Safety
/// The Ceed must be new, and one of ours.
pub unsafe fn adopt(ceed: Ceed, data: CeedData) -> Result<()> {
    // SAFETY: the callback has the type that libCEED expects under its name.
    unsafe {
        ceed.set_data(Box::into_raw(Box::new(data)).cast())?;
        ceed.set_callback(c"Destroy", destroy as *const c_void)
    }
}

/// # Safety
/// The Ceed must be one of ours.
pub(super) unsafe fn data_of(ceed: Ceed<'_>) -> Result<&CeedData> {
    // SAFETY: `adopt` stored this type.
    unsafe { ceed.data()?.cast::<CeedData>().as_ref() }
        .ok_or_else(|| Error::Backend("the Ceed has lost its data".into()))
}

unsafe extern "C-unwind" fn destroy(raw: RawCeed) -> c_int {
    // SAFETY: libCEED calls this once, on a Ceed whose data `adopt` boxed.
    unsafe {
        guard(c"CeedDestroy", |listener| {
            *listener = raw;
            drop(Box::from_raw(Ceed::from_raw(Host::get()?, raw).data()?.cast::<CeedData>()));
            Ok(())
        })
    }
}
