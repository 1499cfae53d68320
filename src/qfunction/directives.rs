//! Finds where C source names other files, without running the preprocessor.

use std::ops::Range;

/// A place where a file is named.
#[derive(Debug, PartialEq, Eq)]
pub enum Mention<'a> {
    /// In `#include` or `__has_include`. The range covers the name and its delimiters.
    File { range: Range<usize>, name: &'a str, is_quoted: bool },
    /// A directive that reads a file which only the preprocessor could name. The range is its keyword.
    Computed { keyword: Range<usize> },
    /// The same in `__has_include`.
    ComputedTest { keyword: Range<usize> },
}

/// Joins lines that end in a backslash. Their line breaks move to the end, so that later lines keep their numbers.
///
/// The program's own compiler ends a line at a lone CR too, and allows blanks after the backslash. NVRTC would not.
pub fn splice_lines(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut spliced, mut owed) = (String::with_capacity(text.len()), 0);
    for line in text.lines() {
        match line.trim_end_matches([' ', '\t', '\x0b', '\x0c']).strip_suffix('\\') {
            Some(start) => (_, owed) = (spliced.push_str(start), owed + 1),
            None => spliced.extend([line, &"\n".repeat(1 + std::mem::take(&mut owed))]),
        }
    }
    spliced
}

/// Every mention, whatever `#if` it stands under. The lines must have been spliced.
pub fn mentions(text: &str) -> Vec<Mention<'_>> {
    let (mut cursor, mut found, mut starts_line) = (Cursor { text, at: 0 }, Vec::new(), true);
    while let Some(next) = cursor.skip_blanks() {
        let first = cursor.at;
        match next {
            '#' | '%' if starts_line && (next == '#' || cursor.rest().starts_with("%:")) => {
                cursor.at += if next == '#' { 1 } else { 2 };
                cursor.skip_blanks();
                let start = cursor.at;
                match cursor.word() {
                    "include" => found.push(cursor.file().unwrap_or(Mention::Computed { keyword: start..start + 7 })),
                    "include_next" | "import" | "embed" => found.push(Mention::Computed { keyword: start..cursor.at }),
                    _ => {}
                }
            }
            '"' | '\'' => cursor.skip_literal(next),
            _ if is_in_word(next) => match cursor.word() {
                test @ ("__has_include" | "__has_include_next" | "__has_embed")
                    if cursor.skip_blanks() == Some('(') =>
                {
                    cursor.at += 1;
                    let computed = Mention::ComputedTest { keyword: first..first + test.len() };
                    found.push(cursor.file().filter(|_| test == "__has_include").unwrap_or(computed));
                }
                "R" | "LR" | "uR" | "UR" | "u8R" => cursor.skip_raw_string(),
                _ => {}
            },
            _ => cursor.at += next.len_utf8(),
        }
        starts_line = next == '\n';
    }
    found
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_past(&mut self, end: &str) {
        self.at = self.rest().find(end).map_or(self.text.len(), |index| self.at + index + end.len());
    }

    /// Skips spaces and comments, but no line break. It gives what comes next.
    fn skip_blanks(&mut self) -> Option<char> {
        loop {
            let next = self.rest().chars().next()?;
            if self.rest().starts_with("/*") {
                self.at += 2;
                self.skip_past("*/");
            } else if self.rest().starts_with("//") {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            } else if next != '\n' && next.is_whitespace() {
                self.at += next.len_utf8();
            } else {
                return Some(next);
            }
        }
    }

    /// A name, or a number with its digit separators.
    fn word(&mut self) -> &'a str {
        let (rest, is_number) = (self.rest(), self.rest().starts_with(|c: char| c.is_ascii_digit()));
        let length = rest.find(|c| !(is_in_word(c) || is_number && c == '\'')).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// One that is left open, as by an apostrophe under `#if 0`, ends with its line.
    fn skip_literal(&mut self, quote: char) {
        let mut is_escaped = true;
        let end = self.rest().find(|c| {
            let ends = c == '\n' || c == quote && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            ends
        });
        self.at += end.unwrap_or(self.rest().len());
        self.at += usize::from(self.rest().starts_with(quote));
    }

    fn skip_raw_string(&mut self) {
        const LONGEST_TAG: usize = 16;
        let Some(rest) = self.rest().strip_prefix('"') else { return };
        if let Some(length) = rest.bytes().take(LONGEST_TAG + 1).position(|byte| byte == b'(') {
            self.skip_past(&format!("){}\"", &rest[..length]));
        }
    }

    fn file(&mut self) -> Option<Mention<'a>> {
        let close = match self.skip_blanks()? {
            '"' => '"',
            '<' => '>',
            _ => return None,
        };
        let inside = &self.rest()[1..];
        let Some(length) = inside.find([close, '\n']).filter(|&length| inside[length..].starts_with(close)) else {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            return None;
        };
        let range = self.at..self.at + length + 2;
        self.at = range.end;
        Some(Mention::File { range, name: &inside[..length], is_quoted: close == '"' })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        let text = splice_lines(text);
        let name = |mention| match mention {
            Mention::File { range, .. } => text[range].to_owned(),
            Mention::Computed { keyword } | Mention::ComputedTest { keyword } => text[keyword].to_owned(),
        };
        mentions(&text).into_iter().map(name).collect()
    }

    #[test]
    fn odd_spellings_are_found() {
        let text = "  #  include   \"a b.h\" // x\r\n/* c */ # /* d */ include<b//c.h>\n#inc\\\r\nlude \\\n\"d.h\"";
        assert_eq!(names(text), ["\"a b.h\"", "<b//c.h>", "\"d.h\""]);
    }

    #[test]
    fn comments_and_strings_name_nothing() {
        let text = "// #include \"a.h\" \\\n#include \"b.h\"\n/*\n#include \"c.h\" */\nR\"x(\n#include \"d.h\")\"\n)x\"; x # include <e.h>";
        assert_eq!(names(text), [""; 0]);
    }

    #[test]
    fn literals_hide_no_later_line() {
        let text = "\"\\\"/*\"; '\"'; 1'000; \"\\\\\" /* \" */\n#if 0\ndon't /*\n#endif\n#include <a.h>";
        assert_eq!(names(text), ["<a.h>"]);
    }

    #[test]
    fn computed_names_are_told_apart() {
        let text = "#include NAME\n#include_next <a.h>\n#if defined(__has_include) && __has_include( \"b.h\") || __has_include(NAME)";
        assert_eq!(names(text), ["include", "include_next", "\"b.h\"", "__has_include"]);
    }

    #[test]
    fn lines_keep_their_numbers() {
        assert_eq!(splice_lines("a\\\nb\\\nc\nd"), "abc\n\n\nd\n");
    }

    #[test]
    fn lines_end_where_the_compiler_ends_them() {
        assert_eq!(splice_lines("a\rb\\ \t\nc\\\r\r\nd"), "a\nbc\n\n\nd\n");
    }
}
