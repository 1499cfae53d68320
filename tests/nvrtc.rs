//! The real NVRTC compiles every benchmark row for real architectures, with no GPU. A register spill or
//! a call that was not inlined can halve a kernel's speed, so either fails the test.
//!
//! The tests in `other_gpus` compile one kernel of each kind for the other architectures, with any NVRTC.
//!
//! Run it with NVRTC on the library path: `cargo test --release --test nvrtc -- --ignored`.

mod common;

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::thread;

use common::operators::{benchmark_rows, one_fused_spec_of_each_kind, specs_of_rows};
use elf::ElfBytes;
use elf::endian::LittleEndian;
use ferroceed::device::cuda::Nvrtc;
use ferroceed::device::{Compiler, Limits, Source};
use ferroceed::error::Error;
use ferroceed::jit::{HEADERS, Spec};
use ferroceed::operator::{MOST_LOCAL_BYTES, Sums};
use ferroceed::precision::Precision;
use ferroceed::qfunction::Dialect;
use itertools::Itertools;

fn each_kind(precision: Precision, limits: &Limits) -> Vec<Spec> {
    [common::one_spec_of_each_kind(precision, limits), one_fused_spec_of_each_kind(Dialect::Cuda, precision, limits)]
        .concat()
}

/// What ptxas says of each function.
fn frames(log: &str) -> Vec<&str> {
    log.lines()
        .filter_map(|line| {
            line.find("bytes stack frame").map(|_| line.trim_start_matches(|c: char| !c.is_ascii_digit()))
        })
        .collect()
}

const NO_FRAME: &str = "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads";

