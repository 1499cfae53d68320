//! Whole operators as one kernel: gather, basis, QFunction, transposed basis, scatter. A description goes
//! in, and a launcher comes out. Nothing here knows of libCEED's handles.

mod arguments;
mod clearing;
mod description;
mod launcher;
mod patches;
pub mod plan;
mod port;
mod restriction;
mod schedule;
mod self_check;
mod sums;
mod transpose;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use description::{Description, Field, QFunction, Sums, View};
pub use launcher::{Array, Launcher};
use plan::{Layout, Plan, Problem};
pub use restriction::{Extent, Orientation, Placement, Restriction};
pub use self_check::run as self_check;

use crate::device::{Digest, Limits};
use crate::error::{Error, Result, fusable};
use crate::jit::{Jit, Loaded, Spec};
use crate::process::Global;
use crate::{check, log, qfunction};

/// A few spilled values cost less than a plainer kernel does. Maths functions take some stack of their own.
pub const MOST_LOCAL_BYTES: usize = 128;
/// The driver sets this much aside for every thread that the device can hold, so even the last plan may not pass it.
const MOST_STACK_BYTES: usize = 16 << 10;

/// What applies an operator that is not fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Otherwise {
    /// libCEED's passes round our own bases, which now and then are the faster.
    OurBases,
    /// Something slower, or without the order that was asked for.
    Worse,
}

/// The fastest launcher that the device can run, by rule and never by timing. Any error means that there is none.
pub fn build(description: &Description, otherwise: Otherwise, jit: &Jit) -> Result<Launcher> {
    let ports = port::group(description, jit)?;
    let problem = Problem { description, ports: &ports, limits: jit.device().limits() };
    let (mut layouts, mut failure) = (problem.layouts()?, plan::too_large());
    let must_fuse = otherwise == Otherwise::Worse || description.shares_a_bare_field();
    fusable!(
        must_fuse || !layouts.first().is_some_and(|best| problem.is_faster_unfused(best)),
        "change nothing",
        "its dense matrices are so large that it is faster in separate passes"
    );
    while let Some((layout, plan, kernel)) = take_best(&mut layouts, problem, jit)? {
        fusable!(
            kernel.local_bytes() <= MOST_STACK_BYTES,
            "use smaller arrays in the QFunction",
            "its kernel needs {} bytes of local memory a thread, and the limit is {MOST_STACK_BYTES}",
            kernel.local_bytes()
        );
        let verdict =
            if check::is_wanted(jit) { self_check(description, &layout, &plan.spec.entry(), jit) } else { Ok(()) };
        match verdict {
            Err(Error::Compile(why)) => {
                log::warn(&format!("{why}{}", if layouts.is_empty() { "" } else { "; trying a plainer plan" }));
                failure = Error::Compile(why);
            }
            outcome => return outcome.and_then(|()| Launcher::new(description, &ports, plan, kernel, jit)),
        }
    }
    Err(failure)
}

/// The first layout that spills little, with its kernel. It leaves those after it.
fn take_best(layouts: &mut Vec<Layout>, problem: Problem, jit: &Jit) -> Result<Option<(Layout, Plan, Arc<Loaded>)>> {
    let (Problem { description, ports, .. }, mut tried, mut excess) = (problem, Vec::new(), Vec::new());
    for &layout in &*layouts {
        let plan = problem.plan(&layout)?;
        let kernel = unless_refused(&plan.spec, description, || Launcher::compile(description, ports, &plan, jit))?;
        let (bytes, entry) = (kernel.local_bytes(), plan.spec.entry());
        excess.push(bytes.saturating_sub(problem.spill_allowance(&layout)));
        tried.push((layout, plan, kernel));
        if excess.last() <= Some(&MOST_LOCAL_BYTES) {
            break;
        }
        log::info(&format!("{entry} takes {bytes} bytes of local memory a thread"));
    }
    Ok(first_with_few_spills(&excess).map(|index| {
        layouts.drain(..=index);
        tried.swap_remove(index)
    }))
}

/// If every plan takes much local memory, the least is the QFunction's own arrays, which a plainer plan cannot spare.
fn first_with_few_spills(local_bytes: &[usize]) -> Option<usize> {
    let own = local_bytes.iter().copied().min().filter(|&least| least > MOST_LOCAL_BYTES).unwrap_or(0);
    local_bytes.iter().position(|&bytes| bytes <= own + MOST_LOCAL_BYTES)
}

/// The layouts and kernels that a device with these limits would try, best first. `jit` holds the restrictions.
pub fn candidates(description: &Description, limits: &Limits, jit: &Jit) -> Result<Vec<(Layout, Spec)>> {
    let problem = Problem { description, ports: &port::group(description, jit)?, limits };
    problem.layouts()?.into_iter().map(|layout| Ok((layout, problem.plan(&layout)?.spec))).collect()
}

/// The kernels that may run before and after the fused one.
pub fn small_kernels(description: &Description, jit: &Jit) -> Result<Vec<Spec>> {
    let sums = sums::specs(description, port::group(description, jit)?.iter(), jit)?;
    Ok([sums, vec![patches::spec(0)]].concat())
}

/// A program may make the same operator in every step, so a source that the compiler refuses is tried only once.
fn unless_refused<T>(spec: &Spec, description: &Description, compile: impl FnOnce() -> Result<T>) -> Result<T> {
    static REFUSED: Global<BTreeMap<Digest, Error>> = Global::new(BTreeMap::new());
    let QFunction::Compiled(_) = description.qfunction else { return compile() };
    let source = spec.source();
    if let Some(error) = REFUSED.lock().get(&source.digest()) {
        return Err(error.clone());
    }
    compile().map_err(|error| match error {
        Error::Compile(log) => {
            let error = Error::Compile(format!("it does not compile, and {}: {log}", qfunction::keep(&source, &log)));
            REFUSED.lock().insert(source.digest(), error.clone());
            error
        }
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_gives_way_only_for_its_own_spills() {
        assert_eq!(first_with_few_spills(&[136, 16]), Some(1));
        assert_eq!(first_with_few_spills(&[900, 480, 400]), Some(1));
        assert_eq!(first_with_few_spills(&[]), None);
    }
}
