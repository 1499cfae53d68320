//! Locks that a forked child never finds held: `fork` waits until no thread is within one.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How many [`NoFork`]s there are, or [`FORKING`].
static STATE: AtomicUsize = AtomicUsize::new(0);
const FORKING: usize = 1 << (usize::BITS - 1);

/// Makes other threads' forks wait while it lives, which must be a short time. These may nest.
pub struct NoFork(());

impl NoFork {
    pub fn new() -> Self {
        static HAS_HANDLERS: AtomicBool = AtomicBool::new(false);
        if !HAS_HANDLERS.load(SeqCst) && !HAS_HANDLERS.swap(true, SeqCst) {
            // SAFETY: the handlers cannot unwind, and glibc removes them if we are unloaded.
            unsafe { libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child)) };
        }
        if !wait_until(|| STATE.fetch_update(SeqCst, SeqCst, |state| (state < FORKING).then_some(state + 1)).is_ok()) {
            STATE.fetch_add(1, SeqCst);
        }
        Self(())
    }
}

impl Drop for NoFork {
    fn drop(&mut self) {
        // A child starts from zero, even if it was forked within one.
        let _ = STATE.fetch_update(SeqCst, SeqCst, |state| (state & !FORKING > 0).then(|| state - 1));
    }
}

extern "C" fn before_fork() {
    wait_until(|| STATE.compare_exchange(0, FORKING, SeqCst, SeqCst).is_ok());
}

extern "C" fn in_parent() {
    STATE.fetch_and(!FORKING, SeqCst);
}

extern "C" fn in_child() {
    STATE.store(0, SeqCst);
}

/// Gives up in the end, since each side may be waiting for the other: a signal handler or a constructor may fork.
fn wait_until(attempt: impl Fn() -> bool) -> bool {
    const PATIENCE: Duration = Duration::from_secs(5);
    let mut start = None;
    while !attempt() {
        if start.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
        super::uncancelled(|| std::thread::sleep(Duration::from_micros(50)));
    }
    true
}

/// Data that all threads share. Never hold it across a compile, or a call to the dynamic loader.
#[derive(Default)]
pub struct Global<T>(Mutex<T>);

impl<T> Global<T> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> Held<'_, T> {
        let no_fork = NoFork::new();
        Held { value: self.0.lock().unwrap_or_else(PoisonError::into_inner), _no_fork: no_fork }
    }
}

pub struct Held<'a, T> {
    value: MutexGuard<'a, T>,
    /// Last, so that it outlives the lock.
    _no_fork: NoFork,
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Held<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