fn check_benchmark_rows(architecture: u32) {
    let compiler = Nvrtc::new(architecture).unwrap();
    let specs = common::benchmark_specs(Precision::Double, &Limits::nvidia(architecture, 132));
    let texts: Vec<_> =
        specs.iter().map(|spec| (spec.entry(), spec.text())).collect::<BTreeSet<_>>().into_iter().collect();
    assert!(texts.len() > 100, "only {} kernels", texts.len());
    let faults_in = |texts: &[(String, String)]| -> Vec<String> {
        let fault = |(entry, text): &(String, String)| {
            let log = compiler.compile(&Source::new(text.clone(), HEADERS.clone())).unwrap().log;
            (frames(&log) != [NO_FRAME] || log.contains("warning")).then(|| format!("{entry}: {log}"))
        };
        texts.iter().filter_map(fault).collect()
    };
    let faults: Vec<_> = thread::scope(|scope| {
        let share = texts.len().div_ceil(thread::available_parallelism().unwrap().get());
        let workers: Vec<_> = texts.chunks(share).map(|texts| scope.spawn(|| faults_in(texts))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs NVRTC"]
fn no_benchmark_row_spills_on_sm_80() {
    check_benchmark_rows(80);
}

#[test]
#[ignore = "needs NVRTC"]
fn no_benchmark_row_spills_on_sm_90() {
    check_benchmark_rows(90);
}

/// One that did would give way to a plainer kernel.
#[test]
#[ignore = "needs NVRTC"]
fn no_fused_benchmark_row_spills_much_on_sm_90() {
    let (compiler, limits) = (Nvrtc::new(90).unwrap(), Limits::nvidia(90, 132));
    let specs = specs_of_rows(benchmark_rows(), Sums::Atomic, Dialect::Cuda, Precision::Double, &limits);
    assert!(specs.len() > 40);
    for spec in specs.into_iter().unique_by(Spec::text) {
        let log = compiler.compile(&spec.source()).unwrap_or_else(|error| panic!("{}: {error}", spec.entry())).log;
        let [frame] = frames(&log)[..] else { panic!("{}: a call was not inlined: {log}", spec.entry()) };
        let bytes: usize = frame.split(' ').next().unwrap().parse().unwrap();
        assert!(bytes <= MOST_LOCAL_BYTES && !log.contains("warning"), "{}: {log}", spec.entry());
    }
}

/// Every size that these kernels divide by is a constant, and a real division costs some twenty instructions.
#[test]
#[ignore = "needs NVRTC"]
fn tensor_and_dense_kernels_never_divide_at_run_time() {
    const GETS_PTX: u32 = 91;
    let (compiler, limits) = (Nvrtc::new(GETS_PTX).unwrap(), Limits::nvidia(90, 132));
    for row in
        ["tensor,3,9,10,1,,interp_t", "tensor,3,16,17,1,,deriv", "hcurl,3,45,24,1,,deriv", "h1,3,84,122,1,,deriv_t"]
    {
        let code = compiler.compile(&common::spec_of_row(row, Precision::Double, &limits).source()).unwrap().code;
        let ptx = String::from_utf8(code).unwrap();
        assert!(ptx.contains(".target sm_90"), "{row}");
        let is_division = |line: &&str| line.starts_with("div.") || line.starts_with("rem.");
        let by_register = |line: &&str| line.rsplit(' ').next().is_some_and(|divisor| divisor.starts_with('%'));
        assert_eq!(ptx.lines().map(str::trim).filter(is_division).find(by_register), None, "{row}");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_spill_is_seen() {
    let basis = common::gauss_like_basis(Precision::Double, 3, 1, 15, 16);
    let plan = ferroceed::basis::plan(
        &basis,
        basis.space.derivative(),
        ferroceed::element::Direction::Transpose,
        &Limits::nvidia(90, 132),
    );
    let mut spec = plan.unwrap().spec;
    spec.min_blocks = 8;
    let log = Nvrtc::new(90).unwrap().compile(&spec.source()).unwrap().log;
    assert!(frames(&log).iter().any(|frame| *frame != NO_FRAME), "{log}");
}

#[test]
#[ignore = "needs NVRTC"]
fn every_kernel_compiles_in_both_precisions() {
    for precision in [Precision::Single, Precision::Double] {
        let compiler = Nvrtc::new(90).unwrap();
        for spec in each_kind(precision, &Limits::nvidia(90, 132)) {
            let log = compiler.compile(&spec.source()).unwrap_or_else(|error| panic!("{}: {error}", spec.entry())).log;
            assert!(!log.contains("warning"), "{}: {log}", spec.entry());
        }
    }
}

mod other_gpus {
    use super::*;

    /// The major and minor version of the NVRTC that was found.
    fn version() -> (u32, u32) {
        let compiler = Nvrtc::new(80).unwrap();
        let (major, minor) = compiler.identity().split(' ').nth(1).unwrap().split_once('.').unwrap();
        (major.parse().unwrap(), minor.parse().unwrap())
    }

    /// The code of each kind of kernel, as planned for that GPU.
    fn compile_each_kind(architecture: u32, precision: Precision) -> Vec<(String, Vec<u8>)> {
        let compiler = Nvrtc::new(architecture).unwrap();
        let compile = |spec: Spec| {
            let entry = spec.entry();
            let compiled = compiler.compile(&spec.source()).unwrap_or_else(|error| panic!("{entry}: {error}"));
            // From 12.8, NVRTC warns of sm_70 itself.
            let is_ours = |line: &str| line.contains("warning") && !line.contains("Architectures prior to");
            assert!(!compiled.log.lines().any(is_ours), "{entry}: {}", compiled.log);
            (entry, compiled.code)
        };
        each_kind(precision, &Limits::nvidia(architecture, 80)).into_iter().map(compile).collect()
    }

    fn expect_cubins(architecture: u32, precision: Precision) {
        for (entry, code) in compile_each_kind(architecture, precision) {
            let cubin = ElfBytes::<LittleEndian>::minimal_parse(&code).unwrap();
            assert!(cubin.section_header_by_name(&format!(".text.{entry}")).unwrap().is_some(), "{entry}");
        }
    }

    /// Gives the architecture that the PTX is for.
    fn expect_ptx(architecture: u32) -> u32 {
        let target_of = |(entry, code): (String, Vec<u8>)| {
            // The driver reads up to the terminator.
            let text = CStr::from_bytes_with_nul(&code).unwrap().to_str().unwrap();
            assert!(text.contains(&format!(".entry {entry}(")), "{entry}");
            // A suffix, as in sm_90a, would tie it to that one architecture.
            text.lines().find_map(|line| line.strip_prefix(".target sm_")).unwrap().parse().unwrap()
        };
        compile_each_kind(architecture, Precision::Double).into_iter().map(target_of).all_equal_value().unwrap()
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn sm_70_compiles_or_is_told_which_cuda_to_use() {
        if version() < (13, 0) {
            return expect_cubins(70, Precision::Double);
        }
        let Err(Error::Compile(why)) = Nvrtc::new(70) else { panic!("NVRTC 13 has no sm_70") };
        assert!(why.contains("no longer supports sm_70") && why.contains("CUDA 12"), "{why}");
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn sm_86_compiles() {
        expect_cubins(86, Precision::Double);
    }

    /// It has the plans of sm_86, and so takes the other precision.
    #[test]
    #[ignore = "needs NVRTC"]
    fn sm_89_compiles() {
        expect_cubins(89, Precision::Single);
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn sm_100_compiles() {
        match version() < (12, 8) {
            true => assert_eq!(expect_ptx(100), 90),
            false => expect_cubins(100, Precision::Double),
        }
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn a_gpu_newer_than_the_compiler_gets_ptx() {
        let newest_known = if version() < (12, 8) { 90 } else { 120 };
        assert!((newest_known..990).contains(&expect_ptx(990)));
    }
}
