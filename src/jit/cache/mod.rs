//! Compiled kernels on disk, shared by the user's processes. Any failure here costs time only.

mod entry;
mod files;
mod folder;
mod label;
mod lock;
mod manage;
mod shared;
mod trim;

use std::fs::{DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

pub use entry::Key;
pub use folder::is_trusted;
use folder::{Folder, Trust};
pub use label::Label;
use lock::Lock;
pub use manage::{Cleared, Contents, Health, Listed};
pub use shared::{Shared, SharedCache};

use crate::error::Result;
use crate::log;
use crate::process::write_unsignalled;

const ENTRY_SUFFIX: &str = ".kernel";
const LOCK_SUFFIX: &str = ".kernel-lock";
const PARTIAL_SUFFIX: &str = ".kernel-part";
const LIMIT: u64 = 256 << 20;

/// A folder of compiled kernels.
pub struct DiskCache {
    folder: PathBuf,
    /// The most bytes of entries.
    pub limit: u64,
    /// How long to wait for another process that is compiling the same kernel.
    pub patience: Duration,
    /// Listing a folder is slow on a cluster, so each trim leaves room for this many more bytes.
    room: AtomicU64,
}

impl DiskCache {
    /// Touches nothing yet.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, limit: LIMIT, patience: Duration::from_secs(30), room: AtomicU64::new(0) }
    }

    /// The code for `key`: from the folder, or else from `compile`, and then stored.
    pub fn get(&self, key: &Key, label: &Label, compile: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let Some(folder) = self.open_folder() else { return compile() };
        if let Some(code) = read(&folder, key) {
            return Ok(code);
        }
        let _lock = Lock::wait_for(self.folder.join(key.name() + LOCK_SUFFIX), self.patience);
        if let Some(code) = read(&folder, key) {
            return Ok(code);
        }
        let code = compile()?;
        if let Err(error) = self.store(key, &key.encode(label, &code)) {
            log::info(&format!("cannot add to the cache in {:?}: {}", self.folder, error.kind()));
        }
        Ok(code)
    }

    fn open_folder(&self) -> Option<Folder> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.folder);
        match made.and_then(|()| Folder::open(&self.folder, Trust::ThisUser)) {
            Ok(Some(folder)) => return Some(folder),
            Ok(None) => log::warn(&format!(
                "other users can write to {:?}, so no kernels are cached; set FERROCEED_CACHE_DIR to a private folder",
                self.folder
            )),
            Err(error) => log::info(&format!("cannot use the cache in {:?}: {}", self.folder, error.kind())),
        }
        None
    }

    fn store(&self, key: &Key, entry: &[u8]) -> io::Result<()> {
        let (bytes, spare) = (entry.len() as u64, self.limit / 16);
        if bytes > spare {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        if self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).is_err() {
            self.room.store(spare - bytes, Relaxed);
            trim::trim(&self.folder, self.limit - spare);
        }
        write_entry(&self.folder, key, entry, None)
    }
}

fn read(folder: &Folder, key: &Key) -> Option<Vec<u8>> {
    const DAY: Duration = Duration::from_secs(24 * 3600);
    let entry = folder.read(key).ok()?;
    // The time marks it as used. Once a day spares the file server a write from every rank.
    if entry.file.metadata().ok()?.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > DAY)) {
        let _ = entry.file.set_modified(SystemTime::now());
    }
    Some(entry.code)
}

/// Without a mode, it is private.
fn write_entry(folder: &Path, key: &Key, entry: &[u8], mode: Option<u32>) -> io::Result<()> {
    let name = key.name();
    let mut file = tempfile::Builder::new().prefix(&name).suffix(PARTIAL_SUFFIX).tempfile_in(folder)?;
    // No sync: the checksum catches what a crash leaves behind.
    write_unsignalled(|| file.write_all(entry))?;
    mode.map_or(Ok(()), |mode| file.as_file().set_permissions(Permissions::from_mode(mode)))?;
    file.persist(folder.join(name + ENTRY_SUFFIX))?;
    Ok(())
}
