//! The host's `CeedScalar`. We compute with `f64`, and round on the way to a device.

use crate::error::{Result, try_collect, try_filled};

/// A floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `float`
    Single,
    /// `double`
    Double,
}

impl Precision {
    /// The size of one value.
    pub fn bytes(self) -> usize {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// How many 32-bit registers hold `values` values.
    pub fn registers(self, values: usize) -> usize {
        values * self.bytes() / 4
    }

    /// The gap between 1 and the next value.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::Single => f32::EPSILON.into(),
            Self::Double => f64::EPSILON,
        }
    }

    /// The name in C++.
    pub fn c_type(self) -> &'static str {
        match self {
            Self::Single => "float",
            Self::Double => "double",
        }
    }

    /// A few values, as this type holds them in memory.
    pub fn encode(self, values: &[f64]) -> Vec<u8> {
        match self {
            Self::Single => values.iter().flat_map(|&value| (value as f32).to_ne_bytes()).collect(),
            Self::Double => bytemuck::cast_slice(values).to_vec(),
        }
    }

    /// The same, for as many as the user likes.
    pub fn try_encode(self, values: &[f64]) -> Result<Vec<u8>> {
        self.encode_rows(1, values.len(), |_, index| values[index])
    }

    /// The same, for a function of (row, column), row after row.
    pub fn encode_rows(self, rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Result<Vec<u8>> {
        let mut bytes = try_filled(rows * columns * self.bytes(), 0)?;
        for ((row, column), place) in
            itertools::iproduct!(0..rows, 0..columns).zip(bytes.chunks_exact_mut(self.bytes()))
        {
            self.write(entry(row, column), place);
        }
        Ok(bytes)
    }

    /// Puts one value at the start of some bytes.
    pub fn write(self, value: f64, bytes: &mut [u8]) {
        match self {
            Self::Single => bytes[..4].copy_from_slice(&(value as f32).to_ne_bytes()),
            Self::Double => bytes[..8].copy_from_slice(&value.to_ne_bytes()),
        }
    }

    /// The value at the start of some bytes.
    pub fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::Single => bytemuck::pod_read_unaligned::<f32>(&bytes[..4]).into(),
            Self::Double => bytemuck::pod_read_unaligned::<f64>(&bytes[..8]),
        }
    }

    /// The nearest value of this type.
    pub fn round(self, value: f64) -> f64 {
        if self == Self::Single { (value as f32).into() } else { value }
    }

    /// The reverse of [`Self::encode`].
    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        self.values(bytes).collect()
    }

    /// The reverse of [`Self::try_encode`].
    pub fn try_decode(self, bytes: &[u8]) -> Result<Vec<f64>> {
        try_collect(bytes.len() / self.bytes(), self.values(bytes))
    }

    fn values(self, bytes: &[u8]) -> impl Iterator<Item = f64> {
        bytes.chunks_exact(self.bytes()).map(move |value| self.read(value))
    }
}
