//! Device memory, and pinned memory to fill it from.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::api::{EVENT_DISABLE_TIMING, HOST_TO_DEVICE, Handle, call};
use super::gpu::Gpu;
use crate::device::{Address, Buffer, MirroredBuffer};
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

pub(super) struct Mirrored {
    on_device: Allocation,
    pinned: *mut [i32],
    upload_done: Handle,
}

// SAFETY: the pinned memory is owned, and written only through `&mut self`.
unsafe impl Send for Mirrored {}
// SAFETY: as above.
unsafe impl Sync for Mirrored {}

impl Mirrored {
    pub fn new(gpu: Gpu, length: usize) -> Result<Self> {
        let bytes = length.max(1) * size_of::<i32>();
        let (on_device, mut start) = (Allocation::new(gpu, bytes)?, null_mut());
        // SAFETY: every pointer is a valid place to write, and the new memory has `bytes` bytes.
        gpu.run(|api| unsafe {
            call!(api, hipHostMalloc(&mut start, bytes, 0))?;
            start.write_bytes(0, bytes);
            let pinned = std::ptr::slice_from_raw_parts_mut(start.cast(), length);
            let mut buffer = Self { on_device, pinned, upload_done: null_mut() };
            call!(api, hipEventCreateWithFlags(&mut buffer.upload_done, EVENT_DISABLE_TIMING)).map(|()| buffer)
        })
    }
}

impl Buffer for Mirrored {
    fn address(&self) -> Address {
        self.on_device.address
    }
}

impl MirroredBuffer for Mirrored {
    fn contents(&self) -> &[i32] {
        // SAFETY: `new` filled this memory, and the device only reads it.
        unsafe { &*self.pinned }
    }

    fn write(&mut self, values: &[i32]) -> Result<()> {
        let (to, bytes) = (self.on_device.start(), size_of_val(values));
        // SAFETY: the last upload has finished reading the pinned memory once its event is reached.
        self.on_device.gpu.run(|api| unsafe {
            call!(api, hipEventSynchronize(self.upload_done))?;
            (&mut *self.pinned)[..values.len()].copy_from_slice(values);
            call!(api, hipMemcpyAsync(to, self.pinned.cast(), bytes, HOST_TO_DEVICE, null_mut()))?;
            call!(api, hipEventRecord(self.upload_done, null_mut()))
        })
    }
}

impl Drop for Mirrored {
    fn drop(&mut self) {
        // SAFETY: both are ours, and idle after the wait. The event is null if `new` failed to make it.
        let _ = self.on_device.gpu.run(|api| unsafe {
            if !self.upload_done.is_null() {
                call!(api, hipEventSynchronize(self.upload_done))?;
                call!(api, hipEventDestroy(self.upload_done))?;
            }
            call!(api, hipHostFree(self.pinned.cast()))
        });
    }
}
