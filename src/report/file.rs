//! Where a process's report goes. It replaces an earlier run's, and never that of a process which ran beside it.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::Access;

use crate::process::write_unsignalled;
use crate::{log, settings};

/// Changes whenever a file is written. An empty file has none.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(status: &Metadata) -> Stamp {
    (status.len() > 0).then(|| (status.len(), status.modified().ok()))
}

pub struct Destination {
    path: PathBuf,
    /// Of what was there when we started.
    earlier: Stamp,
}

impl Destination {
    /// Warns now if the file cannot be written, since the run may be long.
    pub fn new(pattern: &OsStr, rank: Option<u32>, pid: u32) -> Self {
        let destination = Self::named(pattern, rank, pid);
        destination.fault().inspect(|why| log::warn(why));
        destination
    }

    pub fn named(pattern: &OsStr, rank: Option<u32>, pid: u32) -> Self {
        let (name, is_own) = fill_in(pattern, rank.unwrap_or(0), pid);
        let path = settings::absolute(name.as_ref()).unwrap_or_else(|| name.into());
        let is_shared = path.metadata().is_ok_and(|status| !status.is_file() || program_output(&status).is_some());
        let path = match rank {
            Some(rank @ 1..) if !is_own && !is_shared && !names_a_folder(&path) => with_mark(&path, &rank.to_string()),
            _ => path,
        };
        Self { earlier: path.metadata().ok().and_then(|status| stamp(&status)), path }
    }

    /// Why it cannot be written as things stand.
    pub fn fault(&self) -> Option<String> {
        let error = check_writable(&self.path).err()?;
        Some(format!("the report will be lost unless {:?} can be written at exit: {error}", self.path))
    }

    pub fn write(&self, text: &str) {
        match write_unsignalled(|| self.try_write(text.as_bytes())) {
            Ok(path) if path == self.path => log::info(&format!("the report is in {path:?}")),
            Ok(path) => log::warn(&format!("another process has written {:?}, so this report is {path:?}", self.path)),
            Err(error) => log::warn(&format!("cannot write the report to {:?}: {error}", self.path)),
        }
    }

    fn try_write(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        // Through its own descriptor, or what the program has yet to flush would land on top.
        if let Some(output) = self.path.metadata().ok().and_then(|status| program_output(&status)) {
            return File::from(output.try_clone_to_owned()?).write_all(bytes).map(|()| self.path.clone());
        }
        // Opening a pipe that nobody reads would otherwise never return.
        let mut file = OpenOptions::new().append(true).create(true).custom_flags(libc::O_NONBLOCK).open(&self.path)?;
        if !file.metadata()?.is_file() {
            rustix::fs::fcntl_setfl(&file, rustix::fs::OFlags::APPEND)?;
            return file.write_all(bytes).map(|()| self.path.clone());
        }
        lock_if_possible(&file);
        let now = stamp(&file.metadata()?);
        if now.is_none() || now == self.earlier {
            file.set_len(0)?;
            return file.write_all(bytes).map(|()| self.path.clone());
        }
        drop(file);
        // Processes on several nodes may have one id.
        let path = with_mark(&self.path, &format!("{}-{:04x}", std::process::id(), fastrand::u16(..)));
        File::create_new(&path)?.write_all(bytes).map(|()| path)
    }
}

/// With whether the result names the rank or the process.
fn fill_in(pattern: &OsStr, rank: u32, pid: u32) -> (OsString, bool) {
    let (mut name, mut is_own, mut rest) = (Vec::new(), false, pattern.as_bytes());
    loop {
        rest = match rest {
            [] => return (OsString::from_vec(name), is_own),
            [b'%', mark @ (b'r' | b'p'), rest @ ..] => {
                name.extend(if *mark == b'r' { rank } else { pid }.to_string().bytes());
                is_own = true;
                rest
            }
            [b'%', byte @ b'%', rest @ ..] | [byte, rest @ ..] => {
                name.push(*byte);
                rest
            }
        };
    }
}

/// The pattern that gives just this path.
pub fn literal(path: &Path) -> OsString {
    let pieces: Vec<_> = path.as_os_str().as_bytes().split(|&byte| byte == b'%').collect();
    OsString::from_vec(pieces.join(&b"%%"[..]))
}

/// `run.json` becomes `run.MARK.json`.
fn with_mark(path: &Path, mark: &str) -> PathBuf {
    let pieces: Vec<_> = path.file_stem().into_iter().chain([OsStr::new(mark)]).chain(path.extension()).collect();
    path.with_file_name(pieces.join(OsStr::new(".")))
}

/// The standard output or error, if it goes to this file.
fn program_output(status: &Metadata) -> Option<BorrowedFd<'static>> {
    let is_it = |output: &BorrowedFd| {
        rustix::fs::fstat(output).is_ok_and(|ours| (ours.st_dev, ours.st_ino) == (status.dev(), status.ino()))
    };
    [rustix::stdio::stdout(), rustix::stdio::stderr()].into_iter().find(is_it)
}

fn names_a_folder(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(b"/")
}

fn check_writable(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(status) if status.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(_) => Ok(rustix::fs::access(path, Access::WRITE_OK)?),
        Err(_) if names_a_folder(path) => Err(io::ErrorKind::IsADirectory.into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Ok(rustix::fs::access(path.parent().unwrap_or(path), Access::WRITE_OK)?)
        }
        Err(error) => Err(error),
    }
}

/// Some parallel file systems have no locks, and a holder may be stuck.
fn lock_if_possible(file: &File) {
    for _ in 0..200 {
        match file.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            _ => return,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_filled_in_and_other_signs_stay() {
        assert_eq!(fill_in("a%r-%p.json".as_ref(), 3, 77), ("a3-77.json".into(), true));
        assert_eq!(fill_in("%%r 100% %x%".as_ref(), 3, 77), ("%r 100% %x%".into(), false));
        assert_eq!(fill_in(&literal("/50%run/%%p".as_ref()), 3, 77), ("/50%run/%%p".into(), false));
    }

    #[test]
    fn a_mark_goes_before_the_extension() {
        for (name, marked) in [("/a.b/run.json", "/a.b/run.2.json"), ("/a.b/run", "/a.b/run.2"), ("/.run", "/.run.2")] {
            assert_eq!(with_mark(name.as_ref(), "2"), Path::new(marked));
        }
    }

    #[test]
    fn an_earlier_run_is_replaced_and_a_neighbour_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.json");
        std::fs::write(&path, "a longer report of an earlier run").unwrap();
        let [first, second] = [1, 2].map(|pid| Destination::new(path.as_os_str(), None, pid));
        assert_eq!(first.try_write(b"first").unwrap(), path);
        let other = second.try_write(b"second").unwrap();
        assert_eq!([&path, &other].map(|path| std::fs::read_to_string(path).unwrap()), ["first", "second"]);
    }
}
