//! Whether a program will be faster here. The doctor times nothing: it goes by what was served.

use super::report::{Apply, Outcome, Report, Speed};

impl Speed {
    pub fn of(report: &Report) -> Self {
        let Some(host) = &report.host else { return Self { faster: None, detail: "no libCEED was tried".into() } };
        let on_gpu = || report.applies.iter().filter(|apply| apply.resource.starts_with("/gpu/"));
        let passed = |has_passed: fn(&Apply) -> bool| {
            on_gpu()
                .filter(|apply| has_passed(apply))
                .map(|apply| apply.resource.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let fused = passed(|apply| apply.operator.as_ref().is_some_and(|operator| operator.fused));
        let bases = passed(|apply| matches!(&apply.outcome, Outcome::Passed(trial) if trial.served > 0));
        let (faster, detail) = if !fused.is_empty() {
            (Some(true), format!("operators are fused on {fused}"))
        } else if !bases.is_empty() {
            (Some(true), format!("bases are served on {bases}, but no operator was fused"))
        } else if host.vendors.is_empty() {
            (Some(false), "this libCEED has no GPU backends, and the emulator is only for trying".into())
        } else if on_gpu().next().is_none() {
            (None, "no GPU resource was tried".into())
        } else if report.devices.iter().all(|gpus| gpus.names.is_empty() || !host.vendors.contains(&gpus.vendor)) {
            (Some(false), "this machine has no GPU that this libCEED can use".into())
        } else {
            (Some(false), "no GPU resource passed".into())
        };
        Self { faster, detail }
    }
}
