//! A code object with its one function.

use std::ffi::{CString, c_int, c_void};
use std::ptr::null_mut;

use super::api::{Handle, call};
use super::constants::FUNCTION_LOCAL_BYTES;
use super::gpu::Gpu;
use crate::device::{Block, Kernel, Limits};
use crate::error::{Error, Result, ensure};

pub(super) struct Module {
    gpu: Gpu,
    handle: Handle,
    function: Handle,
    threads: u32,
    resident_blocks: usize,
    local_bytes: c_int,
    /// HIP does not promise to copy it.
    _code: Vec<u8>,
}

// SAFETY: the runtime lets any thread use a module.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Sync for Module {}

impl Module {
    pub fn load(gpu: Gpu, code: &[u8], entry: &str, block: Block, limits: &Limits) -> Result<Self> {
        let entry = CString::new(entry).map_err(|error| Error::Backend(error.to_string()))?;
        let (code, threads) = (code.to_vec(), block.threads as u32);
        // SAFETY: the code is a whole object from hipRTC, and every pointer is a valid place to write.
        gpu.run(|api| unsafe {
            let (mut handle, mut blocks) = (null_mut(), 0);
            call!(api, hipModuleLoadData(&mut handle, code.as_ptr().cast())).map_err(Error::blame_kernel)?;
            let mut module =
                Self { gpu, handle, function: null_mut(), threads, resident_blocks: 0, local_bytes: 0, _code: code };
            call!(api, hipModuleGetFunction(&mut module.function, handle, entry.as_ptr()))
                .map_err(Error::blame_kernel)?;
            call!(
                api,
                hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
                    &mut blocks,
                    module.function,
                    threads as c_int,
                    block.shared_bytes
                )
            )
            .map_err(Error::blame_kernel)?;
            if let Some(get) = api.hipFuncGetAttribute {
                api.check("hipFuncGetAttribute", get(&mut module.local_bytes, FUNCTION_LOCAL_BYTES, module.function))
                    .map_err(Error::blame_kernel)?;
            }
            module.resident_blocks = blocks.max(1) as usize * limits.multiprocessors;
            Ok(module)
        })
    }
}

impl Kernel for Module {
    fn resident_blocks(&self) -> usize {
        self.resident_blocks
    }

    fn local_bytes(&self) -> usize {
        self.local_bytes.max(0) as usize
    }

    unsafe fn launch(&self, blocks: u32, shared_bytes: usize, args: &[u8]) -> Result<()> {
        let Self { function, threads, .. } = *self;
        // AMD's hardware counts a launch in threads, with 32 bits.
        ensure!(
            blocks.checked_mul(threads).is_some(),
            Dimension,
            "the batch needs {blocks} blocks of {threads} threads, more than one HIP launch can hold"
        );
        let (mut args, shared, stream) = (args.as_ptr().cast::<c_void>().cast_mut(), shared_bytes as u32, null_mut());
        // SAFETY: the caller vouches for the arguments, which the runtime copies before it returns.
        self.gpu.run(|api| unsafe {
            call!(
                api,
                hipModuleLaunchKernel(function, blocks, 1, 1, threads, 1, 1, shared, stream, &mut args, null_mut())
            )
        })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and is idle after the wait.
        let _ = self.gpu.run(|api| unsafe {
            call!(api, hipStreamSynchronize(null_mut()))?;
            call!(api, hipModuleUnload(self.handle))
        });
    }
}
