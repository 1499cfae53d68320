//! The reports of a job's processes as one. A job goes at the pace of its slowest rank, so that rank's time counts.

use std::collections::BTreeMap;

use ferroceed::inspect::format::{Kind, Report, Resource, Row};
use ferroceed::inspect::text::counted;
use itertools::Itertools;
use serde::Serialize;

/// These fields are the keys of `--json`.
#[derive(Serialize)]
pub struct Summary {
    pub programs: Vec<String>,
    pub stock: bool,
    pub processes: usize,
    pub ranks: usize,
    pub wall_seconds: f64,
    /// In all the lists together.
    pub libceed_seconds: f64,
    pub compile_seconds: f64,
    pub setup_seconds: f64,
    pub resources: Vec<Resource>,
    pub operators: Vec<Merged>,
    pub bases: Vec<Merged>,
    pub assembly: Vec<Merged>,
    /// Why the whole may mislead.
    pub notes: Vec<String>,
}

/// Counts of calls and times are the largest of any rank. Elements and bytes are those of all.
#[derive(Serialize)]
pub struct Merged {
    #[serde(flatten)]
    pub row: Row,
    /// The slowest rank's time over the mean.
    pub imbalance: Option<f64>,
}

impl Summary {
    /// `group` gives the kind that a row is listed under.
    pub fn new(reports: &[Report], group: &dyn Fn(&Kind) -> Kind) -> Self {
        let ranks = reports.iter().into_group_map_by(|report| report.rank.unwrap_or(0));
        let ranks: Vec<_> = ranks.into_iter().sorted_by_key(|(rank, _)| *rank).map(|(_, reports)| reports).collect();
        let slowest = |time: &dyn Fn(&Report) -> f64| {
            ranks.iter().map(|rank| rank.iter().map(|report| time(report)).sum()).fold(0.0, f64::max)
        };
        let in_all = |time: fn(&Row) -> f64| {
            slowest(&|report| report.operators.iter().chain(&report.bases).chain(&report.assembly).map(time).sum())
        };
        Self {
            programs: reports.iter().map(|report| report.program.clone()).unique().collect(),
            stock: reports.iter().any(|report| report.stock),
            processes: reports.len(),
            ranks: ranks.len(),
            wall_seconds: slowest(&|report| report.wall_seconds),
            libceed_seconds: in_all(|row| row.seconds),
            compile_seconds: in_all(|row| row.compile_seconds),
            setup_seconds: in_all(|row| row.setup_seconds),
            resources: reports.iter().flat_map(|report| &report.resources).unique().cloned().collect(),
            operators: merge(&ranks, |report| &report.operators, group),
            bases: merge(&ranks, |report| &report.bases, group),
            assembly: merge(&ranks, |report| &report.assembly, group),
            notes: notes(reports, ranks.len()),
        }
    }

    pub fn lists(&self) -> [&[Merged]; 3] {
        [&self.operators, &self.bases, &self.assembly]
    }
}

fn notes(reports: &[Report], ranks: usize) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(expected) =
        reports.iter().filter_map(|report| report.ranks).max().filter(|&count| count as usize > ranks)
    {
        notes.push(format!("There are reports from only {ranks} of the job's {expected} ranks."));
    }
    if !reports.iter().map(|report| (report.ranks, report.stock)).all_equal() {
        notes.push("These reports come from different runs.".into());
    }
    if reports.len() > ranks {
        let (processes, ranks) = (counted(reports.len() as u64, "process"), counted(ranks as u64, "rank"));
        notes.push(format!("There are {processes} for {ranks}. Those of one rank are added up."));
    }
    notes
}

/// The longest first.
fn merge(ranks: &[Vec<&Report>], list: fn(&Report) -> &Vec<Row>, group: &dyn Fn(&Kind) -> Kind) -> Vec<Merged> {
    let mut kinds = BTreeMap::<Kind, Vec<Row>>::new();
    for reports in ranks {
        let mut own = BTreeMap::<Kind, Row>::new();
        for report in reports {
            for (kind, members) in list(report).iter().into_group_map_by(|row| group(&row.kind)) {
                let row = of_group(&members);
                let sum = own.entry(kind).or_default();
                *sum = combine(std::mem::take(sum), &row, Join::Processes);
            }
        }
        own.into_iter().for_each(|(kind, row)| kinds.entry(kind).or_default().push(row));
    }
    let merged = kinds.into_iter().map(|(kind, rows)| {
        let (mut row, total) = (Row { kind, ..Row::default() }, rows.iter().map(|row| row.seconds).sum::<f64>());
        row = rows.iter().fold(row, |all, row| combine(all, row, Join::Ranks));
        row.bytes_per_second = (row.timed_calls > 0 && row.bytes > 0 && total > 0.0).then(|| row.bytes as f64 / total);
        let imbalance = (ranks.len() > 1 && total > 0.0).then(|| row.seconds * ranks.len() as f64 / total);
        Merged { row, imbalance }
    });
    merged.sorted_by(|first, second| second.row.seconds.total_cmp(&first.row.seconds)).collect()
}

/// Composites and their parts, in one process. The calls are those of the part that was applied most often.
fn of_group(members: &[&Row]) -> Row {
    let (wholes, parts): (Vec<&Row>, Vec<&Row>) = members.iter().partition(|row| !row.kind.parts.is_empty());
    let most = |count: fn(&Row) -> u64| {
        let uses = wholes.iter().flat_map(|row| row.kind.parts.iter().map(|part| (part, count(row))));
        let uses = uses.chain(parts.iter().map(|row| (&row.kind, count(row)))).into_grouping_map();
        uses.reduce(|sum, _, calls| sum.saturating_add(calls)).into_values().max().unwrap_or(0)
    };
    let row = members.iter().fold(Row::default(), |all, row| combine(all, row, Join::Members));
    let elements = wholes.iter().map(|row| row.elements).max().unwrap_or(row.elements);
    Row { calls: most(|row| row.calls), stock_calls: most(|row| row.stock_calls), elements, ..row }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Join {
    /// The parts of a composite.
    Members,
    /// One after the other.
    Processes,
    /// Side by side.
    Ranks,
}

fn combine(all: Row, row: &Row, join: Join) -> Row {
    let count = if join == Join::Processes { u64::saturating_add } else { u64::max };
    let elements = if join == Join::Processes { u64::max } else { u64::saturating_add };
    let time = |first: f64, second: f64| if join == Join::Ranks { first.max(second) } else { first + second };
    let explained = if all.reason.is_some() { &all } else { row };
    Row {
        elements: elements(all.elements, row.elements),
        fused: all.fused.into_iter().chain(row.fused).min(),
        reason: explained.reason.clone(),
        remedy: explained.remedy.clone(),
        calls: count(all.calls, row.calls),
        stock_calls: count(all.stock_calls, row.stock_calls),
        timed_calls: count(all.timed_calls, row.timed_calls),
        setup_calls: count(all.setup_calls, row.setup_calls),
        seconds: time(all.seconds, row.seconds),
        bytes: all.bytes.saturating_add(row.bytes),
        bytes_per_second: None,
        compile_seconds: time(all.compile_seconds, row.compile_seconds),
        setup_seconds: time(all.setup_seconds, row.setup_seconds),
        verified: all.verified.into_iter().chain(row.verified).reduce(|first, second| first.and(second)),
        kind: all.kind,
    }
}
