//! Which GPU a call goes to. HIP has no contexts to speak of, only each thread's current device.

use std::ffi::c_int;

use super::api::{Api, call};
use super::constants::Attribute;
use crate::error::{Error, Result, ensure};

/// Starts the runtime, and fails if it sees no device.
pub(super) fn count_devices() -> Result<u32> {
    let (api, mut count) = (Api::get()?, 0);
    let no_gpu = |why: &dyn std::fmt::Display| Error::Backend(format!("no AMD GPU can be used: {why}"));
    // SAFETY: `count` is a valid place to write.
    unsafe { call!(api, hipGetDeviceCount(&mut count)) }.map_err(|error| no_gpu(&error))?;
    if count <= 0 {
        return Err(no_gpu(&"the HIP runtime sees none"));
    }
    Ok(count as u32)
}

/// Starts the runtime, and checks that it has the device.
pub fn check_device(device_id: Option<u32>) -> Result<()> {
    let (id, count) = (device_id.unwrap_or(0), count_devices()?);
    ensure!(id < count, Incompatible, "device_id={id} is out of range: the HIP runtime sees {count} device(s)");
    Ok(())
}

/// The device that ref works on.
#[derive(Clone, Copy)]
pub(super) struct Gpu {
    pub api: &'static Api,
    pub id: c_int,
}

impl Gpu {
    /// The device named, or else the current one.
    pub fn adopt(device_id: Option<u32>) -> Result<Self> {
        check_device(device_id)?;
        let api = Api::get()?;
        Ok(Self { api, id: device_id.map_or_else(|| current(api), |id| Ok(id as c_int))? })
    }

    pub fn attribute(self, attribute: Attribute) -> Result<usize> {
        let mut value = 0;
        // SAFETY: `value` is a valid place to write.
        unsafe { call!(self.api, hipDeviceGetAttribute(&mut value, attribute as c_int, self.id))? };
        Ok(value.max(0) as usize)
    }

    /// Runs `work` on this device. The caller's own stays current afterwards.
    pub fn run<T>(self, work: impl FnOnce(&Api) -> Result<T>) -> Result<T> {
        struct Restore(Gpu);
        impl Drop for Restore {
            fn drop(&mut self) {
                let _ = self.0.make_current();
            }
        }
        let before = Self { id: current(self.api)?, ..self };
        let _restore = (before.id != self.id).then(|| self.make_current().map(|()| Restore(before))).transpose()?;
        work(self.api)
    }

    fn make_current(self) -> Result<()> {
        // SAFETY: the call takes no pointer.
        unsafe { call!(self.api, hipSetDevice(self.id)) }
    }
}

fn current(api: &Api) -> Result<c_int> {
    let mut id = 0;
    // SAFETY: `id` is a valid place to write.
    unsafe { call!(api, hipGetDevice(&mut id)) }.map(|()| id)
}
