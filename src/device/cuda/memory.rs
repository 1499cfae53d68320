//! Device memory, and pinned memory to fill it from.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::CUevent_flags;

use super::context::{Context, call};
use crate::device::mirrored::{Event, Uploads};
use crate::device::{Address, Buffer};
use crate::error::Result;

pub(super) struct Allocation {
    context: Arc<Context>,
    address: Address,
}

impl Allocation {
    pub fn new(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        let mut address = 0;
        // SAFETY: `address` is a valid place to write.
        context.run(|| unsafe { call!(cuMemAlloc_v2(&mut address, bytes.max(1))) })?;
        Ok(Self { context: context.clone(), address })
    }

    pub fn holding(context: &Arc<Context>, contents: &[u8]) -> Result<Self> {
        let (allocation, from) = (Self::new(context, contents.len())?, contents.as_ptr().cast());
        // SAFETY: both sides have `contents.len()` bytes, and the source is read before this returns.
        context.run(|| unsafe { call!(cuMemcpyHtoD_v2(allocation.address, from, contents.len())) })?;
        Ok(allocation)
    }
}

impl Buffer for Allocation {
    fn address(&self) -> Address {
        self.address
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and is idle after the wait.
        let _ = self.context.run(|| unsafe {
            call!(cuStreamSynchronize(null_mut()))?;
            call!(cuMemFree_v2(self.address))
        });
    }
}

// SAFETY: the memory has the size asked for.
unsafe impl Uploads for Arc<Context> {
    fn pin(&self, bytes: usize) -> Result<*mut c_void> {
        let mut memory = null_mut();
        // SAFETY: it is a valid place to write.
        self.run(|| unsafe { call!(cuMemAllocHost_v2(&mut memory, bytes)) })?;
        Ok(memory)
    }

    unsafe fn unpin(&self, memory: *mut c_void) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|| unsafe { call!(cuMemFreeHost(memory)) })
    }

    fn create_event(&self) -> Result<Event> {
        let mut event = null_mut();
        // SAFETY: it is a valid place to write.
        self.run(|| unsafe { call!(cuEventCreate(&mut event, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32)) })?;
        Ok(event.cast())
    }

    unsafe fn wait_for(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|| unsafe { call!(cuEventSynchronize(event.cast())) })
    }

    unsafe fn destroy_event(&self, event: Event) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|| unsafe { call!(cuEventDestroy_v2(event.cast())) })
    }

    unsafe fn start_upload(&self, to: Address, from: *const c_void, bytes: usize, done: Event) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        self.run(|| unsafe {
            call!(cuMemcpyHtoDAsync_v2(to, from, bytes, null_mut()))?;
            call!(cuEventRecord(done.cast(), null_mut()))
        })
    }
}
