//! Whether the dynamic loader would answer. It holds one lock while it runs constructors and destructors, which
//! may call libCEED, or wait for a thread that does.

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::time::{Duration, SystemTime};

use super::Object;

/// Whether the loader has called this thread's code. The thread may then use it, but must wait for no other that does.
pub fn is_calling() -> bool {
    type Visit = extern "C" fn(*mut c_void, *mut c_void) -> c_int;
    unsafe extern "C" {
        fn _Unwind_Backtrace(visit: Visit, callers: *mut c_void) -> c_int;
        fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    }
    extern "C" fn note(frame: *mut c_void, callers: *mut c_void) -> c_int {
        const MOST_FRAMES: usize = 4096;
        // SAFETY: the unwinder passes a live frame, and the list below.
        let (caller, callers) = unsafe { (_Unwind_GetIP(frame), &mut *callers.cast::<Vec<usize>>()) };
        callers.push(caller);
        // Anything but zero ends the walk.
        (callers.len() >= MOST_FRAMES).into()
    }
    let (mut callers, loader) = (Vec::<usize>::new(), Object::defining(&["__tls_get_addr"]).pop());
    // SAFETY: `note` has the signature that the unwinder expects.
    unsafe { _Unwind_Backtrace(note, (&raw mut callers).cast()) };
    loader.is_some() && callers.into_iter().any(|caller| Object::holding(caller as *const c_void) == loader)
}

/// Whether this thread can use the loader, now or within `patience`.
pub fn answers_within(patience: Duration) -> bool {
    // SAFETY: the record is plain data, and `dladdr` takes any address.
    use_within(patience, || _ = unsafe { libc::dladdr(null::<c_void>().wrapping_byte_add(1), &mut zeroed()) })
}

/// Runs `work`, which uses the loader, and says whether it has finished. If not, it will once the loader is free.
pub fn use_within(patience: Duration, work: fn()) -> bool {
    extern "C" fn start(work: *mut c_void) -> *mut c_void {
        // SAFETY: it is the function below.
        unsafe { std::mem::transmute::<*mut c_void, fn()>(work)() };
        null_mut()
    }
    let deadline = (SystemTime::now() + patience).duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let deadline = libc::timespec { tv_sec: deadline.as_secs() as _, tv_nsec: deadline.subsec_nanos().into() };
    let mut thread = 0;
    // SAFETY: every pointer is valid, and the thread is joined or detached once. `std::thread` would call the loader.
    unsafe {
        if is_calling() || libc::pthread_create(&mut thread, null(), start, work as *mut c_void) != 0 {
            work();
            return true;
        }
        let has_finished = libc::pthread_timedjoin_np(thread, null_mut(), &deadline) == 0;
        if !has_finished {
            libc::pthread_detach(thread);
        }
        has_finished
    }
}
