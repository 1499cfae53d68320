//! The names that we answer to, with stock's priorities, flags and delegates.

use crate::device::Device;
use crate::device::cuda::{self, Cuda};
use crate::device::hip::{self, Hip};
use crate::error::Result;
use crate::host::Memory;

/// A family of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    /// NVIDIA's
    Cuda,
    /// AMD's
    Hip,
}

impl Vendor {
    /// In the order of their values.
    pub const ALL: [Self; 2] = [Self::Cuda, Self::Hip];

    /// Its name in a resource.
    pub fn name(self) -> &'static str {
        ["cuda", "hip"][self as usize]
    }

    /// The prefix of one of this vendor's backends, such as `ref`.
    pub fn prefix(self, backend: &str) -> String {
        format!("/gpu/{}/{backend}", self.name())
    }

    /// Starts the driver, and checks that it has the device.
    pub fn check_device(self, device_id: Option<u32>) -> Result<()> {
        match self {
            Self::Cuda => cuda::check_device(device_id),
            Self::Hip => hip::check_device(device_id),
        }
    }

    /// Joins the device that ref has just chosen.
    pub fn open(self, device_id: Option<u32>) -> Result<Box<dyn Device>> {
        match self {
            Self::Cuda => Ok(Box::new(Cuda::open(device_id)?)),
            Self::Hip => Ok(Box::new(Hip::open(device_id)?)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Shared,
    Magma,
    MagmaDet,
    /// A name of our own, for the Ceed that owns shared's bases when magma's name is not ours.
    BasisOwner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Gpu(Vendor, Flavor),
    Emulator,
}

impl Resource {
    /// The stock backends that we stand in for.
    pub fn displaced() -> impl Iterator<Item = Self> {
        Vendor::ALL.into_iter().flat_map(|vendor| {
            [Flavor::Shared, Flavor::Magma, Flavor::MagmaDet].map(|flavor| Self::Gpu(vendor, flavor))
        })
    }

    pub fn prefix(self) -> String {
        match self {
            Self::Gpu(vendor, flavor) => vendor.prefix(["shared", "magma", "magma/det", "ferroceed"][flavor as usize]),
            Self::Emulator => "/cpu/self/ferroceed".into(),
        }
    }

    /// Lower wins. Our own names rank below every stock backend, so that no short request picks them.
    pub fn priority(self) -> u32 {
        match self {
            Self::Gpu(_, Flavor::Shared) => 25,
            Self::Gpu(_, Flavor::Magma) => 120,
            Self::Gpu(_, Flavor::MagmaDet) => 125,
            Self::Gpu(_, Flavor::BasisOwner) | Self::Emulator => 1000,
        }
    }

    /// Our bases always are. The flag makes fused operators, and ref's restrictions, keep their order too.
    pub fn is_deterministic(self) -> bool {
        !matches!(self, Self::Gpu(_, Flavor::Magma))
    }

    pub fn vendor(self) -> Option<Vendor> {
        match self {
            Self::Gpu(vendor, _) => Some(vendor),
            Self::Emulator => None,
        }
    }

    /// The backend for all that is not a basis.
    pub fn reference(self) -> String {
        match self {
            Self::Gpu(vendor, _) => vendor.prefix("ref"),
            Self::Emulator => "/cpu/self/ref/serial".into(),
        }
    }

    pub fn memory(self) -> Memory {
        if self == Self::Emulator { Memory::Host } else { Memory::Device }
    }
}
