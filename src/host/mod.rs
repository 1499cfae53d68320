//! libCEED as safe types. Its functions are looked up at run time, and its features detected one by
//! one: every version so far calls itself 0.12.0.

mod api;
mod basis;
mod ceed;
mod locate;
mod vector;

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

pub use api::{CeedEvalMode, CeedInt, CeedTransposeMode, InitFn, RawBasis, RawCeed, RawVector, Scalars};
pub use basis::{Basis, OwnedBasis};
pub use ceed::{Ceed, OwnedCeed};
pub use locate::Located;
use locate::lacks;
use once_cell::sync::OnceCell;
pub use vector::{Access, Memory, Vector};

use crate::error::{Error, Result};
use crate::precision::Precision;

/// What the gen backends do with a basis's private data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenBackend {
    /// Release 0.12.0: they read it unchecked, in a layout that is frozen.
    ReadsFrozenLayout,
    /// From 2025 on: they read it only if the basis belongs to a `shared` Ceed.
    ChecksResource,
    /// The snapshots between: they read it unchecked, in one of many layouts.
    ReadsUnknownLayout,
}

/// The libCEED that we serve.
pub struct Host {
    located: &'static Located,
    api: api::Api,
    raise: api::RaiseFn,
    set_callback: api::SetCallbackFn,
    set_value: usize,
    store_error: usize,
    vector_none: usize,
    basis_none: usize,
    counts_references: OnceCell<bool>,
    pub precision: Precision,
    pub gen_backend: GenBackend,
}

impl Host {
    /// Fails if libCEED lacks something that we need. It creates no Ceed, so the hooks may call it.
    pub fn get() -> Result<&'static Self> {
        static HOST: OnceCell<Host> = OnceCell::new();
        HOST.get_or_try_init(|| {
            let located = Located::get()?;
            let find = |name| located.address(name).ok_or_else(|| lacks(name));
            let (mut scalar_type, mut version, mut is_release) = (0, [0; 3], false);
            // SAFETY: the declarations are those of libCEED's headers, and libCEED stays loaded.
            // The two `NONE` symbols are variables that hold a handle.
            unsafe {
                let api = api::Api::bind(|name| located.address(name)).map_err(lacks)?;
                check((api.CeedGetScalarType)(&mut scalar_type))?;
                let [major, minor, patch] = &mut version;
                check((api.CeedGetVersion)(major, minor, patch, &mut is_release))?;
                Ok(Self {
                    raise: std::mem::transmute::<*mut c_void, api::RaiseFn>(find("CeedErrorImpl")?),
                    set_callback: api
                        .CeedSetBackendFunctionImpl
                        .or(api.CeedSetBackendFunction)
                        .ok_or_else(|| lacks("CeedSetBackendFunction"))?,
                    set_value: find("CeedVectorSetValue")? as usize,
                    store_error: find("CeedErrorStore")? as usize,
                    vector_none: *find("CEED_VECTOR_NONE")?.cast::<usize>(),
                    basis_none: *find("CEED_BASIS_NONE")?.cast::<usize>(),
                    counts_references: OnceCell::new(),
                    precision: match scalar_type {
                        0 => Precision::Single,
                        1 => Precision::Double,
                        _ => {
                            return Err(Error::Unsupported(format!(
                                "this libCEED has the unknown scalar type {scalar_type}"
                            )));
                        }
                    },
                    gen_backend: match located.address("CeedGetGitVersion") {
                        Some(_) => GenBackend::ChecksResource,
                        None if is_release && version == [0, 12, 0] => GenBackend::ReadsFrozenLayout,
                        None => GenBackend::ReadsUnknownLayout,
                    },
                    located,
                    api,
                })
            }
        })
    }

    /// Whether bases have `ApplyAdd`. Such hosts also apply many elements at points in one call, and
    /// their GPU operators handle div and curl.
    pub fn has_apply_add(&self) -> bool {
        self.api.CeedBasisApplyAdd.is_some()
    }

    pub fn is_basis_none(&self, basis: RawBasis) -> bool {
        basis.0 as usize == self.basis_none
    }

    /// Whether getters and `CeedSetDelegate` add a reference. No symbol tells, so this releases a
    /// getter's result and sees whether that destroys the Ceed.
    fn counts_references(&'static self) -> Result<bool> {
        static DESTROYED: AtomicBool = AtomicBool::new(false);
        extern "C" fn note_destroyed(_: RawCeed) -> c_int {
            DESTROYED.store(true, Ordering::Relaxed);
            0
        }
        let probe = || {
            let ceed = OwnedCeed::init(self, "/cpu/self/ref/serial")?;
            let mut parent = RawCeed::NULL;
            // SAFETY: the callback has `Destroy`'s type. If the Ceed goes, it is not touched again.
            unsafe {
                ceed.set_callback(c"Destroy", note_destroyed as *const c_void)?;
                check((self.api.CeedGetParent)(ceed.raw(), &mut parent))?;
                check((self.api.CeedDestroy)(&mut parent))?;
            }
            let is_gone = DESTROYED.load(Ordering::Relaxed);
            if is_gone {
                std::mem::forget(ceed);
            }
            Ok(!is_gone)
        };
        self.counts_references.get_or_try_init(probe).copied()
    }

    /// Calls the Ceed's error handler, which may never return.
    ///
    /// # Safety
    /// `ceed` must be live or null.
    pub unsafe fn raise(&self, ceed: RawCeed, function: &CStr, code: c_int, message: &CStr) -> c_int {
        // SAFETY: the format takes one string.
        unsafe {
            (self.raise)(ceed, c"libferroceed".as_ptr(), 0, function.as_ptr(), code, c"%s".as_ptr(), message.as_ptr())
        }
    }

    /// Copies an array of `CeedScalar`, unless it is null.
    ///
    /// # Safety
    /// It must hold `length` values.
    pub unsafe fn read_scalars(&self, array: Scalars, length: usize) -> Option<Vec<f64>> {
        // SAFETY: the caller vouches for the length.
        (!array.is_null()).then(|| {
            self.precision.decode(unsafe { std::slice::from_raw_parts(array.cast(), length * self.precision.bytes()) })
        })
    }
}

/// A status from libCEED, as a result.
pub fn check(status: c_int) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::Host(status)) }
}
