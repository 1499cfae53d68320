//! The `FERROCEED_*` environment variables. Each is read once, when first needed; docs/settings.md
//! lists them. An empty one counts as unset, and so does a wrong one, after a warning.

use std::path::{Path, PathBuf};

use once_cell::sync::Lazy;

use crate::environment::{OFF, ON, choose, value};
use crate::log;

/// A setting that is on, off or unset.
pub fn switch(name: &str) -> Option<bool> {
    choose(name, value(name), &[(true, ON), (false, OFF)]).inspect_err(|why| log::warn(why)).unwrap_or(None)
}

/// What is done with whole operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operators {
    /// They are left to stock.
    Off,
    /// They are fused.
    On,
    /// They are fused, and give the same bits on every run under every name.
    Ordered,
}

pub fn operators() -> Operators {
    const NAME: &str = "FERROCEED_OPERATORS";
    static OPERATORS: Lazy<Operators> = Lazy::new(|| {
        let (on, off) = ([&["on"], ON].concat(), [&["off"], OFF].concat());
        let choices = [(Operators::On, &on[..]), (Operators::Off, &off), (Operators::Ordered, &["ordered"])];
        choose(NAME, value(NAME), &choices).inspect_err(|why| log::warn(why)).unwrap_or(None).unwrap_or(Operators::On)
    });
    *OPERATORS
}

/// Whether libCEED's own backends are to stay in place.
pub fn is_disabled() -> bool {
    static IS_DISABLED: Lazy<bool> = Lazy::new(|| switch("FERROCEED_DISABLE").unwrap_or(false));
    *IS_DISABLED
}

/// Where compiled kernels are kept, if anywhere.
pub fn cache_folder() -> Option<PathBuf> {
    const NAME: &str = "FERROCEED_CACHE_DIR";
    let default = || dirs::cache_dir().filter(|folder| folder.is_absolute()).map(|folder| folder.join("ferroceed"));
    let home = dirs::home_dir();
    let folder = match (choose(NAME, value(NAME), &[(true, ON), (false, OFF)]), value(NAME).map(PathBuf::from)) {
        (Ok(Some(false)), _) => None,
        (Err(_), Some(folder)) => absolute(&folder),
        _ => default(),
    };
    // A missing home may be a mount that is not there yet, and is not ours to make.
    folder.filter(|folder| home.is_none_or(|home| !folder.starts_with(&home) || home.is_dir()))
}

/// The caches of others that the user has chosen to trust. There is no default.
pub fn shared_cache_folders() -> Vec<PathBuf> {
    const NAME: &str = "FERROCEED_SHARED_CACHE";
    let list = value(NAME).filter(|_| choose(NAME, value(NAME), &[((), OFF)]).is_err()).unwrap_or_default();
    // Unlike in PATH, an empty item is not the current folder: `absolute` refuses it.
    std::env::split_paths(&list).filter_map(|folder| absolute(&folder)).collect()
}

/// The program may change its folder later.
fn absolute(folder: &Path) -> Option<PathBuf> {
    match folder.strip_prefix("~") {
        // Quotes, and job schedulers, keep the shell from expanding it.
        Ok(rest) => std::path::absolute(dirs::home_dir()?.join(rest)).ok(),
        Err(_) => std::path::absolute(folder).ok(),
    }
}
