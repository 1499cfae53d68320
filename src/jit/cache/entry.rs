//! The key and the bytes of a cache entry. docs/cache.md describes both.

use sha2::{Digest, Sha256};

use crate::device::{Source, digest_of};

const MAGIC: &[u8; 12] = b"ferroceed\0\0\0";
const VERSION: u32 = 1;

/// A digest of all that shapes a kernel's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

impl Key {
    /// The length of [`Self::name`].
    pub const NAME_LENGTH: usize = 64;

    /// The key of a source, for the compiler with this identity.
    pub fn new(compiler: &str, source: &Source) -> Self {
        // With the version in the name, releases that share a folder leave each other's entries alone.
        Self(digest_of([&VERSION.to_le_bytes(), compiler.as_bytes(), &source.digest()]))
    }

    /// The key in hexadecimal.
    pub fn name(&self) -> String {
        self.0.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// The entry that holds `code`.
    pub fn encode(&self, code: &[u8]) -> Vec<u8> {
        [MAGIC, &VERSION.to_le_bytes()[..], &self.0, &Sha256::digest(code), code].concat()
    }

    /// The code in an entry, if that is whole, of this format and for this key.
    pub fn decode<'a>(&self, entry: &'a [u8]) -> Option<&'a [u8]> {
        let rest = entry.strip_prefix(MAGIC)?.strip_prefix(&VERSION.to_le_bytes())?.strip_prefix(&self.0)?;
        let (checksum, code) = rest.split_first_chunk::<32>()?;
        (Sha256::digest(code)[..] == checksum[..]).then_some(code)
    }
}
