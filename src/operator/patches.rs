//! The distinct nodes of each block's elements, for kernels/stages/patch.h.

use crate::device::{Buffer, Device};
use crate::error::{Result, try_filled, try_reserve};

/// A term's place in its block has 16 bits.
pub const MOST_TERMS: usize = u16::MAX as usize;

/// Two words say where the positions and the ends start.
const HEAD: usize = 2;

pub struct Patches {
    pub table: Box<dyn Buffer>,
    /// Where each block's nodes lie in the vector, one block after another.
    pub offsets: Box<dyn Buffer>,
    pub num_nodes: usize,
}

/// Takes the blocks in order. A program waits for this, and a mesh may have 10^8 terms.
pub struct Builder {
    block_terms: usize,
    added_blocks: usize,
    /// All of it but the ends.
    table: Vec<u32>,
    ends: Vec<u16>,
    offsets: Vec<u32>,
    tally: Tally,
}

impl Builder {
    /// For `count` terms, `block_terms` to a block, whose offsets are below `length`.
    pub fn new(count: usize, block_terms: usize, length: usize) -> Result<Self> {
        let first_position = HEAD + count.div_ceil(block_terms) + 1;
        let first_end = first_position + count.div_ceil(2);
        let mut table = try_filled(first_end, 0u32)?;
        (table[0], table[1]) = (first_position as u32, first_end as u32);
        let tally = Tally::new(block_terms, length)?;
        Ok(Self { block_terms, added_blocks: 0, table, ends: vec![0], offsets: Vec::new(), tally })
    }

    /// Only the last block of all may be short.
    pub fn add_blocks(&mut self, offsets: &[u32]) -> Result<()> {
        let first_position = self.table[0] as usize;
        let (starts, positions) = self.table.split_at_mut(first_position);
        let positions = bytemuck::cast_slice_mut::<_, u16>(positions);
        for block in offsets.chunks(self.block_terms) {
            try_reserve(&mut self.offsets, block.len())?;
            try_reserve(&mut self.ends, block.len())?;
            let positions = &mut positions[self.added_blocks * self.block_terms..][..block.len()];
            self.tally.sort(block, positions, |offset, end| {
                self.offsets.push(offset);
                self.ends.push(end);
            });
            self.added_blocks += 1;
            starts[HEAD + self.added_blocks] = self.offsets.len() as u32;
        }
        Ok(())
    }

    pub fn upload(self, device: &dyn Device) -> Result<Patches> {
        let (table, offsets) = self.finish()?;
        let upload = |values: &[u32]| device.upload(bytemuck::cast_slice(values));
        Ok(Patches { table: upload(&table)?, offsets: upload(&offsets)?, num_nodes: offsets.len() })
    }

    fn finish(self) -> Result<(Vec<u32>, Vec<u32>)> {
        let Self { mut table, ends, offsets, .. } = self;
        let (first_end, words) = (table.len(), ends.len().div_ceil(2));
        try_reserve(&mut table, words)?;
        table.resize(first_end + words, 0);
        bytemuck::cast_slice_mut(&mut table[first_end..])[..ends.len()].copy_from_slice(&ends);
        Ok((table, offsets))
    }
}

/// Sorts a block's terms by counting them, so that only its distinct nodes are compared.
struct Tally {
    /// For each offset, its terms in the block, and later where they start. Between blocks, zero.
    counts: Vec<u16>,
    /// The block's distinct offsets.
    met: Vec<u32>,
}

impl Tally {
    fn new(block_terms: usize, length: usize) -> Result<Self> {
        Ok(Self { counts: try_filled(length, 0)?, met: try_filled(block_terms, 0)? })
    }

    /// Gives each term its position, and `visit` each node's offset and the end of its terms, by rising offset.
    fn sort(&mut self, offsets: &[u32], positions: &mut [u16], mut visit: impl FnMut(u32, u16)) {
        let (counts, met) = (&mut self.counts[..], &mut self.met[..]);
        let mut num_met = 0;
        for (&offset, position) in offsets.iter().zip(&mut *positions) {
            let earlier = counts[offset as usize];
            (*position, counts[offset as usize]) = (earlier, earlier + 1);
            // No branch, which would often be guessed wrong.
            met[num_met] = offset;
            num_met += usize::from(earlier == 0);
        }
        let met = &mut met[..num_met];
        met.sort_unstable();
        let mut end = 0;
        for &offset in &*met {
            end += std::mem::replace(&mut counts[offset as usize], end);
            visit(offset, end);
        }
        offsets.iter().zip(positions).for_each(|(&offset, position)| *position += counts[offset as usize]);
        met.iter().for_each(|&offset| counts[offset as usize] = 0);
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// The table and the offsets, by sorting every term.
    fn by_definition(offsets: &[u32], block_terms: usize) -> (Vec<u32>, Vec<u32>) {
        let (mut starts, mut positions, mut ends, mut nodes) = (vec![0], Vec::new(), vec![0u16], Vec::new());
        for block in offsets.chunks(block_terms) {
            let order = (0..block.len()).sorted_by_key(|&term| block[term]).collect_vec();
            positions.extend((0..block.len()).sorted_by_key(|&position| order[position]).map(|at| at as u16));
            for node in block.iter().copied().sorted().dedup() {
                nodes.push(node);
                ends.push(order.partition_point(|&term| block[term] <= node) as u16);
            }
            starts.push(nodes.len() as u32);
        }
        let words = |mut halves: Vec<u16>| {
            halves.resize(halves.len().next_multiple_of(2), 0);
            bytemuck::cast_slice(&halves).chunks(4).map(bytemuck::pod_read_unaligned).collect::<Vec<u32>>()
        };
        let first_position = (HEAD + starts.len()) as u32;
        let head = vec![first_position, first_position + offsets.len().div_ceil(2) as u32];
        ([head, starts, words(positions), words(ends)].concat(), nodes)
    }

    fn built(offsets: &[u32], block_terms: usize, length: usize) -> (Vec<u32>, Vec<u32>) {
        let mut builder = Builder::new(offsets.len(), block_terms, length).unwrap();
        offsets.chunks(3 * block_terms).for_each(|run| builder.add_blocks(run).unwrap());
        builder.finish().unwrap()
    }

    #[test]
    fn terms_are_sorted_by_node_and_then_by_their_own_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, block_terms, length) in [(1, 4, 1), (7, 1, 3), (1001, 15, 9), (4096, 256, 60), (999, 64, 5000)] {
            let offsets = (0..count).map(|_| random.u32(..length)).collect_vec();
            assert_eq!(built(&offsets, block_terms, length as usize), by_definition(&offsets, block_terms));
        }
    }

    #[test]
    fn the_largest_blocks_may_have_one_node_or_share_none() {
        let apart = (0..MOST_TERMS as u32).rev();
        let offsets = apart.clone().chain(std::iter::repeat_n(7, MOST_TERMS)).chain(apart).collect_vec();
        assert!(built(&offsets, MOST_TERMS, MOST_TERMS) == by_definition(&offsets, MOST_TERMS));
    }
}
