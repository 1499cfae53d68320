//! Text from the user's code, made safe to print.

use serde::Serialize;

/// With an escape for each character that a terminal would obey or hide.
pub fn printable(text: &str) -> String {
    let mut result = String::new();
    for character in text.chars() {
        match character {
            '"' | '\'' | '\\' => result.push(character),
            _ => result.extend(character.escape_debug()),
        }
    }
    result
}

/// At most `most` characters of it, and a mark if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// In ASCII. serde_json leaves alone the controls from DEL on, and the marks that turn text round. Terminals obey them.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut ascii = String::new();
    for unit in serde_json::to_string_pretty(value)?.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    Ok(ascii + "\n")
}

/// Such as "1 kernel" or "2 kernels".
pub fn counted(count: u64, noun: &str) -> String {
    match noun.strip_suffix("ly") {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}lies"),
        None => format!("{count} {noun}{}", if noun.ends_with('s') { "es" } else { "s" }),
    }
}

/// A share of the largest value, as FERROCEED_VERIFY finds it.
pub fn difference(share: f64) -> String {
    if share < f64::MAX { format!("{share:.1e}") } else { "infinite".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "é'\u{1b}[2J\n\u{9b}\u{202e}𝜑";

    #[test]
    fn controls_are_shown_and_letters_are_kept() {
        assert_eq!(printable(HOSTILE), r"é'\u{1b}[2J\n\u{9b}\u{202e}𝜑");
    }

    #[test]
    fn json_is_ascii_and_loses_nothing() {
        let text = json(&HOSTILE).unwrap();
        assert!(text.trim_end().bytes().all(|byte| (b' '..0x7f).contains(&byte)), "{text}");
        assert_eq!(serde_json::from_str::<String>(&text).unwrap(), HOSTILE);
    }

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!([shortened("ééé", 2), shortened("ééé", 3)], ["éé...", "ééé"]);
    }
}
