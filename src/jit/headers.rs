//! The text of kernels/, embedded so that the library needs no files beside it.

use crate::device::Header;

macro_rules! headers {
    ($($name:literal),* $(,)?) => {
        &[$(Header { name: $name, text: include_str!(concat!("../../kernels/", $name)) }),*]
    };
}

/// Every file that a kernel may include.
pub static HEADERS: &[Header] = headers![
    "batch.h",
    "emulator.h",
    "matrix.h",
    "portability.h",
    "repeat.h",
    "dense/items.h",
    "dense/resident.h",
    "dense/small.h",
    "dense/tiled.h",
    "dense/units.h",
    "points/cloud.h",
    "points/deposit.h",
    "points/evaluate.h",
    "points/general.h",
    "tensor/box.h",
    "tensor/contract.h",
    "tensor/fast.h",
    "tensor/general.h",
];
