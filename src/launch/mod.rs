//! What any kernel needs in order to run: its arguments, its grid and its shared memory.

mod arguments;
mod batch;
mod grid;
mod shared;
pub mod strides;

pub use arguments::{Argument, BoundArguments};
pub use batch::{Batch, Launcher, Recipe};
pub use grid::Grid;
pub use shared::SharedTable;
