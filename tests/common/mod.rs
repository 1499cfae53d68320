//! Bases to test with, and what applying them should give, by the definitions and nothing faster.

// Each test program uses its own part of this.
#![allow(dead_code)]

use std::f64::consts::PI;

use ferroceed::basis::matrix::Matrix;
use ferroceed::basis::{Definition, Mode, Space};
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
    (0..count).map(|i| -(PI * (i as f64 + 0.5) / count as f64).cos()).collect()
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
