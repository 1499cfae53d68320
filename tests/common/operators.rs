//! Descriptions of operators on small meshes: those of the benchmark, and the parts to make others from.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use ferroceed::device::emulator::{Emulator, Order};
use ferroceed::device::{Address, Buffer, Limits};
use ferroceed::element::{Definition, Mode, Space};
use ferroceed::jit::{Jit, Spec};
use ferroceed::operator::{
    self, Description, Extent, Field, Orientation, Placement, QFunction, Restriction, Sums, View,
};
use ferroceed::precision::Precision;
use ferroceed::qfunction::{self, Dialect, Origin};

use super::{dense_hexahedron, gauss_like_basis, lagrange_basis, random_basis};

/// Makes restrictions of `num_elem` elements, and keeps their arrays.
pub struct Meshes {
    pub jit: Jit,
    pub num_elem: usize,
    buffers: Vec<Box<dyn Buffer>>,
}

pub type Orient = fn(Address) -> Orientation;

impl Meshes {
    pub fn new(limits: Limits, order: Order) -> Self {
        let jit = Jit::new(Box::new(Emulator::new(limits, order)));
        Self { jit, num_elem: 5, buffers: Vec::new() }
    }

    fn upload(&mut self, values: &[i32]) -> Address {
        self.buffers.push(self.jit.device().upload(bytemuck::cast_slice(values)).unwrap());
        self.buffers.last().unwrap().address()
    }

    fn restriction(
        &self,
        size: usize,
        num_comp: usize,
        placement: Placement,
        orientation: Orientation,
    ) -> Arc<Restriction> {
        let extent = Extent { num_elem: self.num_elem, size, num_comp, length: 0 };
        // SAFETY: the arrays are long enough, and are kept.
        Arc::new(unsafe { Restriction::new(extent, placement, orientation, self.jit.device()) }.unwrap())
    }

    /// Each node is shared by `valence` element nodes.
    pub fn offsets(
        &mut self,
        size: usize,
        num_comp: usize,
        is_interlaced: bool,
        valence: usize,
        orient: Orient,
    ) -> Arc<Restriction> {
        self.numbered(size, num_comp, is_interlaced, |term| term / valence, orient)
    }

    pub fn numbered(
        &mut self,
        size: usize,
        num_comp: usize,
        is_interlaced: bool,
        node_of: impl Fn(usize) -> usize,
        orient: Orient,
    ) -> Arc<Restriction> {
        let (count, step) = (self.num_elem * size, if is_interlaced { num_comp } else { 1 });
        let offsets = self.upload(&(0..count).map(|term| (node_of(term) * step) as i32).collect::<Vec<_>>());
        let orientation = orient(self.upload(&vec![0; count]));
        self.restriction(
            size,
            num_comp,
            Placement::Offsets(offsets, if is_interlaced { 1 } else { count + 1 }),
            orientation,
        )
    }

    pub fn strided(&self, size: usize, num_comp: usize, strides: [usize; 3]) -> Arc<Restriction> {
        self.restriction(size, num_comp, Placement::Strided(strides), Orientation::None)
    }

    /// With the strides of libCEED's GPU backends.
    pub fn backend(&self, size: usize, num_comp: usize) -> Arc<Restriction> {
        self.strided(size, num_comp, [1, self.num_elem * size, size])
    }

    /// Three points an element.
    pub fn points(&mut self, num_comp: usize, is_in_order: bool) -> Arc<Restriction> {
        let (num_elem, size) = (self.num_elem, 3 * self.num_elem);
        let indices = (0..size).map(|point| if is_in_order { point } else { size - 1 - point });
        let list: Vec<_> =
            (0..=num_elem).map(|elem| num_elem + 1 + 3 * elem).chain(indices).map(|entry| entry as i32).collect();
        let list = self.upload(&list);
        // SAFETY: the list is whole, and is kept.
        Arc::new(
            unsafe { Restriction::at_points(Extent { num_elem, size, num_comp, length: 0 }, list, self.jit.device()) }
                .unwrap(),
        )
    }
}

