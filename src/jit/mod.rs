//! From a kernel's specification to a kernel that is ready to launch.

mod headers;
mod spec;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use headers::HEADERS;
use once_cell::sync::{Lazy, OnceCell};
use parking_lot::Mutex;
pub use spec::{Family, Spec};

use crate::device::{Block, Compiler, Device, Kernel};
use crate::error::{Result, ensure};

static COMPILES: AtomicU64 = AtomicU64::new(0);
static LAUNCHES: AtomicU64 = AtomicU64::new(0);

/// Kernels compiled by this process.
pub fn compile_count() -> u64 {
    COMPILES.load(Ordering::Relaxed)
}

/// Kernels launched by this process.
pub fn launch_count() -> u64 {
    LAUNCHES.load(Ordering::Relaxed)
}

/// A device, with the kernels loaded on it.
pub struct Jit {
    device: Box<dyn Device>,
    compiler: OnceCell<Arc<dyn Compiler>>,
    loaded: Memo<(String, Block), Arc<Loaded>>,
}

impl Jit {
    /// Loads and compiles nothing yet.
    pub fn new(device: Box<dyn Device>) -> Self {
        Self { device, compiler: OnceCell::new(), loaded: Memo::new() }
    }

    /// The device.
    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    /// The kernel, compiled once a process and loaded once a device.
    pub fn kernel(&self, spec: &Spec) -> Result<Arc<Loaded>> {
        static CODE: Lazy<Memo<(String, String), Arc<[u8]>>> = Lazy::new(Memo::new);
        let text = spec.text();
        self.loaded.get((text.clone(), spec.block), || {
            let compiler = self.compiler.get_or_try_init(|| self.device.compiler())?;
            let code = CODE.get((compiler.identity().to_owned(), text.clone()), || {
                let compiled = compiler.compile(&text, HEADERS)?;
                COMPILES.fetch_add(1, Ordering::Relaxed);
                Ok(compiled.code.into())
            })?;
            Ok(Arc::new(Loaded { kernel: self.device.load(&code, &spec.entry(), spec.block)? }))
        })
    }
}

/// A kernel on its device.
pub struct Loaded {
    kernel: Box<dyn Kernel>,
}

impl Loaded {
    /// See [`Kernel::resident_blocks`].
    pub fn resident_blocks(&self) -> usize {
        self.kernel.resident_blocks()
    }

    /// Queues the kernel. Its `Args` are `head`, which changes with each call, and then `tail`.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub unsafe fn launch(&self, blocks: usize, shared_bytes: usize, head: &[u8], tail: &[u8]) -> Result<()> {
        ensure!(
            blocks <= i32::MAX as usize,
            Dimension,
            "the batch needs {blocks} blocks, more than one launch can hold"
        );
        let mut words = [0u64; crate::device::Limits::ARGUMENT_BYTES / 8];
        let args: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        let length = head.len() + tail.len();
        args[..head.len()].copy_from_slice(head);
        args[head.len()..length].copy_from_slice(tail);
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.kernel.launch(blocks as u32, shared_bytes, &args[..length.next_multiple_of(8)])? };
        LAUNCHES.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}

/// Makes each value once, without holding up threads that want another.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceCell<V>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let cell = self.0.lock().entry(key).or_default().clone();
        cell.get_or_try_init(make).cloned()
    }
}
