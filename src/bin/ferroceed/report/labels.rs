//! The words for a row, in `report` and in `compare`.

use ferroceed::inspect::format::{Field, Kind, Row};
use ferroceed::inspect::text::{counted, difference, printable};
use itertools::Itertools;

/// The titles of the three lists' first columns.
pub const LISTS: [&str; 3] = ["operator", "direct basis applies", "stock's assembly"];

/// A name for each, with as much more as it takes to tell them apart.
pub fn names<'a>(kinds: impl Iterator<Item = &'a Kind> + Clone) -> Vec<String> {
    let has_one_resource = kinds.clone().map(|kind| &kind.resource).all_equal();
    let uses = kinds.clone().map(|kind| (&kind.resource, kind.to_string())).counts();
    let fields = |fields: &[Field]| fields.iter().map(|field| format!("{}:{}", field.mode, field.size)).join(" ");
    let name = |kind: &Kind| {
        let mut name = kind.to_string();
        if uses[&(&kind.resource, name.clone())] > 1 && !kind.inputs.is_empty() {
            name += &format!(" {} > {}", fields(&kind.inputs), fields(&kind.outputs));
        }
        if has_one_resource { name } else { format!("{name} on {}", kind.resource) }
    };
    kinds.map(name).collect()
}

/// Whether ferroceed did the work.
pub fn served(row: &Row) -> &'static str {
    match row.stock_calls {
        _ if row.calls == 0 => "-",
        0 => "yes",
        calls if calls < row.calls => "partly",
        _ => "no",
    }
}

/// For each cause, the operators that it kept from being fused, and then what FERROCEED_VERIFY found.
pub fn remarks<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> String {
    const MOST_NAMES: usize = 5;
    let mut text = String::new();
    let unfused = rows.clone().filter_map(|row| Some(((row.reason.as_ref()?, &row.remedy), row.kind.name())));
    for ((reason, remedy), names) in unfused.into_group_map().into_iter().sorted() {
        let names: Vec<_> = names.into_iter().unique().collect();
        let rest = (names.len() > MOST_NAMES).then(|| format!("{} more", names.len() - MOST_NAMES));
        let names = names.into_iter().take(MOST_NAMES).chain(rest).join(", ");
        text += &format!("\nNot fused: {}\n", printable(&names));
        text += &format!("  Why: {}\n", reason.lines().map(printable).join("\n    "));
        text.extend(remedy.iter().map(|remedy| format!("  What to do: {}.\n", printable(remedy))));
    }
    let verified = rows.filter_map(|row| Some((&row.kind, row.verified?)));
    if let Some(all) = verified.clone().map(|(_, verified)| verified).reduce(|first, second| first.and(second)) {
        let (applies, largest) = (counted(all.applies, "apply"), difference(all.largest_difference));
        text += &format!("\nVerified {applies}: {} wrong, and the largest difference is {largest}.", all.wrong);
        text += &if all.skipped > 0 { format!(" {} could not be checked.\n", all.skipped) } else { "\n".into() };
    }
    for (kind, verified) in verified.filter(|(_, verified)| verified.wrong > 0) {
        text += &format!("  WRONG by {}: {}\n", difference(verified.largest_difference), printable(&kind.to_string()));
    }
    text
}
