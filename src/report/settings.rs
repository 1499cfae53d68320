//! The variables that switch the report and its kin on. docs/settings.md lists those for users.

use std::ffi::OsString;

use super::file::Destination;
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
    match choose(REPORT, value(REPORT), &[(true, ON), (false, OFF), (false, &["disable", "disabled"])]) {
        Ok(is_on) => is_on.unwrap_or(false).then(|| "ferroceed-report.json".into()),
        Err(_) => value(REPORT),
    }
}

pub(super) fn verified_applies() -> u64 {
    wanted_applies().inspect_err(|why| log::warn(why)).unwrap_or(0)
}

fn wanted_applies() -> Result<u64, String> {
    let Some(text) = value(VERIFY) else { return Ok(0) };
    let word = || choose(VERIFY, Some(text.clone()), &[(1, ON), (0, OFF), (u64::MAX, &["all"])]).ok().flatten();
    let count = text.to_string_lossy().parse().ok().or_else(word);
    count.ok_or_else(|| format!("{VERIFY}={text:?} is not valid, and is ignored: expected a number of applies, or all"))
}

/// What a run would warn of at its start.
pub fn mistakes() -> Vec<String> {
    let fault = report().and_then(|name| Destination::named(&name, None, std::process::id()).fault());
    fault.into_iter().chain(wanted_applies().err()).collect()
}

pub(super) fn expects_service() -> bool {
    value(EXPECTS_SERVICE).is_some()
}

/// Whether this is the stock run of `ferroceed compare`.
pub fn is_stock_run() -> bool {
    value(STOCK).is_some()
}
