//! Matches the rows of two runs. These fields are the keys of `--json`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use ferroceed::inspect::format::{Kind, Report, Row};
use itertools::Itertools;
use serde::Serialize;

use super::runs::Run;
use crate::report::merge::{Merged, Summary};
use crate::report::place;

#[derive(Serialize)]
pub struct Comparison {
    pub version: u32,
    pub command: Vec<String>,
    pub stock: Totals,
    pub ferroceed: Totals,
    /// Of the wall time. There is none unless both runs ended well.
    pub speedup: Option<f64>,
    pub operators: Vec<Pair>,
    pub bases: Vec<Pair>,
    pub assembly: Vec<Pair>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub place: String,
    /// The ungrouped rows of the run with ferroceed.
    #[serde(skip)]
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Totals {
    pub status: u8,
    /// Why its times cannot be compared.
    pub failure: Option<String>,
    pub ranks: usize,
    pub wall_seconds: f64,
    pub libceed_seconds: f64,
    pub libceed_share: f64,
    pub compile_seconds: f64,
    pub setup_seconds: f64,
}

#[derive(Serialize)]
pub struct Pair {
    #[serde(flatten)]
    pub kind: Kind,
    pub stock: Option<Times>,
    pub ferroceed: Option<Times>,
    pub speedup: Option<f64>,
}

/// A merged row, without its kind.
pub struct Times(pub Merged);

impl Serialize for Times {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [row, kind] = [serde_json::json!(self.0), serde_json::json!(self.0.row.kind)];
        serializer.collect_map(row.as_object().into_iter().flatten().filter(|(key, _)| kind.get(key).is_none()))
    }
}

impl Comparison {
    pub fn new(command: &[OsString], stock: Run, ferroceed: Run) -> Self {
        let reports = [&stock, &ferroceed].map(|run| run.reports.as_deref().unwrap_or_default());
        let groups = composites(reports.into_iter().flatten());
        let [before, after] =
            reports.map(|reports| Summary::new(reports, &|kind| groups.get(kind).unwrap_or(kind).clone()));
        let (mut totals, rows) =
            ([Totals::new(&stock, &before), Totals::new(&ferroceed, &after)], ungrouped(reports[1]));
        if let Some(lack) = lack_of_stock(&before, &after, stock.failure.is_some()) {
            totals[0].failure = Some(totals[0].failure.take().into_iter().chain([lack]).join("; "));
        }
        let is_fair = totals.iter().all(|totals| totals.failure.is_none());
        let (notes, place) =
            (notes(&totals, &before, &after), place(if after.processes > 0 { &after } else { &before }));
        let [stock, ferroceed] = totals;
        Self {
            version: 1,
            command: command.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            speedup: is_fair.then(|| stock.wall_seconds / ferroceed.wall_seconds),
            stock,
            ferroceed,
            operators: pairs(before.operators, after.operators, is_fair),
            bases: pairs(before.bases, after.bases, is_fair),
            assembly: pairs(before.assembly, after.assembly, is_fair),
            notes,
            place,
            rows,
        }
    }
}

impl Totals {
    fn new(run: &Run, summary: &Summary) -> Self {
        let Summary { ranks, libceed_seconds, compile_seconds, setup_seconds, .. } = *summary;
        let silence = match &run.reports {
            Err(why) => Some(why.clone()),
            Ok(reports) => reports.is_empty().then(|| "it left no report".into()),
        };
        Self {
            status: run.status,
            failure: run.failure.as_ref().map(|failure| format!("it {failure}")).or(silence),
            ranks,
            wall_seconds: run.wall_seconds,
            libceed_seconds,
            libceed_share: libceed_seconds / run.wall_seconds,
            compile_seconds,
            setup_seconds,
        }
    }
}

fn ungrouped(reports: &[Report]) -> Vec<Row> {
    let Summary { operators, bases, assembly, .. } = Summary::new(reports, &Kind::clone);
    [operators, bases, assembly].into_iter().flatten().map(|merged| merged.row).collect()
}

