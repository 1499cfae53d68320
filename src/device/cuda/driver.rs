//! The CUDA driver's functions. cudarc's own loader would open `libcuda.so` first, which on many clusters is the
//! toolkit's stub.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;

// The bindings have only the successor, of the same type, which drivers before 12.8 lack.
use cudarc::driver::sys::{cuEventElapsedTime_v2 as cuEventElapsedTime, *};

use crate::error::{Error, Result};
use crate::library::{self, Library};
use crate::process::Once;

/// Any may be missing, so that an older driver fails only in a call that it lacks.
macro_rules! driver {
    ($($name:ident($($argument:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Driver {
            $(pub $name: Option<unsafe extern "C" fn($($argument),*) -> CUresult>,)*
        }

        // Each declaration agrees with cudarc's, which was generated from cuda.h.
        $(const _: unsafe fn($($argument),*) -> CUresult = $name;)*

        impl Driver {
            #[allow(clippy::missing_transmute_annotations)]
            fn bind(library: &Library) -> Self {
                // SAFETY: the types have been checked above.
                Self { $($name: library::address(library, stringify!($name)).map(|address| unsafe { std::mem::transmute(address) }),)* }
            }
        }
    };
}

driver! {
    cuCtxGetApiVersion(CUcontext, *mut c_uint);
    cuCtxGetCurrent(*mut CUcontext);
    cuCtxGetDevice(*mut CUdevice);
    cuCtxPopCurrent_v2(*mut CUcontext);
    cuCtxPushCurrent_v2(CUcontext);
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuDriverGetVersion(*mut c_int);
    cuEventCreate(*mut CUevent, c_uint);
    cuEventDestroy_v2(CUevent);
    cuEventElapsedTime(*mut f32, CUevent, CUevent);
    cuEventQuery(CUevent);
    cuEventRecord(CUevent, CUstream);
    cuEventSynchronize(CUevent);
    cuFuncGetAttribute(*mut c_int, CUfunction_attribute, CUfunction);
    cuFuncSetAttribute(CUfunction, CUfunction_attribute, c_int);
    cuGetErrorString(CUresult, *mut *const c_char);
    cuInit(c_uint);
    cuLaunchKernel(CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream, *mut *mut c_void, *mut *mut c_void);
    cuLaunchKernelEx(*const CUlaunchConfig, CUfunction, *mut *mut c_void, *mut *mut c_void);
    cuMemAllocHost_v2(*mut *mut c_void, usize);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemFreeHost(*mut c_void);
    cuMemFree_v2(CUdeviceptr);
    cuMemcpyDtoH_v2(*mut c_void, CUdeviceptr, usize);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemcpyHtoD_v2(CUdeviceptr, *const c_void, usize);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuModuleUnload(CUmodule);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, CUfunction, c_int, usize);
    cuStreamSynchronize(CUstream);
}

impl Driver {
    #[inline]
    pub fn get() -> Result<&'static Self> {
        static DRIVER: Once<Driver> = Once::new();
        DRIVER.get_or_try_init(|| {
            // SAFETY: the driver is made to be loaded at any time, and stays loaded.
            let library = unsafe { Library::new("libcuda.so.1") }
                .map_err(|error| Error::Backend(format!("no CUDA driver: {}", library::explain(&error))))?;
            Ok(Self::bind(&ManuallyDrop::new(library)))
        })
    }
}
