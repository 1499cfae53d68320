//! Device memory, and pinned memory to fill it from.

use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{CUevent, CUevent_flags};

use super::context::{Context, call};
use crate::device::{Address, Buffer, MirroredBuffer};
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

pub(super) struct Mirrored {
    device: Allocation,
    pinned: *mut i32,
    length: usize,
    uploaded: CUevent,
}

// SAFETY: the pinned memory is owned, and written only through `&mut self`.
unsafe impl Send for Mirrored {}
// SAFETY: as above.
unsafe impl Sync for Mirrored {}

impl Mirrored {
    pub fn new(context: &Arc<Context>, length: usize) -> Result<Self> {
        let bytes = length.max(1) * size_of::<i32>();
        let mut buffer =
            Self { device: Allocation::new(context, bytes)?, pinned: null_mut(), length, uploaded: null_mut() };
        // SAFETY: every pointer is a valid place to write, and the new memory holds `length` values.
        context.run(|| unsafe {
            call!(cuMemAllocHost_v2((&raw mut buffer.pinned).cast(), bytes))?;
            buffer.pinned.write_bytes(0, length);
            call!(cuEventCreate(&mut buffer.uploaded, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))
        })?;
        Ok(buffer)
    }
}

impl Buffer for Mirrored {
    fn address(&self) -> Address {
        self.device.address
    }
}

impl MirroredBuffer for Mirrored {
    fn contents(&self) -> &[i32] {
        // SAFETY: `new` filled this memory, and the device only reads it.
        unsafe { std::slice::from_raw_parts(self.pinned, self.length) }
    }

    fn write(&mut self, values: &[i32]) -> Result<()> {
        // SAFETY: the last upload has finished reading the pinned memory once its event is reached.
        self.device.context.run(|| unsafe {
            call!(cuEventSynchronize(self.uploaded))?;
            std::slice::from_raw_parts_mut(self.pinned, self.length)[..values.len()].copy_from_slice(values);
            call!(cuMemcpyHtoDAsync_v2(self.device.address, self.pinned.cast(), size_of_val(values), null_mut()))?;
            call!(cuEventRecord(self.uploaded, null_mut()))
        })
    }
}

impl Drop for Mirrored {
    fn drop(&mut self) {
        // SAFETY: both are ours, or null if `new` failed before making them.
        let _ = self.device.context.run(|| unsafe {
            if !self.uploaded.is_null() {
                call!(cuEventSynchronize(self.uploaded))?;
                call!(cuEventDestroy_v2(self.uploaded))?;
            }
            if self.pinned.is_null() { Ok(()) } else { call!(cuMemFreeHost(self.pinned.cast())) }
        });
    }
}
