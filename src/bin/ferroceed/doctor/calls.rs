//! libCEED's public interface, as a program would reach it. It shares no code with the backend.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use ferroceed::inspect::{self, Library};
use ferroceed::precision::Precision;

/// The largest error, in epsilons of the largest value. A wrong kernel is off by about that value.
const TOLERANCE: f64 = 100.0;

// From libCEED's enums.
pub const MEM_HOST: c_int = 0;
pub const COPY_VALUES: c_int = 0;
pub const EVAL_INTERP: c_int = 1;
pub const EVAL_GRAD: c_int = 2;
const GAUSS: c_int = 0;

pub type Handle = *mut c_void;
pub type Scalars = *const u8;

/// Calls the function that a program's call would reach, and leaves with an error if it fails.
macro_rules! call {
    ($name:ident($($argument:expr => $type:ty),*)) => {
        let function = $crate::doctor::calls::find(stringify!($name))?;
        match std::mem::transmute::<*mut std::ffi::c_void, unsafe extern "C" fn($($type),*) -> c_int>(function)($($argument),*) {
            0 => {}
            status => return Err(format!("{} returned {status}", stringify!($name))),
        }
    };
}
pub(super) use call;

pub fn find(name: &str) -> Result<*mut c_void, String> {
    inspect::address(&Library::this(), name).ok_or_else(|| format!("no library in the process has {name}"))
}

/// Asks one of the counters in ferroceed.h.
pub fn count(counter: &str) -> Result<u64, String> {
    let count = find(counter).map_err(|_| "the loader did not preload the library")?;
    // SAFETY: this is the type of each.
    Ok(unsafe { std::mem::transmute::<*mut c_void, extern "C" fn() -> u64>(count) }())
}

/// A basis, with its sizes as a dense one.
#[derive(Clone, Copy)]
pub struct Basis {
    pub handle: Handle,
    pub p: usize,
    pub q: usize,
}

pub struct Session {
    pub ceed: Handle,
    pub precision: Precision,
    random: fastrand::Rng,
}

impl Session {
    pub fn new(resource: &str) -> Result<Self, String> {
        let resource = CString::new(resource).map_err(|error| error.to_string())?;
        let (mut ceed, mut scalar_type) = (null_mut(), 0);
        // SAFETY: the types are those of ceed.h, and each pointer is valid.
        unsafe {
            call!(CeedGetScalarType(&mut scalar_type => *mut c_int));
            call!(CeedInit(resource.as_ptr() => *const c_char, &mut ceed => *mut Handle));
        }
        let precision = if scalar_type == 0 { Precision::Single } else { Precision::Double };
        Ok(Self { ceed, precision, random: fastrand::Rng::with_seed(1) })
    }

    /// Values that either precision holds exactly.
    pub fn random_values(&mut self, length: usize) -> Vec<f64> {
        (0..length).map(|_| f64::from(self.random.f32() - 0.5)).collect()
    }

    pub fn tensor_basis(&self, dim: usize, num_comp: usize, p_1d: c_int, q_1d: c_int) -> Result<Basis, String> {
        let mut handle = null_mut();
        // SAFETY: the types are those of ceed.h, and the Ceed is live.
        unsafe {
            call!(CeedBasisCreateTensorH1Lagrange(self.ceed => Handle, dim as c_int => c_int, num_comp as c_int => c_int,
                p_1d => c_int, q_1d => c_int, GAUSS => c_int, &mut handle => *mut Handle));
        }
        let [p, q] = [p_1d, q_1d].map(|size| size.pow(dim as u32) as usize);
        Ok(Basis { handle, p, q })
    }

    pub fn vector(&self, values: &[f64]) -> Result<Handle, String> {
        let (mut vector, array) = (null_mut(), self.precision.encode(values));
        // SAFETY: the types are those of ceed.h, the Ceed is live, and the array is as long as the vector.
        unsafe {
            call!(CeedVectorCreate(self.ceed => Handle, values.len() as isize => isize, &mut vector => *mut Handle));
            call!(CeedVectorSetArray(vector => Handle, MEM_HOST => c_int, COPY_VALUES => c_int, array.as_ptr() => Scalars));
        }
        Ok(vector)
    }

    /// Gives what `apply` makes of `input`. An entry that it skips stays NaN.
    pub fn apply(
        &self,
        input: &[f64],
        length: usize,
        apply: impl FnOnce(Handle, Handle) -> Result<(), String>,
    ) -> Result<Vec<f64>, String> {
        let (mut u, mut v, mut array) = (self.vector(input)?, self.vector(&vec![f64::NAN; length])?, null());
        apply(u, v)?;
        // SAFETY: the types are those of ceed.h, the handles are live, and the array has `length` values.
        unsafe {
            call!(CeedVectorGetArrayRead(v => Handle, MEM_HOST => c_int, &mut array => *mut Scalars));
            let values = self.read(array, length);
            call!(CeedVectorRestoreArrayRead(v => Handle, &mut array => *mut Scalars));
            call!(CeedVectorDestroy(&mut u => *mut Handle));
            call!(CeedVectorDestroy(&mut v => *mut Handle));
            Ok(values)
        }
    }

    /// The whole matrix of a mode, which libCEED itself builds on the CPU.
    pub fn matrix(&self, basis: Basis, mode: c_int, length: usize) -> Result<Vec<f64>, String> {
        let mut array = null();
        // SAFETY: the types are those of ceed.h, the basis is live, and it owns an array of this length.
        unsafe {
            if mode == EVAL_GRAD {
                call!(CeedBasisGetGrad(basis.handle => Handle, &mut array => *mut Scalars));
            } else {
                call!(CeedBasisGetInterp(basis.handle => Handle, &mut array => *mut Scalars));
            }
            Ok(self.read(array, length))
        }
    }

    /// The error as a share of the largest value, if rounding explains it.
    pub fn judge(&self, name: &str, found: &[f64], expected: &[f64]) -> Result<f64, String> {
        match relative_error(found, expected) {
            error if error <= TOLERANCE * self.precision.epsilon() => Ok(error),
            error => Err(format!("{WRONG_VALUES}: {name} is off by {error:.1e} of its largest value")),
        }
    }

    /// # Safety
    /// The array must hold `length` of the host's scalars.
    unsafe fn read(&self, array: Scalars, length: usize) -> Vec<f64> {
        // SAFETY: the caller vouches for the length.
        self.precision.decode(unsafe { std::slice::from_raw_parts(array, length * self.precision.bytes()) })
    }
}

/// Starts the message for a wrong result.
pub const WRONG_VALUES: &str = "wrong values";

/// Infinite if a value is not a number, which `max` would drop.
fn relative_error(found: &[f64], expected: &[f64]) -> f64 {
    let scale = expected.iter().fold(0.0, |scale: f64, value| scale.max(value.abs()));
    let errors = found.iter().zip(expected).map(|(found, expected)| (found - expected).abs() / scale);
    errors.fold(0.0, |worst, error| if error.is_nan() { f64::INFINITY } else { worst.max(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_value_decides() {
        assert_eq!(relative_error(&[1.0, -4.0], &[1.0, -4.0]), 0.0);
        assert_eq!(relative_error(&[2.0, -4.0], &[1.0, -4.0]), 0.25);
        assert_eq!(relative_error(&[f64::NAN, -4.0], &[1.0, -4.0]), f64::INFINITY);
    }
}
