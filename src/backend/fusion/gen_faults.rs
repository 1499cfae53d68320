//! The operators that stock gen gets wrong or refuses, which matters wherever it is left to do any of their work.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use itertools::Itertools;

use super::describe::Setting;
use crate::backend::resource::Vendor;
use crate::element::{Definition, Mode, Space};
use crate::error::Result;
use crate::host::{Operator, RestrictionKind};
use crate::log;

fn tensor_bases(setting: &Setting) -> Result<Vec<Definition>> {
    let bases = setting.fields.iter().map(|field| field.basis.borrow()).filter(|basis| basis.is_given());
    bases.map(|basis| basis.sizes()).filter_ok(|sizes| sizes.space == Space::Tensor).collect()
}

/// What makes its numbers wrong, with no error.
pub fn silent(setting: &Setting) -> Result<Option<&'static str>> {
    let qfunction = setting.qfunction.borrow();
    for restriction in
        setting.fields.iter().map(|field| field.restriction.borrow()).filter(|restriction| restriction.is_given())
    {
        if matches!(restriction.kind()?, RestrictionKind::Oriented | RestrictionKind::CurlOriented) {
            return Ok(Some("oriented restrictions"));
        }
    }
    if qfunction.fields()?.iter().flatten().any(|(mode, _)| matches!(mode, Mode::Div | Mode::Curl)) {
        return Ok(Some("div and curl"));
    }
    Ok(overruns(setting)?.then_some("3D bases with P_1d > Q_1d"))
}

/// After 0.12, gen sizes a buffer of nodes by `Q_1d`. So do stock shared's bases at points.
fn overruns(setting: &Setting) -> Result<bool> {
    let is_affected = setting.qfunction.borrow().host.has_apply_add();
    Ok(is_affected && tensor_bases(setting)?.iter().any(|basis| basis.dim == 3 && basis.p > basis.q))
}

/// At points, ref assembles by applying the bases, which under gen are stock shared's. So no fallback is right.
pub fn warn_of_assembly_at_points(setting: &Setting, vendor: Vendor) -> Result<()> {
    static WARNED: AtomicBool = AtomicBool::new(false);
    if overruns(setting)? && !WARNED.swap(true, Relaxed) {
        let (stock, right) = (vendor.prefix("gen"), vendor.prefix("shared"));
        log::warn(&format!(
            "at points, libCEED's own {stock} assembles 3D bases with P_1d > Q_1d wrongly, though their fused \
             applies are right: for a diagonal, use {right}"
        ));
    }
    Ok(())
}

/// Whether its own assembly would be wrong, or fail. That builds the apply's kernel first.
pub fn cannot_assemble(setting: &Setting) -> Result<bool> {
    let is_bare_copy = setting.qfunction.borrow().is_identity()?
        && setting.fields.iter().all(|field| !field.basis.borrow().is_given());
    Ok(is_bare_copy || silent(setting)?.is_some() || !tensor_bases(setting)?.iter().map(|basis| basis.q).all_equal())
}

/// With no callbacks for assembly, libCEED turns to gen's fallback, which is ref. The guard on a QFunction's first assembly
/// is not enough: a multigrid level only updates what another level assembled, and at points gen has other callbacks.
pub fn assemble_by_fallback(operator: Operator) -> Result<()> {
    for slot in operator.host.watch_slots()?.assembly.into_iter().flatten() {
        // SAFETY: libCEED checks each of these for null.
        unsafe { operator.replace_callback(slot, 0) };
    }
    Ok(())
}
