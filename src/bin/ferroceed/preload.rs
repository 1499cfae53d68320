//! Finds libferroceed.so, and gives it its place in `LD_PRELOAD`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::binary::Binary;
use crate::bundle;

/// A function that only the library has.
pub const LAUNCH_COUNT: &str = "FerroceedGetLaunchCount";

/// The soname first: a package of the run-time files alone has no other.
const NAMES: [&str; 2] = ["libferroceed.so.0", "libferroceed.so"];

/// The loader splits its list at these, and has no way to escape them.
const SEPARATORS: [u8; 2] = *b" :";

/// The library that the user named, or else the one that came with this command.
pub fn find_library(named: Option<PathBuf>) -> Result<PathBuf, String> {
    let library = match named {
        // Links are left as they are, since one may stand in for a path that cannot be preloaded.
        Some(named) => std::path::absolute(&named).map_err(|error| format!("cannot use {named:?}: {error}"))?,
        None => installed_library()?,
    };
    check_name(&library)?;
    // The loader would skip a wrong file, and the program would run on stock.
    if Binary::open(&library)?.defines(LAUNCH_COUNT) != Some(true) {
        return Err(format!("{library:?} is not libferroceed.so"));
    }
    Ok(library)
}

fn installed_library() -> Result<PathBuf, String> {
    let command = std::env::current_exe().map_err(|error| format!("cannot find this command's own file: {error}"))?;
    let beside = command.parent().unwrap_or(&command);
    let prefix = beside.parent().unwrap_or(beside);
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let folders = [beside.into(), prefix.join("lib"), prefix.join("lib64"), prefix.join(multiarch)];
    let found = folders.iter().flat_map(|folder| NAMES.map(|name| folder.join(name))).find(|path| path.is_file());
    let missing = |why| format!("libferroceed.so is in none of {folders:?}, and {why}; or name it with --library");
    found.map_or_else(|| bundle::unpack().map_err(missing), Ok)
}

fn check_name(library: &Path) -> Result<(), String> {
    let name = library.to_string_lossy().replace("${", "$");
    let faults = [(" ", "a space"), (":", "a colon")].into_iter();
    // The loader would expand these.
    let mut faults = faults.chain(["$ORIGIN", "$LIB", "$PLATFORM"].map(|token| (token, token)));
    match faults.find(|(text, _)| name.contains(text)) {
        Some((_, fault)) => Err(format!(
            "{library:?} has {fault}, which LD_PRELOAD cannot hold; \
             install ferroceed elsewhere, or make a link to the library and name that with --library"
        )),
        None => Ok(()),
    }
}

/// The value of `LD_PRELOAD` for a program that is to have `library`.
pub fn list_with(library: &Path) -> OsString {
    insert(library, &std::env::var_os("LD_PRELOAD").unwrap_or_default())
}

/// We go last, since sanitizers insist on being first, but ahead of libCEED, whose calls we must see.
fn insert(library: &Path, list: &OsStr) -> OsString {
    let entries = list.as_bytes().split(|byte| SEPARATORS.contains(byte)).map(OsStr::from_bytes);
    let mut entries: Vec<_> = entries.filter(|entry| !entry.is_empty() && *entry != library).collect();
    let must_follow = |entry: &&OsStr| {
        let name = Path::new(entry).file_name().unwrap_or_default().as_bytes();
        name.starts_with(b"libceed") || name.starts_with(b"libferroceed")
    };
    entries.insert(entries.iter().position(must_follow).unwrap_or(entries.len()), library.as_os_str());
    entries.join(OsStr::new(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_preloads_keep_their_order() {
        for (before, after) in [
            ("", "/l/libferroceed.so"),
            (" libasan.so  /a.so::", "libasan.so:/a.so:/l/libferroceed.so"),
            ("/a.so /c/libceed.so /b.so", "/a.so:/l/libferroceed.so:/c/libceed.so:/b.so"),
            ("/a.so:/l/libferroceed.so", "/a.so:/l/libferroceed.so"),
            ("/old/libferroceed.so.0", "/l/libferroceed.so:/old/libferroceed.so.0"),
        ] {
            assert_eq!(insert(Path::new("/l/libferroceed.so"), OsStr::new(before)), after);
        }
    }

    #[test]
    fn names_that_the_loader_would_misread_are_refused() {
        for (name, fault) in [("/a b/l.so", "a space"), ("/a:b/l.so", "a colon"), ("/${LIB}/l.so", "$LIB")] {
            assert!(check_name(Path::new(name)).unwrap_err().contains(&format!("has {fault},")), "{name}");
        }
        assert_eq!(check_name(Path::new("/a$b/ü/l.so")), Ok(()));
    }
}
