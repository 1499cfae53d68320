//! Keeps a thread's cancellation, and the signals of a failed write, from ending the program.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Write};
use std::mem::{ManuallyDrop, zeroed};
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, before: *mut c_int) -> c_int;
}

/// A `pthread_cancel` takes effect only after `work`. Unwinding into `catch_unwind` would abort.
pub fn uncancelled<T>(work: impl FnOnce() -> T) -> T {
    const DISABLE: c_int = 1;
    struct Restore(c_int);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: the state is the one that we were given, and the pointer a valid place to write.
            unsafe { pthread_setcancelstate(self.0, &mut 0) };
        }
    }
    let mut before = Restore(DISABLE);
    // SAFETY: as above.
    unsafe { pthread_setcancelstate(DISABLE, &mut before.0) };
    work()
}

/// Makes a write past `ulimit -f`, or to a closed pipe, an error and not a fatal signal.
pub fn write_unsignalled<T>(write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let set_of = |signals: &[c_int]| {
        // SAFETY: a set is plain data, and empty if it is zero.
        let mut set = unsafe { zeroed() };
        // SAFETY: it is a valid place to write.
        signals.iter().for_each(|&signal| _ = unsafe { libc::sigaddset(&mut set, signal) });
        set
    };
    let (mut mask, mut pending) = (set_of(&[]), set_of(&[]));
    // SAFETY: every pointer is to a set. Both signals go to the thread that writes, so its own mask holds them.
    unsafe {
        libc::pthread_sigmask(libc::SIG_BLOCK, &set_of(&[libc::SIGXFSZ, libc::SIGPIPE]), &mut mask);
        libc::sigpending(&mut pending);
        let result = write();
        let raised = match result.as_ref().map_err(io::Error::kind) {
            Err(io::ErrorKind::FileTooLarge) => Some(libc::SIGXFSZ),
            Err(io::ErrorKind::BrokenPipe) => Some(libc::SIGPIPE),
            _ => None,
        };
        // One that was pending before is the program's own.
        if let Some(signal) = raised.filter(|&signal| libc::sigismember(&pending, signal) == 0) {
            libc::sigtimedwait(&set_of(&[signal]), null_mut(), &zeroed());
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &mask, null_mut());
        result
    }
}

/// Writes to standard error, if that can be done. `io::stderr` has a lock, which a child could find held.
pub fn print_error(text: &[u8]) {
    // SAFETY: the descriptor is only written to, and never closed.
    let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    let _ = uncancelled(|| write_unsignalled(|| stderr.write_all(text)));
}
