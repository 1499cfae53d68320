//! Sees what a Ceed creates.

use std::ffi::c_int;
use std::sync::Arc;
use std::time::Instant;

use super::{Meter, bases, go_round, lost, operators, quietly};
use crate::callbacks::operators::Kind;
use crate::callbacks::side_table::SideTable;
use crate::callbacks::stock::{call_stock, callback};
use crate::error::Result;
use crate::host::{Basis, Callback, Ceed, CeedInt, Host, Operator, RawBasis, RawCeed, RawOperator, Scalars};
use crate::report::Frame;

struct Watched {
    meter: Arc<Meter>,
    /// The callbacks that ours go round. Those for operators are in the order of [`Kind`].
    create_operator: [Callback; 3],
    create_basis: [Callback; 4],
    destroy: Callback,
}

static CEEDS: SideTable<Watched> = SideTable::new();

/// Watches the objects that a new Ceed, and those behind it, will create.
pub fn watch(ceed: Ceed, meter: &Arc<Meter>) -> Result<()> {
    if CEEDS.find(ceed.raw()).is_some() {
        return Ok(());
    }
    let (slots, more) = (ceed.host.slots()?, ceed.host.watch_slots()?);
    let for_operators = [Some(slots.create_operator), slots.create_operator_at_points, Some(slots.create_composite)];
    let for_bases = more.create_basis.map(|slot| slot.filter(|_| meter.times_bases && more.destroy_basis.is_some()));
    let operators = [callback!(create_operator::<0>), callback!(create_operator::<1>), callback!(create_operator::<2>)];
    let bases = [
        callback!(create_tensor),
        callback!(create_dense::<1>),
        callback!(create_dense::<2>),
        callback!(create_dense::<3>),
    ];
    // SAFETY: each callback has the type that libCEED expects there.
    let watched = unsafe {
        Watched {
            meter: meter.clone(),
            create_operator: std::array::from_fn(|kind| go_round(ceed, for_operators[kind], operators[kind])),
            create_basis: std::array::from_fn(|space| go_round(ceed, for_bases[space], bases[space])),
            destroy: ceed.replace_callback(slots.destroy_ceed, callback!(destroy)),
        }
    };
    CEEDS.insert(ceed.raw(), watched);
    ceed.helpers()?.iter().try_for_each(|helper| watch(helper.borrow(), meter))
}

unsafe extern "C-unwind" fn destroy(raw: RawCeed) -> c_int {
    // SAFETY: the argument is libCEED's, for this very callback.
    unsafe { call_stock(c"CeedDestroy", raw, || Ok(CEEDS.remove(raw)?.destroy)) }
}

unsafe extern "C-unwind" fn create_operator<const KIND: usize>(raw: RawOperator) -> c_int {
    // SAFETY: the operator is new, and keeps its Ceed alive.
    unsafe {
        let operator = || Ok(Operator::from_raw(Host::get()?, raw));
        let owner = || CEEDS.get(operator()?.ceed()?.borrow().raw());
        let status = call_stock(c"CeedOperatorCreate", raw, || Ok(owner()?.create_operator[KIND]));
        if status == 0 {
            quietly(|| operators::watch(operator()?, Kind::ALL[KIND], &owner()?.meter));
        }
        status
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
    raw: RawBasis,
) -> c_int {
    type Create =
        unsafe extern "C-unwind" fn(CeedInt, CeedInt, CeedInt, Scalars, Scalars, Scalars, Scalars, RawBasis) -> c_int;
    // SAFETY: the arguments are libCEED's, for a callback of this type.
    unsafe {
        create_basis(raw, 0, |inner| {
            std::mem::transmute::<Callback, Create>(inner)(dim, p, q, interp, grad, q_ref, q_weight, raw)
        })
    }
}

unsafe extern "C-unwind" fn create_dense<const SPACE: usize>(
    topology: c_int,
    dim: CeedInt,
    p: CeedInt,
    q: CeedInt,
    interp: Scalars,
    derivative: Scalars,
    q_ref: Scalars,
    q_weight: Scalars,
    raw: RawBasis,
) -> c_int {
    type Create = unsafe extern "C-unwind" fn(
        c_int,
        CeedInt,
        CeedInt,
        CeedInt,
        Scalars,
        Scalars,
        Scalars,
        Scalars,
        RawBasis,
    ) -> c_int;
    // SAFETY: the arguments are libCEED's, for a callback of this type.
    unsafe {
        create_basis(raw, SPACE, |inner| {
            std::mem::transmute::<Callback, Create>(inner)(
                topology, dim, p, q, interp, derivative, q_ref, q_weight, raw,
            )
        })
    }
}

/// # Safety
/// The basis must be new, and of a Ceed that we watch.
unsafe fn create_basis(raw: RawBasis, space: usize, create: impl FnOnce(Callback) -> c_int) -> c_int {
    // SAFETY: the basis is live, and keeps its Ceed alive.
    let basis = || Ok(unsafe { Basis::from_raw(Host::get()?, raw) });
    let owner = || CEEDS.get(basis()?.ceed()?.borrow().raw());
    let Some(inner) = quietly(|| Ok(owner()?.create_basis[space])) else { return lost(c"CeedBasisCreate") };
    let start = Instant::now();
    let status = create(inner);
    if status == 0 {
        // Stock compiles a basis's kernels here.
        let time = (!Frame::here().is_nested()).then(|| start.elapsed());
        quietly(|| bases::watch(basis()?, &owner()?.meter, time));
    }
    status
}
