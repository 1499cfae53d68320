//! The report's file. These fields are its keys, which docs/report.md describes.
//!
//! Later releases must read what this one writes: a key may be added, with a default, but none may change its meaning.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The value of [`Report::format`].
pub const FORMAT: &str = "ferroceed-report";
/// The value of [`Report::version`].
pub const VERSION: u32 = 1;

/// What one process did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// Tells a report from other JSON.
    pub format: String,
    /// The format's.
    pub version: u32,
    /// The release that wrote it.
    pub ferroceed: String,
    /// The program's file.
    pub program: String,
    /// The process's id.
    pub pid: u32,
    /// Under MPI, its rank.
    pub rank: Option<u32>,
    /// How many ranks there are, if the launcher says.
    pub ranks: Option<u32>,
    /// Whether only the stopwatch was attached.
    pub stock: bool,
    /// From the loading of the library to the exit.
    pub wall_seconds: f64,
    /// What the program gave `CeedInit`.
    pub resources: Vec<Resource>,
    /// Applies of operators, the longest first.
    pub operators: Vec<Row>,
    /// The program's own applies of bases.
    pub bases: Vec<Row>,
    /// Assembly, which is always stock's.
    pub assembly: Vec<Row>,
}

/// One request, and its answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Resource {
    /// As the program gave it.
    pub request: String,
    /// The backend that libCEED picked.
    pub name: String,
    /// Whether that is ferroceed, or has its operators fused by it.
    pub served: bool,
    /// Whether libCEED has a backend of its own for it.
    pub in_stock: bool,
    /// The GPU whose events gave the times. Without one, they are the host's.
    pub device: Option<String>,
}

/// What is the same in all the calls of a row, on every rank and in every run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kind {
    /// The [`Resource::name`] of its Ceed.
    pub resource: String,
    /// Its name, which is empty if it has no source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub qfunction: Option<String>,
    /// What a basis evaluated, or what was assembled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// Whether the points are arbitrary.
    pub at_points: bool,
    /// Its bases.
    pub shapes: Vec<Shape>,
    /// The QFunction's inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Field>,
    /// Its outputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Field>,
    /// Of a composite that stock applied as a whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Kind>,
}

/// A basis's sizes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shape {
    /// `tensor`, `H1`, `H(div)` or `H(curl)`.
    pub space: String,
    /// The element's dimension.
    pub dim: usize,
    /// Nodes: on one axis, for a tensor basis.
    pub p: usize,
    /// Quadrature points, likewise.
    pub q: usize,
    /// Of the field.
    pub components: usize,
}

/// An input or an output of a QFunction.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Field {
    /// `none`, `interp`, `grad`, `div`, `curl` or `weight`.
    pub mode: String,
    /// Its values at a point.
    pub size: usize,
    /// Its basis's place in [`Kind::shapes`].
    pub shape: Option<usize>,
}

/// All the calls of one kind.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    /// What was called.
    #[serde(flatten)]
    pub kind: Kind,
    /// The most in one call.
    pub elements: u64,
    /// For an operator, whether every call was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fused: Option<bool>,
    /// Why not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the user could change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// Exact.
    pub calls: u64,
    /// Those that were left to stock.
    pub stock_calls: u64,
    /// Those that were timed. The others are taken to be like them.
    pub timed_calls: u64,
    /// First calls on a GPU, whose time on the host counts as set-up.
    pub setup_calls: u64,
    /// On the device, in all the calls.
    pub seconds: f64,
    /// The least that all the calls must read and write.
    pub bytes: u64,
    /// Those bytes over those seconds.
    pub bytes_per_second: Option<f64>,
    /// Waiting for ferroceed's kernels, from its compiler or its cache.
    pub compile_seconds: f64,
    /// The rest of getting ready, with any compiles of stock's.
    pub setup_seconds: f64,
    /// What FERROCEED_VERIFY found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified: Option<Verified>,
}

/// The applies that were compared with stock's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verified {
    /// All of them.
    pub applies: u64,
    /// Those whose difference rounding cannot explain.
    pub wrong: u64,
    /// Others, which could not be compared.
    pub skipped: u64,
    /// As a share of the largest value. It is `f64::MAX` for a result that is not finite.
    pub largest_difference: f64,
}

impl Verified {
    /// Both together.
    pub fn and(self, other: Self) -> Self {
        Self {
            applies: self.applies.saturating_add(other.applies),
            wrong: self.wrong.saturating_add(other.wrong),
            skipped: self.skipped.saturating_add(other.skipped),
            largest_difference: self.largest_difference.max(other.largest_difference),
        }
    }
}

impl Kind {
    /// The QFunction and the action, with no shapes. It may hold any character.
    pub fn name(&self) -> String {
        if !self.parts.is_empty() {
            return self.parts.iter().map(Self::name).unique().join(" + ");
        }
        match (self.qfunction.as_deref().map(|name| if name.is_empty() { "(no name)" } else { name }), &self.action) {
            (Some(name), Some(action)) => format!("{action} of {name}"),
            (Some(name), None) => name.into(),
            (None, Some(action)) => format!("basis {action}"),
            (None, None) => "(all further kinds)".into(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let shapes = self.shapes.iter().chain(self.parts.iter().flat_map(|part| &part.shapes));
        let points = self.at_points.then(|| "at points".into());
        match shapes.map(Shape::to_string).unique().chain(points).join(", ") {
            shapes if shapes.is_empty() => write!(out, "{}", self.name()),
            shapes => write!(out, "{} ({shapes})", self.name()),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { space, dim, p, q, components } = self;
        write!(out, "{space} {dim}D P{p} Q{q}")?;
        if *components == 1 { Ok(()) } else { write!(out, " x{components}") }
    }
}
