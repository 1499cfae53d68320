//! Messages on standard error.

use std::collections::BTreeSet;
use std::io::Write;

use once_cell::sync::Lazy;
use parking_lot::Mutex;

use crate::settings;

/// How much is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Off,
    Warn,
    Info,
}

static LEVEL: Lazy<Level> = Lazy::new(|| {
    let (level, complaint) = settings::log_level();
    complaint.inspect(|why| print("warning: ", why));
    level
});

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

/// Says what ferroceed is doing, once a process, if the user asked.
pub fn info(message: &str) {
    if shows_info() {
        print("", message);
    }
}

fn print(label: &str, message: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let text: String = message.lines().map(|line| format!("ferroceed: {label}{line}\n")).collect();
    if SAID.lock().insert(text.clone()) {
        // One write keeps MPI ranks from mixing their lines. A closed stderr is not our concern.
        let _ = std::io::stderr().write_all(text.as_bytes());
    }
}
