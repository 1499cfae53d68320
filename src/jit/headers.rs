//! The text of kernels/, embedded so that the library needs no files beside it.

use crate::device::Header;
use crate::process::Lazy;

macro_rules! headers {
    ($($name:literal),* $(,)?) => {
        vec![$(Header::new($name, include_str!(concat!("../../kernels/", $name))).expect("our names are plain")),*]
    };
}

/// Every file that a kernel may include.
pub static HEADERS: Lazy<Vec<Header>> = Lazy::new(|| {
    headers![
        "basis/batch.h",
        "basis/cloud.h",
        "basis/dense_resident.h",
        "basis/dense_small.h",
        "basis/dense_tiled.h",
        "basis/points_deposit.h",
        "basis/points_evaluate.h",
        "basis/points_general.h",
        "basis/repeat.h",
        "basis/rows.h",
        "basis/tensor_fast.h",
        "basis/tensor_general.h",
        "emulator.h",
        "operator/arguments.h",
        "operator/dense.h",
        "operator/fold.h",
        "operator/patch_tables.h",
        "operator/points.h",
        "operator/pointwise.h",
        "operator/sum.h",
        "operator/tensor.h",
        "operator/zero.h",
        "portability.h",
        "stages/box.h",
        "stages/chebyshev.h",
        "stages/clear_ahead.h",
        "stages/contract.h",
        "stages/contract_any.h",
        "stages/contract_planes.h",
        "stages/deposit.h",
        "stages/evaluate.h",
        "stages/gather.h",
        "stages/index.h",
        "stages/kronecker_port.h",
        "stages/late_gather.h",
        "stages/list.h",
        "stages/load.h",
        "stages/matrix.h",
        "stages/multiply_resident.h",
        "stages/multiply_rows.h",
        "stages/multiply_tiled.h",
        "stages/patch.h",
        "stages/plain_port.h",
        "stages/points_port.h",
        "stages/qfunction.h",
        "stages/restriction.h",
        "stages/scatter.h",
        "stages/seam.h",
        "stages/shared.h",
        "stages/store.h",
        "stages/sum_factorization.h",
        "stages/tensor_port.h",
        "stages/unit_port.h",
        "stages/units.h",
    ]
});
