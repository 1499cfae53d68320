//! Bases to test with, and what applying them should give, by the definitions and nothing faster.

// Each test program uses its own part of this.
#![allow(dead_code)]

pub mod operators;

use std::f64::consts::PI;

use ferroceed::basis::points;
use ferroceed::device::Limits;
use ferroceed::element::{Definition, Direction, Matrix, Mode, Space};
use ferroceed::jit::Spec;
use ferroceed::precision::Precision;

pub fn random_values(random: &mut fastrand::Rng, precision: Precision, length: usize) -> Vec<f64> {
    let values: Vec<_> = (0..length).map(|_| 2.0 * random.f64() - 1.0).collect();
    precision.decode(&precision.encode(&values))
}

pub fn random_basis(random: &mut fastrand::Rng, mut basis: Definition) -> Definition {
    let mut matrix = |mode| {
        let rows = basis.matrix_rows(mode);
        Some(Matrix::new(rows, basis.p, random_values(random, basis.precision, rows * basis.p)))
    };
    (basis.interp, basis.derivative) = (matrix(Mode::Interp), matrix(basis.space.derivative()));
    basis.q_weight = Some(random_values(random, basis.precision, basis.q));
    basis.q_ref = Some(symmetric_points(basis.q));
    basis
}

pub fn symmetric_points(count: usize) -> Vec<f64> {
    (0..count).map(|i| (PI * (2 * i as i32 + 1 - count as i32) as f64 / (2 * count) as f64).sin()).collect()
}

/// The Lagrange polynomial of `nodes[i]` at `x`, or its slope.
pub fn lagrange(nodes: &[f64], i: usize, x: f64, slope: bool) -> f64 {
    let others = || (0..nodes.len()).filter(move |&j| j != i);
    let product_without =
        |skipped| others().filter(|&j| j != skipped).map(|j| (x - nodes[j]) / (nodes[i] - nodes[j])).product::<f64>();
    if slope { others().map(|j| product_without(j) / (nodes[i] - nodes[j])).sum() } else { product_without(i) }
}

/// A tensor basis on symmetric points. It is collocated when `p == q`.
pub fn lagrange_basis(precision: Precision, dim: usize, num_comp: usize, p: usize, q: usize) -> Definition {
    let (nodes, points) = (symmetric_points(p), symmetric_points(q));
    let matrix = |slope| Some(Matrix::from_fn(q, p, |point, node| lagrange(&nodes, node, points[point], slope)));
    Definition {
        interp: matrix(false),
        derivative: matrix(true),
        q_weight: Some(points.iter().map(|x| (1.0 - x * x).sqrt()).collect()),
        q_ref: Some(points.clone()),
        ..Definition::new(Space::Tensor, precision, dim, num_comp, p, q).unwrap()
    }
}

/// The factor from a node to a quadrature point, for one quadrature component.
pub fn entry(basis: &Definition, mode: Mode, part: usize, point: usize, node: usize) -> f64 {
    if basis.space != Space::Tensor {
        return basis.matrix(mode).unwrap().at(part * basis.q + point, node);
    }
    let factor = |axis: usize| {
        let matrix = basis.matrix(if axis == part { mode } else { Mode::Interp }).unwrap();
        matrix.at(point / basis.q.pow(axis as u32) % basis.q, node / basis.p.pow(axis as u32) % basis.p)
    };
    (0..basis.dim).map(factor).product()
}

/// A tensor basis as libCEED makes them, with nodes at the ends and quadrature points inside.
pub fn gauss_like_basis(precision: Precision, dim: usize, num_comp: usize, p: usize, q: usize) -> Definition {
    // Chebyshev's nodes, moved inwards as Lobatto's are, or some would lie on points and keep a matrix from folding.
    let nodes = (0..p).map(|i| (PI * (2 * i as i32 + 1 - p as i32) as f64 / (2 * p - 2) as f64).sin());
    let (nodes, points): (Vec<_>, _) =
        (nodes.map(|x| x - 0.3 * x * (1.0 - x * x) / p as f64).collect(), symmetric_points(q));
    let matrix = |slope| Some(Matrix::from_fn(q, p, |point, node| lagrange(&nodes, node, points[point], slope)));
    Definition { interp: matrix(false), derivative: matrix(true), ..lagrange_basis(precision, dim, num_comp, p, q) }
}

