//! Timing queued work with a pair of events, for any vendor.

use std::ptr::null_mut;
use std::time::Duration;

use super::Lap;
use super::mirrored::Event;
use crate::error::Result;

/// A vendor's calls for events that keep time. None of them waits for the device.
///
/// Callers pass only events that `create` gave, and that have not been destroyed.
pub(super) trait Clock: Send + 'static {
    fn create(&self) -> Result<Event>;
    unsafe fn record(&self, event: Event) -> Result<()>;
    /// Nothing, until the device has reached `stop`.
    unsafe fn milliseconds(&self, start: Event, stop: Event) -> Result<Option<f32>>;
    unsafe fn destroy(&self, event: Event) -> Result<()>;
}

pub(super) struct EventLap<Vendor: Clock> {
    vendor: Vendor,
    start: Event,
    stop: Event,
}

// SAFETY: any thread may use an event.
unsafe impl<Vendor: Clock> Send for EventLap<Vendor> {}

impl<Vendor: Clock> EventLap<Vendor> {
    pub fn boxed(vendor: Vendor) -> Result<Box<dyn Lap>> {
        let mut lap = Self { start: vendor.create()?, stop: null_mut(), vendor };
        lap.stop = lap.vendor.create()?;
        Ok(Box::new(lap))
    }
}

impl<Vendor: Clock> Lap for EventLap<Vendor> {
    fn start(&mut self) -> Result<()> {
        // SAFETY: the event is ours.
        unsafe { self.vendor.record(self.start) }
    }

    fn stop(&mut self) -> Result<()> {
        // SAFETY: the event is ours.
        unsafe { self.vendor.record(self.stop) }
    }

    fn time(&self) -> Result<Option<Duration>> {
        // SAFETY: the events are ours.
        let milliseconds = unsafe { self.vendor.milliseconds(self.start, self.stop)? };
        Ok(milliseconds.map(|time| Duration::try_from_secs_f64(f64::from(time) * 1e-3).unwrap_or_default()))
    }
}

impl<Vendor: Clock> Drop for EventLap<Vendor> {
    fn drop(&mut self) {
        for event in [self.start, self.stop].into_iter().filter(|event| !event.is_null()) {
            // SAFETY: the event is ours. At exit the driver may be gone, and then there is nothing to free.
            let _ = unsafe { self.vendor.destroy(event) };
        }
    }
}
