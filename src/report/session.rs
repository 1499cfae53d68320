//! What the user has switched on in this process, and what is done about it at exit.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Instant;

use itertools::Itertools;

use super::file::Destination;
use super::format::{self, Kind, Report, Resource};
use super::ledger::{Entry, Ledger, List};
use super::stopwatch::Stopwatch;
use super::tally::Tally;
use super::{profiler, settings, text};
use crate::device::Device;
use crate::process::{Global, Once, uncancelled};
use crate::{jit, log, mpi};

/// Requests may differ in their options without end.
const MOST_RESOURCES: usize = 64;

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
static GEN_HAS_DECLINED: AtomicBool = AtomicBool::new(false);
static LOADED: Once<Instant> = Once::new();

ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn note_start() {
        loaded();
    }
}

fn loaded() -> Instant {
    *LOADED.get_or_init(Instant::now)
}

/// Whether calls are counted. It is cheap enough for every apply.
#[inline]
pub fn is_watching() -> bool {
    IS_WATCHING.load(Relaxed)
}

/// How many applies of each operator and basis are to be compared with stock's.
pub fn verified_applies() -> u64 {
    Session::get().verified_applies
}

/// Notes that stock gen applies an operator after all.
pub fn note_gen_declined() {
    GEN_HAS_DECLINED.store(true, Relaxed);
}

/// It begins with the first `CeedInit`, so a launcher or a shell has none.
pub struct Session {
    pid: u32,
    destination: Option<Destination>,
    verified_applies: u64,
    expects_service: bool,
    /// Each with what to do if no kernel of ours ever runs.
    resources: Global<Vec<(Resource, String)>>,
    ledger: Ledger,
    stopwatches: Global<Vec<Weak<Stopwatch>>>,
    pub(super) tally: Tally,
}

impl Session {
    #[inline]
    pub fn get() -> &'static Self {
        static SESSION: Once<Session> = Once::new();
        SESSION.get_or_init(Self::new)
    }

    #[cold]
    fn new() -> Self {
        let (pid, is_stock) = (std::process::id(), settings::is_stock_run());
        let rank = mpi::rank().map(|rank| rank.index);
        Self {
            pid,
            destination: settings::report().map(|pattern| Destination::new(&pattern, rank, pid)),
            verified_applies: if is_stock { 0 } else { settings::verified_applies() },
            // One line is enough for a job.
            expects_service: settings::expects_service() && !is_stock && rank.unwrap_or(0) == 0,
            resources: Global::default(),
            ledger: Ledger::default(),
            stopwatches: Global::default(),
            tally: Tally::default(),
        }
    }

    /// Call this before a Ceed starts. It gives the session, unless nothing at all is switched on.
    pub fn open() -> Option<&'static Self> {
        static ENDS_AT_EXIT: AtomicBool = AtomicBool::new(false);
        let session = Some(Self::get()).filter(|session| session.is_own())?;
        if profiler::attach() || session.has_report() || session.verified_applies > 0 {
            IS_WATCHING.store(true, Relaxed);
        } else if !session.expects_service {
            return None;
        }
        if !ENDS_AT_EXIT.swap(true, Relaxed) {
            // SAFETY: the function cannot unwind, and we are never unloaded.
            unsafe { libc::atexit(end) };
        }
        Some(session)
    }

    /// A forked child has a copy of its parent's, and reports nothing.
    fn is_own(&self) -> bool {
        self.pid == std::process::id()
    }

    #[inline]
    pub fn has_report(&self) -> bool {
        self.destination.is_some()
    }

    pub fn entry(&self, list: List, kind: Kind) -> &'static Entry {
        self.ledger.entry(list, kind)
    }

    pub fn note_resource(&self, resource: Resource, advice: String) {
        let mut resources = self.resources.lock();
        if resources.len() < MOST_RESOURCES && resources.iter().all(|(known, _)| *known != resource) {
            resources.push((resource, advice));
        }
    }

    /// For a device whose driver has started.
    pub fn stopwatch(&self, device: Box<dyn Device>) -> Arc<Stopwatch> {
        static SETTLES_AT_EXIT: AtomicBool = AtomicBool::new(false);
        // Handlers run in reverse order, so this one runs before the driver's own.
        if !SETTLES_AT_EXIT.swap(true, Relaxed) {
            // SAFETY: the function cannot unwind, and we are never unloaded.
            unsafe { libc::atexit(settle) };
        }
        let (stopwatch, mut known) = (Arc::new(Stopwatch::new(device)), self.stopwatches.lock());
        known.retain(|other| other.strong_count() > 0);
        known.push(Arc::downgrade(&stopwatch));
        stopwatch
    }

    fn report(&self, resources: Vec<Resource>) -> Report {
        let rank = mpi::rank();
        Report {
            format: format::FORMAT.into(),
            version: format::VERSION,
            ferroceed: env!("CARGO_PKG_VERSION").into(),
            program: std::env::current_exe().unwrap_or_default().display().to_string(),
            pid: self.pid,
            rank: rank.map(|rank| rank.index),
            ranks: rank.and_then(|rank| rank.count),
            stock: settings::is_stock_run(),
            wall_seconds: loaded().elapsed().as_secs_f64(),
            resources,
            operators: self.ledger.rows(List::Operators),
            bases: self.ledger.rows(List::Bases),
            assembly: self.ledger.rows(List::Assembly),
        }
    }

    fn end(&self) {
        let resources = self.resources.lock().clone();
        if self.expects_service {
            warn_if_unserved(&resources);
        }
        if self.verified_applies > 0 {
            self.tally.sum_up();
        }
        if let Some(destination) = &self.destination {
            match text::json(&self.report(resources.into_iter().map(|(resource, _)| resource).collect())) {
                Ok(text) => destination.write(&text),
                Err(error) => log::warn(&format!("cannot write the report: {error}")),
            }
        }
    }
}

/// A Ceed of ours that applied nothing is no fault, unless it is gen's and every operator was declined.
fn warn_if_unserved(resources: &[(Resource, String)]) {
    let is_served =
        |resource: &Resource| resource.served && !(resource.name.ends_with("/gen") && GEN_HAS_DECLINED.load(Relaxed));
    if resources.iter().any(|(resource, _)| is_served(resource)) || jit::launch_count() > 0 {
        return;
    }
    // A program's request for a GPU is the one that it cares about.
    if let Some((_, advice)) = resources.iter().min_by_key(|(resource, _)| !resource.request.starts_with("/gpu")) {
        let requests = resources.iter().map(|(resource, _)| format!("{:?}", resource.request)).unique().join(" and ");
        log::warn(&format!("nothing ran on ferroceed: the program asked for {requests}; {advice}"));
    }
}

fn at_exit(work: impl FnOnce(&Session)) {
    let session = Session::get();
    if session.is_own() {
        let _ = uncancelled(|| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(session))));
    }
}

extern "C" fn settle() {
    at_exit(|session| {
        let stopwatches = session.stopwatches.lock().clone();
        stopwatches.iter().filter_map(Weak::upgrade).for_each(|stopwatch| stopwatch.settle());
    });
}

extern "C" fn end() {
    at_exit(Session::end);
}
