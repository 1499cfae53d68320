//! The same for fused operators. A barrier that is taken out also shows that the emulator finds races in them.

use ferroceed::device::Limits;
use ferroceed::device::emulator::Order;
use ferroceed::error::{Error, Result};
use ferroceed::operator::{self, Description, Orientation, QFunction, Sums};
use ferroceed::precision::Precision;
use ferroceed::qfunction::Dialect;

use crate::common::operators::{Meshes, operator_of_row};
use crate::{Fault, MFMA_LAYOUT, faulty_jit};

const TENSOR: &str = "poisson,3,4,5,1,,apply,,rows";
const DENSE: &str = "maxwell,3,20,14,1,,apply,,curve";
const PATCHES: &str = "tet-elastic,3,10,4,3,,apply,,curve";
const POINTS: &str = "mpm,3,2,2,3,8,apply,,first-met";

/// The family of the kernel that would serve the operator.
fn build(row: &str, is_proven: bool, faults: &[Fault]) -> Result<String> {
    let mut meshes = Meshes::new(Limits::model("gfx90a", 2).unwrap(), Order::Forward);
    let mut description = operator_of_row(row, &mut meshes, Sums::Ordered, Dialect::Hip, Precision::Double);
    // There is no function behind it, so a check that called it would crash.
    description.qfunction = QFunction::Host;
    let (jit, record) = faulty_jit(is_proven, faults);
    operator::build(&description, operator::Otherwise::Worse, &jit)?;
    Ok(record.lock().loaded.iter().rfind(|family| family.starts_with("Operator")).unwrap().clone())
}

fn assert_refused(row: &str, fault: Fault) {
    let error = build(row, false, &[fault]).unwrap_err();
    assert!(matches!(&error, Error::Compile(why) if why.contains("failed its self-check")), "{error}");
}

/// In the best kernel, whose name must end so.
fn assert_fault_is_found(description: &Description, meshes: &Meshes, ending: &str, fault: Fault) {
    let (layout, spec) =
        operator::candidates(description, meshes.jit.device().limits(), &meshes.jit).unwrap().remove(0);
    let check =
        |faults: &[Fault]| operator::self_check(description, &layout, &spec.entry(), &faulty_jit(false, faults).0);
    assert!(spec.entry().ends_with(ending) && check(&[]).is_ok(), "{}", spec.entry());
    assert!(matches!(check(&[fault]), Err(Error::Compile(_))));
}

#[test]
fn sound_kernels_pass() {
    for (row, family) in [(TENSOR, "Tensor"), (DENSE, "Dense"), (PATCHES, "Dense"), (POINTS, "Points")] {
        assert_eq!(build(row, false, &[]).unwrap(), format!("Operator{family}"));
    }
}

#[test]
fn a_wrong_mfma_layout_gives_way_to_plain_arithmetic() {
    assert_eq!(build(DENSE, true, &[MFMA_LAYOUT]).unwrap(), "OperatorDense");
    assert_eq!(build(DENSE, false, &[MFMA_LAYOUT]).unwrap(), "OperatorTensor");
}

#[test]
fn one_missing_barrier_is_found() {
    assert_refused(TENSOR, ("barrier();\n      contract<Ports, DONE + 1>", "contract<Ports, DONE + 1>"));
    assert_refused(POINTS, ("if constexpr (Outputs::COUNT > 0) barrier();", ""));
    for (row, barrier) in [
        (DENSE, ("barrier();\n        Outputs::each", "Outputs::each")),
        (PATCHES, ("if constexpr (Outputs::COUNT > 0) barrier();\n    Outputs::each", "Outputs::each")),
    ] {
        assert_eq!(build(row, false, &[barrier]).unwrap(), "OperatorTensor");
    }
}

#[test]
fn a_patch_that_drops_terms_gives_way() {
    assert_eq!(build(PATCHES, false, &[("term += GROUP", "term += 1000")]).unwrap(), "OperatorTensor");
}

#[test]
fn a_patch_that_sums_before_it_has_sorted_is_found() {
    let mut meshes = Meshes::new(Limits::model("gfx90a", 2).unwrap(), Order::Forward);
    let mut description = operator_of_row(TENSOR, &mut meshes, Sums::Ordered, Dialect::Hip, Precision::Double);
    description.outputs[0].view.as_mut().unwrap().restriction = meshes.offsets(64, 1, true, 8, |_| Orientation::None);
    assert_fault_is_found(&description, &meshes, "_patches", ("barrier();\n    sum_nodes", "sum_nodes"));
}

#[test]
fn a_wrong_ordered_sum_is_found() {
    assert_refused(
        TENSOR,
        ("first += GROUP) add_group(args, first, end,", "first += GROUP) add_group(args, first, end - 1,"),
    );
}

#[test]
fn a_wrong_seam_is_found() {
    let mut meshes = Meshes::new(Limits::model("gfx90a", 2).unwrap(), Order::Forward);
    let row = "mass,3,3,4,1,,apply,,rows";
    let description = operator_of_row(row, &mut meshes, Sums::Atomic, Dialect::Hip, Precision::Double);
    assert_fault_is_found(&description, &meshes, "_seams", ("if (step > 0) value +=", "if (step > 0) value -="));
}