/// Stock gen times a composite as a whole, and we time its parts. So each part is listed with all that it has ever
/// been applied with, under one kind that names them all.
fn composites<'a>(reports: impl Iterator<Item = &'a Report>) -> BTreeMap<Kind, Kind> {
    let wholes =
        reports.flat_map(|report| &report.operators).map(|row| &row.kind).filter(|kind| !kind.parts.is_empty());
    let mut groups = Vec::<BTreeSet<&Kind>>::new();
    for whole in wholes.collect::<BTreeSet<_>>() {
        let mut group: BTreeSet<_> = whole.parts.iter().chain([whole]).collect();
        let linked: Vec<_> = groups.extract_if(.., |other| !other.is_disjoint(&group)).collect();
        group.extend(linked.into_iter().flatten());
        groups.push(group);
    }
    let named = groups.iter().flat_map(|group| {
        let parts: Vec<Kind> = group.iter().filter(|kind| kind.parts.is_empty()).copied().cloned().collect();
        let name = match &parts[..] {
            [only] => only.clone(),
            _ => Kind {
                resource: group.first().map(|kind| kind.resource.clone()).unwrap_or_default(),
                parts,
                ..Kind::default()
            },
        };
        group.iter().map(move |&member| (member.clone(), name.clone()))
    });
    named.collect()
}

/// A program that stores its errors may end well without having run.
fn lack_of_stock(stock: &Summary, ferroceed: &Summary, has_failed: bool) -> Option<String> {
    let has_run = |name: &String| !has_failed && stock.resources.iter().any(|resource| resource.name == *name);
    let names = ferroceed.resources.iter().filter(|resource| !resource.in_stock).map(|resource| &resource.name);
    let lacking = names.filter(|name| name.starts_with("/gpu/") && !has_run(name)).unique().join(" and ");
    (!lacking.is_empty()).then(|| format!("this libCEED was built without {lacking}, which ferroceed supplies"))
}

fn notes(totals: &[Totals; 2], stock: &Summary, ferroceed: &Summary) -> Vec<String> {
    let openings = ["Stock libCEED could not run the program", "The run with ferroceed failed"];
    let mut notes = Vec::new();
    if totals.iter().all(|totals| totals.status == 0 && totals.ranks == 0) {
        notes.push(
            "Neither run left a report: the program never called CeedInit, has libCEED linked in statically, \
             or ended without running its exit handlers."
                .into(),
        );
    } else {
        let failures =
            openings.iter().zip(totals).filter_map(|(opening, totals)| Some((opening, totals.failure.as_ref()?)));
        notes.extend(failures.map(|(opening, why)| format!("{opening}: {why}.")));
    }
    if stock.processes > 0 && !stock.stock {
        notes.push("The first run was not on stock: its launcher must pass on FERROCEED_INTERNAL_STOCK.".into());
    }
    if ferroceed.processes > 0 && !ferroceed.resources.iter().any(|resource| resource.served) {
        notes.push("ferroceed serves none of these resources, so both runs were libCEED's own.".into());
    }
    if ferroceed.resources.iter().any(|resource| resource.served && resource.name.starts_with("/cpu/")) {
        notes.push("The emulator is slow by design. In the stock run, /cpu/self/ref/serial stood in for it.".into());
    }
    notes.into_iter().chain(stock.notes.iter().chain(&ferroceed.notes).unique().cloned()).collect()
}

/// The longest on stock first.
fn pairs(stock: Vec<Merged>, ferroceed: Vec<Merged>, is_fair: bool) -> Vec<Pair> {
    let mut kinds = BTreeMap::<Kind, [Option<Merged>; 2]>::new();
    for (side, rows) in [stock, ferroceed].into_iter().enumerate() {
        for merged in rows {
            let sides = kinds.entry(merged.row.kind.clone()).or_default();
            sides[side] = Some(merged);
        }
    }
    let seconds =
        |sides: &[Option<Merged>; 2]| sides.each_ref().map(|side| side.as_ref().map_or(0.0, |side| side.row.seconds));
    let order = |first: [f64; 2], second: [f64; 2]| second[0].total_cmp(&first[0]).then(second[1].total_cmp(&first[1]));
    let sorted = kinds.into_iter().sorted_by(|first, second| order(seconds(&first.1), seconds(&second.1)));
    let pair = |(kind, sides): (Kind, [Option<Merged>; 2])| {
        // A first call on a GPU is mostly set-up, and what is left of it is too rough to divide.
        let is_timed = |side: &Option<Merged>| {
            side.as_ref().is_some_and(|side| side.row.timed_calls > 0 && side.row.seconds > 0.0)
        };
        let speedup = (is_fair && sides.iter().all(is_timed)).then(|| seconds(&sides)[0] / seconds(&sides)[1]);
        let [stock, ferroceed] = sides.map(|side| side.map(Times));
        Pair { kind, stock, ferroceed, speedup }
    };
    sorted.map(pair).collect()
}
