//! The part of the HIP runtime that we call. It is the same in ROCm 5, 6 and 7, but for the properties.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use super::constants::{ERROR_OUT_OF_MEMORY, NAME_OFFSET, OLD_NAME_OFFSET};
use crate::error::{Error, Result};
use crate::library::function_table;
use crate::process::Once;

/// A module, a function, a stream or an event.
pub(super) type Handle = *mut c_void;

function_table! {
    pub(super) struct Api {
        fn hipGetErrorString(c_int) -> *const c_char;
        fn hipGetLastError() -> c_int;
        fn hipPeekAtLastError() -> c_int;
        fn hipGetDeviceCount(*mut c_int) -> c_int;
        fn hipGetDevice(*mut c_int) -> c_int;
        fn hipSetDevice(c_int) -> c_int;
        fn hipDeviceGetAttribute(*mut c_int, c_int, c_int) -> c_int;
        fn hipStreamSynchronize(Handle) -> c_int;
        fn hipMalloc(*mut *mut c_void, usize) -> c_int;
        fn hipFree(*mut c_void) -> c_int;
        fn hipHostMalloc(*mut *mut c_void, usize, c_uint) -> c_int;
        fn hipHostFree(*mut c_void) -> c_int;
        fn hipMemcpy(*mut c_void, *const c_void, usize, c_int) -> c_int;
        fn hipMemcpyAsync(*mut c_void, *const c_void, usize, c_int, Handle) -> c_int;
        fn hipEventCreateWithFlags(*mut Handle, c_uint) -> c_int;
        fn hipEventRecord(Handle, Handle) -> c_int;
        fn hipEventSynchronize(Handle) -> c_int;
        fn hipEventQuery(Handle) -> c_int;
        fn hipEventElapsedTime(*mut f32, Handle, Handle) -> c_int;
        fn hipEventDestroy(Handle) -> c_int;
        fn hipModuleLoadData(*mut Handle, *const c_void) -> c_int;
        fn hipModuleUnload(Handle) -> c_int;
        fn hipModuleGetFunction(*mut Handle, Handle, *const c_char) -> c_int;
        fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, Handle, c_int, usize) -> c_int;
        fn hipModuleLaunchKernel(
            Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
        ) -> c_int;
        optional fn hipFuncGetAttribute(*mut c_int, c_int, Handle) -> c_int;
        optional fn hipGetDeviceProperties(*mut c_void, c_int) -> c_int;
        optional fn hipGetDevicePropertiesR0600(*mut c_void, c_int) -> c_int;
    }
}

/// Calls the runtime, and names the call if it fails. It must stand in an `unsafe` block.
macro_rules! call {
    ($api:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $api.check(stringify!($function), ($api.$function)($($argument),*))
    };
}
pub(super) use call;

impl Api {
    pub fn get() -> Result<&'static Self> {
        static API: Once<Api> = Once::new();
        API.get_or_try_init(|| {
            // SAFETY: the declarations are those of hip_runtime_api.h, and the runtime stays loaded.
            unsafe { Self::bind(Self::finder()?) }
                .map_err(|name| Error::Backend(format!("the HIP runtime is too old: it lacks {name}")))
        })
    }

    #[cfg(feature = "hip-link")]
    fn finder() -> Result<impl Fn(&str) -> Option<*mut c_void>> {
        Ok(super::linked::address)
    }

    #[cfg(not(feature = "hip-link"))]
    fn finder() -> Result<impl Fn(&str) -> Option<*mut c_void>> {
        use crate::library;
        let runtime = library::open_vendor("libamdhip64", super::constants::VERSIONS)
            .map_err(|why| Error::Backend(format!("no HIP runtime: {why}")))?;
        let runtime = std::mem::ManuallyDrop::new(runtime);
        Ok(move |name: &str| library::address(&runtime, name))
    }

    pub fn check(&self, function: &str, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the runtime gives a static string for any status.
        let reason = unsafe {
            // The runtime remembers a failure, and the host would take it for its own.
            (self.hipGetLastError)();
            CStr::from_ptr((self.hipGetErrorString)(status)).to_string_lossy()
        };
        let kind = if status == ERROR_OUT_OF_MEMORY { Error::OutOfMemory } else { Error::Backend };
        Err(kind(format!("the HIP runtime failed in {function}: {reason} ({status})")))
    }

    /// A device's processor with its features, as in `gfx90a:sramecc+:xnack-`.
    pub fn target(&self, device: c_int) -> Result<String> {
        let (get, offset) = match (self.hipGetDevicePropertiesR0600, self.hipGetDeviceProperties) {
            (Some(get), _) => (get, NAME_OFFSET),
            (None, Some(get)) => (get, OLD_NAME_OFFSET),
            _ => return Err(Error::Backend("the HIP runtime has no hipGetDeviceProperties that we know".into())),
        };
        let mut properties = [0u64; 512];
        // SAFETY: the buffer is aligned, and larger than either struct: they have 792 and 1472 bytes.
        self.check("hipGetDeviceProperties", unsafe { get(properties.as_mut_ptr().cast(), device) })?;
        let name = CStr::from_bytes_until_nul(&bytemuck::bytes_of(&properties)[offset..]).unwrap_or_default();
        Ok(name.to_string_lossy().into_owned())
    }
}
