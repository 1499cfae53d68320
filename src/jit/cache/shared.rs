//! Caches that a site or a group has filled for others. Programs only read them.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::folder::{Folder, Trust};
use super::manage::{self, Contents, Listed};
use super::{DiskCache, Key, write_entry};
use crate::{log, settings};

/// A folder whose owner the user has chosen to trust.
pub struct SharedCache {
    /// As the setting names it, but absolute.
    pub folder: PathBuf,
}

impl SharedCache {
    /// Those in `FERROCEED_SHARED_CACHE`, in order.
    pub fn named() -> Vec<Self> {
        settings::shared_cache_folders().into_iter().map(|folder| Self { folder }).collect()
    }

    /// The code for `key`, if it is here. A folder that was asked for and does not serve gets a warning.
    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let entry = self.open().inspect_err(|why| log::warn(why)).ok()?.read(key);
        if entry.as_ref().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied) {
            log::warn(&self.barred_entries());
        }
        Some(entry.ok()?.code)
    }

    /// Its entries. The error, like [`Self::barred_entries`], is for the user.
    pub fn list(&self) -> Result<Vec<Listed>, String> {
        manage::list(&self.folder, Some(&self.open()?)).map_err(|error| self.unused(error))
    }

    /// What to say of entries that owners or modes keep from this user.
    pub fn barred_entries(&self) -> String {
        format!("the shared cache {:?} has kernels that you cannot read, or that others can write", self.folder)
    }

    fn open(&self) -> Result<Folder, String> {
        let folder = Folder::open(&self.folder, Trust::Owner).map_err(|error| self.unused(error))?;
        folder.ok_or_else(|| self.unused("users other than its owner can write to it"))
    }

    fn unused(&self, why: impl std::fmt::Display) -> String {
        format!("the shared cache {:?} is not used: {why}", self.folder)
    }
}

/// What [`DiskCache::share`] did.
#[derive(Debug, Default)]
pub struct Shared {
    /// What others can now read.
    pub copied: Contents,
    /// What this user's own programs would not have read.
    pub skipped: Contents,
}

impl DiskCache {
    /// Copies the sound entries to a folder for other users, with modes that let them read, whatever the umask.
    /// A folder that exists keeps its own mode, which may admit one group only.
    pub fn share(&self, destination: &Path) -> Result<Shared, String> {
        let unlisted = |error| format!("cannot list {:?}: {error}", self.folder);
        let files = self.files().map_err(unlisted)?;
        let mut shared = Shared::default();
        if files.is_empty() {
            return Ok(shared);
        }
        let source = Folder::open(&self.folder, Trust::ThisUser).map_err(unlisted)?;
        let source = source.ok_or_else(|| format!("other users can write to {:?}", self.folder))?;
        let unwritten = |error| format!("cannot share in {destination:?}: {error}");
        prepare(destination).map_err(unwritten)?;
        for file in files.iter().filter(|file| file.is_entry) {
            let Ok(entry) = source.read(&file.key) else {
                shared.skipped.count(file);
                continue;
            };
            write_entry(destination, &file.key, &file.key.encode(&entry.label, &entry.code), Some(0o644))
                .map_err(unwritten)?;
            shared.copied.count(file);
        }
        Ok(shared)
    }
}

/// Refuses a folder from which readers would take nothing of ours.
fn prepare(folder: &Path) -> io::Result<()> {
    match fs::create_dir(folder) {
        // It keeps a set-group-id bit that it has inherited.
        Ok(()) => fs::set_permissions(folder, Permissions::from_mode(folder.metadata()?.mode() & 0o2000 | 0o755))?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    if Folder::open(folder, Trust::ThisUser)?.is_none() {
        return Err(io::Error::other("it must be yours, and closed to other writers as by `chmod go-w`"));
    }
    let mode = folder.metadata()?.mode();
    if mode & 0o050 != 0o050 && mode & 0o005 != 0o005 {
        return Err(io::Error::other("nobody else can read it: open it with `chmod g+rx` or `chmod go+rx`"));
    }
    Ok(())
}
