//! What libCEED says of its own version.

use std::ffi::{CStr, c_int};
use std::fmt;

use super::api::Api;
use super::check;
use crate::error::Result;

/// The commit of libCEED's main branch that we test with.
const TESTED_COMMIT: &str = "64e049136";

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
        // `git describe` ends in `-g` and as many digits as the clone needs.
        let commit = self.git.as_deref().and_then(|git| git.rsplit(['g', '-']).next()).unwrap_or("");
        let is_tested_commit = commit.len() >= 7 && commit.bytes().zip(TESTED_COMMIT.bytes()).all(|(a, b)| a == b);
        self.is_release_0_12() || is_tested_commit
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
