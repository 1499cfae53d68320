//! From a kernel's specification to a kernel that is ready to launch.

pub mod cache;
mod code;
mod headers;
mod members;
mod memo;
mod record;
mod spec;

use std::collections::HashSet;
use std::mem::MaybeUninit;
use std::sync::{Arc, Weak};

use code::Code;
pub use headers::HEADERS;
pub use members::{Members, Nested};
use memo::Memo;
use parking_lot::Mutex;
use record::{KernelRecord, compiling};
pub use record::{compile_count, compile_time, launch_count, uncounted};
pub use spec::{Family, Spec};

use crate::device::{Block, Compiler, Device, Digest, Kernel, Scratch};
use crate::error::{Result, ensure};
use crate::process::Once;

/// A device, with the kernels loaded on it.
pub struct Jit {
    device: Box<dyn Device>,
    compiler: Once<Arc<dyn Compiler>>,
    loaded: Memo<(Digest, Block), Arc<Loaded>>,
    passed: Mutex<HashSet<(Digest, String)>>,
    scratch: Mutex<Weak<Scratch>>,
}

impl Jit {
    /// Loads and compiles nothing yet.
    pub fn new(device: Box<dyn Device>) -> Self {
        Self { device, compiler: Once::new(), loaded: Memo::new(), passed: Mutex::default(), scratch: Mutex::default() }
    }

    /// The device.
    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    /// The working space that this device's kernels share. It is freed when nobody holds it.
    pub fn scratch(&self) -> Arc<Scratch> {
        let mut known = self.scratch.lock();
        let scratch = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&scratch);
        scratch
    }

    /// Whether the kernel has passed its self-check for this case, on this device.
    pub fn has_passed(&self, spec: &Spec, case: &str) -> bool {
        self.passed.lock().contains(&(spec.source().digest(), case.to_owned()))
    }

    /// See [`Self::has_passed`].
    pub fn note_pass(&self, spec: &Spec, case: &str) {
        self.passed.lock().insert((spec.source().digest(), case.to_owned()));
    }

    /// The kernel, compiled once a process and loaded once a device.
    pub fn kernel(&self, spec: &Spec) -> Result<Arc<Loaded>> {
        let loaded = self.loaded.get((spec.source().digest(), spec.block), || {
            let code = compiling(|| Code::obtain(self.compiler()?, spec, || ()))?;
            let kernel = self.device.load(&code.bytes, &spec.entry(), spec.block)?;
            Ok(Arc::new(Loaded { kernel, record: code.record.clone() }))
        })?;
        loaded.record.count_request();
        Ok(loaded)
    }

    /// Gets a kernel's code ready. If that takes the compiler, spare cores meanwhile compile `companions`,
    /// which are likely to be wanted next.
    pub fn compile_with(
        &self,
        spec: &Spec,
        companions: impl Iterator<Item = impl FnOnce() -> Result<Spec> + Send>,
    ) -> Result<()> {
        let spare_cores = || std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        compiling(|| Code::obtain_with(self.compiler()?, spec, companions, spare_cores))
    }

    fn compiler(&self) -> Result<&dyn Compiler> {
        Ok(&**self.compiler.get_or_try_init(|| self.device.compiler())?)
    }
}

/// A kernel on its device.
pub struct Loaded {
    kernel: Box<dyn Kernel>,
    record: Arc<KernelRecord>,
}

impl Loaded {
    /// See [`Kernel::resident_blocks`].
    pub fn resident_blocks(&self) -> usize {
        self.kernel.resident_blocks()
    }

    /// See [`Kernel::local_bytes`].
    pub fn local_bytes(&self) -> usize {
        self.kernel.local_bytes()
    }

    /// Queues the kernel. Its `Args` are `head`, which changes with each call, and then `tail`.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub unsafe fn launch(&self, blocks: usize, shared_bytes: usize, head: &[u8], tail: &[u8]) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        ensure!(
            blocks <= i32::MAX as usize,
            Dimension,
            "the batch needs {blocks} blocks, more than one launch can hold"
        );
        // Only the words in use are written: clearing 4 KB would show in the cost of a small apply.
        let mut room = [MaybeUninit::<u64>::uninit(); crate::device::Limits::ARGUMENT_BYTES / 8];
        let words = &mut room[..(head.len() + tail.len()).div_ceil(8)];
        words.fill(MaybeUninit::new(0));
        // SAFETY: these words have just been written.
        let args = unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast::<u8>(), size_of_val(words)) };
        args[..head.len()].copy_from_slice(head);
        args[head.len()..][..tail.len()].copy_from_slice(tail);
        // First, since an atomic would wait for the driver's writes to the device to drain.
        self.record.count_call();
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.kernel.launch(blocks as u32, shared_bytes, args) }
    }
}
