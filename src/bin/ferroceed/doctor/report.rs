//! What the doctor found. These fields are the keys of `--json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::operator::OperatorTrial;
use super::trial::Trial;
use crate::cache;

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub system: String,
    pub library: Option<String>,
    pub target: Option<String>,
    pub environment: BTreeMap<String, String>,
    pub host: Option<Host>,
    pub devices: Vec<Gpus>,
    pub compilers: Vec<Compiler>,
    pub cache: cache::Summary,
    pub applies: Vec<Apply>,
    pub findings: Vec<Finding>,
    pub speed: Speed,
    pub verdict: Verdict,
}

#[derive(Serialize, Deserialize)]
pub struct Host {
    pub path: String,
    pub version: String,
    pub is_tested: bool,
    pub is_newer: bool,
    pub scalar: String,
    pub has_apply_add: bool,
    pub counts_references: bool,
    pub gen_checks_bases: bool,
    pub vendors: Vec<String>,
}

/// One vendor's devices.
#[derive(Serialize, Deserialize)]
pub struct Gpus {
    pub vendor: String,
    pub driver: Option<String>,
    pub names: Vec<String>,
    pub error: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Compiler {
    /// A vendor, or the emulator.
    pub serves: String,
    pub identity: Option<String>,
    pub error: Option<String>,
}

impl Compiler {
    pub fn new(serves: &str, identity: Result<String, String>) -> Self {
        Self { serves: serves.into(), error: identity.clone().err(), identity: identity.ok() }
    }
}

#[derive(Serialize)]
pub struct Apply {
    pub resource: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// It is tried once the bases have passed.
    pub operator: Option<OperatorTrial>,
    pub log: Vec<String>,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Outcome {
    Passed(Trial),
    Failed { reason: String },
    Skipped { reason: String },
}

#[derive(Default, Serialize)]
pub struct Speed {
    /// Unknown if there was no libCEED to try.
    pub faster: Option<bool>,
    /// What will be, or why nothing will.
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// ferroceed would not serve the program, or not rightly.
    Problem,
    /// It kept the doctor from trying an apply.
    Unchecked,
    Warning,
}

#[derive(PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub what: String,
    pub remedy: &'static str,
}

impl Finding {
    pub fn problem(what: impl Into<String>, remedy: &'static str) -> Self {
        Self { severity: Severity::Problem, what: what.into(), remedy }
    }

    pub fn unchecked(what: impl Into<String>, remedy: &'static str) -> Self {
        Self { severity: Severity::Unchecked, what: what.into(), remedy }
    }

    pub fn warning(what: impl Into<String>, remedy: &'static str) -> Self {
        Self { severity: Severity::Warning, what: what.into(), remedy }
    }
}

/// Its value is the exit status.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ready = 0,
    Broken = 1,
    Unchecked = 3,
}
