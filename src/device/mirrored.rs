//! Device memory that is refilled through pinned memory, for any vendor.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{Address, Buffer, Device, MirroredBuffer};
use crate::error::Result;

/// A vendor's event.
pub(super) type Event = *mut c_void;

/// A vendor's calls for uploads that do not stall the device.
///
/// # Safety
/// `pin` must give writable memory of that size. Callers pass only what these calls gave, and has not been released.
pub(super) unsafe trait Uploads: Send + Sync {
    fn pin(&self, bytes: usize) -> Result<*mut c_void>;
    unsafe fn unpin(&self, memory: *mut c_void) -> Result<()>;
    fn create_event(&self) -> Result<Event>;
    unsafe fn wait_for(&self, event: Event) -> Result<()>;
    unsafe fn destroy_event(&self, event: Event) -> Result<()>;
    /// Queues the copy, and then the event.
    unsafe fn start_upload(&self, to: Address, from: *const c_void, bytes: usize, done: Event) -> Result<()>;
}

pub(super) struct Mirrored<Vendor: Uploads> {
    vendor: Vendor,
    on_device: Box<dyn Buffer>,
    pinned: *mut [i32],
    upload_done: Event,
}

// SAFETY: the pinned memory is owned, and written only through `&mut self`.
unsafe impl<Vendor: Uploads> Send for Mirrored<Vendor> {}
// SAFETY: as above.
unsafe impl<Vendor: Uploads> Sync for Mirrored<Vendor> {}

impl<Vendor: Uploads> Mirrored<Vendor> {
    pub fn new(device: &dyn Device, vendor: Vendor, length: usize) -> Result<Self> {
        let bytes = length.max(1) * size_of::<i32>();
        let (on_device, start) = (device.allocate(bytes)?, vendor.pin(bytes)?);
        // SAFETY: the new memory has that many bytes.
        unsafe { start.write_bytes(0, bytes) };
        let pinned = std::ptr::slice_from_raw_parts_mut(start.cast(), length);
        let mut buffer = Self { vendor, on_device, pinned, upload_done: null_mut() };
        buffer.upload_done = buffer.vendor.create_event()?;
        Ok(buffer)
    }

    fn release(&mut self) -> Result<()> {
        // SAFETY: both are ours, and idle after the wait. The event is null if `new` failed to make it.
        unsafe {
            if !self.upload_done.is_null() {
                self.vendor.wait_for(self.upload_done)?;
                self.vendor.destroy_event(self.upload_done)?;
            }
            self.vendor.unpin(self.pinned.cast())
        }
    }
}

impl<Vendor: Uploads> Buffer for Mirrored<Vendor> {
    fn address(&self) -> Address {
        self.on_device.address()
    }
}

impl<Vendor: Uploads> MirroredBuffer for Mirrored<Vendor> {
    fn contents(&self) -> &[i32] {
        // SAFETY: `new` filled this memory, and the device only reads it.
        unsafe { &*self.pinned }
    }

    fn write(&mut self, values: &[i32]) -> Result<()> {
        // SAFETY: the last upload has finished reading the pinned memory once its event is reached.
        unsafe {
            self.vendor.wait_for(self.upload_done)?;
            (&mut *self.pinned)[..values.len()].copy_from_slice(values);
            self.vendor.start_upload(self.address(), self.pinned.cast(), size_of_val(values), self.upload_done)
        }
    }
}

impl<Vendor: Uploads> Drop for Mirrored<Vendor> {
    fn drop(&mut self) {
        // At exit the driver may be gone, and then there is nothing to free.
        let _ = self.release();
    }
}
