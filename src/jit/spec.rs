//! A kernel's specification: a template from kernels/, and the `Plan` struct that it is given.

use std::sync::Arc;

use super::headers::HEADERS;
use super::members::Members;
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
    epilogue: Option<Arc<Source>>,
    /// The largest block that it is launched with.
    pub block: Block,
    /// The compiler leaves registers for this many blocks on a multiprocessor.
    pub min_blocks: usize,
}

impl Spec {
    /// `label` tells this kernel from others of its family in a profile.
    pub fn new(family: Family, label: String, precision: Precision, block: Block, min_blocks: usize) -> Self {
        Self { family, label, members: Vec::new(), epilogue: None, block, min_blocks }
            .alias("Scalar", precision.c_type())
            .int("THREADS", block.threads)
    }

    /// Puts a user's source after ours.
    pub fn followed_by(self, epilogue: Arc<Source>) -> Self {
        Self { epilogue: Some(epilogue), ..self }
    }

    /// The kernel's symbol.
    pub fn entry(&self) -> String {
        format!("ferroceed_{}_{}", self.family.template, self.label)
    }

    /// What the compiler is given.
    pub fn source(&self) -> Source {
        match self.epilogue.as_deref().cloned() {
            None => Source::new(self.text(), HEADERS.clone()),
            Some(user) => {
                Source { text: self.text() + &user.text, headers: [&HEADERS[..], &user.headers].concat(), ..user }
            }
        }
    }

    /// Our own part of the source's main file.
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

impl Members for Spec {
    fn member(mut self, declaration: String) -> Self {
        self.members.push(declaration);
        self
    }
}
