//! Faster drop-in GPU operators and bases for libCEED.
//!
//! The product is the C library: see `include/ferroceed.h`. The Rust modules are public for the
//! project's own tests and tools, and may change in any release.
//!
//! Calls go one way, from `ffi` down to `device`. docs/architecture.md has the layers.

mod backend;
pub mod basis;
mod callbacks;
mod check;
pub mod device;
pub mod element;
mod environment;
pub mod error;
mod ffi;
mod host;
pub mod inspect;
pub mod jit;
pub mod launch;
mod library;
mod loading;
mod log;
mod mpi;
pub mod operator;
pub mod precision;
mod process;
pub mod qfunction;
mod report;
mod settings;
