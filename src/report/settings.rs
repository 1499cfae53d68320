//! The variables that switch the report and its kin on. docs/settings.md lists those for users.

use std::ffi::OsString;

use crate::environment::{OFF, ON, choose, value};
use crate::log;

/// The report's file.
pub const REPORT: &str = "FERROCEED_REPORT";
/// How many applies of each operator and basis are compared with stock's.
pub const VERIFY: &str = "FERROCEED_VERIFY";
/// Set by the command: the user expects to be served, and is told if not.
pub const EXPECTS_SERVICE: &str = "FERROCEED_INTERNAL_RUN";
/// Set by the command: libCEED's own backends do all the work, with only the stopwatch attached.
pub const STOCK: &str = "FERROCEED_INTERNAL_STOCK";

/// The name of the report's file, before its `%` marks are filled in.
pub(super) fn report() -> Option<OsString> {
    match choose(REPORT, value(REPORT), &[(true, ON), (false, OFF)]) {
        Ok(is_on) => is_on.unwrap_or(false).then(|| "ferroceed-report.json".into()),
        Err(_) => value(REPORT),
    }
}

pub(super) fn verified_applies() -> u64 {
    let Some(text) = value(VERIFY) else { return 0 };
    let word = || choose(VERIFY, Some(text.clone()), &[(1, ON), (0, OFF), (u64::MAX, &["all"])]).ok().flatten();
    text.to_string_lossy().trim().parse().ok().or_else(word).unwrap_or_else(|| {
        log::warn(&format!("{VERIFY}={text:?} is not valid, and is ignored: expected a number of applies, or all"));
        0
    })
}

pub(super) fn expects_service() -> bool {
    value(EXPECTS_SERVICE).is_some()
}

/// Whether this is the stock run of `ferroceed compare`.
pub fn is_stock_run() -> bool {
    value(STOCK).is_some()
}
