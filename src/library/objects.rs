//! The objects in this process and their symbols, read from memory.
//!
//! `dlopen`, `dlsym` and `dladdr` wait for a lock that the loader holds while a constructor runs, and that
//! constructor may be waiting for us. `dl_iterate_phdr` does not.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use elf::abi;
use elf::dynamic::DynamicTable;
use elf::endian::NativeEndian;
use elf::file::Class;
use elf::hash::{GnuHashTable, SysVHashTable};
use elf::string_table::StringTable;
use elf::symbol::SymbolTable;

use crate::process::NoFork;

const CLASS: Class = if usize::BITS == 64 { Class::ELF64 } else { Class::ELF32 };

/// The program or a library. This does not keep it loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    /// The program has none.
    name: PathBuf,
    base: usize,
}

impl Object {
    /// Those that define any of these symbols, in load order.
    pub fn defining(symbols: &[&str]) -> Vec<Self> {
        Self::all_that(|image| symbols.iter().any(|name| image.symbol(name).is_some()))
    }

    /// In load order, which starts with the program.
    pub fn all() -> Vec<Self> {
        Self::all_that(|_| true)
    }

    fn all_that(is_wanted: impl Fn(&Image) -> bool) -> Vec<Self> {
        let mut objects = Vec::new();
        find(|image| {
            objects.extend(is_wanted(image).then(|| image.object()));
            None::<()>
        });
        objects
    }

    /// The one that an address lies in.
    pub fn holding(address: *const c_void) -> Option<Self> {
        find(|image| image.memory_from(address as usize).map(|_| image.object()))
    }

    /// Its name for the loader, unless it is the program.
    pub fn name(&self) -> Option<&Path> {
        (!self.name.as_os_str().is_empty()).then_some(&self.name)
    }

    /// Its file.
    pub fn path(&self) -> PathBuf {
        self.name().map_or_else(|| std::env::current_exe().unwrap_or_default(), Path::to_owned)
    }

    /// Whether its file's name starts so.
    pub fn is_called(&self, start: &str) -> bool {
        self.name.file_name().is_some_and(|name| name.as_bytes().starts_with(start.as_bytes()))
    }

    pub fn is_loaded(&self) -> bool {
        self.read(|_| Some(())).is_some()
    }

    /// The address of a function or a variable that it defines. Symbols with several versions need `dlsym`.
    pub fn symbol(&self, name: &str) -> Option<*mut c_void> {
        self.read(|image| image.symbol(name))
    }

    /// Itself, and then the libraries that it links, the nearest first.
    pub fn with_dependencies(&self) -> Vec<Self> {
        let (mut objects, mut next) = (vec![self.clone()], 0);
        while let Some(object) = objects.get(next) {
            let needed = object.read(|image| Some(image.texts(abi::DT_NEEDED).map(Path::to_owned).collect::<Vec<_>>()));
            for name in needed.unwrap_or_default() {
                let library = find(|image| image.answers_to(&name).then(|| image.object()));
                objects.extend(library.filter(|library| !objects.contains(library)));
            }
            next += 1;
        }
        objects
    }

    fn read<T>(&self, read: impl Fn(&Image) -> Option<T>) -> Option<T> {
        find(|image| (image.base() == self.base && image.name() == self.name).then(|| read(image)))?
    }
}

/// Visits the objects until one gives a result. None is unloaded meanwhile.
fn find<T>(mut visit: impl FnMut(&Image) -> Option<T>) -> Option<T> {
    type Step<'a> = &'a mut dyn FnMut(&Image) -> ControlFlow<()>;
    unsafe extern "C" fn call(info: *mut libc::dl_phdr_info, _: usize, step: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, and `step` is the one below.
        unsafe { (*step.cast::<Step>())(&Image(&*info)).is_break().into() }
    }
    let mut found = None;
    let mut step: Step = &mut |image| {
        found = visit(image);
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    // glibc would leave the list locked in a child.
    let _no_fork = NoFork::new();
    // SAFETY: `call` has the signature that the loader expects, and `step` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(call), (&raw mut step).cast()) };
    found
}

/// An object while it is being visited.
struct Image<'a>(&'a libc::dl_phdr_info);

