//! The arguments of a fused kernel. They mirror kernels/operator/arguments.h.

use bytemuck::{Pod, Zeroable};

use super::clearing::ClearingArguments;
use super::port::Access;
use super::restriction::{Orientation, Placement};
use crate::device::Address;

/// How the QFunction is called.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Call {
    pub context: Address,
    pub host_function: Address,
    pub host_status: Address,
}

/// What comes before the links.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Head {
    pub call: Call,
    pub num_elem: u64,
    pub lookahead: u64,
    pub schedule: Address,
    pub clearing: ClearingArguments,
}

/// A port's run-time half.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Link {
    pub vector: Address,
    pub offsets: Address,
    pub orientations: Address,
    pub table: Address,
    pub patches: Address,
    pub strides: [u64; 3],
    pub adds: u64,
}

impl Link {
    /// With no vector or table yet.
    pub fn new(access: &Access) -> Self {
        let offsets = match access.placement {
            Placement::Strided(_) => 0,
            Placement::Offsets(offsets, _) | Placement::Points(offsets) => offsets,
        };
        let orientations = match access.orientation {
            Orientation::None => 0,
            Orientation::Signs(address)
            | Orientation::Tridiagonal(address)
            | Orientation::UnsignedTridiagonal(address) => address,
        };
        Self { offsets, orientations, strides: access.strides().map(|stride| stride as u64), ..Self::default() }
    }
}
