//! The `ferroceed` command. docs/command.md is its manual.

mod preload;
mod run;

use std::process::ExitCode;

use lexopt::prelude::*;

const USAGE: &str = "Usage: ferroceed run [--library FILE] -- PROGRAM [ARGUMENT...]";

fn main() -> ExitCode {
    dispatch().unwrap_or_else(|error| {
        eprintln!("ferroceed: {error}\n{USAGE}");
        ExitCode::from(2)
    })
}

fn dispatch() -> Result<ExitCode, lexopt::Error> {
    let mut parser = lexopt::Parser::from_env();
    match parser.next()?.ok_or("a command is missing")? {
        Short('h') | Long("help") => println!("{USAGE}"),
        Short('V') | Long("version") => println!("ferroceed {}", env!("CARGO_PKG_VERSION")),
        Value(command) if command == "run" => {
            let mut library = None;
            loop {
                match parser.next()?.ok_or("a program is missing")? {
                    Long("library") => library = Some(parser.value()?.into()),
                    Value(program) => return Ok(run::run(library, &program, &parser.raw_args()?.collect::<Vec<_>>())),
                    other => return Err(other.unexpected()),
                }
            }
        }
        other => return Err(other.unexpected()),
    }
    Ok(ExitCode::SUCCESS)
}
