//! Counts calls of about one size, and estimates their time from a sample of them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The most calls that one sample stands for, on average.
const LONGEST_GAP: u64 = 1024;
/// A sample that is this many times the one before it is taken for a hiccup, and stands only for itself.
const HICCUP: u64 = 8;

/// Times are in nanoseconds.
#[derive(Default)]
pub struct Gauge {
    calls: AtomicU64,
    bytes: AtomicU64,
    /// The numbers of the last call that was picked, and of the next.
    picked: AtomicU64,
    due: AtomicU64,
    samples: AtomicU64,
    latest: AtomicU64,
    /// The calls that the samples stand for, and their time.
    priced_calls: AtomicU64,
    priced_time: AtomicU64,
    /// First calls on a GPU, and what the device's time in them exceeded the host's by.
    setup_calls: AtomicU64,
    setup_time: AtomicU64,
}

/// What a timed call stands for.
#[derive(Clone, Copy, Debug)]
pub enum Sample {
    /// So many calls: itself, and those since the last that was picked.
    Calls(u64),
    /// Only itself, and roughly: the device may have been idle while the host compiled.
    SetUp,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub calls: u64,
    pub timed_calls: u64,
    pub setup_calls: u64,
    pub bytes: u64,
    pub seconds: f64,
}

pub fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

impl Gauge {
    /// Counts a call, and gives its number if it is due to be timed.
    #[inline]
    pub fn count(&self, bytes: u64) -> Option<u64> {
        self.bytes.fetch_add(bytes, Relaxed);
        let number = self.calls.fetch_add(1, Relaxed) + 1;
        (number >= self.due.load(Relaxed)).then_some(number)
    }

    /// Picks a call that is due. The next comes after about `spacing` of such work, and sooner while there have been few.
    pub fn pick(&self, number: u64, spacing: Duration) -> Sample {
        let gap = (nanoseconds(spacing) / self.latest.load(Relaxed).max(1)).min(number / 2).min(LONGEST_GAP);
        // At random, so that no cycle of the program can hide between samples.
        let gap = fastrand::Rng::with_seed(number).u64(gap - gap / 2..=gap + gap / 2);
        self.due.store(number + gap, Relaxed);
        Sample::Calls(number.saturating_sub(self.picked.fetch_max(number, Relaxed)))
    }

    pub fn count_set_up(&self, bytes: u64) -> Sample {
        self.bytes.fetch_add(bytes, Relaxed);
        self.setup_calls.fetch_add(1, Relaxed);
        Sample::SetUp
    }

    pub fn record(&self, sample: Sample, time: Duration) {
        let time = nanoseconds(time);
        match sample {
            Sample::SetUp => drop(self.setup_time.fetch_add(time, Relaxed)),
            // Another thread's sample has passed it.
            Sample::Calls(0) => {}
            Sample::Calls(calls) => {
                let before = self.latest.swap(time, Relaxed);
                let usual = if before > 0 && time / HICCUP > before { before } else { time };
                self.priced_time.fetch_add(usual.saturating_mul(calls - 1).saturating_add(time), Relaxed);
                self.priced_calls.fetch_add(calls, Relaxed);
                self.samples.fetch_add(1, Relaxed);
            }
        }
    }

    /// Calls that no sample stands for are given the mean time.
    pub fn read(&self) -> Reading {
        let setup_calls = self.setup_calls.load(Relaxed);
        let calls = self.calls.load(Relaxed) + setup_calls;
        let (time, priced_calls) = match self.priced_calls.load(Relaxed) {
            0 => (self.setup_time.load(Relaxed), setup_calls.max(1)),
            priced_calls => (self.priced_time.load(Relaxed), priced_calls),
        };
        let seconds = time as f64 * 1e-9 * (calls as f64 / priced_calls as f64);
        Reading {
            calls,
            timed_calls: self.samples.load(Relaxed),
            setup_calls,
            bytes: self.bytes.load(Relaxed),
            seconds,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPACING: Duration = Duration::from_millis(2);

    /// With the true time, in seconds.
    fn run(calls: u64, microseconds: impl Fn(u64) -> u64) -> (Reading, f64) {
        let gauge = Gauge::default();
        for call in 0..calls {
            if let Some(number) = gauge.count(10) {
                gauge.record(gauge.pick(number, SPACING), Duration::from_micros(microseconds(call)));
            }
        }
        (gauge.read(), (0..calls).map(microseconds).sum::<u64>() as f64 * 1e-6)
    }

    #[test]
    fn short_calls_are_sampled_and_all_are_counted() {
        let (reading, truth) = run(1_000_000, |_| 4);
        assert_eq!((reading.calls, reading.bytes), (1_000_000, 10_000_000));
        assert!((1800..2200).contains(&reading.timed_calls), "{reading:?}");
        assert!((reading.seconds / truth - 1.0).abs() < 1e-12);
    }

    #[test]
    fn long_calls_are_all_timed() {
        let (reading, truth) = run(100, |call| 2000 + 1000 * (call % 50));
        assert_eq!(reading.timed_calls, 100);
        assert!((reading.seconds / truth - 1.0).abs() < 1e-12);
    }

    #[test]
    fn neither_a_cycle_nor_a_change_of_pace_misleads_it() {
        let paces: [fn(u64) -> u64; 2] = [|call| 4 + 8 * (call % 2), |call| if call < 500_000 { 4 } else { 400 }];
        for pace in paces {
            let (reading, truth) = run(1_000_000, pace);
            assert!((reading.seconds / truth - 1.0).abs() < 0.05, "{reading:?} against {truth}");
        }
    }

    #[test]
    fn a_hiccup_counts_once() {
        let gauge = Gauge::default();
        gauge.calls.store(1000, Relaxed);
        gauge.record(Sample::Calls(500), Duration::from_micros(4));
        gauge.record(Sample::Calls(500), Duration::from_micros(5004));
        assert!((gauge.read().seconds - 9e-3).abs() < 1e-12);
    }

    #[test]
    fn a_call_that_set_up_is_priced_as_the_others_if_there_are_any() {
        let gauge = Gauge::default();
        gauge.record(gauge.count_set_up(0), Duration::from_secs(1));
        assert!((gauge.read().seconds - 1.0).abs() < 1e-12);
        gauge.record(gauge.pick(gauge.count(0).unwrap(), SPACING), Duration::from_secs(3));
        assert!((gauge.read().seconds - 6.0).abs() < 1e-12);
    }
}
