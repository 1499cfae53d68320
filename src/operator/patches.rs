//! The distinct nodes of each block's elements, for kernels/stages/patch.h. The device finds them: a mesh may have
//! 10^8 terms, and the host would take longer over those than a short solve does.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, cast_slice_mut};

use crate::device::{Address, Block, Buffer, Device};
use crate::error::{Result, try_filled};
use crate::jit::{self, Family, Jit, Spec};
use crate::precision::Precision;

const TABLES: Family = Family { header: "operator/patch_tables.h", template: "PatchTables" };
const THREADS: usize = 128;

/// A term's place in its block has 16 bits.
pub const MOST_TERMS: usize = u16::MAX as usize;

/// Whether patches would spare a third of the terms, by a sample. With elements in no order they only cost.
///
/// # Safety
/// The device must hold the offsets of that many elements.
pub unsafe fn would_shrink(offsets: Address, num_elem: usize, size: usize, device: &dyn Device) -> Result<bool> {
    const SAMPLES: usize = 16;
    const ELEMS: usize = 32;
    let (mut terms, mut nodes) = (0, 0);
    for first in (0..num_elem).step_by(ELEMS * num_elem.div_ceil(ELEMS * SAMPLES).max(1)) {
        let mut sample = try_filled(ELEMS.min(num_elem - first) * size, 0i32)?;
        // SAFETY: the caller vouches for the array.
        unsafe {
            device.download(offsets + (first * size * size_of::<i32>()) as Address, cast_slice_mut(&mut sample))?
        };
        sample.sort_unstable();
        (terms, nodes) = (terms + sample.len(), nodes + sample.chunk_by(i32::eq).count());
    }
    Ok(3 * nodes <= 2 * terms)
}

/// What a fused kernel's copy of its own tables takes. An element vector needs no offsets.
pub fn shared_bytes(block_terms: usize, is_staged: bool) -> usize {
    (2 * (block_terms / 2 + 1) + if is_staged { 0 } else { block_terms }) * size_of::<u32>()
}

/// Every size of block has the same code.
pub fn spec(block_terms: usize) -> Spec {
    let block = Block { threads: THREADS, shared_bytes: (THREADS + block_terms) * size_of::<i32>() };
    Spec::new(TABLES, "offsets".into(), Precision::Double, block, 1)
}

/// Mirrors `Args` in kernels/operator/patch_tables.h.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    offsets: Address,
    num_terms: u64,
    block_terms: u64,
    positions: Address,
    counts: Address,
    starts: Address,
    nodes: Address,
    ends: Address,
}

/// Mirrors `PatchesHead` in kernels/stages/patch.h.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    positions: Address,
    ends: Address,
}

const HEAD_WORDS: usize = size_of::<Head>() / size_of::<u32>();

pub struct Patches {
    /// A head, and then where each block's nodes start, and where the last one's end.
    pub table: Box<dyn Buffer>,
    /// Where each block's nodes lie in the vector, one block after another.
    pub nodes: Box<dyn Buffer>,
    pub num_nodes: usize,
    _halves: [Box<dyn Buffer>; 2],
}

