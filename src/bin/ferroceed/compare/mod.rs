//! `ferroceed compare`: runs a program on stock libCEED and then with ferroceed, and sets the times side by side.

mod comparison;
mod input;
mod runs;
mod text;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use comparison::Comparison;
use ferroceed::inspect;
use runs::{Runner, Side};

use crate::run::OUR_FAILURE;
use crate::{output, preload};

pub struct Options {
    pub library: Option<PathBuf>,
    pub json: bool,
    /// Where the comparison goes, if not to standard output.
    pub output: Option<PathBuf>,
    /// Where the reports of both runs are to stay.
    pub keep: Option<PathBuf>,
    /// The program, and then its arguments.
    pub command: Vec<OsString>,
}

/// Why there is no comparison, with the exit status for that.
type Failure = (String, u8);

fn ours(why: String) -> Failure {
    (why, OUR_FAILURE)
}

/// The exit status is that of the run with ferroceed.
pub fn run(options: &Options) -> ExitCode {
    compare(options).unwrap_or_else(|(why, status)| output::fail(&why, status))
}

/// All that can be refused is, before the program runs.
fn compare(options: &Options) -> Result<ExitCode, Failure> {
    if inspect::rank().is_some_and(|rank| rank.index > 0 || rank.count > Some(1)) {
        return Err(ours("a rank cannot run twice, so put this first: ferroceed compare -- mpirun ...".into()));
    }
    if inspect::is_disabled() {
        return Err(ours("FERROCEED_DISABLE is on, so there is nothing to compare".into()));
    }
    let library = preload::find_library(options.library.clone()).map_err(ours)?;
    let cannot_write = |path: &Path, error: io::Error| ours(format!("cannot write {path:?}: {error}"));
    // Other nodes see the working folder more often than the temporary one.
    let temporary = || tempfile::Builder::new().prefix(".ferroceed-").tempdir_in(".").or_else(|_| tempfile::tempdir());
    let (folder, _temporary) = match &options.keep {
        Some(folder) => (folder.clone(), None),
        None => temporary()
            .map(|folder| (folder.path().into(), Some(folder)))
            .map_err(|error| ours(format!("cannot make a folder for the reports: {error}; name one with --keep")))?,
    };
    let [for_stock, for_ferroceed] = ["stock", "ferroceed"].map(|name| {
        let folder = folder.join(name);
        empty_folder(&folder).map_err(|error| cannot_write(&folder, error))
    });
    let (for_stock, for_ferroceed) = (for_stock?, for_ferroceed?);
    // What it holds stays until there is something to replace it with.
    let open = |path| File::options().append(true).create(true).open(path).map_err(|error| cannot_write(path, error));
    options.output.as_deref().map(open).transpose()?;

    let mut runner = Runner::new(&library, &options.command)?;
    let stock = runner.run(Side::Stock, &for_stock, false)?;
    let ferroceed = runner.run(Side::Ferroceed, &for_ferroceed, !options.json || options.output.is_some())?;
    let (status, comparison) = (ExitCode::from(ferroceed.status), Comparison::new(&options.command, stock, ferroceed));
    let text = match options.json {
        true => inspect::text::json(&comparison).map_err(|error| ours(format!("cannot write JSON: {error}")))?,
        false => comparison.to_string(),
    };
    match &options.output {
        None => Ok(output::print(&format!("{}{text}", if options.json { "" } else { "\n" }), status)),
        Some(path) => fs::write(path, &text).map(|()| status).map_err(|error| {
            let _ = io::stderr().write_all(text.as_bytes());
            cannot_write(path, error)
        }),
    }
}

/// Its absolute path, since the program may change its folder.
fn empty_folder(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    if folder.read_dir()?.next().is_some() {
        return Err(io::Error::other("it has files already, which would be taken for this run's"));
    }
    std::path::absolute(folder)
}
