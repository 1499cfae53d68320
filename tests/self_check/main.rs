//! The self-check, on an emulator that claims to be untried and compiles kernels with real faults in them.

#[path = "../common/mod.rs"]
mod common;
mod operators;

use std::sync::Arc;

use common::{lagrange_basis, random_basis, random_values};
use fastrand::Rng;
use ferroceed::basis::Basis;
use ferroceed::device::emulator::{Emulator, Order};
use ferroceed::device::{
    Address, Block, Buffer, Compiled, Compiler, Device, Header, Kernel, Limits, MirroredBuffer, Source,
};
use ferroceed::element::{Definition, Direction, Mode, Space};
use ferroceed::error::{Error, Result};
use ferroceed::jit::Jit;
use ferroceed::precision::Precision;
use parking_lot::Mutex;

/// Text in kernels/, and what it is replaced with.
type Fault = (&'static str, &'static str);

/// The layout of the FP32 instruction, which is the likeliest mistake to make with the FP64 one.
const MFMA_LAYOUT: Fault = ("{lane / 16 + 4 * i, lane % 16}", "{lane / 16 * 4 + i, lane % 16}");
const SCALAR_PRODUCT: Fault = ("c[0] += a[0] * b[0];", "c[0] += float(a[0]) * b[0];");
const NO_BARRIER: Fault = ("inline void barrier() { wait(Stop::Barrier); }", "inline void barrier() {}");
const LINE_READ: Fault = ("values[i] = start[i * STRIDE];", "values[i] = start[(LENGTH - 1 - i) * STRIDE];");
const SHUFFLE: Fault = ("^ mask]", "^ (mask & 3)]");
const OVERRUN: Fault = ("lesser<Index>(wanted, num_items - first)", "lesser<Index>(wanted, num_items - first + 1)");

struct Faulty {
    emulator: Emulator,
    is_proven: bool,
    faults: Vec<Fault>,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
struct Record {
    /// The family of each kernel.
    loaded: Vec<String>,
    /// Only the self-check downloads.
    downloads: usize,
    /// A call that fails once, and its error.
    failure: Option<(&'static str, Error)>,
}

impl Record {
    fn call(&mut self, name: &str) -> Result<()> {
        self.failure.take_if(|(call, _)| *call == name).map_or(Ok(()), |(_, error)| Err(error))
    }
}

struct FaultyKernel(Box<dyn Kernel>, Arc<Mutex<Record>>);

impl Kernel for FaultyKernel {
    fn resident_blocks(&self) -> usize {
        self.0.resident_blocks()
    }

    unsafe fn launch(&self, blocks: u32, shared_bytes: usize, args: &[u8]) -> Result<()> {
        self.1.lock().call("launch")?;
        // SAFETY: the contract is the same.
        unsafe { self.0.launch(blocks, shared_bytes, args) }
    }
}

/// An emulated gfx90a.
fn faulty_jit(is_proven: bool, faults: &[Fault]) -> (Arc<Jit>, Arc<Mutex<Record>>) {
    let emulator = Emulator::new(Limits::model("gfx90a", 2).unwrap(), Order::Shuffle);
    let record = Arc::<Mutex<_>>::default();
    let device = Faulty { emulator, is_proven, faults: faults.into(), record: record.clone() };
    (Arc::new(Jit::new(Box::new(device))), record)
}

impl Device for Faulty {
    fn name(&self) -> String {
        "a faulty emulator".into()
    }

    fn limits(&self) -> &Limits {
        self.emulator.limits()
    }

    fn is_proven(&self) -> bool {
        self.is_proven
    }

    fn compiler(&self) -> Result<Arc<dyn Compiler>> {
        let (sound, faults) = (self.emulator.compiler()?, self.faults.clone());
        Ok(Arc::new(FaultyCompiler { identity: format!("{} {faults:?}", sound.identity()), sound, faults }))
    }

