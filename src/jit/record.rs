//! What each kernel has cost and how often it ran, printed at exit if the user asked.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::log;
use crate::process::Global;

static KERNELS: Global<Vec<Arc<KernelRecord>>> = Global::new(Vec::new());
static COMPILES: AtomicU64 = AtomicU64::new(0);

/// Kernels compiled by this process.
pub fn compile_count() -> u64 {
    COMPILES.load(Relaxed)
}

/// Kernels launched by this process.
pub fn launch_count() -> u64 {
    KERNELS.lock().iter().map(|record| record.calls.load(Relaxed)).sum()
}

thread_local! {
    static IS_COUNTING: Cell<bool> = const { Cell::new(true) };
    static COMPILE_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// How long this thread has waited for code: from a compiler, from a cache, or from another rank's compile.
pub fn compile_time() -> Duration {
    COMPILE_TIME.get()
}

/// Runs `work`, whose time adds to [`compile_time`].
pub fn compiling<T>(work: impl FnOnce() -> T) -> T {
    let (start, result) = (Instant::now(), work());
    COMPILE_TIME.set(COMPILE_TIME.get() + start.elapsed());
    result
}

/// Runs `work`, whose launches are our own business and not the user's.
pub fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    let was_counting = IS_COUNTING.replace(false);
    let result = work();
    IS_COUNTING.set(was_counting);
    result
}

/// The record of one kernel's code.
pub struct KernelRecord {
    entry: String,
    /// `None` if the code came from the disk cache.
    compile_time: Option<Duration>,
    requests: AtomicU64,
    calls: AtomicU64,
}

impl KernelRecord {
    pub fn new(entry: String, compile_time: Option<Duration>) -> Arc<Self> {
        COMPILES.fetch_add(compile_time.is_some().into(), Relaxed);
        let record = Arc::new(Self { entry, compile_time, requests: 0.into(), calls: 0.into() });
        static WILL_REPORT: AtomicBool = AtomicBool::new(false);
        if log::shows_info() && !WILL_REPORT.swap(true, Relaxed) {
            // SAFETY: the function cannot unwind, and we are never unloaded.
            unsafe { libc::atexit(report) };
        }
        KERNELS.lock().push(record.clone());
        record
    }

    /// A basis has asked for the kernel.
    pub fn count_request(&self) {
        self.requests.fetch_add(1, Relaxed);
    }

    pub fn count_call(&self) {
        self.calls.fetch_add(IS_COUNTING.get().into(), Relaxed);
    }

    fn row(&self) -> String {
        format!(
            "{:>10} {:>10.1} {:>9} {:>11}  {}\n",
            self.calls.load(Relaxed),
            self.compile_time.unwrap_or_default().as_secs_f64() * 1e3,
            u8::from(self.compile_time.is_none()),
            self.requests.load(Relaxed).saturating_sub(1),
            self.entry
        )
    }
}

extern "C" fn report() {
    let _ = std::panic::catch_unwind(|| {
        let rows: String = KERNELS.lock().iter().map(|record| record.row()).collect();
        log::info(&format!("     calls compile ms disk hits memory hits  kernel\n{rows}"));
    });
}
