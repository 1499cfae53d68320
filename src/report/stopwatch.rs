//! Times calls on a GPU. A lap is read in some later call, once the device has finished it, so no call waits.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::gauge::{Gauge, Sample};
use crate::device::{Device, Lap};
use crate::error::{Error, Result};
use crate::log;
use crate::process::Global;

/// If the host runs further ahead of the device than this, calls go untimed.
const MOST_PENDING: usize = 128;
/// A device that hangs must not hang the exit.
const PATIENCE: Duration = Duration::from_secs(10);

/// A lap that has been queued.
pub(super) struct Pending {
    pub lap: Box<dyn Lap>,
    pub gauge: &'static Gauge,
    pub sample: Sample,
    /// The part of it that is not the call's own.
    pub excluded: Duration,
}

#[derive(Default)]
struct Laps {
    pending: VecDeque<Pending>,
    idle: Vec<Box<dyn Lap>>,
}

/// The laps of one Ceed.
pub struct Stopwatch {
    device: Box<dyn Device>,
    pid: u32,
    /// Taken out while the driver is called.
    laps: Global<Laps>,
}

impl Stopwatch {
    pub(super) fn new(device: Box<dyn Device>) -> Self {
        Self { device, pid: std::process::id(), laps: Global::default() }
    }

    pub(super) fn start(&self) -> Option<Box<dyn Lap>> {
        let idle = self.with_laps(|laps| {
            laps.collect()?;
            Ok((laps.pending.len() < MOST_PENDING).then(|| laps.idle.pop()))
        })??;
        attempt(|| {
            let mut lap = idle.map_or_else(|| self.device.lap(), Ok)?;
            lap.start().map(|()| lap)
        })
    }

    pub(super) fn stop(&self, mut pending: Pending) {
        if attempt(|| pending.lap.stop()).is_some() {
            self.laps.lock().pending.push_back(pending);
        }
    }

    pub(super) fn abandon(&self, lap: Box<dyn Lap>) {
        self.laps.lock().idle.push(lap);
    }

    /// Waits for the laps that are queued. It is for the end of a Ceed or of the process, and never for an apply.
    pub(super) fn settle(&self) {
        let start = Instant::now();
        self.with_laps(|laps| {
            laps.collect()?;
            while !laps.pending.is_empty() && start.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_micros(200));
                laps.collect()?;
            }
            Ok(())
        });
    }

    fn with_laps<T>(&self, work: impl FnOnce(&mut Laps) -> Result<T>) -> Option<T> {
        let mut laps = std::mem::take(&mut *self.laps.lock());
        let result = attempt(|| work(&mut laps));
        // Only an exit during a call on another thread can have left any there.
        let _others = std::mem::replace(&mut *self.laps.lock(), laps);
        result
    }
}

impl Laps {
    /// The device finishes them in order. One that fails is dropped.
    fn collect(&mut self) -> Result<()> {
        while let Some(oldest) = self.pending.pop_front() {
            let Some(time) = oldest.lap.time()? else {
                self.pending.push_front(oldest);
                break;
            };
            oldest.gauge.record(oldest.sample, time.saturating_sub(oldest.excluded));
            self.idle.push(oldest.lap);
        }
        Ok(())
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        if self.pid == std::process::id() {
            self.settle();
        } else {
            // This is a forked child, and the events are the parent's.
            std::mem::forget(std::mem::take(&mut *self.laps.lock()));
        }
    }
}

/// A failure costs a sample, and never the program's call.
fn attempt<T>(work: impl FnOnce() -> Result<T>) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Backend("internal error".into())));
    outcome.inspect_err(|error| log::warn(&format!("some calls could not be timed for the report: {error}"))).ok()
}
