//! libCEED defines a field between the quadrature points as the polynomial of degree `Q_1d - 1`
//! through its values at them. This finds that polynomial for each 1D basis function.

use std::f64::consts::PI;

use crate::element::Matrix;
use crate::element::{Definition, Mode};
use crate::error::{Result, ensure};

/// A row for each Chebyshev mode that matters, and a column for each 1D basis function.
pub fn coefficients(basis: &Definition) -> Result<Matrix> {
    let (points, interp, q) = (basis.reference_points()?, basis.matrix(Mode::Interp)?, basis.q);
    let is_distinct = (0..q).all(|i| points[i].is_finite() && !points[..i].contains(&points[i]));
    ensure!(is_distinct, Incompatible, "evaluation at arbitrary points needs distinct quadrature points");

    // Sample the polynomial at the roots of T_q, where the modes are orthogonal.
    let angle = |root: usize| PI * (root as f64 + 0.5) / q as f64;
    let lagrange =
        |i: usize, x: f64| (0..q).filter(|&j| j != i).map(|j| (x - points[j]) / (points[i] - points[j])).product();
    let at_roots = Matrix::from_fn(q, q, |root, i| lagrange(i, angle(root).cos()));
    let to_modes = Matrix::from_fn(
        q,
        q,
        |mode, root| if mode == 0 { 1.0 } else { 2.0 * (mode as f64 * angle(root)).cos() } / q as f64,
    );
    let all = to_modes.times(&at_roots.times(interp));

    // A polynomial basis has no modes from P on, but a user's own basis may.
    let (rounding, sizes) = (2.0 * all.rounding(basis.precision), interp.transposed_if(true).row_sizes());
    let is_polynomial =
        (basis.p..q).all(|mode| (0..basis.p).all(|node| all.at(mode, node).abs() <= rounding * sizes[node]));
    Ok(Matrix::from_fn(if is_polynomial { q.min(basis.p) } else { q }, basis.p, |mode, node| all.at(mode, node)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::Space;
    use crate::precision::Precision;

    fn basis_of(points: &[f64], functions: [fn(f64) -> f64; 2]) -> Definition {
        let mut basis = Definition::new(Space::Tensor, Precision::Double, 1, 1, 2, points.len()).unwrap();
        basis.interp = Some(Matrix::from_fn(points.len(), 2, |point, node| functions[node](points[point])));
        basis.q_ref = Some(points.to_vec());
        basis
    }

    fn assert_close(found: &Matrix, expected: &[f64]) {
        assert_eq!(found.entries().len(), expected.len());
        assert!(found.entries().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-14), "{found:?}");
    }

    #[test]
    fn linear_functions_keep_two_modes() {
        let basis = basis_of(&[-0.8, -0.3, 0.4, 0.9], [|x| (1.0 - x) / 2.0, |x| (1.0 + x) / 2.0]);
        assert_close(&coefficients(&basis).unwrap(), &[0.5, 0.5, -0.5, 0.5]);
    }

    #[test]
    fn higher_modes_stay_when_they_are_there() {
        let basis = basis_of(&[-0.8, 0.1, 0.9], [|_| 1.0, |x| x * x]);
        assert_close(&coefficients(&basis).unwrap(), &[1.0, 0.5, 0.0, 0.0, 0.0, 0.5]);
    }

    #[test]
    fn a_small_function_keeps_its_higher_modes() {
        let found = coefficients(&basis_of(&[-0.8, 0.1, 0.9], [|_| 1.0, |x| 1e-20 * x * x])).unwrap();
        assert!((found.at(2, 1) / 0.5e-20 - 1.0).abs() < 1e-14, "{found:?}");
    }

    #[test]
    fn repeated_points_are_refused() {
        assert!(coefficients(&basis_of(&[0.0, 0.0], [|_| 1.0, |x| x])).unwrap_err().to_string().contains("distinct"));
    }
}