impl Image<'_> {
    fn base(&self) -> usize {
        self.0.dlpi_addr as usize
    }

    fn name(&self) -> &Path {
        // SAFETY: the loader's names are C strings.
        path_of(if self.0.dlpi_name.is_null() { b"" } else { unsafe { CStr::from_ptr(self.0.dlpi_name) }.to_bytes() })
    }

    fn object(&self) -> Object {
        Object { name: self.name().into(), base: self.base() }
    }

    fn answers_to(&self, name: &Path) -> bool {
        self.name().ends_with(name) || self.texts(abi::DT_SONAME).any(|soname| soname == name)
    }

    /// The start and the length of each segment of a kind.
    fn segments(&self, kind: u32) -> impl Iterator<Item = (usize, usize)> {
        // SAFETY: the loader gives that many headers.
        let headers = unsafe { std::slice::from_raw_parts(self.0.dlpi_phdr, self.0.dlpi_phnum.into()) };
        (headers.iter().filter(move |header| header.p_type == kind))
            .map(|header| (self.base().wrapping_add(header.p_vaddr as usize), header.p_memsz as usize))
    }

    /// From an address to the end of its segment. Tables in memory do not give their lengths.
    fn memory_from(&self, address: usize) -> Option<*const [u8]> {
        let (start, length) =
            self.segments(abi::PT_LOAD).find(|&(start, length)| (start..start + length).contains(&address))?;
        Some(std::ptr::slice_from_raw_parts(address as *const u8, start + length - address))
    }

    /// The values of the dynamic section's entries with this tag.
    fn values(&self, tag: i64) -> impl Iterator<Item = usize> {
        // SAFETY: the segment is mapped.
        let section = |(start, length)| unsafe { std::slice::from_raw_parts(start as *const u8, length) };
        let entries =
            DynamicTable::new(NativeEndian, CLASS, self.segments(abi::PT_DYNAMIC).next().map_or(&[], section));
        let entries = entries.into_iter().take_while(|entry| entry.d_tag != abi::DT_NULL);
        entries.filter(move |entry| entry.d_tag == tag).map(|entry| entry.d_val() as usize)
    }

    fn table(&self, tag: i64) -> Option<&[u8]> {
        let place = self.values(tag).next()?;
        // The loader adds the base only where it can write to the dynamic section.
        let memory = self.memory_from(place).or_else(|| self.memory_from(self.base().wrapping_add(place)))?;
        // SAFETY: the segment is mapped, and the loader reads these tables too.
        Some(unsafe { &*memory })
    }

    fn texts(&self, tag: i64) -> impl Iterator<Item = &Path> {
        let strings = self.table(abi::DT_STRTAB).unwrap_or_default();
        self.values(tag)
            .filter_map(|start| Some(path_of(CStr::from_bytes_until_nul(strings.get(start..)?).ok()?.to_bytes())))
    }

    fn symbol(&self, name: &str) -> Option<*mut c_void> {
        let symbols = SymbolTable::new(NativeEndian, CLASS, self.table(abi::DT_SYMTAB)?);
        let (strings, name) = (StringTable::new(self.table(abi::DT_STRTAB)?), name.as_bytes());
        let found = match self.table(abi::DT_GNU_HASH) {
            Some(hashes) => GnuHashTable::new(NativeEndian, CLASS, hashes).ok()?.find(name, &symbols, &strings),
            None => {
                SysVHashTable::new(NativeEndian, CLASS, self.table(abi::DT_HASH)?).ok()?.find(name, &symbols, &strings)
            }
        };
        let (_, symbol) = found.ok()??;
        let is_plain = matches!(symbol.st_symtype(), abi::STT_FUNC | abi::STT_OBJECT | abi::STT_NOTYPE);
        (is_plain && !symbol.is_undefined()).then(|| self.base().wrapping_add(symbol.st_value as usize) as *mut c_void)
    }
}

fn path_of(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::{Library, address};

    #[test]
    fn a_symbol_is_where_the_loader_finds_it() {
        let expected = address(&Library::this(), "getppid").unwrap();
        let libc = Object::holding(expected).unwrap();
        assert!(libc.is_called("libc.so") && Object::all()[0].with_dependencies().contains(&libc));
        assert_eq!(libc.symbol("getppid"), Some(expected));
        // The program uses it, and does not define it.
        assert_eq!(Object::defining(&["dl_iterate_phdr", "no such symbol"]), [libc]);
    }
}
