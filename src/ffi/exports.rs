//! What include/ferroceed.h declares. cbindgen copies these comments there.

// The safety of a C function is its C contract, which each comment gives.
#![allow(clippy::missing_safety_doc, clippy::too_many_arguments)]

use std::ffi::{c_char, c_int};

use crate::backend::{Flavor, Resource, Vendor, fusion};
use crate::callbacks::{bases, guard, watched};
use crate::error::Result;
use crate::host::{CeedEvalMode, CeedInt, CeedTransposeMode, RawBasis, RawCeed, RawVector};
use crate::jit;
use crate::loading::{inits, registry};
use crate::report::Frame;

fn register(resource: impl FnOnce() -> Result<Resource>) -> c_int {
    // SAFETY: no Ceed is named.
    unsafe { guard(c"CeedRegister", |_| registry::register(resource()?)) }
}

/// magma has one init for both vendors.
fn magma_vendor(request: &str) -> Result<Vendor> {
    let named = Vendor::ALL.into_iter().find(|vendor| request.starts_with(&vendor.prefix("")));
    named.map_or_else(registry::host_vendor, Ok)
}

/// Takes over "/gpu/cuda/shared" for Ceeds made from now on.
///
/// The `CeedRegister_*` functions are for a program that loads ferroceed after libCEED; preloading
/// needs none of them. They may be called at any time, and more than once. They return 0, or print
/// why not and return a libCEED error code, with libCEED's own backend left in place. They do
/// nothing for a vendor that libCEED was built without. libferroceed.a has none of them, since
/// libceed.a has its own under these names.
#[cfg(not(feature = "static"))]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn CeedRegister_Cuda_Shared() -> c_int {
    register(|| Ok(Resource::Gpu(Vendor::Cuda, Flavor::Shared)))
}

/// Takes over "/gpu/hip/shared".
#[cfg(not(feature = "static"))]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn CeedRegister_Hip_Shared() -> c_int {
    register(|| Ok(Resource::Gpu(Vendor::Hip, Flavor::Shared)))
}

/// Takes over "/gpu/hip/magma" if libCEED was built with HIP, and otherwise "/gpu/cuda/magma".
#[cfg(not(feature = "static"))]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn CeedRegister_Magma() -> c_int {
    register(|| Ok(Resource::Gpu(registry::host_vendor()?, Flavor::Magma)))
}

/// Takes over "/gpu/hip/magma/det" or "/gpu/cuda/magma/det", likewise.
#[cfg(not(feature = "static"))]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn CeedRegister_Magma_Det() -> c_int {
    register(|| Ok(Resource::Gpu(registry::host_vendor()?, Flavor::MagmaDet)))
}

/// Adds "/cpu/self/ferroceed", which runs the GPU kernels on the CPU.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FerroceedRegisterEmulator() -> c_int {
    register(|| Ok(Resource::Emulator))
}

/// The backend behind "/gpu/cuda/shared". Pass a `CeedInit_*` function to `CeedRegister` to offer
/// it under a name or a priority of your own.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedInit_Cuda_shared(resource: *const c_char, ceed: RawCeed) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { inits::start(resource, ceed, |_| Ok(Resource::Gpu(Vendor::Cuda, Flavor::Shared))) }
}

/// The backend behind "/gpu/hip/shared".
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedInit_Hip_shared(resource: *const c_char, ceed: RawCeed) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { inits::start(resource, ceed, |_| Ok(Resource::Gpu(Vendor::Hip, Flavor::Shared))) }
}

/// The backend behind the magma names, for the vendor in `resource` or else libCEED's own.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedInit_Magma(resource: *const c_char, ceed: RawCeed) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { inits::start(resource, ceed, |request| Ok(Resource::Gpu(magma_vendor(request)?, Flavor::Magma))) }
}

/// The backend behind the magma/det names, likewise.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn CeedInit_Magma_Det(resource: *const c_char, ceed: RawCeed) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { inits::start(resource, ceed, |request| Ok(Resource::Gpu(magma_vendor(request)?, Flavor::MagmaDet))) }
}

/// libCEED 1.0's `CeedBasisApplyAtPoints`, for a ferroceed tensor basis on any libCEED.
///
/// Element e has num_points[e] points, and every element is padded to the largest count, M. With E
/// elements and C components, coordinate d of point i is x_ref[(d*E + e)*M + i], and its value is
/// at ((d*C + c)*E + e)*M + i, where d is 0 for interp. The transpose never reads the padding.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FerroceedBasisApplyAtPoints(
    basis: RawBasis,
    num_elem: CeedInt,
    num_points: *const CeedInt,
    t_mode: CeedTransposeMode,
    eval_mode: CeedEvalMode,
    x_ref: RawVector,
    u: RawVector,
    v: RawVector,
) -> c_int {
    // SAFETY: the caller keeps the contract above.
    unsafe {
        let _call =
            watched::bases::begin(Frame::here(), basis, num_elem, (t_mode, eval_mode, false), Some([x_ref, u, v]));
        bases::apply_at_points::<false>(basis, num_elem, num_points, t_mode, eval_mode, x_ref, u, v)
    }
}

/// As `FerroceedBasisApplyAtPoints`, but adds to v. It takes CEED_TRANSPOSE only.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FerroceedBasisApplyAddAtPoints(
    basis: RawBasis,
    num_elem: CeedInt,
    num_points: *const CeedInt,
    t_mode: CeedTransposeMode,
    eval_mode: CeedEvalMode,
    x_ref: RawVector,
    u: RawVector,
    v: RawVector,
) -> c_int {
    // SAFETY: the caller keeps the contract above.
    unsafe {
        let _call =
            watched::bases::begin(Frame::here(), basis, num_elem, (t_mode, eval_mode, true), Some([x_ref, u, v]));
        bases::apply_at_points::<true>(basis, num_elem, num_points, t_mode, eval_mode, x_ref, u, v)
    }
}

/// How many kernels ferroceed has launched in this process. If it does not rise, stock is answering.
#[unsafe(no_mangle)]
pub extern "C" fn FerroceedGetLaunchCount() -> u64 {
    jit::launch_count()
}

/// How many operator applies ferroceed has run fused in this process. Each part of a composite counts as one.
#[unsafe(no_mangle)]
pub extern "C" fn FerroceedGetFusedApplyCount() -> u64 {
    fusion::fused_count()
}

/// How many kernels ferroceed has compiled in this process.
#[unsafe(no_mangle)]
pub extern "C" fn FerroceedGetCompileCount() -> u64 {
    jit::compile_count()
}
