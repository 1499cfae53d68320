//! libCEED's C interface, as far as we use it.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::library::function_table;

/// libCEED's `Ceed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawCeed(pub *mut c_void);

/// libCEED's `CeedBasis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawBasis(pub *mut c_void);

/// libCEED's `CeedVector`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawVector(pub *mut c_void);

/// libCEED's `CeedElemRestriction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawRestriction(pub *mut c_void);

/// libCEED's `CeedQFunction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawQFunction(pub *mut c_void);

/// libCEED's `CeedOperator`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawOperator(pub *mut c_void);

/// libCEED's `CeedInt`.
pub type CeedInt = i32;
/// libCEED's `CeedTransposeMode`. Not a Rust enum, since C may pass any value.
pub type CeedTransposeMode = c_int;
/// libCEED's `CeedEvalMode`.
pub type CeedEvalMode = c_int;
/// An array of `CeedScalar`, whose type only the running host knows.
pub type Scalars = *const c_void;
/// A backend's entry in libCEED's table.
pub type InitFn = unsafe extern "C-unwind" fn(*const c_char, RawCeed) -> c_int;

function_table! {
    /// What the hooks forward to. Every libCEED has these.
    pub struct Registry {
        fn CeedInit(*const c_char, *mut RawCeed) -> c_int;
        fn CeedRegisterAll() -> c_int;
        fn CeedRegisterImpl(*const c_char, Option<InitFn>, c_uint) -> c_int;
    }
}

/// A `function_table!` whose functions the static archive can also find.
macro_rules! linkable_table {
    ($(#[$doc:meta])* pub struct $table:ident {
        $(fn $name:ident $arguments:tt -> $result:ty;)*
        $(optional fn $optional:ident $optional_arguments:tt -> $optional_result:ty;)*
    }) => {
        $crate::library::function_table! {
            $(#[$doc])* pub struct $table {
                $(fn $name $arguments -> $result;)*
                $(optional fn $optional $optional_arguments -> $optional_result;)*
            }
        }
        #[cfg(feature = "static")]
        super::weak::weak_symbols!(pub(super) fn linked_address: $($name)* $($optional)*);
    };
}
pub(super) use linkable_table;

