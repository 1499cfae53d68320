//! Products on the CPU, in plain loops that share nothing with the kernels.

use std::iter::Sum;
use std::ops::{Add, Mul};

use crate::error::{Result, try_collect};

/// A value, with what it would be if no terms cancelled. Rounding errors grow with the second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounded {
    pub value: f64,
    pub size: f64,
}

impl From<f64> for Bounded {
    fn from(value: f64) -> Self {
        Self { value, size: value.abs() }
    }
}

impl Add for Bounded {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, size: self.size + other.size }
    }
}

impl Mul for Bounded {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self { value: self.value * other.value, size: self.size * other.size }
    }
}

impl Sum for Bounded {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

/// Applies the tensor product of `num_axes` matrices of one shape, x first. `entry` takes (axis, row, column).
pub fn tensor_product(
    input: &[f64],
    num_axes: usize,
    (rows, columns): (usize, usize),
    entry: impl Fn(usize, usize, usize) -> Bounded,
) -> Result<Vec<Bounded>> {
    let mut values = try_collect(input.len(), input.iter().map(|&value| Bounded::from(value)))?;
    for axis in 0..num_axes {
        let stride = rows.pow(axis as u32);
        let output = |index: usize| {
            let (faster, row, slower) = (index % stride, index / stride % rows, index / stride / rows);
            (0..columns).map(|k| entry(axis, row, k) * values[(slower * columns + k) * stride + faster]).sum()
        };
        values = try_collect(values.len() / columns * rows, (0..).map(output))?;
    }
    Ok(values)
}

/// Adds `terms` to the start of `sums`.
pub fn accumulate(sums: &mut [Bounded], terms: impl IntoIterator<Item = Bounded>) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = *sum + term);
}
