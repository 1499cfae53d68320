//! The plan for kernels/operator/tensor.h.

use itertools::Itertools;

use super::{Draft, Merging, Plan, Problem, Work, kronecker, matrix};
use crate::device::Block;
use crate::element::{Definition, Mode, Space, Structure};
use crate::error::Result;
use crate::jit::{Family, Members, Nested};
use crate::launch::strides::{self, Strides, Sweep};
use crate::operator::port::{Port, Role};

const TENSOR: Family = Family { header: "operator/tensor.h", template: "OperatorTensor" };
/// A thread holds a line in registers, and its code grows with the square of the length.
const LONGEST_LINE: usize = 36;
/// Plain arithmetic is too slow for a dense basis with more products than this at a point.
const MOST_PLAIN_NODES: usize = 256;

/// How a block is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Elements a block.
    pub elems: usize,
    /// Threads a block.
    pub threads: usize,
    /// Whether the last axis and the QFunction stay in registers.
    pub by_columns: bool,
    /// Whether a thread contracts a whole plane.
    pub by_planes: bool,
    /// Whether a column's direct inputs are loaded at the very start, or only prefetched then.
    pub loads_early: bool,
    /// Whether they are kept out of the caches once read.
    pub streams: bool,
    /// What a block sums before it scatters. Seams need columns, whose ports alone know their rows.
    pub merging: Merging,
    /// See [`crate::jit::Spec::min_blocks`].
    pub min_blocks: usize,
}

/// Whether the kernel applies this basis by sum factorisation.
pub(super) fn is_factored(basis: &Definition) -> bool {
    basis.space == Space::Tensor && basis.dim <= 3 && basis.p.max(basis.q) <= LONGEST_LINE
}

/// The dimension and `Q_1d` that all the bases share, if threads can take columns of them.
fn common_grid(problem: Problem) -> Option<(usize, usize)> {
    let grid = |(_, port, basis): (_, &Port, &Definition)| match &port.factors {
        Some(factors) => factors
            .blocks
            .iter()
            .flat_map(|block| block.sizes())
            .all(|size| size <= LONGEST_LINE)
            .then_some((3, factors.q)),
        None => (is_factored(basis) && basis.dim > 1).then_some((basis.dim, basis.q)),
    };
    problem.contracted().map(grid).all_equal_value().ok().flatten()
}

/// Planes pay while a thread's registers hold one with ease.
fn suits_planes(problem: Problem) -> bool {
    let fits = |(_, port, basis): (_, &Port, &Definition)| {
        let most = if port.comps() > 1 { 60 } else { 24 };
        port.factors.is_some() || basis.precision.registers(basis.p * basis.q) <= most
    };
    problem.contracted().all(fits)
}

/// Seams pay where the scatter is much of the work. With gradients they cost more than they spare.
fn merging(problem: Problem) -> Merging {
    if problem.ports.iter().any(Port::merges_for_its_sum) {
        Merging::Patches
    } else if problem.contracted().all(|(_, port, _)| port.slope_parts() == 0) {
        Merging::Seams
    } else {
        Merging::None
    }
}

/// The layout that keeps a column in each thread's registers, if they can hold it. It may come twice: with few
/// registers to spare for the QFunction, and then with more.
pub(super) fn by_columns(problem: Problem) -> Vec<Layout> {
    const AMPLE: usize = 20;
    let inputs = problem.point_values(|port| port.role == Role::Inputs);
    let spare = (problem.description.precision.registers(inputs) / 3).clamp(10, AMPLE);
    [spare, AMPLE].into_iter().filter_map(|spare| columns_with(spare, problem)).dedup().collect()
}

