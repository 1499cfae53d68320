//! Values that are made on first use, with no waiting. Threads that come together each make one, and the first
//! to finish wins. A thread that waited might hold the loader's lock, or wait for one that a fork has left behind.

use std::convert::Infallible;
use std::ops::Deref;

use once_cell::race::OnceBox;

pub struct Once<T>(OnceBox<T>);

impl<T> Once<T> {
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }

    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let Ok(value) = self.get_or_try_init(|| Ok::<_, Infallible>(make()));
        value
    }

    /// A failure is not kept.
    pub fn get_or_try_init<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        self.0.get_or_try_init(|| make().map(Box::new))
    }
}

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self::new()
    }
}

pub struct Lazy<T>(Once<T>, fn() -> T);

impl<T> Lazy<T> {
    pub const fn new(make: fn() -> T) -> Self {
        Self(Once::new(), make)
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_or_init(self.1)
    }
}
