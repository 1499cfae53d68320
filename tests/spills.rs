//! Which fused kernel a device keeps, when its compiler spills registers.

mod common;

use std::sync::{Arc, Mutex};

use common::operators::{Meshes, operator_of_row};
use ferroceed::device::emulator::{Emulator, Order};
use ferroceed::device::{Address, Block, Buffer, Compiler, Device, Kernel, Limits, MirroredBuffer};
use ferroceed::error::Result;
use ferroceed::jit::Jit;
use ferroceed::operator::{self, Otherwise, Sums};
use ferroceed::precision::Precision;
use ferroceed::qfunction::Dialect;

/// The emulator, except that the first fused kernel spills.
struct Spilling {
    emulator: Emulator,
    bytes: usize,
    fused: Arc<Mutex<Vec<String>>>,
}

struct Spilled(Box<dyn Kernel>, usize);

impl Device for Spilling {
    fn load(&self, code: &[u8], entry: &str, block: Block) -> Result<Box<dyn Kernel>> {
        let (mut fused, is_fused) = (self.fused.lock().unwrap(), entry.starts_with("ferroceed_Operator"));
        let bytes = if is_fused && fused.is_empty() { self.bytes } else { 0 };
        fused.extend(is_fused.then(|| entry.to_owned()));
        Ok(Box::new(Spilled(self.emulator.load(code, entry, block)?, bytes)))
    }

    fn name(&self) -> String {
        self.emulator.name()
    }

    fn limits(&self) -> &Limits {
        self.emulator.limits()
    }

    fn is_proven(&self) -> bool {
        true
    }

    fn compiler(&self) -> Result<Arc<dyn Compiler>> {
        self.emulator.compiler()
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>> {
        self.emulator.allocate(bytes)
    }

    fn upload(&self, contents: &[u8]) -> Result<Box<dyn Buffer>> {
        self.emulator.upload(contents)
    }

    unsafe fn download(&self, from: Address, into: &mut [u8]) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.emulator.download(from, into) }
    }

    fn mirrored(&self, length: usize) -> Result<Box<dyn MirroredBuffer>> {
        self.emulator.mirrored(length)
    }
}

impl Kernel for Spilled {
    fn local_bytes(&self) -> usize {
        self.1
    }

    fn resident_blocks(&self) -> usize {
        self.0.resident_blocks()
    }

    unsafe fn launch(&self, blocks: u32, shared_bytes: usize, args: &[u8]) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.0.launch(blocks, shared_bytes, args) }
    }
}

/// The fused kernels that were loaded. The last is kept.
fn tried(row: &str, bytes: usize) -> Vec<String> {
    let (limits, fused) = (Limits::nvidia(90, 2), Arc::<Mutex<Vec<_>>>::default());
    let mut meshes = Meshes::new(limits.clone(), Order::Forward);
    let emulator = Emulator::new(limits, Order::Forward);
    meshes.jit = Jit::new(Box::new(Spilling { emulator, bytes, fused: fused.clone() }));
    let mut description = operator_of_row(row, &mut meshes, Sums::Atomic, Dialect::Cuda, Precision::Double);
    description.qfunction = operator::QFunction::Mix;
    operator::build(&description, Otherwise::Worse, &meshes.jit).unwrap();
    fused.lock().unwrap().clone()
}

/// NVRTC 13 spills this much for Palace's hexahedra of degree 6.
const BYTES: usize = 160;

#[test]
fn factors_that_spill_a_little_still_beat_whole_matrices() {
    let tried = tried("nedelec-maxwell,3,882,343,1,,apply,,curve", BYTES);
    assert!(tried.len() == 1 && tried[0].ends_with("_factored"), "{tried:?}");
}

#[test]
fn other_kernels_give_way() {
    assert_eq!(tried("poisson,3,3,4,1,,apply,,rows", BYTES).len(), 2);
    let tried = tried("nedelec-maxwell,3,54,27,1,,apply,,curve", 2 * BYTES);
    assert!(tried.len() == 2 && tried[1].starts_with("ferroceed_OperatorDense"), "{tried:?}");
}
