//! One run of the program, with its reports.

use std::ffi::{OsString, c_int};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Instant;

use ferroceed::inspect::format::Report;
use ferroceed::inspect::{self, settings};

use super::input::Input;
use super::{Failure, ours};
use crate::report::read;
use crate::{output, run};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Stock,
    Ferroceed,
}

pub struct Run {
    /// As a shell gives it.
    pub status: u8,
    /// How it ended, if not with status 0.
    pub failure: Option<String>,
    pub wall_seconds: f64,
    pub reports: Result<Vec<Report>, String>,
}

static CHILD: AtomicI32 = AtomicI32::new(0);
static STOPPED_BY: AtomicI32 = AtomicI32::new(0);

/// We outlive the program, to clear up. A signal from the terminal reaches it too; any other is passed on.
extern "C" fn stop(signal: c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    STOPPED_BY.store(signal, SeqCst);
    // SAFETY: the kernel gives a valid record, and `kill` may be called in a handler.
    unsafe {
        if let child @ 1.. = CHILD.load(SeqCst)
            && (*info).si_code != libc::SI_KERNEL
        {
            libc::kill(child, signal);
        }
    }
}

pub struct Runner<'a> {
    library: &'a Path,
    command: &'a [OsString],
    input: Input,
}

impl<'a> Runner<'a> {
    pub fn new(library: &'a Path, command: &'a [OsString]) -> Result<Self, Failure> {
        run::warn_if_static(&command[0], &command[1..]);
        // SAFETY: the records are plain data, and the handler only uses atomics and `kill`.
        unsafe {
            // A parent that ignores it would leave us no exit status.
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                if action.sa_sigaction != libc::SIG_IGN {
                    (action.sa_sigaction, action.sa_flags) =
                        (stop as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
                    libc::sigaction(signal, &action, std::ptr::null_mut());
                }
            }
        }
        let input = Input::new().map_err(|error| ours(format!("cannot keep the input for the second run: {error}")))?;
        Ok(Self { library, command, input })
    }

    /// Unless it `has_stdout`, the program's output goes to standard error.
    pub fn run(&mut self, side: Side, folder: &Path, has_stdout: bool) -> Result<Run, Failure> {
        let (program, mut pattern) = (&self.command[0], inspect::literal(folder));
        pattern.push("/%r-%p.json");
        let mut command = run::command(self.library, program, &self.command[1..]);
        command.env(settings::REPORT, pattern);
        // Empty counts as unset, and a launcher that is told to pass it on still finds it.
        command.env(settings::STOCK, if side == Side::Stock { "1" } else { "" });
        if !has_stdout {
            command.stdout(io::stderr());
        }
        output::say(if side == Side::Stock { "running on stock libCEED" } else { "running with ferroceed" });

        let lost = |error| ours(format!("cannot follow {program:?}: {error}"));
        self.input.rewind(&mut command).map_err(lost)?;
        check_not_stopped()?;
        let start = Instant::now();
        let mut child = command.spawn().map_err(|error| run::cannot_start(program, &error))?;
        CHILD.store(child.id() as i32, SeqCst);
        let (status, wall_seconds) =
            self.input.while_feeding(child.stdin.take(), || (child.wait(), start.elapsed().as_secs_f64()));
        CHILD.store(0, SeqCst);
        check_not_stopped()?;
        let status = status.map_err(lost)?;
        Ok(Run {
            status: status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(0) as u8,
            failure: run::describe(status),
            wall_seconds,
            reports: read::all(&[folder.into()]),
        })
    }
}

fn check_not_stopped() -> Result<(), Failure> {
    match STOPPED_BY.load(SeqCst) {
        0 => Ok(()),
        signal => Err((format!("signal {signal} has stopped the comparison"), 128 + signal as u8)),
    }
}
