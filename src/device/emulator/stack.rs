//! A fiber's stack, with a place at its top that a kernel finds from the address of any of its frames.
//!
//! Kernels have no thread-local variables: in a loaded library those are slow, and LeakSanitizer can crash on them.

use std::ffi::c_void;
use std::io;
use std::mem::ManuallyDrop;

use corosensei::stack::valgrind::ValgrindStackRegistration;
use corosensei::stack::{self, StackPointer};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

/// These three mirror `current` in kernels/emulator.h. A stack is aligned to its size.
const BYTES: usize = 256 << 10;
/// Neighbouring stacks start this far apart within a page, or else they would all share a few sets of the cache.
const STAGGER_BYTES: usize = 13 * 64;
const STAGGERS: usize = 32;

/// The size of the place at the top.
pub const TOP_BYTES: usize = 128;

pub struct Stack {
    start: *mut c_void,
    valgrind: ManuallyDrop<ValgrindStackRegistration>,
}

impl Stack {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the mapping is new, and only its own pages are changed.
        unsafe {
            let mapping = mm::mmap_anonymous(std::ptr::null_mut(), 2 * BYTES, ProtFlags::empty(), MapFlags::PRIVATE)?;
            // The upper one, if there are two, so that the next stack adjoins it.
            let before = BYTES - mapping.addr() % BYTES;
            let start = mapping.byte_add(before);
            let stack =
                Self { start, valgrind: ManuallyDrop::new(ValgrindStackRegistration::new(start.cast(), BYTES)) };
            mm::munmap(mapping, before)?;
            if before < BYTES {
                mm::munmap(start.byte_add(BYTES), BYTES - before)?;
            }
            let guard = rustix::param::page_size();
            mm::mprotect(start.byte_add(guard), BYTES - guard, MprotectFlags::READ | MprotectFlags::WRITE)?;
            Ok(stack)
        }
    }

    /// The place above the first frame.
    pub fn top(&self) -> *mut c_void {
        self.start.wrapping_byte_add(BYTES - TOP_BYTES - self.start.addr() / BYTES % STAGGERS * STAGGER_BYTES)
    }
}

// SAFETY: the range is ours, is aligned, and starts with a guard page.
unsafe impl stack::Stack for Stack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.top().addr()).expect("a mapping is not at null")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.start.addr()).expect("a mapping is not at null")
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: neither is used again.
        unsafe {
            ManuallyDrop::drop(&mut self.valgrind);
            let _ = mm::munmap(self.start, BYTES);
        }
    }
}
