//! libCEED's counted handles, as borrowed or owned.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::null_mut;

use super::api::{RawBasis, RawCeed, RawOperator, RawQFunction, RawRestriction, RawVector};
use super::{Host, check};
use crate::error::Result;

/// A kind of object whose references libCEED counts.
pub trait Counted: Copy + PartialEq {
    const NULL: Self;

    fn address(self) -> usize;

    /// # Safety
    /// The object must be live.
    unsafe fn add_reference(self, host: &Host) -> c_int;

    /// # Safety
    /// The caller must have a reference to give up.
    unsafe fn release(self, host: &Host);
}

macro_rules! counted {
    ($($raw:ident: $reference:ident, $destroy:ident;)*) => {$(
        impl Counted for $raw {
            const NULL: Self = Self(null_mut());

            fn address(self) -> usize {
                self.0 as usize
            }

            unsafe fn add_reference(self, host: &Host) -> c_int {
                // SAFETY: the contract is the same.
                unsafe { (host.api.$reference)(self) }
            }

            unsafe fn release(mut self, host: &Host) {
                // SAFETY: the contract is the same.
                unsafe { (host.api.$destroy)(&mut self) };
            }
        }
    )*};
}

counted! {
    RawCeed: CeedReference, CeedDestroy;
    RawBasis: CeedBasisReference, CeedBasisDestroy;
    RawVector: CeedVectorReference, CeedVectorDestroy;
    RawRestriction: CeedElemRestrictionReference, CeedElemRestrictionDestroy;
    RawQFunction: CeedQFunctionReference, CeedQFunctionDestroy;
    RawOperator: CeedOperatorReference, CeedOperatorDestroy;
}

/// An object that someone else keeps alive for `'a`.
#[derive(Clone, Copy)]
pub struct Borrowed<'a, Raw> {
    pub host: &'static Host,
    raw: Raw,
    owner: PhantomData<&'a ()>,
}

// SAFETY: no object is tied to a thread. Using one from two at once is the program's to avoid.
unsafe impl<Raw> Send for Borrowed<'_, Raw> {}
// SAFETY: as above.
unsafe impl<Raw> Sync for Borrowed<'_, Raw> {}

impl<Raw: Counted> Borrowed<'_, Raw> {
    /// # Safety
    /// `raw` must stay live for the result's lifetime. A vector may also be null, or one of libCEED's constants.
    pub unsafe fn from_raw(host: &'static Host, raw: Raw) -> Self {
        Self { host, raw, owner: PhantomData }
    }

    pub fn raw(self) -> Raw {
        self.raw
    }

    /// Whether this is an object, and neither null nor a constant such as `CEED_VECTOR_NONE`.
    pub fn is_given(self) -> bool {
        self.raw != Raw::NULL && !self.host.constants.contains(self.raw.address())
    }

    /// What one of the host's getters says of this object.
    pub(super) fn read<T: Default>(self, get: unsafe extern "C-unwind" fn(Raw, *mut T) -> c_int) -> Result<T> {
        let mut value = T::default();
        // SAFETY: the object is live, and the getter writes one value.
        check(unsafe { get(self.raw, &mut value) })?;
        Ok(value)
    }

    /// A getter's count, which no object has below zero.
    pub(super) fn count(self, get: unsafe extern "C-unwind" fn(Raw, *mut c_int) -> c_int) -> Result<usize> {
        self.read(get).map(|count| count.max(0) as usize)
    }

    /// Takes a reference of our own.
    pub fn keep(self) -> Result<Owned<Raw>> {
        if self.is_given() {
            // SAFETY: the object is live.
            check(unsafe { self.raw.add_reference(self.host) })?;
        }
        Ok(Owned(Borrowed { host: self.host, raw: self.raw, owner: PhantomData }))
    }
}

/// A reference of our own.
pub struct Owned<Raw: Counted>(Borrowed<'static, Raw>);

impl<Raw: Counted> Owned<Raw> {
    /// What `create` writes, with its status. libCEED may leave an object behind when it fails.
    ///
    /// # Safety
    /// `create` must write nothing, or a reference that is ours.
    pub(super) unsafe fn attempt(host: &'static Host, create: impl FnOnce(&mut Raw) -> c_int) -> (Self, Result<()>) {
        let mut raw = Raw::NULL;
        let status = check(create(&mut raw));
        (Self(Borrowed { host, raw, owner: PhantomData }), status)
    }

    /// # Safety
    /// As for [`Self::attempt`].
    pub(super) unsafe fn create(host: &'static Host, create: impl FnOnce(&mut Raw) -> c_int) -> Result<Self> {
        // SAFETY: the contract is the same.
        let (owned, status) = unsafe { Self::attempt(host, create) };
        status.map(|()| owned)
    }

    /// The result of a getter, which adds a reference only on newer hosts.
    ///
    /// # Safety
    /// `get` must call one of those getters, on a live object.
    pub(super) unsafe fn get(host: &'static Host, get: impl FnOnce(&mut Raw) -> c_int) -> Result<Self> {
        let (is_counted, mut raw) = (host.counts_references()?, Raw::NULL);
        check(get(&mut raw))?;
        let result = Borrowed { host, raw, owner: PhantomData };
        if is_counted { Ok(Self(result)) } else { result.keep() }
    }

    pub fn borrow(&self) -> Borrowed<'_, Raw> {
        self.0
    }
}

impl<Raw: Counted> Drop for Owned<Raw> {
    fn drop(&mut self) {
        if self.0.is_given() {
            // SAFETY: this gives up our own reference.
            unsafe { self.0.raw.release(self.0.host) };
        }
    }
}
