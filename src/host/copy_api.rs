//! The part of libCEED's C interface that only the stopwatch and FERROCEED_VERIFY need.

use std::ffi::{c_char, c_int, c_void};

use super::api::{CeedInt, RawBasis, RawCeed, RawOperator, RawQFunction, RawRestriction, RawVector, linkable_table};
use super::operator_api::Part;
use super::{Host, lacks};
use crate::error::Result;
use crate::process::Once;

linkable_table! {
    pub struct CopyApi {
        fn CeedGetDelegate(RawCeed, *mut RawCeed) -> c_int;
        fn CeedGetObjectDelegate(RawCeed, *mut RawCeed, *const c_char) -> c_int;
        fn CeedGetOperatorFallbackCeed(RawCeed, *mut RawCeed) -> c_int;
        fn CeedAddJitSourceRoot(RawCeed, *const c_char) -> c_int;
        fn CeedVectorSetArray(RawVector, c_int, c_int, *mut c_void) -> c_int;
        fn CeedElemRestrictionGetCeed(RawRestriction, *mut RawCeed) -> c_int;
        fn CeedQFunctionCreateInterior(RawCeed, CeedInt, usize, *const c_char, *mut RawQFunction) -> c_int;
        fn CeedQFunctionAddInput(RawQFunction, *const c_char, CeedInt, c_int) -> c_int;
        fn CeedQFunctionAddOutput(RawQFunction, *const c_char, CeedInt, c_int) -> c_int;
        fn CeedQFunctionGetContext(RawQFunction, *mut Part) -> c_int;
        fn CeedQFunctionSetContext(RawQFunction, Part) -> c_int;
        fn CeedQFunctionContextCreate(RawCeed, *mut Part) -> c_int;
        fn CeedQFunctionContextDestroy(*mut Part) -> c_int;
        fn CeedQFunctionContextGetContextSize(Part, *mut usize) -> c_int;
        fn CeedQFunctionContextSetData(Part, c_int, c_int, usize, *const c_void) -> c_int;
        fn CeedQFunctionContextGetDataRead(Part, c_int, *mut *const c_void) -> c_int;
        fn CeedQFunctionContextRestoreDataRead(Part, *mut *const c_void) -> c_int;
        fn CeedOperatorCreate(RawCeed, RawQFunction, RawQFunction, RawQFunction, *mut RawOperator) -> c_int;
        fn CeedOperatorSetField(RawOperator, *const c_char, RawRestriction, RawBasis, RawVector) -> c_int;
        optional fn CeedSetOperatorFallbackCeed(RawCeed, RawCeed) -> c_int;
        optional fn CeedAddJitDefine(RawCeed, *const c_char) -> c_int;
        optional fn CeedOperatorCreateAtPoints(RawCeed, RawQFunction, RawQFunction, RawQFunction, *mut RawOperator) -> c_int;
        optional fn CeedOperatorAtPointsSetPoints(RawOperator, RawRestriction, RawVector) -> c_int;
    }
}

impl Host {
    pub(super) fn copy_api(&'static self) -> Result<&'static CopyApi> {
        static API: Once<CopyApi> = Once::new();
        // SAFETY: the declarations are those of libCEED's headers, and libCEED stays loaded.
        API.get_or_try_init(|| unsafe { CopyApi::bind(|name| self.located.address(name)) }.map_err(lacks))
    }
}
