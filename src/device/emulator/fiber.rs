//! A fiber runs one thread of a kernel after another, and stops wherever its thread must wait.

use std::convert::Infallible;
use std::ffi::{c_int, c_void};

use corosensei::{Coroutine, CoroutineResult};

use super::copies::Copies;
use super::stack::{Stack, TOP_BYTES};
use super::warp::{Stop, Warp};
use crate::error::{Error, Result};

/// A kernel, which takes its arguments.
pub type Entry = unsafe extern "C" fn(*const u8);

type Yielder = corosensei::Yielder<(), Stop>;
type Pointer = *const c_void;
/// It takes a context, a number of points, and its inputs and outputs.
type HostFunction = unsafe extern "C" fn(Pointer, i32, Pointer, Pointer) -> c_int;

/// Mirrors `Thread` in kernels/emulator.h.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Thread {
    pub id: u32,
    pub block: u32,
    pub num_blocks: u32,
    pub shared: *mut u8,
    pub warp: *mut Warp,
    pub entry: Entry,
    pub args: *const u8,
}

/// What lies at the top of the stack. Mirrors `Fiber` in kernels/emulator.h.
#[repr(C)]
struct Top {
    thread: Thread,
    yielder: *const Yielder,
    wait: extern "C-unwind" fn(&Yielder, Stop),
    call_host: unsafe extern "C" fn(&Yielder, HostFunction, Pointer, Pointer, Pointer) -> c_int,
    copies: *mut Copies,
    queue_copy: unsafe extern "C" fn(&mut Copies, *mut u8, *const u8, usize),
    commit_copies: extern "C" fn(&mut Copies),
    land_copies: extern "C" fn(&mut Copies, usize),
}

const _: () = assert!(size_of::<Top>() <= TOP_BYTES);

/// Nothing unwinds. The ABI lets this be a tail call, since every return across a switch is mispredicted.
extern "C-unwind" fn wait(yielder: &Yielder, stop: Stop) {
    yielder.suspend(stop)
}

/// A fiber's stack is small, and a language's runtime may refuse to run on it.
unsafe extern "C" fn call_host(
    yielder: &Yielder,
    function: HostFunction,
    context: Pointer,
    inputs: Pointer,
    outputs: Pointer,
) -> c_int {
    let [context, inputs, outputs] = [context, inputs, outputs].map(|pointer| pointer as usize);
    // SAFETY: a kernel passes the arguments of one point.
    yielder.on_parent_stack(|| unsafe { function(context as _, 1, inputs as _, outputs as _) })
}

pub struct Fiber {
    coroutine: Coroutine<(), Stop, Infallible, Stack>,
    top: *mut Top,
    /// Owned. It is not on the stack, where a leak checker would not look for pointers.
    copies: *mut Copies,
}

impl Fiber {
    pub fn new() -> Result<Box<Self>> {
        let stack = Stack::new()
            .map_err(|error| Error::OutOfMemory(format!("the emulator is out of memory for a stack: {error}")))?;
        let (top, copies) = (stack.top().cast::<Top>(), Box::into_raw(Box::<Copies>::default()));
        let coroutine = Coroutine::with_stack(stack, move |yielder, ()| {
            let (queue_copy, commit_copies, land_copies) = (Copies::queue, Copies::commit, Copies::land);
            // SAFETY: the top and the copies are this fiber's, and whoever resumes it has given it a thread.
            unsafe {
                let thread = (*top).thread;
                top.write(Top { thread, yielder, wait, call_host, copies, queue_copy, commit_copies, land_copies });
                loop {
                    ((*top).thread.entry)((*top).thread.args);
                    (*copies).clear();
                    yielder.suspend(Stop::End);
                }
            }
        });
        Ok(Box::new(Self { coroutine, top, copies }))
    }

    /// Gives it the thread to run next. Its last one must have ended.
    pub fn assign(&mut self, thread: Thread) {
        // SAFETY: the top is this fiber's, and is large enough.
        unsafe { (&raw mut (*self.top).thread).write(thread) }
    }

    /// Runs its thread up to the next stop.
    ///
    /// # Safety
    /// It must have a thread that has not ended, whose pointers are valid and whose arguments suit its kernel.
    pub unsafe fn resume(&mut self) -> Stop {
        let CoroutineResult::Yield(stop) = self.coroutine.resume(());
        stop
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // SAFETY: nothing on the stack has a destructor, and it never runs again.
        unsafe {
            self.coroutine.force_reset();
            drop(Box::from_raw(self.copies));
        }
    }
}
