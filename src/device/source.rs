//! All that a compiler is given, as one value.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use sha2::{Digest as _, Sha256};

use crate::error::{Result, ensure};

/// A SHA-256.
pub type Digest = [u8; 32];

/// A file that kernel text can include. Copies share its contents.
#[derive(Clone, Debug)]
pub struct Header(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    name: String,
    text: Cow<'static, str>,
    digest: Digest,
}

impl Header {
    /// The name may become a path, so it must stay within any folder that it is joined to.
    pub fn new(name: &str, text: impl Into<Cow<'static, str>>) -> Result<Self> {
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        ensure!(name.split('/').all(is_plain), Compile, "{name:?} is not a plain, relative name for a header");
        let text = text.into();
        Ok(Self(Arc::new(Contents { digest: digest_of([name.as_bytes(), text.as_bytes()]), name: name.into(), text })))
    }

    /// Its name in `#include`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its contents.
    pub fn text(&self) -> &str {
        &self.0.text
    }
}

/// One compile.
#[derive(Clone, Debug)]
pub struct Source {
    /// The main file.
    pub text: String,
    /// What it may include.
    pub headers: Vec<Header>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Options beyond the compiler's own.
    pub options: Vec<String>,
}

impl Source {
    /// Where [`Self::write_to`] puts the headers.
    pub const HEADER_FOLDER: &str = "include";

    /// With no defines or options.
    pub fn new(text: String, headers: Vec<Header>) -> Self {
        Self { text, headers, defines: Vec::new(), options: Vec::new() }
    }

    /// The defines and the options, as a compiler's arguments.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|define| format!("-D{define}")).chain(self.options.iter().cloned())
    }

    /// Writes every file into a folder, and gives the main one's path.
    pub fn write_to(&self, folder: &Path) -> io::Result<PathBuf> {
        let main = folder.join("kernel.cpp");
        let headers =
            self.headers.iter().map(|header| (folder.join(Self::HEADER_FOLDER).join(header.name()), header.text()));
        for (path, text) in headers.chain([(main.clone(), self.text.as_str())]) {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&path, text)?;
        }
        Ok(main)
    }

    /// It changes with any part of the source.
    pub fn digest(&self) -> Digest {
        let headers = digest_of(self.headers.iter().map(|header| header.0.digest));
        digest_of([self.text.as_bytes(), &headers, &digest_of(self.arguments())])
    }
}

/// Each part follows its length, so that no two lists run together.
pub fn digest_of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Digest {
    let mut digest = Sha256::new();
    for part in parts {
        digest.update((part.as_ref().len() as u64).to_le_bytes());
        digest.update(part);
    }
    digest.finalize().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_its_folder() {
        for name in
            ["/etc/passwd", "../x.h", "a/../../x.h", "a//x.h", "./x.h", "", "a/", "a\\..\\x.h", "x\0.h", "x\".h"]
        {
            assert!(Header::new(name, "").unwrap_err().to_string().contains(&format!("{name:?}")));
        }
        assert_eq!(Header::new("stages/x-1.h", "").unwrap().name(), "stages/x-1.h");
    }
}
