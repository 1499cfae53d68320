//! Callbacks that we put round those of a stock Ceed, ref or gen, to see what it creates.

use std::ffi::{c_int, c_void};

use super::guard::guard;
use super::operators::{self, Kind};
use super::side_table::SideTable;
use super::stock::{call_stock, callback};
use crate::backend::fusion::{Fuser, qfunctions};
use crate::error::Result;
use crate::host::{Callback, Ceed, Host, Operator, QFunction, RawCeed, RawOperator, RawQFunction};

struct Wrapped {
    fuser: Fuser,
    /// Stock's callbacks: those for operators, in the order of [`Kind`], and the others.
    create_operator: [Callback; 3],
    create_qfunction: Callback,
    destroy: Callback,
}

/// A QFunction's stock callbacks.
struct Watched {
    set_kernel: [Callback; 2],
    destroy: Callback,
}

static CEEDS: SideTable<Wrapped> = SideTable::new();
static QFUNCTIONS: SideTable<Watched> = SideTable::new();

/// Makes a stock Ceed's operators from now on ours to apply.
pub fn wrap(ceed: Ceed, fuser: Fuser) -> Result<()> {
    let slots = ceed.host.slots()?;
    // What stock leaves to a delegate stays so.
    let replace = |slot, is_wanted: bool, ours| match ceed.callback(slot) {
        // SAFETY: each callback has the type of the one that it replaces.
        stock if stock != 0 && is_wanted => unsafe { ceed.replace_callback(slot, ours) },
        stock => stock,
    };
    let wrapped = Wrapped {
        create_operator: [
            replace(slots.create_operator, true, callback!(create_operator::<0>)),
            slots.create_operator_at_points.map_or(0, |slot| replace(slot, true, callback!(create_operator::<1>))),
            replace(slots.create_composite, fuser.is_under_gen(), callback!(create_operator::<2>)),
        ],
        create_qfunction: replace(slots.create_qfunction, fuser.compiles_sources(), callback!(create_qfunction)),
        // SAFETY: the callback has `Destroy`'s type.
        destroy: unsafe { ceed.replace_callback(slots.destroy_ceed, callback!(destroy_ceed)) },
        fuser,
    };
    CEEDS.insert(ceed.raw(), wrapped);
    Ok(())
}

pub fn is_wrapped(ceed: Ceed) -> bool {
    CEEDS.find(ceed.raw()).is_some()
}

unsafe extern "C-unwind" fn destroy_ceed(raw: RawCeed) -> c_int {
    // SAFETY: the argument is libCEED's, for this very callback.
    unsafe { call_stock(c"CeedDestroy", raw, || Ok(CEEDS.remove(raw)?.destroy)) }
}

unsafe extern "C-unwind" fn create_operator<const KIND: usize>(raw: RawOperator) -> c_int {
    // SAFETY: the operator is new, and keeps its Ceed alive.
    unsafe {
        let wrapped = || CEEDS.get(Operator::from_raw(Host::get()?, raw).ceed()?.borrow().raw());
        match call_stock(c"CeedOperatorCreate", raw, || Ok(wrapped()?.create_operator[KIND])) {
            0 => guard(c"CeedOperatorCreate", |_| {
                operators::wrap(Operator::from_raw(Host::get()?, raw), Kind::ALL[KIND], &wrapped()?.fuser)
            }),
            failure => failure,
        }
    }
}

unsafe extern "C-unwind" fn create_qfunction(raw: RawQFunction) -> c_int {
    // SAFETY: the QFunction is new, and keeps its Ceed alive.
    unsafe {
        let handle = || Ok(QFunction::from_raw(Host::get()?, raw));
        match call_stock(c"CeedQFunctionCreate", raw, || {
            Ok(CEEDS.get(handle()?.ceed()?.borrow().raw())?.create_qfunction)
        }) {
            0 => guard(c"CeedQFunctionCreate", |_| watch(handle()?)),
            failure => failure,
        }
    }
}

fn watch(qfunction: QFunction) -> Result<()> {
    let slots = qfunction.host.slots()?;
    qfunctions::note_created(qfunction)?;
    // SAFETY: each callback has the type that libCEED expects there.
    let watched = unsafe {
        let ours = [callback!(set_kernel::<0>), callback!(set_kernel::<1>)];
        let replace = |vendor: usize| match qfunction.callback(slots.set_kernel[vendor]) {
            0 => 0,
            _ => qfunction.replace_callback(slots.set_kernel[vendor], ours[vendor]),
        };
        Watched {
            set_kernel: [0, 1].map(replace),
            destroy: qfunction.replace_callback(slots.destroy_qfunction, callback!(destroy_qfunction)),
        }
    };
    QFUNCTIONS.insert(qfunction.raw(), watched);
    Ok(())
}

unsafe extern "C-unwind" fn set_kernel<const VENDOR: usize>(raw: RawQFunction, kernel: *mut c_void) -> c_int {
    type SetKernel = Option<unsafe extern "C-unwind" fn(RawQFunction, *mut c_void) -> c_int>;
    let mut stock = 0;
    // SAFETY: the arguments are libCEED's, for this very callback.
    unsafe {
        let status = guard(c"CeedQFunctionSetUserFunction", |_| {
            qfunctions::note_own_kernel(QFunction::from_raw(Host::get()?, raw));
            stock = QFUNCTIONS.get(raw)?.set_kernel[VENDOR];
            Ok(())
        });
        std::mem::transmute::<Callback, SetKernel>(stock).map_or(status, |set| set(raw, kernel))
    }
}

unsafe extern "C-unwind" fn destroy_qfunction(raw: RawQFunction) -> c_int {
    // SAFETY: the argument is libCEED's, for this very callback.
    unsafe {
        call_stock(c"CeedQFunctionDestroy", raw, || {
            qfunctions::note_destroyed(QFunction::from_raw(Host::get()?, raw));
            Ok(QFUNCTIONS.remove(raw)?.destroy)
        })
    }
}
