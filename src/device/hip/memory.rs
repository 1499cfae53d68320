//! Device memory, and pinned memory to fill it from.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::api::call;
use super::constants::{EVENT_DISABLE_TIMING, HOST_TO_DEVICE};
use super::gpu::Gpu;
use crate::device::mirrored::{Event, Uploads};
use crate::device::{Address, Buffer};
use crate::error::Result;

pub(super) struct Allocation {
    gpu: Gpu,
    address: Address,
}

impl Allocation {
    pub fn new(gpu: Gpu, bytes: usize) -> Result<Self> {
        let mut start = null_mut();
        // SAFETY: `start` is a valid place to write.
        gpu.run(|api| unsafe { call!(api, hipMalloc(&mut start, bytes.max(1))) })?;
        Ok(Self { gpu, address: start as Address })
    }

    pub fn holding(gpu: Gpu, contents: &[u8]) -> Result<Self> {
        let (allocation, from) = (Self::new(gpu, contents.len())?, contents.as_ptr().cast());
        // SAFETY: both sides have `contents.len()` bytes, and the source is read before this returns.
        gpu.run(|api| unsafe { call!(api, hipMemcpy(allocation.start(), from, contents.len(), HOST_TO_DEVICE)) })?;
        Ok(allocation)
    }

    fn start(&self) -> *mut c_void {
        self.address as *mut c_void
    }
}

impl Buffer for Allocation {
    fn address(&self) -> Address {
        self.address
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and hipFree waits for the device.
        let _ = self.gpu.run(|api| unsafe { call!(api, hipFree(self.start())) });
    }
}

// SAFETY: the memory has the size asked for.
unsafe impl Uploads for Gpu {
    fn pin(&self, bytes: usize) -> Result<*mut c_void> {
        let mut memory = null_mut();
        // SAFETY: it is a valid place to write.
        self.run(|api| unsafe { call!(api, hipHostMalloc(&mut memory, bytes, 0)) })?;
        Ok(memory)
    }

    unsafe fn unpin(&self, memory: *mut c_void) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|api| unsafe { call!(api, hipHostFree(memory)) })
    }

    fn create_event(&self) -> Result<Event> {
        let mut event = null_mut();
        // SAFETY: it is a valid place to write.
        self.run(|api| unsafe { call!(api, hipEventCreateWithFlags(&mut event, EVENT_DISABLE_TIMING)) })?;
        Ok(event)
    }

    unsafe fn wait_for(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|api| unsafe { call!(api, hipEventSynchronize(event)) })
    }

    unsafe fn destroy_event(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|api| unsafe { call!(api, hipEventDestroy(event)) })
    }

    unsafe fn start_upload(&self, to: Address, from: *const c_void, bytes: usize, done: Event) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|api| unsafe {
            call!(api, hipMemcpyAsync(to as *mut c_void, from, bytes, HOST_TO_DEVICE, null_mut()))?;
            call!(api, hipEventRecord(done, null_mut()))
        })
    }
}
