//! AMD's name for what code is compiled for: a processor and its features, as in `gfx90a:sramecc+:xnack-`.

use std::fmt;

use crate::error::{Result, ensure};

/// A well-formed target.
#[derive(Clone, Debug)]
pub struct Target(String);

impl Target {
    /// Checks the name's form, since hipRTC crashes on what it cannot read.
    pub fn new(name: &str) -> Result<Self> {
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let mut parts = name.split(':');
        let is_valid = parts.next().and_then(|processor| processor.strip_prefix("gfx")).is_some_and(is_word)
            && parts.all(|feature| matches!(feature, "sramecc+" | "sramecc-" | "xnack+" | "xnack-"));
        ensure!(is_valid, Compile, "{name:?} is not an AMD architecture that we know how to compile for");
        Ok(Self(name.into()))
    }

    /// The name without its features.
    pub fn processor(&self) -> &str {
        processor(&self.0)
    }
}

/// A name without its features.
pub(super) fn processor(name: &str) -> &str {
    name.split_once(':').map_or(name, |(processor, _)| processor)
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_are_kept_apart_from_the_processor() {
        let target = Target::new("gfx90a:sramecc+:xnack-").unwrap();
        assert_eq!((target.processor(), target.to_string().as_str()), ("gfx90a", "gfx90a:sramecc+:xnack-"));
        assert_eq!(Target::new("gfx1100").unwrap().processor(), "gfx1100");
    }

    #[test]
    fn malformed_names_are_refused() {
        for name in ["", "gfx", "sm_90", "gfx90a:", "gfx90a:xnack", "gfx90a:other+", "gfx90a -O0"] {
            assert!(Target::new(name).unwrap_err().to_string().contains(&format!("{name:?}")));
        }
    }
}
