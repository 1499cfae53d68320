//! Checks that a libCEED we have not tested calls a backend as the tested ones do. It gives a Ceed on
//! the CPU callbacks that only note their arguments, so a changed signature is seen rather than obeyed.

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::mem::ManuallyDrop;

use super::{Access, Basis, Ceed, Host, Memory, Owned, RawVector, Scalars, check, lacks};
use crate::error::{Error, Result, ensure};

// No two integers of one call are equal, so arguments that change places show.
const DIM: c_int = 2;
const P: c_int = 3;
const Q: c_int = 4;
const NUM_ELEM: c_int = 5;
const QUAD: c_int = 2 << 16 | 2;
const TRANSPOSE: c_int = 1;
const GRAD: c_int = 2;
/// Enough for any array or vector here.
const LENGTH: usize = (NUM_ELEM * DIM * Q * Q) as usize;

/// The integer and the pointer arguments of a callback.
#[derive(Debug, PartialEq)]
struct Call(Vec<c_int>, Vec<*const c_void>);

thread_local! {
    /// It has no destructor, since glibc takes the loader's lock to register one.
    static LAST_CALL: Cell<ManuallyDrop<Option<Call>>> = const { Cell::new(ManuallyDrop::new(None)) };
}

fn replace_call(call: Option<Call>) -> Option<Call> {
    ManuallyDrop::into_inner(LAST_CALL.replace(ManuallyDrop::new(call)))
}

fn note(integers: &[c_int], pointers: &[*const c_void]) -> c_int {
    replace_call(Some(Call(integers.into(), pointers.into())));
    0
}

fn expect_call(name: &CStr, integers: &[c_int], pointers: &[*const c_void]) -> Result<()> {
    let is_right = replace_call(None) == Some(Call(integers.into(), pointers.into()));
    ensure!(is_right, Unsupported, "the callback {name:?} does not get the arguments that we expect");
    Ok(())
}

type Pointer = *const c_void;

extern "C" fn create_tensor(
    dim: c_int,
    p: c_int,
    q: c_int,
    a: Scalars,
    b: Scalars,
    c: Scalars,
    d: Scalars,
    basis: Pointer,
) -> c_int {
    note(&[dim, p, q], &[a, b, c, d, basis])
}

extern "C" fn create_dense(
    topology: c_int,
    dim: c_int,
    p: c_int,
    q: c_int,
    a: Scalars,
    b: Scalars,
    c: Scalars,
    d: Scalars,
    basis: Pointer,
) -> c_int {
    note(&[topology, dim, p, q], &[a, b, c, d, basis])
}

extern "C" fn apply(basis: Pointer, num_elem: c_int, t_mode: c_int, eval_mode: c_int, u: Pointer, v: Pointer) -> c_int {
    note(&[num_elem, t_mode, eval_mode], &[basis, u, v])
}

extern "C" fn apply_at_points(
    basis: Pointer,
    num_elem: c_int,
    counts: Pointer,
    t_mode: c_int,
    eval_mode: c_int,
    x: Pointer,
    u: Pointer,
    v: Pointer,
) -> c_int {
    note(&[num_elem, t_mode, eval_mode], &[basis, counts, x, u, v])
}

extern "C" fn destroy(basis: Pointer) -> c_int {
    note(&[], &[basis])
}

/// Fails with what differs.
pub(super) fn run(host: &'static Host) -> Result<()> {
    host.counts_references()?;
    let owned = Owned::init(host, "/cpu/self/ref/serial")?;
    let ceed = owned.borrow();
    ceed.store_errors()?;
    check_callbacks(ceed).map_err(|error| ceed.explain(error))
}

