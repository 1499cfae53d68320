//! The HIP runtime bound at link time, for the `hip-link` feature.

use std::ffi::{c_int, c_void};

use hip_runtime_sys::{self as sys, hipDeviceAttribute_t as Attributes};

use super::constants::{self, Attribute};

// Our own declarations agree with the crate's, which were generated from AMD's headers.
const _: () = {
    assert!(constants::OLD_NAME_OFFSET == std::mem::offset_of!(sys::hipDeviceProp_t, gcnArchName));
    assert!(constants::ERROR_OUT_OF_MEMORY == sys::hipError_t::hipErrorOutOfMemory as c_int);
    assert!(constants::ERROR_NOT_READY == sys::hipError_t::hipErrorNotReady as c_int);
    assert!(constants::EVENT_DEFAULT == sys::hipEventDefault);
    assert!(constants::EVENT_DISABLE_TIMING == sys::hipEventDisableTiming);
    assert!(
        constants::FUNCTION_LOCAL_BYTES == sys::hipFunction_attribute::HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES as c_int
    );
    assert!(constants::HOST_TO_DEVICE == sys::hipMemcpyKind::hipMemcpyHostToDevice as c_int);
    assert!(constants::DEVICE_TO_HOST == sys::hipMemcpyKind::hipMemcpyDeviceToHost as c_int);
    assert!(Attribute::WarpSize as c_int == Attributes::hipDeviceAttributeWarpSize as c_int);
};

/// The crate knows only the old properties, which later runtimes still give under the old name.
pub(super) fn address(name: &str) -> Option<*mut c_void> {
    macro_rules! one_of {
        ($($function:ident)*) => {
            match name {
                $(stringify!($function) => Some(sys::$function as *mut c_void),)*
                _ => None,
            }
        };
    }
    one_of! {
        hipGetErrorString hipGetLastError hipGetDeviceCount hipGetDevice hipSetDevice hipDeviceGetAttribute
        hipGetDeviceProperties hipStreamSynchronize hipMalloc hipFree hipHostMalloc hipHostFree hipMemcpy
        hipMemcpyAsync hipEventCreateWithFlags hipEventRecord hipEventSynchronize hipEventDestroy
        hipModuleLoadData hipModuleUnload hipModuleGetFunction hipModuleLaunchKernel hipFuncGetAttribute
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessor hipPeekAtLastError hipEventQuery hipEventElapsedTime
    }
}
