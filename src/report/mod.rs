//! What a user can learn of a run: the report's file, the stopwatch behind it, profilers' ranges, the tally of
//! FERROCEED_VERIFY, and the line that says when nothing was served. docs/report.md is the manual.
//!
//! Nothing here knows of libCEED's handles. No lock is held across a call into libCEED, a driver or the loader.

mod call;
mod file;
pub mod format;
mod gauge;
mod ledger;
mod profiler;
mod session;
pub mod settings;
mod stopwatch;
mod tally;
pub mod text;

pub use call::{Call, Frame, Scope, Site, note_reason, note_served, note_verdict, set_aside, set_up, set_up_if_first};
pub use file::literal;
pub use ledger::{Entry, List};
pub use session::{Session, is_watching, note_gen_declined, verified_applies};
pub use stopwatch::Stopwatch;
pub use tally::Verdict;
