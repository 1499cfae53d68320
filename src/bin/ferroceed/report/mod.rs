//! `ferroceed report`.

pub mod labels;
pub mod merge;
pub mod read;

use std::path::PathBuf;
use std::process::ExitCode;

use ferroceed::inspect::format::Kind;
use ferroceed::inspect::text::{counted, printable};
use itertools::Itertools;
use merge::{Merged, Summary};

use crate::columns::{digits, share, table, time};
use crate::output;

pub fn run(files: &[PathBuf], json: bool) -> ExitCode {
    let reports = match read::all(files) {
        Ok(reports) if reports.is_empty() => return output::fail(&format!("there is no report in {files:?}"), 1),
        Ok(reports) => reports,
        Err(why) => return output::fail(&printable(&why), 1),
    };
    let summary = Summary::new(&reports, &Kind::clone);
    if json {
        output::print_json(&summary, ExitCode::SUCCESS)
    } else {
        output::print(&text(&summary), ExitCode::SUCCESS)
    }
}

/// The backends and their devices, on one line.
pub fn place(summary: &Summary) -> String {
    let names = summary.resources.iter().map(|resource| &resource.name).unique();
    let devices = summary.resources.iter().filter_map(|resource| resource.device.as_ref()).sorted().dedup();
    let ranks = (summary.ranks > 1).then(|| counted(summary.ranks as u64, "rank"));
    printable(&names.chain(devices).chain(&ranks).join(", "))
}

fn text(summary: &Summary) -> String {
    let Summary { wall_seconds, libceed_seconds, .. } = *summary;
    let mut text = format!(
        "{} on {}{}\nWall time {}: {} ({}) in the calls below, {} in compiles and {} in set-up\n",
        printable(&summary.programs.join(", ")),
        if summary.stock { "stock " } else { "" },
        place(summary),
        time(wall_seconds),
        time_or_none(libceed_seconds),
        share(libceed_seconds, wall_seconds),
        time_or_none(summary.compile_seconds),
        time_or_none(summary.setup_seconds),
    );
    for (index, rows) in summary.lists().into_iter().enumerate() {
        // The creation of bases has no calls, and matters only where stock compiles in it.
        let rows: Vec<_> =
            rows.iter().filter(|merged| merged.row.calls > 0 || merged.row.setup_seconds >= 1e-3).collect();
        if !rows.is_empty() {
            text += &format!("\n{}", list(summary, index, &rows));
        }
    }
    let rows = summary.lists().into_iter().flatten().map(|merged| &merged.row);
    if rows.clone().all(|row| row.calls == 0) {
        text += "\nNo operator or basis was applied.\n";
    }
    if !summary.stock {
        text += &labels::remarks(rows);
    }
    text + &summary.notes.iter().map(|note| format!("\n{note}\n")).join("")
}

fn time_or_none(seconds: f64) -> String {
    if seconds > 0.0 { time(seconds) } else { "none".into() }
}

fn list(summary: &Summary, index: usize, rows: &[&Merged]) -> String {
    let (served, is_parallel) = (["fused", "served"].get(index), summary.ranks > 1);
    let titles = ["time", "share"].into_iter().chain(is_parallel.then_some("imbalance"));
    let titles = titles.chain(["calls", "a call", "GB/s", "compile", "set-up", "elements"]).chain(served.copied());
    let mut lines: Vec<Vec<_>> = vec![titles.chain([labels::LISTS[index]]).map(String::from).collect()];
    for (Merged { row, imbalance }, name) in rows.iter().zip(labels::names(rows.iter().map(|merged| &merged.row.kind)))
    {
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".into());
        let mut cells = vec![time(row.seconds), share(row.seconds, summary.wall_seconds)];
        cells.extend(is_parallel.then(|| or_dash(imbalance.map(|ratio| format!("{ratio:.2}")))));
        cells.extend([
            row.calls.to_string(),
            time(row.seconds / row.calls.max(1) as f64),
            or_dash(row.bytes_per_second.map(|speed| digits(speed * 1e-9))),
            time(row.compile_seconds),
            time(row.setup_seconds),
            row.elements.to_string(),
        ]);
        cells.extend(served.map(|_| labels::served(row).into()).into_iter().chain([name]));
        lines.push(cells);
    }
    table(&lines, &[lines[0].len() - 1])
}
