//! A few small applies through libCEED's public interface, as a program would make them. It shares
//! no code with the backend, and asks the preloaded library how many kernels it launched.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use ferroceed::inspect::{self, Library};
use ferroceed::precision::Precision;
use serde::{Deserialize, Serialize};

use crate::preload::LAUNCH_COUNT;

/// Prime, so that the last block is partly filled.
const NUM_ELEM: usize = 37;
const NUM_COMP: usize = 2;
const DIM: usize = 3;
/// The largest error, in epsilons of the largest value. A wrong kernel is off by about that value.
const TOLERANCE: f64 = 100.0;

// From libCEED's enums.
const MEM_HOST: c_int = 0;
const COPY_VALUES: c_int = 0;
const GAUSS: c_int = 0;
const TET: c_int = 3 << 16 | 3;
const EVAL_INTERP: c_int = 1;
const EVAL_GRAD: c_int = 2;

type Handle = *mut c_void;
type Scalars = *const u8;

/// What the applies of one resource came to.
#[derive(Default, Serialize, Deserialize)]
pub struct Trial {
    pub applies: u64,
    /// Those for which ferroceed launched a kernel, and whose values were therefore checked.
    pub served: u64,
    /// The largest, as a share of the largest value.
    pub error: f64,
}

/// Calls the function that a program's call would reach, and leaves with an error if it fails.
macro_rules! call {
    ($name:ident($($argument:expr => $type:ty),*)) => {
        let function = std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) -> c_int>(find(stringify!($name))?);
        match function($($argument),*) {
            0 => {}
            status => return Err(format!("{} returned {status}", stringify!($name))),
        }
    };
}

fn find(name: &str) -> Result<*mut c_void, String> {
    inspect::address(&Library::this(), name).ok_or_else(|| format!("no library in the process has {name}"))
}

fn launch_count() -> Result<u64, String> {
    let count = find(LAUNCH_COUNT).map_err(|_| "the loader did not preload the library")?;
    // SAFETY: this is its type in ferroceed.h.
    Ok(unsafe { std::mem::transmute::<*mut c_void, extern "C" fn() -> u64>(count) }())
}

/// A basis, with its sizes as a dense one.
#[derive(Clone, Copy)]
struct Basis {
    handle: Handle,
    p: usize,
    q: usize,
}

struct Session {
    ceed: Handle,
    precision: Precision,
    random: fastrand::Rng,
    trial: Trial,
}

pub fn run(resource: &str) -> Result<Trial, String> {
    launch_count()?;
    let resource = CString::new(resource).map_err(|error| error.to_string())?;
    let (mut ceed, mut scalar_type) = (null_mut(), 0);
    // SAFETY: the types are those of ceed.h, and each pointer is valid.
    unsafe {
        call!(CeedGetScalarType(&mut scalar_type => *mut c_int));
        call!(CeedInit(resource.as_ptr() => *const c_char, &mut ceed => *mut Handle));
    }
    let precision = if scalar_type == 0 { Precision::Single } else { Precision::Double };
    let mut session = Session { ceed, precision, random: fastrand::Rng::with_seed(1), trial: Trial::default() };
    let (mut tensor, mut dense) = (session.tensor_basis(3, 4)?, session.dense_basis(20, 24)?);
    session.check("the gradient of a tensor basis", tensor, EVAL_GRAD, false)?;
    session.check("the transposed interpolation of a tensor basis", tensor, EVAL_INTERP, true)?;
    session.check("the gradient of a dense basis", dense, EVAL_GRAD, false)?;
    // SAFETY: as above, and nothing uses these afterwards.
    unsafe {
        call!(CeedBasisDestroy(&mut tensor.handle => *mut Handle));
        call!(CeedBasisDestroy(&mut dense.handle => *mut Handle));
        call!(CeedDestroy(&mut ceed => *mut Handle));
    }
    Ok(session.trial)
}

impl Session {
    /// Values that either precision holds exactly.
    fn random_values(&mut self, length: usize) -> Vec<f64> {
        (0..length).map(|_| f64::from(self.random.f32() - 0.5)).collect()
    }

    fn tensor_basis(&self, p_1d: c_int, q_1d: c_int) -> Result<Basis, String> {
        let mut handle = null_mut();
        // SAFETY: the types are those of ceed.h, and the Ceed is live.
        unsafe {
            call!(CeedBasisCreateTensorH1Lagrange(self.ceed => Handle, DIM as c_int => c_int, NUM_COMP as c_int => c_int,
                p_1d => c_int, q_1d => c_int, GAUSS => c_int, &mut handle => *mut Handle));
        }
        let [p, q] = [p_1d, q_1d].map(|size| size.pow(DIM as u32) as usize);
        Ok(Basis { handle, p, q })
    }

