//! `ferroceed run`. The program replaces this process, so its id, status and signals are the program's own.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::preload;

// As `env` and `timeout` have them.
const OUR_FAILURE: u8 = 125;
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
pub fn run(library: Option<PathBuf>, program: &OsStr, arguments: &[OsString]) -> ExitCode {
    let library = match preload::find_library(library) {
        Ok(library) => library,
        Err(why) => {
            eprintln!("ferroceed: {why}");
            return ExitCode::from(OUR_FAILURE);
        }
    };
    let mut command = Command::new(program);
    command.args(arguments).env("LD_PRELOAD", preload::list_with(&library));
    // SAFETY: `signal` is safe to call at any time, and the value is the default or "ignore".
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGPIPE, INHERITED_SIGPIPE.load(Ordering::Relaxed));
            Ok(())
        })
    };
    let error = command.exec();
    eprintln!("ferroceed: cannot run {program:?}: {error}");
    ExitCode::from(if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN })
}