fn columns_with(spare_registers: usize, problem: Problem) -> Option<Layout> {
    // Up to here, matrix units are faster than the factors of a dense basis.
    const FEW_NODES: usize = 24;
    let (precision, limits, (dim, q)) = (problem.description.precision, problem.limits, common_grid(problem)?);
    if problem.contracted().all(|(_, port, _)| port.factors.is_some() && port.size() <= FEW_NODES) {
        return None;
    }
    let registers_of = |role| precision.registers(q * problem.point_values(|port| port.role == role));
    let (column, direct) =
        (registers_of(Role::Inputs).max(registers_of(Role::Outputs)), registers_of(Role::DirectInputs));
    let face = q.pow(dim as u32 - 1);
    if column > 120 || face > 512 {
        return None;
    }
    // Loads that are under way from the start hide the whole gather, which is worth fewer threads.
    let has_factors = problem.contracted().any(|(_, port, _)| port.factors.is_some());
    let loads_early = !has_factors && direct <= 96 && column + direct <= 144;
    let others = if loads_early { direct + spare_registers } else { 44 + direct / q };
    let registers = column + others + if has_factors { 24 } else { 0 };
    let layout = |most_threads: usize| {
        let elems = (most_threads / face).max(1);
        let mut layout = Layout {
            elems,
            threads: (elems * face).next_multiple_of(limits.warp_size),
            by_columns: true,
            by_planes: suits_planes(problem),
            loads_early,
            // A column's loads use whole cache lines, so none is wanted again.
            streams: !loads_early && dim == 3 && (face * precision.bytes()).is_multiple_of(128),
            merging: merging(problem),
            min_blocks: 0,
        };
        let blocks = limits.blocks_that_fit(layout.block(problem), registers.min(255));
        // The compiler takes all the registers that it is offered, but is thrifty when left alone.
        layout.min_blocks = if registers > 96 { blocks } else { 0 };
        (blocks > usize::from(elems > 1)).then_some(layout)
    };
    // Where few warps fit, they do best out of step with each other.
    let most_threads = if registers > 120 && face <= 16 { limits.warp_size } else { 128 };
    [most_threads, 64, 32].into_iter().find_map(layout)
}

/// The layout that passes every value through shared memory, if that can hold an element. It may come twice: with
/// the registers that a middling QFunction needs, and then with all.
pub(super) fn by_points(problem: Problem) -> Vec<Layout> {
    let is_too_dense = |basis: &Definition| basis.num_nodes() > MOST_PLAIN_NODES || basis.num_axes() > 1;
    if problem.contracted().any(|(_, _, basis)| !is_factored(basis) && is_too_dense(basis)) {
        return Vec::new();
    }
    let (points, limits, by_planes) = (problem.description.points(), problem.limits, suits_planes(problem));
    let layout = |elems: usize| {
        let threads = (elems * points).div_ceil(2).next_multiple_of(limits.warp_size).min(256);
        Layout {
            elems,
            threads,
            by_columns: false,
            by_planes,
            loads_early: false,
            streams: false,
            merging: Merging::None,
            min_blocks: 0,
        }
    };
    let halved = std::iter::successors(Some((256 / points).max(1)), |&elems| (elems > 1).then_some(elems / 2));
    let blocks = |layout: &Layout, registers| limits.blocks_that_fit(layout.block(problem), registers);
    let fits = |layout: &Layout| blocks(layout, 1) >= if layout.elems > 1 { 3 } else { 1 };
    let Some(free) = halved.map(layout).find(fits) else { return Vec::new() };
    let is_bound_by_registers = blocks(&free, 128) > blocks(&free, 168);
    is_bound_by_registers.then(|| Layout { min_blocks: blocks(&free, 128), ..free }).into_iter().chain([free]).collect()
}

/// A port's shared memory.
struct Boxes {
    strides: Strides,
    count: usize,
}

impl Layout {
    fn has_planes(&self, basis: &Definition) -> bool {
        self.by_planes
            && basis.dim == 3
            && basis.matrix(Mode::Interp).is_ok_and(|interp| interp.structure(basis.precision) != Structure::Identity)
    }

    fn boxes(&self, problem: Problem, port: &Port, basis: &Definition) -> Boxes {
        let &Definition { dim, p, q, .. } = basis;
        if !is_factored(basis) {
            let item = (basis.num_nodes() + port.parts() * basis.num_points()) | 1;
            return Boxes { strides: Strides { row: 0, plane: 0, item }, count: 1 };
        }
        let count = match port.slope_parts() {
            0 => 1,
            _ if self.by_columns => dim,
            _ => port.parts(),
        };
        let (comps, items) = (port.comps(), port.comps() * self.elems);
        let per_axis =
            |length: &dyn Fn(usize) -> usize| [0, 1, 2].map(|axis| if axis < dim { length(axis) } else { 1 });
        let sweep = |length: &dyn Fn(usize) -> usize, items, accesses| {
            let [x, y, z] = per_axis(length);
            Sweep::new([x, y, z, items], accesses)
        };
        // An input and its output must agree on their strides, so both count the vector's own interlacing.
        let is_interlaced = port.view.as_ref().is_some_and(|view| view.restriction.comp_stride() == 1);
        let spread = if is_interlaced { comps } else { 1 };
        let mut sweeps = vec![Sweep { spread, ..sweep(&|_| p, self.elems, comps / spread) }];
        if self.has_planes(basis) {
            sweeps.push(Sweep::new([1, 1, p, items], p * p + count.min(3) * q * q));
        }
        for along in if self.has_planes(basis) { 2..dim } else { 0..dim } {
            let lengths = |axis: usize| [q, 1, p][(axis.cmp(&along) as isize + 1) as usize];
            let read = p * count.min(along + 1);
            sweeps.push(match self.by_columns && along + 1 == dim {
                true => sweep(&lengths, self.elems, comps * read),
                false => sweep(&lengths, items, read + q * count.min(along + 2)),
            });
        }
        if !self.by_columns {
            sweeps.push(sweep(&|_| q, self.elems, port.point_values()));
        }
        let lengths = per_axis(&|axis| if self.by_columns && axis + 1 == dim { p } else { p.max(q) });
        let room = problem.limits.shared_bytes_per_block / (items * count * basis.precision.bytes());
        Boxes { strides: strides::choose(lengths, room, &sweeps, basis.precision), count }
    }

