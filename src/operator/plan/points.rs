//! The plan for kernels/operator/points.h. It depends on the bases alone, and never on the counts.

use itertools::Itertools;

use super::{Draft, Plan, Problem, Work};
use crate::element::{Matrix, Space, chebyshev};
use crate::error::{Result, fusable};
use crate::jit::{Family, Members, Nested};
use crate::launch::strides::Strides;
use crate::operator::port::Role;
use crate::operator::schedule::Capacity;

const POINTS: Family = Family { header: "operator/points.h", template: "OperatorPoints" };
/// The sums over modes are fully unrolled.
const MOST_MODES: usize = 1000;
const LONGEST_LINE: usize = 32;

/// How a block is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Threads a block.
    pub threads: usize,
    /// The most points a block.
    pub points: usize,
    /// The most pieces of elements a block.
    pub pieces: usize,
    /// About how many coefficients a thread sums.
    pub sums: usize,
    /// See [`crate::jit::Spec::min_blocks`].
    pub min_blocks: usize,
}

fn dim(problem: Problem) -> usize {
    problem.description.coordinates.as_ref().map_or(0, |view| view.restriction.num_comp)
}

fn most_nodes(problem: Problem) -> usize {
    problem.contracted().map(|(_, port, _)| port.size()).max().unwrap_or(1)
}

pub(super) fn layouts(problem: Problem) -> Result<Vec<Layout>> {
    for (_, _, basis) in problem.contracted() {
        let (dim, space) = (dim(problem), basis.space);
        let is_known = space == Space::Tensor && basis.dim == dim && dim <= 3;
        fusable!(
            is_known,
            "use a tensor basis of the points' dimension",
            "points in {dim}D meet a {}D {space} basis",
            basis.dim
        );
        let longest = basis.p.max(chebyshev::coefficients(basis)?.rows());
        if longest > LONGEST_LINE || longest.pow(dim as u32) > MOST_MODES {
            return Ok(Vec::new());
        }
    }
    // An element commonly has about as many points as nodes, and a block does best with about eight.
    let (nodes, limits) = (most_nodes(problem), problem.limits);
    let values = problem.point_values(|port| !port.is_output());
    let most_points = (8 * nodes).next_power_of_two().clamp(64, 256);
    for (points, least) in
        [(256, 4), (128, 3), (64, 2), (32, 1)].into_iter().filter(|&(points, _)| points <= most_points)
    {
        let (threads, pieces) = ((points / 2).max(limits.warp_size), (points / nodes.clamp(4, 32)).max(1));
        let mut layout = Layout { threads, points, pieces, sums: 12, min_blocks: 0 };
        let block = layout.draft(problem)?.shared.block(threads);
        if limits.blocks_that_fit(block, 1) >= least {
            let registers = 48 + problem.description.precision.registers(values);
            layout.min_blocks = limits.blocks_that_fit(block, registers.clamp(64, 255)).max(1);
            return Ok([layout, Layout { min_blocks: 1, ..layout }].into_iter().dedup().collect());
        }
    }
    Ok(Vec::new())
}

impl Layout {
    fn draft<'a>(&self, problem: Problem<'a>) -> Result<Draft<'a>> {
        let (mut draft, dim) = (Draft::new(problem, self.threads, self.pieces), dim(problem));
        let mut record_length = dim;
        for (index, port, basis) in problem.contracted() {
            let coefficients: Matrix = chebyshev::coefficients(basis)?;
            let modes = coefficients.rows();
            let (strides, face) = (Strides::odd(dim, modes.max(basis.p)), modes.pow(dim as u32 - 1));
            draft.add_nodal_region(index, "Boxes", self.pieces * port.comps() * strides.item, &[]);
            draft.add_small_matrices(index, &coefficients.transposed_if(port.is_output()).entries());
            draft.describe_port(index, |members| {
                (strides.describe(members).int("DIM", dim).int("P", basis.p).int("Q", modes))
                    .flag("GRAD", port.slope_parts() > 0)
                    .int("SLAB", modes.div_ceil(modes.div_ceil((self.sums / face).max(1))))
                    .int("RECORD_START", record_length)
            });
            record_length += if port.is_output() { port.point_values() } else { 0 };
        }
        // Odd, so that neighbouring points use different banks.
        let (record_length, has_outputs) =
            (record_length | 1, problem.ports.iter().any(|port| port.role == Role::Outputs));
        draft.shared = (draft.shared)
            .then("Records", if has_outputs { self.points * record_length + self.pieces } else { 0 })
            .then(
                "Schedule",
                ((self.pieces + 1) * size_of::<[i32; 3]>()).div_ceil(problem.description.precision.bytes()),
            );
        draft.members = Nested::default()
            .int("BLOCK_POINTS", self.points)
            .int("RECORD_LENGTH", record_length)
            .flag("FILLS_SLOTS", problem.contracted().any(|(_, port, _)| port.is_staged));
        Ok(draft)
    }

    pub(super) fn plan(&self, problem: Problem) -> Result<Plan> {
        // Each piece moves its element's nodes, which must stay a small part of its cost.
        let piece_points = (2 * most_nodes(problem)).max(32).min(self.points);
        let capacity = Capacity { pieces: self.pieces, points: self.points, piece_points };
        self.draft(problem)?.finish(POINTS, self.min_blocks, Work::Pieces(capacity))
    }
}
