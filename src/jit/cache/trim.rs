//! Keeps the cache's folder under its size limit.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use super::files;

/// Removes what dead processes left, and the entries used longest ago until at most `limit` bytes are left.
pub fn trim(folder: &Path, limit: u64) {
    let mut files = files::list(folder).unwrap_or_default();
    files.sort_by_cached_key(|file| Reverse((file.status.modified().ok(), file.path.clone())));
    let mut total = 0u64;
    for file in files {
        if file.is_entry {
            total = total.saturating_add(file.status.len());
        }
        if !file.is_entry || total > limit {
            let _ = fs::remove_file(file.path);
        }
    }
}
