//! The number of points in each element. The caller may change them in place between calls, so every
//! call reads them all, once.

use crate::device::{Address, Device, MirroredBuffer};
use crate::error::{Error, Result};

/// What one pass over the counts finds.
#[derive(Debug, PartialEq, Eq)]
pub struct Summary {
    pub largest: usize,
    pub is_uniform: bool,
    /// The upload that they match, if any.
    upload: Option<u64>,
}

impl Summary {
    /// `uploaded` is what the device has and the number of that upload, if that matters.
    pub fn of(counts: &[i32], uploaded: Option<(&[i32], u64)>) -> Result<Self> {
        let uploaded = uploaded.and_then(|(values, upload)| Some((values.get(..counts.len())?, upload)));
        let (least, largest, changed) = scan(counts, uploaded.map_or(counts, |(values, _)| values));
        if least < 0 {
            let elem = counts.iter().position(|&count| count < 0).unwrap_or(0);
            return Err(Error::Dimension(format!("num_points[{elem}] is negative: {}", counts[elem])));
        }
        Ok(Self {
            largest: largest as usize,
            is_uniform: least >= largest,
            upload: uploaded.filter(|_| changed == 0).map(|(_, upload)| upload),
        })
    }
}

/// The least and the largest count, and the bits in which any differs from `before`.
fn scan(counts: &[i32], before: &[i32]) -> (i32, i32, i32) {
    #[inline(always)]
    fn fold(counts: &[i32], before: &[i32]) -> (i32, i32, i32) {
        let step = |(least, largest, changed): (i32, i32, i32), (&count, &old): (&i32, &i32)| {
            (least.min(count), largest.max(count), changed | (count ^ old))
        };
        counts.iter().zip(before).fold((i32::MAX, 0, 0), step)
    }

    // Baseline x86-64 has no vector minimum for these.
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn fold_avx2(counts: &[i32], before: &[i32]) -> (i32, i32, i32) {
            fold(counts, before)
        }
        // SAFETY: the processor has AVX2.
        return unsafe { fold_avx2(counts, before) };
    }
    fold(counts, before)
}

/// The counts that the device has.
#[derive(Default)]
pub struct Counts {
    buffer: Option<Box<dyn MirroredBuffer>>,
    length: usize,
    uploads: u64,
}

impl Counts {
    pub fn uploaded(&self) -> Option<(&[i32], u64)> {
        self.buffer.as_ref().map(|buffer| (&buffer.contents()[..self.length], self.uploads))
    }

    /// Where the device has these counts, after an upload if the summary found them new.
    pub fn on_device(&mut self, counts: &[i32], summary: &Summary, device: &dyn Device) -> Result<Address> {
        if let Some(buffer) = self.buffer.as_ref().filter(|_| summary.upload == Some(self.uploads)) {
            return Ok(buffer.address());
        }
        // Taken out, so that a failed upload leaves nothing that looks current.
        let mut buffer = match self.buffer.take().filter(|buffer| buffer.contents().len() >= counts.len()) {
            Some(buffer) => buffer,
            None => device.mirrored(counts.len())?,
        };
        buffer.write(counts)?;
        (self.length, self.uploads) = (counts.len(), self.uploads + 1);
        Ok(self.buffer.insert(buffer).address())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_anywhere_is_seen() {
        let before: Vec<_> = (0..1000).map(|elem| elem % 7).collect();
        assert_eq!(
            Summary::of(&before, Some((&before, 4))),
            Ok(Summary { largest: 6, is_uniform: false, upload: Some(4) })
        );
        for elem in [0, 500, 999] {
            let mut counts = before.clone();
            counts[elem] = 9;
            assert_eq!(
                Summary::of(&counts, Some((&before, 4))),
                Ok(Summary { largest: 9, is_uniform: false, upload: None })
            );
        }
    }

    #[test]
    fn more_elements_than_were_uploaded_are_new() {
        assert_eq!(Summary::of(&[1, 2, 0], Some((&[1, 2], 1))).unwrap().upload, None);
        assert_eq!(Summary::of(&[1, 2], Some((&[1, 2, 3], 1))).unwrap().upload, Some(1));
    }

    #[test]
    fn a_negative_count_is_named() {
        assert_eq!(Summary::of(&[4, -2, 1], None).unwrap_err().to_string(), "num_points[1] is negative: -2");
    }
}
