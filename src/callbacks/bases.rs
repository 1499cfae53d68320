//! The callbacks that create, apply and destroy a basis.

use std::ffi::{CStr, c_int, c_void};

use super::ceeds;
use super::guard::guard;
use crate::backend::BasisData;
use crate::element::{Definition, Space};
use crate::error::{Error, Result, ensure};
use crate::host::{
    Basis, Ceed, CeedEvalMode, CeedInt, CeedTransposeMode, Host, RawBasis, RawCeed, RawVector, Scalars, Vector,
};

/// Makes a Ceed of ours create every kind of basis.
///
/// # Safety
/// The Ceed must be one of ours.
pub unsafe fn offer(ceed: Ceed) -> Result<()> {
    // SAFETY: each callback has the type that libCEED expects under its name.
    unsafe {
        ceed.set_callback(c"BasisCreateTensorH1", create_tensor as *const c_void)?;
        ceed.set_callback(c"BasisCreateH1", create_dense::<0> as *const c_void)?;
        ceed.set_callback(c"BasisCreateHdiv", create_dense::<1> as *const c_void)?;
        ceed.set_callback(c"BasisCreateHcurl", create_dense::<2> as *const c_void)
    }
}

unsafe extern "C-unwind" fn create_tensor(
    dim: CeedInt,
    p: CeedInt,
    q: CeedInt,
    interp: Scalars,
    grad: Scalars,
    q_ref: Scalars,
    q_weight: Scalars,
    basis: RawBasis,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe { create(basis, Space::Tensor, [dim, p, q], [interp, grad, q_ref, q_weight]) }
}

unsafe extern "C-unwind" fn create_dense<const SPACE: usize>(
    _topology: c_int,
    dim: CeedInt,
    p: CeedInt,
    q: CeedInt,
    interp: Scalars,
    derivative: Scalars,
    q_ref: Scalars,
    q_weight: Scalars,
    basis: RawBasis,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe {
        create(basis, [Space::H1, Space::Hdiv, Space::Hcurl][SPACE], [dim, p, q], [interp, derivative, q_ref, q_weight])
    }
}

unsafe fn create(raw: RawBasis, space: Space, [dim, p, q]: [CeedInt; 3], arrays: [Scalars; 4]) -> c_int {
    // SAFETY: the basis is new, and keeps its Ceed alive, which is ours. libCEED has just copied each
    // array at the length read here. Each callback has the type that it expects under that name.
    unsafe {
        guard(c"CeedBasisCreate", |listener| {
            let host = Host::get()?;
            let basis = Basis::from_raw(host, raw);
            let owner = basis.ceed()?;
            let ceed = owner.borrow();
            *listener = ceed.raw();

            let [dim, num_comp, p, q] = [dim, basis.num_comp()?, p, q].map(|size| size.max(0) as usize);
            let sizes = Definition::new(space, host.precision, dim, num_comp, p, q)?;
            let definition = basis.with_arrays(sizes, arrays)?;
            BasisData::new(ceed, &ceeds::data_of(ceed)?.engine, basis, definition)?.attach()?;

            basis.set_callback(ceed, c"Destroy", destroy as *const c_void)?;
            basis.set_callback(ceed, c"Apply", apply::<false> as *const c_void)?;
            // Older hosts lack these, or call the one for points with other arguments.
            if host.has_apply_add() {
                basis.set_callback(ceed, c"ApplyAdd", apply::<true> as *const c_void)?;
                basis.set_callback(ceed, c"ApplyAtPoints", apply_at_points::<false> as *const c_void)?;
                basis.set_callback(ceed, c"ApplyAddAtPoints", apply_at_points::<true> as *const c_void)?;
            }
            Ok(())
        })
    }
}

/// Runs `work` on a basis's data, and hands its errors to the basis's Ceed.
///
/// # Safety
/// The basis must be one of ours.
unsafe fn with_data(function: &CStr, raw: RawBasis, work: impl FnOnce(&BasisData) -> Result<()>) -> c_int {
    // SAFETY: `create` stored this type, and the basis keeps its Ceed alive.
    unsafe {
        guard(function, |listener| {
            let data = &*Basis::from_raw(Host::get()?, raw).data()?.cast::<BasisData>();
            *listener = data.ceed().raw();
            work(data)
        })
    }
}

unsafe extern "C-unwind" fn apply<const ADD: bool>(
    basis: RawBasis,
    num_elem: CeedInt,
    t_mode: CeedTransposeMode,
    eval_mode: CeedEvalMode,
    u: RawVector,
    v: RawVector,
) -> c_int {
    // SAFETY: the arguments are libCEED's, for a basis of ours.
    unsafe {
        with_data(c"CeedBasisApply", basis, |data| {
            let (mode, direction) = Basis::decode_modes(t_mode, eval_mode, ADD)?;
            let [u, v] = [u, v].map(|vector| Vector::from_raw(data.ceed().host, vector));
            data.apply(num_elem, mode, direction, u, v)
        })
    }
}

/// # Safety
/// The basis and the vectors must be live or null, and `num_points` must hold `num_elem` counts.
pub unsafe extern "C-unwind" fn apply_at_points<const ADD: bool>(
    basis: RawBasis,
    num_elem: CeedInt,
    num_points: *const CeedInt,
    t_mode: CeedTransposeMode,
    eval_mode: CeedEvalMode,
    x_ref: RawVector,
    u: RawVector,
    v: RawVector,
) -> c_int {
    const FUNCTION: &CStr = c"CeedBasisApplyAtPoints";
    // SAFETY: the caller vouches for the arguments, and only a basis of ours has its data read.
    unsafe {
        if !BasisData::is_ours(basis) {
            return guard(FUNCTION, |listener| refuse_foreign(basis, listener));
        }
        with_data(FUNCTION, basis, |data| {
            let (mode, direction) = Basis::decode_modes(t_mode, eval_mode, ADD)?;
            ensure!(num_elem >= 0, Dimension, "num_elem is negative: {num_elem}");
            ensure!(num_elem == 0 || !num_points.is_null(), Incompatible, "num_points is null");
            let counts = if num_elem == 0 { &[] } else { std::slice::from_raw_parts(num_points, num_elem as usize) };
            data.apply_at_points(
                counts,
                mode,
                direction,
                [x_ref, u, v].map(|vector| Vector::from_raw(data.ceed().host, vector)),
            )
        })
    }
}

unsafe fn refuse_foreign(raw: RawBasis, listener: &mut RawCeed) -> Result<()> {
    // SAFETY: the basis is live, or is refused at once.
    let basis = unsafe { Basis::from_raw(Host::get()?, raw) };
    ensure!(basis.is_given(), Incompatible, "a null basis or CEED_BASIS_NONE is not a ferroceed basis");
    // The basis keeps its Ceed alive.
    let owner = basis.ceed()?;
    let ceed = owner.borrow();
    *listener = ceed.raw();
    Err(Error::Incompatible(format!("this is not a ferroceed basis: libCEED's own {} made it", ceed.resource()?)))
}

unsafe extern "C-unwind" fn destroy(raw: RawBasis) -> c_int {
    // SAFETY: libCEED calls this once, on a basis whose data `create` boxed. No Ceed is named.
    unsafe {
        guard(c"CeedBasisDestroy", |_| {
            drop(Box::from_raw(Basis::from_raw(Host::get()?, raw).data()?.cast::<BasisData>()));
            Ok(())
        })
    }
}
