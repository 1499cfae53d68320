//! The C boundary: exported symbols, the registration hooks, and libCEED's callbacks.
//!
//! Each is `C-unwind`, since the handler of an error of ours may throw a C++ exception through it.
//! Rust aborts on one thrown for libCEED's own error under a call of ours, so we find what we can
//! first. Panics never leave: see [`guard`].

mod bases;
#[cfg(not(feature = "static"))]
mod constructor;
mod exports;
mod guard;
mod hooks;
#[cfg(not(feature = "static"))]
mod init_hook;
pub mod inits;
#[cfg(not(feature = "static"))]
mod trampoline;
