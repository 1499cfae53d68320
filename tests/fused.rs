//! Random operators in random layouts, on random devices, on the emulator, against the self-check's plain
//! loops. The C suite reaches only the layouts that its devices pick. `SEED` and `CASES` widen the search.

mod common;

use std::sync::Arc;

use common::operators::{Meshes, Orient, field, operator_of_row, weights};
use common::{dense_hexahedron, gauss_like_basis, lagrange_basis, random_basis};
use fastrand::Rng;
use ferroceed::device::Limits;
use ferroceed::device::emulator::Order;
use ferroceed::element::{Definition, Kronecker, Matrix, Mode, Space};
use ferroceed::error::Error;
use ferroceed::operator::plan::{Layout, Merging};
use ferroceed::operator::{self, Description, Field, Orientation, QFunction, Restriction, Sums, View};
use ferroceed::precision::Precision;
use ferroceed::qfunction::Dialect;

#[derive(Clone, Copy, PartialEq)]
enum Bases {
    Tensor,
    Dense,
    Mixed,
    AtPoints,
    Hexahedra,
}

struct Case {
    meshes: Meshes,
    random: Rng,
    precision: Precision,
    bases: Bases,
    dim: usize,
    q: usize,
}

impl Case {
    fn basis(&mut self) -> Arc<Definition> {
        let Self { precision, dim, q, .. } = *self;
        let (random, is_dense) = (&mut self.random, self.bases == Bases::Dense);
        let comps = random.choice([1, 1, 2, 3]).unwrap();
        if self.bases == Bases::Hexahedra && random.u8(..5) > 0 {
            let (space, degree) = (random.choice([Space::Hdiv, Space::Hcurl]).unwrap(), random.usize(2..=q.min(3)));
            return Arc::new(dense_hexahedron(random, space, precision, comps.min(2), degree, q));
        }
        if is_dense || self.bases == Bases::Mixed && random.bool() {
            let (space, most) =
                (random.choice([Space::H1, Space::Hdiv, Space::Hcurl]).unwrap(), random.choice([3, 25, 130]).unwrap());
            let sizes = Definition::new(
                space,
                precision,
                dim,
                comps,
                random.usize(1..most),
                if is_dense { q } else { q.pow(dim as u32) },
            );
            return Arc::new(random_basis(random, sizes.unwrap()));
        }
        let p = random.usize(1..=[12, 9, 5][dim - 1]);
        Arc::new(match random.u8(..4) {
            0 => lagrange_basis(precision, dim, comps, q, q),
            1 => random_basis(random, lagrange_basis(precision, dim, comps, p, q)),
            _ => gauss_like_basis(precision, dim, comps, p.max(2), q),
        })
    }

    fn restriction(&mut self, size: usize, comps: usize) -> Arc<Restriction> {
        let orients: [Orient; 4] =
            [|_| Orientation::None, Orientation::Signs, Orientation::Tridiagonal, Orientation::UnsignedTridiagonal];
        match self.random.usize(..10) {
            0 => self.meshes.backend(size, comps),
            1 => self.meshes.strided(size, comps, [comps, 1, comps * size]),
            2 => self.meshes.strided(size, comps, [1, size, comps * size + 1]),
            kind => self.meshes.offsets(
                size,
                comps,
                self.random.bool(),
                self.random.usize(1..4),
                orients[kind.saturating_sub(6)],
            ),
        }
    }

    /// The fields of one port.
    fn fields(&mut self, vector: usize, bases: &[Arc<Definition>], is_direct: bool) -> Vec<Field> {
        let basis = self.random.choice(bases).unwrap();
        if is_direct {
            let comps = self.random.usize(1..5);
            let restriction = match self.bases {
                Bases::AtPoints => self.meshes.points(comps, self.random.bool()),
                _ => self.restriction(basis.num_points(), comps),
            };
            return vec![field(Mode::None, None, vector, &restriction)];
        }
        let restriction = self.restriction(basis.num_nodes(), basis.num_comp);
        let modes = (0..self.random.usize(1..4))
            .map(|_| if self.random.bool() { Mode::Interp } else { basis.space.derivative() });
        modes.map(|mode| field(mode, Some(basis), vector, &restriction)).collect()
    }

