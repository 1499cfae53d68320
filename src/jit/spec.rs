//! A kernel's specification: a template from kernels/, and the `Plan` struct that it is given.

use super::headers::HEADERS;
use crate::device::{Block, Source};
use crate::precision::Precision;

/// A kernel template.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    /// Its file in kernels/.
    pub header: &'static str,
    /// Its name there.
    pub template: &'static str,
}

/// One kernel. Only numbers and our own names go into its text.
#[derive(Clone, Debug)]
pub struct Spec {
    family: Family,
    label: String,
    members: Vec<String>,
    /// The largest block that it is launched with.
    pub block: Block,
    /// The compiler leaves registers for this many blocks on a multiprocessor.
    pub min_blocks: usize,
}

impl Spec {
    /// `label` tells this kernel from others of its family in a profile.
    pub fn new(family: Family, label: String, precision: Precision, block: Block, min_blocks: usize) -> Self {
        Self { family, label, members: Vec::new(), block, min_blocks }
            .alias("Scalar", precision.c_type())
            .int("THREADS", block.threads)
    }

    /// Adds an integer to the plan.
    pub fn int(self, name: &'static str, value: usize) -> Self {
        self.constant(name, &value.to_string())
    }

    /// Adds a flag to the plan.
    pub fn flag(self, name: &'static str, value: bool) -> Self {
        self.constant(name, &value.to_string())
    }

    /// Adds a constant of any type to the plan.
    pub fn constant(mut self, name: &'static str, value: &str) -> Self {
        self.members.push(format!("static constexpr auto {name} = {value};"));
        self
    }

    /// Adds a type to the plan.
    pub fn alias(mut self, name: &'static str, c_type: &str) -> Self {
        self.members.push(format!("using {name} = {c_type};"));
        self
    }

    /// The kernel's symbol.
    pub fn entry(&self) -> String {
        format!("ferroceed_{}_{}", self.family.template, self.label)
    }

    /// What the compiler is given.
    pub fn source(&self) -> Source {
        Source::new(self.text(), HEADERS.clone())
    }

    /// The source's main file.
    pub fn text(&self) -> String {
        let Family { header, template } = self.family;
        format!(
            "#include \"{header}\"\nnamespace ferroceed {{\nstruct Plan {{\n  {}\n}};\n}}\n\
             FERROCEED_ENTRY({}, ferroceed::{template}<ferroceed::Plan>, {}, {})\n",
            self.members.join("\n  "),
            self.entry(),
            self.block.threads,
            self.min_blocks,
        )
    }
}
