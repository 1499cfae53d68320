//! The C boundary: exported symbols, the registration hooks, and libCEED's callbacks.
//!
//! Each is `C-unwind`, since an error handler may throw a C++ exception through it. Panics never
//! leave: see [`guard`].

mod bases;
#[cfg(not(feature = "static"))]
mod constructor;
mod exports;
mod guard;
mod hooks;
pub mod inits;
