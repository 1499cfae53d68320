//! Reads reports, of this release or an earlier one.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ferroceed::inspect::format::{FORMAT, Report, VERSION};
use itertools::Itertools;
use serde_json::Value;

/// Far more than the largest that the library writes.
const MOST_BYTES: u64 = 64 << 20;

/// A folder stands for the `.json` files in it. A file that is named twice counts once.
pub fn all(paths: &[PathBuf]) -> Result<Vec<Report>, String> {
    let files: Vec<_> = paths.iter().map(|path| files_of(path)).flatten_ok().try_collect()?;
    let files = files.into_iter().unique_by(|file| file.canonicalize().unwrap_or_else(|_| file.clone()));
    files.map(|file| one(&file).map_err(|why| format!("cannot read {file:?}: {why}"))).collect()
}

fn files_of(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map_ok(|entry| entry.path()).collect::<Result<Vec<_>, _>>());
    let entries = entries.map_err(|error| format!("cannot list {path:?}: {error}"))?;
    Ok(entries.into_iter().filter(|file| file.extension().is_some_and(|suffix| suffix == "json")).sorted().collect())
}

fn one(path: &Path) -> Result<Report, String> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_string(&mut text))
        .map_err(|error| error.to_string())?;
    if text.len() as u64 > MOST_BYTES {
        return Err(format!("it is over the limit of {} MiB", MOST_BYTES >> 20));
    }
    // Editors on Windows put that mark first.
    parse(text.trim_start_matches('\u{feff}'))
}

fn parse(text: &str) -> Result<Report, String> {
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    let value: Value = serde_json::from_str(text).map_err(|error| format!("it is not whole JSON: {error}"))?;
    if value["format"] != FORMAT {
        return Err(format!("it is not a report of FERROCEED_REPORT, whose \"format\" is {FORMAT:?}"));
    }
    if let Some(version) = value["version"].as_u64().filter(|&version| version > VERSION.into()) {
        return Err(format!(
            "its format has version {version}, and this ferroceed reads up to {VERSION}: use a newer one"
        ));
    }
    // From the text again, for the line of a fault.
    let report: Report = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let rows = report.operators.iter().chain(&report.bases).chain(&report.assembly);
    let mut times =
        rows.flat_map(|row| [row.seconds, row.compile_seconds, row.setup_seconds]).chain([report.wall_seconds]);
    match times.find(|time| !(0.0..1e12).contains(time)) {
        Some(time) => Err(format!("it has the impossible time of {time:e} seconds")),
        None => Ok(report),
    }
}
