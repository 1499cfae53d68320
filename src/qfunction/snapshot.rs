//! A copy of a source file and of all that it may include. Each include is rewritten to a name of ours, so
//! the compiler reads nothing from the disk, and the cache's key holds every byte that it does read.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::directives::{Mention, mentions, splice_lines};
use crate::device::Header;
use crate::error::{Error, Result, fusable};

/// The deepest nest of includes.
pub const MOST_DEPTH: usize = 100;
/// The most text in all.
pub const MOST_BYTES: usize = 16 << 20;
const SIMPLIFY: &str = "include less from the QFunction's source";

pub struct Snapshot<'a> {
    roots: &'a [PathBuf],
    /// The name of each file that has been met, by its resolved path.
    names: HashMap<PathBuf, String>,
    headers: Vec<Header>,
    bytes: usize,
}

impl<'a> Snapshot<'a> {
    pub fn new(roots: &'a [PathBuf]) -> Self {
        Self { roots, names: HashMap::new(), headers: Vec::new(), bytes: 0 }
    }

    pub fn into_headers(self) -> Vec<Header> {
        self.headers
    }

    /// Adds a file, and gives its name.
    pub fn add_file(&mut self, path: &Path) -> Result<String> {
        self.add(path, 0)
    }

    /// Adds what a text includes, and gives the text with our names in it.
    pub fn add_text(&mut self, text: &str) -> Result<String> {
        self.rewrite(text, None, 0)
    }

    fn add(&mut self, path: &Path, depth: usize) -> Result<String> {
        let unreadable = |error| Error::Declined {
            why: format!("cannot read {path:?}: {error}"),
            remedy: "keep the QFunction's source where the program can read it",
        };
        let resolved = path.canonicalize().map_err(unreadable)?;
        if let Some(name) = self.names.get(&resolved) {
            return Ok(name.clone());
        }
        fusable!(depth <= MOST_DEPTH, SIMPLIFY, "its includes are nested more than {MOST_DEPTH} deep, at {path:?}");
        let mut bytes = Vec::new();
        let room = (MOST_BYTES - self.bytes + 1) as u64;
        File::open(path).and_then(|file| file.take(room).read_to_end(&mut bytes)).map_err(unreadable)?;
        self.bytes += bytes.len();
        fusable!(self.bytes <= MOST_BYTES, SIMPLIFY, "its source is over the limit of {MOST_BYTES} bytes, at {path:?}");
        fusable!(!bytes.contains(&0), "save the file as plain UTF-8 text", "{path:?} has a NUL byte");

        // Free of its own name, so that a generated file finds its kernel again in the cache.
        let name = format!("qfunction/{}.h", self.names.len());
        self.names.insert(resolved, name.clone());
        let text = self.rewrite(&decode(&bytes), path.parent(), depth)?;
        self.headers.push(Header::new(&name, text)?);
        Ok(name)
    }

    fn rewrite(&mut self, text: &str, folder: Option<&Path>, depth: usize) -> Result<String> {
        let text = splice_lines(text);
        let (mut rewritten, mut copied) = (String::with_capacity(text.len()), 0);
        for mention in mentions(&text) {
            let (range, replacement) = match mention {
                Mention::File { range, name, is_quoted } => {
                    let folders =
                        folder.filter(|_| is_quoted).into_iter().chain(self.roots.iter().map(PathBuf::as_path));
                    match folders.map(|folder| folder.join(name)).find(|path| path.is_file()) {
                        Some(path) => (range, format!("\"{}\"", self.add(&path, depth + 1)?)),
                        // Most are the host's, under an `#if`. In quotes, NVRTC would look in the working folder.
                        None => (range, format!("<{name}>")),
                    }
                }
                // These two do no harm unless the preprocessor comes to them.
                Mention::Computed { keyword } => {
                    (keyword, "error ferroceed follows only #include with a plain name:".into())
                }
                Mention::ComputedTest { keyword } => {
                    (keyword.clone(), format!("ferroceed_follows_only_a_plain_name_in{}", &text[keyword]))
                }
            };
            rewritten.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
        Ok(rewritten + &text[copied..])
    }
}

/// Compilers skip a byte order mark, and take any bytes in a comment.
pub fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned()
}
