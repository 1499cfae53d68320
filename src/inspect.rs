//! What the `ferroceed` command asks of this process: its libCEED, its devices and its settings. No C
//! function leads here, so the linker leaves all of it out of libferroceed.so.

use std::path::PathBuf;

pub use crate::backend::Vendor;
use crate::backend::{self, Resource};
use crate::device::emulator::{Emulator, Order};
use crate::device::{Device, Limits, cuda, hip};
use crate::error::Result;
use crate::host::{Age, GenBackend, Host, Located};
use crate::library::owner;
pub use crate::library::{Library, address};
/// Text that marks a program which links ferroceed statically.
pub use crate::loading::entries::STOCK_STAYS as LANDMARK;
use crate::loading::registry;
pub use crate::log::warn;
pub use crate::mpi::rank;
use crate::precision::Precision;
pub use crate::report::{format, literal, settings, text};
pub use crate::settings::{cache_folder, is_disabled};

/// The libCEED in this process.
pub struct HostFacts {
    /// The file that holds it.
    pub path: PathBuf,
    /// Its own account of its version.
    pub version: String,
    /// Whether our tests run on this version. Any other has just passed the self-test.
    pub is_tested: bool,
    /// Whether it is newer than any that they run on.
    pub is_newer: bool,
    /// Its `CeedScalar`.
    pub precision: Precision,
    /// Whether it has `ApplyAdd`, and applies many elements at points in one call.
    pub has_apply_add: bool,
    /// Whether its getters add a reference.
    pub counts_references: bool,
    /// Whether its gen backends look at who owns a basis.
    pub gen_checks_bases: bool,
    /// The GPUs that it was built for.
    pub vendors: Vec<Vendor>,
}

/// Fails if libCEED is not loaded, or is one whose backends we would leave in place.
pub fn host() -> Result<HostFacts> {
    let host = Host::get()?;
    host.passes_self_test()?;
    let vendors: Vec<_> =
        Vendor::ALL.into_iter().filter(|&vendor| registry::is_built_for(vendor) == Ok(true)).collect();
    vendors.iter().try_for_each(|&vendor| backend::check_vendor(host, vendor))?;
    Ok(HostFacts {
        path: Located::get()?.address("CeedDestroy").and_then(|address| owner(address)).unwrap_or_default(),
        version: host.version().to_string(),
        is_tested: host.version().is_tested(),
        is_newer: host.version().age() == Age::Newer,
        precision: host.precision,
        has_apply_add: host.has_apply_add(),
        counts_references: host.counts_references()?,
        gen_checks_bases: host.gen_backend == GenBackend::ChecksResource,
        vendors,
    })
}

/// The resources that we take from a libCEED with these vendors, those whose operators we fuse, and the one that we add.
pub fn resources(vendors: &[Vendor]) -> Vec<String> {
    let is_built = |resource: &Resource| matches!(resource, Resource::Gpu(vendor, _) if vendors.contains(vendor));
    let (taken, fused) = (Resource::displaced().filter(is_built), vendors.iter().map(|vendor| vendor.prefix("gen")));
    taken.map(Resource::prefix).chain(fused).chain([Resource::Emulator.prefix()]).collect()
}

/// What a run would warn of, whatever it did.
pub fn mistakes() -> Vec<String> {
    [crate::settings::mistakes(), settings::mistakes()].concat()
}

/// Whether the user's settings let operators be fused.
pub fn fuses() -> bool {
    crate::settings::operators() != crate::settings::Operators::Off
}

/// One vendor's part of the machine.
pub struct Inventory {
    /// The driver's library, if the loader finds it.
    pub driver: Option<String>,
    /// The devices, in the order of their ids.
    pub devices: Result<Vec<String>>,
    /// The compiler for each device. With none, as on a login node, it is that for a common one.
    pub compilers: Vec<Result<String>>,
}

/// Starts the vendor's driver, which may crash or hang.
pub fn inventory(vendor: Vendor) -> Inventory {
    fn gather<T>(
        driver: Option<String>,
        devices: Result<Vec<T>>,
        common: T,
        name: impl Fn(&T) -> String,
        compiler: impl Fn(&T) -> Result<String>,
    ) -> Inventory {
        let compilers = match devices.as_deref() {
            Ok([]) | Err(_) => vec![compiler(&common)],
            Ok(devices) => devices.iter().map(compiler).collect(),
        };
        Inventory { driver, devices: devices.map(|devices| devices.iter().map(name).collect()), compilers }
    }
    match vendor {
        Vendor::Cuda => gather(
            cuda::inventory::driver(),
            cuda::inventory::devices(),
            (String::new(), 80),
            |(name, architecture)| format!("{name} (sm_{architecture})"),
            |&(_, architecture)| cuda::inventory::compiler(architecture),
        ),
        Vendor::Hip => gather(
            hip::inventory::driver(),
            hip::inventory::devices(),
            ("gfx90a".into(), 64),
            |(target, _)| target.clone(),
            |(target, warp_size)| hip::inventory::compiler(target, *warp_size),
        ),
    }
}

/// The identity of the emulator's C++ compiler.
pub fn emulator_compiler() -> Result<String> {
    Ok(Emulator::new(Limits::nvidia(90, 1), Order::Forward).compiler()?.identity().into())
}
