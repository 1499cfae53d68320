//! Bases given as one matrix: H1, H(div) and H(curl) on any topology, and tensor bases on a line.
//! The quadrature components are stacked, so that one launch reads the input once.

pub mod resident;
pub mod small;
pub mod tiled;

use crate::device::{Block, Limits};
use crate::element::Direction;
use crate::element::Matrix;
use crate::error::Result;
use crate::jit::{Family, Members, Spec};
use crate::launch::{Recipe, SharedTable};
use crate::precision::Precision;

/// One way to apply a dense basis.
#[derive(Clone, Debug)]
pub struct Problem {
    /// A row for each output and a column for each input.
    pub matrix: Matrix,
    /// Quadrature components.
    pub parts: usize,
    /// Which way.
    pub direction: Direction,
    /// The type of the vectors.
    pub precision: Precision,
}

impl Problem {
    /// `matrix` takes nodes to `parts` stacked arrays of points.
    pub fn new(matrix: &Matrix, parts: usize, direction: Direction, precision: Precision) -> Self {
        Self { matrix: matrix.transposed_if(direction.is_transpose()), parts, direction, precision }
    }

    /// Values read for each item.
    pub fn inputs(&self) -> usize {
        self.matrix.columns()
    }

    /// Values written for each item.
    pub fn outputs(&self) -> usize {
        self.matrix.rows()
    }

    /// A specification with what kernels/basis/rows.h needs.
    ///
    /// Loads of 16 bytes save instructions but bypass the L1 cache, so runs that share a sector fetch it
    /// twice. Floats always gain by them, and `wide_doubles` says whether doubles do in this kernel.
    fn spec(
        &self,
        family: Family,
        (shared, threads): (SharedTable, usize),
        min_blocks: usize,
        wide_doubles: bool,
    ) -> Spec {
        let (in_parts, out_parts) = self.direction.order(1, self.parts);
        let label = format!("{}_to_{}{}", self.inputs(), self.outputs(), self.direction.suffix());
        shared
            .describe(Spec::new(family, label, self.precision, shared.block(threads), min_blocks))
            .int("IN_PARTS", in_parts)
            .int("IN_LENGTH", self.inputs() / in_parts)
            .int("OUT_PARTS", out_parts)
            .int("OUT_LENGTH", self.outputs() / out_parts)
            .flag("ADD", self.direction.adds())
            .flag("WIDE_LOADS", wide_doubles || self.precision == Precision::Single)
    }
}

/// Cycles of a multiprocessor for one item: about the largest of `bounds`, and more where they are close.
///
/// The planners' bounds are counts of products and of memory accesses, and serve only to rank plans. Their
/// weights were chosen so that, among timings of some 1,500 plans on an H200, the cheapest plan of each
/// benchmark shape is close to its fastest. No script of that fit exists. To change one, time every plan
/// from `candidates` on the dense rows of bench/, and keep the change only if the plans it picks are faster.
fn cycles(problem: &Problem, bounds: &[f64]) -> f64 {
    const SHARPNESS: i32 = 5;
    let doubles = |values: usize| (values * problem.precision.bytes()) as f64 / 8.0;
    let memory = 0.43 * doubles(problem.inputs()) + 0.7 * doubles(problem.outputs());
    bounds.iter().chain([&memory]).map(|bound| bound.powi(SHARPNESS)).sum::<f64>().powf(1.0 / f64::from(SHARPNESS))
}

/// The cheapest of some plans, with its cost.
fn cheapest<Plan>(plans: Vec<Plan>, cycles: impl Fn(&Plan) -> f64) -> Option<(Plan, f64)> {
    plans
        .into_iter()
        .map(|plan| (cycles(&plan), plan))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(cycles, plan)| (plan, cycles))
}

/// How many blocks to run on a multiprocessor. Loads in flight wait in the L1 cache, which is what
/// shared memory leaves over, so the last seventh of that is best left unused.
fn blocks_to_run(limits: &Limits, block: Block, registers: usize) -> usize {
    let padded = Block {
        shared_bytes: (block.shared_bytes * 7 / 6).min(limits.shared_bytes_per_block).max(block.shared_bytes),
        ..block
    };
    limits.blocks_that_fit(padded, registers)
}

pub(super) fn recipe(
    matrix: &Matrix,
    parts: usize,
    direction: Direction,
    precision: Precision,
    limits: &Limits,
) -> Result<Recipe> {
    let problem = Problem::new(matrix, parts, direction, precision);
    if let Some(plan) = small::Plan::choose(&problem, limits) {
        return Ok(plan.recipe(&problem));
    }
    let tiled = cheapest(tiled::Plan::candidates(&problem, limits), |plan| plan.cycles(&problem, limits));
    let (tiled, tiled_cycles) = tiled.expect("the smallest tiles fit any device");
    match cheapest(resident::Plan::candidates(&problem, limits), |plan| plan.cycles(&problem, limits)) {
        Some((resident, cycles)) if cycles < tiled_cycles => resident.recipe(&problem, limits),
        _ => tiled.recipe(&problem, limits),
    }
}
