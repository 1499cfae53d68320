//! Runs a launch one block at a time. A thread holds a fiber from its start to its end, so a kernel that
//! never waits needs only one.
//!
//! Each warp runs all the way to the block's next barrier before another starts, and the order of
//! blocks, warps and lanes can be reversed or shuffled, so that a missing barrier gives wrong numbers.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use super::Memory;
use super::fiber::{Entry, Fiber, Thread};
use super::warp::{Stop, Warp};
use crate::device::{Block, Buffer};
use crate::error::{Result, ensure};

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

/// Indices, in the order of their turns.
struct Turns {
    indices: Vec<usize>,
    random: Option<fastrand::Rng>,
}

impl Turns {
    fn new(count: usize, order: Order, random: &mut fastrand::Rng) -> Self {
        let indices = (0..count).map(|i| if order == Order::Reverse { count - 1 - i } else { i }).collect();
        Self { indices, random: (order == Order::Shuffle).then(|| random.fork()) }
    }

    fn next_round(&mut self) -> &[usize] {
        if let Some(random) = &mut self.random {
            random.shuffle(&mut self.indices);
        }
        &self.indices
    }
}

/// Boxed, since a fiber moves at the start and the end of every thread.
type IdleFibers = Vec<Box<Fiber>>;

thread_local! {
    /// Making a fiber costs more than most threads' work. A launch takes these away, since a QFunction may launch too.
    static IDLE_FIBERS: Cell<IdleFibers> = const { Cell::new(Vec::new()) };
}

/// The threads of the block that is running.
struct Threads {
    first: Thread,
    /// For each thread that has started and not ended.
    fibers: Vec<Option<Box<Fiber>>>,
    idle: IdleFibers,
}

impl Threads {
    /// # Safety
    /// As for [`run`].
    unsafe fn resume(&mut self, id: usize) -> Result<Stop> {
        let fiber = match &mut self.fibers[id] {
            Some(fiber) => fiber,
            none => {
                let fiber = none.insert(self.idle.pop().map_or_else(Fiber::new, Ok)?);
                fiber.assign(Thread { id: id as u32, ..self.first });
                fiber
            }
        };
        // SAFETY: the caller vouches for the arguments, and the launch's buffers outlive its threads.
        let stop = unsafe { fiber.resume() };
        if stop == Stop::End {
            self.idle.extend(self.fibers[id].take());
        }
        Ok(stop)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        let _ = IDLE_FIBERS.try_with(|idle| idle.set(std::mem::take(&mut self.idle)));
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
    let launch = Launch { entry, args, num_blocks, size, warp_size, order, lagging: RefCell::default() };
    let mut blocks = Turns::new(num_blocks as usize, order, &mut fastrand::Rng::with_seed(num_blocks.into()));
    // SAFETY: the caller vouches for the arguments.
    unsafe {
        launch.run(blocks.next_round(), true)?;
        while launch.catch_up()? {}
    }
    Ok(())
}

struct Launch {
    entry: Entry,
    args: *const u8,
    num_blocks: u32,
    size: Block,
    warp_size: usize,
    order: Order,
    /// Blocks that were put off, oldest first.
    lagging: RefCell<VecDeque<usize>>,
}

impl Launch {
    /// # Safety
    /// As for [`run`].
    unsafe fn run(&self, blocks: &[usize], may_lag: bool) -> Result<()> {
        let &Self { entry, args, num_blocks, size, warp_size, order, .. } = self;
        let mut random = fastrand::Rng::with_seed(!u64::from(num_blocks));
        let [mut warps, mut lanes] =
            [size.threads / warp_size, warp_size].map(|count| Turns::new(count, order, &mut random));
        // One serves every warp, since none is left in the middle of an instruction.
        let mut warp = Warp::EMPTY;
        let warp = &raw mut warp;
        let mut shared = Memory::poisoned(size.shared_bytes)?;
        let mut threads = Threads {
            first: Thread { id: 0, block: 0, num_blocks, shared: shared.address() as *mut u8, warp, entry, args },
            fibers: (0..size.threads).map(|_| None).collect(),
            idle: IDLE_FIBERS.try_with(Cell::take).unwrap_or_default(),
        };
        for &block in blocks {
            threads.first.block = block as u32;
            let mut run_thread = |id: usize| loop {
                // SAFETY: the caller vouches for the arguments.
                unsafe {
                    match threads.resume(id)? {
                        Stop::Flag => ensure!(self.catch_up()?, Backend, "an emulated block awaits a later one"),
                        Stop::Lag if !may_lag => {}
                        stop => return Ok(stop),
                    }
                }
            };
            let mut run_warp = |index: usize| {
                let lanes = lanes.next_round();
                loop {
                    let stop = agree(lanes, |lane| run_thread(index * warp_size + lane))?;
                    // SAFETY: no lane is running.
                    if !unsafe { (*warp).run(stop) } {
                        return Ok(stop);
                    }
                }
            };
            let mut stop = Stop::Barrier;
            while stop == Stop::Barrier {
                stop = agree(warps.next_round(), &mut run_warp)?;
            }
            if stop == Stop::Lag {
                threads.fibers.fill_with(|| None);
                self.lagging.borrow_mut().push_back(block);
            }
            shared.poison();
        }
        Ok(())
    }

    /// Runs the oldest block that was put off, if there is one.
    ///
    /// # Safety
    /// As for [`run`].
    unsafe fn catch_up(&self) -> Result<bool> {
        let Some(block) = self.lagging.borrow_mut().pop_front() else { return Ok(false) };
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.run(&[block], false) }.map(|()| true)
    }
}

/// Runs each in turn, and gives the stop that all must reach.
fn agree(turns: &[usize], mut run: impl FnMut(usize) -> Result<Stop>) -> Result<Stop> {
    let mut agreed = None;
    for &turn in turns {
        let stop = run(turn)?;
        ensure!(
            *agreed.get_or_insert(stop) == stop,
            Backend,
            "the threads of an emulated block did not all reach the same barrier"
        );
    }
    Ok(agreed.unwrap_or(Stop::End))
}
