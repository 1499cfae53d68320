//! The distinct nodes of each block's elements, for kernels/stages/patch.h.

use crate::device::{Buffer, Device};
use crate::error::{Result, try_filled};

/// A term's place in its block has 16 bits.
pub const MOST_TERMS: usize = u16::MAX as usize;

pub struct Patches {
    pub table: Box<dyn Buffer>,
    /// Where each block's nodes lie in the vector, one block after another.
    pub offsets: Box<dyn Buffer>,
    pub num_nodes: usize,
}

impl Patches {
    /// `places` has each element node's first component, and a block has `terms` of them.
    pub fn new(mut places: Vec<u32>, terms: usize, device: &dyn Device) -> Result<Self> {
        let (count, blocks) = (places.len(), places.len().div_ceil(terms));
        // Two words say where the positions and the ends start.
        let (first_position, first_end) = (2 + blocks + 1, 2 + blocks + 1 + count.div_ceil(2));
        let mut table = try_filled(first_end + (count + 1).div_ceil(2), 0u32)?;
        let (starts, rest) = table.split_at_mut(first_position);
        let (positions, ends) = bytemuck::cast_slice_mut::<_, u16>(rest).split_at_mut(count.next_multiple_of(2));
        (starts[0], starts[1]) = (first_position as u32, first_end as u32);
        let (mut sorted, mut num_nodes) = (Vec::new(), 0);
        for block in 0..blocks {
            let (first, first_node) = (block * terms, num_nodes);
            sorted.clear();
            sorted.extend(
                places[first..count.min(first + terms)]
                    .iter()
                    .zip(0..)
                    .map(|(&place, term)| u64::from(place) << 16 | term),
            );
            sorted.sort_unstable();
            // The list takes the place of the terms that have been read.
            for (key, position) in sorted.iter().zip(0..) {
                let place = (key >> 16) as u32;
                if num_nodes == first_node || places[num_nodes - 1] != place {
                    places[num_nodes] = place;
                    num_nodes += 1;
                }
                (positions[first + *key as u16 as usize], ends[num_nodes]) = (position, position + 1);
            }
            starts[2 + block + 1] = num_nodes as u32;
        }
        table.truncate(first_end + (num_nodes + 1).div_ceil(2));
        let upload = |values: &[u32]| device.upload(bytemuck::cast_slice(values));
        Ok(Self { table: upload(&table)?, offsets: upload(&places[..num_nodes])?, num_nodes })
    }
}
