//! What a thread has lately found in a side table. Taking the table's lock would cost a short apply a percent.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::host::Counted;

const PLACES: usize = 16;

/// Rises whenever an address may come to mean another object.
static EPOCH: AtomicU64 = AtomicU64::new(0);

/// Call this when a watched object is destroyed.
pub fn forget_all() {
    EPOCH.fetch_add(1, Relaxed);
}

/// An object's address, what was asked of it, and the epoch.
type Key = (usize, usize, u64);

pub struct Recent<T>([Cell<Option<(Key, T)>>; PLACES]);

impl<T: Copy> Recent<T> {
    pub const fn new() -> Self {
        Self([const { Cell::new(None) }; PLACES])
    }

    /// What `find` gives must never change while the object lives.
    #[inline]
    pub fn get_or_find(&self, object: impl Counted, question: usize, find: impl FnOnce() -> Option<T>) -> Option<T> {
        let key = (object.address(), question, EPOCH.load(Relaxed));
        // Fibonacci hashing, since addresses from one allocator share their low bits.
        let mixed = (key.0 as u64 + question as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let place = &self.0[(mixed >> (u64::BITS - PLACES.ilog2())) as usize];
        match place.get() {
            Some((known, answer)) if known == key => Some(answer),
            _ => find().inspect(|&answer| place.set(Some((key, answer)))),
        }
    }
}
