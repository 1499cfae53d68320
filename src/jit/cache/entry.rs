//! The key and the bytes of a cache entry. docs/cache.md describes both.

use sha2::{Digest, Sha256};

use super::Label;
use crate::device::{Source, digest_of};

const MAGIC: &[u8; 12] = b"ferroceed\0\0\0";
const VERSION: u32 = 2;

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

    /// The key that has this [`Self::name`].
    pub(super) fn from_name(name: &str) -> Option<Self> {
        let mut key = Self([0; 32]);
        for (index, byte) in key.0.iter_mut().enumerate() {
            *byte = u8::from_str_radix(name.get(2 * index..2 * index + 2)?, 16).ok()?;
        }
        (key.name() == name).then_some(key)
    }

    /// The entry that holds `code`.
    pub fn encode(&self, label: &Label, code: &[u8]) -> Vec<u8> {
        let mut body = Vec::new();
        for text in [&label.kernel, &label.device, &label.compiler] {
            body.extend((text.len() as u64).to_le_bytes());
            body.extend(text.as_bytes());
        }
        body.extend(code);
        [MAGIC, &VERSION.to_le_bytes()[..], &self.0, &Sha256::digest(&body), &body].concat()
    }

    /// The label and the code in an entry, if that is whole, of this format and for this key.
    pub fn decode<'a>(&self, entry: &'a [u8]) -> Option<(Label, &'a [u8])> {
        let rest = entry.strip_prefix(MAGIC)?.strip_prefix(&VERSION.to_le_bytes())?.strip_prefix(&self.0)?;
        let (_, mut body) =
            rest.split_first_chunk::<32>().filter(|&(sum, body)| Sha256::digest(body)[..] == sum[..])?;
        let mut text = || {
            let (length, rest) = body.split_first_chunk()?;
            let (text, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            body = rest;
            String::from_utf8(text.into()).ok()
        };
        Some((Label { kernel: text()?, device: text()?, compiler: text()? }, body))
    }
}
