//! Named ranges for a profiler that the program runs under. Without one, nothing is loaded.

mod nvtx;
mod roctx;

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::library::function_table;
use crate::log;
use crate::process::Once;

function_table! {
    /// NVTX and ROCTx have these alike, each with its own prefix.
    struct Ranges {
        fn RangePushA(*const c_char) -> c_int;
        fn RangePop() -> c_int;
    }
}

static RANGES: Once<Ranges> = Once::new();

/// Whether the program runs under a profiler. The first caller loads its library, and the others do not wait for that.
pub fn attach() -> bool {
    static HAS_TRIED: AtomicBool = AtomicBool::new(false);
    let (injection, roctx) = (nvtx::injection(), roctx::library());
    if !HAS_TRIED.swap(true, Relaxed) {
        match injection.as_deref().map(nvtx::attach).or_else(|| roctx.map(roctx::attach)) {
            Some(Ok(ranges)) => _ = RANGES.get_or_init(|| ranges),
            Some(Err(why)) => log::warn(&format!("the profiler gets no ranges: {why}")),
            None => {}
        }
    }
    injection.is_some() || roctx.is_some()
}

/// A range of this thread's, which ends when this is dropped.
pub struct Range(&'static Ranges);

impl Range {
    #[inline]
    pub fn push(name: &CStr) -> Option<Self> {
        let ranges = RANGES.get()?;
        // SAFETY: the profiler copies the name.
        unsafe { (ranges.RangePushA)(name.as_ptr()) };
        Some(Self(ranges))
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        // SAFETY: this undoes our own push.
        unsafe { (self.0.RangePop)() };
    }
}
