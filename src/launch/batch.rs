//! Launching a kernel over a batch of items. Components are just more elements, so a batch has
//! `num_comp * num_elem` items and no kernel is specialised on either.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of};

use super::arguments::{Argument, BoundArguments};
use super::grid::Grid;
use crate::device::{Address, Buffer, Scratch};
use crate::error::Result;
use crate::jit::{Jit, Loaded, Spec};

/// The start of a kernel's arguments. Mirrors kernels/basis/batch.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Batch {
    /// What is read.
    pub input: Address,
    /// What is written.
    pub output: Address,
    /// How many items there are.
    pub num_items: u64,
}

/// All that is needed to apply a basis one way: the outcome of planning.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The kernel.
    pub spec: Spec,
    /// Its blocks.
    pub grid: Grid,
    /// The working space that it needs. If there is any, its address follows the [`Batch`].
    pub scratch_bytes: usize,
    /// Its other arguments.
    pub arguments: Vec<Argument>,
    /// A table that takes the place of the batch's input.
    pub table: Option<Vec<u8>>,
    /// How many of the kernel's items make one of the caller's.
    pub pieces_per_item: usize,
}

impl Recipe {
    /// For a kernel that reads the batch's input.
    pub fn new(spec: Spec, grid: Grid, arguments: Vec<Argument>) -> Self {
        Self { spec, grid, scratch_bytes: 0, arguments, table: None, pieces_per_item: 1 }
    }
}

/// A recipe made real. Launching it allocates nothing and never waits.
pub struct Launcher {
    kernel: Arc<Loaded>,
    grid: Grid,
    shared_bytes: usize,
    scratch: Option<Arc<Scratch>>,
    arguments: BoundArguments,
    table: Option<Box<dyn Buffer>>,
    pieces_per_item: usize,
}

impl Launcher {
    /// Compiles the kernel and uploads its arrays.
    pub fn new(recipe: Recipe, jit: &Jit) -> Result<Self> {
        let (kernel, scratch) = (jit.kernel(&recipe.spec)?, (recipe.scratch_bytes > 0).then(|| jit.scratch()));
        scratch.as_ref().map_or(Ok(()), |scratch| scratch.reserve(jit.device(), recipe.scratch_bytes))?;
        Ok(Self {
            kernel,
            scratch,
            grid: recipe.grid,
            shared_bytes: recipe.spec.block.shared_bytes,
            arguments: BoundArguments::new(recipe.arguments, jit)?,
            table: recipe.table.map(|table| jit.device().upload_once(table)).transpose()?,
            pieces_per_item: recipe.pieces_per_item,
        })
    }

    /// Queues the kernel.
    ///
    /// # Safety
    /// The batch must not be empty, and its arrays must hold that many items of the recipe's shape.
    pub unsafe fn launch(&self, batch: Batch) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.launch_within(batch, usize::MAX) }
    }

    /// The size of a small batch that has full tiles and a partial one, and that makes a kernel which
    /// loops do so several times within `most_resident` blocks.
    pub(crate) fn items_to_exercise(&self, most_resident: usize) -> usize {
        let pieces = match self.grid {
            Grid::Tiles { items, .. } => 2 * items + items.div_ceil(3),
            Grid::Resident { items, .. } => 4 * most_resident * items + items.div_ceil(3),
            Grid::AtMost(_) => most_resident + 1,
        };
        pieces.div_ceil(self.pieces_per_item)
    }

    /// As [`Self::launch`], on a device that runs no more than `most_resident` blocks at once.
    pub(crate) unsafe fn launch_within(&self, mut batch: Batch, most_resident: usize) -> Result<()> {
        batch.num_items *= self.pieces_per_item as u64;
        let blocks = self.grid.blocks(batch.num_items as usize, self.kernel.resident_blocks(), most_resident);
        if let Some(table) = &self.table {
            batch.input = table.address();
        }
        // SAFETY: the caller vouches for the batch, and the rest was planned with this kernel.
        let launch =
            |head: &[u8]| unsafe { self.kernel.launch(blocks, self.shared_bytes, head, &self.arguments.bytes) };
        match &self.scratch {
            None => launch(bytes_of(&batch)),
            Some(scratch) => {
                scratch.lend(|start| launch(bytes_of(&[batch.input, batch.output, batch.num_items, start])))
            }
        }
    }
}
