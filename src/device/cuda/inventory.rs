//! The machine's NVIDIA GPUs. It makes no context, which would take memory from the jobs on them.

use super::Nvrtc;
use super::context::{self, call};
use crate::device::Compiler;
use crate::error::Result;
use crate::library;

/// Each device's name, with its architecture.
pub fn devices() -> Result<Vec<(String, u32)>> {
    let describe = |id| {
        let mut device = 0;
        // SAFETY: it is a valid place to write.
        unsafe { call!(cuDeviceGet(&mut device, id))? };
        Ok((context::name(device)?, context::architecture(device)?))
    };
    (0..context::count_devices()?).map(describe).collect()
}

/// The identity of the compiler for an architecture.
pub fn compiler(architecture: u32) -> Result<String> {
    Ok(Nvrtc::new(architecture)?.identity().into())
}

/// The driver's file, and the newest CUDA that it runs.
pub fn driver() -> Option<String> {
    let (file, mut version) = (library::describe_file(&context::driver_file()?), 0);
    // SAFETY: `version` is a valid place to write.
    let is_known = unsafe { call!(cuDriverGetVersion(&mut version)) }.is_ok();
    Some(if is_known { format!("{file}, for CUDA {}.{}", version / 1000, version % 1000 / 10) } else { file })
}
