//! Reads a variable of the environment. An empty one counts as unset.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

pub const ON: &[&str] = &["1", "on", "true", "yes", "y"];
pub const OFF: &[&str] = &["0", "off", "false", "no", "n", "none"];

/// Each meaning of a setting, with its spellings. Messages show the first.
pub type Choices<'a, T> = &'a [(T, &'a [&'a str])];

pub fn value(name: &str) -> Option<OsString> {
    std::env::var_os(name).map(|value| bare(&value).to_owned()).filter(|value| !value.is_empty())
}

/// Without the blanks and the quotes round it, which a container's env file or a script from Windows leaves in.
pub fn bare(value: &OsStr) -> &OsStr {
    OsStr::from_bytes(match value.as_bytes().trim_ascii() {
        [first @ (b'"' | b'\''), inner @ .., last] if first == last && !inner.contains(first) => inner.trim_ascii(),
        other => other,
    })
}

/// The meaning of a value, whatever its case. The error is a warning for the user.
pub fn choose<T: Copy>(name: &str, value: Option<OsString>, choices: Choices<T>) -> Result<Option<T>, String> {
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
    fn only_what_surrounds_a_value_is_dropped() {
        for (value, kept) in [(" /a b\r", "/a b"), ("\"off\"", "off"), (" ' 3' ", "3"), ("\"\"", ""), (" ", "")] {
            assert_eq!(bare(value.as_ref()), kept);
        }
        for value in ["\"", "it's", "'a\"", "\"a\":\"b\""] {
            assert_eq!(bare(value.as_ref()), value);
        }
    }

    #[test]
    fn a_wrong_value_is_named_on_one_line() {
        assert_eq!(read("2\n3").unwrap_err(), r#"NAME="2\n3" is not valid, and is ignored: expected 1 or 0"#);
        assert!(read(OsString::from_vec(vec![0xff])).unwrap_err().starts_with(r#"NAME="\xFF""#));
    }
}
