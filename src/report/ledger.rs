//! One entry for each kind of call. There is a limit to the kinds, and entries are never freed.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::format::{Kind, Row, Verified};
use super::gauge::{Gauge, nanoseconds};
use super::text;
use crate::process::{Global, Once};

/// Further kinds share one entry in each list.
const MOST_KINDS: usize = 1000;
/// A compiler's log may be long.
const LONGEST_REASON: usize = 2000;

/// The report's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Operators,
    Bases,
    Assembly,
}

#[derive(Default)]
pub struct Ledger(Global<BTreeMap<(List, Kind), &'static Entry>>);

impl Ledger {
    pub fn entry(&self, list: List, kind: Kind) -> &'static Entry {
        let (mut entries, key) = (self.0.lock(), (list, kind));
        let key = if entries.len() < MOST_KINDS || entries.contains_key(&key) { key } else { (list, Kind::default()) };
        entries.entry(key).or_insert_with_key(|(list, kind)| Box::leak(Box::new(Entry::new(*list, kind.clone()))))
    }

    /// The longest first.
    pub fn rows(&self, list: List) -> Vec<Row> {
        let entries: Vec<_> = self.0.lock().values().copied().filter(|entry| entry.list == list).collect();
        let mut rows: Vec<_> = entries.into_iter().map(Entry::row).collect();
        rows.sort_by(|first, second| second.seconds.total_cmp(&first.seconds));
        rows
    }
}

/// What is known of one kind. Any thread may add to it.
pub struct Entry {
    pub(super) list: List,
    kind: Kind,
    /// For a profiler.
    pub(super) label: CString,
    /// One for each power of two of the bytes in a call, so that a sample stands for calls like it.
    gauges: [Gauge; 48],
    elements: AtomicU64,
    stock_calls: AtomicU64,
    compile_time: AtomicU64,
    setup_time: AtomicU64,
    /// The first, with its remedy.
    reason: Once<(String, String)>,
    verified: Global<Option<Verified>>,
}

impl Entry {
    fn new(list: List, kind: Kind) -> Self {
        Self {
            list,
            label: CString::new(text::printable(&kind.name())).unwrap_or_default(),
            kind,
            gauges: std::array::from_fn(|_| Gauge::default()),
            elements: 0.into(),
            stock_calls: 0.into(),
            compile_time: 0.into(),
            setup_time: 0.into(),
            reason: Once::new(),
            verified: Global::default(),
        }
    }

    pub(super) fn gauge(&self, bytes: u64, elements: u64) -> &Gauge {
        if elements > self.elements.load(Relaxed) {
            self.elements.fetch_max(elements, Relaxed);
        }
        &self.gauges[(bytes.max(1).ilog2() as usize).min(self.gauges.len() - 1)]
    }

    pub(super) fn count_stock_call(&self) {
        self.stock_calls.fetch_add(1, Relaxed);
    }

    /// `compiling` is a part of `time`.
    pub fn add_set_up(&self, time: Duration, compiling: Duration) {
        self.compile_time.fetch_add(nanoseconds(compiling), Relaxed);
        self.setup_time.fetch_add(nanoseconds(time.saturating_sub(compiling)), Relaxed);
    }

    pub fn explain(&self, why: &str, remedy: &str) {
        self.reason.get_or_init(|| (text::shortened(why.trim_end(), LONGEST_REASON), remedy.into()));
    }

    pub(super) fn add_verified(&self, more: Verified) {
        let mut verified = self.verified.lock();
        *verified = Some(verified.unwrap_or_default().and(more));
    }

    fn row(&self) -> Row {
        let seconds = |time: &AtomicU64| Duration::from_nanos(time.load(Relaxed)).as_secs_f64();
        let mut row = Row {
            kind: self.kind.clone(),
            elements: self.elements.load(Relaxed),
            stock_calls: self.stock_calls.load(Relaxed),
            compile_seconds: seconds(&self.compile_time),
            setup_seconds: seconds(&self.setup_time),
            verified: *self.verified.lock(),
            ..Row::default()
        };
        for reading in self.gauges.iter().map(Gauge::read) {
            row.calls += reading.calls;
            row.timed_calls += reading.timed_calls;
            row.setup_calls += reading.setup_calls;
            row.bytes = row.bytes.saturating_add(reading.bytes);
            row.seconds += reading.seconds;
        }
        let is_measured = row.timed_calls > 0 && row.bytes > 0 && row.seconds > 0.0;
        row.bytes_per_second = is_measured.then(|| row.bytes as f64 / row.seconds);
        row.fused = (self.list == List::Operators).then_some(row.calls > 0 && row.stock_calls == 0);
        (row.reason, row.remedy) = self.reason.get().filter(|_| row.fused == Some(false)).cloned().unzip();
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_past_the_limit_share_an_entry_and_lose_no_call() {
        let ledger = Ledger::default();
        for index in (0..3 * MOST_KINDS).chain([0]) {
            let kind = Kind { qfunction: Some(index.to_string()), ..Kind::default() };
            ledger.entry(List::Operators, kind).gauge(8, 1).count(8);
        }
        let rows = ledger.rows(List::Operators);
        let calls_of = |name: &str| rows.iter().find(|row| row.kind.name() == name).unwrap().calls as usize;
        assert_eq!(rows.len(), MOST_KINDS + 1);
        assert_eq!([calls_of("0"), calls_of("(all further kinds)")], [2, 2 * MOST_KINDS]);
    }
}