    /// A draft with the shared memory placed.
    fn draft<'a>(&self, problem: Problem<'a>) -> Draft<'a> {
        let mut draft = Draft::new(problem, self.threads, self.elems);
        for (index, port, basis) in problem.contracted() {
            if let Some(factors) = port.factors.as_ref().filter(|_| self.by_columns) {
                kronecker::add_boxes(&mut draft, problem, index, factors, self.elems);
                continue;
            }
            let Boxes { strides, count } = self.boxes(problem, port, basis);
            let shape =
                [basis.num_axes() as usize, basis.p, basis.q, port.comps(), strides.row, strides.plane, strides.item];
            draft.add_nodal_region(index, "Boxes", count * port.comps() * self.elems * strides.item, &shape);
            draft.describe_port(index, |members| strides.describe(members));
        }
        draft.add_merging(self.merging);
        draft
    }

    fn block(&self, problem: Problem) -> Block {
        self.draft(problem).shared.block(self.threads)
    }

    pub(super) fn plan(&self, problem: Problem) -> Result<Plan> {
        let (mut draft, mut steps) = (self.draft(problem), 1);
        for (index, port, basis) in problem.contracted() {
            if let Some(factors) = port.factors.as_ref().filter(|_| self.by_columns) {
                kronecker::describe(&mut draft, problem, index, factors);
                steps = 2;
                continue;
            }
            if is_factored(basis) {
                self.describe_factors(&mut draft, index, port, basis)?;
                steps = steps.max(basis.dim - usize::from(self.by_columns) - usize::from(self.has_planes(basis)));
                continue;
            }
            let (nodes, points) = (basis.num_nodes(), basis.num_points());
            let place = |part, point, node| match port.is_output() {
                true => (part * points + point) * nodes + node,
                false => (node * port.parts() + part) * points + point,
            };
            draft.add_table(index, matrix::pack(port, basis, basis.precision, port.parts() * points * nodes, place)?);
            draft.describe_port(index, |members| {
                members.int("POINTS", points).alias("Basis", &format!("PlainPort<Port{index}>"))
            });
        }
        draft.members = Nested::default()
            .int("STEPS", steps)
            .int("COLUMN_LENGTH", common_grid(problem).filter(|_| self.by_columns).map_or(1, |(_, q)| q))
            .flag("BY_COLUMNS", self.by_columns)
            .flag("LOADS_EARLY", self.loads_early)
            .flag("STREAMS", self.streams);
        draft.finish(TENSOR, self.min_blocks, Work::Elements(self.elems))
    }

    fn describe_factors(&self, draft: &mut Draft, index: usize, port: &Port, basis: &Definition) -> Result<()> {
        let (has_grad, mut entries) = (port.slope_parts() > 0, Vec::new());
        let modes = [("INTERP_STRUCTURE", Mode::Interp), ("GRAD_STRUCTURE", Mode::Grad)];
        for &(name, mode) in &modes[..1 + usize::from(has_grad)] {
            let matrix = basis.matrix(mode)?.transposed_if(port.is_output());
            let structure = matrix.structure(basis.precision);
            entries.extend(matrix.pack(structure));
            draft.describe_port(index, |members| members.constant(name, &structure.c_name()));
        }
        draft.add_small_matrices(index, &entries);
        draft.describe_port(index, |members| {
            (members.int("DIM", basis.dim).int("P", basis.p).int("Q", basis.q))
                .flag("GRAD", has_grad)
                .flag("BY_COLUMNS", self.by_columns)
                .flag("BY_PLANES", self.has_planes(basis))
                .alias("Basis", &format!("TensorPort<Port{index}>"))
        });
        Ok(())
    }
}
