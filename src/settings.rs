//! The `FERROCEED_*` environment variables. Each is read once, when first needed; docs/settings.md
//! lists them. An empty one counts as unset, and so does a wrong one, after a warning.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::environment::{OFF, ON, bare, choose, value};
use crate::log;
use crate::process::Lazy;

const DISABLE: &str = "FERROCEED_DISABLE";
const SELF_CHECK: &str = "FERROCEED_SELF_CHECK";

fn or_warn<T>(wanted: Result<Option<T>, String>) -> Option<T> {
    wanted.inspect_err(|why| log::warn(why)).unwrap_or(None)
}

/// A setting that is on, off or unset.
fn wanted_switch(name: &str) -> Result<Option<bool>, String> {
    choose(name, value(name), &[(true, ON), (false, OFF)])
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
    static OPERATORS: Lazy<Operators> = Lazy::new(|| or_warn(wanted_operators()).unwrap_or(Operators::On));
    *OPERATORS
}

fn wanted_operators() -> Result<Option<Operators>, String> {
    const NAME: &str = "FERROCEED_OPERATORS";
    let (on, off) = ([&["on"], ON].concat(), [&["off"], OFF].concat());
    choose(NAME, value(NAME), &[(Operators::On, &on[..]), (Operators::Off, &off), (Operators::Ordered, &["ordered"])])
}

/// Whether the user has forced the kernels' checks of themselves on, or off.
pub fn self_check() -> Option<bool> {
    static FORCED: Lazy<Option<bool>> = Lazy::new(|| or_warn(wanted_switch(SELF_CHECK)));
    *FORCED
}

/// Whether libCEED's own backends are to stay in place.
pub fn is_disabled() -> bool {
    static IS_DISABLED: Lazy<bool> = Lazy::new(|| or_warn(wanted_switch(DISABLE)).unwrap_or(false));
    *IS_DISABLED
}

/// Where compiled kernels are kept, if anywhere.
pub fn cache_folder() -> Option<PathBuf> {
    or_warn(wanted_cache_folder())
}

/// The error is for the user, and leaves the cache off.
fn wanted_cache_folder() -> Result<Option<PathBuf>, String> {
    const NAME: &str = "FERROCEED_CACHE_DIR";
    const OUTCOME: &str = "so no kernels are cached";
    let default = || dirs::cache_dir().filter(|folder| folder.is_absolute()).map(|folder| folder.join("ferroceed"));
    let folder = match (wanted_switch(NAME), value(NAME).map(PathBuf::from)) {
        (Ok(Some(false)), _) => None,
        (Err(_), Some(folder)) => match likely_slip(&folder).filter(|_| !folder.is_dir()) {
            Some(advice) => return Err(format!("{NAME}={folder:?} is not a folder, {OUTCOME}: {advice}")),
            None => absolute(&folder),
        },
        _ => default(),
    };
    let Some(folder) = folder else { return Ok(None) };
    // Without its last slash, which would follow the link.
    let mut ancestors = folder.ancestors().map(|path| path.components().as_path());
    if let Some(link) = ancestors.find(|path| path.is_symlink() && !path.exists()) {
        return Err(format!("the link {link:?} leads nowhere, {OUTCOME}: mend it, or set {NAME} to another folder"));
    }
    // A missing home may be a mount that is not there yet, and is not ours to make.
    Ok(dirs::home_dir().is_none_or(|home| !folder.starts_with(&home) || home.is_dir()).then_some(folder))
}

/// Advice, if this was hardly meant as a folder's name.
fn likely_slip(folder: &Path) -> Option<&'static str> {
    match folder.to_string_lossy().to_ascii_lowercase().as_str() {
        "disable" | "disabled" => Some("to turn the cache off without this warning, write off"),
        name if name.starts_with('$') || name.starts_with(['/', '~']) && name.contains("/$") => {
            Some("its variable was not expanded")
        }
        _ => None,
    }
}

