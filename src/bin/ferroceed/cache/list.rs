//! `ferroceed cache list`.

use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use ferroceed::inspect;
use ferroceed::jit::cache::{DiskCache, Listed, SharedCache};
use serde::Serialize;

use super::{OFF, amount, size};
use crate::output::{self, counted};

/// These fields are the keys of `--json`.
#[derive(Serialize)]
struct Listing {
    folder: String,
    is_shared: bool,
    fault: Option<String>,
    kernels: Vec<Kernel>,
}

#[derive(Serialize)]
struct Kernel {
    key: String,
    kernel: Option<String>,
    device: Option<String>,
    compiler: Option<String>,
    bytes: u64,
    /// In seconds since 1970.
    last_use: u64,
    /// Why no program reads it.
    fault: Option<&'static str>,
}

pub fn list(json: bool) -> ExitCode {
    let own = inspect::cache_folder().map(|folder| {
        let entries = DiskCache::new(folder.clone()).list();
        Listing::new(&folder, false, entries.map_err(|error| format!("cannot list {folder:?}: {error}")))
    });
    let mut text = if own.is_none() { vec![format!("{OFF}\n")] } else { Vec::new() };
    let shared = SharedCache::named().into_iter().map(|cache| Listing::new(&cache.folder, true, cache.list()));
    let listings: Vec<_> = own.into_iter().chain(shared).collect();
    let faults = listings.iter().flat_map(|listing| &listing.fault);
    let status = faults.fold(ExitCode::SUCCESS, |_, fault| output::fail(fault, 1));
    if json {
        return output::print_json(&listings, status);
    }
    text.extend(listings.iter().filter(|listing| listing.fault.is_none()).map(Listing::table));
    output::print(&text.join("\n"), status)
}

impl Listing {
    fn new(folder: &Path, is_shared: bool, entries: Result<Vec<Listed>, String>) -> Self {
        let (folder, fault) = (folder.display().to_string(), entries.as_ref().err().cloned());
        Self { folder, is_shared, fault, kernels: entries.into_iter().flatten().map(Kernel::new).collect() }
    }

    fn table(&self) -> String {
        let bytes = self.kernels.iter().map(|kernel| kernel.bytes).fold(0, u64::saturating_add);
        let (shared, time) = if self.is_shared { (", shared", "added") } else { ("", "last use") };
        let mut text = format!("{}: {}{shared}\n", self.folder, amount(self.kernels.len() as u64, bytes));
        let titles =
            (!self.kernels.is_empty()).then(|| ["kernel", "device", "compiler", "size", time].map(String::from));
        let rows: Vec<_> = titles.into_iter().chain(self.kernels.iter().map(Kernel::cells)).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        let [a, b, c, d] = [0, 1, 2, 3].map(width);
        for [kernel, device, compiler, size, time] in &rows {
            text += &format!("  {kernel:a$}  {device:b$}  {compiler:c$}  {size:>d$}  {time}\n");
        }
        text
    }
}

impl Kernel {
    fn new(entry: Listed) -> Self {
        let label = entry.label.as_ref().ok();
        Self {
            key: entry.key,
            kernel: label.map(|label| label.kernel.clone()),
            device: label.map(|label| label.device.clone()),
            compiler: label.map(|label| label.compiler.clone()),
            bytes: entry.bytes,
            last_use: seconds(entry.last_use),
            fault: entry.label.err().map(|kind| match kind {
                ErrorKind::PermissionDenied => "barred by its owner or mode",
                _ => "damaged, or from another version",
            }),
        }
    }

    fn cells(&self) -> [String; 5] {
        let age = match seconds(SystemTime::now()).saturating_sub(self.last_use) / (24 * 3600) {
            0 => "today".into(),
            days => format!("{} ago", counted(days, "day")),
        };
        let kernel = self.fault.map_or_else(|| cell(self.kernel.as_deref()), |fault| format!("({fault})"));
        // The rest is options and paths.
        let compiler = self.compiler.as_deref().and_then(|identity| identity.split(" -").next()?.split(" in /").next());
        [kernel, cell(self.device.as_deref()), cell(compiler), size(self.bytes), age]
    }
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_secs())
}

/// A file's text, as printable ASCII of a length that one entry cannot spoil the table with.
fn cell(text: Option<&str>) -> String {
    const MOST: usize = 120;
    let mut escaped = text.unwrap_or("-").escape_default();
    let cell: String = escaped.by_ref().take(MOST).collect();
    if escaped.next().is_some() { cell + "..." } else { cell }
}
