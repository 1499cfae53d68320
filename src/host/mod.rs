//! libCEED as safe types. Its functions are looked up at run time, and its features detected one by
//! one: three years of snapshots all call themselves 0.12.0.

mod api;
mod basis;
mod ceed;
mod context_copy;
mod copies;
mod copy_api;
#[cfg(not(feature = "static"))]
mod dynamic;
mod handle;
#[cfg(feature = "static")]
mod linked;
mod operator;
mod operator_api;
mod qfunction;
mod restriction;
#[cfg(not(feature = "static"))]
pub mod scope;
mod self_test;
mod slots;
mod vector;
mod version;
mod watch_slots;
#[cfg(feature = "static")]
mod weak;

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::time::Instant;

pub use api::{
    CeedEvalMode, CeedInt, CeedTransposeMode, InitFn, RawBasis, RawCeed, RawOperator, RawQFunction, RawRestriction,
    RawVector, Scalars,
};
pub use basis::Basis;
pub use ceed::Ceed;
pub use context_copy::SavedContext;
#[cfg(not(feature = "static"))]
pub use dynamic::Located;
pub use handle::{Borrowed, Counted, Owned};
#[cfg(feature = "static")]
pub use linked::Located;
pub use operator::{Field, MOST_FIELDS, Operator};
use operator_api::OperatorApi;
pub use operator_api::{ApplyFn, AssembleFn, Request};
pub use qfunction::QFunction;
pub use restriction::{Restriction, RestrictionKind, RestrictionSizes};
pub use slots::{Callback, Slot, Slots};
pub use vector::{Access, Memory, Vector};
pub use version::Age;
use version::Version;
pub use watch_slots::Muted;

use crate::error::{Error, Result};
use crate::log;
use crate::precision::Precision;
use crate::process::Once;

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

/// The handles that stand for no object.
struct Constants {
    vector_none: usize,
    vector_active: usize,
    basis_none: usize,
    restriction_none: usize,
    /// Those that ask for no request to be stored.
    requests: [usize; 2],
}

impl Constants {
    fn contains(&self, address: usize) -> bool {
        [self.vector_none, self.vector_active, self.basis_none, self.restriction_none].contains(&address)
    }
}

/// The libCEED that we serve.
pub struct Host {
    located: &'static Located,
    api: api::Api,
    operator_api: Result<OperatorApi>,
    slots: Once<Result<Slots>>,
    raise: api::RaiseFn,
    set_callback: api::SetCallbackFn,
    set_value: usize,
    store_error: usize,
    constants: Constants,
    version: Version,
    counts_references: Once<bool>,
    verdict: Once<Result<()>>,
    pub precision: Precision,
    pub gen_backend: GenBackend,
}

