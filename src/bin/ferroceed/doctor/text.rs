//! The doctor's report, for people.

use std::fmt::{self, Formatter};

use itertools::Itertools;

use super::report::{Host, Outcome, Report, Severity, Verdict};
use super::trial::Trial;
use crate::output::counted;

impl fmt::Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let library = self.library.as_deref().unwrap_or("no usable library");
        section(out, "ferroceed", [format!("{} on {}", self.version, self.system), library.into()])?;
        section(out, "libCEED", self.host.as_ref().map_or(vec!["none that can be served".into()], host))?;
        section(out, "Devices", self.device_lines())?;
        section(out, "Compilers", self.compiler_lines())?;
        section(out, "Cache", self.cache.to_string().lines().map(String::from))?;
        section(out, "Settings", self.environment.iter().map(|(name, value)| format!("{name}={value}")))?;
        section(out, "Applies", self.apply_lines())?;
        let answer = self.speed.faster.map_or("unknown", |faster| if faster { "yes" } else { "no" });
        section(out, "Faster", [format!("{answer}: {}", self.speed.detail)])?;
        for finding in &self.findings {
            let label = match finding.severity {
                Severity::Problem => "PROBLEM",
                Severity::Unchecked => "Not checked",
                Severity::Warning => "Warning",
            };
            writeln!(out, "\n{label}: {}\n  What to do: {}.", finding.what.replace('\n', "\n    "), finding.remedy)?;
        }
        let problems = self.findings.iter().filter(|finding| finding.severity == Severity::Problem).count();
        match self.verdict {
            Verdict::Ready if self.speed.faster == Some(false) => {
                writeln!(out, "\nReady to try, but NOTHING WILL BE FASTER: {}.", self.speed.detail)
            }
            Verdict::Ready => writeln!(
                out,
                "\nReady. Start your program with `ferroceed run -- PROGRAM ...`; `ferroceed compare` measures the gain."
            ),
            Verdict::Broken => writeln!(out, "\nFound {}.", counted(problems as u64, "problem")),
            Verdict::Unchecked => writeln!(out, "\nNo apply could be tried."),
        }
    }
}

fn section(out: &mut Formatter, title: &str, lines: impl IntoIterator<Item = String>) -> fmt::Result {
    let titles = std::iter::once(title).chain(std::iter::repeat(""));
    titles.zip(lines).try_for_each(|(title, line)| writeln!(out, "{title:<11}{}", line.lines().next().unwrap_or("")))
}

fn host(host: &Host) -> Vec<String> {
    let has = |feature| if feature { "yes" } else { "no" };
    let trust = if host.is_tested { "a tested version" } else { "passed the self-test" };
    let vendors = if host.vendors.is_empty() { "none".into() } else { host.vendors.join(", ") };
    vec![
        host.path.clone(),
        format!("{}, {trust}; scalars: {}; GPU backends: {vendors}", host.version, host.scalar),
        format!(
            "ApplyAdd and batched AtPoints: {}; counted references: {}; gen checks bases: {}",
            has(host.has_apply_add),
            has(host.counts_references),
            has(host.gen_checks_bases)
        ),
    ]
}

impl Report {
    fn device_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for gpus in &self.devices {
            let vendor = &gpus.vendor;
            lines.extend(gpus.names.iter().enumerate().map(|(id, name)| format!("{vendor} {id}: {name}")));
            lines.extend(gpus.error.iter().map(|why| format!("{vendor}: none ({why})")));
            lines.extend(gpus.driver.iter().map(|driver| format!("{vendor} driver: {driver}")));
        }
        lines
    }

    fn compiler_lines(&self) -> impl Iterator<Item = String> {
        self.compilers.iter().map(|compiler| match &compiler.identity {
            // The other options are the same everywhere.
            Some(identity) => format!("{}: {}", compiler.serves, identity.split(" -std=").next().unwrap_or(identity)),
            None => format!("{}: none ({})", compiler.serves, compiler.error.as_deref().unwrap_or("").trim()),
        })
    }

    fn apply_lines(&self) -> Vec<String> {
        let width = self.applies.iter().map(|apply| apply.resource.len()).max().unwrap_or(0);
        let lines = self.applies.iter().map(|apply| {
            let outcome = match &apply.outcome {
                Outcome::Passed(Trial { applies, served, error }) => {
                    let bases =
                        (*applies > 0).then(|| format!("ferroceed served {served} of {applies}, error {error:.1e}"));
                    let operator = match apply.operator.as_ref().and_then(|operator| operator.error) {
                        Some(error) => format!("fused an operator, error {error:.1e}"),
                        None => "fused no operator".into(),
                    };
                    format!("passed: {}", bases.into_iter().chain([operator]).join("; "))
                }
                Outcome::Failed { .. } => "FAILED".into(),
                Outcome::Skipped { reason } => format!("skipped: {reason}"),
            };
            format!("{:<width$}  {outcome}", apply.resource)
        });
        if self.applies.is_empty() { vec!["skipped".into()] } else { lines.collect() }
    }
}