    fn description(&mut self) -> Description {
        let bases = [self.basis(), self.basis()];
        let mut draw = |vectors: [usize; 3]| {
            let ports = vectors.into_iter().take(self.random.usize(1..4));
            ports
                .flat_map(|vector| {
                    let is_direct = self.random.u8(..3) == 0;
                    self.fields(vector, &bases, is_direct)
                })
                .collect::<Vec<_>>()
        };
        let (mut inputs, outputs) = (draw([0, 1, 1]), draw([2, 2, 3]));
        inputs.extend(self.random.bool().then(|| weights(&bases[0])));
        let coordinates = (self.bases == Bases::AtPoints)
            .then(|| View { vector: 4, restriction: self.meshes.points(self.dim, self.random.bool()) });
        let sums = if self.random.bool() { Sums::Atomic } else { Sums::Ordered };
        let (precision, num_elem) = (self.precision, self.meshes.num_elem);
        Description {
            name: "Random".into(),
            precision,
            num_elem,
            qfunction: QFunction::Mix,
            inputs,
            outputs,
            coordinates,
            sums,
        }
    }

    /// Another that the same kernel must serve.
    fn vary(&mut self, mut layout: Layout) -> Layout {
        let random = &mut self.random;
        match &mut layout {
            Layout::Pointwise => {}
            Layout::Tensor(layout) => {
                (layout.by_planes, layout.loads_early) = (random.bool(), layout.by_columns && random.bool());
                let seams = if layout.by_columns { Merging::Seams } else { Merging::None };
                layout.merging = random.choice([Merging::None, seams, Merging::Patches]).unwrap();
            }
            Layout::Dense(layout) => {
                (layout.row_warps, layout.point_warps) = (random.usize(1..3), random.usize(1..4));
                (layout.stages_matrices, layout.merges, layout.loads_early) =
                    (random.bool(), random.bool(), random.bool());
            }
            Layout::Points(layout) => (layout.pieces, layout.sums) = (random.usize(1..9), random.usize(1..40)),
        }
        layout
    }
}

/// Every family in `expected` must come up.
fn check_random_operators(bases: Bases, expected: &[&str]) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut families = Vec::new();
    for seed in (setting("SEED", 0)..).take(setting("CASES", 8) as usize) {
        let mut random = Rng::with_seed(seed * 4 + bases as u64);
        let model = random.choice(["sm_90", "sm_90", "sm_80", "sm_70", "gfx90a", "gfx1100"]).unwrap();
        let (limits, order) =
            (Limits::model(model, 2).unwrap(), [Order::Shuffle, Order::Reverse, Order::Forward][seed as usize % 3]);
        let precision = if random.u8(..4) == 0 { Precision::Single } else { Precision::Double };
        let dim = random.choice([1, 2, 3, 3]).unwrap();
        let q = random.usize(1..=if bases == Bases::Dense { 40 } else { [12, 8, 5][dim - 1] });
        let (dim, q) = if bases == Bases::Hexahedra { (3, 3 + q % 2) } else { (dim, q) };
        let mut case = Case { meshes: Meshes::new(limits.clone(), order), random, precision, bases, dim, q };
        let description = case.description();
        let candidates = operator::candidates(&description, &limits, &case.meshes.jit).unwrap();
        let Some((layout, spec)) =
            case.random.choice(candidates.into_iter().take(if bases == Bases::Hexahedra { 1 } else { 3 }))
        else {
            continue;
        };
        let layout = if case.random.bool() { case.vary(layout) } else { layout };
        match operator::self_check(&description, &layout, &spec.entry(), &case.meshes.jit) {
            Err(Error::Declined { .. }) => {}
            Err(error) => panic!("SEED={seed}: {model} {precision:?} {layout:?}: {error}"),
            Ok(()) => families.push(spec.entry()),
        }
    }
    assert!(families.len() as u64 > setting("CASES", 8) / 2, "most were too large: {families:?}");
    assert!(
        std::env::var("SEED").is_ok()
            || expected.iter().all(|family| families.iter().any(|entry| entry.contains(family))),
        "{families:?}"
    );
}

#[test]
fn tensor_bases() {
    check_random_operators(Bases::Tensor, &["OperatorTensor"]);
}

#[test]
fn dense_bases() {
    check_random_operators(Bases::Dense, &["OperatorDense", "OperatorTensor"]);
}

#[test]
fn mixed_bases() {
    check_random_operators(Bases::Mixed, &["OperatorDense", "OperatorTensor"]);
}

#[test]
fn arbitrary_points() {
    check_random_operators(Bases::AtPoints, &["OperatorPoints"]);
}

#[test]
fn dense_hexahedra() {
    check_random_operators(Bases::Hexahedra, &["_factored"]);
}

