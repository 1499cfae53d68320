//! The callbacks that we put in a stock operator. To decline, one steps aside and asks libCEED again, so
//! that exactly what would have happened does.

use std::ffi::{CStr, c_int};

use super::guard::guard;
use super::side_table::SideTable;
use super::stock::{ask_again, call_stock, callback};
use crate::backend::fusion::{FusedOperator, Fuser, Write};
use crate::error::Result;
use crate::host::{
    ApplyFn, AssembleFn, Callback, Counted, Host, Operator, RawCeed, RawOperator, RawRestriction, RawVector, Request,
    Slot, Vector,
};

/// Which of a Ceed's callbacks made an operator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    AtPoints,
    Composite,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Plain, Self::AtPoints, Self::Composite];
}

struct Wrapped {
    /// A composite has none.
    fused: Option<FusedOperator>,
    /// The address of the operator's own Ceed, which hears of its errors.
    ceed: usize,
    /// Stock's callbacks. For a composite, `apply_add` is the one for composites.
    apply: Callback,
    apply_add: Callback,
    assemble: Callback,
    update: Callback,
    destroy: Callback,
}

static OPERATORS: SideTable<Wrapped> = SideTable::new();

/// Takes over the applies of an operator that stock has just created.
pub(super) fn wrap(operator: Operator, kind: Kind, fuser: &Fuser) -> Result<()> {
    let slots = operator.host.slots()?;
    let (slot, ours) = match kind {
        Kind::Composite => (slots.apply_add_composite, callback!(apply_add_composite)),
        _ => (slots.apply_add, callback!(apply_add)),
    };
    if operator.callback(slot) == 0 {
        return Ok(());
    }
    let fused = (kind != Kind::Composite).then(|| FusedOperator::new(fuser, kind == Kind::AtPoints)).transpose()?;
    let ceed = operator.ceed()?.borrow().raw().0 as usize;
    let guards_assembly = fuser.is_under_gen() && kind == Kind::Plain && operator.callback(slots.assemble) != 0;
    // SAFETY: each callback has the type that libCEED expects there.
    let wrapped = unsafe {
        Wrapped {
            apply: if fused.is_some() { operator.replace_callback(slots.apply, callback!(apply)) } else { 0 },
            apply_add: operator.replace_callback(slot, ours),
            assemble: if guards_assembly { operator.replace_callback(slots.assemble, callback!(assemble)) } else { 0 },
            update: if guards_assembly {
                operator.replace_callback(slots.update_assembly, callback!(update))
            } else {
                0
            },
            destroy: operator.replace_callback(slots.destroy_operator, callback!(destroy)),
            fused,
            ceed,
        }
    };
    OPERATORS.insert(operator.raw(), wrapped);
    Ok(())
}

/// Whether we have taken over its applies.
pub(super) fn is_ours(operator: Operator) -> bool {
    OPERATORS.find(operator.raw()).is_some()
}

/// Whether it has a kernel, which this builds if need be.
pub(super) fn is_fusable(operator: Operator, active: [Vector; 2]) -> Result<bool> {
    let wrapped = OPERATORS.find(operator.raw());
    wrapped
        .as_ref()
        .and_then(|wrapped| wrapped.fused.as_ref())
        .map_or(Ok(false), |fused| fused.is_fusable(operator, active))
}

/// What is left to do once nothing of ours is held.
enum Next {
    Call(ApplyFn),
    /// Call this function of libCEED's, with that callback in this slot meanwhile.
    AskAgain(ApplyFn, Slot<RawOperator>, Callback),
}

/// # Safety
/// The arguments must be those of an apply, on an operator that we have wrapped.
unsafe fn serve(
    function: &CStr,
    (raw, input, output, request): (RawOperator, RawVector, RawVector, Request),
    work: impl FnOnce(&Wrapped, Operator, [Vector; 2]) -> Result<Option<Next>>,
) -> c_int {
    let mut next = None;
    // SAFETY: the caller vouches for the arguments, and the operator keeps its Ceed alive.
    unsafe {
        let status = guard(function, |listener| {
            let (host, wrapped) = (Host::get()?, OPERATORS.get(raw)?);
            *listener = RawCeed(wrapped.ceed as _);
            let operator = Operator::from_raw(host, raw);
            next = work(&wrapped, operator, [input, output].map(|vector| Vector::from_raw(host, vector)))?
                .map(|next| (operator, next));
            if next.is_none() {
                host.complete(request);
            }
            Ok(())
        });
        match next {
            None => status,
            Some((_, Next::Call(stock))) => stock(raw, input, output, request),
            Some((operator, Next::AskAgain(apply, slot, meanwhile))) => {
                ask_again(operator, slot, meanwhile, || apply(raw, input, output, request))
            }
        }
    }
}

impl Wrapped {
    fn try_fused(&self, operator: Operator, active: [Vector; 2], write: Write) -> Result<bool> {
        self.fused.as_ref().map_or(Ok(false), |fused| fused.apply(operator, active, write))
    }

    fn stock_apply_add(&self) -> Next {
        // SAFETY: it is what stock had in that slot, and is not null.
        Next::Call(unsafe { std::mem::transmute::<Callback, ApplyFn>(self.apply_add) })
    }
}

