//! Printing that survives a closed pipe, where `println!` would panic.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use ferroceed::inspect::text;
pub use ferroceed::inspect::text::counted;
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
    match text::json(value) {
        Ok(text) => print(&text, status),
        Err(error) => fail(&format!("cannot write JSON: {error}"), 1),
    }
}

/// On standard error.
pub fn say(message: &str) {
    // One write keeps MPI ranks from mixing their lines.
    let _ = io::stderr().write_all(format!("ferroceed: {message}\n").as_bytes());
}

pub fn fail(why: &str, status: u8) -> ExitCode {
    say(why);
    ExitCode::from(status)
}
