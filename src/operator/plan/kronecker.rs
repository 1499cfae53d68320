//! The plan for a port of kernels/stages/kronecker_port.h.

use super::{Draft, Problem};
use crate::element::{Block, Kronecker, Matrix};
use crate::jit::{Members, Nested};
use crate::launch::strides::{self, Sweep};
use crate::operator::port::Port;

/// The slopes of a block that the port uses.
fn slopes<'a>(port: &Port, block: &'a Block) -> [Option<&'a (Matrix, usize, f64)>; 3] {
    block.slopes.each_ref().map(|slope| slope.as_ref().filter(|_| port.slope_parts() > 0))
}

/// A block has a box for its values, and one for each slope along x or y.
fn boxes(port: &Port, block: &Block) -> usize {
    1 + slopes(port, block)[..2].iter().flatten().count()
}

/// Places the port's shared memory.
pub(super) fn add_boxes(draft: &mut Draft, problem: Problem, index: usize, factors: &Kronecker, elems: usize) {
    let (port, precision, q) = (&problem.ports[index], problem.description.precision, factors.q);
    let p = factors.blocks.iter().flat_map(Block::sizes).max().unwrap_or(1);
    let (items, count) = (port.comps() * elems, factors.blocks.iter().map(|block| boxes(port, block)).sum::<usize>());
    let sweeps = [
        Sweep::new([1, p, p, items], q),
        Sweep::new([q, 1, p, items], p + q),
        Sweep::new([q, q, 1, elems], p * port.comps()),
    ];
    let room = problem.limits.shared_bytes_per_block / (items * (count + 1) * precision.bytes());
    let strides = strides::choose([q, p.max(q), p], room, &sweeps, precision);
    let shape = [q, port.comps(), port.size(), strides.row, strides.plane, strides.item];
    draft.add_nodal_region(index, "Boxes", items * (port.size() + count * strides.item), &shape);
    draft.describe_port(index, |members| strides.describe(members).int("BOXES", count));
}

pub(super) fn describe(draft: &mut Draft, problem: Problem, index: usize, factors: &Kronecker) {
    let (port, mut members) = (&problem.ports[index], Nested::default());
    let (mut matrices, mut nodes, mut first_box) = (Vec::<Matrix>::new(), Vec::new(), 0);
    let mut start_of = |matrix: &Matrix| -> usize {
        let matrix = matrix.transposed_if(port.is_output());
        let start = matrices.iter().take_while(|known| **known != matrix).map(|known| known.entries().len()).sum();
        matrices.extend((!matrices.contains(&matrix)).then_some(matrix));
        start
    };
    for (part, block) in factors.blocks.iter().enumerate() {
        let (sizes, slopes) = (block.sizes(), slopes(port, block));
        let mut own = (Nested::default().int("PART", part).int("FIRST_NODE", nodes.len()))
            .int("BOX", first_box)
            .int("BOX_X", first_box + 1)
            .int("BOX_Y", first_box + 1 + usize::from(slopes[0].is_some()));
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            own = (own.int(&format!("N{name}"), sizes[axis]))
                .int(&format!("INTERP_{name}"), start_of(&block.interp[axis]))
                .int(&format!("GRAD_{name}"), slopes[axis].map_or(0, |(grad, ..)| start_of(grad)))
                .constant(
                    &format!("SLOPE_{name}"),
                    &slopes[axis].map_or(0, |&(_, part, sign)| (part as i32 + 1) * sign as i32).to_string(),
                );
        }
        members = members.nested(&format!("Block{part}"), own);
        first_box += boxes(port, block);
        // Neighbouring threads take neighbouring lines along x.
        nodes.extend((0..sizes[0]).flat_map(|x| block.nodes.iter().skip(x).step_by(sizes[0])));
    }
    let entries: Vec<_> = matrices.iter().flat_map(Matrix::entries).collect();
    let scalars: Vec<_> = entries.iter().copied().chain(nodes.iter().map(|&&(_, scale)| scale)).collect();
    let mut table = problem.description.precision.encode(&scalars);
    table.extend(nodes.iter().flat_map(|&&(node, _)| (node as i32).to_ne_bytes()));
    draft.add_table(index, table);
    draft.add_small_matrices(index, &entries);
    let blocks: Vec<_> = (0..factors.blocks.len()).map(|part| format!("Block{part}")).collect();
    draft.describe_port(index, |own| {
        (own.members_of(members).int("Q", factors.q).int("MATRIX_ENTRIES", entries.len()))
            .alias("Blocks", &format!("List<{}>", blocks.join(", ")))
            .alias("Basis", &format!("KroneckerPort<Port{index}>"))
    });
}
