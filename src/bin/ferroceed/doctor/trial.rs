//! A few small applies of bases, as a program would make them. It asks the preloaded library how many kernels it launched.

use std::ffi::c_int;
use std::ptr::null_mut;

use serde::{Deserialize, Serialize};

use super::calls::{Basis, EVAL_GRAD, EVAL_INTERP, Handle, Scalars, Session, call, count};
use crate::preload::LAUNCH_COUNT;

/// Prime, so that the last block is partly filled.
pub const NUM_ELEM: usize = 37;
const NUM_COMP: usize = 2;
const DIM: usize = 3;
/// From `CeedElemTopology`.
const TET: c_int = 3 << 16 | 3;

/// What the applies of one resource came to.
#[derive(Default, Serialize, Deserialize)]
pub struct Trial {
    pub applies: u64,
    /// Those for which ferroceed launched a kernel, and whose values were therefore checked.
    pub served: u64,
    /// The largest, as a share of the largest value.
    pub error: f64,
}

pub fn run(resource: &str) -> Result<Trial, String> {
    count(LAUNCH_COUNT)?;
    let (mut session, mut trial) = (Session::new(resource)?, Trial::default());
    let (mut tensor, mut dense) = (session.tensor_basis(DIM, NUM_COMP, 3, 4)?, dense_basis(&mut session, 20, 24)?);
    trial.check(&mut session, "the gradient of a tensor basis", tensor, EVAL_GRAD, false)?;
    trial.check(&mut session, "the transposed interpolation of a tensor basis", tensor, EVAL_INTERP, true)?;
    trial.check(&mut session, "the gradient of a dense basis", dense, EVAL_GRAD, false)?;
    // SAFETY: the types are those of ceed.h, and nothing uses these afterwards.
    unsafe {
        call!(CeedBasisDestroy(&mut tensor.handle => *mut Handle));
        call!(CeedBasisDestroy(&mut dense.handle => *mut Handle));
        call!(CeedDestroy(&mut session.ceed => *mut Handle));
    }
    Ok(trial)
}

fn dense_basis(session: &mut Session, p: usize, q: usize) -> Result<Basis, String> {
    let precision = session.precision;
    let arrays = [q * p, DIM * q * p, DIM * q, q].map(|length| precision.encode(&session.random_values(length)));
    let [interp, grad, q_ref, q_weight] = arrays.each_ref().map(|array| array.as_ptr());
    let mut handle = null_mut();
    // SAFETY: the types are those of ceed.h, the Ceed is live, and the arrays have the lengths that it asks for.
    unsafe {
        call!(CeedBasisCreateH1(session.ceed => Handle, TET => c_int, NUM_COMP as c_int => c_int, p as c_int => c_int,
            q as c_int => c_int, interp => Scalars, grad => Scalars, q_ref => Scalars, q_weight => Scalars,
            &mut handle => *mut Handle));
    }
    Ok(Basis { handle, p, q })
}

impl Trial {
    fn check(
        &mut self,
        session: &mut Session,
        name: &str,
        basis: Basis,
        mode: c_int,
        is_transpose: bool,
    ) -> Result<(), String> {
        let (Basis { p, q, .. }, items) = (basis, NUM_COMP * NUM_ELEM);
        let rows = if mode == EVAL_GRAD { DIM * q } else { q };
        let (from, to) = if is_transpose { (rows, p) } else { (p, rows) };
        let input = session.random_values(items * from);

        let before = count(LAUNCH_COUNT)?;
        // SAFETY: the types are those of ceed.h, and the handles are live.
        let found = session.apply(&input, items * to, |u, v| unsafe {
            call!(CeedBasisApply(basis.handle => Handle, NUM_ELEM as c_int => c_int, is_transpose.into() => c_int,
                mode => c_int, u => Handle, v => Handle));
            Ok(())
        })?;
        self.applies += 1;
        if count(LAUNCH_COUNT)? == before {
            return Ok(());
        }
        self.served += 1;

        let mut expected = vec![0.0; found.len()];
        for (index, entry) in session.matrix(basis, mode, rows * p)?.into_iter().enumerate() {
            let (row, column) = (index / p, index % p);
            for item in 0..items {
                let (node, point) = (item * p + column, (row / q * items + item) * q + row % q);
                let (from, to) = if is_transpose { (point, node) } else { (node, point) };
                expected[to] += entry * input[from];
            }
        }
        self.error = self.error.max(session.judge(name, &found, &expected)?);
        Ok(())
    }
}
