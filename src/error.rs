//! The one error type. Only `callbacks` hands it to libCEED.

use std::ffi::c_int;

/// A result with our [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A size or a count is wrong.
    #[error("{0}")]
    Dimension(String),
    /// A vector has no values yet.
    #[error("{0}")]
    Incomplete(String),
    /// An argument is missing, malformed or at odds with another.
    #[error("{0}")]
    Incompatible(String),
    /// A vector is in use.
    #[error("{0}")]
    Access(String),
    /// The request makes no sense for this basis or host.
    #[error("{0}")]
    Unsupported(String),
    /// A kernel could not be built. The request is sound, so a stock backend may serve it.
    #[error("{0}")]
    Compile(String),
    /// An operator is not one that we fuse. Stock applies it.
    #[error("{why}")]
    Declined {
        /// The cause.
        why: String,
        /// What the user could change.
        remedy: &'static str,
    },
    /// The host or the device has too little memory, which may pass.
    #[error("{0}")]
    OutOfMemory(String),
    /// The device, its driver or ferroceed itself failed.
    #[error("{0}")]
    Backend(String),
    /// libCEED failed, and has already told its error handler.
    #[error("libCEED returned error {0}")]
    Host(c_int),
}

impl Error {
    /// Makes this the kernel's fault, so that another may take its place, unless only memory was lacking.
    pub(crate) fn blame_kernel(self) -> Self {
        if matches!(self, Self::OutOfMemory(_)) { self } else { Self::Compile(self.to_string()) }
    }

    /// libCEED's `CeedErrorType` for this error.
    pub fn code(&self) -> c_int {
        match self {
            Self::Dimension(_) => 2,
            Self::Incomplete(_) => 3,
            Self::Incompatible(_) => 4,
            Self::Access(_) => 5,
            Self::Compile(_) | Self::OutOfMemory(_) | Self::Backend(_) => -2,
            Self::Unsupported(_) | Self::Declined { .. } => -3,
            Self::Host(code) => *code,
        }
    }
}

/// Returns an error of the given kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::Error::$kind(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// Declines an operator unless the condition holds.
macro_rules! fusable {
    ($condition:expr, $remedy:expr, $($why:tt)+) => {
        if !$condition {
            return Err($crate::error::Error::Declined { why: format!($($why)+), remedy: $remedy });
        }
    };
}
pub(crate) use fusable;

/// A vector whose length the user controls, and which may therefore not fit.
pub fn try_filled<T: Clone>(length: usize, value: T) -> Result<Vec<T>> {
    try_collect(length, std::iter::repeat_n(value, length))
}

/// The same, from the first `length` of some values.
pub fn try_collect<T>(length: usize, values: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let (mut vector, bytes) = (Vec::new(), length.saturating_mul(size_of::<T>()));
    ensure!(vector.try_reserve_exact(length).is_ok(), OutOfMemory, "the host is out of memory for {bytes} bytes");
    vector.extend(values.into_iter().take(length));
    Ok(vector)
}

/// Makes room for `more` values in a vector that grows by steps.
pub fn try_reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = vector.len().saturating_add(more).saturating_mul(size_of::<T>());
    ensure!(vector.try_reserve(more).is_ok(), OutOfMemory, "the host is out of memory for {bytes} bytes");
    Ok(())
}
