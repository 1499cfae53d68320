//! Runs a launch one block at a time, with a fiber for each thread.
//!
//! Each warp runs all the way to the block's next barrier before another starts, and the order of
//! blocks, warps and lanes can be reversed or shuffled, so that a missing barrier gives wrong numbers.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{c_int, c_void};

use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::Memory;
use super::stack::Stack;
use crate::device::{Block, Buffer};
use crate::error::{Error, Result, ensure};

/// The order in which blocks, warps and lanes take their turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// By rising index.
    #[default]
    Forward,
    /// By falling index.
    Reverse,
    /// At random, but the same on every run.
    Shuffle,
}

pub(super) type Entry = unsafe extern "C" fn(*const u8);

type Pointer = *const c_void;
/// It takes a context, a number of points, and its inputs and outputs.
type HostFunction = unsafe extern "C" fn(Pointer, i32, Pointer, Pointer) -> c_int;

/// Mirrors `Operands` in kernels/emulator.h.
type Operands = [f64; 3];

/// Mirrors `Thread` in kernels/emulator.h, which does not see the last three fields.
#[repr(C)]
pub(super) struct Thread {
    id: u32,
    block: u32,
    num_blocks: u32,
    exchanges: u32,
    shared: *mut u8,
    warp_operands: *mut Operands,
    wait: unsafe extern "C" fn(*mut Thread, bool),
    queue_copy: unsafe extern "C" fn(*mut Thread, *mut u8, *const u8, usize),
    commit_copies: unsafe extern "C" fn(*mut Thread),
    land_copies: unsafe extern "C" fn(*mut Thread, usize),
    call_host: unsafe extern "C" fn(*mut Thread, HostFunction, Pointer, Pointer, Pointer) -> c_int,
    yielder: *const Yielder<(), Stop>,
    copies: VecDeque<QueuedCopy>,
    commits: usize,
}

struct QueuedCopy {
    to: *mut u8,
    bytes: [u8; 16],
    size: usize,
    group: usize,
}

/// Where a thread has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    Warp,
    Block,
    End,
}

unsafe extern "C" fn wait(thread: *mut Thread, whole_block: bool) {
    // SAFETY: a kernel passes its own thread, from its own fiber.
    unsafe { (*(*thread).yielder).suspend(if whole_block { Stop::Block } else { Stop::Warp }) }
}

unsafe extern "C" fn queue_copy(thread: *mut Thread, to: *mut u8, from: *const u8, size: usize) {
    let mut bytes = [0; 16];
    // SAFETY: a kernel passes its own thread, and `size` readable bytes.
    unsafe {
        bytes[..size].copy_from_slice(std::slice::from_raw_parts(from, size));
        let group = (*thread).commits;
        (*thread).copies.push_back(QueuedCopy { to, bytes, size, group });
    }
}

unsafe extern "C" fn commit_copies(thread: *mut Thread) {
    // SAFETY: a kernel passes its own thread.
    unsafe { (*thread).commits += 1 }
}

unsafe extern "C" fn land_copies(thread: *mut Thread, pending: usize) {
    // SAFETY: a kernel passes its own thread.
    let thread = unsafe { &mut *thread };
    while let Some(copy) = thread.copies.front().filter(|copy| copy.group + pending < thread.commits) {
        // SAFETY: the kernel wrote to these very bytes when it queued the copy.
        unsafe { copy.to.copy_from_nonoverlapping(copy.bytes.as_ptr(), copy.size) };
        thread.copies.pop_front();
    }
}

/// A fiber's stack is small, and a language's runtime may refuse to run on it.
unsafe extern "C" fn call_host(
    thread: *mut Thread,
    function: HostFunction,
    context: Pointer,
    inputs: Pointer,
    outputs: Pointer,
) -> c_int {
    let [context, inputs, outputs] = [context, inputs, outputs].map(|pointer| pointer as usize);
    // SAFETY: a kernel passes its own thread, from its own fiber, and the arguments of one point.
    unsafe { (*(*thread).yielder).on_parent_stack(|| function(context as _, 1, inputs as _, outputs as _)) }
}

type Fiber = Coroutine<(), Stop, (), Stack>;