fn check_callbacks(ceed: Ceed) -> Result<()> {
    let (host, api) = (ceed.host, &ceed.host.api);
    let arrays = [[0.0f64; LENGTH]; 4];
    let [a, b, c, d] = arrays.each_ref().map(|array| array.as_ptr().cast());
    let dense = [
        (c"BasisCreateH1", api.CeedBasisCreateH1),
        (c"BasisCreateHdiv", api.CeedBasisCreateHdiv),
        (c"BasisCreateHcurl", api.CeedBasisCreateHcurl),
    ];
    for (name, create) in dense {
        // SAFETY: the callback reads nothing through its arguments, and the arrays are long enough.
        let basis = unsafe {
            ceed.set_callback(name, create_dense as Pointer)?;
            Owned::create(host, |basis| create(ceed.raw(), QUAD, 1, P, Q, a, b, c, d, basis))?
        };
        expect_call(name, &[QUAD, DIM, P, Q], &[a, b, c, d, basis.borrow().raw().0])?;
    }

    // SAFETY: as above.
    let basis = unsafe {
        ceed.set_callback(c"BasisCreateTensorH1", create_tensor as Pointer)?;
        Owned::create(host, |basis| (api.CeedBasisCreateTensorH1)(ceed.raw(), DIM, 1, P, Q, a, b, c, d, basis))?
    };
    let raw = basis.borrow().raw();
    expect_call(c"BasisCreateTensorH1", &[DIM, P, Q], &[a, b, c, d, raw.0])?;
    check_applies(ceed, basis.borrow())?;
    // SAFETY: the callback reads nothing through its argument.
    unsafe { basis.borrow().set_callback(ceed, c"Destroy", destroy as Pointer)? };
    drop(basis);
    expect_call(c"Destroy", &[], &[raw.0])
}

fn check_applies(ceed: Ceed, basis: Basis) -> Result<()> {
    let (api, raw) = (&ceed.host.api, basis.raw());
    // libCEED 0.12 wants lengths in whole elements.
    let owned = [new_vector(ceed, LENGTH)?, new_vector(ceed, LENGTH)?, new_vector(ceed, (NUM_ELEM * P * P) as usize)?];
    let [x, u, v] = owned.each_ref().map(|vector| vector.borrow().raw());
    let counts = [1; NUM_ELEM as usize];

    for (name, call) in [(c"Apply", Some(api.CeedBasisApply)), (c"ApplyAdd", api.CeedBasisApplyAdd)] {
        let Some(call) = call else { return Ok(()) };
        // SAFETY: the callback reads nothing through its arguments, and all handles are live.
        unsafe {
            basis.set_callback(ceed, name, apply as Pointer)?;
            check(call(raw, NUM_ELEM, TRANSPOSE, GRAD, u, v))?;
        }
        expect_call(name, &[NUM_ELEM, TRANSPOSE, GRAD], &[raw.0, u.0, v.0])?;
    }
    for (name, call) in
        [(c"ApplyAtPoints", api.CeedBasisApplyAtPoints), (c"ApplyAddAtPoints", api.CeedBasisApplyAddAtPoints)]
    {
        let call = call.ok_or_else(|| lacks(&format!("CeedBasis{}", name.to_string_lossy())))?;
        // SAFETY: as above, and there is a count for each element.
        unsafe {
            basis.set_callback(ceed, name, apply_at_points as Pointer)?;
            check(call(raw, NUM_ELEM, counts.as_ptr(), TRANSPOSE, GRAD, x, u, v))?;
        }
        expect_call(name, &[NUM_ELEM, TRANSPOSE, GRAD], &[raw.0, counts.as_ptr().cast(), x.0, u.0, v.0])?;
    }
    Ok(())
}

/// A vector with values, which must read back in the precision that libCEED reports.
fn new_vector(ceed: Ceed, length: usize) -> Result<Owned<RawVector>> {
    let host = ceed.host;
    // SAFETY: the Ceed is live.
    let owned =
        unsafe { Owned::create(host, |vector| (host.api.CeedVectorCreate)(ceed.raw(), length as isize, vector))? };
    owned.borrow().fill(0.75)?;
    // SAFETY: one value is read, of many.
    let first =
        unsafe { host.read_scalars(owned.borrow().array(Access::Read, Memory::Host)?.address() as Scalars, 1)? };
    if first == Some(vec![0.75]) {
        Ok(owned)
    } else {
        Err(Error::Unsupported("a vector does not keep its values".into()))
    }
}
