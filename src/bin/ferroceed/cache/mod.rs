//! `ferroceed cache`.

pub mod list;

use std::fmt;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use ferroceed::inspect;
use ferroceed::jit::cache::{DiskCache, Health, SharedCache};
use serde::Serialize;

use crate::output::{self, counted};

const OFF: &str = "off: FERROCEED_CACHE_DIR turns it off, or there is no home folder";

#[derive(Default, Serialize)]
pub struct Summary {
    /// `None` if the cache is off.
    folder: Option<String>,
    entries: u64,
    bytes: u64,
    limit_bytes: u64,
    fault: Option<String>,
    remedy: Option<&'static str>,
    shared: Vec<SharedSummary>,
}

#[derive(Serialize)]
struct SharedSummary {
    folder: String,
    entries: u64,
    bytes: u64,
    fault: Option<String>,
}

impl SharedSummary {
    fn read(cache: &SharedCache) -> Self {
        let (entries, fault) = match cache.list() {
            Ok(entries) => {
                let is_barred = entries.iter().any(|entry| entry.label == Err(ErrorKind::PermissionDenied));
                (entries, is_barred.then(|| cache.barred_entries()))
            }
            Err(why) => (Vec::new(), Some(why)),
        };
        let bytes = entries.iter().map(|entry| entry.bytes).fold(0, u64::saturating_add);
        Self { folder: cache.folder.display().to_string(), entries: entries.len() as u64, bytes, fault }
    }
}

impl Summary {
    pub fn read() -> Self {
        let shared = SharedCache::named().iter().map(SharedSummary::read).collect();
        let Some(folder) = inspect::cache_folder() else { return Self { shared, ..Self::default() } };
        let cache = DiskCache::new(folder.clone());
        let contents = cache.contents();
        let elsewhere = "set FERROCEED_CACHE_DIR to a private folder that you can write to";
        let trouble = match (cache.health(), &contents) {
            (Health::Untrusted, _) => Some((
                format!("other users can write to {folder:?}, so no kernels are cached"),
                "take that right away with `chmod go-w`, or set FERROCEED_CACHE_DIR to a private folder",
            )),
            (_, Err(error)) => Some((format!("cannot list {folder:?}: {error}"), elsewhere)),
            (Health::Unwritable, _) => {
                Some((format!("cannot write to {folder:?}, so no kernels are added"), elsewhere))
            }
            (Health::Usable, Ok(_)) => None,
        };
        let ((fault, remedy), contents) = (trouble.unzip(), contents.unwrap_or_default());
        let folder = Some(folder.display().to_string());
        let (entries, bytes) = (contents.entries, contents.bytes);
        Self { folder, entries, bytes, limit_bytes: cache.limit, fault, remedy, shared }
    }

    /// Each fault, with its remedy.
    pub fn troubles(&self) -> Vec<(String, &'static str)> {
        let remedy =
            "correct FERROCEED_SHARED_CACHE, or ask the folder's owner to fill it with `ferroceed cache share`";
        let shared = self.shared.iter().filter_map(|shared| Some((shared.fault.clone()?, remedy)));
        self.fault.clone().zip(self.remedy).into_iter().chain(shared).collect()
    }
}

/// A line for each folder.
impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.folder {
            Some(folder) => {
                writeln!(out, "{folder}: {} of {}", amount(self.entries, self.bytes), size(self.limit_bytes))?
            }
            None => writeln!(out, "{OFF}")?,
        }
        let mut shared = self.shared.iter();
        shared.try_for_each(|cache| writeln!(out, "{}: {}, shared", cache.folder, amount(cache.entries, cache.bytes)))
    }
}

fn amount(entries: u64, bytes: u64) -> String {
    format!("{}, {}", counted(entries, "kernel"), size(bytes))
}

fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(0x10_0000)),
    }
}

pub fn show(json: bool) -> ExitCode {
    let summary = Summary::read();
    if json {
        return output::print_json(&summary, ExitCode::SUCCESS);
    }
    let troubles = summary.troubles().into_iter();
    let troubles: String =
        troubles.map(|(fault, remedy)| format!("warning: {fault}\n  To mend: {remedy}.\n")).collect();
    output::print(&format!("{summary}{troubles}"), ExitCode::SUCCESS)
}

pub fn share(destination: &Path, json: bool) -> ExitCode {
    let Some(folder) = inspect::cache_folder() else { return output::fail(&format!("the cache is {OFF}"), 1) };
    let shared = match DiskCache::new(folder.clone()).share(destination) {
        Ok(shared) if shared.copied.entries > 0 => shared,
        Ok(_) => return output::fail(&format!("{folder:?} has no kernels to share: run your program first"), 1),
        Err(why) => return output::fail(&why, 1),
    };
    let (destination, copied, skipped) = (destination.display().to_string(), shared.copied, shared.skipped.entries);
    if json {
        let outcome = serde_json::json!({
            "folder": destination,
            "copied_entries": copied.entries,
            "copied_bytes": copied.bytes,
            "skipped_entries": skipped,
        });
        return output::print_json(&outcome, ExitCode::SUCCESS);
    }
    let mut text = format!("{destination}: copied {}", amount(copied.entries, copied.bytes));
    if skipped > 0 {
        text += &format!("; skipped {} that this version would not read", counted(skipped, "kernel"));
    }
    output::print(&(text + "\n"), ExitCode::SUCCESS)
}

pub fn clear(json: bool) -> ExitCode {
    let folder = inspect::cache_folder();
    let cleared = match folder.as_ref().map(|folder| (folder, DiskCache::new(folder.clone()).clear())) {
        Some((folder, Err(error))) => return output::fail(&format!("cannot list {folder:?}: {error}"), 1),
        Some((_, Ok(cleared))) => cleared,
        None => Default::default(),
    };
    let status = cleared.error.map_or(ExitCode::SUCCESS, |error| output::fail(&format!("some files stay: {error}"), 1));
    let (folder, removed) = (folder.map(|folder| folder.display().to_string()), cleared.removed);
    if json {
        let outcome = serde_json::json!({
            "folder": folder,
            "removed_entries": removed.entries,
            "removed_bytes": removed.bytes,
            "entries_of_other_users": cleared.foreign.entries,
        });
        return output::print_json(&outcome, status);
    }
    let mut text =
        folder.map_or(OFF.into(), |folder| format!("{folder}: removed {}", amount(removed.entries, removed.bytes)));
    if cleared.foreign.entries > 0 {
        text += &format!("; left {} of other users", counted(cleared.foreign.entries, "kernel"));
    }
    output::print(&(text + "\n"), status)
}
