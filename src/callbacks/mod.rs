//! The functions that libCEED calls on our objects.
//!
//! Each is `C-unwind`, since the handler of an error of ours may throw a C++ exception through it.
//! Rust aborts on one thrown for libCEED's own error under a call of ours, so we find what we can
//! first. Panics never leave: see [`guard()`].

pub mod bases;
pub mod ceeds;
pub mod fused_ceeds;
mod guard;
mod operators;
mod side_table;
mod stock;
pub mod watched;

pub use guard::guard;
