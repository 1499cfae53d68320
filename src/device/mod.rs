//! Where kernels run: one trait, and a module for each vendor. Nothing here knows of finite elements.
//!
//! All work goes to the null stream, as ref's does, so it is ordered with the host's own.

pub mod cuda;
pub mod emulator;
pub mod hip;
mod lap;
mod limits;
mod mirrored;
mod rtc;
mod scratch;
mod source;

use std::sync::Arc;
use std::time::Duration;

pub use limits::{Limits, MatrixUnit};
pub use scratch::Scratch;
pub use source::{Digest, Header, Source, digest_of};

use crate::error::{Error, Result};

/// An address in a device's memory.
pub type Address = u64;

/// A processor with its memory.
pub trait Device: Send + Sync {
    /// Which device this is, for the log.
    fn name(&self) -> String;

    /// What a plan may use.
    fn limits(&self) -> &Limits;

    /// Whether our test suite has run on this family of devices. Elsewhere, kernels check themselves.
    fn is_proven(&self) -> bool;

    /// Makes the device current for `work`, and then restores what was current before.
    fn while_current(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        work()
    }

    /// The compiler for this device.
    fn compiler(&self) -> Result<Arc<dyn Compiler>>;

    /// Loads code from [`Self::compiler`], for blocks of at most the given size.
    fn load(&self, code: &[u8], entry: &str, block: Block) -> Result<Box<dyn Kernel>>;

    /// Memory with no contents yet.
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>>;

    /// Memory that holds a copy of `contents`.
    fn upload(&self, contents: &[u8]) -> Result<Box<dyn Buffer>>;

    /// The same, for contents that the host no longer needs.
    fn upload_once(&self, contents: Vec<u8>) -> Result<Box<dyn Buffer>> {
        self.upload(&contents)
    }

    /// Copies to the host, once queued work is done.
    ///
    /// # Safety
    /// `from` must be on this device, and hold as many bytes as `into`.
    unsafe fn download(&self, from: Address, into: &mut [u8]) -> Result<()>;

    /// Memory for `length` integers that change often.
    fn mirrored(&self, length: usize) -> Result<Box<dyn MirroredBuffer>>;

    /// A timer for queued work. A device that queues none is timed by the host's clock.
    fn lap(&self) -> Result<Box<dyn Lap>> {
        Err(Error::Unsupported(format!("{} has no events", self.name())))
    }
}

/// Times the work that is queued between its start and its stop. It never waits, and may be started again.
pub trait Lap: Send {
    /// Queues the start.
    fn start(&mut self) -> Result<()>;

    /// Queues the stop.
    fn stop(&mut self) -> Result<()>;

    /// Nothing, until the device has reached the stop.
    fn time(&self) -> Result<Option<Duration>>;
}

/// Turns kernel text into code. It needs no device.
pub trait Compiler: Send + Sync {
    /// All that shapes the code besides the source: the compiler's version, the target and the options.
    fn identity(&self) -> &str;

    /// Whether several threads can compile at once, each about as fast as alone.
    fn works_side_by_side(&self) -> bool {
        false
    }

    /// A failure carries the compiler's log.
    fn compile(&self, source: &Source) -> Result<Compiled>;
}

/// A compiler's output.
pub struct Compiled {
    /// What [`Device::load`] takes.
    pub code: Vec<u8>,
    /// Warnings, and the use of registers where the compiler reports it.
    pub log: String,
}

/// The size of one block of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    /// Threads, a whole number of warps.
    pub threads: usize,
    /// Shared memory.
    pub shared_bytes: usize,
}

/// A loaded kernel.
pub trait Kernel: Send + Sync {
    /// How many blocks the whole device runs at once.
    fn resident_blocks(&self) -> usize;

    /// A thread's stack: what did not fit its registers.
    fn local_bytes(&self) -> usize {
        0
    }

    /// Queues the kernel, without waiting for it.
    ///
    /// # Safety
    /// The caller must be within [`Device::while_current`].
    /// `args` must be the kernel's `Args`, aligned to 8 bytes, and its addresses must cover all that
    /// the kernel touches. `shared_bytes` must be enough, and no more than it was loaded for.
    unsafe fn launch(&self, blocks: u32, shared_bytes: usize, args: &[u8]) -> Result<()>;
}

/// Device memory, freed on drop once queued work is done with it.
pub trait Buffer: Send + Sync {
    /// Its start, aligned to 16 bytes.
    fn address(&self) -> Address;
}

/// Device memory with a pinned copy on the host, so that it can be refilled without stalling the device.
pub trait MirroredBuffer: Buffer {
    /// The host's copy, which starts as zeros.
    fn contents(&self) -> &[i32];

    /// Replaces the first values, and queues their upload.
    fn write(&mut self, values: &[i32]) -> Result<()>;
}
