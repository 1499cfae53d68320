//! A libCEED context.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};

use super::{Borrowed, Host, Owned, RawCeed, check};
use crate::error::{Error, Result};

pub type Ceed<'a> = Borrowed<'a, RawCeed>;

impl Ceed<'_> {
    /// The prefix that its backend is registered under.
    pub fn resource(self) -> Result<String> {
        self.text(self.host.api.CeedGetResource)
    }

    fn text(self, get: unsafe extern "C-unwind" fn(RawCeed, *mut *const c_char) -> i32) -> Result<String> {
        let mut text = null();
        // SAFETY: the Ceed is live, and owns the string.
        unsafe {
            check(get(self.raw(), &mut text))?;
            Ok(if text.is_null() { String::new() } else { CStr::from_ptr(text).to_string_lossy().into_owned() })
        }
    }

    /// The Ceed that the user made. The link is not counted, so this is safe only during creation.
    pub fn top(self) -> Result<Owned<RawCeed>> {
        // SAFETY: the Ceed is live.
        unsafe { Owned::get(self.host, |top| (self.host.api.CeedGetParent)(self.raw(), top)) }
    }

    pub fn set_deterministic(self, is_deterministic: bool) -> Result<()> {
        // SAFETY: the Ceed is live.
        check(unsafe { (self.host.api.CeedSetDeterministic)(self.raw(), is_deterministic) })
    }

    /// Hands everything that this Ceed does not implement to another.
    pub fn set_delegate(self, delegate: Owned<RawCeed>) -> Result<()> {
        // SAFETY: both are live.
        delegate.give(|delegate| unsafe { (self.host.api.CeedSetDelegate)(self.raw(), delegate) })
    }

    /// Hands bases alone to another Ceed.
    pub fn set_basis_delegate(self, delegate: Owned<RawCeed>) -> Result<()> {
        // SAFETY: both are live.
        delegate
            .give(|delegate| unsafe { (self.host.api.CeedSetObjectDelegate)(self.raw(), delegate, c"Basis".as_ptr()) })
    }

    /// # Safety
    /// The host must know `name`, and `callback` must have the type that it expects.
    pub unsafe fn set_callback(self, name: &CStr, callback: *const c_void) -> Result<()> {
        // SAFETY: the Ceed is live, and the caller vouches for the rest.
        check(unsafe { (self.host.set_callback)(self.raw(), c"Ceed".as_ptr(), self.raw().0, name.as_ptr(), callback) })
    }

    pub fn data(self) -> Result<*mut c_void> {
        let mut data = null_mut();
        // SAFETY: the Ceed is live.
        check(unsafe { (self.host.api.CeedGetData)(self.raw(), &mut data) })?;
        Ok(data)
    }

    /// # Safety
    /// The Ceed must be one of ours.
    pub unsafe fn set_data(self, data: *mut c_void) -> Result<()> {
        // SAFETY: the Ceed is live.
        check(unsafe { (self.host.api.CeedSetData)(self.raw(), data) })
    }

    /// Makes this Ceed keep its errors for [`Self::explain`], and not abort.
    pub fn store_errors(self) -> Result<()> {
        // SAFETY: the Ceed is live, and the handler is libCEED's own.
        check(unsafe { (self.host.api.CeedSetErrorHandler)(self.raw(), self.host.store_error as *const c_void) })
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

impl Owned<RawCeed> {
    pub fn init(host: &'static Host, resource: &str) -> Result<Self> {
        let resource = CString::new(resource).map_err(|error| Error::Incompatible(error.to_string()))?;
        // SAFETY: both pointers are valid.
        match unsafe { Self::attempt(host, |ceed| (host.located.registry.CeedInit)(resource.as_ptr(), ceed)) } {
            (ceed, Err(error)) if ceed.borrow().is_given() => Err(ceed.borrow().explain(error)),
            (ceed, status) => status.map(|()| ceed),
        }
    }

    /// Calls a setter, which on older hosts takes over our reference.
    fn give(self, set: impl FnOnce(RawCeed) -> i32) -> Result<()> {
        let adds_its_own = self.borrow().host.counts_references()?;
        check(set(self.borrow().raw()))?;
        if !adds_its_own {
            std::mem::forget(self);
        }
        Ok(())
    }
}
