//! The call of the program's that a thread is in. Whatever libCEED calls on its behalf is a part of it.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::format::Kind;
use super::gauge::{Gauge, Sample};
use super::ledger::{Entry, List};
use super::profiler::Range;
use super::session::{Session, is_watching};
use super::stopwatch::{Pending, Stopwatch};
use super::tally::Verdict;
use crate::device::Lap;
use crate::jit;

/// How much work lies between two samples: a few hundred times what one costs.
const DEVICE_SPACING: Duration = Duration::from_millis(4);
const HOST_SPACING: Duration = Duration::from_micros(40);

#[derive(Clone, Copy)]
struct Current {
    frame: Frame,
    entry: Option<&'static Entry>,
    is_first: bool,
    is_served: bool,
    /// The host's time in it that has been booked elsewhere, or is not the program's.
    aside: Duration,
}

impl Current {
    const NONE: Self = Self { frame: Frame(0), entry: None, is_first: false, is_served: false, aside: Duration::ZERO };
}

thread_local! {
    static CURRENT: Cell<Current> = const { Cell::new(Current::NONE) };
}

fn update(change: impl FnOnce(&mut Current)) {
    CURRENT.with(|cell| {
        let mut current = cell.get();
        change(&mut current);
        cell.set(current);
    });
}

/// A place on the stack. An error handler may jump out of a call, so a mere count of the depth could stay too high.
#[derive(Clone, Copy)]
pub struct Frame(usize);

impl Frame {
    #[inline(always)]
    pub fn here() -> Self {
        let marker = 0u8;
        Self(std::hint::black_box(&raw const marker) as usize)
    }

    /// Whether it lies within a [`Scope`]. The stack grows down.
    #[inline]
    pub fn is_nested(self) -> bool {
        self.0 < CURRENT.get().frame.0
    }
}

/// While this lives, deeper calls are nested, and what is noted goes to its entry.
pub struct Scope(());

impl Scope {
    #[inline]
    pub fn enter(frame: Frame, entry: Option<&'static Entry>) -> Self {
        CURRENT.set(Current { frame, entry, ..Current::NONE });
        Self(())
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(Current::NONE);
    }
}

/// What a call is.
#[derive(Clone, Copy)]
pub struct Site {
    pub entry: &'static Entry,
    pub elements: u64,
    pub bytes: u64,
    /// Whether its object has not been called so before, and may now compile and allocate.
    pub is_first: bool,
}

/// A call that is counted, and perhaps timed. It ends when this is dropped.
pub struct Call {
    entry: &'static Entry,
    timing: Option<Timing>,
    _range: Option<Range>,
    _scope: Scope,
}

struct Timing {
    gauge: &'static Gauge,
    sample: Sample,
    start: Instant,
    /// There is none if the host does the work.
    stopwatch: Option<Arc<Stopwatch>>,
    lap: Option<Box<dyn Lap>>,
}

impl Call {
    /// `stopwatch` is asked for only if the call may be timed, and gives none for the host's clock.
    #[inline]
    pub fn begin(frame: Frame, site: Site, stopwatch: impl Fn() -> Option<Arc<Stopwatch>>) -> Self {
        let (Site { entry, bytes, is_first, .. }, session) = (site, Session::get());
        let (_scope, _range) = (Scope::enter(frame, Some(entry)), Range::push(&entry.label));
        if is_first {
            update(|current| current.is_first = true);
        }
        let gauge = entry.gauge(bytes, site.elements);
        let pick = |spacing, number| gauge.pick(number, spacing);
        let timing = if !session.has_report() {
            None
        } else if let Some(stopwatch) = is_first.then(&stopwatch).flatten() {
            Some(Timing::start(gauge, gauge.count_set_up(bytes), Some(stopwatch)))
        } else {
            gauge.count(bytes).map(|number| match stopwatch() {
                None => Timing::start(gauge, pick(HOST_SPACING, number), None),
                stopwatch => Timing::start(gauge, pick(DEVICE_SPACING, number), stopwatch),
            })
        };
        Self { entry, timing, _range, _scope }
    }
}

impl Drop for Call {
    #[inline]
    fn drop(&mut self) {
        let current = CURRENT.get();
        if let Some(timing) = self.timing.take() {
            timing.stop(self.entry, current.aside);
        }
        if !current.is_served {
            self.entry.count_stock_call();
        }
    }
}

impl Timing {
    #[cold]
    fn start(gauge: &'static Gauge, sample: Sample, stopwatch: Option<Arc<Stopwatch>>) -> Self {
        let lap = stopwatch.as_ref().and_then(|stopwatch| stopwatch.start());
        Self { gauge, sample, stopwatch, lap, start: Instant::now() }
    }

    #[cold]
    fn stop(self, entry: &Entry, aside: Duration) {
        let Self { gauge, sample, start, stopwatch, lap } = self;
        let on_host = start.elapsed();
        let Some(stopwatch) = stopwatch else { return gauge.record(sample, on_host.saturating_sub(aside)) };
        let excluded = match sample {
            Sample::SetUp => on_host,
            Sample::Calls(_) => Duration::ZERO,
        };
        entry.add_set_up(excluded.saturating_sub(aside), Duration::ZERO);
        match lap {
            // No event shows how long the device was idle meanwhile.
            Some(lap) if excluded < aside => stopwatch.abandon(lap),
            Some(lap) => stopwatch.stop(Pending { lap, gauge, sample, excluded }),
            None => {}
        }
    }
}

/// The entry of the call that this thread is in.
fn current_entry() -> Option<&'static Entry> {
    CURRENT.get().entry
}

/// Says whether our kernel does the work of the current call, if that is of this list.
#[inline]
pub fn note_served(list: List, is_served: bool) {
    if is_watching() {
        update(|current| {
            if current.entry.is_some_and(|entry| entry.list == list) {
                current.is_served = is_served;
            }
        });
    }
}

/// Says why the current operator is not fused.
pub fn note_reason(why: &str, remedy: &str) {
    current_entry().inspect(|entry| entry.explain(why, remedy));
}

/// Books how an apply within the current call compared with stock's.
pub fn note_verdict(kind: &Kind, verdict: Verdict) {
    let found = Session::get().tally.note(kind, verdict);
    current_entry().inspect(|entry| entry.add_verified(found));
}

/// Runs `work`, whose time is no part of the current call.
pub fn set_aside<T>(work: impl FnOnce() -> T) -> T {
    timed_aside(work).0
}

/// Runs `work`, whose time is the current call's set-up.
pub fn set_up<T>(work: impl FnOnce() -> T) -> T {
    let Some(entry) = current_entry() else { return work() };
    let compiled_before = jit::compile_time();
    let (result, time) = timed_aside(work);
    entry.add_set_up(time, jit::compile_time().saturating_sub(compiled_before));
    result
}

/// The same, for work that takes time only in an object's first call.
#[inline]
pub fn set_up_if_first<T>(work: impl FnOnce() -> T) -> T {
    if is_watching() && CURRENT.get().is_first { set_up(work) } else { work() }
}

fn timed_aside<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    let result = work();
    let time = start.elapsed();
    update(|current| current.aside += time);
    (result, time)
}
