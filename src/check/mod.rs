//! On a device where our tests have never run, a kernel must first give the CPU's answer on a small
//! batch of its own. One that does not gives way to the portable kernel, and that to a stock backend.

mod cloud;
mod quadrature;
mod reference;
mod trial;

pub use cloud::{Field, basis_functions, check as at_points};
pub use quadrature::{apply_to_item, check as at_quadrature_points};
pub use reference::Bounded;
pub use trial::Trial;

use crate::error::{Error, Result};
use crate::jit::{self, Jit, Spec};
use crate::{log, settings};

/// Whether this device's kernels check themselves.
pub fn is_wanted(jit: &Jit) -> bool {
    settings::self_check().unwrap_or(!jit.device().is_proven())
}

/// Runs `check` for the kernel `name`, unless `spec` has passed it for this case. A wrong result is [`Error::Compile`].
pub fn once(jit: &Jit, spec: &Spec, case: &str, name: &str, check: impl FnOnce() -> Result<bool>) -> Result<()> {
    if jit.has_passed(spec, case) {
        return Ok(());
    }
    let is_proof = jit::uncounted(check).map_err(|error| match error {
        Error::Compile(why) => Error::Compile(format!("{name} failed its self-check: {why}")),
        other => other,
    })?;
    if is_proof {
        jit.note_pass(spec, case);
    }
    log::info(&format!("{name} passed its self-check"));
    Ok(())
}

/// Builds `best`, and checks it if the device calls for that. `portable` is planned only when needed.
/// `case` names the shape: a general kernel serves many, and a pass on one says little about another.
///
/// With no sound kernel the error is [`Error::Compile`], as if none could be built. Any other error,
/// such as a lack of memory, says nothing about the kernel, and the next call tries it again.
pub fn first_sound<Plan, Launcher>(
    jit: &Jit,
    case: &str,
    best: Plan,
    portable: impl FnOnce() -> Result<Option<Plan>>,
    spec: impl Fn(&Plan) -> Spec,
    build: impl Fn(Plan) -> Result<Launcher>,
    check: impl Fn(&Launcher) -> Result<bool>,
) -> Result<Launcher> {
    if !is_wanted(jit) {
        return build(best);
    }
    let judge =
        |launcher: Launcher, spec: &Spec| once(jit, spec, case, &spec.entry(), || check(&launcher)).map(|()| launcher);

    let best_spec = spec(&best);
    let why = match judge(build(best)?, &best_spec) {
        Err(Error::Compile(why)) => why,
        outcome => return outcome,
    };
    let Some(portable) = portable()?.filter(|plan| spec(plan).text() != best_spec.text()) else {
        return Err(Error::Compile(why));
    };
    log::warn(&format!("{why}; trying the slower, portable kernel"));
    let portable_spec = spec(&portable);
    judge(build(portable)?, &portable_spec)
}
