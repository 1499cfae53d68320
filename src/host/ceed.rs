//! A libCEED context.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::Deref;
use std::ptr::{null, null_mut};

use super::{Host, RawCeed, check};
use crate::error::{Error, Result};

/// A Ceed that someone else keeps alive.
#[derive(Clone, Copy)]
pub struct Ceed {
    pub host: &'static Host,
    raw: RawCeed,
}

// SAFETY: a Ceed is not tied to a thread. Using one from two at once is the program's to avoid.
unsafe impl Send for Ceed {}
// SAFETY: as above.
unsafe impl Sync for Ceed {}

impl Ceed {
    /// # Safety
    /// `raw` must stay live while the result or a copy of it is used.
    pub unsafe fn from_raw(host: &'static Host, raw: RawCeed) -> Self {
        Self { host, raw }
    }

    pub fn raw(self) -> RawCeed {
        self.raw
    }

    /// The prefix that its backend is registered under.
    pub fn resource(self) -> Result<String> {
        self.text(self.host.api.CeedGetResource)
    }

    fn text(self, get: unsafe extern "C-unwind" fn(RawCeed, *mut *const c_char) -> i32) -> Result<String> {
        let mut text = null();
        // SAFETY: the Ceed is live, and owns the string.
        unsafe {
            check(get(self.raw, &mut text))?;
            Ok(if text.is_null() { String::new() } else { CStr::from_ptr(text).to_string_lossy().into_owned() })
        }
    }

    /// The Ceed that the user made. The link is not counted, so this is safe only during creation.
    pub fn top(self) -> Result<OwnedCeed> {
        let mut top = RawCeed::NULL;
        // SAFETY: the Ceed is live, and the result is a getter's.
        unsafe {
            check((self.host.api.CeedGetParent)(self.raw, &mut top))?;
            OwnedCeed::from_getter(self.host, top)
        }
    }

    pub fn reference(self) -> Result<OwnedCeed> {
        // SAFETY: the Ceed is live.
        check(unsafe { (self.host.api.CeedReference)(self.raw) })?;
        Ok(OwnedCeed(self))
    }

    pub fn set_deterministic(self, is_deterministic: bool) -> Result<()> {
        // SAFETY: the Ceed is live.
        check(unsafe { (self.host.api.CeedSetDeterministic)(self.raw, is_deterministic) })
    }

    /// Hands everything that this Ceed does not implement to another.
    pub fn set_delegate(self, delegate: OwnedCeed) -> Result<()> {
        // SAFETY: both are live.
        delegate.give(|delegate| unsafe { (self.host.api.CeedSetDelegate)(self.raw, delegate) })
    }

    /// Hands bases alone to another Ceed.
    pub fn set_basis_delegate(self, delegate: OwnedCeed) -> Result<()> {
        // SAFETY: both are live.
        delegate
            .give(|delegate| unsafe { (self.host.api.CeedSetObjectDelegate)(self.raw, delegate, c"Basis".as_ptr()) })
    }

    /// # Safety
    /// The host must know `name`, and `callback` must have the type that it expects.
    pub unsafe fn set_callback(self, name: &CStr, callback: *const c_void) -> Result<()> {
        // SAFETY: the Ceed is live, and the caller vouches for the rest.
        check(unsafe { (self.host.set_callback)(self.raw, c"Ceed".as_ptr(), self.raw.0, name.as_ptr(), callback) })
    }

    pub fn data(self) -> Result<*mut c_void> {
        let mut data = null_mut();
        // SAFETY: the Ceed is live.
        check(unsafe { (self.host.api.CeedGetData)(self.raw, &mut data) })?;
        Ok(data)
    }

    /// # Safety
    /// The Ceed must be one of ours.
    pub unsafe fn set_data(self, data: *mut c_void) -> Result<()> {
        // SAFETY: the Ceed is live.
        check(unsafe { (self.host.api.CeedSetData)(self.raw, data) })
    }

    /// Makes this Ceed keep its errors for [`Self::explain`], and not abort.
    pub fn store_errors(self) -> Result<()> {
        // SAFETY: the Ceed is live, and the handler is libCEED's own.
        check(unsafe { (self.host.api.CeedSetErrorHandler)(self.raw, self.host.store_error as *const c_void) })
    }

    /// Turns an error that this Ceed stored, where the user cannot see it, into one of ours.
    pub fn explain(self, error: Error) -> Error {
        match (&error, self.resource(), self.text(self.host.api.CeedGetErrorMessage)) {
            (Error::Host(_), Ok(resource), Ok(message)) => {
                Error::Backend(format!("libCEED's {resource} failed: {message}"))
            }
            _ => error,
        }
    }
}

/// A counted reference to a Ceed.
pub struct OwnedCeed(Ceed);

impl OwnedCeed {
    pub fn init(host: &'static Host, resource: &str) -> Result<Self> {
        let resource = CString::new(resource).map_err(|error| Error::Incompatible(error.to_string()))?;
        let mut raw = RawCeed::NULL;
        // SAFETY: both pointers are valid.
        let status = check(unsafe { (host.located.registry.CeedInit)(resource.as_ptr(), &mut raw) });
        let ceed = Self(Ceed { host, raw });
        match status {
            Err(error) if raw != RawCeed::NULL => Err(ceed.explain(error)),
            status => status.map(|()| ceed),
        }
    }

    /// # Safety
    /// `raw` must have just come from one of libCEED's getters.
    pub(super) unsafe fn from_getter(host: &'static Host, raw: RawCeed) -> Result<Self> {
        let ceed = Ceed { host, raw };
        if host.counts_references()? { Ok(Self(ceed)) } else { ceed.reference() }
    }

    /// Calls a setter, which on older hosts takes over our reference.
    fn give(self, set: impl FnOnce(RawCeed) -> i32) -> Result<()> {
        let adds_its_own = self.host.counts_references()?;
        check(set(self.raw))?;
        if !adds_its_own {
            std::mem::forget(self);
        }
        Ok(())
    }
}

impl Deref for OwnedCeed {
    type Target = Ceed;

    fn deref(&self) -> &Ceed {
        &self.0
    }
}

impl Drop for OwnedCeed {
    fn drop(&mut self) {
        // SAFETY: this gives up our own reference. libCEED accepts null.
        unsafe { (self.0.host.api.CeedDestroy)(&mut self.0.raw) };
    }
}