    fn load(&self, code: &[u8], entry: &str, block: Block) -> Result<Box<dyn Kernel>> {
        self.record.lock().loaded.push(entry.split('_').nth(1).unwrap().into());
        Ok(Box::new(FaultyKernel(self.emulator.load(code, entry, block)?, self.record.clone())))
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>> {
        self.emulator.allocate(bytes)
    }

    fn upload(&self, contents: &[u8]) -> Result<Box<dyn Buffer>> {
        self.record.lock().call("upload")?;
        self.emulator.upload(contents)
    }

    unsafe fn download(&self, from: Address, into: &mut [u8]) -> Result<()> {
        self.record.lock().call("download")?;
        self.record.lock().downloads += 1;
        // SAFETY: the contract is the same.
        unsafe { self.emulator.download(from, into) }
    }

    fn mirrored(&self, length: usize) -> Result<Box<dyn MirroredBuffer>> {
        self.emulator.mirrored(length)
    }
}

struct FaultyCompiler {
    sound: Arc<dyn Compiler>,
    faults: Vec<Fault>,
    identity: String,
}

impl Compiler for FaultyCompiler {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, source: &Source) -> Result<Compiled> {
        let headers = &source.headers;
        for (right, _) in &self.faults {
            assert!(headers.iter().any(|header| header.text().contains(right)), "kernels/ no longer has `{right}`");
        }
        let spoil = |header: &Header| {
            let text =
                self.faults.iter().fold(header.text().to_owned(), |text, (right, wrong)| text.replace(right, wrong));
            Header::new(header.name(), text).unwrap()
        };
        self.sound.compile(&Source { headers: headers.iter().map(spoil).collect(), ..source.clone() })
    }
}

#[derive(Clone)]
struct Request {
    basis: Definition,
    mode: Mode,
    direction: Direction,
    counts: Option<Vec<i32>>,
}

impl Request {
    fn new(basis: Definition, mode: Mode, direction: Direction) -> Self {
        Self { basis, mode, direction, counts: None }
    }

    fn at_points(self) -> Self {
        Self { counts: Some(vec![300, 0, 17]), ..self }
    }

    /// The result on an emulated gfx90a, and the families of the kernels that it loaded.
    fn run(&self, is_proven: bool, faults: &[Fault]) -> (Result<Vec<f64>>, Vec<String>) {
        let (jit, record) = faulty_jit(is_proven, faults);
        let result = self.apply(&Basis::new(self.basis.clone(), jit));
        (result, record.lock().loaded.clone())
    }

    fn apply(&self, basis: &Basis) -> Result<Vec<f64>> {
        let (precision, mut random) = (basis.precision(), Rng::with_seed(1));
        let mut array = |length| precision.encode(&random_values(&mut random, precision, length));
        let mut output;
        if let Some(counts) = &self.counts {
            let apply = basis.apply_at_points(counts, self.mode, self.direction)?;
            let (x, input) = (array(apply.x_length), array(apply.input_length));
            output = array(apply.output_length);
            // SAFETY: the arrays have the lengths asked for.
            unsafe { apply.launch(x.as_ptr() as u64, input.as_ptr() as u64, output.as_mut_ptr() as u64) }?;
        } else {
            let apply = basis.apply(37, self.mode, self.direction)?;
            let input = array(apply.input_length);
            output = array(apply.output_length);
            // SAFETY: as above.
            unsafe { apply.launch(input.as_ptr() as u64, output.as_mut_ptr() as u64) }?;
        }
        Ok(precision.decode(&output))
    }

    /// The fault spoils the answer when unchecked. Checked, the portable kernel gives the right one.
    fn assert_recovers(&self, fault: Fault, portable: &str) {
        let right = self.run(true, &[]).0.unwrap();
        let scale = right.iter().fold(0.0, |scale: f64, value| scale.max(value.abs()));
        let is_right = |found: Vec<f64>| found.iter().zip(&right).all(|(a, b)| (a - b).abs() <= 1e-13 * scale);
        assert!(!is_right(self.run(true, &[fault]).0.unwrap()), "the fault does no harm");

        let (result, loaded) = self.run(false, &[fault]);
        assert!(is_right(result.unwrap()));
        assert_eq!(loaded[1..], [portable]);
    }