pub fn field(mode: Mode, basis: Option<&Arc<Definition>>, vector: usize, restriction: &Arc<Restriction>) -> Field {
    let size = restriction.num_comp * basis.map_or(1, |basis| basis.parts(mode));
    Field { mode, size, basis: basis.cloned(), view: Some(View { vector, restriction: restriction.clone() }) }
}

pub fn weights(basis: &Arc<Definition>) -> Field {
    Field { mode: Mode::Weight, size: 1, basis: Some(basis.clone()), view: None }
}

/// A QFunction of bench/qfunctions.
pub fn compiled(file: &str, name: &str, dialect: Dialect, precision: Precision) -> QFunction {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, defines) = (root.join("bench/qfunctions").join(file), [format!("SCALAR={}", precision.c_type())]);
    let origin = Origin::File { path: &path, roots: &[root.join("tests/common")], defines: &defines };
    QFunction::Compiled(Arc::new(qfunction::source(name, origin, dialect, precision).unwrap()))
}

/// The operator for a row in the format of bench/operators.csv. Its vectors are the data, the input, the output and any coordinates.
pub fn operator_of_row(
    row: &str,
    meshes: &mut Meshes,
    sums: Sums,
    dialect: Dialect,
    precision: Precision,
) -> Description {
    let [kind, dim, p, q, comps, _, mode, _, numbering, ..] = row.split(',').collect::<Vec<_>>()[..] else {
        panic!("{row}")
    };
    let [dim, p, q, comps]: [usize; 4] = [dim, p, q, comps].map(|size| size.parse().unwrap());
    let dense =
        |space| random_basis(&mut Rng::with_seed(0), Definition::new(space, precision, dim, comps, p, q).unwrap());
    let (basis, orient): (_, Orient) = match kind {
        "maxwell" | "composite" => (dense(Space::Hcurl), Orientation::Tridiagonal),
        "hex-maxwell" => (dense(Space::Hcurl), Orientation::Signs),
        "nedelec-maxwell" => {
            let [degree, q] = [(p, 3), (q, 1)].map(|(size, parts)| ((size / parts) as f64 + 0.5).cbrt() as usize);
            (dense_hexahedron(&mut Rng::with_seed(0), Space::Hcurl, precision, comps, degree, q), Orientation::Signs)
        }
        "divdiv" => (dense(Space::Hdiv), Orientation::Signs),
        "transfer" => (dense(Space::H1), Orientation::Tridiagonal),
        "tet-poisson" | "tet-elastic" => (dense(Space::H1), |_| Orientation::None),
        "collocated-poisson" => (lagrange_basis(precision, dim, comps, p, q), |_| Orientation::None),
        _ => (gauss_like_basis(precision, dim, comps, p, q), |_| Orientation::None),
    };
    let (basis, is_at_points) = (Arc::new(basis), matches!(kind, "mpm" | "points-mass"));
    let valence = if kind.starts_with("tet") && p <= 20 { 8 } else { 2 };
    let nodes = meshes.offsets(basis.num_nodes(), comps, numbering != "rows", valence, orient);
    let (both, derivative) = ([Mode::Interp, basis.space.derivative()], [basis.space.derivative()]);
    let (file, name, data, modes): (_, _, _, &[_]) = match kind.rsplit('-').next().unwrap() {
        "mass" => ("mass_poisson.h", format!("Mass{comps}"), 1, &[Mode::Interp]),
        "poisson" => ("mass_poisson.h", format!("Poisson{dim}D{comps}"), dim * (dim + 1) / 2, &derivative),
        "elastic" | "mpm" => ("elasticity.h", format!("Elasticity{dim}D"), 1 + dim * dim, &derivative),
        "flow" => ("flow.h", "Flow".into(), 10, &both),
        "divdiv" => ("electromagnetics.h", "DivDivMass".into(), 11, &both),
        _ => ("electromagnetics.h", "CurlCurlMass".into(), 11, &both),
    };
    let data = if is_at_points { meshes.points(data, true) } else { meshes.backend(basis.num_points(), data) };
    let active = |vector| modes.iter().map(|&mode| field(mode, Some(&basis), vector, &nodes)).collect::<Vec<_>>();
    let passive = [field(Mode::None, None, 0, &data)].into_iter().chain((kind == "divdiv").then(|| weights(&basis)));
    let description = Description {
        qfunction: compiled(file, &name, dialect, precision),
        name,
        precision,
        num_elem: meshes.num_elem,
        inputs: passive.chain(active(1)).collect(),
        outputs: active(2),
        coordinates: is_at_points.then(|| View { vector: 3, restriction: meshes.points(dim, true) }),
        sums,
    };
    if kind != "transfer" {
        return description;
    }
    let fine = meshes.offsets(q, comps, true, 2, orient);
    let coarse = |vector| vec![field(Mode::Interp, Some(&basis), vector, &nodes)];
    let fine = |vector| vec![field(Mode::None, None, vector, &fine)];
    let (inputs, outputs) = if mode == "apply" { (coarse(1), fine(2)) } else { (fine(1), coarse(2)) };
    Description { name: "Identity".into(), qfunction: QFunction::Identity, inputs, outputs, ..description }
}

