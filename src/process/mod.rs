//! The process is the host's. It may fork, cancel a thread or run a library's constructor at any moment, and
//! a signal may kill it.
//!
//! So data for the whole process is in a [`Global`], and values that are made once are in a [`Once`] or a
//! [`Lazy`]. The usual locks and once-cells can hang a child or a constructor.

mod fork;
mod once;
mod shield;

pub use fork::{Global, NoFork};
pub use once::{Lazy, Once};
pub use shield::{print_error, uncancelled, write_unsignalled};
