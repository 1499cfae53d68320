//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use lexopt::prelude::*;
use lexopt::{Error, Parser};

use crate::compare;
use crate::doctor::{Options, probe};

pub const USAGE: &str = "\
Faster GPU operators for libCEED, inside unmodified programs.

Usage:
  ferroceed run [OPTION...] -- PROGRAM [ARGUMENT...]
      Starts a program with the library preloaded.
  ferroceed compare [OPTION...] -- PROGRAM [ARGUMENT...]
      Runs it on stock libCEED and then with ferroceed, and shows each operator's time both ways.
  ferroceed report [--json] FILE...
      Shows the reports of a run as a table, with its ranks merged.
  ferroceed doctor [OPTION...] [PROGRAM | python | libceed.so]
      Checks that ferroceed can serve it on this machine, and says how to mend what is wrong.
      Exits with 0 if it can, 1 if there is a problem, and 3 if no apply could be tried.
  ferroceed cache [list | clear] [--json]
      Shows the cache of compiled kernels, lists them, or removes them.
  ferroceed cache share FOLDER [--json]
      Copies your kernels to a folder that others can name in FERROCEED_SHARED_CACHE.
  ferroceed --help | --version

Options:
  --library FILE     the libferroceed.so to use, in place of the one that came with this command
  --json             print JSON, as for a bug report
  --report FILE      run: write each operator's calls and time there; %r is the MPI rank and %p the process id
  --output FILE      compare: write the comparison there, and leave the standard output to the program
  --keep FOLDER      compare: keep the reports of both runs there
  --resource NAME    doctor: check only this resource, such as /gpu/cuda/shared:device_id=1; may be repeated
  --timeout SECONDS  doctor: how long each step may take (default 60)
";

pub enum Request {
    Help,
    Version,
    Run { library: Option<PathBuf>, report: Option<OsString>, program: OsString, arguments: Vec<OsString> },
    Compare(compare::Options),
    Report { files: Vec<PathBuf>, json: bool },
    Doctor(Options),
    Probe { question: probe::Question, libraries: Vec<PathBuf> },
    ShowCache { json: bool },
    ListCache { json: bool },
    ClearCache { json: bool },
    ShareCache { folder: PathBuf, json: bool },
}

pub fn parse(mut parser: Parser) -> Result<Request, Error> {
    match parser.next()?.ok_or("a command is missing")? {
        Short('h') | Long("help") => Ok(Request::Help),
        Short('V') | Long("version") => Ok(Request::Version),
        Value(command) => match command.to_str() {
            Some("help") => Ok(Request::Help),
            Some("run") => run(parser),
            Some("compare") => compare(parser),
            Some("report") => report(parser),
            Some("doctor") => doctor(parser),
            Some("cache") => cache(parser),
            Some(probe::COMMAND) => Ok(Request::Probe {
                question: parser.value()?.parse_with(|text| serde_json::from_str(text))?,
                libraries: parser.raw_args()?.map(PathBuf::from).collect(),
            }),
            _ => Err(format!("there is no command {command:?}").into()),
        },
        other => Err(other.unexpected()),
    }
}

/// All that follows the program is the program's.
fn run(mut parser: Parser) -> Result<Request, Error> {
    let (mut library, mut report) = (None, None);
    loop {
        match parser.next()?.ok_or("run needs a program")? {
            Short('h') | Long("help") => return Ok(Request::Help),
            Long("library") => library = Some(parser.value()?.into()),
            Long("report") => report = Some(path(&mut parser)?.into()),
            Value(program) => {
                return Ok(Request::Run { library, report, program, arguments: parser.raw_args()?.collect() });
            }
            other => return Err(other.unexpected()),
        }
    }
}

fn compare(mut parser: Parser) -> Result<Request, Error> {
    let mut options = compare::Options { library: None, json: false, output: None, keep: None, command: Vec::new() };
    while options.command.is_empty() {
        match parser.next()?.ok_or("compare needs a program")? {
            Short('h') | Long("help") => return Ok(Request::Help),
            Long("library") => options.library = Some(parser.value()?.into()),
            Long("json") => options.json = true,
            Long("output") => options.output = Some(path(&mut parser)?),
            Long("keep") => options.keep = Some(path(&mut parser)?),
            Value(program) => options.command = std::iter::once(program).chain(parser.raw_args()?).collect(),
            other => return Err(other.unexpected()),
        }
    }
    Ok(Request::Compare(options))
}

/// The `--` after an option that has lost its value is no file's name.
fn path(parser: &mut Parser) -> Result<PathBuf, Error> {
    match parser.value()? {
        name if name.is_empty() || name == "--" => Err("an option lacks the name of its file or folder".into()),
        name => Ok(name.into()),
    }
}

fn report(mut parser: Parser) -> Result<Request, Error> {
    let (mut files, mut json) = (Vec::new(), false);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return Ok(Request::Help),
            Long("json") => json = true,
            Value(file) => files.push(file.into()),
            other => return Err(other.unexpected()),
        }
    }
    if files.is_empty() { Err("report needs a file".into()) } else { Ok(Request::Report { files, json }) }
}

fn doctor(mut parser: Parser) -> Result<Request, Error> {
    let mut options =
        Options { target: None, library: None, resources: Vec::new(), timeout: Duration::from_secs(60), json: false };
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return Ok(Request::Help),
            Long("json") => options.json = true,
            Long("library") => options.library = Some(parser.value()?.into()),
            Long("resource") => options.resources.push(parser.value()?.string()?),
            Long("timeout") => options.timeout = parser.value()?.parse_with(seconds)?,
            Value(target) if options.target.is_none() => options.target = Some(target),
            other => return Err(other.unexpected()),
        }
    }
    Ok(Request::Doctor(options))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

fn cache(mut parser: Parser) -> Result<Request, Error> {
    let (mut action, mut folder, mut json) = (None, None, false);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return Ok(Request::Help),
            Long("json") => json = true,
            Value(word)
                if action.is_none() && ["show", "list", "clear", "share"].iter().any(|known| word == *known) =>
            {
                action = Some(word.string()?);
            }
            Value(path) if action.as_deref() == Some("share") && folder.is_none() => folder = Some(path.into()),
            other => return Err(other.unexpected()),
        }
    }
    Ok(match action.as_deref() {
        Some("list") => Request::ListCache { json },
        Some("clear") => Request::ClearCache { json },
        Some("share") => Request::ShareCache { folder: folder.ok_or("cache share needs a folder")?, json },
        _ => Request::ShowCache { json },
    })
}
