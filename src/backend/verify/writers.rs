//! Notices threads that add into one array at once, as Palace's do on a CPU. What one of them added cannot be told then.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::device::Address;
use crate::process::Global;

struct Writer {
    arrays: Vec<Range<Address>>,
    has_company: AtomicBool,
}

static WRITERS: Global<Vec<Arc<Writer>>> = Global::new(Vec::new());

/// An apply's claim on its outputs, until it is dropped.
pub struct Writing(Arc<Writer>);

impl Writing {
    pub fn new(arrays: Vec<Range<Address>>) -> Self {
        let (ours, mut writers) = (Arc::new(Writer { arrays, has_company: false.into() }), WRITERS.lock());
        for other in writers.iter() {
            let mut pairs = itertools::iproduct!(&ours.arrays, &other.arrays);
            if pairs.any(|(first, second)| first.start < second.end && second.start < first.end) {
                [&ours, other].iter().for_each(|writer| writer.has_company.store(true, Relaxed));
            }
        }
        writers.push(ours.clone());
        Self(ours)
    }

    /// Whether no other apply has had one of these arrays so far.
    pub fn is_alone(&self) -> bool {
        !self.0.has_company.load(Relaxed)
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        WRITERS.lock().retain(|other| !Arc::ptr_eq(other, &self.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_overlap_in_place_and_time_is_company() {
        let claim = |start, end| Writing::new(vec![0..0, start..end]);
        let (first, beside) = (claim(10, 20), claim(20, 30));
        drop(claim(15, 16));
        assert_eq!([first.is_alone(), beside.is_alone()], [false, true]);
        drop(first);
        assert!(claim(10, 20).is_alone());
    }
}
