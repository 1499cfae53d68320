//! `ferroceed doctor`: the steps of the examination, and what each result means.

mod advice;
mod calls;
mod child;
mod operator;
pub mod probe;
mod python;
mod report;
mod speed;
mod target;
mod text;
mod trial;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use ferroceed::inspect::{self, Vendor};
use operator::OperatorTrial;
use probe::{Asker, Question};
use report::{Apply, Compiler, Finding, Gpus, Outcome, Report, Severity, Speed, Verdict};
use trial::Trial;

use crate::{cache, output, preload};

const NO_LIBCEED: &str = "the loader finds no libceed.so";

pub struct Options {
    pub target: Option<OsString>,
    pub library: Option<PathBuf>,
    /// Empty for all that we would take.
    pub resources: Vec<String>,
    pub timeout: Duration,
    pub json: bool,
}

pub fn run(options: &Options) -> ExitCode {
    let report = examine(options);
    let status = ExitCode::from(report.verdict as u8);
    if options.json { output::print_json(&report, status) } else { output::print(&report.to_string(), status) }
}

fn examine(options: &Options) -> Report {
    let library = preload::find_library(options.library.clone());
    let mut report = Report {
        version: env!("CARGO_PKG_VERSION"),
        system: system(),
        library: library.as_ref().ok().map(|library| library.display().to_string()),
        target: options.target.as_ref().map(|target| target.to_string_lossy().into_owned()),
        environment: environment(),
        host: None,
        devices: Vec::new(),
        compilers: Vec::new(),
        cache: cache::Summary::read(),
        applies: Vec::new(),
        findings: Vec::new(),
        speed: Speed::default(),
        verdict: Verdict::Unchecked,
    };
    if let Err(why) = &library {
        report.note(Finding::problem(why, "install the command and the library together, under a plain path"));
    }
    if inspect::is_disabled() {
        report.note(Finding::problem("FERROCEED_DISABLE is on, so nothing is taken over", "unset it"));
    }
    for mistake in inspect::mistakes() {
        report.note(Finding::warning(&mistake, advice::for_warning(&mistake)));
    }
    let asker = report.examine_host(options);
    for vendor in Vendor::ALL {
        report.examine_gpus(&asker, vendor, &options.resources);
    }
    let compiler = asker.ask(&Question::EmulatorCompiler, None).answer;
    report.compilers.push(Compiler::new("emulator", compiler));
    for (fault, remedy) in report.cache.troubles() {
        report.note(Finding::warning(fault, remedy));
    }
    if report.host.is_some() {
        let vendors: Vec<_> = Vendor::ALL.into_iter().filter(|&vendor| report.host_has(vendor)).collect();
        let is_named = !options.resources.is_empty();
        for resource in if is_named { options.resources.clone() } else { inspect::resources(&vendors) } {
            report.examine_resource(&asker, library.as_deref().ok(), resource, is_named);
        }
    }
    report.speed = Speed::of(&report);
    report.verdict = if report.findings.iter().any(|finding| finding.severity == Severity::Problem) {
        Verdict::Broken
    } else if report.has_a_pass() {
        Verdict::Ready
    } else {
        Verdict::Unchecked
    };
    report
}