impl Patches {
    /// # Safety
    /// The device must be current, and hold `num_terms` offsets there. That number must fit an `i32`.
    pub unsafe fn new(offsets: Address, num_terms: usize, block_terms: usize, jit: &Jit) -> Result<Self> {
        let (device, spec, blocks) = (jit.device(), spec(block_terms), num_terms.div_ceil(block_terms));
        let kernel = jit.kernel(&spec)?;
        // SAFETY: the caller vouches for the offsets, and the other arrays are made to measure.
        let launch = |arguments: &Arguments| unsafe {
            jit::uncounted(|| kernel.launch(blocks, spec.block.shared_bytes, bytes_of(arguments), &[]))
        };
        let words = |count: usize| device.allocate(count * size_of::<u32>());
        let (positions, counts) = (words(num_terms.div_ceil(2))?, words(blocks)?);
        let sorting = Arguments {
            offsets,
            num_terms: num_terms as u64,
            block_terms: block_terms as u64,
            positions: positions.address(),
            counts: counts.address(),
            ..Arguments::zeroed()
        };
        launch(&sorting)?;

        let mut table = try_filled(HEAD_WORDS + 1 + blocks, 0u32)?;
        let (head, starts) = table.split_at_mut(HEAD_WORDS);
        // SAFETY: there is a count for each block.
        unsafe { device.download(counts.address(), cast_slice_mut(&mut starts[1..]))? };
        (1..=blocks).for_each(|block| starts[block] += starts[block - 1]);
        let num_nodes = starts[blocks] as usize;
        let (nodes, ends) = (words(num_nodes)?, words(num_nodes.div_ceil(2))?);
        cast_slice_mut(head).copy_from_slice(bytes_of(&Head { positions: positions.address(), ends: ends.address() }));
        let table = device.upload(cast_slice(&table))?;
        let starts = table.address() + size_of::<Head>() as Address;
        launch(&Arguments { starts, nodes: nodes.address(), ends: ends.address(), ..sorting })?;
        Ok(Self { table, nodes, num_nodes, _halves: [positions, ends] })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::device::Limits;
    use crate::device::emulator::{Emulator, Order};

    #[derive(Debug, Default, PartialEq)]
    struct Tables {
        starts: Vec<u32>,
        positions: Vec<u16>,
        nodes: Vec<u32>,
        ends: Vec<u16>,
    }

    fn by_definition(offsets: &[u32], block_terms: usize) -> Tables {
        let mut tables = Tables { starts: vec![0], ..Tables::default() };
        for block in offsets.chunks(block_terms) {
            let order = (0..block.len()).sorted_by_key(|&term| block[term]).collect_vec();
            tables.positions.extend((0..block.len()).sorted_by_key(|&position| order[position]).map(|at| at as u16));
            for node in block.iter().copied().sorted().dedup() {
                tables.nodes.push(node);
                tables.ends.push(order.partition_point(|&term| block[term] <= node) as u16);
            }
            tables.starts.push(tables.nodes.len() as u32);
        }
        tables
    }

    fn read<T: Pod>(jit: &Jit, from: Address, count: usize) -> Vec<T> {
        let mut values = vec![T::zeroed(); count];
        // SAFETY: the emulator's memory is the host's, and each caller gives an array's own length.
        unsafe { jit.device().download(from, cast_slice_mut(&mut values)).unwrap() };
        values
    }

    fn built(offsets: &[u32], block_terms: usize, order: Order) -> Tables {
        let jit = Jit::new(Box::new(Emulator::new(Limits::nvidia(90, 1), order)));
        let on_device = jit.device().upload(cast_slice(offsets)).unwrap();
        // SAFETY: they have just been uploaded.
        let patches = unsafe { Patches::new(on_device.address(), offsets.len(), block_terms, &jit) }.unwrap();
        let (table, blocks) = (patches.table.address(), offsets.len().div_ceil(block_terms));
        let head = read::<Head>(&jit, table, 1)[0];
        Tables {
            starts: read(&jit, table + size_of::<Head>() as Address, blocks + 1),
            positions: read(&jit, head.positions, offsets.len()),
            nodes: read(&jit, patches.nodes.address(), patches.num_nodes),
            ends: read(&jit, head.ends, patches.num_nodes),
        }
    }

    #[test]
    fn terms_are_sorted_by_node_and_then_by_their_own_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let cases = [(1, 4, 1), (7, 1, 3), (1001, 15, 9), (4096, 256, 60), (999, 129, 5000), (2000, 645, 200)];
        for ((count, block_terms, length), order) in
            cases.into_iter().cartesian_product([Order::Forward, Order::Reverse, Order::Shuffle])
        {
            let offsets = (0..count).map(|_| random.u32(..length)).collect_vec();
            assert_eq!(built(&offsets, block_terms, order), by_definition(&offsets, block_terms));
        }
    }

    #[test]
    fn a_large_block_may_have_one_node_or_share_none() {
        const TERMS: usize = 20_001;
        let apart = (0..TERMS as u32).map(|term| i32::MAX as u32 - term);
        let offsets = apart.chain(std::iter::repeat_n(0, TERMS)).collect_vec();
        assert!(built(&offsets, TERMS, Order::Shuffle) == by_definition(&offsets, TERMS));
    }
}