linkable_table! {
    /// What a backend needs.
    pub struct Api {
        fn CeedGetVersion(*mut c_int, *mut c_int, *mut c_int, *mut bool) -> c_int;
        fn CeedGetScalarType(*mut c_int) -> c_int;
        fn CeedDestroy(*mut RawCeed) -> c_int;
        fn CeedReference(RawCeed) -> c_int;
        fn CeedGetResource(RawCeed, *mut *const c_char) -> c_int;
        fn CeedGetParent(RawCeed, *mut RawCeed) -> c_int;
        fn CeedSetDelegate(RawCeed, RawCeed) -> c_int;
        fn CeedSetObjectDelegate(RawCeed, RawCeed, *const c_char) -> c_int;
        fn CeedSetDeterministic(RawCeed, bool) -> c_int;
        fn CeedGetData(RawCeed, *mut *mut c_void) -> c_int;
        fn CeedSetData(RawCeed, *mut c_void) -> c_int;
        fn CeedSetErrorHandler(RawCeed, *const c_void) -> c_int;
        fn CeedGetErrorMessage(RawCeed, *mut *const c_char) -> c_int;
        fn CeedVectorCreate(RawCeed, isize, *mut RawVector) -> c_int;
        fn CeedVectorReference(RawVector) -> c_int;
        fn CeedVectorDestroy(*mut RawVector) -> c_int;
        fn CeedVectorGetLength(RawVector, *mut isize) -> c_int;
        fn CeedVectorGetState(RawVector, *mut u64) -> c_int;
        fn CeedVectorHasValidArray(RawVector, *mut bool) -> c_int;
        fn CeedVectorGetArray(RawVector, c_int, *mut *mut c_void) -> c_int;
        fn CeedVectorGetArrayRead(RawVector, c_int, *mut *mut c_void) -> c_int;
        fn CeedVectorGetArrayWrite(RawVector, c_int, *mut *mut c_void) -> c_int;
        fn CeedVectorRestoreArray(RawVector, *mut *mut c_void) -> c_int;
        fn CeedVectorRestoreArrayRead(RawVector, *mut *mut c_void) -> c_int;
        fn CeedBasisGetCeed(RawBasis, *mut RawCeed) -> c_int;
        fn CeedBasisGetData(RawBasis, *mut *mut c_void) -> c_int;
        fn CeedBasisSetData(RawBasis, *mut c_void) -> c_int;
        fn CeedBasisGetNumComponents(RawBasis, *mut CeedInt) -> c_int;
        fn CeedBasisGetTopology(RawBasis, *mut c_int) -> c_int;
        fn CeedBasisGetInterp(RawBasis, *mut Scalars) -> c_int;
        fn CeedBasisGetInterp1D(RawBasis, *mut Scalars) -> c_int;
        fn CeedBasisGetGrad(RawBasis, *mut Scalars) -> c_int;
        fn CeedBasisGetGrad1D(RawBasis, *mut Scalars) -> c_int;
        fn CeedBasisGetDiv(RawBasis, *mut Scalars) -> c_int;
        fn CeedBasisGetCurl(RawBasis, *mut Scalars) -> c_int;
        fn CeedBasisGetCollocatedGrad(RawBasis, *mut c_void) -> c_int;
        fn CeedBasisCreateTensorH1(RawCeed, CeedInt, CeedInt, CeedInt, CeedInt, Scalars, Scalars, Scalars, Scalars, *mut RawBasis) -> c_int;
        fn CeedBasisCreateH1(RawCeed, c_int, CeedInt, CeedInt, CeedInt, Scalars, Scalars, Scalars, Scalars, *mut RawBasis) -> c_int;
        fn CeedBasisCreateHdiv(RawCeed, c_int, CeedInt, CeedInt, CeedInt, Scalars, Scalars, Scalars, Scalars, *mut RawBasis) -> c_int;
        fn CeedBasisCreateHcurl(RawCeed, c_int, CeedInt, CeedInt, CeedInt, Scalars, Scalars, Scalars, Scalars, *mut RawBasis) -> c_int;
        fn CeedBasisReference(RawBasis) -> c_int;
        fn CeedBasisDestroy(*mut RawBasis) -> c_int;
        fn CeedBasisApply(RawBasis, CeedInt, c_int, c_int, RawVector, RawVector) -> c_int;
        fn CeedElemRestrictionReference(RawRestriction) -> c_int;
        fn CeedElemRestrictionDestroy(*mut RawRestriction) -> c_int;
        fn CeedQFunctionReference(RawQFunction) -> c_int;
        fn CeedQFunctionDestroy(*mut RawQFunction) -> c_int;
        fn CeedOperatorReference(RawOperator) -> c_int;
        fn CeedOperatorDestroy(*mut RawOperator) -> c_int;
        optional fn CeedGetGitVersion(*mut *const c_char) -> c_int;
        optional fn CeedBasisApplyAdd(RawBasis, CeedInt, c_int, c_int, RawVector, RawVector) -> c_int;
        optional fn CeedBasisApplyAtPoints(RawBasis, CeedInt, *const CeedInt, c_int, c_int, RawVector, RawVector, RawVector) -> c_int;
        optional fn CeedBasisApplyAddAtPoints(RawBasis, CeedInt, *const CeedInt, c_int, c_int, RawVector, RawVector, RawVector) -> c_int;
        optional fn CeedSetBackendFunction(RawCeed, *const c_char, *mut c_void, *const c_char, *const c_void) -> c_int;
        optional fn CeedSetBackendFunctionImpl(RawCeed, *const c_char, *mut c_void, *const c_char, *const c_void) -> c_int;
    }
}

/// `CeedErrorImpl`.
pub type RaiseFn =
    unsafe extern "C-unwind" fn(RawCeed, *const c_char, c_int, *const c_char, c_int, *const c_char, ...) -> c_int;
/// `CeedSetBackendFunction`, under either name.
pub type SetCallbackFn =
    unsafe extern "C-unwind" fn(RawCeed, *const c_char, *mut c_void, *const c_char, *const c_void) -> c_int;
