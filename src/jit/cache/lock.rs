//! Lets one process compile a kernel while the others wait. It only saves work: whatever goes wrong
//! here, the caller compiles for itself.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::library::loader;

/// The right to compile one kernel. The system releases it if the process dies.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Gives up when the holder has finished, when `patience` runs out, or if there are no locks here.
    pub fn wait_for(path: PathBuf, patience: Duration) -> Option<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        let (file, start) = (options.open(&path).ok()?, Instant::now());
        // A constructor holds the loader, which the holder may need in order to finish.
        let may_wait = !loader::is_calling();
        loop {
            match file.try_lock() {
                // A holder that finishes removes the file. If it could store nothing, taking turns
                // would only make the others compile one after another.
                Ok(()) => return (file.metadata().ok()?.nlink() > 0).then(|| Self { file, path }),
                // Polling, because a blocking call would wait for good on a stopped holder.
                Err(TryLockError::WouldBlock) if start.elapsed() < patience && may_wait => {
                    std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(2), Duration::from_millis(50)))
                }
                Err(TryLockError::WouldBlock) => return None,
                Err(TryLockError::Error(_)) => {
                    let _ = fs::remove_file(path);
                    return None;
                }
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        // Closing would not release it if the program has forked meanwhile.
        let _ = self.file.unlock();
    }
}
