//! Compiled kernels on disk, shared by the user's processes. Any failure here costs time only.

mod entry;
mod files;
mod lock;
mod manage;
mod trim;

use std::fs::{DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

pub use entry::Key;
use lock::Lock;
pub use manage::{Cleared, Contents, Health};
use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, geteuid, getrlimit};

use crate::error::Result;
use crate::log;

const ENTRY_SUFFIX: &str = ".kernel";
const LOCK_SUFFIX: &str = ".kernel-lock";
const PARTIAL_SUFFIX: &str = ".kernel-part";

/// A folder of compiled kernels.
pub struct DiskCache {
    folder: PathBuf,
    /// The most bytes of entries.
    pub limit: u64,
    /// How long to wait for another process that is compiling the same kernel.
    pub patience: Duration,
    /// Listing a folder is slow on a cluster, so each trim leaves room for this many more bytes.
    room: Mutex<u64>,
}

impl DiskCache {
    /// Touches nothing yet.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, limit: 256 << 20, patience: Duration::from_secs(30), room: Mutex::new(0) }
    }

    /// The code for `key`: from the folder, or else from `compile`, and then stored.
    pub fn get(&self, key: &Key, compile: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let Some(folder) = self.open_folder() else { return compile() };
        if let Some(code) = self.read(&folder, key) {
            return Ok(code);
        }
        let _lock = Lock::wait_for(self.folder.join(key.name() + LOCK_SUFFIX), self.patience);
        if let Some(code) = self.read(&folder, key) {
            return Ok(code);
        }
        let code = compile()?;
        if let Err(error) = self.store(key, &key.encode(&code)) {
            log::info(&format!("cannot add to the cache in {:?}: {}", self.folder, error.kind()));
        }
        Ok(code)
    }

    /// Entries are read through this handle, so that nobody can swap the folder after the check.
    fn open_folder(&self) -> Option<File> {
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
            let folder = File::from(rustix::fs::open(&self.folder, flags, Mode::empty())?);
            io::Result::Ok((is_trusted(&folder.metadata()?), folder))
        };
        match open() {
            Ok((true, folder)) => return Some(folder),
            Ok((false, _)) => log::warn(&format!(
                "other users can write to {:?}, so no kernels are cached; set FERROCEED_CACHE_DIR to a private folder",
                self.folder
            )),
            Err(error) => log::info(&format!("cannot use the cache in {:?}: {}", self.folder, error.kind())),
        }
        None
    }

    fn read(&self, folder: &File, key: &Key) -> Option<Vec<u8>> {
        const DAY: Duration = Duration::from_secs(24 * 3600);
        // Without NONBLOCK, opening a pipe of this name would hang.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::openat(folder, key.name() + ENTRY_SUFFIX, flags, Mode::empty()).ok()?);
        let status = file.metadata().ok().filter(|status| is_trusted(status) && status.len() <= self.limit)?;
        let mut entry = vec![0; status.len() as usize];
        file.read_exact(&mut entry).ok()?;
        let code = key.decode(&entry)?.to_vec();
        // The time marks it as used. Once a day spares the file server a write from every rank.
        if status.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > DAY)) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(code)
    }

    fn store(&self, key: &Key, entry: &[u8]) -> io::Result<()> {
        let (bytes, spare) = (entry.len() as u64, self.limit / 16);
        // Writing past `ulimit -f` would kill the program with a signal.
        if bytes > spare.min(getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        {
            let mut room = self.room.lock();
            if *room < bytes {
                trim::trim(&self.folder, self.limit - spare);
                *room = spare;
            }
            *room -= bytes;
        }
        let name = key.name();
        let mut file = tempfile::Builder::new().prefix(&name).suffix(PARTIAL_SUFFIX).tempfile_in(&self.folder)?;
        // No sync: the checksum catches what a crash leaves behind.
        file.write_all(entry)?;
        file.persist(self.folder.join(name + ENTRY_SUFFIX))?;
        Ok(())
    }
}

/// Whether nobody but this user, or root, can write it. An access list that lets others write shows
/// in the group's bits.
fn is_trusted(status: &Metadata) -> bool {
    [geteuid().as_raw(), 0].contains(&status.uid()) && status.mode() & 0o022 == 0
}