    fn dense_basis(&mut self, p: usize, q: usize) -> Result<Basis, String> {
        let arrays = [q * p, DIM * q * p, DIM * q, q].map(|length| self.precision.encode(&self.random_values(length)));
        let [interp, grad, q_ref, q_weight] = arrays.each_ref().map(|array| array.as_ptr());
        let mut handle = null_mut();
        // SAFETY: the types are those of ceed.h, the Ceed is live, and the arrays have the lengths that it asks for.
        unsafe {
            call!(CeedBasisCreateH1(self.ceed => Handle, TET => c_int, NUM_COMP as c_int => c_int, p as c_int => c_int,
                q as c_int => c_int, interp => Scalars, grad => Scalars, q_ref => Scalars, q_weight => Scalars,
                &mut handle => *mut Handle));
        }
        Ok(Basis { handle, p, q })
    }

    fn check(&mut self, name: &str, basis: Basis, mode: c_int, is_transpose: bool) -> Result<(), String> {
        let (Basis { p, q, .. }, items) = (basis, NUM_COMP * NUM_ELEM);
        let rows = if mode == EVAL_GRAD { DIM * q } else { q };
        let (from, to) = if is_transpose { (rows, p) } else { (p, rows) };
        let input = self.random_values(items * from);

        let before = launch_count()?;
        let found = self.apply(basis, mode, is_transpose, &input, items * to)?;
        self.trial.applies += 1;
        if launch_count()? == before {
            return Ok(());
        }
        self.trial.served += 1;

        let mut expected = vec![0.0; found.len()];
        for (index, entry) in self.matrix(basis, mode, rows * p)?.into_iter().enumerate() {
            let (row, column) = (index / p, index % p);
            for item in 0..items {
                let (node, point) = (item * p + column, (row / q * items + item) * q + row % q);
                let (from, to) = if is_transpose { (point, node) } else { (node, point) };
                expected[to] += entry * input[from];
            }
        }
        let error = relative_error(&found, &expected);
        if error > TOLERANCE * self.precision.epsilon() {
            return Err(format!("wrong values: {name} is off by {error:.1e} of its largest value"));
        }
        self.trial.error = self.trial.error.max(error);
        Ok(())
    }

    fn apply(
        &self,
        basis: Basis,
        mode: c_int,
        is_transpose: bool,
        u: &[f64],
        length: usize,
    ) -> Result<Vec<f64>, String> {
        // An entry that the kernel skips stays NaN.
        let (mut u, mut v, mut array) = (self.vector(u)?, self.vector(&vec![f64::NAN; length])?, null());
        // SAFETY: the types are those of ceed.h, the handles are live, and the array has `length` values.
        unsafe {
            call!(CeedBasisApply(basis.handle => Handle, NUM_ELEM as c_int => c_int, is_transpose.into() => c_int,
                mode => c_int, u => Handle, v => Handle));
            call!(CeedVectorGetArrayRead(v => Handle, MEM_HOST => c_int, &mut array => *mut Scalars));
            let values = self.read(array, length);
            call!(CeedVectorRestoreArrayRead(v => Handle, &mut array => *mut Scalars));
            call!(CeedVectorDestroy(&mut u => *mut Handle));
            call!(CeedVectorDestroy(&mut v => *mut Handle));
            Ok(values)
        }
    }

    fn vector(&self, values: &[f64]) -> Result<Handle, String> {
        let (mut vector, array) = (null_mut(), self.precision.encode(values));
        // SAFETY: the types are those of ceed.h, the Ceed is live, and the array is as long as the vector.
        unsafe {
            call!(CeedVectorCreate(self.ceed => Handle, values.len() as isize => isize, &mut vector => *mut Handle));
            call!(CeedVectorSetArray(vector => Handle, MEM_HOST => c_int, COPY_VALUES => c_int, array.as_ptr() => Scalars));
        }
        Ok(vector)
    }

    /// The whole matrix of a mode, which libCEED itself builds on the CPU.
    fn matrix(&self, basis: Basis, mode: c_int, length: usize) -> Result<Vec<f64>, String> {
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

    /// # Safety
    /// The array must hold `length` of the host's scalars.
    unsafe fn read(&self, array: Scalars, length: usize) -> Vec<f64> {
        // SAFETY: the caller vouches for the length.
        self.precision.decode(unsafe { std::slice::from_raw_parts(array, length * self.precision.bytes()) })
    }
}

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
