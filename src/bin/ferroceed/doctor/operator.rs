//! One small operator, as a program would apply it: a mass matrix, with a QFunction from libCEED's gallery.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null_mut;

use serde::{Deserialize, Serialize};

use super::calls::{Basis, COPY_VALUES, EVAL_INTERP, Handle, MEM_HOST, Session, call, count, find};
use super::trial::NUM_ELEM;

const FUSED_COUNT: &str = "FerroceedGetFusedApplyCount";

/// What came of the operator.
#[derive(Default, Serialize, Deserialize)]
pub struct OperatorTrial {
    /// If so, its values were checked.
    pub fused: bool,
    /// As a share of the largest value.
    pub error: Option<f64>,
    /// Why it was not fused.
    pub reason: Option<String>,
}

/// The error, unless stock applied it.
pub fn run(resource: &str) -> Result<Option<f64>, String> {
    count(FUSED_COUNT)?;
    let mut session = Session::new(resource)?;
    let basis = session.tensor_basis(2, 1, 2, 3)?;
    // Each element shares half of its nodes with the next.
    let (Basis { p, q, .. }, length) = (basis, (NUM_ELEM + 1) * basis.p / 2);
    let nodes: Vec<_> = (0..NUM_ELEM * p).map(|index| index / p * p / 2 + index % p).collect();
    let (weights, input) = (session.random_values(NUM_ELEM * q), session.random_values(length));
    let mut operator = mass(&session, basis, &nodes, length, &weights)?;
    // SAFETY: the types are those of ceed.h, and the handles are live.
    let found = session.apply(&input, length, |u, v| unsafe {
        call!(CeedOperatorApply(operator => Handle, u => Handle, v => Handle, constant("CEED_REQUEST_IMMEDIATE")? => Handle));
        call!(CeedOperatorDestroy(&mut operator => *mut Handle));
        Ok(())
    })?;
    if count(FUSED_COUNT)? == 0 {
        return Ok(None);
    }

    let (interp, mut expected) = (session.matrix(basis, EVAL_INTERP, q * p)?, vec![0.0; length]);
    for (nodes, weights) in nodes.chunks(p).zip(weights.chunks(q)) {
        for (row, weight) in interp.chunks(p).zip(weights) {
            let value: f64 = row.iter().zip(nodes).map(|(entry, &node)| entry * input[node]).sum();
            row.iter().zip(nodes).for_each(|(entry, &node)| expected[node] += entry * weight * value);
        }
    }
    session.judge("a fused mass operator", &found, &expected).map(Some)
}

/// The handle in one of libCEED's variables.
fn constant(name: &str) -> Result<Handle, String> {
    // SAFETY: each holds a pointer.
    find(name).map(|variable| unsafe { *variable.cast::<Handle>() })
}

fn mass(session: &Session, basis: Basis, nodes: &[usize], length: usize, weights: &[f64]) -> Result<Handle, String> {
    let (ceed, num_elem, q) = (session.ceed, NUM_ELEM as c_int, basis.q as c_int);
    let (offsets, strides): (Vec<_>, _) = (nodes.iter().map(|&node| node as c_int).collect(), [1, q, q]);
    let [mut of_nodes, mut of_points, mut qfunction, mut operator] = [null_mut(); 4];
    let active = constant("CEED_VECTOR_ACTIVE")?;
    // SAFETY: the types are those of ceed.h, the handles are live, and libCEED copies the arrays.
    unsafe {
        call!(CeedElemRestrictionCreate(ceed => Handle, num_elem => c_int, basis.p as c_int => c_int, 1 => c_int, 1 => c_int,
            length as isize => isize, MEM_HOST => c_int, COPY_VALUES => c_int, offsets.as_ptr() => *const c_int,
            &mut of_nodes => *mut Handle));
        call!(CeedElemRestrictionCreateStrided(ceed => Handle, num_elem => c_int, q => c_int, 1 => c_int,
            weights.len() as isize => isize, strides.as_ptr() => *const c_int, &mut of_points => *mut Handle));
        call!(CeedQFunctionCreateInteriorByName(ceed => Handle, c"MassApply".as_ptr() => *const c_char,
            &mut qfunction => *mut Handle));
        call!(CeedOperatorCreate(ceed => Handle, qfunction => Handle, null_mut() => Handle, null_mut() => Handle,
            &mut operator => *mut Handle));
        let fields: [(&CStr, _, _, _); 3] = [
            (c"u", of_nodes, basis.handle, active),
            (c"qdata", of_points, constant("CEED_BASIS_NONE")?, session.vector(weights)?),
            (c"v", of_nodes, basis.handle, active),
        ];
        for (name, restriction, basis, vector) in fields {
            call!(CeedOperatorSetField(operator => Handle, name.as_ptr() => *const c_char, restriction => Handle,
                basis => Handle, vector => Handle));
        }
    }
    Ok(operator)
}
