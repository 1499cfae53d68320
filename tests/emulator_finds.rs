//! The faults that the emulator promises to show, each in a kernel of a few lines.

use std::array;

use ferroceed::device::emulator::{Emulator, Order};
use ferroceed::device::{Block, Device, Header, Limits, Source};
use ferroceed::error::Result;

const BLOCKS: usize = 3;
const THREADS: usize = 64;
const ORDERS: [Order; 3] = [Order::Forward, Order::Reverse, Order::Shuffle];

/// What each thread of each block left in `result`.
type Results = [[f64; THREADS]; BLOCKS];

fn run(body: &str) -> [Result<Results>; 3] {
    let text = format!(
        r#"#include "emulator.h"
        using namespace ferroceed;
        struct Test {{
          struct Args {{ double *results; }};
          static void run(const Args &args) {{
            const unsigned id = thread_id();
            double &result = args.results[block_id() * {THREADS} + id], *shared = shared_memory<double>();
            {body}
          }}
        }};
        FERROCEED_ENTRY(test, Test, {THREADS}, 1)"#
    );
    let source = Source::new(text, vec![Header::new("emulator.h", include_str!("../kernels/emulator.h")).unwrap()]);
    let emulators = ORDERS.map(|order| Emulator::new(Limits::nvidia(90, 2), order));
    let code = emulators[0].compiler().unwrap().compile(&source).unwrap().code;
    let block = Block { threads: THREADS, shared_bytes: THREADS * size_of::<f64>() };
    emulators.map(|emulator| {
        let mut results = [[1.0; THREADS]; BLOCKS];
        let args = (results.as_mut_ptr() as u64).to_ne_bytes();
        // SAFETY: each thread keeps to its own result.
        unsafe { emulator.load(&code, "test", block)?.launch(BLOCKS as u32, block.shared_bytes, &args)? };
        Ok(results)
    })
}

fn assert_gives(body: &str, expected: impl Fn(usize) -> f64) {
    assert_eq!(run(body).map(Result::unwrap), [[array::from_fn(expected); BLOCKS]; 3], "{body}");
}

fn assert_all_nan(body: &str) {
    for results in run(body) {
        assert!(results.unwrap().as_flattened().iter().all(|value| value.is_nan()), "{body}");
    }
}

#[test]
fn a_missing_barrier_shows_in_some_order() {
    let broadcast = |wait| format!("if (id == 0) shared[0] = 7; {wait}; result = shared[0];");
    assert_gives(&broadcast("barrier()"), |_| 7.0);
    // A shuffle holds back only its own warp.
    for wait in ["", "shuffle_xor(0.0, 1)"] {
        let is_right = run(&broadcast(wait)).map(|results| results.unwrap() == [[7.0; THREADS]; BLOCKS]);
        assert_eq!(is_right, [true, false, false], "{wait}");
    }
}

#[test]
fn no_block_finds_what_another_left() {
    assert_all_nan("result = shared[id]; shared[id] = 7;");
}

#[test]
fn a_copy_lands_only_when_its_own_thread_waits_for_it() {
    let copy = |wait| format!("copy_async(shared + id, &result); commit_copies(); {wait}; result += shared[id];");
    assert_gives(&copy("wait_for_copies<0>()"), |_| 2.0);
    assert_all_nan(&copy("wait_for_copies<1>()"));
    assert_all_nan(&copy("barrier()"));
    // The thread before this one, on the same fiber, ended with a copy under way.
    assert_all_nan(
        "wait_for_copies<0>(); result = shared[0]; double seven = 7; copy_async(shared, &seven); commit_copies();",
    );
}

#[test]
fn threads_that_part_ways_are_an_error_and_spoil_no_later_launch() {
    for body in [
        "if (id != 5) barrier();",
        "if (id < 32) barrier();",
        "if (id % 32) result = shuffle_xor(result, 1);",
        "double c[2] = {}, a[1] = {}; if (id % 2) mma_8x8x4(c, a, a); else shuffle_xor(result, 1);",
    ] {
        for result in run(body) {
            assert!(result.unwrap_err().to_string().contains("same barrier"), "{body}");
        }
    }
    assert_gives("result = shuffle_xor(shuffle_xor(double(id), 1), 6); barrier();", |id| (id ^ 7) as f64);
}
