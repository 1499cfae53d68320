//! The emulator's temporary files, and kernels as shared libraries.

use std::ffi::c_void;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use rustix::process::{Resource, getrlimit};

use crate::error::{Error, Result, ensure};
use crate::library::{self, Library, loader};
use crate::process::{NoFork, write_unsignalled};

/// Writes to the temporary folder.
pub fn write<T>(write: impl FnOnce() -> io::Result<T>) -> Result<T> {
    write_unsignalled(write).map_err(|error| {
        let limit = if error.kind() == io::ErrorKind::FileTooLarge { size_limit() } else { String::new() };
        let folder = std::env::temp_dir();
        Error::Compile(format!("the emulator cannot write to the temporary folder {folder:?}: {error}{limit}"))
    })
}

/// The end of a message, if files have a limit.
pub fn size_limit() -> String {
    let limit = getrlimit(Resource::Fsize).current;
    limit.map(|bytes| format!("; ulimit -f allows only {bytes} bytes")).unwrap_or_default()
}

/// An error, in place of a wait that might never end.
pub fn wait_for_loader() -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(10);
    ensure!(
        loader::answers_within(PATIENCE),
        Backend,
        "the emulator needs the dynamic loader, which has been busy for {PATIENCE:?}, as when a library's \
         constructor waits for this thread"
    );
    Ok(())
}

/// Loaded code.
pub struct Module(Option<Library>);

impl Module {
    pub fn load(code: &[u8]) -> Result<Self> {
        wait_for_loader()?;
        let file = write(|| {
            let mut file = tempfile::Builder::new().prefix("ferroceed-").suffix(".so").tempfile()?;
            file.write_all(code).map(|()| file)
        })?;
        // A child would get the loader's lists half changed.
        let _no_fork = NoFork::new();
        // SAFETY: this is our own kernel text, which has no initialisers.
        let library = unsafe { Library::new(file.path()) }.map_err(|error| {
            let folder = std::env::temp_dir();
            Error::Compile(match is_noexec(&folder) {
                true => format!("the emulator cannot run code from {folder:?}, which is mounted noexec: set TMPDIR to another folder"),
                false => format!("the emulator cannot load what its C++ compiler (CXX) made: {}", library::explain(&error)),
            })
        })?;
        Ok(Self(Some(library)))
    }

    pub fn address(&self, name: &str) -> Result<*mut c_void> {
        let address = self.0.as_ref().and_then(|library| library::address(library, name));
        address.ok_or_else(|| Error::Compile(format!("what the emulator's C++ compiler (CXX) made lacks {name}")))
    }
}

impl Drop for Module {
    /// It stays loaded if a constructor or a destructor may be waiting for this thread.
    fn drop(&mut self) {
        let library = self.0.take();
        if loader::answers_within(Duration::from_millis(200)) {
            let _no_fork = NoFork::new();
            drop(library);
        } else {
            std::mem::forget(library);
        }
    }
}

fn is_noexec(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|status| status.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))
}
