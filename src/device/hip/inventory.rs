//! The machine's AMD GPUs.

use std::ffi::c_void;

use super::api::Api;
use super::{Hip, Hiprtc, Target, gpu};
use crate::device::Compiler;
use crate::error::Result;
use crate::library;

/// Each device's target, with the size of its wavefronts.
pub fn devices() -> Result<Vec<(String, usize)>> {
    let describe = |id| Hip::open(Some(id)).map(|device| (device.target, device.limits.warp_size));
    (0..gpu::count_devices()?).map(describe).collect()
}

/// The identity of the compiler for a target.
pub fn compiler(target: &str, warp_size: usize) -> Result<String> {
    Ok(Hiprtc::new(&Target::new(target)?, warp_size)?.identity().into())
}

/// The runtime's file, whose name has its release.
pub fn driver() -> Option<String> {
    Some(library::describe_file(&library::owner(Api::get().ok()?.hipMalloc as *const c_void)?))
}
