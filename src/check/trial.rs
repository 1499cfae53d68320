//! One launch on scratch memory, and its comparison with what was expected.

use fastrand::Rng;

use super::reference::{Bounded, accumulate};
use crate::device::{Address, Buffer, Device};
use crate::error::{Error, Result, ensure};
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
    pub fn draw(&mut self, length: usize, least: f64) -> Vec<f64> {
        let mut value = || (least + (1.0 - least) * self.random.f64()) * if self.random.bool() { 1.0 } else { -1.0 };
        self.precision.decode(&self.precision.encode(&(0..length).map(|_| value()).collect::<Vec<_>>()))
    }

    pub fn upload(&self, values: &[f64]) -> Result<Box<dyn Buffer>> {
        self.device.upload(&self.precision.encode(values))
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
        let overflows = !precision.decode(&precision.encode(&[4.0 * largest]))[0].is_finite();
        if overflows || expected.iter().any(|bounded| bounded.size.is_nan()) {
            return Ok(false);
        }
        let before = match adds {
            true => self.draw(length, 0.5).into_iter().map(|value| value * largest).collect(),
            false => vec![f64::NAN; length],
        };
        if adds {
            accumulate(&mut expected, before.iter().map(|&value| value.into()));
        }

        let mut bytes = precision.encode(&[&[UNTOUCHED; MARGIN], &before[..], &[UNTOUCHED; MARGIN]].concat());
        let output = self.device.upload(&bytes)?;
        launch(output.address() + (MARGIN * precision.bytes()) as Address).map_err(Error::blame_kernel)?;
        // SAFETY: the buffer was made from these bytes.
        unsafe { self.device.download(output.address(), &mut bytes)? };
        let found = precision.decode(&bytes);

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
