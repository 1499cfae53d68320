//! Tensor bases at arbitrary points. How many points there are is run-time data: a kernel depends on
//! the basis alone, and only its launch geometry follows the counts.

mod apply;
mod counts;
pub mod deposit;
pub mod evaluate;
mod general;

use std::sync::Arc;

pub use apply::ApplyAtPoints;
pub(super) use apply::Points;
use bytemuck::{Pod, Zeroable};

use crate::check;
use crate::device::{Address, Block, Device, Limits};
use crate::element::{Definition, Direction, Matrix, Mode, chebyshev};
use crate::error::Result;
use crate::jit::{Family, Jit, Loaded, Members, Spec};
use crate::launch::strides::Strides;
use crate::launch::{Argument, BoundArguments};
use crate::precision::Precision;

/// One way to apply a tensor basis at points.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The dimension of the element.
    pub dim: usize,
    /// Components of the field.
    pub num_comp: usize,
    /// Grad, or else interp.
    pub grad: bool,
    /// Which way.
    pub direction: Direction,
    /// The type of the vectors.
    pub precision: Precision,
    /// A row for each Chebyshev mode, and a column for each 1D basis function.
    pub coefficients: Matrix,
}

impl Problem {
    /// Interp or grad of a basis.
    pub fn new(basis: &Definition, mode: Mode, direction: Direction) -> Result<Self> {
        let &Definition { dim, num_comp, precision, .. } = basis;
        Ok(Self {
            dim,
            num_comp,
            grad: mode == Mode::Grad,
            direction,
            precision,
            coefficients: chebyshev::coefficients(basis)?,
        })
    }

    fn modes(&self) -> usize {
        self.coefficients.rows()
    }

    fn longest(&self) -> usize {
        self.modes().max(self.coefficients.columns())
    }

    fn parts(&self) -> usize {
        if self.grad { self.dim } else { 1 }
    }

    /// An item in shared memory.
    pub fn strides(&self) -> Strides {
        Strides::odd(self.dim, self.longest())
    }

    /// The matrix of the fast kernels, if their arguments can hold it.
    fn matrix_argument(&self) -> Option<Argument> {
        let matrix = self.coefficients.transposed_if(self.direction.is_transpose());
        let fits =
            size_of::<Cloud>() + matrix.rows() * matrix.columns() * self.precision.bytes() <= Limits::ARGUMENT_BYTES;
        fits.then(|| Argument::Value(self.precision.encode(&matrix.entries())))
    }

    /// A specification with what kernels/basis/cloud.h needs.
    fn spec(&self, family: Family, block: Block, min_blocks: usize) -> Spec {
        let (dim, p, modes) = (self.dim, self.coefficients.columns(), self.modes());
        let label =
            format!("{dim}d_p{p}_q{modes}_{}{}", if self.grad { "grad" } else { "interp" }, self.direction.suffix());
        Spec::new(family, label, self.precision, block, min_blocks)
            .int("DIM", dim)
            .int("P", p)
            .int("Q", modes)
            .flag("GRAD", self.grad)
            .flag("TRANSPOSE", self.direction.is_transpose())
            .flag("ADD", self.direction.adds())
    }

    /// The components in each of the fewest even groups of at most `most`.
    fn comps_per_block(&self, most: usize) -> usize {
        self.num_comp.div_ceil(self.num_comp.div_ceil(most.max(1)))
    }
}

/// How one launch is shared out. The fields are those of `Cloud` in kernels/basis/cloud.h.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Geometry {
    pub blocks: usize,
    pub shared_bytes: usize,
    pub elems_per_block: usize,
    pub comps_per_block: usize,
    pub slots_per_chunk: usize,
    pub lanes: usize,
    pub pitch: usize,
}

/// The start of a kernel's arguments. Mirrors kernels/basis/cloud.h.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cloud {
    arrays: [Address; 4],
    sizes: [u32; 8],
}

/// A kernel for arbitrary points.
#[derive(Clone, Debug)]
pub enum Plan {
    /// Nodes to points.
    Evaluate(evaluate::Plan),
    /// Points to nodes.
    Deposit(deposit::Plan),
    /// Either way, for a basis too large for those.
    General,
}

impl Plan {
    /// The best plan.
    pub fn choose(problem: &Problem, limits: &Limits) -> Self {
        let fast = match problem.direction {
            _ if problem.matrix_argument().is_none() => None,
            Direction::Forward => evaluate::Plan::choose(problem, limits).map(Self::Evaluate),
            _ => deposit::Plan::choose(problem, limits).map(Self::Deposit),
        };
        fast.unwrap_or(Self::General)
    }

    /// The kernel.
    pub fn spec(&self, problem: &Problem) -> Spec {
        match self {
            Self::Evaluate(plan) => plan.spec(problem),
            Self::Deposit(plan) => plan.spec(problem),
            Self::General => general::spec(problem),
        }
    }

    fn geometry(&self, problem: &Problem, num_elem: usize, slots: usize) -> Geometry {
        match self {
            Self::Evaluate(plan) => plan.geometry(problem, num_elem, slots),
            Self::Deposit(plan) => plan.geometry(problem, num_elem, slots),
            Self::General => general::geometry(problem, num_elem, slots),
        }
    }
}

/// A plan made real.
pub struct Launcher {
    problem: Problem,
    plan: Plan,
    kernel: Arc<Loaded>,
    arguments: BoundArguments,
}

impl Launcher {
    /// Compiles the kernel and uploads its matrix.
    pub fn new(problem: Problem, plan: Plan, jit: &Jit) -> Result<Self> {
        let by_value = problem.matrix_argument().filter(|_| !matches!(plan, Plan::General));
        let matrix =
            by_value.map_or_else(|| problem.coefficients.encode(problem.precision).map(Argument::Array), Ok)?;
        Ok(Self {
            kernel: jit.kernel(&plan.spec(&problem))?,
            arguments: BoundArguments::new(vec![matrix], jit)?,
            problem,
            plan,
        })
    }

    /// Runs the self-check.
    fn check(&self, device: &dyn Device) -> Result<bool> {
        let Problem { dim, num_comp, grad, direction, precision, ref coefficients } = self.problem;
        let field = check::Field { dim, num_comp, grad, direction, precision, coefficients };
        // SAFETY: the check's arrays hold that many elements and slots, and no count is above the slots.
        check::at_points(&field, device, |arrays, num_elem, slots| unsafe { self.launch(arrays, num_elem, slots) })
    }

    /// Queues the kernel. The arrays are the coordinates, the input, the output and the counts.
    ///
    /// # Safety
    /// They must hold `num_elem > 0` elements of `slots` slots. The counts may be null.
    pub unsafe fn launch(&self, arrays: [Address; 4], num_elem: usize, slots: usize) -> Result<()> {
        let Geometry { blocks, shared_bytes, elems_per_block, comps_per_block, slots_per_chunk, lanes, pitch } =
            self.plan.geometry(&self.problem, num_elem, slots);
        let sizes =
            [num_elem, self.problem.num_comp, slots, elems_per_block, comps_per_block, slots_per_chunk, lanes, pitch];
        let cloud = Cloud { arrays, sizes: sizes.map(|size| size as u32) };
        // SAFETY: the caller vouches for the arrays, and the rest was planned with this kernel.
        unsafe { self.kernel.launch(blocks, shared_bytes, bytemuck::bytes_of(&cloud), &self.arguments.bytes) }
    }
}
