//! Where each stage's shared memory lies.

use crate::device::Block;
use crate::jit::{Members, Spec};
use crate::precision::Precision;

/// The regions of a block's shared memory. Each becomes a `Region` of kernels/stages/shared.h, whose
/// stage checks that it is long enough.
#[derive(Clone, Debug)]
pub struct SharedTable {
    precision: Precision,
    /// Each region's name, with its start and its length in values.
    regions: Vec<(String, usize, usize)>,
}

impl SharedTable {
    /// An empty table, for values of this type.
    pub fn new(precision: Precision) -> Self {
        Self { precision, regions: Vec::new() }
    }

    /// Adds a region after all the others.
    pub fn then(mut self, name: &str, length: usize) -> Self {
        self.regions.push((name.into(), self.length(), length));
        self
    }

    /// Adds a region that takes the place of the last one, once that is no longer needed.
    pub fn or_later(mut self, name: &str, length: usize) -> Self {
        self.regions.push((name.into(), self.regions.last().map_or(0, |&(_, start, _)| start), length));
        self
    }

    /// Adds a region for blocks that use none of the others.
    pub fn or_instead(mut self, name: &str, length: usize) -> Self {
        self.regions.push((name.into(), 0, length));
        self
    }

    fn length(&self) -> usize {
        self.regions.iter().map(|(_, start, length)| start + length).max().unwrap_or(0)
    }

    /// A block with room for the table.
    pub fn block(&self, threads: usize) -> Block {
        Block { threads, shared_bytes: self.length() * self.precision.bytes() }
    }

    /// Adds the regions to a kernel's plan.
    pub fn describe(&self, spec: Spec) -> Spec {
        self.regions.iter().fold(spec, |spec, (name, start, length)| {
            spec.alias(name, &format!("Region<Scalar, {}, {length}>", start * self.precision.bytes()))
        })
    }
}
