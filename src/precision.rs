//! The host's `CeedScalar`. Matrices are kept as `f64`, and rounded on their way to a device.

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

    /// The values as this type holds them in memory.
    pub fn encode(self, values: &[f64]) -> Vec<u8> {
        match self {
            Self::Single => values.iter().flat_map(|&value| (value as f32).to_ne_bytes()).collect(),
            Self::Double => bytemuck::cast_slice(values).to_vec(),
        }
    }

    /// Puts one value at the start of some bytes.
    pub fn write(self, value: f64, bytes: &mut [u8]) {
        match self {
            Self::Single => bytes[..4].copy_from_slice(&(value as f32).to_ne_bytes()),
            Self::Double => bytes[..8].copy_from_slice(&value.to_ne_bytes()),
        }
    }

    /// The reverse of [`Self::encode`].
    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        let read = |value: &[u8]| match self {
            Self::Single => bytemuck::pod_read_unaligned::<f32>(value).into(),
            Self::Double => bytemuck::pod_read_unaligned::<f64>(value),
        };
        bytes.chunks_exact(self.bytes()).map(read).collect()
    }
}
