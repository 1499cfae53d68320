//! Looks at the cache and empties it, for the command. Neither makes the folder.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use rustix::fs::{Access, access};
use rustix::process::geteuid;

use super::files::{self, CacheFile};
use super::folder::{Folder, Trust};
use super::{DiskCache, Label, is_trusted};

/// Whether a process could use the folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// It could, or could make it.
    Usable,
    /// Others can write to it, so it is not used.
    Untrusted,
    /// Nothing can be added.
    Unwritable,
}

/// A number of entries, and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// One for each kernel.
    pub entries: u64,
    /// The sum of their lengths.
    pub bytes: u64,
}

impl Contents {
    pub(super) fn count(&mut self, file: &CacheFile) {
        if file.is_entry {
            self.entries += 1;
            self.bytes = self.bytes.saturating_add(file.status.len());
        }
    }
}

/// One entry.
#[derive(Debug)]
pub struct Listed {
    /// Its key, in hexadecimal.
    pub key: String,
    /// `PermissionDenied` if owners or modes bar it. Any other kind if it is damaged, or of another format.
    pub label: Result<Label, ErrorKind>,
    /// Its length.
    pub bytes: u64,
    /// Up to a day early. In a shared cache, it is when the entry was put there.
    pub last_use: SystemTime,
}

/// The latest first. With no `folder` to read from, every entry is barred.
pub(super) fn list(path: &Path, folder: Option<&Folder>) -> io::Result<Vec<Listed>> {
    let entries = files::list(path)?.into_iter().filter(|file| file.is_entry).map(|file| {
        let entry = folder.map_or(Err(ErrorKind::PermissionDenied.into()), |folder| folder.read(&file.key));
        Listed {
            key: file.key.name(),
            label: entry.map(|entry| entry.label).map_err(|error| error.kind()),
            bytes: file.status.len(),
            last_use: file.status.modified().unwrap_or(SystemTime::UNIX_EPOCH),
        }
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_cached_key(|entry| (Reverse(entry.last_use), entry.key.clone()));
    Ok(entries)
}

/// What [`DiskCache::clear`] did.
#[derive(Debug, Default)]
pub struct Cleared {
    /// What is gone.
    pub removed: Contents,
    /// What belongs to other users, and is left.
    pub foreign: Contents,
    /// The first failure to remove a file. The others were still tried.
    pub error: Option<io::Error>,
}

impl DiskCache {
    /// Judges by owners and permissions, so a full disk does not show.
    pub fn health(&self) -> Health {
        let nearest = self.folder.ancestors().find_map(|folder| Some((folder, folder.metadata().ok()?)));
        match nearest {
            Some((folder, status)) if folder == self.folder && status.is_dir() && !is_trusted(&status) => {
                Health::Untrusted
            }
            Some((folder, status)) if status.is_dir() && access(folder, Access::WRITE_OK | Access::EXEC_OK).is_ok() => {
                Health::Usable
            }
            _ => Health::Unwritable,
        }
    }

    /// What the folder holds.
    pub fn contents(&self) -> io::Result<Contents> {
        let mut contents = Contents::default();
        self.files()?.iter().for_each(|file| contents.count(file));
        Ok(contents)
    }

    /// Its entries. Looking does not count as a use.
    pub fn list(&self) -> io::Result<Vec<Listed>> {
        match Folder::open(&self.folder, Trust::ThisUser) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            folder => list(&self.folder, folder?.as_ref()),
        }
    }

    /// Removes this user's entries. Processes that are compiling keep their locks and partial entries.
    pub fn clear(&self) -> io::Result<Cleared> {
        let mut cleared = Cleared::default();
        for file in self.files()? {
            if file.status.uid() != geteuid().as_raw() {
                cleared.foreign.count(&file);
                continue;
            }
            match fs::remove_file(&file.path) {
                Ok(()) => cleared.removed.count(&file),
                // Another process was first.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => _ = cleared.error.get_or_insert(error),
            }
        }
        Ok(cleared)
    }

    pub(super) fn files(&self) -> io::Result<Vec<CacheFile>> {
        match files::list(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            listed => listed,
        }
    }
}