/// It spares a pass over the outputs, where a kernel can set them.
unsafe extern "C-unwind" fn apply(raw: RawOperator, input: RawVector, output: RawVector, request: Request) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe {
        serve(c"CeedOperatorApply", (raw, input, output, request), |wrapped, operator, active| {
            let again = Next::AskAgain(
                operator.host.operator_api()?.CeedOperatorApply,
                operator.host.slots()?.apply,
                wrapped.apply,
            );
            Ok((!wrapped.try_fused(operator, active, Write::Overwrite)?).then_some(again))
        })
    }
}

unsafe extern "C-unwind" fn apply_add(
    raw: RawOperator,
    input: RawVector,
    output: RawVector,
    request: Request,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe {
        serve(c"CeedOperatorApplyAdd", (raw, input, output, request), |wrapped, operator, active| {
            Ok((!wrapped.try_fused(operator, active, Write::Add)?).then(|| wrapped.stock_apply_add()))
        })
    }
}

/// gen's own bypasses the parts' callbacks. Without one, libCEED applies the parts in turn.
unsafe extern "C-unwind" fn apply_add_composite(
    raw: RawOperator,
    input: RawVector,
    output: RawVector,
    request: Request,
) -> c_int {
    // SAFETY: the arguments are libCEED's.
    unsafe {
        serve(c"CeedOperatorApplyAdd", (raw, input, output, request), |wrapped, composite, active| {
            for part in composite.parts()? {
                if is_fusable(part, active)? {
                    let host = composite.host;
                    return Ok(Some(Next::AskAgain(
                        host.operator_api()?.CeedOperatorApplyAdd,
                        host.slots()?.apply_add_composite,
                        0,
                    )));
                }
            }
            Ok(Some(wrapped.stock_apply_add()))
        })
    }
}

/// gen finds out in its first apply that it cannot serve an operator, and that apply is now ours. With no
/// callbacks for assembly, libCEED turns to gen's fallback, which is ref. `work` gets libCEED's functions
/// to assemble and to update, and stock's callbacks for those if they stay.
///
/// # Safety
/// The operator must be one that we have wrapped.
unsafe fn guard_assembly(
    raw: RawOperator,
    work: impl FnOnce(&'static Host, [AssembleFn; 2], Option<[Callback; 2]>) -> c_int,
) -> c_int {
    let mut next = None;
    // SAFETY: the caller vouches for the operator, and libCEED checks both slots for null.
    let status = unsafe {
        guard(c"CeedOperatorLinearAssembleQFunction", |listener| {
            let (host, wrapped) = (Host::get()?, OPERATORS.get(raw)?);
            *listener = RawCeed(wrapped.ceed as _);
            let (operator, slots) = (Operator::from_raw(host, raw), host.slots()?);
            let gives_way = wrapped.fused.as_ref().map_or(Ok(false), |fused| fused.gen_cannot_assemble(operator))?;
            if gives_way {
                operator.replace_callback(slots.assemble, 0);
                operator.replace_callback(slots.update_assembly, 0);
            }
            let api = host.operator_api()?;
            let ask = [api.CeedOperatorLinearAssembleQFunction, api.CeedOperatorLinearAssembleQFunctionBuildOrUpdate];
            next = Some((host, ask, (!gives_way).then_some([wrapped.assemble, wrapped.update])));
            Ok(())
        })
    };
    next.map_or(status, |(host, ask, stock)| work(host, ask, stock))
}

unsafe extern "C-unwind" fn assemble(
    raw: RawOperator,
    assembled: *mut RawVector,
    restriction: *mut RawRestriction,
    request: Request,
) -> c_int {
    // SAFETY: the arguments are libCEED's, and stock's callback has this type.
    unsafe {
        guard_assembly(raw, |_, [ask_again, _], stock| {
            let own = stock.map(|[assemble, _]| std::mem::transmute::<Callback, AssembleFn>(assemble));
            own.unwrap_or(ask_again)(raw, assembled, restriction, request)
        })
    }
}

/// Multigrid levels share their assembled QFunction, so all but the first come only here.
unsafe extern "C-unwind" fn update(
    raw: RawOperator,
    assembled: RawVector,
    restriction: RawRestriction,
    request: Request,
) -> c_int {
    type Update = unsafe extern "C-unwind" fn(RawOperator, RawVector, RawRestriction, Request) -> c_int;
    // SAFETY: as for `assemble`. libCEED gives new references to the same two objects, and skips null ones.
    unsafe {
        guard_assembly(raw, |host, [_, ask_again], stock| {
            if let Some([_, update]) = stock {
                return std::mem::transmute::<Callback, Update>(update)(raw, assembled, restriction, request);
            }
            let mut same = (RawVector::NULL, RawRestriction::NULL);
            let status = ask_again(raw, &mut same.0, &mut same.1, request);
            same.0.release(host);
            same.1.release(host);
            status
        })
    }
}

unsafe extern "C-unwind" fn destroy(raw: RawOperator) -> c_int {
    // SAFETY: the argument is libCEED's, for this very callback.
    unsafe { call_stock(c"CeedOperatorDestroy", raw, || Ok(OPERATORS.remove(raw)?.destroy)) }
}
