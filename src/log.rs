//! Messages on standard error.

use std::collections::BTreeSet;

use crate::environment::{Choices, OFF, ON, choose, value};
use crate::mpi;
use crate::process::{Global, Lazy, print_error};

/// How much is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Off,
    Warn,
    Info,
}

static LEVEL: Lazy<Level> = Lazy::new(|| {
    let (level, complaint) = wanted_level();
    complaint.inspect(|why| print("warning: ", why));
    level
});

/// With a complaint, if the setting is wrong.
fn wanted_level() -> (Level, Option<String>) {
    const NAME: &str = "FERROCEED_LOG";
    let levels: Choices<_> = &[
        (Level::Off, &[&["off", "quiet", "silent", "error"], OFF].concat()),
        (Level::Warn, &["warn", "warning", "warnings"]),
        (Level::Info, &[&["info", "debug", "trace", "verbose"], ON].concat()),
    ];
    // libCEED asks only whether its variable exists.
    let default = if std::env::var_os("CEED_DEBUG").is_some() { Level::Info } else { Level::Warn };
    match choose(NAME, value(NAME), levels) {
        Ok(level) => (level.unwrap_or(default), None),
        Err(why) => (default, Some(why)),
    }
}

/// What is wrong with FERROCEED_LOG, if anything.
pub fn mistake() -> Option<String> {
    wanted_level().1
}

/// Whether [`info`] prints.
pub fn shows_info() -> bool {
    *LEVEL >= Level::Info
}

/// Prints a warning, once a process.
pub fn warn(message: &str) {
    if *LEVEL >= Level::Warn {
        print("warning: ", message);
    }
}

/// Prints a result that the user asked for, unless the log is off.
pub fn say(message: &str) {
    if *LEVEL >= Level::Warn {
        print("", message);
    }
}

/// Says what ferroceed is doing, once a process, if the user asked.
pub fn info(message: &str) {
    if shows_info() {
        print("", message);
    }
}

fn print(label: &str, message: &str) {
    static SAID: Global<BTreeSet<String>> = Global::new(BTreeSet::new());
    let rank = mpi::rank().map(mpi::Rank::label).unwrap_or_default();
    let text: String = message.lines().map(|line| format!("ferroceed: {label}{rank}{line}\n")).collect();
    if SAID.lock().insert(text.clone()) {
        // One write keeps MPI ranks from mixing their lines.
        print_error(text.as_bytes());
    }
}
