//! Tells our files from the user's own, which may share the folder.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{ENTRY_SUFFIX, Key, LOCK_SUFFIX, PARTIAL_SUFFIX};

/// A lock or a partial entry this old belongs to a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);

pub struct CacheFile {
    pub key: Key,
    pub path: PathBuf,
    pub status: Metadata,
    /// If not, it is a lock or a partial entry that nobody works on any more.
    pub is_entry: bool,
}

/// The files that may be removed: plain ones, with names that we give.
pub fn list(folder: &Path) -> io::Result<Vec<CacheFile>> {
    let recognize = |file: fs::DirEntry| {
        let name = file.file_name();
        let (key, rest) = name.to_str()?.split_at_checked(Key::NAME_LENGTH)?;
        let (key, status) = (Key::from_name(key)?, file.metadata().ok().filter(Metadata::is_file)?);
        let is_entry = rest == ENTRY_SUFFIX;
        let is_abandoned = (rest == LOCK_SUFFIX || rest.ends_with(PARTIAL_SUFFIX))
            && status.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED));
        (is_entry || is_abandoned).then(|| CacheFile { key, path: file.path(), status, is_entry })
    };
    Ok(fs::read_dir(folder)?.flatten().filter_map(recognize).collect())
}
