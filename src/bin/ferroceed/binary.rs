//! Reads from a program or a library how it gets libCEED, without running it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use elf::endian::AnyEndian;
use elf::{ElfStream, ParseError, abi};
use ferroceed::inspect;
use rustix::fs::{Access, access};

/// A function that libCEED has, and ferroceed does not.
const LIBCEED_SYMBOL: &str = "CeedDestroy";
/// From an error of `CeedInit`. Unlike a symbol's name, it survives `strip`.
const LIBCEED_TEXT: &str = "No suitable backend: %s\nClosest match";

pub const LINK_THE_ARCHIVE: &str = "link libferroceed.a into it with -Wl,--wrap=CeedRegister,--wrap=CeedRegisterImpl, \
                                    or build it against a shared libCEED";

/// The libCEED that a file holds itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Nothing,
    /// It is libceed.so, or has libceed.a and exports that.
    Exported,
    /// It has libceed.a, where no preload can reach.
    Hidden,
    /// It has libceed.a and libferroceed.a.
    WithFerroceed,
}

/// An ELF file.
pub struct Binary(ElfStream<AnyEndian, File>);

impl Binary {
    pub fn open(path: &Path) -> Result<Self, String> {
        let unreadable = |error| format!("cannot read {path:?}: {error}");
        // Opening a pipe would hang.
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(format!("{path:?} is not a file"));
        }
        let stream = ElfStream::open_stream(File::open(path).map_err(unreadable)?);
        stream.map(Self).map_err(|_| format!("{path:?} is neither a compiled program nor a shared library"))
    }

    pub fn is_program(&self) -> bool {
        self.0.ehdr.e_type == abi::ET_EXEC || self.0.segments().iter().any(|segment| segment.p_type == abi::PT_INTERP)
    }

    /// Whether it exports the symbol, or `None` if it does not import it either.
    pub fn defines(&mut self, name: &str) -> Option<bool> {
        let (symbols, names) = self.0.dynamic_symbol_table().ok()??;
        let symbol = symbols.iter().find(|symbol| names.get(symbol.st_name as usize).is_ok_and(|its| its == name))?;
        Some(!symbol.is_undefined())
    }

    pub fn libceed(&mut self) -> Holds {
        match self.defines(LIBCEED_SYMBOL) {
            // Most programs end here, before their data is read.
            Some(false) => Holds::Nothing,
            _ if !self.has_text(LIBCEED_TEXT) => Holds::Nothing,
            _ if self.has_text(inspect::LANDMARK) => Holds::WithFerroceed,
            Some(true) => Holds::Exported,
            None => Holds::Hidden,
        }
    }

    fn has_text(&mut self, text: &str) -> bool {
        let Ok(Some(&section)) = self.0.section_header_by_name(".rodata") else { return false };
        self.0.section_data(&section).is_ok_and(|(data, _)| {
            // SAFETY: both slices have the lengths given.
            !unsafe { libc::memmem(data.as_ptr().cast(), data.len(), text.as_ptr().cast(), text.len()) }.is_null()
        })
    }

    /// The libraries that it asks the loader for.
    pub fn needed(&mut self) -> Result<Vec<String>, ParseError> {
        let entries = self.0.dynamic()?.into_iter().flatten();
        let offsets: Vec<_> =
            entries.filter(|entry| entry.d_tag == abi::DT_NEEDED).map(|entry| entry.d_val()).collect();
        let Some((_, names)) = self.0.dynamic_symbol_table()? else { return Ok(Vec::new()) };
        offsets.into_iter().map(|offset| names.get(offset as usize).map(str::to_owned)).collect()
    }
}

/// Whether the file starts with `#!`.
pub fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

/// The file that a shell would run for this name.
pub fn find_program(name: &OsStr) -> Option<PathBuf> {
    let can_run = |path: &PathBuf| path.is_file() && access(path, Access::EXEC_OK).is_ok();
    if name.as_bytes().contains(&b'/') {
        return Some(name.into()).filter(can_run);
    }
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(can_run)
}
