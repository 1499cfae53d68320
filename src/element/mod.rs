//! What is known of a basis before any device is: its shape, its matrices, their symmetry and their
//! Chebyshev modes. Everything here is pure.

pub mod chebyshev;
mod definition;
mod direction;
mod kronecker;
mod matrix;
mod structure;

pub use definition::{Definition, Mode, Space};
pub use direction::Direction;
pub use kronecker::{Block, Kronecker};
pub use matrix::Matrix;
pub use structure::Structure;