thread_local! {
    /// Mapping a stack costs more than most threads' work.
    static SPARE_STACKS: RefCell<Vec<Stack>> = const { RefCell::new(Vec::new()) };
}

fn take_stack() -> Result<Stack> {
    let spare = SPARE_STACKS.try_with(|stacks| stacks.borrow_mut().pop()).ok().flatten();
    spare
        .map_or_else(Stack::new, Ok)
        .map_err(|error| Error::OutOfMemory(format!("the emulator is out of memory for a stack: {error}")))
}

struct Fibers(Vec<Fiber>);

impl Drop for Fibers {
    fn drop(&mut self) {
        for mut fiber in self.0.drain(..) {
            // SAFETY: a fiber that an error left waiting holds nothing that another thread points to.
            unsafe { fiber.force_reset() };
            let stack = fiber.into_stack();
            let _ = SPARE_STACKS.try_with(|stacks| stacks.borrow_mut().push(stack));
        }
    }
}

struct Turns {
    order: Order,
    random: fastrand::Rng,
}

impl Turns {
    fn of(&mut self, count: usize) -> Vec<usize> {
        let mut turns: Vec<_> = (0..count).collect();
        match self.order {
            Order::Forward => {}
            Order::Reverse => turns.reverse(),
            Order::Shuffle => self.random.shuffle(&mut turns),
        }
        turns
    }
}

/// # Safety
/// As for [`crate::device::Kernel::launch`].
pub(super) unsafe fn run(
    entry: Entry,
    args: *const u8,
    num_blocks: u32,
    size: Block,
    warp_size: usize,
    order: Order,
) -> Result<()> {
    let mut turns = Turns { order, random: fastrand::Rng::with_seed(num_blocks.into()) };
    let mut operands = vec![Operands::default(); 2 * size.threads];
    let operands = operands.as_mut_ptr();
    for block in turns.of(num_blocks as usize) {
        let shared = Memory::poisoned(size.shared_bytes)?;
        let shared = shared.address() as *mut u8;
        let mut fibers = Fibers(Vec::with_capacity(size.threads));
        for id in 0..size.threads {
            let stack = take_stack()?;
            let top = stack.top().cast::<*mut Thread>();
            fibers.0.push(Fiber::with_stack(stack, move |yielder, ()| {
                let mut thread = Thread {
                    id: id as u32,
                    block: block as u32,
                    num_blocks,
                    exchanges: 0,
                    shared,
                    warp_operands: operands.wrapping_add(id / warp_size * 2 * warp_size),
                    wait,
                    queue_copy,
                    commit_copies,
                    land_copies,
                    call_host,
                    yielder,
                    copies: VecDeque::new(),
                    commits: 0,
                };
                // SAFETY: the caller vouches for the arguments, and the buffers outlive the fibers.
                unsafe {
                    top.write(&raw mut thread);
                    entry(args)
                }
            }));
        }
        run_block(&mut fibers.0, warp_size, &mut turns)?;
    }
    Ok(())
}

fn run_block(fibers: &mut [Fiber], warp_size: usize, turns: &mut Turns) -> Result<()> {
    loop {
        let mut stops = Vec::new();
        for warp in turns.of(fibers.len() / warp_size) {
            stops.push(run_warp(&mut fibers[warp * warp_size..][..warp_size], turns)?);
        }
        if agree(stops.into_iter())? == Stop::End {
            return Ok(());
        }
    }
}

fn run_warp(lanes: &mut [Fiber], turns: &mut Turns) -> Result<Stop> {
    let order = turns.of(lanes.len());
    loop {
        let stop = agree(order.iter().map(|&lane| match lanes[lane].resume(()) {
            CoroutineResult::Yield(stop) => stop,
            CoroutineResult::Return(()) => Stop::End,
        }))?;
        if stop != Stop::Warp {
            return Ok(stop);
        }
    }
}

fn agree(mut stops: impl Iterator<Item = Stop>) -> Result<Stop> {
    let first = stops.next().unwrap_or(Stop::End);
    ensure!(
        stops.all(|stop| stop == first),
        Backend,
        "the threads of an emulated block did not all reach the same barrier"
    );
    Ok(first)
}