impl Host {
    /// Fails if libCEED lacks something that we need. It creates no Ceed, so the hooks may call it.
    pub fn get() -> Result<&'static Self> {
        static HOST: Once<Host> = Once::new();
        HOST.get_or_try_init(|| {
            let located = Located::get()?;
            let find = |name| located.address(name).ok_or_else(|| lacks(name));
            let mut scalar_type = 0;
            // SAFETY: the declarations are those of libCEED's headers, and libCEED stays loaded.
            // The constants are variables that hold a handle.
            unsafe {
                let api = api::Api::bind(|name| located.address(name)).map_err(lacks)?;
                check((api.CeedGetScalarType)(&mut scalar_type))?;
                let version = Version::read(&api)?;
                let constant = |name| find(name).map(|variable| *variable.cast::<usize>());
                Ok(Self {
                    raise: std::mem::transmute::<*mut c_void, api::RaiseFn>(find("CeedErrorImpl")?),
                    set_callback: api
                        .CeedSetBackendFunctionImpl
                        .or(api.CeedSetBackendFunction)
                        .ok_or_else(|| lacks("CeedSetBackendFunction"))?,
                    set_value: find("CeedVectorSetValue")? as usize,
                    store_error: find("CeedErrorStore")? as usize,
                    constants: Constants {
                        vector_none: constant("CEED_VECTOR_NONE")?,
                        vector_active: constant("CEED_VECTOR_ACTIVE")?,
                        basis_none: constant("CEED_BASIS_NONE")?,
                        restriction_none: constant("CEED_ELEMRESTRICTION_NONE")?,
                        requests: [constant("CEED_REQUEST_IMMEDIATE")?, constant("CEED_REQUEST_ORDERED")?],
                    },
                    operator_api: OperatorApi::bind(|name| located.address(name)).map_err(lacks),
                    slots: Once::new(),
                    counts_references: Once::new(),
                    verdict: Once::new(),
                    precision: match scalar_type {
                        0 => Precision::Single,
                        1 => Precision::Double,
                        _ => {
                            return Err(Error::Unsupported(format!(
                                "this libCEED has the unknown scalar type {scalar_type}"
                            )));
                        }
                    },
                    gen_backend: if version.is_release_0_12() {
                        GenBackend::ReadsFrozenLayout
                    // A static link may drop the function for the git version. The other came a month later.
                    } else if version.git.is_some() || located.address("CeedClearWorkVectors").is_some() {
                        GenBackend::ChecksResource
                    } else {
                        GenBackend::ReadsUnknownLayout
                    },
                    version,
                    located,
                    api,
                })
            }
        })
    }

    /// Succeeds at once for a libCEED that we have tested. Any other is checked once, which creates a Ceed.
    pub fn passes_self_test(&'static self) -> Result<()> {
        let test = || {
            let (start, version) = (Instant::now(), &self.version);
            self_test::run(self).map_err(|error| {
                Error::Unsupported(format!(
                    "libCEED {version} fails our self-test and needs a newer ferroceed ({error})"
                ))
            })?;
            log::info(&format!("libCEED {version} is new to us, and passed the self-test in {:.1?}", start.elapsed()));
            Ok(())
        };
        if self.version.is_tested() { Ok(()) } else { self.verdict.get_or_init(test).clone() }
    }

    /// Fails if libCEED lacks something that fused operators need.
    pub fn operator_api(&'static self) -> Result<&'static OperatorApi> {
        self.operator_api.as_ref().map_err(Error::clone)
    }

    /// The first call creates a Ceed.
    pub fn slots(&'static self) -> Result<&'static Slots> {
        let probe = || {
            let has_points = self.operator_api()?.CeedOperatorAtPointsGetPoints.is_some();
            let owned = Owned::init(self, "/cpu/self/ref/serial")?;
            let ceed = owned.borrow();
            ceed.store_errors()?;
            Slots::probe(ceed, has_points).map_err(|error| ceed.explain(error))
        };
        self.slots.get_or_init(probe).as_ref().map_err(Error::clone)
    }

    pub fn version(&self) -> &Version {
        &self.version
    }

    /// Its version and features, for the log.
    pub fn describe(&'static self) -> Result<String> {
        let has = |feature| if feature { "yes" } else { "no" };
        Ok(format!(
            "libCEED {} {}; scalars: {}; ApplyAdd and batched AtPoints: {}; counted references: {}; gen checks bases: {}",
            self.version,
            self.located.place(),
            self.precision.c_type(),
            has(self.has_apply_add()),
            has(self.counts_references()?),
            has(self.gen_backend == GenBackend::ChecksResource),
        ))
    }

    /// Whether bases have `ApplyAdd`. Such hosts also apply many elements at points in one call, and
    /// their GPU operators handle div and curl.
    pub fn has_apply_add(&self) -> bool {
        self.api.CeedBasisApplyAdd.is_some()
    }

    /// Whether getters and `CeedSetDelegate` add a reference. No symbol tells, so this releases a
    /// getter's result and sees whether that destroys the Ceed.
    pub fn counts_references(&'static self) -> Result<bool> {
        thread_local!(static DESTROYED: Cell<bool> = const { Cell::new(false) });
        extern "C" fn note_destroyed(_: RawCeed) -> c_int {
            DESTROYED.set(true);
            0
        }
        let probe = || {
            let ceed = Owned::init(self, "/cpu/self/ref/serial")?;
            let mut parent = RawCeed::NULL;
            DESTROYED.set(false);
            // SAFETY: the callback has `Destroy`'s type. If the Ceed goes, it is not touched again.
            unsafe {
                ceed.borrow().set_callback(c"Destroy", note_destroyed as *const c_void)?;
                check((self.api.CeedGetParent)(ceed.borrow().raw(), &mut parent))?;
                check((self.api.CeedDestroy)(&mut parent))?;
            }
            let is_gone = DESTROYED.get();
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
    pub unsafe fn read_scalars(&self, array: Scalars, length: usize) -> Result<Option<Vec<f64>>> {
        // SAFETY: the caller vouches for the length.
        let bytes = || unsafe { std::slice::from_raw_parts(array.cast(), length * self.precision.bytes()) };
        (!array.is_null()).then(|| self.precision.try_decode(bytes())).transpose()
    }
}

fn lacks(name: &str) -> Error {
    Error::Unsupported(format!("this libCEED lacks {name}"))
}

/// A status from libCEED, as a result.
pub fn check(status: c_int) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::Host(status)) }
}
