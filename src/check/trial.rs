//! One launch on scratch memory, and its comparison with what was expected.

use std::iter::repeat_with;

use fastrand::Rng;

use super::reference::{Bounded, accumulate};
use crate::device::{Address, Buffer, Device};
use crate::error::{Error, Result, ensure, try_collect, try_filled};
use crate::precision::Precision;

/// Values on each side of an output, which must stay as they are.
const MARGIN: usize = 64;
const UNTOUCHED: f64 = 7.0;

pub struct Trial<'a> {
    device: &'a dyn Device,
    precision: Precision,
    random: Rng,
}

impl<'a> Trial<'a> {
    /// Every trial draws the same numbers, so that all processes of a job reach the same verdict.
    pub fn new(device: &'a dyn Device, precision: Precision) -> Self {
        Self { device, precision, random: Rng::with_seed(0) }
    }

    /// Values of either sign, from `least` to 1 in size, which the device holds exactly.
    pub fn draw(&mut self, length: usize, least: f64) -> Result<Vec<f64>> {
        let mut value = || (least + (1.0 - least) * self.random.f64()) * if self.random.bool() { 1.0 } else { -1.0 };
        try_collect(length, repeat_with(|| self.precision.round(value())))
    }

    pub fn upload(&self, values: &[f64]) -> Result<Box<dyn Buffer>> {
        self.device.upload_once(self.precision.try_encode(values)?)
    }

    /// Gives `launch` an output, which it must set to `expected`, or add that to. No chain of roundings
    /// is longer than `depth`. The result says whether that proved anything about the kernel.
    ///
    /// A wrong output or a refused launch is [`Error::Compile`].
    pub fn expect(
        &mut self,
        mut expected: Vec<Bounded>,
        adds: bool,
        depth: usize,
        launch: impl FnOnce(Address) -> Result<()>,
    ) -> Result<bool> {
        let (precision, length) = (self.precision, expected.len());
        let largest = expected.iter().map(|bounded| bounded.size).fold(0.0, f64::max);
        // A basis whose own entries are NaN, or overflow, has no answer to compare with.
        let overflows = !precision.round(4.0 * largest).is_finite();
        if overflows || expected.iter().any(|bounded| bounded.size.is_nan()) {
            return Ok(false);
        }
        let mut before = if adds { self.draw(length, 0.5)? } else { try_filled(length, f64::NAN)? };
        if adds {
            before.iter_mut().for_each(|value| *value *= largest);
            accumulate(&mut expected, before.iter().map(|&value| value.into()));
        }

        let within = |index: usize| before.get(index.checked_sub(MARGIN)?).copied();
        let mut bytes = precision.encode_rows(1, length + 2 * MARGIN, |_, index| within(index).unwrap_or(UNTOUCHED))?;
        let output = self.device.upload(&bytes)?;
        launch(output.address() + (MARGIN * precision.bytes()) as Address).map_err(Error::blame_kernel)?;
        // SAFETY: the buffer was made from these bytes.
        unsafe { self.device.download(output.address(), &mut bytes)? };
        let found = precision.try_decode(&bytes)?;

        let is_untouched = found[..MARGIN].iter().chain(&found[MARGIN + length..]).all(|&value| value == UNTOUCHED);
        ensure!(is_untouched, Compile, "it wrote outside its output");
        // Kernels are stable in the norm, not entry by entry. Half the digits must be right at any depth.
        let share = (64.0 * depth as f64 * precision.epsilon()).min(precision.epsilon().sqrt());
        let underflow = if precision == Precision::Single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let tolerance = share * largest + underflow;
        for (index, (found, Bounded { value, .. })) in found[MARGIN..].iter().zip(expected).enumerate() {
            let is_close = (found - value).abs() <= tolerance;
            ensure!(is_close, Compile, "value {index} of {length} is {found:e}, and the CPU gives {value:e}");
        }
        Ok(tolerance > 2.0 * underflow)
    }
}
