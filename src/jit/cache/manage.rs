//! Looks at the cache and empties it, for the command. Neither makes the folder.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;

use rustix::fs::{Access, access};
use rustix::process::geteuid;

use super::files::{self, CacheFile};
use super::{DiskCache, is_trusted};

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
    fn count(&mut self, file: &CacheFile) {
        if file.is_entry {
            self.entries += 1;
            self.bytes = self.bytes.saturating_add(file.status.len());
        }
    }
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

    fn files(&self) -> io::Result<Vec<CacheFile>> {
        match files::list(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            listed => listed,
        }
    }
}
