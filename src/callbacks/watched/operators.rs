//! Counts and times an operator's applies and its assembly.

use std::ffi::c_int;
use std::sync::{Arc, OnceLock};

use super::recent::{Recent, forget_all};
use super::{Meter, go_round, lost, quietly};
use crate::backend::kinds::{self, Measured};
use crate::callbacks::operators::{self as fused, Kind};
use crate::callbacks::side_table::SideTable;
use crate::callbacks::stock::{ask_again, call_stock, callback};
use crate::error::Result;
use crate::host::{
    ApplyFn, Callback, CeedInt, Host, Operator, RawOperator, RawRestriction, RawVector, Request, Vector,
};
use crate::report::{Call, Frame, List, Scope, Site};

/// What each callback for assembly makes, in the order of the host's slots.
const ASSEMBLED: [&str; 11] = [
    "linearization",
    "linearization",
    "diagonal",
    "diagonal",
    "point-block diagonal",
    "point-block diagonal",
    "sparsity",
    "matrix",
    "matrix",
    "matrix",
    "element inverse",
];
/// The two applies come after those.
const APPLY_ADD: usize = ASSEMBLED.len();
const APPLY: usize = APPLY_ADD + 1;

struct Watched {
    meter: Arc<Meter>,
    kind: Kind,
    /// The callbacks that ours go round. For a composite, [`APPLY_ADD`] is the one for composites.
    inner: [Callback; APPLY + 1],
    destroy: Callback,
    /// Known from each callback's first call on; the applies share one. There is none for a call that is not counted.
    sites: [OnceLock<Option<Site>>; APPLY],
}

static OPERATORS: SideTable<Watched> = SideTable::new();

/// For an operator that has just been created.
pub(super) fn watch(operator: Operator, kind: Kind, meter: &Arc<Meter>) -> Result<()> {
    // Going round our own callbacks would never end.
    if OPERATORS.find(operator.raw()).is_some() {
        return Ok(());
    }
    let (slots, assembly) = (operator.host.slots()?, operator.host.watch_slots()?.assembly);
    let mut inner = [0; APPLY + 1];
    // SAFETY: each callback has the type that libCEED expects there.
    let destroy = unsafe {
        if kind == Kind::Composite {
            inner[APPLY_ADD] = go_round(operator, Some(slots.apply_add_composite), callback!(apply_add));
        } else {
            for ((inner, slot), ours) in inner.iter_mut().zip(assembly).zip(assembly_callbacks()) {
                *inner = go_round(operator, slot, ours);
            }
            inner[APPLY_ADD] = go_round(operator, Some(slots.apply_add), callback!(apply_add));
            // Even where stock has none, since clearing the output is part of the work.
            inner[APPLY] = operator.replace_callback(slots.apply, callback!(apply));
        }
        operator.replace_callback(slots.destroy_operator, callback!(destroy))
    };
    OPERATORS.insert(operator.raw(), Watched { meter: meter.clone(), kind, inner, destroy, sites: Default::default() });
    Ok(())
}

unsafe extern "C-unwind" fn destroy(raw: RawOperator) -> c_int {
    forget_all();
    // SAFETY: the argument is libCEED's, for this very callback.
    unsafe { call_stock(c"CeedOperatorDestroy", raw, || Ok(OPERATORS.remove(raw)?.destroy)) }
}

/// Gives `work` the callback that ours goes round.
///
/// # Safety
/// The operator must be one that we watch, and the vectors those of its apply, or null.
#[inline(always)]
unsafe fn around(
    raw: RawOperator,
    index: usize,
    active: [RawVector; 2],
    work: impl FnOnce(Callback) -> c_int,
) -> c_int {
    thread_local! {
        static RECENT: Recent<(Callback, Option<Site>)> = const { Recent::new() };
    }
    let frame = Frame::here();
    let look_up =
        || OPERATORS.read(raw, |watched| (watched.inner[index], watched.sites[index.min(APPLY_ADD)].get().copied()));
    let settled = RECENT
        .with(|recent| recent.get_or_find(raw, index, || look_up().and_then(|(inner, site)| Some((inner, site?)))));
    let Some((inner, known)) = settled.map(|(inner, site)| (inner, Some(site))).or_else(look_up) else {
        return lost(c"CeedOperatorApply");
    };
    let site = match known {
        _ if frame.is_nested() => None,
        Some(site) => site,
        // SAFETY: the contract is the same.
        None => unsafe { first_site(frame, raw, index.min(APPLY_ADD), active) },
    };
    let stopwatch = || OPERATORS.read(raw, |watched| watched.meter.stopwatch.clone())?;
    let _call = site.map(|site| Call::begin(frame, site, stopwatch));
    work(inner)
}

#[cold]
unsafe fn first_site(frame: Frame, raw: RawOperator, index: usize, active: [RawVector; 2]) -> Option<Site> {
    let watched = OPERATORS.find(raw)?;
    let site = quietly(|| {
        let host = Host::get()?;
        // SAFETY: the caller vouches for all three.
        let (operator, active) =
            unsafe { (Operator::from_raw(host, raw), active.map(|raw| Vector::from_raw(host, raw))) };
        if watched.kind == Kind::Composite {
            watched.composite_site(frame, operator, active)
        } else {
            watched.site(operator, index)
        }
    });
    let _ = watched.sites[index].set(site.flatten());
    Some(Site { is_first: true, ..site?? })
}

