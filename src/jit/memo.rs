//! A table of values that are slow to make.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::library::loader;
use crate::process::Global;

/// Makes each value once, without holding up threads that want another.
pub struct Memo<K, V>(Global<HashMap<K, Slot<V>>>);

enum Slot<V> {
    /// By a thread of this process. A forked child does not have that thread.
    BeingMade(u32),
    Made(V),
}

/// Frees the slot if no value came of it.
struct Claim<'a, K: Eq + Hash, V>(&'a Memo<K, V>, K);

impl<K: Eq + Hash, V> Drop for Claim<'_, K, V> {
    fn drop(&mut self) {
        let mut slots = self.0.0.lock();
        if let Some(Slot::BeingMade(_)) = slots.get(&self.1) {
            slots.remove(&self.1);
        }
    }
}

impl<K: Eq + Hash + Copy, V: Clone> Memo<K, V> {
    pub fn new() -> Self {
        Self(Global::new(HashMap::new()))
    }

    /// Waiting for another thread only saves work. That one may need the loader, so a constructor does not wait, and
    /// nor for long does a thread that a constructor might be waiting for.
    pub fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        const PATIENCE: Duration = Duration::from_secs(60);
        let (start, mut may_wait) = (Instant::now(), None);
        loop {
            let mut slots = self.0.lock();
            match slots.get(&key) {
                Some(Slot::Made(value)) => return Ok(value.clone()),
                Some(Slot::BeingMade(process)) if *process == std::process::id() => drop(slots),
                _ => break drop(slots.insert(key, Slot::BeingMade(std::process::id()))),
            }
            if start.elapsed() > PATIENCE || !*may_wait.get_or_insert_with(|| !loader::is_calling()) {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let (_claim, value) = (Claim(self, key), make()?);
        let _rival = self.0.lock().insert(key, Slot::Made(value.clone()));
        Ok(value)
    }
}