/// The kernel that a device tries first for each row.
pub fn specs_of_rows<'a>(
    rows: impl IntoIterator<Item = &'a str>,
    sums: Sums,
    dialect: Dialect,
    precision: Precision,
    limits: &Limits,
) -> Vec<Spec> {
    let mut meshes = Meshes::new(limits.clone(), Order::Forward);
    let spec = |row| {
        let description = operator_of_row(row, &mut meshes, sums, dialect, precision);
        operator::candidates(&description, limits, &meshes.jit).unwrap().remove(0).1
    };
    rows.into_iter().map(spec).collect()
}

pub fn benchmark_rows() -> impl Iterator<Item = &'static str> {
    include_str!("../../bench/operators.csv").lines().skip(1).filter(|row| !row.starts_with('#'))
}

/// Every fused kernel template, with its rarer branches.
pub fn one_fused_spec_of_each_kind(dialect: Dialect, precision: Precision, limits: &Limits) -> Vec<Spec> {
    let rows = [
        "poisson,3,3,4,1,,apply,,rows",
        "mass,2,20,22,3,,apply,,first-met",
        "flow,3,4,4,5,,apply,,first-met",
        "maxwell,3,6,4,1,,apply,,curve",
        "hex-maxwell,3,144,64,1,,apply,,curve",
        "transfer,3,20,45,1,,apply,,curve",
        "mpm,3,3,3,3,27,apply,,first-met",
        "nedelec-maxwell,3,54,27,1,,apply,,curve",
        "tet-elastic,3,10,4,3,,apply,,curve",
        "mass,3,3,4,1,,apply,,first-met",
        "points-mass,1,14,14,1,8,apply,,rows",
    ];
    let mut meshes = Meshes::new(limits.clone(), Order::Forward);
    let mut pointwise = operator_of_row("mass,3,2,3,1,,apply,,rows", &mut meshes, Sums::Ordered, dialect, precision);
    let oriented = meshes.offsets(27, 1, true, 2, Orientation::Tridiagonal);
    (pointwise.inputs[1], pointwise.outputs[0]) =
        (field(Mode::None, None, 1, &oriented), field(Mode::None, None, 2, &oriented));
    let at_points = operator_of_row(rows[6], &mut meshes, Sums::Ordered, dialect, precision);
    let mut specs = specs_of_rows(rows, Sums::Atomic, dialect, precision, limits);
    let without_outputs = Description { qfunction: QFunction::Mix, outputs: Vec::new(), ..pointwise.clone() };
    for description in [&pointwise, &without_outputs] {
        specs.push(operator::candidates(description, limits, &meshes.jit).unwrap().remove(0).1);
    }
    for description in [pointwise, at_points] {
        specs.extend(operator::small_kernels(&description, &meshes.jit).unwrap());
    }
    specs
}
