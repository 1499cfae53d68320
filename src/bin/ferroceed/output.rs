//! Printing that survives a closed pipe, where `println!` would panic.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use serde::Serialize;

/// Gives `status` back, unless the text was lost.
pub fn print(text: &str, status: ExitCode) -> ExitCode {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => fail(&format!("cannot write the output: {error}"), 1),
        _ => status,
    }
}

pub fn print_json(value: &impl Serialize, status: ExitCode) -> ExitCode {
    match serde_json::to_string_pretty(value) {
        Ok(text) => print(&(in_ascii(&text) + "\n"), status),
        Err(error) => fail(&format!("cannot write JSON: {error}"), 1),
    }
}

/// serde_json leaves alone the controls from DEL on, and the marks that turn text round. Terminals obey them.
fn in_ascii(json: &str) -> String {
    let escape = |unit| match u8::try_from(unit) {
        Ok(byte @ ..0x7f) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escape).collect()
}

pub fn fail(why: &str, status: u8) -> ExitCode {
    // One write keeps MPI ranks from mixing their lines.
    let _ = io::stderr().write_all(format!("ferroceed: {why}\n").as_bytes());
    ExitCode::from(status)
}

/// Such as "1 kernel" or "2 kernels".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
