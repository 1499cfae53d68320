//! From a number of items to a number of blocks.

/// How many blocks a batch takes.
#[derive(Clone, Copy, Debug)]
pub enum Grid {
    /// `blocks` for each `items`.
    #[allow(missing_docs)]
    Tiles { items: usize, blocks: usize },
    /// The same, up to what the device runs at once. The kernel loops.
    #[allow(missing_docs)]
    Resident { items: usize, blocks: usize },
    /// One an item, up to this many. The kernel loops.
    AtMost(usize),
}

impl Grid {
    /// The device runs `resident` blocks at once. A kernel that loops gets no more than `most`.
    pub fn blocks(self, num_items: usize, resident: usize, most: usize) -> usize {
        match self {
            Self::Tiles { items, blocks } => num_items.div_ceil(items).saturating_mul(blocks),
            Self::Resident { items, blocks } => {
                num_items.div_ceil(items).min((resident.min(most) / blocks).max(1)) * blocks
            }
            Self::AtMost(blocks) => num_items.min(blocks).min(most),
        }
    }
}
