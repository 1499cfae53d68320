//! `ferroceed run`. The program replaces this process, so its id, status and signals are the program's own.

use std::ffi::{CStr, OsStr, OsString};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering};

use ferroceed::inspect::{self, settings};

use crate::binary::{self, Binary, Holds, LINK_THE_ARCHIVE};
use crate::{output, preload};

/// Programs that have the real one among their arguments.
const LAUNCHERS: [&str; 10] =
    ["mpirun", "mpiexec", "srun", "aprun", "jsrun", "ibrun", "flux", "env", "numactl", "taskset"];

// As `env` and `timeout` have them.
pub const OUR_FAILURE: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// What our parent chose for SIGPIPE. Rust overwrites that before `main`, and again in `exec`.
static INHERITED_SIGPIPE: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn note_sigpipe() {
        // SAFETY: no handler is installed, and Rust is about to do the same.
        INHERITED_SIGPIPE.store(unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) }, Ordering::Relaxed);
    }
}

/// Returns only if the program cannot be started.
pub fn run(library: Option<PathBuf>, report: Option<&OsStr>, program: &OsStr, arguments: &[OsString]) -> ExitCode {
    let library = match preload::find_library(library) {
        Ok(library) => library,
        Err(why) => return output::fail(&why, OUR_FAILURE),
    };
    warn_if_static(program, arguments);
    let error =
        command(&library, program, arguments).envs(report.map(|name| (settings::REPORT, anchored(name)))).exec();
    let (why, status) = cannot_start(program, &error);
    output::fail(&why, status)
}

/// The program, with the library preloaded.
pub fn command(library: &Path, program: &OsStr, arguments: &[OsString]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).env("LD_PRELOAD", preload::list_with(library)).env(settings::EXPECTS_SERVICE, "1");
    // SAFETY: `signal` is safe to call at any time, and the value is the default or "ignore".
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGPIPE, INHERITED_SIGPIPE.load(Ordering::Relaxed));
            Ok(())
        })
    };
    command
}

/// A report's name, from this folder: a script may change to another before it starts the real program.
fn anchored(name: &OsStr) -> OsString {
    match std::env::current_dir() {
        Ok(folder) if !Path::new(name).starts_with("~") => Path::new(&inspect::literal(&folder)).join(name).into(),
        _ => name.into(),
    }
}

/// With the exit status for that.
pub fn cannot_start(program: &OsStr, error: &io::Error) -> (String, u8) {
    let (status, hint) = match error.kind() {
        io::ErrorKind::NotFound => (NOT_FOUND, hint_for_missing(program)),
        _ => (CANNOT_RUN, ""),
    };
    (format!("cannot run {program:?}: {error}{hint}"), status)
}

/// How a process ended, if not with status 0.
pub fn describe(status: ExitStatus) -> Option<String> {
    match status.signal() {
        Some(signal) => {
            // SAFETY: the string stays valid until the next call, and only one thread makes any.
            let name = unsafe { CStr::from_ptr(libc::strsignal(signal)) }.to_string_lossy();
            Some(format!("crashed with signal {signal} ({name})"))
        }
        None => status.code().filter(|&code| code != 0).map(|code| format!("exited with status {code}")),
    }
}

fn hint_for_missing(program: &OsStr) -> &'static str {
    if binary::find_program(program).is_some() {
        "; the file is there, so its interpreter or loader is not"
    } else if binary::find_program(Path::new(".").join(program).as_os_str()).is_some() {
        // `mpirun app` would have found it.
        "; for the one in this folder, put ./ before its name"
    } else {
        ""
    }
}

pub fn warn_if_static(program: &OsStr, arguments: &[OsString]) {
    // As in `mpiexec.hydra`.
    let name = Path::new(program).file_stem().and_then(OsStr::to_str).unwrap_or_default();
    let launched = arguments.iter().filter(|_| LAUNCHERS.contains(&name)).map(OsString::as_os_str);
    // Launchers look in the current folder too.
    let launched = launched.map(|argument| binary::find_program(argument).unwrap_or_else(|| argument.into()));
    for path in binary::find_program(program).into_iter().chain(launched) {
        let effect = match Binary::open(&path).ok().filter(Binary::is_program).map(|mut binary| binary.libceed()) {
            Some(Holds::Hidden) => "so preloading has no effect on it",
            Some(Holds::Exported) => "so a preload can only add backends, and gen may run slower",
            _ => continue,
        };
        inspect::warn(&format!("{path:?} links libCEED statically, {effect}: {LINK_THE_ARCHIVE}"));
    }
}
