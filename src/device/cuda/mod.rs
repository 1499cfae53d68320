//! NVIDIA GPUs, through the driver API and NVRTC.

mod clock;
mod context;
mod driver;
pub(crate) mod inventory;
mod kernel;
mod memory;
mod nvrtc;

use std::sync::Arc;

pub use context::check_device;
use context::{Context, call};
use cudarc::driver::sys::CUdevice_attribute::*;
pub use nvrtc::Nvrtc;

use super::lap::EventLap;
use super::mirrored::Mirrored;
use super::{Address, Block, Buffer, Compiler, Device, Kernel, Lap, Limits, MirroredBuffer};
use crate::error::Result;

/// One GPU, in one context.
pub struct Cuda {
    context: Arc<Context>,
    architecture: u32,
    limits: Limits,
}

impl Cuda {
    /// Joins the context that is current, as ref has just done.
    pub fn open(device_id: Option<u32>) -> Result<Self> {
        let context = Context::adopt(device_id)?;
        let architecture = context::architecture(context.device)?;
        let limits = Limits {
            threads_per_multiprocessor: context.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            registers_per_multiprocessor: context.attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)?,
            shared_bytes_per_multiprocessor: context
                .attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
            shared_bytes_per_block: context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            cache_bytes: context.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
            widens_floats: has_fast_doubles(&context::name(context.device)?),
            ..Limits::nvidia(architecture, context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?)
        };
        Ok(Self { context: Arc::new(context), architecture, limits })
    }
}

/// Two sm_90 cards are sold with their FP64 units slowed down.
fn has_fast_doubles(name: &str) -> bool {
    !name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| matches!(word, "H20" | "H800"))
}

impl Device for Cuda {
    fn name(&self) -> String {
        format!("CUDA device {} (sm_{})", self.context.device, self.architecture)
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn is_proven(&self) -> bool {
        self.architecture == 90
    }

    fn while_current(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.context.run(work)
    }

    fn compiler(&self) -> Result<Arc<dyn Compiler>> {
        Ok(Arc::new(Nvrtc::new(self.architecture)?))
    }

    fn load(&self, code: &[u8], entry: &str, block: Block) -> Result<Box<dyn Kernel>> {
        Ok(Box::new(kernel::Function::load(&self.context, code, entry, block, &self.limits)?))
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>> {
        Ok(Box::new(memory::Allocation::new(&self.context, bytes)?))
    }

    fn upload(&self, contents: &[u8]) -> Result<Box<dyn Buffer>> {
        Ok(Box::new(memory::Allocation::holding(&self.context, contents)?))
    }

    unsafe fn download(&self, from: Address, into: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the source. The copy waits for the null stream.
        self.context.run(|| unsafe { call!(cuMemcpyDtoH_v2(into.as_mut_ptr().cast(), from, into.len())) })
    }

    fn mirrored(&self, length: usize) -> Result<Box<dyn MirroredBuffer>> {
        Ok(Box::new(Mirrored::new(self, self.context.clone(), length)?))
    }

    fn lap(&self) -> Result<Box<dyn Lap>> {
        EventLap::boxed(self.context.clone())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn cards_with_slow_doubles_are_told_from_their_namesakes() {
        let names = ["NVIDIA H20", "NVIDIA H20-3e", "NVIDIA H800 PCIe", "NVIDIA H200", "NVIDIA GH200 480GB"];
        assert_eq!(names.map(super::has_fast_doubles), [false, false, false, true, true]);
    }
}
