//! A module with its one function.

use std::ffi::{CString, c_int, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction, CUfunction_attribute, CUmodule};

use super::context::{Context, call};
use crate::device::{Block, Kernel, Limits};
use crate::error::{Error, Result};

pub(super) struct Function {
    context: Arc<Context>,
    module: CUmodule,
    handle: CUfunction,
    threads: u32,
    resident_blocks: usize,
    local_bytes: usize,
    /// Whether the code itself waits for earlier kernels, as kernels/portability.h has it do from sm_90.
    starts_early: bool,
}

// SAFETY: the driver lets any thread use a module.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Function {
    pub fn load(context: &Arc<Context>, code: &[u8], entry: &str, block: Block, limits: &Limits) -> Result<Self> {
        let entry = CString::new(entry).map_err(|error| Error::Backend(error.to_string()))?;
        context.run(|| {
            let mut module = null_mut();
            // SAFETY: the code is NVRTC's: a whole cubin, or PTX with its terminator.
            unsafe { call!(cuModuleLoadData(&mut module, code.as_ptr().cast())) }.map_err(Error::blame_kernel)?;
            let mut function = Self {
                context: context.clone(),
                module,
                handle: null_mut(),
                threads: block.threads as u32,
                resident_blocks: 0,
                local_bytes: 0,
                starts_early: false,
            };
            let [mut blocks, mut compiled_for, mut local_bytes]: [c_int; 3] = [0; 3];
            // SAFETY: the module is loaded, and every pointer is a valid place to write.
            unsafe {
                call!(cuModuleGetFunction(&mut function.handle, module, entry.as_ptr()))?;
                let most_shared = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                call!(cuFuncSetAttribute(function.handle, most_shared, block.shared_bytes as c_int))?;
                let architecture = CUfunction_attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION;
                call!(cuFuncGetAttribute(&mut compiled_for, architecture, function.handle))?;
                let stack = CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
                call!(cuFuncGetAttribute(&mut local_bytes, stack, function.handle))?;
                call!(cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &mut blocks,
                    function.handle,
                    block.threads as c_int,
                    block.shared_bytes
                ))?;
            }
            function.resident_blocks = blocks.max(1) as usize * limits.multiprocessors;
            function.local_bytes = local_bytes.max(0) as usize;
            function.starts_early = compiled_for >= 90;
            Ok(function)
        })
    }

    /// A programmatic dependent launch, which spares the host and the device half a microsecond each.
    unsafe fn launch_early(&self, blocks: u32, shared_bytes: usize, parameters: *mut *mut c_void) -> Result<()> {
        // SAFETY: the attribute is plain data, and the caller vouches for the rest.
        unsafe {
            let mut attribute: sys::CUlaunchAttribute = std::mem::zeroed();
            attribute.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            attribute.value.programmaticStreamSerializationAllowed = 1;
            let config = sys::CUlaunchConfig {
                gridDimX: blocks,
                gridDimY: 1,
                gridDimZ: 1,
                blockDimX: self.threads,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: shared_bytes as u32,
                hStream: null_mut(),
                attrs: &mut attribute,
                numAttrs: 1,
            };
            call!(cuLaunchKernelEx(&config, self.handle, parameters, null_mut()))
        }
    }
}

impl Kernel for Function {
    fn resident_blocks(&self) -> usize {
        self.resident_blocks
    }

    fn local_bytes(&self) -> usize {
        self.local_bytes
    }

    unsafe fn launch(&self, blocks: u32, shared_bytes: usize, args: &[u8]) -> Result<()> {
        let mut parameters = [args.as_ptr().cast::<c_void>().cast_mut()];
        // SAFETY: the caller vouches for the context and the arguments, which the driver copies before it returns.
        unsafe {
            if self.starts_early {
                return self.launch_early(blocks, shared_bytes, parameters.as_mut_ptr());
            }
            call!(cuLaunchKernel(
                self.handle,
                blocks,
                1,
                1,
                self.threads,
                1,
                1,
                shared_bytes as u32,
                null_mut(),
                parameters.as_mut_ptr(),
                null_mut()
            ))
        }
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and is idle after the wait. At exit the driver may be gone,
        // and then there is nothing to free.
        let _ = self.context.run(|| unsafe {
            call!(cuStreamSynchronize(null_mut()))?;
            call!(cuModuleUnload(self.module))
        });
    }
}
