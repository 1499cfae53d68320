//! Messages on standard error.

use std::collections::BTreeSet;
use std::io::Write;

use parking_lot::Mutex;

/// Prints a warning, once a process.
pub fn warn(message: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().insert(message.to_owned()) {
        // One write keeps MPI ranks from mixing their lines. A closed stderr is not our concern.
        let _ = std::io::stderr().write_all(format!("ferroceed: warning: {message}\n").as_bytes());
    }
}
