//! What libCEED says of its own version.

use std::ffi::{CStr, c_int};
use std::fmt;

use super::api::Api;
use super::check;
use crate::error::Result;

/// The commit of libCEED's main branch that we test with.
const TESTED_COMMIT: &str = "64e049136";
const TESTED_TAG: &str = "v1.0.0-rc.3";
const COMMITS_SINCE_TAG: u32 = 96;
const EARLIER_TAGS: [&str; 3] = ["v0.", "v1.0.0-rc.1", "v1.0.0-rc.2"];

/// How a libCEED stands to the newest that we test with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    Tested,
    Older,
    Newer,
    /// A snapshot that cannot name its commit.
    Unknown,
}

pub struct Version {
    number: [c_int; 3],
    is_release: bool,
    /// From `git describe`, or "unknown". Hosts before March 2025 have none.
    pub git: Option<String>,
}

impl Version {
    pub fn read(api: &Api) -> Result<Self> {
        let (mut number, mut is_release, mut git) = ([0; 3], false, std::ptr::null());
        let [major, minor, patch] = &mut number;
        // SAFETY: every pointer is a valid place to write, and libCEED's string is static.
        let git = unsafe {
            check((api.CeedGetVersion)(major, minor, patch, &mut is_release))?;
            api.CeedGetGitVersion.map_or(Ok(()), |get| check(get(&mut git)))?;
            (!git.is_null()).then(|| CStr::from_ptr(git).to_string_lossy().into_owned())
        };
        Ok(Self { number, is_release, git })
    }

    pub fn is_release_0_12(&self) -> bool {
        self.is_release && self.number == [0, 12, 0]
    }

    pub fn is_tested(&self) -> bool {
        self.age() == Age::Tested
    }

    pub fn age(&self) -> Age {
        // `git describe` gives a tag, how many commits follow it, and `g` with as many digits as the clone needs.
        let git = self.git.as_deref().unwrap_or("");
        let commit = git.rsplit(['g', '-']).next().unwrap_or("");
        let is_tested_commit = commit.len() >= 7 && commit.bytes().zip(TESTED_COMMIT.bytes()).all(|(a, b)| a == b);
        let since_tag =
            git.strip_prefix(TESTED_TAG).map(|rest| rest.split('-').nth(1).and_then(|count| count.parse().ok()));
        if self.is_release_0_12() || is_tested_commit {
            Age::Tested
        } else if self.number > [0, 12, 0] || since_tag.flatten().is_some_and(|count: u32| count > COMMITS_SINCE_TAG) {
            Age::Newer
        } else if since_tag.is_some() || EARLIER_TAGS.iter().any(|tag| git.starts_with(tag)) {
            Age::Older
        } else {
            Age::Unknown
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.number;
        write!(formatter, "{major}.{minor}.{patch}{}", if self.is_release { "" } else { "+development" })?;
        self.git.as_ref().map_or(Ok(()), |git| write!(formatter, " (git {git})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_and_later_snapshots_are_newer() {
        let age = |number, git: &str| Version { number, is_release: false, git: Some(git.into()) }.age();
        assert_eq!(age([1, 0, 0], "unknown"), Age::Newer);
        assert_eq!(age([0, 12, 0], "v1.0.0-rc.3-97-g0123abc"), Age::Newer);
        assert_eq!(age([0, 12, 0], "unknown"), Age::Unknown);
        for git in ["v1.0.0-rc.3", "v1.0.0-rc.3-95-g0123abc", "v1.0.0-rc.1-400-g0123abc", "v0.12.0-900-g0123abc"] {
            assert_eq!(age([0, 12, 0], git), Age::Older, "{git}");
        }
    }

    #[test]
    fn only_the_tested_commit_is_spared_the_self_test() {
        let is_tested =
            |git: &str| Version { number: [0, 12, 0], is_release: false, git: Some(git.into()) }.is_tested();
        for git in ["v1.0.0-rc.3-96-g64e049136", "v1.0.0-rc.3-96-g64e0491", "64e049136ab"] {
            assert!(is_tested(git), "{git}");
        }
        for git in ["v1.0.0-rc.3-96-g64e049136-dirty", "v1.0.0-rc.3-97-g64e049236", "v1.0.0-6", "unknown", ""] {
            assert!(!is_tested(git), "{git}");
        }
    }
}
