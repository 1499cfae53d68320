//! The `FERROCEED_*` environment variables. Each is read once, when first needed; docs/settings.md
//! lists them. An empty one counts as unset, and so does a wrong one, after a warning.

use std::ffi::OsString;
use std::path::PathBuf;

use once_cell::sync::Lazy;

use crate::log::{self, Level};

const ON: &[&str] = &["1", "on", "true", "yes", "y"];
const OFF: &[&str] = &["0", "off", "false", "no", "n", "none"];

/// Each meaning of a setting, with its spellings. Messages show the first.
type Choices<'a, T> = &'a [(T, &'a [&'a str])];

/// A setting that is on, off or unset.
pub fn switch(name: &str) -> Option<bool> {
    choose(name, value(name), &[(true, ON), (false, OFF)]).inspect_err(|why| log::warn(why)).unwrap_or(None)
}

/// Whether libCEED's own backends are to stay in place.
pub fn is_disabled() -> bool {
    static IS_DISABLED: Lazy<bool> = Lazy::new(|| switch("FERROCEED_DISABLE").unwrap_or(false));
    *IS_DISABLED
}

/// How much to print. The error is for the log itself to report.
pub fn log_level() -> (Level, Option<String>) {
    const NAME: &str = "FERROCEED_LOG";
    let levels: Choices<_> = &[
        (Level::Off, &[&["off", "quiet", "silent", "error"], OFF].concat()),
        (Level::Warn, &["warn", "warning", "warnings"]),
        (Level::Info, &[&["info", "debug", "trace", "verbose"], ON].concat()),
    ];
    // libCEED asks only whether its variable exists.
    let default = if std::env::var_os("CEED_DEBUG").is_some() { Level::Info } else { Level::Warn };
    match choose(NAME, value(NAME), levels) {
        Ok(level) => (level.unwrap_or(default), None),
        Err(why) => (default, Some(why)),
    }
}

/// Where compiled kernels are kept, if anywhere.
pub fn cache_folder() -> Option<PathBuf> {
    const NAME: &str = "FERROCEED_CACHE_DIR";
    let default = || dirs::cache_dir().filter(|folder| folder.is_absolute()).map(|folder| folder.join("ferroceed"));
    let home = dirs::home_dir();
    let folder = match (choose(NAME, value(NAME), &[(true, ON), (false, OFF)]), value(NAME).map(PathBuf::from)) {
        (Ok(Some(false)), _) => None,
        // Absolute, since the program may change its folder later.
        (Err(_), Some(folder)) => match folder.strip_prefix("~") {
            // Quotes, and job schedulers, keep the shell from expanding it.
            Ok(rest) => std::path::absolute(home.as_ref()?.join(rest)).ok(),
            Err(_) => std::path::absolute(&folder).ok(),
        },
        _ => default(),
    };
    // A missing home may be a mount that is not there yet, and is not ours to make.
    folder.filter(|folder| home.is_none_or(|home| !folder.starts_with(&home) || home.is_dir()))
}

fn value(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn choose<T: Copy>(name: &str, value: Option<OsString>, choices: Choices<T>) -> Result<Option<T>, String> {
    let Some(value) = value else { return Ok(None) };
    let word = value.to_string_lossy().trim().to_ascii_lowercase();
    let found = choices.iter().find(|(_, spellings)| spellings.contains(&word.as_str()));
    found.map(|&(meaning, _)| Some(meaning)).ok_or_else(|| {
        let expected: Vec<_> = choices.iter().map(|(_, spellings)| spellings[0]).collect();
        format!("{name}={value:?} is not valid, and is ignored: expected {}", expected.join(" or "))
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;

    fn read(value: impl Into<OsString>) -> Result<Option<bool>, String> {
        choose("NAME", Some(value.into()), &[(true, ON), (false, OFF)])
    }

    #[test]
    fn case_and_spaces_do_not_matter() {
        for (value, meaning) in [("1", true), ("TRUE", true), (" Yes ", true), ("0", false), ("Off", false)] {
            assert_eq!(read(value), Ok(Some(meaning)), "{value}");
        }
    }

    #[test]
    fn a_wrong_value_is_named_on_one_line() {
        assert_eq!(read("2\n3").unwrap_err(), r#"NAME="2\n3" is not valid, and is ignored: expected 1 or 0"#);
        assert!(read(OsString::from_vec(vec![0xff])).unwrap_err().starts_with(r#"NAME="\xFF""#));
    }
}
