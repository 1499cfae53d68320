//! The comparison, for people.

use std::fmt::{self, Formatter};

use ferroceed::inspect::format::Row;
use ferroceed::inspect::text::printable;
use itertools::Itertools;

use super::comparison::{Comparison, Pair, Times, Totals};
use crate::columns::{digits, share, table, time};
use crate::report::labels;

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if !self.place.is_empty() {
            writeln!(out, "On {}\n", self.place)?;
        }
        for (index, pairs) in [&self.operators, &self.bases, &self.assembly].into_iter().enumerate() {
            let called: Vec<_> =
                pairs.iter().filter(|pair| pair.rows().iter().flatten().any(|row| row.calls > 0)).collect();
            if !called.is_empty() {
                writeln!(out, "{}", list(index, &called))?;
            }
        }
        write!(out, "{}{}", self.totals(), labels::remarks(self.rows.iter()))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "\n{}", printable(note)))
    }
}

impl Pair {
    fn rows(&self) -> [Option<&Row>; 2] {
        [&self.stock, &self.ferroceed].map(|side| side.as_ref().map(|Times(merged)| &merged.row))
    }
}

fn ratio(speedup: Option<f64>) -> String {
    speedup.map_or_else(|| "-".into(), |ratio| digits(ratio) + "x")
}

fn list(index: usize, pairs: &[&Pair]) -> String {
    let served = ["fused", "served"].get(index);
    let titles = ["stock", "ferroceed", "speed-up", "calls", "elements"].into_iter().chain(served.copied());
    let mut lines: Vec<Vec<_>> = vec![titles.chain([labels::LISTS[index]]).map(String::from).collect()];
    for (pair, name) in pairs.iter().zip(labels::names(pairs.iter().map(|pair| &pair.kind))) {
        let rows = pair.rows();
        let mut cells = rows.map(|row| time(row.map_or(0.0, |row| row.seconds))).to_vec();
        cells.extend([
            ratio(pair.speedup),
            // Other roundings may take a solver another number of steps.
            rows.iter().flatten().map(|row| row.calls).dedup().join("/"),
            rows.iter().flatten().map(|row| row.elements).max().unwrap_or(0).to_string(),
        ]);
        cells.extend(served.map(|_| rows[1].map_or("-", labels::served).into()).into_iter().chain([name]));
        lines.push(cells);
    }
    table(&lines, &[lines[0].len() - 1])
}

impl Comparison {
    fn totals(&self) -> String {
        let sides = [&self.stock, &self.ferroceed];
        let timed = |name: &str, seconds: fn(&Totals) -> f64, has_ratio: bool| {
            let [before, after] = sides.map(seconds);
            let speedup = self.speedup.filter(|_| before > 0.0 && after > 0.0).map(|_| before / after);
            vec![time(before), time(after), if has_ratio { ratio(speedup) } else { String::new() }, name.into()]
        };
        let [before, after] = sides.map(|totals| share(totals.libceed_seconds, totals.wall_seconds));
        let lines = [
            ["stock", "ferroceed", "speed-up", "the whole run"].map(String::from).to_vec(),
            timed("wall time", |totals| totals.wall_seconds, true),
            timed("in libCEED's calls", |totals| totals.libceed_seconds, true),
            vec![before, after, String::new(), "their share of the wall time".into()],
            timed("ferroceed's compiles, which its cache keeps", |totals| totals.compile_seconds, false),
            timed("set-up, with stock's compiles", |totals| totals.setup_seconds, false),
        ];
        table(&lines, &[3])
    }
}
