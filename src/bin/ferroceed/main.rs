//! The `ferroceed` command. docs/command.md is its manual.

mod arguments;
mod binary;
mod bundle;
mod cache;
mod columns;
mod compare;
mod doctor;
mod output;
mod preload;
mod report;
mod run;

use std::process::ExitCode;

use arguments::{Request, USAGE};

const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    match arguments::parse(lexopt::Parser::from_env()) {
        Ok(Request::Help) => output::print(USAGE, ExitCode::SUCCESS),
        Ok(Request::Version) => {
            output::print(concat!("ferroceed ", env!("CARGO_PKG_VERSION"), "\n"), ExitCode::SUCCESS)
        }
        Ok(Request::Run { library, report, program, arguments }) => {
            run::run(library, report.as_deref(), &program, &arguments)
        }
        Ok(Request::Compare(options)) => compare::run(&options),
        Ok(Request::Report { files, json }) => report::run(&files, json),
        Ok(Request::Doctor(options)) => doctor::run(&options),
        Ok(Request::Probe { question, libraries }) => doctor::probe::answer(&question, &libraries),
        Ok(Request::ShowCache { json }) => cache::show(json),
        Ok(Request::ListCache { json }) => cache::list::list(json),
        Ok(Request::ShareCache { folder, json }) => cache::share(&folder, json),
        Ok(Request::ClearCache { json }) => cache::clear(json),
        Err(error) => output::fail(&format!("{error}; try `ferroceed --help`"), WRONG_USAGE),
    }
}
