//! Numbers from HIP's headers.

use std::ffi::{c_int, c_uint};

/// The sonames' versions, newest first.
pub(super) const VERSIONS: &[&str] = &["7", "6", "5"];

pub(super) const ERROR_OUT_OF_MEMORY: c_int = 2;
pub(super) const ERROR_NOT_READY: c_int = 600;
pub(super) const EVENT_DEFAULT: c_uint = 0;
pub(super) const EVENT_DISABLE_TIMING: c_uint = 2;
pub(super) const FUNCTION_LOCAL_BYTES: c_int = 3;
pub(super) const HOST_TO_DEVICE: c_int = 1;
pub(super) const DEVICE_TO_HOST: c_int = 2;

/// From `hipDeviceAttribute_t`.
#[derive(Clone, Copy)]
pub(super) enum Attribute {
    MaxThreadsPerMultiprocessor = 57,
    MultiprocessorCount = 63,
    MaxSharedMemoryPerBlock = 74,
    WarpSize = 87,
}

/// Where `hipDeviceProp_t` has `gcnArchName`: before ROCm 6, and since.
pub(super) const OLD_NAME_OFFSET: usize = 396;
pub(super) const NAME_OFFSET: usize = 1160;
