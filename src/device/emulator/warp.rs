//! The instructions that a whole warp runs together. Lanes leave their operands, wait, and take their results.

use std::array;

/// Where a thread has stopped. Mirrors `Stop` in kernels/emulator.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[expect(dead_code, reason = "kernels make the values")]
pub enum Stop {
    Shuffle,
    Product8x8,
    Product16x8,
    Product16x16,
    Barrier,
    /// The block has done nothing yet, and others depend on it.
    Lag,
    /// The thread awaits another block.
    Flag,
    End,
}

const DEPTH: usize = 4;
const MOST_LANES: usize = 64;

/// Mirrors `Warp` in kernels/emulator.h. Matrices lie row by row, with no gaps.
#[derive(Clone)]
#[repr(C)]
pub struct Warp {
    a: [f64; 16 * DEPTH],
    b: [f64; DEPTH * 16],
    c: [f64; 16 * 16],
    offered: [f64; MOST_LANES],
    /// A copy, so that a lane which runs ahead cannot overwrite what another has yet to read.
    shuffled: [f64; MOST_LANES],
}

impl Warp {
    pub const EMPTY: Self = Self { a: [0.0; _], b: [0.0; _], c: [0.0; _], offered: [0.0; _], shuffled: [0.0; _] };

    /// Runs the instruction that every lane has stopped at. The result is whether it was one of a warp.
    pub fn run(&mut self, stop: Stop) -> bool {
        match stop {
            Stop::Shuffle => self.shuffled = self.offered,
            Stop::Product8x8 => self.multiply::<8, 8>(),
            Stop::Product16x8 => self.multiply::<16, 8>(),
            Stop::Product16x16 => self.multiply::<16, 16>(),
            Stop::Barrier | Stop::Lag | Stop::Flag | Stop::End => return false,
        }
        true
    }

    fn multiply<const ROWS: usize, const COLUMNS: usize>(&mut self) {
        let (a, b) = (self.a.as_chunks::<DEPTH>().0, self.b.as_chunks::<COLUMNS>().0);
        for (a, c) in a.iter().zip(self.c.as_chunks_mut::<COLUMNS>().0).take(ROWS) {
            *c = array::from_fn(|column| (0..DEPTH).fold(c[column], |sum, k| sum + a[k] * b[k][column]));
        }
    }
}
