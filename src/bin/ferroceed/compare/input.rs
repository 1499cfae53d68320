//! Gives both runs the same standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::process::{ChildStdin, Command, Stdio};

use rustix::event::{PollFd, PollFlags, poll};

pub enum Input {
    /// The user types it twice.
    Terminal,
    /// With the place where we found it.
    File(File, u64),
    /// It may never end, so it is passed on as it comes. What has been read so far is kept.
    Pipe { pipe: File, kept: File },
}

impl Input {
    pub fn new() -> io::Result<Self> {
        let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        Ok(match input.stream_position() {
            _ if input.is_terminal() => Self::Terminal,
            Ok(start) => Self::File(input, start),
            Err(_) => Self::Pipe { pipe: input, kept: tempfile::tempfile().or_else(|_| tempfile::tempfile_in("."))? },
        })
    }

    pub fn rewind(&mut self, command: &mut Command) -> io::Result<()> {
        match self {
            Self::Terminal => {}
            Self::File(file, start) => drop(file.seek(SeekFrom::Start(*start))?),
            Self::Pipe { .. } => drop(command.stdin(Stdio::piped())),
        }
        Ok(())
    }

    /// Runs `wait`, which ends with the program.
    pub fn while_feeding<T>(&mut self, program: Option<ChildStdin>, wait: impl FnOnce() -> T) -> T {
        let (Self::Pipe { pipe, kept }, Some(program), Ok((ended, end))) = (self, program, io::pipe()) else {
            return wait();
        };
        std::thread::scope(|scope| {
            scope.spawn(move || match feed(pipe, kept, program, &ended) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                    crate::output::say(&format!("the program's input is cut short: {error}"));
                }
                _ => {}
            });
            let _end = end;
            wait()
        })
    }
}

/// It stops when `ended` closes. A process that the program has left behind may still hold its input.
fn feed(pipe: &mut File, kept: &mut File, mut program: ChildStdin, ended: &io::PipeReader) -> io::Result<()> {
    let wait_for = |file: &dyn AsFd, flags| loop {
        let mut files = [PollFd::from_borrowed_fd(file.as_fd(), flags), PollFd::new(ended, PollFlags::IN)];
        match poll(&mut files, None) {
            Err(rustix::io::Errno::INTR) => {}
            Ok(_) if !files[1].revents().is_empty() => return Err(io::Error::from(io::ErrorKind::BrokenPipe)),
            outcome => return outcome.map(drop).map_err(io::Error::from),
        }
    };
    // No more than a pipe that is ready takes without waiting.
    let (mut piece, mut given) = ([0; libc::PIPE_BUF], 0);
    loop {
        let mut length = kept.read_at(&mut piece, given)?;
        if length == 0 {
            wait_for(pipe, PollFlags::IN)?;
            length = pipe.read(&mut piece)?;
            kept.write_all(&piece[..length])?;
        }
        if length == 0 {
            return Ok(());
        }
        wait_for(&program, PollFlags::OUT)?;
        program.write_all(&piece[..length])?;
        given += length as u64;
    }
}
