//! The CUDA driver's status codes and contexts.

use std::ffi::{CStr, c_int, c_void};
use std::path::PathBuf;
use std::ptr::null_mut;

use cudarc::driver::sys::{CUcontext, CUdevice, CUdevice_attribute, CUresult};

use super::driver::Driver;
use crate::error::{Error, Result, ensure};
use crate::library;

/// Calls the driver, and names the call if it fails. It must stand in an `unsafe` block.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match $crate::device::cuda::driver::Driver::get() {
            Ok(driver) => {
                $crate::device::cuda::context::check(stringify!($function), driver.$function.map(|call| call($($argument),*)))
            }
            Err(error) => Err(error),
        }
    };
}
pub(super) use call;

/// There is no status if the driver lacks the function.
#[inline]
pub(super) fn check(function: &str, status: Option<CUresult>) -> Result<()> {
    if status == Some(CUresult::CUDA_SUCCESS) { Ok(()) } else { Err(describe(function, status)) }
}

#[cold]
fn describe(function: &str, status: Option<CUresult>) -> Error {
    let Some(status) = status else {
        return Error::Backend(format!("the CUDA driver is too old: it lacks {function}"));
    };
    if status == CUresult::CUDA_ERROR_STUB_LIBRARY {
        let file = driver_file().unwrap_or_default();
        return Error::Backend(format!(
            "no CUDA driver: {file:?} is the toolkit's stub; take its folder off LD_LIBRARY_PATH"
        ));
    }
    let mut text = std::ptr::null();
    // SAFETY: the driver gives a static string, or leaves the pointer null.
    let reason = unsafe {
        if let Some(describe) = Driver::get().ok().and_then(|driver| driver.cuGetErrorString) {
            describe(status, &mut text);
        }
        if text.is_null() { "unknown error".into() } else { CStr::from_ptr(text).to_string_lossy() }
    };
    let kind = if status == CUresult::CUDA_ERROR_OUT_OF_MEMORY { Error::OutOfMemory } else { Error::Backend };
    kind(format!("the CUDA driver failed in {function}: {reason} ({})", status as u32))
}

pub(super) fn driver_file() -> Option<PathBuf> {
    library::owner(Driver::get().ok()?.cuInit? as *const c_void)
}

/// Starts the driver.
pub(super) fn count_devices() -> Result<c_int> {
    let mut count: c_int = 0;
    // SAFETY: `count` is a valid place to write.
    unsafe {
        call!(cuInit(0))?;
        call!(cuDeviceGetCount(&mut count))?;
    }
    Ok(count)
}

/// Starts the driver, and checks that it has the device.
pub fn check_device(device_id: Option<u32>) -> Result<()> {
    let (id, count) = (device_id.unwrap_or(0), count_devices()?);
    ensure!(
        i64::from(id) < count.into(),
        Incompatible,
        "device_id={id} is out of range: the CUDA driver sees {count} device(s)"
    );
    Ok(())
}

fn attribute_of(device: CUdevice, attribute: CUdevice_attribute) -> Result<usize> {
    let mut value: c_int = 0;
    // SAFETY: `value` is a valid place to write.
    unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device))? };
    Ok(value.max(0) as usize)
}

/// A device's compute capability, such as 90.
pub(super) fn architecture(device: CUdevice) -> Result<u32> {
    let major = attribute_of(device, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    Ok((10 * major + attribute_of(device, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?) as u32)
}

/// The context that ref works in.
pub(super) struct Context {
    handle: CUcontext,
    pub device: CUdevice,
}

// SAFETY: the driver lets any thread use a context.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// The current context, or the device's primary one if none on that device is current.
    pub fn adopt(device_id: Option<u32>) -> Result<Self> {
        check_device(device_id)?;
        let (mut handle, mut device, mut current) = (null_mut(), 0, 0);
        // SAFETY: every pointer is a valid place to write.
        unsafe {
            call!(cuDeviceGet(&mut device, device_id.unwrap_or(0) as c_int))?;
            call!(cuCtxGetCurrent(&mut handle))?;
            if !handle.is_null()
                && call!(cuCtxGetDevice(&mut current)).is_ok()
                && (device_id.is_none() || current == device)
            {
                device = current;
                // A primary context can be current before it has started; retaining it starts it.
                if call!(cuCtxGetApiVersion(handle, &mut 0)).is_ok() {
                    return Ok(Self { handle, device });
                }
            }
            // Never released, like the runtime's own hold: ref's vectors may outlive us in it.
            call!(cuDevicePrimaryCtxRetain(&mut handle, device))?;
        }
        Ok(Self { handle, device })
    }

    pub fn attribute(&self, attribute: CUdevice_attribute) -> Result<usize> {
        attribute_of(self.device, attribute)
    }

    /// Runs `work` in this context. Another library's stays current afterwards.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        struct Pushed;
        impl Drop for Pushed {
            fn drop(&mut self) {
                // SAFETY: this undoes our own push.
                let _ = unsafe { call!(cuCtxPopCurrent_v2(&mut null_mut())) };
            }
        }
        let mut current = null_mut();
        // SAFETY: `current` is a valid place to write, and the context lives as long as ref's does.
        let _pushed = unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            if current == self.handle { None } else { Some(call!(cuCtxPushCurrent_v2(self.handle)).map(|()| Pushed)?) }
        };
        work()
    }
}

/// A device's name, such as "NVIDIA H200".
pub(super) fn name(device: CUdevice) -> Result<String> {
    let mut name = [0u8; 256];
    // SAFETY: it is a valid place to write, and its last byte is not offered.
    unsafe { call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))? };
    Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
}
