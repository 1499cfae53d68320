//! The schedule of kernels/stages/clear_ahead.h: which block clears which segments of an output.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::restriction::{Restriction, SEGMENT};
use crate::device::{Address, Buffer, Device};
use crate::error::{Result, try_collect, try_filled};
use crate::jit::{Members, Nested};

/// Every block of a round reads one flag, so each of those gets a cache line to itself.
const FLAG_STRIDE: usize = 32;

/// The most segments that one block clears. It gets about half as many, which leaves room for uneven rounds.
/// More make fewer such blocks, but one warp would be late with them.
pub fn capacity(threads: usize) -> usize {
    threads.min(64)
}

/// The constants that a kernel shares with its schedule.
pub fn sizes(threads: usize) -> Nested {
    Nested::default().int("SEGMENT", SEGMENT).int("CAPACITY", capacity(threads)).int("FLAG_STRIDE", FLAG_STRIDE)
}

/// Mirrors `Clearing` in kernels/stages/clear_ahead.h. The default clears nothing.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ClearingArguments {
    vector: Address,
    length: u64,
    segments: Address,
    own_flags: Address,
    all_flags: Address,
    round_bits: u32,
    lead: u32,
    lag: u32,
    stamp: u32,
}

/// A kernel that can clear an output, and how it runs.
pub struct Job {
    /// The output's place among the arrays.
    pub vector: usize,
    pub restriction: Arc<Restriction>,
    pub block_elems: usize,
    pub block_threads: usize,
    pub block_bytes: usize,
    pub resident_blocks: usize,
}

/// A schedule on the device.
pub struct Clearing {
    arguments: ClearingArguments,
    blocks: usize,
    pub vector: usize,
    _buffers: [Box<dyn Buffer>; 2],
}

impl Clearing {
    /// There is none where a pass of its own clears the vector as well.
    pub fn new(job: &Job, device: &dyn Device) -> Result<Option<Self>> {
        let Job { restriction, block_elems, .. } = job;
        let (blocks, segments) = (restriction.num_elem.div_ceil(*block_elems), restriction.length.div_ceil(SEGMENT));
        // Any nearer, and blocks wait for their zeros. Any farther, and those have left the cache.
        let reach = (device.limits().cache_bytes * 3 / 5).div_ceil(job.block_bytes);
        let capacity = capacity(job.block_threads);
        let round_bits = (blocks * capacity / 2 / segments + 1).min(blocks).ilog2();
        let is_small = blocks < 4 * reach;
        if is_small || round_bits == 0 || segments > i32::MAX as usize {
            return Ok(None);
        }
        let round_blocks = (1 << round_bits) - 1;
        let (rounds, lag) =
            (blocks.div_ceil(round_blocks), reach.saturating_sub(job.resident_blocks).div_ceil(round_blocks));
        let first_rounds = restriction.first_elements(device)?.iter().map(|&elem| elem / (round_blocks * block_elems));
        let table = deal(&try_collect(segments, first_rounds)?, rounds + lag, capacity)?;
        let clearers = table.len() / capacity;
        let lead = clearers - rounds;
        // Most of the vector is needed at once, as with nodes in no order.
        if table[..lead.saturating_sub(lag) * capacity].iter().filter(|&&segment| segment >= 0).count() > segments / 2 {
            return Ok(None);
        }
        let flags = try_filled(clearers * (FLAG_STRIDE + 1), 0u32)?;
        let buffers = [device.upload(bytemuck::cast_slice(&table))?, device.upload(bytemuck::cast_slice(&flags))?];
        let arguments = ClearingArguments {
            length: restriction.length as u64,
            segments: buffers[0].address(),
            own_flags: buffers[1].address() + (clearers * FLAG_STRIDE * size_of::<u32>()) as Address,
            all_flags: buffers[1].address(),
            round_bits,
            lead: lead as u32,
            lag: lag as u32,
            ..ClearingArguments::default()
        };
        Ok(Some(Self { arguments, blocks: clearers + blocks, vector: job.vector, _buffers: buffers }))
    }

    /// Whether it clears the whole of such a vector.
    pub fn fills(&self, length: usize) -> bool {
        self.arguments.length == length as u64
    }

    /// The arguments and the blocks of one launch. Its stamp is new, so the flags need no clearing.
    pub fn next_launch(&mut self, vector: Address) -> (ClearingArguments, usize) {
        self.arguments.stamp = self.arguments.stamp.wrapping_add(1);
        (ClearingArguments { vector, ..self.arguments }, self.blocks)
    }
}

/// Deals each segment to the last block that is in time for it, and has room. The last `turns` blocks are in time for
/// the rounds from 0 on, and as many more go before them as are needed.
fn deal(first_rounds: &[usize], turns: usize, capacity: usize) -> Result<Vec<i32>> {
    let mut waiting = try_collect(first_rounds.len(), 0..first_rounds.len() as i32)?;
    waiting.sort_unstable_by_key(|&segment| (first_rounds[segment as usize], segment));
    let mut table = try_collect(turns * capacity + waiting.len().next_multiple_of(capacity), [])?;
    while table.len() < turns * capacity || !waiting.is_empty() {
        let round = turns.saturating_sub(table.len() / capacity + 1);
        let too_early = waiting.partition_point(|&segment| first_rounds[segment as usize] < round);
        let taken = waiting.drain(too_early.max(waiting.len().saturating_sub(capacity))..);
        table.extend(std::iter::repeat_n(-1, capacity - taken.len()).chain(taken.rev()));
    }
    table.reverse();
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_segment_is_cleared_once_and_in_time() {
        let mut random = fastrand::Rng::with_seed(0);
        for (segments, rounds, turns) in [(1, 1, 1), (500, 1, 1), (500, 40, 43), (3000, 20, 21), (7, 90, 90)] {
            // Some are never touched.
            let first_rounds: Vec<_> = (0..segments).map(|_| random.usize(..=rounds).pow(2) / rounds).collect();
            let table = deal(&first_rounds, turns, 32).unwrap();
            let (extra, mut seen) = (table.len() / 32 - turns, vec![0; segments]);
            for (block, own) in table.chunks(32).enumerate() {
                for &segment in own.iter().take_while(|&&segment| segment >= 0) {
                    assert!(block <= extra + first_rounds[segment as usize]);
                    seen[segment as usize] += 1;
                }
            }
            assert_eq!(seen, vec![1; segments]);
        }
    }

    #[test]
    fn a_segment_waits_for_its_own_round() {
        assert_eq!(deal(&[2, 0, 2, 1], 3, 3).unwrap(), [[1, -1, -1], [3, -1, -1], [0, 2, -1]].concat());
    }
}
