//! What NVRTC and hipRTC have in common: the same calls, under different names.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use super::{Compiled, Header, Source};
use crate::error::{Error, Result, ensure};

pub(super) type Handle = *mut c_void;
pub(super) type Strings = *const *const c_char;

/// The two calls that fetch one of a program's outputs.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub size: unsafe extern "C-unwind" fn(Handle, *mut usize) -> c_int,
    pub read: unsafe extern "C-unwind" fn(Handle, *mut u8) -> c_int,
}

/// A vendor's run-time compiler, whose library stays loaded.
#[derive(Clone, Copy)]
pub(super) struct Rtc {
    pub name: &'static str,
    pub file_name: &'static CStr,
    pub describe: unsafe extern "C-unwind" fn(c_int) -> *const c_char,
    pub create:
        unsafe extern "C-unwind" fn(*mut Handle, *const c_char, *const c_char, c_int, Strings, Strings) -> c_int,
    pub destroy: unsafe extern "C-unwind" fn(*mut Handle) -> c_int,
    pub compile: unsafe extern "C-unwind" fn(Handle, c_int, Strings) -> c_int,
    pub log: Output,
}

impl Rtc {
    pub fn check(&self, status: c_int) -> Result<()> {
        // SAFETY: both compilers give a static string for any status.
        let reason = || unsafe { CStr::from_ptr((self.describe)(status)) }.to_string_lossy();
        ensure!(status == 0, Compile, "{} failed: {}", self.name, reason());
        Ok(())
    }

    pub fn program(&self, source: &Source) -> Result<Program<'_>> {
        let text = CStrings::new([source.text.as_str()])?;
        let names = CStrings::new(source.headers.iter().map(Header::name))?;
        let contents = CStrings::new(source.headers.iter().map(Header::text))?;
        let mut handle = null_mut();
        // SAFETY: each list has the length given.
        self.check(unsafe {
            let name = self.file_name.as_ptr();
            (self.create)(&mut handle, text.pointers[0], name, names.count(), contents.as_ptr(), names.as_ptr())
        })?;
        Ok(Program { rtc: self, handle, arguments: source.arguments().collect(), _sources: [text, names, contents] })
    }
}

pub(super) struct Program<'a> {
    rtc: &'a Rtc,
    handle: Handle,
    arguments: Vec<String>,
    _sources: [CStrings; 3],
}

impl Program<'_> {
    /// A failure carries the compiler's log.
    pub fn compile(self, options: &[String], code: Output) -> Result<Compiled> {
        let options = CStrings::new(options.iter().chain(&self.arguments).map(String::as_str))?;
        // SAFETY: the program is live, and the list has the length given.
        let status = unsafe { (self.rtc.compile)(self.handle, options.count(), options.as_ptr()) };
        let log = String::from_utf8_lossy(&self.read(self.rtc.log)?).trim_end_matches(['\0', '\n']).to_owned();
        self.rtc.check(status).map_err(|error| Error::Compile(format!("{error}\n{log}")))?;
        Ok(Compiled { code: self.read(code)?, log })
    }

    fn read(&self, output: Output) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size asked for, plus room for a
        // terminator that hipRTC does not count.
        unsafe {
            self.rtc.check((output.size)(self.handle, &mut size))?;
            let mut bytes = vec![0; size + 1];
            if size > 0 {
                self.rtc.check((output.read)(self.handle, bytes.as_mut_ptr()))?;
            }
            bytes.truncate(size);
            Ok(bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is ours.
        unsafe { (self.rtc.destroy)(&mut self.handle) };
    }
}

/// A C array of C strings.
struct CStrings {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CStrings {
    fn new<'a>(strings: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let owned: std::result::Result<Vec<_>, _> = strings.into_iter().map(CString::new).collect();
        let owned = owned.map_err(|error| Error::Compile(error.to_string()))?;
        Ok(Self { pointers: owned.iter().map(|string| string.as_ptr()).collect(), _owned: owned })
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }

    fn as_ptr(&self) -> Strings {
        self.pointers.as_ptr()
    }
}
