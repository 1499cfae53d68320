//! The doctor's questions. Each is answered by another process of this command, which alone loads
//! libCEED and the drivers.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use ferroceed::inspect::{self, Library, Vendor, settings};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::report::{Compiler, Gpus, Host};
use super::{child, operator, trial};
use crate::{output, preload};

/// The subcommand, which is not for users.
pub const COMMAND: &str = "doctor-step";
/// Starts the line with the answer. libCEED may print others.
const ANSWER: &str = "ferroceed answers: ";

#[derive(Serialize, Deserialize)]
pub enum Question {
    Host,
    /// For a vendor's name.
    Gpus(String),
    EmulatorCompiler,
    /// For a resource.
    Apply(String),
    /// For a resource.
    Operator(String),
}

pub struct Reply<T> {
    pub answer: Result<T, String>,
    /// The lines of standard error.
    pub log: Vec<String>,
}

pub struct Asker {
    /// What to load, ending with libCEED.
    pub libraries: Vec<PathBuf>,
    pub timeout: Duration,
}

impl Asker {
    pub fn ask<T: DeserializeOwned>(&self, question: &Question, preloaded: Option<&Path>) -> Reply<T> {
        // This names the command even if its file has been replaced.
        let mut command = Command::new("/proc/self/exe");
        command.arg(COMMAND).arg(serde_json::json!(question).to_string()).args(&self.libraries);
        // Without a cache, the compiler is put to the test, and nothing is left behind.
        command.envs([("FERROCEED_CACHE_DIR", "off"), ("FERROCEED_SHARED_CACHE", "off")]);
        command.envs([("FERROCEED_LOG", "info"), ("CEED_ERROR_HANDLER", "exit")]);
        command.envs(preloaded.map(|library| ("LD_PRELOAD", preload::list_with(library))));
        // The user's report and checks are for the user's program.
        command
            .env_remove(settings::REPORT)
            .env_remove(settings::VERIFY)
            .env_remove(settings::EXPECTS_SERVICE)
            .env_remove(settings::STOCK);
        let ended = child::supervise(&mut command, self.timeout);

        // As under `srun`.
        let rank = inspect::rank().map(|rank| rank.label()).unwrap_or_default();
        let log: Vec<_> = ended.stderr.lines().map(|line| line.replacen(&rank, "", 1)).collect();
        let stdout = String::from_utf8_lossy(&ended.stdout);
        let answer = stdout.lines().find_map(|line| serde_json::from_str(line.strip_prefix(ANSWER)?).ok());
        let answer = match (answer, ended.failure) {
            (Some(Err(why)), _) => Err(why),
            (Some(Ok(answer)), None) => Ok(answer),
            (_, failure) => Err(explain(failure.as_deref().unwrap_or("ended without an answer"), &log)),
        };
        Reply { answer, log }
    }
}

/// libCEED's error handler ends the process, so the cause is among its last words.
fn explain(failure: &str, log: &[String]) -> String {
    let said: Vec<_> = log.iter().filter(|line| !line.starts_with("ferroceed: ") && !line.trim().is_empty()).collect();
    match said.into_iter().tail(5).join("\n") {
        words if words.is_empty() => format!("the check {failure}"),
        words => format!("the check {failure}: {words}"),
    }
}

/// The other process's side of [`Asker::ask`].
pub fn answer(question: &Question, libraries: &[PathBuf]) -> ExitCode {
    for signal in [libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: this only removes Rust's handler, which would swallow a signal that ends a C program.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // A dependency may load only together with its user, so libCEED's own result is the one that counts.
    let loads: Vec<_> = libraries.iter().map(|library| load(library)).collect();
    let answer = loads.last().cloned().unwrap_or(Ok(())).and_then(|()| {
        Ok(match question {
            Question::Host => serde_json::json!(host()?),
            Question::Gpus(name) => {
                let vendor = Vendor::ALL.into_iter().find(|vendor| vendor.name() == name);
                serde_json::json!(gpus(vendor.ok_or("there is no such vendor")?))
            }
            Question::EmulatorCompiler => inspect::emulator_compiler().map_err(|error| error.to_string())?.into(),
            Question::Apply(resource) => serde_json::json!(trial::run(resource)?),
            Question::Operator(resource) => serde_json::json!(operator::run(resource)?),
        })
    });
    output::print(&format!("\n{ANSWER}{}\n", serde_json::json!(answer)), ExitCode::SUCCESS)
}

/// Into the program's scope and behind any preload, as if the program had linked it.
fn load(library: &Path) -> Result<(), String> {
    // SAFETY: the user has asked for this code to run, and this process is there to take the consequences.
    let loaded = unsafe { Library::open(Some(library), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
    loaded.map(std::mem::forget).map_err(|error| std::error::Error::source(&error).unwrap_or(&error).to_string())
}

fn host() -> Result<Host, String> {
    let facts = inspect::host().map_err(|error| error.to_string())?;
    Ok(Host {
        path: facts.path.display().to_string(),
        version: facts.version,
        is_tested: facts.is_tested,
        is_newer: facts.is_newer,
        scalar: facts.precision.c_type().into(),
        has_apply_add: facts.has_apply_add,
        counts_references: facts.counts_references,
        gen_checks_bases: facts.gen_checks_bases,
        vendors: facts.vendors.iter().map(|vendor| vendor.name().into()).collect(),
    })
}

fn gpus(vendor: Vendor) -> (Gpus, Vec<Compiler>) {
    let inventory = inspect::inventory(vendor);
    let compilers =
        inventory.compilers.into_iter().map(|compiler| compiler.map_err(|error| error.to_string())).unique();
    let error = match &inventory.devices {
        Err(error) => Some(error.to_string()),
        Ok(devices) => devices.is_empty().then(|| "the driver sees no device".into()),
    };
    (
        Gpus {
            vendor: vendor.name().into(),
            driver: inventory.driver,
            names: inventory.devices.unwrap_or_default(),
            error,
        },
        compilers.map(|compiler| Compiler::new(vendor.name(), compiler)).collect(),
    )
}