/// The settings, for [`unknown`].
const NAMES: &[&str] = &["CACHE_DIR", "DISABLE", "LOG", "OPERATORS", "REPORT", "SELF_CHECK", "SHARED_CACHE", "VERIFY"];
/// What our build and test scripts set, and what module files and package managers do.
const OTHER_NAMES: &[&str] = &[
    "ARCHIVE",
    "BASE",
    "BIN",
    "BINDIR",
    "BIN_DIR",
    "CARGO",
    "CARGO_TARGET_DIR",
    "CFLAGS",
    "DIR",
    "HOME",
    "INC",
    "INCDIR",
    "INCLUDE",
    "INCLUDE_DIR",
    "INCLUDE_DIRS",
    "INCLUDE_PATH",
    "INC_DIR",
    "INSTALL",
    "INSTALL_DIR",
    "INSTALL_PATH",
    "INSTALL_PREFIX",
    "INSTALL_ROOT",
    "LDFLAGS",
    "LIB",
    "LIBDIR",
    "LIBRARIES",
    "LIBRARY",
    "LIBRARY_DIR",
    "LIBRARY_PATH",
    "LIBS",
    "LIB_DIR",
    "MAKE",
    "PATH",
    "PREFIX",
    "ROOT",
    "ROOT_DIR",
    "SONAME",
    "SYSROOT",
    "VER",
    "VERSION",
];

/// What is wrong with these settings, and with the log's.
pub fn mistakes() -> Vec<String> {
    let switches = [DISABLE, SELF_CHECK].map(|name| wanted_switch(name).err());
    let others = [log::mistake(), wanted_operators().err(), wanted_cache_folder().err()];
    unknown().into_iter().chain(switches.into_iter().chain(others).flatten()).collect()
}

/// A complaint for each variable that looks like a setting and is none.
fn unknown() -> Vec<String> {
    let complaint = |variable: OsString| {
        let variable = variable.to_string_lossy();
        let capitals = variable.to_ascii_uppercase();
        let name = capitals.strip_prefix("FERROCEED_")?;
        // Names with a lower-case prefix are a script's own, or CMake's, unless they spell a setting.
        let is_other = !variable.starts_with("FERROCEED_") || OTHER_NAMES.contains(&name);
        let is_known =
            if NAMES.contains(&name) { variable == capitals } else { is_other || name.starts_with("INTERNAL_") };
        let likeness = |known: &str| strsim::jaro_winkler(known, name);
        let nearest = NAMES.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|_| !is_known)?;
        Some(format!(
            "{} is not a setting, and is ignored: the nearest is FERROCEED_{nearest}",
            variable.escape_debug()
        ))
    };
    std::env::vars_os()
        .filter(|(_, value)| !value.is_empty())
        .filter_map(|(name, _)| complaint(name))
        .sorted()
        .collect()
}

/// Only the first call looks.
pub fn warn_of_unknown() {
    static WARNED: Lazy<()> = Lazy::new(|| unknown().iter().for_each(|why| log::warn(why)));
    *WARNED
}

/// The caches of others that the user has chosen to trust. There is no default.
pub fn shared_cache_folders() -> Vec<PathBuf> {
    const NAME: &str = "FERROCEED_SHARED_CACHE";
    let list = value(NAME).filter(|_| choose(NAME, value(NAME), &[((), OFF)]).is_err()).unwrap_or_default();
    // Unlike in PATH, an empty item is not the current folder: `absolute` refuses it.
    std::env::split_paths(&list).filter_map(|folder| absolute(bare(folder.as_os_str()).as_ref())).collect()
}

/// The program may change its folder later.
pub fn absolute(folder: &Path) -> Option<PathBuf> {
    match folder.strip_prefix("~") {
        // Quotes, and job schedulers, keep the shell from expanding it.
        Ok(rest) => std::path::absolute(dirs::home_dir()?.join(rest)).ok(),
        Err(_) => std::path::absolute(folder).ok(),
    }
}
