//! The small kernels round a fused one: clearing an output before it, and ordered sums after it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of};

use super::arguments::Link;
use super::description::Description;
use super::port::{Access, Port};
use super::restriction::{Orientation, Restriction};
use super::transpose::Transpose;
use crate::device::{Address, Block};
use crate::error::Result;
use crate::jit::{Family, Jit, Loaded, Members, Nested, Spec};
use crate::precision::Precision;

const ZERO: Family = Family { header: "operator/zero.h", template: "Zero" };
const SUM: Family = Family { header: "operator/sum.h", template: "OrderedSum" };
const FOLD: Family = Family { header: "operator/fold.h", template: "FoldPieces" };
const BLOCK: Block = Block { threads: 256, shared_bytes: 0 };

/// All that an operator with these ports needs.
pub fn specs<'a>(description: &Description, ports: impl Iterator<Item = &'a Port>, jit: &Jit) -> Result<Vec<Spec>> {
    let precision = description.precision;
    let mut specs = vec![Zero::spec(precision)];
    for (port, view) in ports.filter(|port| port.is_staged).filter_map(|port| Some((port, port.view.as_ref()?))) {
        let has_pieces = description.coordinates.is_some() && port.is_contracted();
        specs.push(OrderedSum::spec(port, view.restriction.transpose(jit)?, has_pieces, precision));
        specs.extend(has_pieces.then(|| fold_spec(port, precision)));
    }
    Ok(specs)
}

fn fold_spec(port: &Port, precision: Precision) -> Spec {
    let values = port.size() * port.comps();
    Spec::new(FOLD, format!("{values}"), precision, BLOCK, 1).int("VALUES", values)
}

/// Clears a vector.
pub struct Zero(Arc<Loaded>);

impl Zero {
    const PER_THREAD: usize = 8;

    fn spec(precision: Precision) -> Spec {
        Spec::new(ZERO, "vector".into(), precision, BLOCK, 1).int("PER_THREAD", Self::PER_THREAD)
    }

    pub fn new(precision: Precision, jit: &Jit) -> Result<Self> {
        jit.kernel(&Self::spec(precision)).map(Self)
    }

    /// # Safety
    /// The vector must be on the current device, and have that length.
    pub unsafe fn launch(&self, vector: Address, length: usize) -> Result<()> {
        let blocks = length.div_ceil(BLOCK.threads * Self::PER_THREAD);
        // SAFETY: the caller vouches for the vector.
        unsafe { self.0.launch(blocks, 0, bytes_of(&[vector, length as u64]), &[]) }
    }
}

/// Mirrors `Args` in kernels/operator/sum.h.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SumArguments {
    terms: Link,
    output: Link,
    starts: Address,
    indices: Address,
    has_points: Address,
    num_nodes: u64,
}

/// Mirrors `Args` in kernels/operator/fold.h.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FoldArguments {
    slots: Address,
    folds: Address,
    num_folds: u64,
}

/// What a sum at points needs of its [`super::schedule::Schedule`], on the device.
#[derive(Clone)]
pub struct Folds {
    /// Each round's table, and its number of folds.
    pub rounds: Vec<(Address, usize)>,
    /// Null if every element has some.
    pub has_points: Address,
}

/// Adds one port's element vector to its output.
pub struct OrderedSum {
    kernel: Arc<Loaded>,
    fold: Option<(Arc<Loaded>, Folds)>,
    terms: Access,
    table: Arc<Transpose>,
    comp_stride: usize,
}

impl OrderedSum {
    fn spec(port: &Port, table: &Transpose, has_pieces: bool, precision: Precision) -> Spec {
        let mut terms = port.terms();
        // Only an orientation needs to know where an element ends, so other sizes share a kernel.
        if terms.orientation == Orientation::None {
            terms = terms.as_list();
        }
        let (comps, split) = if table.is_split { (1, terms.comps) } else { (terms.comps, 1) };
        Spec::new(SUM, format!("c{comps}"), precision, BLOCK, 1)
            .nested("Terms", terms.describe(Nested::default().alias("Scalar", precision.c_type())))
            .int("COMPS", comps)
            .int("SPLIT", split)
            .int("ELEMENT_TERMS", if has_pieces { port.size() * split } else { 0 })
            .int("GROUP", (24 / comps).clamp(1, 4))
    }

    /// At points there are `folds`. Their kernel is built even if they are empty, since the counts will change.
    pub fn new(
        port: &Port,
        restriction: &Restriction,
        folds: Option<Folds>,
        precision: Precision,
        jit: &Jit,
    ) -> Result<Self> {
        let (terms, table) = (port.terms(), restriction.transpose(jit)?.clone());
        Ok(Self {
            kernel: jit.kernel(&Self::spec(port, &table, folds.is_some(), precision))?,
            fold: folds
                .map(|folds| jit.kernel(&fold_spec(port, precision)).map(|kernel| (kernel, folds)))
                .transpose()?,
            comp_stride: restriction.comp_stride(),
            terms,
            table,
        })
    }

    /// Whether it can set every value of such a vector, and so spare its clearing.
    pub fn fills(&self, length: usize) -> bool {
        self.table.filled_length == Some(length)
    }

    /// # Safety
    /// Both arrays must be on the current device: the port's element vector, and a vector for its restriction.
    pub unsafe fn launch(&self, terms: Address, output: Address, adds: bool) -> Result<()> {
        if let Some((kernel, folds)) = &self.fold {
            for &(table, count) in &folds.rounds {
                let arguments = FoldArguments { slots: terms, folds: table, num_folds: count as u64 };
                let blocks = (count * self.terms.size * self.terms.comps).div_ceil(BLOCK.threads);
                // SAFETY: the element vector has a slot for each piece.
                unsafe { kernel.launch(blocks, 0, bytes_of(&arguments), &[])? };
            }
        }
        let table = &self.table;
        let arguments = SumArguments {
            terms: Link { vector: terms, ..Link::new(&self.terms) },
            output: Link {
                vector: output,
                offsets: table.places.as_ref().map_or(0, |places| places.address()),
                strides: [table.node_stride as u64, self.comp_stride as u64, 0],
                adds: adds.into(),
                ..Link::default()
            },
            starts: table.starts.address(),
            indices: table.indices.address(),
            has_points: self.fold.as_ref().map_or(0, |(_, folds)| folds.has_points),
            num_nodes: table.num_nodes as u64,
        };
        // SAFETY: the caller vouches for the arrays, and the table is this restriction's.
        unsafe { self.kernel.launch(table.num_nodes.div_ceil(BLOCK.threads), 0, bytes_of(&arguments), &[]) }
    }
}