/// A hexahedron as dense matrices, with its nodes in any order and of either sign. H(curl) is one degree
/// lower along each function's own axis, and H(div) across it.
pub fn dense_hexahedron(
    random: &mut fastrand::Rng,
    space: Space,
    precision: Precision,
    num_comp: usize,
    degree: usize,
    q: usize,
) -> Definition {
    let (closed, open) = (gauss_like_basis(precision, 1, 1, degree + 1, q), lagrange_basis(precision, 1, 1, degree, q));
    let factor = |part: usize, axis: usize| {
        if (axis == part) == (space == Space::Hcurl) { &open } else { &closed }
    };
    let of_part = |part| {
        itertools::iproduct!(0..factor(part, 0).p, 0..factor(part, 1).p, 0..factor(part, 2).p)
            .map(move |(x, y, z)| (part, [x, y, z]))
    };
    let mut nodes: Vec<_> =
        (0..3).flat_map(of_part).map(|node| (node, if random.bool() { 1.0 } else { -1.0 })).collect();
    random.shuffle(&mut nodes);
    let mut basis =
        random_basis(random, Definition::new(space, precision, 3, num_comp, nodes.len(), q * q * q).unwrap());
    // One part of a node's function at a point, or its slope along an axis.
    let value = |node: usize, point: usize, part: usize, slope: usize| {
        let ((own, index), sign) = nodes[node];
        let along = |axis: usize| {
            factor(own, axis)
                .matrix(if axis == slope { Mode::Grad } else { Mode::Interp })
                .unwrap()
                .at(point / q.pow(axis as u32) % q, index[axis])
        };
        if part == own { sign * (0..3).map(along).product::<f64>() } else { 0.0 }
    };
    let matrix = |mode| {
        Some(Matrix::from_fn(basis.matrix_rows(mode), basis.p, |row, node| {
            let (part, of) =
                (row / basis.q, |part: usize, slope: usize| value(node, row % basis.q, part % 3, slope % 3));
            match mode {
                Mode::Interp => value(node, row % basis.q, part, 3),
                Mode::Div => of(0, 0) + of(1, 1) + of(2, 2),
                _ => of(part + 2, part + 1) - of(part + 1, part + 2),
            }
        }))
    };
    (basis.interp, basis.derivative) = (matrix(Mode::Interp), matrix(space.derivative()));
    basis
}

/// The kernel for a row in the format of bench/shapes.csv.
pub fn spec_of_row(row: &str, precision: Precision, limits: &Limits) -> Spec {
    let [kind, dim, p, q, num_comp, _, mode] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
    let [dim, p, q, num_comp] = [dim, p, q, num_comp].map(|size| size.parse().unwrap());
    let dense = |space| {
        random_basis(&mut fastrand::Rng::with_seed(0), Definition::new(space, precision, dim, num_comp, p, q).unwrap())
    };
    let basis = match kind {
        "h1" => dense(Space::H1),
        "hdiv" => dense(Space::Hdiv),
        "hcurl" => dense(Space::Hcurl),
        _ => gauss_like_basis(precision, dim, num_comp, p, q),
    };
    let (mode, suffix) = mode.split_once('_').unwrap_or((mode, ""));
    let direction = Direction::ALL[["", "t", "add"].iter().position(|known| *known == suffix).unwrap()];
    let mode = match mode {
        "interp" => Mode::Interp,
        "weight" => Mode::Weight,
        _ => basis.space.derivative(),
    };
    if kind == "points" {
        let problem = points::Problem::new(&basis, mode, direction).unwrap();
        return points::Plan::choose(&problem, limits).spec(&problem);
    }
    ferroceed::basis::plan(&basis, mode, direction, limits).unwrap().spec
}

pub fn benchmark_specs(precision: Precision, limits: &Limits) -> Vec<Spec> {
    let is_basis =
        |row: &&str| ["tensor,", "h1,", "hdiv,", "hcurl,", "points,"].iter().any(|kind| row.starts_with(kind));
    include_str!("../../bench/shapes.csv")
        .lines()
        .filter(is_basis)
        .map(|row| spec_of_row(row, precision, limits))
        .collect()
}

/// Every kernel template, with its rarer branches.
pub fn one_spec_of_each_kind(precision: Precision, limits: &Limits) -> Vec<Spec> {
    let rows = [
        "tensor,3,4,5,1,,weight",
        "tensor,3,4,5,1,,deriv_add",
        "tensor,2,2,3,1,,deriv",
        "tensor,2,34,35,1,,deriv",
        "tensor,3,40,41,1,,interp_add",
        "h1,3,4,4,1,,deriv_add",
        "hcurl,3,20,14,1,,interp_add",
        "hcurl,3,140,81,1,,deriv",
        "hcurl,3,882,343,1,,deriv_add",
        "points,1,3,4,1,8,deriv",
        "points,3,3,4,3,8,deriv_add",
        "points,3,12,12,1,8,deriv",
        "points,3,12,12,1,8,interp_add",
    ];
    rows.map(|row| spec_of_row(row, precision, limits)).into()
}
