//! hipRTC, loaded on first use. It needs no device.

use std::ffi::{c_char, c_int, c_void};

use super::constants::VERSIONS;
use super::{Target, comgr};
use crate::device::rtc::{Handle, Output, Rtc, Strings};
use crate::device::{Compiled, Compiler, Source};
use crate::error::{Error, Result, ensure};
use crate::library::{self, Library, function_table};
use crate::process::Once;

function_table! {
    struct Api {
        fn hiprtcGetErrorString(c_int) -> *const c_char;
        fn hiprtcCreateProgram(*mut Handle, *const c_char, *const c_char, c_int, Strings, Strings) -> c_int;
        fn hiprtcDestroyProgram(*mut Handle) -> c_int;
        fn hiprtcCompileProgram(Handle, c_int, Strings) -> c_int;
        fn hiprtcGetProgramLogSize(Handle, *mut usize) -> c_int;
        fn hiprtcGetProgramLog(Handle, *mut u8) -> c_int;
        fn hiprtcGetCodeSize(Handle, *mut usize) -> c_int;
        fn hiprtcGetCode(Handle, *mut u8) -> c_int;
        optional fn hiprtcVersion(*mut c_int, *mut c_int) -> c_int;
    }
}

impl Api {
    fn get() -> Result<&'static Self> {
        static LOADED: Once<(Api, Library)> = Once::new();
        let (api, _) = LOADED.get_or_try_init(|| {
            let library = open().map_err(|why| Error::Compile(format!("no hipRTC: {why}")))?;
            // SAFETY: the declarations are those of hiprtc.h, and the library is kept beside the table.
            let api = unsafe { Self::bind(|name| library::address(&library, name)) };
            Ok((api.map_err(|name| Error::Compile(format!("hipRTC is too old: it lacks {name}")))?, library))
        })?;
        Ok(api)
    }
}

/// The runtime's own release must compile for it. Up to ROCm 6 it holds hipRTC; later that lies beside it.
fn open() -> std::result::Result<Library, String> {
    let runtime = library::open_vendor("libamdhip64", VERSIONS).ok();
    let beside_runtime = |runtime: &Library| {
        let path = library::owner(library::address(runtime, "hipMalloc")?)?;
        let name = path.file_name()?.to_str()?.replace("libamdhip64", "libhiprtc");
        // SAFETY: vendor libraries are made to be loaded at any time.
        unsafe { Library::new(path.with_file_name(name)) }.ok()
    };
    match runtime {
        Some(runtime) if library::address(&runtime, "hiprtcCreateProgram").is_some() => Ok(runtime),
        _ => runtime.as_ref().and_then(beside_runtime).map_or_else(|| library::open_vendor("libhiprtc", VERSIONS), Ok),
    }
}

/// hipRTC, set up for one target.
pub struct Hiprtc {
    rtc: Rtc,
    code: Output,
    options: Vec<String>,
    identity: String,
}

impl Hiprtc {
    /// For a device with wavefronts of `warp_size`. A processor that the compiler does not know is refused.
    pub fn new(target: &Target, warp_size: usize) -> Result<Self> {
        let api = Api::get()?;
        let rtc = Rtc {
            name: "hipRTC",
            file_name: c"ferroceed.hip",
            describe: api.hiprtcGetErrorString,
            create: api.hiprtcCreateProgram,
            destroy: api.hiprtcDestroyProgram,
            compile: api.hiprtcCompileProgram,
            log: Output { size: api.hiprtcGetProgramLogSize, read: api.hiprtcGetProgramLog },
        };
        let (mut major, mut minor) = (0, 0);
        if let Some(version) = api.hiprtcVersion {
            // SAFETY: both are valid places to write.
            rtc.check(unsafe { version(&mut major, &mut minor) })?;
        }
        // That version stays the same over many releases, so the file must tell them apart.
        let release =
            library::describe_file(&library::owner(api.hiprtcCreateProgram as *const c_void).unwrap_or_default());

        // Its first program makes hipRTC load the compiler proper.
        drop(rtc.program(&Source::new(";".into(), Vec::new()))?);
        let processor = target.processor();
        let is_known = comgr::processors().is_none_or(|known| known.iter().any(|name| name == processor));
        ensure!(is_known, Compile, "the hipRTC in {release} cannot compile for {processor}: it needs a newer ROCm");

        // A loop with an early exit may stay rolled, which does no harm.
        let options = vec![
            format!("--offload-arch={target}"),
            "-std=c++17".into(),
            "-Wno-pass-failed".into(),
            "-munsafe-fp-atomics".into(),
            format!("-DFERROCEED_WARP_SIZE={warp_size}"),
        ];
        let comgr = comgr::identity().unwrap_or_else(|| "no separate comgr".into());
        let identity = format!("hipRTC {major}.{minor} in {release}, {comgr}, {}", options.join(" "));
        Ok(Self { rtc, code: Output { size: api.hiprtcGetCodeSize, read: api.hiprtcGetCode }, options, identity })
    }
}

impl Compiler for Hiprtc {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, source: &Source) -> Result<Compiled> {
        self.rtc.program(source)?.compile(&self.options, self.code)
    }
}
