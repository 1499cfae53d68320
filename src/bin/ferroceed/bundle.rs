//! The copy of the library that this command carries, for when it was installed alone.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use ferroceed::device::digest_of;
use ferroceed::jit::cache::is_trusted;

static LIBRARY: &[u8] = ferroceed_bundle::library!();

/// Its file, which is written on first use. A preload needs one, at a path that other processes and nodes can open.
pub fn unpack() -> Result<PathBuf, String> {
    const REMEDY: &str = "set XDG_DATA_HOME to a folder of your own";
    if LIBRARY.is_empty() {
        return Err("this command was built without a copy".into());
    }
    // A missing home may be a mount that is not there yet, and is not ours to make.
    let is_possible = |data: &PathBuf| {
        data.is_absolute() && dirs::home_dir().is_none_or(|home| !data.starts_with(&home) || home.is_dir())
    };
    let data = dirs::data_dir().filter(is_possible);
    let folder = data.ok_or(format!("there is no home folder for this command's copy: {REMEDY}"))?.join("ferroceed");
    // Named for its contents, so that a new build never replaces the library of a running job.
    let digest: String = digest_of([LIBRARY])[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let path = folder.join(format!("libferroceed-{digest}.so"));
    match write(&folder, &path) {
        Ok(()) => Ok(path),
        Err(error) => Err(format!("this command's copy cannot go in {folder:?}: {error}: {REMEDY}")),
    }
}

fn write(folder: &Path, path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    if !is_trusted(&folder.metadata()?) {
        return Err(io::Error::other("other users can write to it"));
    }
    let is_sound = || {
        path.symlink_metadata().is_ok_and(|status| status.is_file() && is_trusted(&status))
            && fs::read(path).is_ok_and(|bytes| bytes == LIBRARY)
    };
    if is_sound() {
        return Ok(());
    }
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(LIBRARY)?;
    // The first of many ranks wins: on NFS, replacing a file would kill those that have mapped it.
    match file.persist_noclobber(path) {
        Err(refused) if !is_sound() => refused.file.persist(path).map(drop).map_err(io::Error::from),
        _ => Ok(()),
    }
}
