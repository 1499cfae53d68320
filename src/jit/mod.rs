//! From a kernel's specification to a kernel that is ready to launch.

pub mod cache;
mod headers;
mod spec;
mod usage;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::time::Instant;

use cache::{DiskCache, Key};
pub use headers::HEADERS;
use once_cell::sync::{Lazy, OnceCell};
use parking_lot::Mutex;
pub use spec::{Family, Spec};
use usage::Usage;
pub use usage::{compile_count, launch_count, uncounted};

use crate::device::{Block, Compiler, Device, Kernel};
use crate::error::{Result, ensure};
use crate::{log, settings};

/// A device, with the kernels loaded on it.
pub struct Jit {
    device: Box<dyn Device>,
    compiler: OnceCell<Arc<dyn Compiler>>,
    loaded: Memo<(String, Block), Arc<Loaded>>,
    passed: Mutex<HashSet<(String, String)>>,
}

impl Jit {
    /// Loads and compiles nothing yet.
    pub fn new(device: Box<dyn Device>) -> Self {
        Self { device, compiler: OnceCell::new(), loaded: Memo::new(), passed: Mutex::default() }
    }

    /// The device.
    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    /// Whether the kernel has passed its self-check for this case, on this device.
    pub fn has_passed(&self, spec: &Spec, case: &str) -> bool {
        self.passed.lock().contains(&(spec.text(), case.to_owned()))
    }

    /// See [`Self::has_passed`].
    pub fn note_pass(&self, spec: &Spec, case: &str) {
        self.passed.lock().insert((spec.text(), case.to_owned()));
    }

    /// The kernel, compiled once a process and loaded once a device.
    pub fn kernel(&self, spec: &Spec) -> Result<Arc<Loaded>> {
        static CODE: Lazy<Memo<(String, String), Arc<Code>>> = Lazy::new(Memo::new);
        let text = spec.text();
        let loaded = self.loaded.get((text.clone(), spec.block), || {
            let compiler = self.compiler.get_or_try_init(|| self.device.compiler())?;
            let code = CODE.get((compiler.identity().to_owned(), text.clone()), || Code::obtain(&**compiler, spec))?;
            let kernel = self.device.load(&code.bytes, &spec.entry(), spec.block)?;
            Ok(Arc::new(Loaded { kernel, usage: code.usage.clone() }))
        })?;
        loaded.usage.count_request();
        Ok(loaded)
    }
}

/// A compiled kernel.
struct Code {
    bytes: Vec<u8>,
    usage: Arc<Usage>,
}

impl Code {
    fn obtain(compiler: &dyn Compiler, spec: &Spec) -> Result<Arc<Self>> {
        static DISK: Lazy<Option<DiskCache>> = Lazy::new(|| {
            let folder = settings::cache_folder();
            log::info(&folder.as_ref().map_or("disk cache: off".into(), |folder| format!("disk cache: {folder:?}")));
            folder.map(DiskCache::new)
        });
        log::info(&format!("compiler: {}", compiler.identity()));
        let (text, mut compile_time) = (spec.text(), None);
        let mut compile = || {
            let start = Instant::now();
            let compiled = compiler.compile(&text, HEADERS)?;
            compile_time = Some(start.elapsed());
            Ok(compiled.code)
        };
        let bytes = match &*DISK {
            Some(disk) => disk.get(&Key::new(compiler.identity(), &text, HEADERS), compile),
            None => compile(),
        }?;
        Ok(Arc::new(Self { bytes, usage: Usage::new(spec.entry(), compile_time) }))
    }
}

/// A kernel on its device.
pub struct Loaded {
    kernel: Box<dyn Kernel>,
    usage: Arc<Usage>,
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
        // Only the words in use are written: clearing 4 KB would show in the cost of a small apply.
        let mut room = [MaybeUninit::<u64>::uninit(); crate::device::Limits::ARGUMENT_BYTES / 8];
        let words = &mut room[..(head.len() + tail.len()).div_ceil(8)];
        words.fill(MaybeUninit::new(0));
        // SAFETY: these words have just been written.
        let args = unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast::<u8>(), size_of_val(words)) };
        args[..head.len()].copy_from_slice(head);
        args[head.len()..][..tail.len()].copy_from_slice(tail);
        // First, since an atomic would wait for the driver's writes to the device to drain.
        self.usage.count_call();
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.kernel.launch(blocks as u32, shared_bytes, args) }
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
