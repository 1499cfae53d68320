//! `ferroceed cache`.

use std::fmt;
use std::process::ExitCode;

use ferroceed::inspect;
use ferroceed::jit::cache::{DiskCache, Health};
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
    pub fault: Option<String>,
    pub remedy: Option<&'static str>,
}

impl Summary {
    pub fn read() -> Self {
        let Some(folder) = inspect::cache_folder() else { return Self::default() };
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
        Self { folder, entries: contents.entries, bytes: contents.bytes, limit_bytes: cache.limit, fault, remedy }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Some(folder) = &self.folder else { return formatter.write_str(OFF) };
        let (kernels, used, limit) = (counted(self.entries, "kernel"), size(self.bytes), size(self.limit_bytes));
        write!(formatter, "{folder}: {kernels}, {used} of {limit}")
    }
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
    let trouble = summary.fault.as_ref().zip(summary.remedy);
    let trouble = trouble.map(|(fault, remedy)| format!("warning: {fault}\n  To mend: {remedy}.\n"));
    output::print(&format!("{summary}\n{}", trouble.unwrap_or_default()), ExitCode::SUCCESS)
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
    let mut text = folder.map_or(OFF.into(), |folder| {
        format!("{folder}: removed {}, {}", counted(removed.entries, "kernel"), size(removed.bytes))
    });
    if cleared.foreign.entries > 0 {
        text += &format!("; left {} of other users", counted(cleared.foreign.entries, "kernel"));
    }
    output::print(&(text + "\n"), status)
}
