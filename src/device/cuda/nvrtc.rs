//! NVRTC, loaded on first use. It needs no driver.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use once_cell::sync::OnceCell;

use crate::device::{Compiled, Compiler, Header};
use crate::error::{Error, Result, ensure};
use crate::library::{self, Library, function_table};

type Handle = *mut c_void;
type Strings = *const *const c_char;

function_table! {
    struct Api {
        fn nvrtcVersion(*mut c_int, *mut c_int) -> c_int;
        fn nvrtcGetErrorString(c_int) -> *const c_char;
        fn nvrtcGetNumSupportedArchs(*mut c_int) -> c_int;
        fn nvrtcGetSupportedArchs(*mut c_int) -> c_int;
        fn nvrtcCreateProgram(*mut Handle, *const c_char, *const c_char, c_int, Strings, Strings) -> c_int;
        fn nvrtcDestroyProgram(*mut Handle) -> c_int;
        fn nvrtcCompileProgram(Handle, c_int, Strings) -> c_int;
        fn nvrtcGetProgramLogSize(Handle, *mut usize) -> c_int;
        fn nvrtcGetProgramLog(Handle, *mut u8) -> c_int;
        fn nvrtcGetCUBINSize(Handle, *mut usize) -> c_int;
        fn nvrtcGetCUBIN(Handle, *mut u8) -> c_int;
        fn nvrtcGetPTXSize(Handle, *mut usize) -> c_int;
        fn nvrtcGetPTX(Handle, *mut u8) -> c_int;
    }
}

impl Api {
    fn get() -> Result<&'static Self> {
        static LOADED: OnceCell<(Api, Library)> = OnceCell::new();
        let (api, _) = LOADED.get_or_try_init(|| {
            let library = library::open_vendor("libnvrtc", &["13", "12", "11.2"])
                .map_err(|why| Error::Compile(format!("no NVRTC: {why}")))?;
            // SAFETY: the declarations are those of nvrtc.h, and the library is kept beside the table.
            let api = unsafe { Self::bind(|name| library::address(&library, name)) };
            Ok((api.map_err(|name| Error::Compile(format!("NVRTC is too old: it lacks {name}")))?, library))
        })?;
        Ok(api)
    }

    fn check(&self, status: c_int) -> Result<()> {
        // SAFETY: NVRTC gives a static string for any status.
        ensure!(
            status == 0,
            Compile,
            "NVRTC failed: {}",
            unsafe { CStr::from_ptr((self.nvrtcGetErrorString)(status)) }.to_string_lossy()
        );
        Ok(())
    }
}

/// NVRTC, set up for one architecture.
pub struct Nvrtc {
    api: &'static Api,
    options: Vec<String>,
    gives_ptx: bool,
    identity: String,
}

impl Nvrtc {
    /// For an architecture such as 90. One newer than the compiler gets PTX, for the driver to finish.
    pub fn new(architecture: u32) -> Result<Self> {
        let api = Api::get()?;
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: every pointer is a valid place to write, and the list has room for `count` entries.
        let known = unsafe {
            api.check((api.nvrtcVersion)(&mut major, &mut minor))?;
            api.check((api.nvrtcGetNumSupportedArchs)(&mut count))?;
            let mut known = vec![0; count.max(0) as usize];
            api.check((api.nvrtcGetSupportedArchs)(known.as_mut_ptr()))?;
            known
        };
        let target = known.into_iter().map(|known| known as u32).filter(|&known| known <= architecture).max();
        let target = target
            .ok_or_else(|| Error::Compile(format!("NVRTC {major}.{minor} no longer supports sm_{architecture}")))?;
        let gives_ptx = target != architecture;
        let mut options =
            vec![format!("-arch={}_{target}", if gives_ptx { "compute" } else { "sm" }), "-std=c++17".into()];
        if !gives_ptx {
            options.push("--ptxas-options=-v".into());
        }
        let identity = format!("NVRTC {major}.{minor} {}", options.join(" "));
        Ok(Self { api, options, gives_ptx, identity })
    }
}

impl Compiler for Nvrtc {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, text: &str, headers: &[Header]) -> Result<Compiled> {
        let api = self.api;
        let text = CStrings::new([text])?;
        let names = CStrings::new(headers.iter().map(|header| header.name))?;
        let contents = CStrings::new(headers.iter().map(|header| header.text))?;
        let options = CStrings::new(self.options.iter().map(String::as_str))?;
        let mut program = Program { api, handle: null_mut() };
        // SAFETY: the strings outlive the calls, and each list has the length given.
        let status = unsafe {
            let name = c"ferroceed.cu".as_ptr();
            api.check((api.nvrtcCreateProgram)(
                &mut program.handle,
                text.pointers[0],
                name,
                names.count(),
                contents.as_ptr(),
                names.as_ptr(),
            ))?;
            (api.nvrtcCompileProgram)(program.handle, options.count(), options.as_ptr())
        };
        let log = program.read(api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog)?;
        let log = String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']).to_owned();
        api.check(status).map_err(|error| Error::Compile(format!("{error}\n{log}")))?;
        let code = match self.gives_ptx {
            true => program.read(api.nvrtcGetPTXSize, api.nvrtcGetPTX)?,
            false => program.read(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)?,
        };
        Ok(Compiled { code, log })
    }
}

struct Program {
    api: &'static Api,
    handle: Handle,
}

impl Program {
    fn read(
        &self,
        get_size: unsafe extern "C-unwind" fn(Handle, *mut usize) -> c_int,
        get: unsafe extern "C-unwind" fn(Handle, *mut u8) -> c_int,
    ) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size that NVRTC asked for.
        unsafe {
            self.api.check(get_size(self.handle, &mut size))?;
            let mut bytes = vec![0; size.max(1)];
            self.api.check(get(self.handle, bytes.as_mut_ptr()))?;
            Ok(bytes)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the program is ours.
            unsafe { (self.api.nvrtcDestroyProgram)(&mut self.handle) };
        }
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
