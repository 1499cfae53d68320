//! From what the user named to the libCEED that it would load.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use itertools::Itertools;

use super::report::Finding;
use super::{advice, child, python};
use crate::binary::{self, Binary, Holds, LINK_THE_ARCHIVE};

/// The name that is left to the loader's own search.
pub const ANY_LIBCEED: &str = "libceed.so";

/// The libraries to load, ending with libCEED. With no target, that is the one in `CEED_DIR`, or the loader's.
pub fn resolve(target: Option<&OsStr>, timeout: Duration) -> Result<Vec<PathBuf>, Finding> {
    let ceed_dir = std::env::var_os("CEED_DIR").filter(|folder| !folder.is_empty());
    let name = target.or(ceed_dir.as_deref());
    let Some(name) = name.filter(|&name| name != ANY_LIBCEED || Path::new(name).exists()) else {
        return Ok(vec![ANY_LIBCEED.into()]);
    };
    let source = if target.is_none() { "CEED_DIR is wrong: " } else { "" };
    let unusable = |why| Finding::problem(format!("{source}{why}"), advice::NAME_A_TARGET);
    let path = locate(name).map_err(unusable)?;
    // Before scripts: pyenv's `python` is one.
    let path = if python::is_python(&path) { python::module(Some(&path), timeout)? } else { path };
    if binary::is_script(&path) {
        return Err(Finding::unchecked(format!("{path:?} is a script, which `run` can start"), advice::NAME_A_TARGET));
    }
    let mut binary = Binary::open(&path).map_err(unusable)?;
    match binary.libceed() {
        Holds::Nothing => {}
        Holds::Exported if !binary.is_program() => return Ok(vec![path]),
        holds => return Err(is_static(&path, holds)),
    }

    let linked = Linked::list(&path, timeout)?;
    let holdings = linked.found.iter().filter_map(|path| Some((path, Binary::open(path).ok()?.libceed())));
    match holdings.into_iter().find(|&(_, holds)| holds != Holds::Nothing) {
        Some((libceed, Holds::Exported)) => Ok(linked.with_dependencies(libceed)),
        Some((library, holds)) => Err(is_static(library, holds)),
        None => Err(Finding::unchecked(
            format!("{path:?} links no libCEED"),
            "if it opens one as it runs, as Julia does, name that libceed.so instead",
        )),
    }
}

fn locate(name: &OsStr) -> Result<PathBuf, String> {
    let path = Path::new(name);
    let path = if path.is_dir() {
        let candidates = ["lib", "lib64", ""].map(|folder| path.join(folder).join(ANY_LIBCEED));
        let found = candidates.into_iter().find(|library| library.is_file()).or_else(|| binary::find_program(name));
        found.ok_or_else(|| format!("{path:?} has no lib/{ANY_LIBCEED}"))?
    } else {
        binary::find_program(name).unwrap_or_else(|| path.into())
    };
    std::path::absolute(&path).map_err(|error| format!("cannot use {path:?}: {error}"))
}

fn is_static(path: &Path, holds: Holds) -> Finding {
    let by_hand = "run it with FERROCEED_LOG=info to see what ferroceed takes over";
    match holds {
        Holds::WithFerroceed => {
            Finding::unchecked(format!("{path:?} has libCEED and ferroceed linked in, and needs no preload"), by_hand)
        }
        Holds::Exported => {
            Finding::unchecked(format!("{path:?} links libCEED statically, and exports it to a preload"), by_hand)
        }
        _ => Finding::problem(
            format!("{path:?} links libCEED statically, so preloading has no effect on it"),
            LINK_THE_ARCHIVE,
        ),
    }
}

/// What the loader finds for a program, in this environment.
#[derive(Debug, Default, PartialEq)]
struct Linked {
    /// In the order of loading.
    found: Vec<PathBuf>,
    by_name: HashMap<String, PathBuf>,
    missing: Vec<String>,
}

impl Linked {
    fn list(path: &Path, timeout: Duration) -> Result<Self, Finding> {
        // `$ORIGIN` is where the program really lies, and ldd does not follow links.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let ended = child::supervise(Command::new("ldd").arg(&path).env("LC_ALL", "C"), timeout);
        if let Some(failure) = ended.failure {
            let why = format!("cannot list the libraries of {path:?}: ldd {failure}: {}", ended.stderr.trim());
            return Err(Finding::problem(why, "name its libceed.so instead"));
        }
        let linked = Self::parse(&ended.stdout);
        if !linked.missing.is_empty() {
            let why =
                format!("the loader cannot find {}, which {path:?} needs", linked.missing.iter().unique().join(", "));
            return Err(Finding::problem(&why, advice::for_host(&why)));
        }
        Ok(linked)
    }

    fn parse(listing: &[u8]) -> Self {
        let mut linked = Self::default();
        for line in listing.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            let arrow = line.windows(4).position(|word| word == b" => ");
            let (name, place) = arrow.map_or((line, line), |arrow| (&line[..arrow], &line[arrow + 4..]));
            let name = String::from_utf8_lossy(name).into_owned();
            if place == b"not found" {
                linked.missing.push(name);
            } else if let Some(end) = place.windows(4).rposition(|word| word == b" (0x") {
                let path = Path::new(".").join(OsStr::from_bytes(&place[..end]));
                linked.by_name.extend(arrow.map(|_| (name, path.clone())));
                linked.found.push(path);
            }
        }
        linked
    }

    /// The library, after all that it needs. The program's own search path may be what finds those.
    fn with_dependencies(&self, library: &Path) -> Vec<PathBuf> {
        let mut order = Vec::new();
        self.visit(library, &mut Vec::new(), &mut order);
        order
    }

    fn visit<'a>(&'a self, library: &'a Path, seen: &mut Vec<&'a Path>, order: &mut Vec<PathBuf>) {
        seen.push(library);
        let needed = Binary::open(library).ok().and_then(|mut binary| binary.needed().ok()).unwrap_or_default();
        for dependency in needed.iter().filter_map(|name| self.by_name.get(name)) {
            // A process has one C library, and ours is in it already.
            if !seen.contains(&dependency.as_path()) && !dependency.ends_with("libc.so.6") {
                self.visit(dependency, seen, order);
            }
        }
        order.push(library.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_line_is_read() {
        let linked = Linked::parse(
            b"\tlibceed.so => /my (0x) libs/libceed.so (0x00007f00)\n\tlibcuda.so.1 => not found\n\
              \t/opt/libmfem.so (0x00007f01)\n\tstatically linked\n",
        );
        assert_eq!(linked.found, ["/my (0x) libs/libceed.so", "/opt/libmfem.so"].map(PathBuf::from));
        assert_eq!(linked.by_name, [("libceed.so".into(), "/my (0x) libs/libceed.so".into())].into());
        assert_eq!(linked.missing, ["libcuda.so.1"]);
    }
}
