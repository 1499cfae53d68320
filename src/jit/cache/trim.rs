//! Keeps the cache's folder under its size limit.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::{ENTRY_SUFFIX, Key, LOCK_SUFFIX, PARTIAL_SUFFIX};

/// A lock or a partial entry this old belongs to a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Removes the entries used longest ago until at most `limit` bytes are left. The folder may hold the
/// user's own files, so only names of ours count.
pub fn trim(folder: &Path, limit: u64) {
    let mut entries = Vec::new();
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = file.file_name();
        let Some((key, rest)) = name.to_str().and_then(|name| name.split_at_checked(Key::NAME_LENGTH)) else {
            continue;
        };
        let Ok((modified, bytes)) = file.metadata().and_then(|status| Ok((status.modified()?, status.len()))) else {
            continue;
        };
        if !key.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            continue;
        }
        let is_temporary = rest == LOCK_SUFFIX || rest.ends_with(PARTIAL_SUFFIX);
        if rest == ENTRY_SUFFIX {
            entries.push((modified, bytes, file.path()));
        } else if is_temporary && modified.elapsed().is_ok_and(|age| age > ABANDONED) {
            let _ = fs::remove_file(file.path());
        }
    }
    entries.sort_unstable();
    let mut total = 0u64;
    for (_, bytes, path) in entries.into_iter().rev() {
        total = total.saturating_add(bytes);
        if total > limit {
            let _ = fs::remove_file(path);
        }
    }
}
