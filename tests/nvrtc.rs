//! The real NVRTC compiles every benchmark row for real architectures, with no GPU. A register spill or
//! a call that was not inlined can halve a kernel's speed, so either fails the test.
//!
//! Run it with NVRTC on the library path: `cargo test --release --test nvrtc -- --ignored`.

mod common;

use std::collections::BTreeSet;
use std::thread;

use ferroceed::device::cuda::Nvrtc;
use ferroceed::device::{Compiler, Limits};
use ferroceed::jit::HEADERS;
use ferroceed::precision::Precision;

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
            let log = compiler.compile(text, HEADERS).unwrap().log;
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

#[test]
#[ignore = "needs NVRTC"]
fn a_spill_is_seen() {
    let basis = common::gauss_like_basis(Precision::Double, 3, 1, 15, 16);
    let plan = ferroceed::basis::plan(
        &basis,
        basis.space.derivative(),
        ferroceed::basis::Direction::Transpose,
        &Limits::nvidia(90, 132),
    );
    let mut spec = plan.unwrap().spec;
    spec.min_blocks = 8;
    let log = Nvrtc::new(90).unwrap().compile(&spec.text(), HEADERS).unwrap().log;
    assert!(frames(&log).iter().any(|frame| *frame != NO_FRAME), "{log}");
}

#[test]
#[ignore = "needs NVRTC"]
fn every_kernel_compiles_in_both_precisions() {
    for precision in [Precision::Single, Precision::Double] {
        let compiler = Nvrtc::new(90).unwrap();
        for spec in common::one_spec_of_each_kind(precision, &Limits::nvidia(90, 132)) {
            let log =
                compiler.compile(&spec.text(), HEADERS).unwrap_or_else(|error| panic!("{}: {error}", spec.entry())).log;
            assert!(!log.contains("warning"), "{}: {log}", spec.entry());
        }
    }
}
