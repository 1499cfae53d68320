//! The bases that programs commonly make keep the structures that make them fast.

mod common;

use std::f64::consts::PI;

use common::lagrange;
use ferroceed::element::{Matrix, Structure};
use ferroceed::precision::Precision;
use itertools::iproduct;

/// Legendre's polynomials of this degree and the one before.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    (1..degree)
        .map(|n| n as f64)
        .fold((x, 1.0), |(now, last), n| (((2.0 * n + 1.0) * x * now - n * last) / (n + 1.0), now))
}

/// By Newton's method, whose step is given.
fn roots(count: usize, guess: impl Fn(f64) -> f64, step: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..count).map(|i| (0..20).fold(-guess(i as f64).cos(), |x, _| x - step(x))).collect()
}

fn gauss(count: usize) -> Vec<f64> {
    let n = count as f64;
    roots(
        count,
        |i| PI * (i + 0.75) / (n + 0.5),
        |x| {
            let (now, last) = legendre(count, x);
            now * (x * x - 1.0) / (n * (x * now - last))
        },
    )
}

fn lobatto(count: usize) -> Vec<f64> {
    let n = count as f64;
    roots(
        count,
        |i| PI * i / (n - 1.0),
        |x| {
            let (now, last) = legendre(count - 1, x);
            (x * now - last) / (n * now)
        },
    )
}

/// Of interp and grad, which must be the same both ways and in both precisions.
fn expect_structures(nodes: &[f64], points: &[f64], expected: [Structure; 2]) {
    for (precision, transpose) in iproduct!([Precision::Single, Precision::Double], [false, true]) {
        let entry = |slope| move |point: usize, node| precision.round(lagrange(nodes, node, points[point], slope));
        let [interp, grad] = [false, true].map(|slope| Matrix::from_fn(points.len(), nodes.len(), entry(slope)));
        let matrices = [interp.exact_on_nodes(precision).unwrap(), grad];
        let found = matrices.map(|matrix| matrix.transposed_if(transpose).structure(precision));
        assert_eq!(found, expected, "P = {}, Q = {}, {precision:?}", nodes.len(), points.len());
    }
}

#[test]
fn lagrange_bases_at_gauss_points_fold() {
    let fewer = (5..=16).map(|p| (p, p - 1));
    for (p, q) in iproduct!(4..=21, 0..=2).map(|(p, more)| (p, p + more)).chain(fewer) {
        expect_structures(&lobatto(p), &gauss(q), [Structure::Even, Structure::Odd]);
    }
}

#[test]
fn collocated_bases_copy_and_fold() {
    for p in 4..=21 {
        expect_structures(&lobatto(p), &lobatto(p), [Structure::Identity, Structure::Odd]);
    }
}

#[test]
fn interp_does_not_fold_where_end_points_are_nodes() {
    expect_structures(&lobatto(4), &lobatto(5), [Structure::General, Structure::Odd]);
}
