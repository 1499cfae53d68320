//! NVRTC, loaded on first use. It needs no driver.

use std::ffi::{c_char, c_int};

use crate::device::rtc::{Handle, Output, Rtc, Strings};
use crate::device::{Compiled, Compiler, Source};
use crate::error::{Error, Result};
use crate::library::{self, Library, function_table};
use crate::process::Once;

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
        static LOADED: Once<(Api, Library)> = Once::new();
        let (api, _) = LOADED.get_or_try_init(|| {
            let library = library::open_vendor("libnvrtc", &["13", "12", "11.2"])
                .map_err(|why| Error::Compile(format!("no NVRTC: {why}")))?;
            // SAFETY: the declarations are those of nvrtc.h, and the library is kept beside the table.
            let api = unsafe { Self::bind(|name| library::address(&library, name)) };
            Ok((api.map_err(|name| Error::Compile(format!("NVRTC is too old: it lacks {name}")))?, library))
        })?;
        Ok(api)
    }

    fn rtc(&self) -> Rtc {
        Rtc {
            name: "NVRTC",
            file_name: c"ferroceed.cu",
            describe: self.nvrtcGetErrorString,
            create: self.nvrtcCreateProgram,
            destroy: self.nvrtcDestroyProgram,
            compile: self.nvrtcCompileProgram,
            log: Output { size: self.nvrtcGetProgramLogSize, read: self.nvrtcGetProgramLog },
        }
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
            api.rtc().check((api.nvrtcVersion)(&mut major, &mut minor))?;
            api.rtc().check((api.nvrtcGetNumSupportedArchs)(&mut count))?;
            let mut known = vec![0; count.max(0) as usize];
            api.rtc().check((api.nvrtcGetSupportedArchs)(known.as_mut_ptr()))?;
            known
        };
        let target = known.into_iter().map(|known| known as u32).filter(|&known| known <= architecture).max();
        // Another NVRTC of our own would not help: libCEED compiles its restrictions and QFunctions with this one.
        let target = target.ok_or_else(|| {
            Error::Compile(format!(
                "NVRTC {major}.{minor} no longer supports sm_{architecture}: build libCEED with an older CUDA \
                 (CUDA 12 is the last for sm_50 to sm_72)"
            ))
        })?;
        let gives_ptx = target != architecture;
        let mut options =
            vec![format!("-arch={}_{target}", if gives_ptx { "compute" } else { "sm" }), "-std=c++17".into()];
        // Generic lambdas need it, and so do the plain helpers of a QFunction.
        options.push("-default-device".into());
        if !gives_ptx {
            options.push("--ptxas-options=-v".into());
        }
        // It leaves out declarations that we never use, and so shortens each compile.
        if (major, minor) >= (12, 4) {
            options.push("-minimal".into());
        }
        let identity = format!("NVRTC {major}.{minor} {}", options.join(" "));
        Ok(Self { api, options, gives_ptx, identity })
    }
}

impl Compiler for Nvrtc {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn works_side_by_side(&self) -> bool {
        true
    }

    fn compile(&self, source: &Source) -> Result<Compiled> {
        let api = self.api;
        let code = match self.gives_ptx {
            true => Output { size: api.nvrtcGetPTXSize, read: api.nvrtcGetPTX },
            false => Output { size: api.nvrtcGetCUBINSize, read: api.nvrtcGetCUBIN },
        };
        api.rtc().program(source)?.compile(&self.options, code)
    }
}
