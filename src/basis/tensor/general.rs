//! The plan for kernels/basis/tensor_general.h, which takes any shape.

use bytemuck::{Pod, Zeroable};

use super::Problem;
use crate::device::{Block, Limits};
use crate::error::Result;
use crate::jit::{Family, Members, Spec};
use crate::launch::{Argument, Grid, Recipe};

const GENERAL: Family = Family { header: "basis/tensor_general.h", template: "TensorGeneral" };
const THREADS: usize = 256;
/// Fewer blocks run when their scratch would pass this. One always does.
const SCRATCH_BYTES: usize = 64 << 20;

/// The end of the kernel's `Args`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sizes {
    box_size: u64,
    in_size: u64,
    out_size: u64,
    dim: u32,
    in_1d: u32,
    out_1d: u32,
    transpose: u32,
}

pub fn recipe(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    let &Problem { dim, direction, precision, .. } = problem;
    let (in_1d, out_1d) = direction.order(problem.p, problem.q);
    let size = |length: usize| length.pow(dim as u32);
    let box_size = size(in_1d.max(out_1d));
    let scratch_per_block = 2 * box_size * precision.bytes();
    let blocks = (SCRATCH_BYTES / scratch_per_block).clamp(1, 4 * limits.multiprocessors);
    let sizes = Sizes {
        box_size: box_size as u64,
        in_size: size(in_1d) as u64,
        out_size: size(out_1d) as u64,
        dim: dim as u32,
        in_1d: in_1d as u32,
        out_1d: out_1d as u32,
        transpose: direction.is_transpose().into(),
    };
    let null = Argument::Value(0u64.to_ne_bytes().into());
    let arguments = vec![
        Argument::Array(problem.interp.encode(precision)?),
        problem.grad.as_ref().map_or(Ok(null), |grad| grad.encode(precision).map(Argument::Array))?,
        Argument::Value(bytemuck::bytes_of(&sizes).into()),
    ];
    let label = if direction.adds() { "add" } else { "set" };
    let spec = Spec::new(GENERAL, label.into(), precision, Block { threads: THREADS, shared_bytes: 0 }, 1)
        .flag("ADD", direction.adds());
    Ok(Recipe { scratch_bytes: blocks * scratch_per_block, ..Recipe::new(spec, Grid::AtMost(blocks), arguments) })
}
