//! AMD GPUs, through the HIP runtime and hipRTC.

mod api;
mod clock;
mod comgr;
mod constants;
mod gpu;
mod hiprtc;
pub(crate) mod inventory;
mod kernel;
#[cfg(feature = "hip-link")]
mod linked;
mod memory;
mod target;

use std::ffi::c_void;
use std::sync::Arc;

use api::call;
use constants::{Attribute, DEVICE_TO_HOST};
use gpu::Gpu;
pub use gpu::check_device;
pub use hiprtc::Hiprtc;
pub use target::Target;

use super::lap::EventLap;
use super::mirrored::Mirrored;
use super::{Address, Block, Buffer, Compiler, Device, Kernel, Lap, Limits, MirroredBuffer};
use crate::error::{Result, ensure};

/// One GPU.
pub struct Hip {
    gpu: Gpu,
    target: String,
    limits: Limits,
}

impl Hip {
    /// Joins the device that is current, as ref has just done.
    pub fn open(device_id: Option<u32>) -> Result<Self> {
        let gpu = Gpu::adopt(device_id)?;
        let target = gpu.api.target(gpu.id)?;
        let shared_bytes = gpu.attribute(Attribute::MaxSharedMemoryPerBlock)?;
        // The runtime's counts of registers and of a compute unit's LDS change meaning between releases.
        let limits = Limits {
            warp_size: gpu.attribute(Attribute::WarpSize)?,
            threads_per_multiprocessor: gpu.attribute(Attribute::MaxThreadsPerMultiprocessor)?,
            shared_bytes_per_multiprocessor: shared_bytes,
            shared_bytes_per_block: shared_bytes,
            ..Limits::amd(target::processor(&target), gpu.attribute(Attribute::MultiprocessorCount)?)
        };
        ensure!(
            matches!(limits.warp_size, 32 | 64) && limits.multiprocessors > 0,
            Backend,
            "the HIP runtime reports limits for {target:?} that no AMD GPU has: {limits:?}"
        );
        Ok(Self { gpu, target, limits })
    }
}

impl Device for Hip {
    fn name(&self) -> String {
        format!("HIP device {} ({})", self.gpu.id, self.target)
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn is_proven(&self) -> bool {
        false
    }

    fn while_current(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.gpu.run(|_| work())
    }

    fn compiler(&self) -> Result<Arc<dyn Compiler>> {
        Ok(Arc::new(Hiprtc::new(&Target::new(&self.target)?, self.limits.warp_size)?))
    }

    fn load(&self, code: &[u8], entry: &str, block: Block) -> Result<Box<dyn Kernel>> {
        Ok(Box::new(kernel::Module::load(self.gpu, code, entry, block, &self.limits)?))
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>> {
        Ok(Box::new(memory::Allocation::new(self.gpu, bytes)?))
    }

    fn upload(&self, contents: &[u8]) -> Result<Box<dyn Buffer>> {
        Ok(Box::new(memory::Allocation::holding(self.gpu, contents)?))
    }

    unsafe fn download(&self, from: Address, into: &mut [u8]) -> Result<()> {
        let (to, from) = (into.as_mut_ptr().cast(), from as *const c_void);
        // SAFETY: the caller vouches for the source. The copy waits for the null stream.
        self.gpu.run(|api| unsafe { call!(api, hipMemcpy(to, from, into.len(), DEVICE_TO_HOST)) })
    }

    fn mirrored(&self, length: usize) -> Result<Box<dyn MirroredBuffer>> {
        Ok(Box::new(Mirrored::new(self, self.gpu, length)?))
    }

    fn lap(&self) -> Result<Box<dyn Lap>> {
        EventLap::boxed(self.gpu)
    }
}
