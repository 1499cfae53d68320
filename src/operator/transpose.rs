//! A restriction turned round: for each node of the vector, the element values that add to it.

use std::sync::Arc;

use itertools::Itertools;

use crate::device::{Buffer, Scratch};
use crate::error::{Result, try_filled};
use crate::jit::Jit;

/// The table of kernels/operator/sum.h.
pub struct Transpose {
    pub num_nodes: usize,
    /// Where each node's terms start among the indices, and where the last one's end.
    pub starts: Box<dyn Buffer>,
    pub indices: Box<dyn Buffer>,
    /// Where each node is. Without this they lie `node_stride` apart.
    pub places: Option<Box<dyn Buffer>>,
    pub node_stride: usize,
    /// Components overlap in the vector, so each of a node's is listed by itself.
    pub is_split: bool,
    /// Whether no place has two terms.
    pub is_injective: bool,
    /// The length of a vector that the nodes fill exactly, if there is one.
    pub filled_length: Option<usize>,
    /// The element vector is kept too, for programs that make a new operator in every step.
    _scratch: Arc<Scratch>,
}

impl Transpose {
    /// `places` has each element node's first component.
    pub fn new(places: Vec<u32>, num_comp: usize, comp_stride: usize, length: usize, jit: &Jit) -> Result<Self> {
        let mut table = Table::new(&places, num_comp, comp_stride, length)?;
        let is_split = table.has_overlapping_components(num_comp, comp_stride);
        if is_split {
            let mut values = try_filled(places.len() * num_comp, 0)?;
            values
                .iter_mut()
                .zip(0..)
                .for_each(|(value, i)| *value = places[i / num_comp] + (i % num_comp * comp_stride) as u32);
            table = Table::new(&values, 1, 1, length)?;
        }
        drop(places);
        let (num_nodes, num_comp) = (table.starts.len() - 1, if is_split { 1 } else { num_comp });
        let tiles = table.places.is_none() && (table.node_stride == num_comp || comp_stride == num_nodes);
        let upload = |values: &[u32]| jit.device().upload(bytemuck::cast_slice(values));
        Ok(Self {
            num_nodes,
            starts: upload(&table.starts)?,
            indices: upload(&table.indices)?,
            places: table.places.as_deref().map(upload).transpose()?,
            node_stride: table.node_stride,
            is_split,
            is_injective: table.starts.windows(2).all(|range| range[1] - range[0] <= 1),
            filled_length: tiles.then_some(num_nodes * num_comp),
            _scratch: jit.scratch(),
        })
    }
}

#[derive(Debug, PartialEq)]
struct Table {
    starts: Vec<u32>,
    indices: Vec<u32>,
    places: Option<Vec<u32>>,
    node_stride: usize,
}

impl Table {
    fn new(places: &[u32], num_comp: usize, comp_stride: usize, length: usize) -> Result<Self> {
        let is_interlaced =
            num_comp == 1 || comp_stride == 1 && places.iter().all(|place| place % num_comp as u32 == 0);
        let node_stride = if is_interlaced { num_comp } else { 1 };
        // Every node that the vector has room for, so that a sum can fill all of it.
        let num_nodes =
            if is_interlaced { length / num_comp } else { length.saturating_sub((num_comp - 1) * comp_stride) };
        // A boundary touches few nodes of a long vector, and must not pay for the rest.
        if num_nodes > 2 * places.len() { Self::listed(places) } else { Self::counted(places, num_nodes, node_stride) }
    }

    fn counted(places: &[u32], num_nodes: usize, node_stride: usize) -> Result<Self> {
        let node = |place: u32| if node_stride == 1 { place as usize } else { (place / node_stride as u32) as usize };
        // Counted two places on, the starts are in their own after the second pass has moved each to its end.
        let (mut starts, mut indices) = (try_filled(num_nodes + 2, 0u32)?, try_filled(places.len(), 0)?);
        places.iter().for_each(|&place| starts[node(place) + 2] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        for (&place, index) in places.iter().zip(0..) {
            let next = &mut starts[node(place) + 1];
            indices[*next as usize] = index;
            *next += 1;
        }
        starts.pop();
        Ok(Self { starts, indices, places: None, node_stride })
    }

    fn listed(places: &[u32]) -> Result<Self> {
        let mut indices = try_filled(places.len(), 0u32)?;
        indices.iter_mut().zip(0..).for_each(|(index, i)| *index = i);
        indices.sort_unstable_by_key(|&index| (places[index as usize], index));
        let runs = || indices.iter().map(|&index| places[index as usize]).dedup_with_count();
        let num_nodes = runs().count();
        let (mut starts, mut distinct) = (try_filled(num_nodes + 1, 0u32)?, try_filled(num_nodes, 0)?);
        for (node, (count, place)) in runs().enumerate() {
            (starts[node + 1], distinct[node]) = (starts[node] + count as u32, place);
        }
        Ok(Self { starts, indices, places: Some(distinct), node_stride: 1 })
    }

    /// Whether one node's component lies where another's does, so that two threads would add there.
    fn has_overlapping_components(&self, num_comp: usize, comp_stride: usize) -> bool {
        let num_nodes = self.starts.len() - 1;
        let is_used = |place: usize| match &self.places {
            Some(places) => places.binary_search(&(place as u32)).is_ok(),
            None => place < num_nodes && self.starts[place] < self.starts[place + 1],
        };
        let collides = |node: usize| {
            let place = self.places.as_ref().map_or(node, |places| places[node] as usize);
            is_used(place) && (1..num_comp).any(|comp| is_used(place + comp * comp_stride))
        };
        self.node_stride != num_comp && (0..num_nodes).any(collides)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_listed_by_rising_index() {
        let table = Table::new(&[6, 0, 6, 3], 3, 1, 12).unwrap();
        assert_eq!(
            table,
            Table { starts: vec![0, 1, 2, 4, 4], indices: vec![1, 3, 0, 2], places: None, node_stride: 3 }
        );
    }

    #[test]
    fn a_long_vector_costs_nothing() {
        let table = Table::new(&[2_000_000_000, 7, 2_000_000_000], 1, 1, 2_000_000_001).unwrap();
        assert_eq!((table.starts, table.indices), (vec![0, 1, 3], vec![1, 0, 2]));
        assert_eq!(table.places, Some(vec![7, 2_000_000_000]));
    }

    #[test]
    fn overlapping_components_are_found() {
        for length in [9, 900] {
            let overlaps = |places: &[u32], stride| {
                Table::new(places, 2, stride, length).unwrap().has_overlapping_components(2, stride)
            };
            assert!(overlaps(&[0, 1, 4, 4], 1) && overlaps(&[0, 1, 4, 4], 3) && overlaps(&[0, 1, 4, 4], 0));
            assert!(!overlaps(&[0, 2, 4, 4], 1) && !overlaps(&[1, 3, 5, 5], 1) && !overlaps(&[0, 1, 4, 4], 2));
        }
    }
}
