//! A GPU on the CPU: the same plans and kernel text, built by the system's C++ compiler. It is for
//! trying, testing and debugging, not for speed.

mod compiler;
mod copies;
mod fiber;
mod files;
mod scheduler;
mod stack;
mod warp;

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;

pub use scheduler::Order;

use super::{Address, Block, Buffer, Compiler, Device, Kernel, Limits, MirroredBuffer};
use crate::error::{Result, ensure, try_filled};

/// An emulated device.
pub struct Emulator {
    limits: Limits,
    order: Order,
}

impl Emulator {
    /// A device with these limits, whose threads take their turns in this order.
    pub fn new(limits: Limits, order: Order) -> Self {
        let starts_blocks_in_order = limits.starts_blocks_in_order && order == Order::Forward;
        Self { limits: Limits { starts_blocks_in_order, ..limits }, order }
    }
}

impl Device for Emulator {
    fn name(&self) -> String {
        "the emulator".into()
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn is_proven(&self) -> bool {
        true
    }

    fn compiler(&self) -> Result<Arc<dyn Compiler>> {
        Ok(Arc::new(compiler::SystemCompiler::new(self.limits.warp_size)?))
    }

    fn load(&self, code: &[u8], entry: &str, block: Block) -> Result<Box<dyn Kernel>> {
        let fits = self.limits.blocks_that_fit(block, 1) > 0 && block.threads.is_multiple_of(self.limits.warp_size);
        ensure!(fits, Backend, "{entry} does not fit the emulated device: {block:?}");
        let module = files::Module::load(code)?;
        // SAFETY: FERROCEED_ENTRY in kernels/emulator.h gives both symbols these types.
        let (entry, args_bytes) = unsafe {
            (
                std::mem::transmute::<*mut c_void, fiber::Entry>(module.address(entry)?),
                *module.address("ferroceed_args_bytes")?.cast::<usize>(),
            )
        };
        Ok(Box::new(EmulatedKernel {
            entry,
            args_bytes,
            block,
            limits: self.limits.clone(),
            order: self.order,
            _module: module,
        }))
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>> {
        Ok(Box::new(Memory::poisoned(bytes)?))
    }

    fn upload(&self, contents: &[u8]) -> Result<Box<dyn Buffer>> {
        let mut memory = Memory::poisoned(contents.len())?;
        bytemuck::cast_slice_mut(&mut memory.words)[..contents.len()].copy_from_slice(contents);
        Ok(Box::new(memory))
    }

    fn upload_once(&self, mut contents: Vec<u8>) -> Result<Box<dyn Buffer>> {
        // Kernels may read whole words.
        let address = contents.as_mut_ptr() as Address;
        if !address.is_multiple_of(WORD as Address) || !contents.len().is_multiple_of(WORD) {
            return self.upload(&contents);
        }
        Ok(Box::new(Memory { words: contents, address }))
    }

    unsafe fn download(&self, from: Address, into: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the source, which is host memory here.
        into.copy_from_slice(unsafe { std::slice::from_raw_parts(from as *const u8, into.len()) });
        Ok(())
    }

    fn mirrored(&self, length: usize) -> Result<Box<dyn MirroredBuffer>> {
        Ok(Box::new(Integers(try_filled(length, 0)?)))
    }
}

struct EmulatedKernel {
    entry: fiber::Entry,
    args_bytes: usize,
    block: Block,
    limits: Limits,
    order: Order,
    _module: files::Module,
}

impl Kernel for EmulatedKernel {
    fn resident_blocks(&self) -> usize {
        self.limits.multiprocessors
    }

    unsafe fn launch(&self, blocks: u32, shared_bytes: usize, args: &[u8]) -> Result<()> {
        ensure!(
            args.len() == self.args_bytes,
            Backend,
            "a kernel takes {} bytes of arguments, not {}",
            self.args_bytes,
            args.len()
        );
        ensure!(
            shared_bytes <= self.block.shared_bytes,
            Backend,
            "a launch wants more shared memory than its kernel was loaded for"
        );
        // The scheduler keeps stacks for each thread, and glibc takes the loader's lock to note their destructor.
        thread_local!(static HAS_LAUNCHED: Cell<bool> = const { Cell::new(false) });
        if !HAS_LAUNCHED.get() {
            files::wait_for_loader()?;
            HAS_LAUNCHED.set(true);
        }
        let block = Block { shared_bytes, ..self.block };
        // SAFETY: the caller vouches for the arguments.
        unsafe { scheduler::run(self.entry, args.as_ptr(), blocks, block, self.limits.warp_size, self.order) }
    }
}

const WORD: usize = size_of::<u128>();

/// Memory that is aligned to a word.
struct Memory<T> {
    words: Vec<T>,
    address: Address,
}

impl Memory<u128> {
    /// It starts as NaN in either precision, so that a read before a write shows.
    fn poisoned(bytes: usize) -> Result<Self> {
        let mut words = try_filled(bytes.div_ceil(WORD), u128::MAX)?;
        Ok(Self { address: words.as_mut_ptr() as Address, words })
    }

    fn poison(&mut self) {
        self.words.fill(u128::MAX);
    }
}

impl<T: Send + Sync> Buffer for Memory<T> {
    fn address(&self) -> Address {
        self.address
    }
}

struct Integers(Vec<i32>);

impl Buffer for Integers {
    fn address(&self) -> Address {
        self.0.as_ptr() as Address
    }
}

impl MirroredBuffer for Integers {
    fn contents(&self) -> &[i32] {
        &self.0
    }

    fn write(&mut self, values: &[i32]) -> Result<()> {
        self.0[..values.len()].copy_from_slice(values);
        Ok(())
    }
}
