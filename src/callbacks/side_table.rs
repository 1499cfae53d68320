//! Our data on objects whose own data pointer is stock's.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::host::Counted;
use crate::process::Global;

/// Addresses are reused, so an entry must go when its object does.
pub struct SideTable<T>(Global<BTreeMap<usize, Arc<T>>>);

impl<T> SideTable<T> {
    pub const fn new() -> Self {
        Self(Global::new(BTreeMap::new()))
    }

    pub fn insert(&self, object: impl Counted, data: T) {
        let _stale = self.0.lock().insert(object.address(), Arc::new(data));
    }

    pub fn find(&self, object: impl Counted) -> Option<Arc<T>> {
        self.0.lock().get(&object.address()).cloned()
    }

    /// Cheaper than [`Self::find`]. `copy` runs under the lock, so it may do no more than that.
    #[inline]
    pub fn read<Part>(&self, object: impl Counted, copy: impl FnOnce(&T) -> Part) -> Option<Part> {
        self.0.lock().get(&object.address()).map(|data| copy(data))
    }

    pub fn get(&self, object: impl Counted) -> Result<Arc<T>> {
        self.find(object).ok_or_else(lost)
    }

    pub fn remove(&self, object: impl Counted) -> Result<Arc<T>> {
        self.0.lock().remove(&object.address()).ok_or_else(lost)
    }
}

fn lost() -> Error {
    Error::Backend("an object has lost its data".into())
}
