//! NVTX 3, which has no library. A profiler names one of its own, which is handed tables of slots to fill.
//! The numbers and layouts are those of nvtxTypes.h. NVIDIA's crate would need libclang to build.

use std::ffi::{OsStr, OsString, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use super::Ranges;
use crate::environment::value;
use crate::library::{self, Library};

/// For each module, from number 1: the core, CUDA, OpenCL, the CUDA runtime, domains and synchronization.
/// A size counts function 0, which does not exist.
const MODULE_SIZES: [usize; 6] = [16, 9, 15, 7, 16, 7];
const RANGE_PUSH_A: usize = 9;
const RANGE_POP: usize = 11;

type Slot = AtomicPtr<c_void>;

static SLOTS: [[Slot; 16]; 6] = [const { [const { Slot::new(null_mut()) }; 16] }; 6];
/// Pointers to the slots, with a null one before and after.
static TABLES: [[AtomicPtr<Slot>; 17]; 6] = [const { [const { AtomicPtr::new(null_mut()) }; 17] }; 6];

#[repr(C)]
struct Callbacks {
    size: usize,
    module_table: unsafe extern "C" fn(c_int, *mut *const AtomicPtr<Slot>, *mut c_uint) -> c_int,
}

#[repr(C)]
struct VersionInfo {
    size: usize,
    version: u32,
    reserved: u32,
    set_tool_version: extern "C" fn(u32),
}

extern "C" fn export_table(id: u32) -> *const c_void {
    extern "C" fn ignore(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks { size: size_of::<Callbacks>(), module_table };
    static VERSION: VersionInfo =
        VersionInfo { size: size_of::<VersionInfo>(), version: 3, reserved: 0, set_tool_version: ignore };
    match id {
        1 => (&raw const CALLBACKS).cast(),
        3 => (&raw const VERSION).cast(),
        _ => null(),
    }
}

unsafe extern "C" fn module_table(module: c_int, table: *mut *const AtomicPtr<Slot>, size: *mut c_uint) -> c_int {
    let index = (module as usize).wrapping_sub(1);
    let Some(&count) = MODULE_SIZES.get(index) else { return 0 };
    for function in 1..count {
        TABLES[index][function].store((&raw const SLOTS[index][function]).cast_mut(), SeqCst);
    }
    // SAFETY: each is null, or the profiler's place for the answer.
    unsafe {
        table.as_mut().into_iter().for_each(|table| *table = TABLES[index].as_ptr());
        size.as_mut().into_iter().for_each(|size| *size = count as c_uint);
    }
    1
}

/// The profiler's library.
pub(super) fn injection() -> Option<OsString> {
    // That name stands for none.
    value("NVTX_INJECTION64_PATH").filter(|path| path != "./.")
}

pub(super) fn attach(path: &OsStr) -> Result<Ranges, String> {
    type Initialize = unsafe extern "C" fn(extern "C" fn(u32) -> *const c_void) -> c_int;
    const ENTRY: &str = "InitializeInjectionNvtx2";
    // SAFETY: the user has asked for this library to run. It stays loaded, and its functions have NVTX's types.
    unsafe {
        let profiler =
            Library::new(path).map_err(|error| format!("cannot load {path:?}: {}", library::explain(&error)))?;
        let entry = library::address(&std::mem::ManuallyDrop::new(profiler), ENTRY);
        let entry = entry.ok_or_else(|| format!("{path:?} lacks {ENTRY}"))?;
        let has_started = std::mem::transmute::<*mut c_void, Initialize>(entry)(export_table) != 0;
        let filled = |name: &str| {
            let function = SLOTS[0][if name == "RangePushA" { RANGE_PUSH_A } else { RANGE_POP }].load(SeqCst);
            (has_started && !function.is_null()).then_some(function)
        };
        Ranges::bind(filled).map_err(|_| format!("{path:?} takes none"))
    }
}
