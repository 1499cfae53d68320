//! Finds the libCEED that Python's `libceed` package would load, without importing that.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::child;
use super::report::Finding;
use crate::binary;

const MARK: &str = "\nferroceed finds: ";
/// `-c` puts the current folder first in the path, and its files are not ours to run.
const FIND_MODULE: &str = "
import sys
sys.path[:] = [folder for folder in sys.path if folder]
import importlib.util, os
spec = importlib.util.find_spec('_ceed_cffi')
if spec: os.write(1, os.fsencode(sys.argv[1] + spec.origin + '\\0'))
";
const INSTALL: &str = "name the Python that has it, or install it: pip install --only-binary libceed libceed==0.12.0";

/// Whether the file is an interpreter or a Python program, going by its name.
pub fn is_python(path: &Path) -> bool {
    is_interpreter(path) || path.is_file() && path.extension().is_some_and(|extension| extension == "py")
}

fn is_interpreter(path: &Path) -> bool {
    let version = path.file_name().and_then(OsStr::to_str).and_then(|name| name.strip_prefix("python"));
    path.is_file()
        && version.is_some_and(|version| version.trim_end_matches('t').bytes().all(|c| b"0123456789.".contains(&c)))
}

/// The compiled module, which links libCEED. For a Python program, or for `None`, it asks the interpreter on
/// `PATH`, and then one that pip has put this command beside.
pub fn module(target: Option<&Path>, timeout: Duration) -> Result<PathBuf, Finding> {
    if let Some(interpreter) = target.filter(|path| is_interpreter(path)) {
        return ask(interpreter, timeout);
    }
    let beside = std::env::current_exe().map(|command| command.with_file_name("python3")).unwrap_or_default();
    let interpreters = ["python3".as_ref(), beside.as_os_str()].into_iter().filter_map(binary::find_program);
    let mut first_fault = None;
    for interpreter in interpreters {
        match ask(&interpreter, timeout) {
            Ok(module) => return Ok(module),
            Err(fault) => first_fault.get_or_insert(fault),
        };
    }
    Err(first_fault.unwrap_or_else(|| Finding::unchecked("there is no python3 on PATH", "name your Python instead")))
}

fn ask(interpreter: &Path, timeout: Duration) -> Result<PathBuf, Finding> {
    let ended = child::supervise(Command::new(interpreter).args(["-c", FIND_MODULE, MARK]), timeout);
    if let Some(failure) = ended.failure {
        let why = format!("cannot ask {interpreter:?} for libceed: it {failure}: {}", ended.stderr.trim());
        return Err(Finding::unchecked(why, "name the libceed.so or the _ceed_cffi.abi3.so that it uses"));
    }
    // A site's start-up files may print too.
    let start = ended.stdout.windows(MARK.len()).position(|text| text == MARK.as_bytes());
    let path = start.and_then(|start| ended.stdout[start + MARK.len()..].split(|&byte| byte == 0).next());
    let path = path.ok_or_else(|| Finding::unchecked(format!("{interpreter:?} has no libceed package"), INSTALL))?;
    Ok(OsStr::from_bytes(path).into())
}