impl Report {
    /// Several resources often share one cause.
    fn note(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn host_has(&self, vendor: Vendor) -> bool {
        self.host.iter().flat_map(|host| &host.vendors).any(|name| name == vendor.name())
    }

    fn has_a_pass(&self) -> bool {
        self.applies.iter().any(|apply| matches!(apply.outcome, Outcome::Passed(_)))
    }

    /// Later steps load a sound libCEED too, since it decides which driver and compiler a program gets.
    fn examine_host(&mut self, options: &Options) -> Asker {
        let timeout = options.timeout;
        let find = |target: Option<&OsStr>| load_host(Asker { libraries: target::resolve(target, timeout)?, timeout });
        let found = match find(options.target.as_deref()) {
            Err(finding) if finding.what == NO_LIBCEED && options.target.is_some() => {
                Err(Finding { severity: Severity::Problem, ..finding })
            }
            Err(finding) if finding.what == NO_LIBCEED => {
                python::module(None, timeout).map_or(Err(finding), |module| find(Some(module.as_os_str())))
            }
            found => found,
        };
        match found {
            Ok((host, asker)) => {
                if host.vendors.is_empty() {
                    self.note(Finding::warning(
                        "this libCEED has no GPU backends, so ferroceed makes nothing faster",
                        "build libCEED with CUDA_DIR or ROCM_DIR set",
                    ));
                }
                if host.is_newer {
                    self.note(Finding::warning(
                        format!("libCEED {} is newer than any that ferroceed has been tested with", host.version),
                        "it has passed the self-test; to be sure, run `make test-c CEED_DIR=...` in ferroceed's sources",
                    ));
                }
                self.host = Some(host);
                asker
            }
            Err(finding) => {
                self.note(finding);
                Asker { libraries: Vec::new(), timeout }
            }
        }
    }

    fn examine_gpus(&mut self, asker: &Asker, vendor: Vendor, named: &[String]) {
        let name = vendor.name();
        let is_wanted = named.is_empty() || named.iter().any(|resource| resource.starts_with(&vendor.prefix("")));
        let is_needed = is_wanted && self.host_has(vendor);
        let answer = asker.ask::<(Gpus, Vec<Compiler>)>(&Question::Gpus(name.into()), None).answer;
        let is_broken = answer.is_err();
        let (gpus, compilers) = answer.unwrap_or_else(|why| {
            (Gpus { vendor: name.into(), driver: None, names: Vec::new(), error: Some(why) }, Vec::new())
        });
        // Most machines lack one vendor or the other.
        if let Some(why) = gpus.error.as_ref().filter(|_| is_broken || is_needed) {
            let severity = if is_needed { Severity::Problem } else { Severity::Warning };
            self.note(Finding { severity, what: format!("no {name} device: {why}"), remedy: advice::for_devices(why) });
        }
        self.devices.push(gpus);
        self.compilers.extend(compilers);
    }

    fn examine_resource(&mut self, asker: &Asker, library: Option<&Path>, resource: String, is_named: bool) {
        let lacks_device = |(vendor, gpus): (Vendor, &Gpus)| {
            self.host_has(vendor) && gpus.error.is_some() && resource.starts_with(&vendor.prefix(""))
        };
        let library = match library {
            None => Err("the library cannot be preloaded"),
            Some(_) if inspect::is_disabled() => Err("FERROCEED_DISABLE is on"),
            Some(_) if Vendor::ALL.into_iter().zip(&self.devices).any(lacks_device) => Err("there is no device"),
            Some(library) => Ok(library),
        };
        let outcome = library
            .map_or_else(|reason| Outcome::Skipped { reason: reason.into() }, |_| Outcome::Passed(Trial::default()));
        let mut apply = Apply { resource, outcome, operator: None, log: Vec::new() };
        // The emulator comes last. Nodes with a GPU often have no C++ compiler, and need none.
        let is_needed = is_named || apply.resource.starts_with("/gpu/") || !self.has_a_pass();
        // gen's bases are stock's.
        if let (Ok(library), false) = (library, is_gen(&apply.resource)) {
            let reply = asker.ask(&Question::Apply(apply.resource.clone()), Some(library));
            (apply.outcome, apply.log) = (self.judge(&apply.resource, reply.answer, &reply.log, is_needed), reply.log);
        }
        if let (Ok(library), Outcome::Passed(_)) = (library, &apply.outcome) {
            self.examine_operator(asker, library, &mut apply, is_needed);
        }
        self.applies.push(apply);
    }

    /// Only wrong values are a problem. An operator that is not fused is left to stock, and is no slower for it.
    fn examine_operator(&mut self, asker: &Asker, library: &Path, apply: &mut Apply, is_needed: bool) {
        let (resource, mut trial) = (&apply.resource, OperatorTrial::default());
        let reply = asker.ask::<Option<f64>>(&Question::Operator(resource.clone()), Some(library));
        let said = reply.log.iter().find_map(|line| line.split_once("fused: ")).map(|(_, why)| why);
        match reply.answer {
            Ok(error @ Some(_)) => (trial.fused, trial.error) = (true, error),
            Ok(None) if inspect::fuses() => trial.reason = Some(said.unwrap_or("libCEED applied it").into()),
            Ok(None) => trial.reason = Some("FERROCEED_OPERATORS is off".into()),
            Err(why) => trial.reason = Some(why),
        }
        if let Some(reason) = trial.reason.clone() {
            let is_wrong = reason.starts_with(calls::WRONG_VALUES);
            let severity = if is_wrong && is_needed { Severity::Problem } else { Severity::Warning };
            let what =
                if is_wrong { format!("{resource}: {reason}") } else { format!("an operator was not fused: {reason}") };
            self.note(Finding { severity, what, remedy: advice::for_operator(&reason) });
            if is_wrong {
                apply.outcome = Outcome::Failed { reason };
            } else if is_gen(resource) {
                apply.outcome = Outcome::Skipped { reason: "the operator was not fused".into() };
            }
        }
        apply.operator = Some(trial);
        apply.log.extend(reply.log);
    }

    fn judge(&mut self, resource: &str, trial: Result<Trial, String>, log: &[String], is_needed: bool) -> Outcome {
        let warnings = log.iter().filter_map(|line| line.strip_prefix("ferroceed: warning: "));
        let warnings: Vec<_> = warnings.take(10).collect();
        let cause = match trial {
            Ok(trial) if trial.served == trial.applies => {
                for warning in warnings {
                    self.note(Finding::warning(warning, advice::for_warning(warning)));
                }
                return Outcome::Passed(trial);
            }
            Ok(_) if !is_ours(resource) => "this is not a resource that ferroceed takes".into(),
            Ok(trial) => {
                format!("ferroceed served {} of {} applies, and libCEED the rest", trial.served, trial.applies)
            }
            Err(why) => why,
        };
        let reason = [&[cause.as_str()], &warnings[..]].concat().join("\n");
        let severity = if is_needed { Severity::Problem } else { Severity::Warning };
        self.note(Finding { severity, what: format!("{resource}: {reason}"), remedy: advice::for_apply(&reason) });
        Outcome::Failed { reason }
    }
}

fn load_host(asker: Asker) -> Result<(report::Host, Asker), Finding> {
    match asker.ask(&Question::Host, None).answer {
        Ok(host) => Ok((host, asker)),
        Err(why) if why.starts_with(&format!("{}: cannot open", target::ANY_LIBCEED)) => {
            Err(Finding::unchecked(NO_LIBCEED, advice::NAME_A_TARGET))
        }
        Err(why) => {
            let libceed = asker.libraries.last().cloned().unwrap_or_default();
            Err(Finding::problem(format!("cannot use {libceed:?}: {why}"), advice::for_host(&why)))
        }
    }
}

fn is_gen(resource: &str) -> bool {
    Vendor::ALL.iter().any(|vendor| resource.split(':').next() == Some(&vendor.prefix("gen")))
}

fn is_ours(resource: &str) -> bool {
    inspect::resources(&Vendor::ALL).iter().any(|ours| resource.split(':').next() == Some(ours))
}

fn system() -> String {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    format!("{} Linux {}", std::env::consts::ARCH, kernel.trim())
}

/// Only what bears on ferroceed, since the report is meant to be shared.
fn environment() -> BTreeMap<String, String> {
    let variables =
        std::env::vars_os().map(|(name, value)| [name, value].map(|text| text.to_string_lossy().into_owned()));
    let matters = |name: &str| {
        ["LD_PRELOAD", "LD_LIBRARY_PATH", "CXX", "CEED_DIR"].contains(&name)
            || name.starts_with("FERROCEED_")
            || name.ends_with("_VISIBLE_DEVICES")
    };
    variables.filter(|[name, _]| matters(name)).map(Into::into).collect()
}
