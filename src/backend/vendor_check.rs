//! Whether we can stand in for a libCEED's backends for one vendor.

use super::Vendor;
use super::gen_mirror::check_gen;
use crate::error::{Result, ensure};
use crate::host::{Host, Located};
use crate::library::Object;

/// Fails with the reason to leave them alone.
pub fn check_vendor(host: &Host, vendor: Vendor) -> Result<()> {
    if vendor == Vendor::Hip
        && let Some(runtime) = Located::get()?.address("hipMalloc").and_then(|address| Object::holding(address))
    {
        // Our address for it may be the program's own stub, or a profiler's.
        let has_rocm = Object::all().iter().any(|object| object.is_called("libamdhip64"));
        ensure!(
            has_rocm && !runtime.is_called("libCHIP"),
            Unsupported,
            "this libCEED's HIP is not AMD's ROCm but {:?}, as in a chipStar build",
            runtime.path()
        );
    }
    check_gen(host)
}
