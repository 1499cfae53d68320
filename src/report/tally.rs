//! What FERROCEED_VERIFY has found.

use std::collections::BTreeSet;

use super::format::{Kind, Verified};
use super::settings::VERIFY;
use super::text::{counted, difference, printable, shortened};
use crate::log;
use crate::process::Global;

/// After so many, only the last line tells of them.
const MOST_WARNINGS: usize = 100;

/// How one apply compared with stock's. A difference is a share of the largest value.
pub enum Verdict {
    Rounding(f64),
    Wrong(f64),
    Skipped(String),
}

#[derive(Default)]
pub(super) struct Tally(Global<Counts>);

#[derive(Default)]
struct Counts {
    total: Verified,
    /// What gave the largest difference.
    worst: String,
    /// What has been warned of, and whether for being wrong.
    warned: BTreeSet<(String, bool)>,
}

impl Counts {
    /// Whether it calls for a warning.
    fn add(&mut self, name: String, found: Verified) -> bool {
        if found.applies > 0 && (self.total.applies == 0 || found.largest_difference > self.total.largest_difference) {
            self.worst.clone_from(&name);
        }
        self.total = self.total.and(found);
        let is_notable = found.wrong + found.skipped > 0 && self.warned.len() < MOST_WARNINGS;
        is_notable && self.warned.insert((name, found.wrong > 0))
    }
}

impl Tally {
    /// Warns once for each kind that is wrong, or that cannot be compared.
    pub fn note(&self, kind: &Kind, verdict: Verdict) -> Verified {
        let (name, none) = (printable(&kind.to_string()), Verified::default());
        let (found, warning) = match verdict {
            Verdict::Rounding(largest_difference) => (Verified { applies: 1, largest_difference, ..none }, None),
            Verdict::Wrong(largest_difference) => (
                Verified { applies: 1, wrong: 1, largest_difference, ..none },
                Some(format!(
                    "{name} is WRONG: its difference from libCEED's ref is {}, which rounding cannot explain. \
                 Report it, and set FERROCEED_DISABLE=1 meanwhile",
                    difference(largest_difference)
                )),
            ),
            Verdict::Skipped(why) => (
                Verified { skipped: 1, ..none },
                Some(format!("{name} could not be checked: {}", printable(&shortened(why.trim_end(), 500)))),
            ),
        };
        let is_new = self.0.lock().add(name, found);
        warning.filter(|_| is_new).inspect(|warning| log::warn(&format!("{VERIFY}: {warning}")));
        found
    }

    pub fn sum_up(&self) {
        let (Verified { applies, wrong, skipped, largest_difference }, worst) = {
            let counts = self.0.lock();
            (counts.total, counts.worst.clone())
        };
        let (all, largest) = (counted(applies, "apply"), difference(largest_difference));
        let rest = if skipped > 0 { format!("; {skipped} could not be checked") } else { String::new() };
        match (applies, wrong) {
            (0, _) => log::warn(&format!("{VERIFY}: no apply of ferroceed's was checked{rest}")),
            (_, 0) => log::say(&format!(
                "{VERIFY}: {all} matched libCEED's ref; the largest difference is {largest}, in {worst}{rest}"
            )),
            _ => log::warn(&format!(
                "{VERIFY}: WRONG in {wrong} of {all}; the largest difference is {largest}, in {worst}{rest}"
            )),
        }
    }
}
