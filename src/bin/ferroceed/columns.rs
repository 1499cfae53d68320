//! Tables for a terminal.

use ferroceed::inspect::text::{printable, shortened};

/// One long name must not spoil a table.
const WIDEST: usize = 100;

/// The first row has the titles. Columns are set to the right, except those in `left`.
pub fn table(rows: &[Vec<String>], left: &[usize]) -> String {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| shortened(&printable(cell), WIDEST)).collect()).collect();
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if left.contains(&column) { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// To three digits, with its unit.
pub fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")];
    match units.into_iter().find(|(unit, _)| seconds >= 0.9995 * unit) {
        Some((unit, name)) => format!("{} {name}", digits(seconds / unit)),
        None => "-".into(),
    }
}

/// Three of them, or all before the point.
pub fn digits(value: f64) -> String {
    let decimals = [99.95, 9.995].iter().filter(|&&limit| value < limit).count() + usize::from(value < 0.9995);
    format!("{value:.decimals$}")
}

pub fn share(part: f64, whole: f64) -> String {
    if whole > 0.0 { format!("{:.1}%", 100.0 * part / whole) } else { "-".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_have_three_digits_in_any_unit() {
        let times = [12345.6, 1.0, 0.99996, 0.0123, 9.999e-4, 4.2e-6, 0.0].map(time);
        assert_eq!(times, ["12346 s", "1.00 s", "1.00 s", "12.3 ms", "1.00 ms", "4.20 us", "-"]);
    }

    #[test]
    fn columns_line_up_and_cells_stay_on_their_line() {
        let rows = [["name", "n"], ["é\n", "100"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(table(&rows, &[0]), "name    n\né\\n   100\n");
    }
}
