//! Reads code from a folder, where only those whom we trust could have put it.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::process::geteuid;

use super::{ENTRY_SUFFIX, Key, LIMIT, Label};
use crate::error::try_filled;

/// Who may have written the code, besides root.
#[derive(Clone, Copy)]
pub enum Trust {
    ThisUser,
    /// Whoever owns the folder, which the user has named for that.
    Owner,
}

/// Entries are read through this handle, so that nobody can swap the folder after the check.
pub struct Folder {
    handle: File,
    author: u32,
}

/// A sound entry.
pub struct Entry {
    pub file: File,
    pub label: Label,
    pub code: Vec<u8>,
}

impl Folder {
    /// `None` if others can write to it.
    pub fn open(path: &Path, trust: Trust) -> io::Result<Option<Self>> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let handle = File::from(rustix::fs::open(path, flags, Mode::empty())?);
        let status = handle.metadata()?;
        let author = match trust {
            Trust::ThisUser => geteuid().as_raw(),
            Trust::Owner => status.uid(),
        };
        Ok(is_only_for(author, &status).then_some(Self { handle, author }))
    }

    /// `NotFound` if there is none, `PermissionDenied` if owners or modes forbid it, and `InvalidData` if it is
    /// damaged or of another format.
    pub fn read(&self, key: &Key) -> io::Result<Entry> {
        // Without NONBLOCK, opening a pipe of this name would hang.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::openat(&self.handle, key.name() + ENTRY_SUFFIX, flags, Mode::empty())?);
        let status = file.metadata()?;
        if !is_only_for(self.author, &status) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        if status.len() > LIMIT {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = try_filled(status.len() as usize, 0).map_err(|_| ErrorKind::OutOfMemory)?;
        file.read_exact(&mut bytes)?;
        let (label, code) = key.decode(&bytes).ok_or(ErrorKind::InvalidData)?;
        Ok(Entry { file, label, code: code.into() })
    }
}

/// Whether nobody but this user, or root, can write it.
pub fn is_trusted(status: &Metadata) -> bool {
    is_only_for(geteuid().as_raw(), status)
}

/// An access list that lets others write shows in the group's bits.
fn is_only_for(author: u32, status: &Metadata) -> bool {
    [author, 0].contains(&status.uid()) && status.mode() & 0o022 == 0
}
