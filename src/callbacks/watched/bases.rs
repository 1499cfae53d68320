//! Counts and times the program's own applies of a basis.

use std::ffi::c_int;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::recent::{Recent, forget_all};
use super::{Meter, go_round, lost, quietly};
use crate::backend::kinds;
use crate::callbacks::side_table::SideTable;
use crate::callbacks::stock::{call_stock, callback};
use crate::element::{Direction, Mode};
use crate::error::Result;
use crate::host::{Basis, Callback, CeedInt, Host, RawBasis, RawVector, Vector};
use crate::report::format::Kind;
use crate::report::{self, Call, Entry, Frame, List, Site};

type Apply = unsafe extern "C-unwind" fn(RawBasis, CeedInt, c_int, c_int, RawVector, RawVector) -> c_int;
type ApplyAtPoints = unsafe extern "C-unwind" fn(
    RawBasis,
    CeedInt,
    *const CeedInt,
    c_int,
    c_int,
    RawVector,
    RawVector,
    RawVector,
) -> c_int;

/// With the bytes of one element. There is none for a basis past ferroceed's limits.
type Known = Option<(&'static Entry, u64)>;

struct Watched {
    meter: Arc<Meter>,
    /// The callbacks that ours go round: `Apply`, `ApplyAdd`, and the same at points.
    apply: [Callback; 4],
    destroy: Callback,
    /// For each kernel that has been applied, at the quadrature points and at others.
    known: [OnceLock<Known>; Mode::ALL.len() * Direction::ALL.len() * 2],
}

static BASES: SideTable<Watched> = SideTable::new();

/// For a basis that has just been created. The time of that is booked, unless it is part of another call.
pub(super) fn watch(basis: Basis, meter: &Arc<Meter>, creation: Option<Duration>) -> Result<()> {
    // Stock shared hands a large dense basis on to ref's creator, which we go round too.
    if BASES.find(basis.raw()).is_some() {
        return Ok(());
    }
    let slots = basis.host.watch_slots()?;
    let Some(destroy_slot) = slots.destroy_basis else { return Ok(()) };
    let ours = [
        callback!(apply::<false>),
        callback!(apply::<true>),
        callback!(at_points::<false>),
        callback!(at_points::<true>),
    ];
    // SAFETY: each callback has the type that libCEED expects there.
    let watched = unsafe {
        Watched {
            meter: meter.clone(),
            apply: std::array::from_fn(|index| go_round(basis, slots.apply_basis[index], ours[index])),
            destroy: basis.replace_callback(destroy_slot, callback!(destroy)),
            known: std::array::from_fn(|_| OnceLock::new()),
        }
    };
    BASES.insert(basis.raw(), watched);
    if let Some(time) = creation {
        let kind = Kind { action: Some("creation".into()), ..Kind::default() };
        meter.entry(List::Bases, kind).add_set_up(time, Duration::ZERO);
    }
    Ok(())
}

unsafe extern "C-unwind" fn destroy(raw: RawBasis) -> c_int {
    forget_all();
    // SAFETY: the argument is libCEED's, for this very callback.
    unsafe { call_stock(c"CeedBasisDestroy", raw, || Ok(BASES.remove(raw)?.destroy)) }
}

/// The callback that ours goes round.
#[inline]
fn inner(raw: RawBasis, index: usize) -> Option<Callback> {
    thread_local! {
        static RECENT: Recent<Callback> = const { Recent::new() };
    }
    RECENT.with(|recent| recent.get_or_find(raw, index, || BASES.read(raw, |watched| watched.apply[index])))
}

unsafe extern "C-unwind" fn apply<const ADD: bool>(
    raw: RawBasis,
    num_elem: CeedInt,
    t_mode: c_int,
    eval_mode: c_int,
    u: RawVector,
    v: RawVector,
) -> c_int {
    let Some(inner) = inner(raw, usize::from(ADD)) else {
        return lost(c"CeedBasisApply");
    };
    // SAFETY: the arguments are libCEED's, for a callback of this type.
    unsafe {
        let _call = begin(Frame::here(), raw, num_elem, (t_mode, eval_mode, ADD), None);
        std::mem::transmute::<Callback, Apply>(inner)(raw, num_elem, t_mode, eval_mode, u, v)
    }
}

unsafe extern "C-unwind" fn at_points<const ADD: bool>(
    raw: RawBasis,
    num_elem: CeedInt,
    counts: *const CeedInt,
    t_mode: c_int,
    eval_mode: c_int,
    x: RawVector,
    u: RawVector,
    v: RawVector,
) -> c_int {
    let Some(inner) = inner(raw, 2 + usize::from(ADD)) else { return lost(c"CeedBasisApplyAtPoints") };
    // SAFETY: the arguments are libCEED's, for a callback of this type.
    unsafe {
        let _call = begin(Frame::here(), raw, num_elem, (t_mode, eval_mode, ADD), Some([x, u, v]));
        std::mem::transmute::<Callback, ApplyAtPoints>(inner)(raw, num_elem, counts, t_mode, eval_mode, x, u, v)
    }
}

/// Begins an apply, unless it is not the program's own, or its basis is not watched. One at points has its vectors.
///
/// # Safety
/// The basis and the vectors must be live or null.
#[inline]
pub unsafe fn begin(
    frame: Frame,
    raw: RawBasis,
    num_elem: CeedInt,
    (t_mode, eval_mode, adds): (c_int, c_int, bool),
    points: Option<[RawVector; 3]>,
) -> Option<Call> {
    thread_local! {
        static RECENT: Recent<Known> = const { Recent::new() };
    }
    if !report::is_watching() || frame.is_nested() || num_elem <= 0 {
        return None;
    }
    let ((mode, direction), host) = (Basis::decode_modes(t_mode, eval_mode, adds).ok()?, Host::get().ok()?);
    let place = (mode as usize * Direction::ALL.len() + direction as usize) * 2 + usize::from(points.is_some());
    let known = RECENT.with(|recent| {
        recent.get_or_find(raw, place, || BASES.read(raw, |watched| watched.known[place].get().copied())?)
    });
    let (entry, element_bytes) = known.unwrap_or_else(|| {
        let watched = BASES.find(raw)?;
        // SAFETY: a basis that we watch is live.
        let sizes = quietly(|| unsafe { Basis::from_raw(host, raw) }.sizes());
        let measured = sizes.map(|sizes| kinds::of_basis(&sizes, mode, direction, points.is_some()));
        let found = measured.map(|measured| (watched.meter.entry(List::Bases, measured.kind), measured.bytes));
        let _ = watched.known[place].set(found);
        found
    })?;
    // Counting the points would take a pass over the elements.
    // SAFETY: the caller vouches for the vectors.
    let length = |raw| unsafe { Vector::from_raw(host, raw) }.length().unwrap_or(0) as u64;
    let bytes = match points {
        Some(vectors) => vectors.map(length).iter().sum::<u64>() * host.precision.bytes() as u64,
        None => element_bytes.saturating_mul(num_elem as u64),
    };
    let site = Site { entry, elements: num_elem as u64, bytes, is_first: known.is_none() };
    Some(Call::begin(frame, site, || BASES.read(raw, |watched| watched.meter.stopwatch.clone())?))
}