impl Watched {
    fn measure(&self, operator: Operator) -> Result<Measured> {
        let mut measured = kinds::of_operator(operator, self.kind == Kind::AtPoints)?;
        measured.kind.resource.clone_from(&self.meter.resource);
        Ok(measured)
    }

    /// An operator with no elements does no work.
    fn site_of(&self, list: List, Measured { kind, elements, bytes }: Measured) -> Option<Site> {
        let entry = (elements > 0).then(|| self.meter.entry(list, kind))?;
        if let Some((why, remedy)) = self.meter.unfused.as_ref().filter(|_| list == List::Operators) {
            entry.explain(why, remedy);
        }
        Some(Site { entry, elements, bytes, is_first: false })
    }

    fn site(&self, operator: Operator, index: usize) -> Result<Option<Site>> {
        let mut measured = self.measure(operator)?;
        let Some(&assembled) = ASSEMBLED.get(index) else { return Ok(self.site_of(List::Operators, measured)) };
        (measured.kind.action, measured.bytes) = (Some(assembled.into()), 0);
        Ok(self.site_of(List::Assembly, measured))
    }

    /// Stock gen runs the parts side by side, and past their callbacks, so only the whole can be timed. If one is
    /// fused, libCEED applies them in turn, and each is timed alone.
    fn composite_site(&self, frame: Frame, composite: Operator, active: [Vector; 2]) -> Result<Option<Site>> {
        let mut whole = Measured::default();
        for part in composite.parts()? {
            let Some(watched) = OPERATORS.find(part.raw()).filter(|part| part.kind != Kind::Composite) else {
                continue;
            };
            let measured = watched.measure(part)?;
            if fused::is_ours(part) {
                let _scope =
                    Scope::enter(frame, watched.site_of(List::Operators, measured.clone()).map(|site| site.entry));
                if fused::is_fusable(part, active)? {
                    return Ok(None);
                }
            }
            (whole.elements, whole.bytes) = (whole.elements + measured.elements, whole.bytes + measured.bytes);
            whole.kind.parts.push(measured.kind);
        }
        let site = self.site_of(List::Operators, whole);
        site.inspect(|site| site.entry.explain("none of its parts is fused", "see the reasons of its parts"));
        Ok(site)
    }
}

unsafe extern "C-unwind" fn apply(raw: RawOperator, input: RawVector, output: RawVector, request: Request) -> c_int {
    // SAFETY: the arguments are libCEED's, for a callback of this type.
    unsafe {
        around(raw, APPLY, [input, output], |inner| {
            if inner != 0 {
                return std::mem::transmute::<Callback, ApplyFn>(inner)(raw, input, output, request);
            }
            let found =
                Host::get().and_then(|host| Ok((host, host.operator_api()?.CeedOperatorApply, host.slots()?.apply)));
            let Ok((host, apply, slot)) = found else { return lost(c"CeedOperatorApply") };
            ask_again(Operator::from_raw(host, raw), slot, 0, || apply(raw, input, output, request))
        })
    }
}

unsafe extern "C-unwind" fn apply_add(
    raw: RawOperator,
    input: RawVector,
    output: RawVector,
    request: Request,
) -> c_int {
    // SAFETY: the arguments are libCEED's, for a callback of this type.
    unsafe {
        around(raw, APPLY_ADD, [input, output], |inner| {
            std::mem::transmute::<Callback, ApplyFn>(inner)(raw, input, output, request)
        })
    }
}

/// In the order of the host's slots.
fn assembly_callbacks() -> [Callback; ASSEMBLED.len()] {
    macro_rules! assembly {
        ($index:literal: $($argument:ident: $type:ty),*) => {{
            unsafe extern "C-unwind" fn assemble(raw: RawOperator, $($argument: $type),*) -> c_int {
                type Assemble = unsafe extern "C-unwind" fn(RawOperator, $($type),*) -> c_int;
                // SAFETY: the arguments are libCEED's, for a callback of this type.
                unsafe {
                    around(raw, $index, [RawVector(std::ptr::null_mut()); 2], |inner| {
                        std::mem::transmute::<Callback, Assemble>(inner)(raw, $($argument),*)
                    })
                }
            }
            callback!(assemble)
        }};
    }
    [
        assembly!(0: values: *mut RawVector, restriction: *mut RawRestriction, request: Request),
        assembly!(1: values: RawVector, restriction: RawRestriction, request: Request),
        assembly!(2: values: RawVector, request: Request),
        assembly!(3: values: RawVector, request: Request),
        assembly!(4: values: RawVector, request: Request),
        assembly!(5: values: RawVector, request: Request),
        assembly!(6: count: *mut isize, rows: *mut *mut CeedInt, columns: *mut *mut CeedInt),
        assembly!(7: values: RawVector),
        assembly!(8: offset: CeedInt, values: RawVector),
        assembly!(9: offset: CeedInt, input: CeedInt, output: CeedInt, values: RawVector),
        assembly!(10: inverse: *mut RawOperator, request: Request),
    ]
}
