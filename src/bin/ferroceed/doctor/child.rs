//! Runs one step in a process of its own, so that a crash or a hang is a result like any other.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use crate::run::describe;

/// How much of a step's output is kept, from its end.
const KEPT_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Ended {
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// How it ended, if not with status 0.
    pub failure: Option<String>,
}

pub fn supervise(command: &mut Command, timeout: Duration) -> Ended {
    run(command, timeout).unwrap_or_else(|error| Ended {
        failure: Some(format!("could not start {:?}: {error}", command.get_program())),
        ..Ended::default()
    })
}

fn run(command: &mut Command, timeout: Duration) -> io::Result<Ended> {
    // Not pipes, which fill up and which a stuck process holds open. Nor files: the temporary folder may be at fault.
    let capture = || io::Result::Ok(File::from(memfd_create("ferroceed", MemfdFlags::CLOEXEC)?));
    let (stdout, stderr) = (capture()?, capture()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    // SAFETY: the closure only makes system calls. This command has no handler for SIGCHLD to lose.
    unsafe {
        // A parent that ignores it would leave us no exit status.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        command.pre_exec(|| {
            // In a group of its own, it does not hear the terminal's interrupt.
            process::set_parent_process_death_signal(Some(Signal::KILL))?;
            Ok(process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?)
        });
    }
    let (mut child, start) = (command.spawn()?, Instant::now());
    let failure = loop {
        if let Some(status) = child.try_wait()? {
            break describe(status);
        }
        if start.elapsed() > timeout {
            // We do not wait for it: a process that is stuck in a driver may never die.
            let _ = process::kill_process_group(Pid::from_child(&child), Signal::KILL);
            break Some(format!("did not end within {timeout:?}"));
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    Ok(Ended { stdout: read_end(stdout)?, stderr: String::from_utf8_lossy(&read_end(stderr)?).into_owned(), failure })
}

fn read_end(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    file.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
