//! The part of libCEED's C interface that only fused operators need.

use std::ffi::{c_char, c_int, c_void};

use super::api::{
    CeedInt, RawBasis, RawCeed, RawOperator, RawQFunction, RawRestriction, RawVector, Scalars, linkable_table,
};

/// A `CeedOperatorField`, a `CeedQFunctionField` or a `CeedQFunctionContext`, which its owner keeps alive.
pub type Part = *mut c_void;
/// libCEED's `CeedRequest *`.
pub type Request = *mut *mut c_void;
/// An array of a restriction, on the host or the device.
pub type Table = *const c_void;
pub type Texts = *const *const c_char;

/// An operator's `Apply` or `ApplyAdd`.
pub type ApplyFn = unsafe extern "C-unwind" fn(RawOperator, RawVector, RawVector, Request) -> c_int;
/// An operator's `LinearAssembleQFunction`.
pub type AssembleFn = unsafe extern "C-unwind" fn(RawOperator, *mut RawVector, *mut RawRestriction, Request) -> c_int;

linkable_table! {
    pub struct OperatorApi {
        fn CeedOperatorApply(RawOperator, RawVector, RawVector, Request) -> c_int;
        fn CeedOperatorApplyAdd(RawOperator, RawVector, RawVector, Request) -> c_int;
        fn CeedOperatorLinearAssembleQFunction(RawOperator, *mut RawVector, *mut RawRestriction, Request) -> c_int;
        fn CeedOperatorLinearAssembleQFunctionBuildOrUpdate(RawOperator, *mut RawVector, *mut RawRestriction, Request) -> c_int;
        fn CeedOperatorGetCeed(RawOperator, *mut RawCeed) -> c_int;
        fn CeedOperatorGetQFunction(RawOperator, *mut RawQFunction) -> c_int;
        fn CeedOperatorGetNumElements(RawOperator, *mut CeedInt) -> c_int;
        fn CeedOperatorGetFields(RawOperator, *mut CeedInt, *mut *const Part, *mut CeedInt, *mut *const Part) -> c_int;
        fn CeedOperatorFieldGetElemRestriction(Part, *mut RawRestriction) -> c_int;
        fn CeedOperatorFieldGetBasis(Part, *mut RawBasis) -> c_int;
        fn CeedOperatorFieldGetVector(Part, *mut RawVector) -> c_int;
        fn CeedQFunctionGetCeed(RawQFunction, *mut RawCeed) -> c_int;
        fn CeedQFunctionGetFields(RawQFunction, *mut CeedInt, *mut *const Part, *mut CeedInt, *mut *const Part) -> c_int;
        fn CeedQFunctionFieldGetSize(Part, *mut CeedInt) -> c_int;
        fn CeedQFunctionFieldGetEvalMode(Part, *mut c_int) -> c_int;
        fn CeedQFunctionGetKernelName(RawQFunction, *mut *const c_char) -> c_int;
        fn CeedQFunctionGetSourcePath(RawQFunction, *mut *const c_char) -> c_int;
        fn CeedQFunctionGetUserFunction(RawQFunction, *mut usize) -> c_int;
        fn CeedQFunctionGetVectorLength(RawQFunction, *mut CeedInt) -> c_int;
        fn CeedQFunctionIsIdentity(RawQFunction, *mut bool) -> c_int;
        fn CeedQFunctionGetInnerContext(RawQFunction, *mut Part) -> c_int;
        fn CeedQFunctionGetContextData(RawQFunction, c_int, *mut *mut c_void) -> c_int;
        fn CeedQFunctionRestoreContextData(RawQFunction, *mut *mut c_void) -> c_int;
        fn CeedQFunctionGetInnerContextData(RawQFunction, c_int, *mut *mut c_void) -> c_int;
        fn CeedQFunctionRestoreInnerContextData(RawQFunction, *mut *mut c_void) -> c_int;
        fn CeedQFunctionContextHasValidData(Part, *mut bool) -> c_int;
        fn CeedQFunctionContextGetState(Part, *mut u64) -> c_int;
        fn CeedElemRestrictionGetType(RawRestriction, *mut c_int) -> c_int;
        fn CeedElemRestrictionGetNumElements(RawRestriction, *mut CeedInt) -> c_int;
        fn CeedElemRestrictionGetElementSize(RawRestriction, *mut CeedInt) -> c_int;
        fn CeedElemRestrictionGetNumComponents(RawRestriction, *mut CeedInt) -> c_int;
        fn CeedElemRestrictionGetCompStride(RawRestriction, *mut CeedInt) -> c_int;
        fn CeedElemRestrictionGetBlockSize(RawRestriction, *mut CeedInt) -> c_int;
        fn CeedElemRestrictionGetLVectorSize(RawRestriction, *mut isize) -> c_int;
        fn CeedElemRestrictionHasBackendStrides(RawRestriction, *mut bool) -> c_int;
        fn CeedElemRestrictionGetStrides(RawRestriction, *mut [CeedInt; 3]) -> c_int;
        fn CeedElemRestrictionGetELayout(RawRestriction, *mut [CeedInt; 3]) -> c_int;
        fn CeedElemRestrictionGetOffsets(RawRestriction, c_int, *mut Table) -> c_int;
        fn CeedElemRestrictionRestoreOffsets(RawRestriction, *mut Table) -> c_int;
        fn CeedElemRestrictionGetOrientations(RawRestriction, c_int, *mut Table) -> c_int;
        fn CeedElemRestrictionRestoreOrientations(RawRestriction, *mut Table) -> c_int;
        fn CeedElemRestrictionGetCurlOrientations(RawRestriction, c_int, *mut Table) -> c_int;
        fn CeedElemRestrictionRestoreCurlOrientations(RawRestriction, *mut Table) -> c_int;
        fn CeedBasisIsTensor(RawBasis, *mut bool) -> c_int;
        fn CeedBasisGetFESpace(RawBasis, *mut c_int) -> c_int;
        fn CeedBasisGetDimension(RawBasis, *mut CeedInt) -> c_int;
        fn CeedBasisGetNumNodes(RawBasis, *mut CeedInt) -> c_int;
        fn CeedBasisGetNumNodes1D(RawBasis, *mut CeedInt) -> c_int;
        fn CeedBasisGetNumQuadraturePoints(RawBasis, *mut CeedInt) -> c_int;
        fn CeedBasisGetNumQuadraturePoints1D(RawBasis, *mut CeedInt) -> c_int;
        fn CeedBasisGetQRef(RawBasis, *mut Scalars) -> c_int;
        fn CeedBasisGetQWeights(RawBasis, *mut Scalars) -> c_int;
        optional fn CeedElemRestrictionGetLLayout(RawRestriction, *mut [CeedInt; 3]) -> c_int;
        optional fn CeedElemRestrictionGetNumPoints(RawRestriction, *mut CeedInt) -> c_int;
        optional fn CeedOperatorAtPointsGetPoints(RawOperator, *mut RawRestriction, *mut RawVector) -> c_int;
        optional fn CeedOperatorCompositeGetNumSub(RawOperator, *mut CeedInt) -> c_int;
        optional fn CeedOperatorCompositeGetSubList(RawOperator, *mut *const RawOperator) -> c_int;
        optional fn CeedCompositeOperatorGetNumSub(RawOperator, *mut CeedInt) -> c_int;
        optional fn CeedCompositeOperatorGetSubList(RawOperator, *mut *const RawOperator) -> c_int;
        optional fn CeedGetIsClang(RawCeed, *mut bool) -> c_int;
        optional fn CeedGetJitSourceRoots(RawCeed, *mut CeedInt, *mut Texts) -> c_int;
        optional fn CeedRestoreJitSourceRoots(RawCeed, *mut Texts) -> c_int;
        optional fn CeedGetJitDefines(RawCeed, *mut CeedInt, *mut Texts) -> c_int;
        optional fn CeedRestoreJitDefines(RawCeed, *mut Texts) -> c_int;
        optional fn CeedGetJitAbsolutePath(RawCeed, *const c_char, *mut *mut c_char) -> c_int;
        optional fn CeedLoadSourceToBuffer(RawCeed, *const c_char, *mut *mut c_char) -> c_int;
        optional fn CeedQFunctionLoadSourceToBuffer(RawQFunction, *mut *mut c_char) -> c_int;
    }
}
