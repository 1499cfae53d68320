//! Faster drop-in GPU basis backends for libCEED.
//!
//! The product is the C library: see `include/ferroceed.h`. The Rust modules are public for the
//! project's own tests and tools, and may change in any release.
//!
//! Calls go one way: `ffi -> backend -> basis -> jit -> device`, and `backend -> host`.
//! docs/architecture.md gives the reasons.

mod backend;
pub mod basis;
pub mod device;
pub mod error;
mod ffi;
mod host;
pub mod inspect;
pub mod jit;
mod library;
mod log;
pub mod precision;
mod settings;