/// Their 1D matrices are too large to be arguments, and lie before the table of nodes.
#[test]
fn a_hexahedron_of_high_degree() {
    let (limits, precision) = (Limits::model("sm_90", 2).unwrap(), Precision::Double);
    let mut meshes = Meshes::new(limits.clone(), Order::Shuffle);
    let row = "nedelec-maxwell,3,1344,729,1,,apply,,curve";
    let description = operator_of_row(row, &mut meshes, Sums::Ordered, Dialect::Cuda, precision);
    let (layout, spec) = operator::candidates(&description, &limits, &meshes.jit).unwrap().remove(0);
    assert!(spec.entry().ends_with("_factored") && spec.text().contains("MATRIX_VALUES = 0;"), "{}", spec.text());
    operator::self_check(&description, &layout, &spec.entry(), &meshes.jit).unwrap();
}

#[test]
fn patches_are_only_for_elements_that_come_near_their_neighbours() {
    let limits = Limits::model("sm_90", 2).unwrap();
    let mut meshes = Meshes::new(limits.clone(), Order::Forward);
    meshes.num_elem = 4000;
    for (sums, is_near) in itertools::iproduct!([Sums::Atomic, Sums::Ordered], [false, true]) {
        let row = "tet-poisson,3,10,4,1,,apply,,curve";
        let mut description = operator_of_row(row, &mut meshes, sums, Dialect::Cuda, Precision::Double);
        let node_of = |term| if is_near { term / 8 } else { term % 5000 };
        let restriction = meshes.numbered(10, 1, true, node_of, |_| Orientation::None);
        description.outputs[0].view.as_mut().unwrap().restriction = restriction;
        let entry = operator::candidates(&description, &limits, &meshes.jit).unwrap()[0].1.entry();
        assert_eq!(entry.ends_with("_patches"), is_near, "{entry}");
    }
}

#[test]
fn patches_that_do_not_fit_leave_the_matrix_units_their_work() {
    let limits = Limits::model("gfx90a", 2).unwrap();
    let mut meshes = Meshes::new(limits.clone(), Order::Forward);
    let row = "tet-poisson,3,20,24,4,,apply,,curve";
    let description = operator_of_row(row, &mut meshes, Sums::Ordered, Dialect::Hip, Precision::Double);
    let entry = operator::candidates(&description, &limits, &meshes.jit).unwrap()[0].1.entry();
    assert!(entry.contains("OperatorDense") && !entry.ends_with("_patches"), "{entry}");
}

#[test]
fn a_mesh_too_large_for_patches_goes_without() {
    let limits = Limits::model("sm_90", 2).unwrap();
    let mut meshes = Meshes::new(limits.clone(), Order::Forward);
    meshes.num_elem = (1 << 31) / (4 * 32);
    let row = "tet-poisson,3,4,1,32,,apply,,curve";
    let mut description = operator_of_row(row, &mut meshes, Sums::Atomic, Dialect::Cuda, Precision::Single);
    description.qfunction = QFunction::Mix;
    let entry = operator::candidates(&description, &limits, &meshes.jit).unwrap()[0].1.entry();
    assert!(entry.contains("OperatorDense") && !entry.ends_with("_patches"), "{entry}");
}

#[test]
fn a_hexahedron_has_factors_only_if_every_entry_agrees() {
    let random = &mut Rng::with_seed(0);
    for (space, degree, precision) in
        itertools::iproduct!([Space::Hcurl, Space::Hdiv], 1..=6, [Precision::Single, Precision::Double])
    {
        let mut basis = dense_hexahedron(random, space, precision, 1, degree, degree + 1);
        for matrix in [&mut basis.interp, &mut basis.derivative].into_iter().flatten() {
            *matrix =
                Matrix::new(matrix.rows(), matrix.columns(), precision.decode(&precision.encode(&matrix.entries())));
        }
        assert!(Kronecker::of(&basis).is_some(), "{space} {degree} {precision:?}");
        for (error, spoils_values) in
            itertools::iproduct!([1e4 * precision.epsilon(), f64::NAN, f64::INFINITY], [true, false])
        {
            let mut spoiled = basis.clone();
            let matrix = if spoils_values { &mut spoiled.interp } else { &mut spoiled.derivative }.as_mut().unwrap();
            let place = (random.usize(..matrix.rows()), random.usize(..matrix.columns()));
            *matrix = Matrix::from_fn(matrix.rows(), matrix.columns(), |row, column| {
                matrix.at(row, column) + if (row, column) == place { error } else { 0.0 }
            });
            assert!(Kronecker::of(&spoiled).is_none(), "{space} {degree} {precision:?} {error} at {place:?}");
        }
    }
}
