//! Reads a variable of the environment. An empty one counts as unset.

use std::ffi::OsString;

pub const ON: &[&str] = &["1", "on", "true", "yes", "y"];
pub const OFF: &[&str] = &["0", "off", "false", "no", "n", "none"];

/// Each meaning of a setting, with its spellings. Messages show the first.
pub type Choices<'a, T> = &'a [(T, &'a [&'a str])];

pub fn value(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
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
    fn a_wrong_value_is_named_on_one_line() {
        assert_eq!(read("2\n3").unwrap_err(), r#"NAME="2\n3" is not valid, and is ignored: expected 1 or 0"#);
        assert!(read(OsString::from_vec(vec![0xff])).unwrap_err().starts_with(r#"NAME="\xFF""#));
    }
}
