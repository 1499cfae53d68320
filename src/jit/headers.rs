//! The text of kernels/, embedded so that the library needs no files beside it.

use once_cell::sync::Lazy;

use crate::device::Header;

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
        "portability.h",
        "stages/box.h",
        "stages/chebyshev.h",
        "stages/contract.h",
        "stages/contract_any.h",
        "stages/deposit.h",
        "stages/evaluate.h",
        "stages/index.h",
        "stages/load.h",
        "stages/matrix.h",
        "stages/multiply_resident.h",
        "stages/multiply_rows.h",
        "stages/multiply_tiled.h",
        "stages/shared.h",
        "stages/store.h",
        "stages/sum_factorization.h",
        "stages/units.h",
    ]
});