    /// The error is the one that sends a basis to the stock backend.
    fn assert_refused(&self, faults: &[Fault], named: &str) {
        let error = self.run(false, faults).0.unwrap_err();
        assert!(matches!(&error, Error::Compile(why) if why.contains(named)), "{error}");
    }
}

fn dense(space: Space, precision: Precision, p: usize, q: usize) -> Definition {
    random_basis(&mut Rng::with_seed(2), Definition::new(space, precision, 3, 2, p, q).unwrap())
}

fn hexahedron() -> Definition {
    lagrange_basis(Precision::Double, 3, 2, 3, 4)
}

#[test]
fn sound_kernels_pass() {
    use {Direction::*, Precision::*};
    let mut with_nan = hexahedron();
    with_nan.q_weight.as_mut().unwrap()[1] = f64::NAN;
    let requests = [
        Request::new(hexahedron(), Mode::Weight, Forward),
        Request::new(with_nan, Mode::Weight, Forward),
        Request::new(hexahedron(), Mode::None, TransposeAdd),
        Request::new(lagrange_basis(Single, 2, 1, 17, 18), Mode::Grad, TransposeAdd),
        Request::new(lagrange_basis(Double, 1, 1, 30, 30), Mode::Grad, Forward),
        Request::new(lagrange_basis(Double, 4, 1, 3, 2), Mode::Grad, Forward),
        Request::new(dense(Space::Hcurl, Double, 20, 14), Mode::Curl, TransposeAdd),
        Request::new(dense(Space::Hdiv, Single, 150, 90), Mode::Interp, Transpose),
        Request::new(lagrange_basis(Double, 1, 1, 20, 20), Mode::Grad, Forward).at_points(),
        Request::new(lagrange_basis(Single, 2, 5, 9, 10), Mode::Grad, TransposeAdd).at_points(),
    ];
    for request in requests {
        let (result, loaded) = request.run(false, &[]);
        assert_eq!((result.err(), loaded.len()), (None, 1), "{loaded:?}");
    }
}

#[test]
fn a_wrong_mfma_layout_gives_way_to_plain_arithmetic() {
    Request::new(dense(Space::H1, Precision::Double, 20, 24), Mode::Grad, Direction::Forward)
        .assert_recovers(MFMA_LAYOUT, "DenseTiled");
}

#[test]
fn a_wrong_tensor_kernel_gives_way_to_the_general_one() {
    Request::new(hexahedron(), Mode::Grad, Direction::TransposeAdd).assert_recovers(LINE_READ, "TensorGeneral");
}

#[test]
fn wrong_kernels_at_points_give_way_to_the_general_one() {
    Request::new(hexahedron(), Mode::Grad, Direction::Forward).at_points().assert_recovers(NO_BARRIER, "PointsGeneral");
    Request::new(hexahedron(), Mode::Interp, Direction::Transpose)
        .at_points()
        .assert_recovers(SHUFFLE, "PointsGeneral");
}

#[test]
fn a_basis_with_no_sound_kernel_is_left_to_stock() {
    Request::new(dense(Space::H1, Precision::Double, 20, 24), Mode::Grad, Direction::Forward)
        .assert_refused(&[MFMA_LAYOUT, SCALAR_PRODUCT], "DenseTiled_20_to_72 failed its self-check: value");
    Request::new(hexahedron(), Mode::Weight, Direction::Forward).assert_refused(&[OVERRUN], "wrote outside its output");
}

#[test]
fn a_passing_failure_is_no_verdict() {
    let request = Request::new(hexahedron(), Mode::Grad, Direction::Forward);
    let failures = [
        ("upload", Error::OutOfMemory("out of memory".into())),
        ("download", Error::Backend("unknown error".into())),
        ("launch", Error::OutOfMemory("hipErrorOutOfMemory".into())),
        ("launch", Error::OutOfMemory("CUDA_ERROR_OUT_OF_MEMORY".into())),
    ];
    for request in [request.clone(), request.at_points()] {
        let (right, best) = request.run(true, &[]);
        for failure in failures.clone() {
            let (jit, record) = faulty_jit(false, &[]);
            let basis = Basis::new(request.basis.clone(), jit);
            record.lock().failure = Some(failure.clone());
            assert_eq!(request.apply(&basis), Err(failure.1));
            assert_eq!(request.apply(&basis), right);
            assert_eq!(record.lock().loaded, best);
        }
    }
}

#[test]
fn a_refused_launch_is_a_verdict() {
    let request = Request::new(hexahedron(), Mode::Grad, Direction::Forward);
    let (jit, record) = faulty_jit(false, &[]);
    record.lock().failure = Some(("launch", Error::Backend("too many resources requested for launch".into())));
    request.apply(&Basis::new(hexahedron(), jit)).unwrap();
    assert_eq!(record.lock().loaded[1..], ["TensorGeneral"]);
}

#[test]
fn a_shape_is_checked_until_one_basis_proves_its_kernel() {
    let (jit, record) = faulty_jit(false, &[]);
    let checks = |definition: Definition| {
        let request = Request::new(definition.clone(), Mode::Weight, Direction::Forward);
        request.apply(&Basis::new(definition, jit.clone())).unwrap();
        std::mem::take(&mut record.lock().downloads)
    };
    let with_weights = |weight| {
        let mut basis = hexahedron();
        basis.q_weight.as_mut().unwrap().fill(weight);
        basis
    };
    let other_shape = lagrange_basis(Precision::Double, 3, 2, 3, 5);
    let bases = [with_weights(f64::NAN), with_weights(0.0), hexahedron(), hexahedron(), other_shape];
    assert_eq!(bases.map(checks), [0, 1, 1, 0, 1]);
}
