//! Quadrature weights: one element's are multiplied out on the host, and a kernel repeats them.

use crate::device::Block;
use crate::element::Definition;
use crate::error::Result;
use crate::jit::{Family, Members, Spec};
use crate::launch::{Argument, Grid, Recipe};

const REPEAT: Family = Family { header: "basis/repeat.h", template: "Repeat" };
const THREADS: usize = 256;
const PER_THREAD: usize = 8;

pub fn recipe(basis: &Definition) -> Result<Recipe> {
    let table = basis.element_weights()?;
    let block = Block { threads: THREADS, shared_bytes: 0 };
    let spec = Spec::new(REPEAT, "weight".into(), basis.precision, block, 1).int("PER_THREAD", PER_THREAD);
    let grid = Grid::Tiles { items: THREADS * PER_THREAD, blocks: 1 };
    let length = Argument::Value((table.len() as u64).to_ne_bytes().into());
    Ok(Recipe { table: Some(basis.precision.try_encode(&table)?), ..Recipe::new(spec, grid, vec![length]) })
}
