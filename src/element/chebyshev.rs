//! libCEED defines a field between the quadrature points as the polynomial of degree `Q_1d - 1`
//! through its values at them. This finds that polynomial for each 1D basis function.

use std::f64::consts::PI;

use itertools::iproduct;

use crate::element::{Definition, Matrix, Mode};
use crate::error::{Result, ensure};

/// A row for each Chebyshev mode that matters, and a column for each 1D basis function.
pub fn coefficients(basis: &Definition) -> Result<Matrix> {
    let (points, interp, q) = (basis.reference_points()?, basis.matrix(Mode::Interp)?, basis.q);
    let is_distinct = (0..q).all(|i| points[i].is_finite() && !points[..i].contains(&points[i]));
    ensure!(is_distinct, Incompatible, "evaluation at arbitrary points needs distinct quadrature points");

    // Sample the polynomial at the roots of T_q, where the modes are orthogonal.
    let cosine = |mode: usize, root: usize| (PI * (mode * (2 * root + 1) % (4 * q)) as f64 / (2 * q) as f64).cos();
    let roots: Vec<_> = (0..q).map(|root| cosine(1, root)).collect();
    let at_roots = lagrange(points, &roots)?;
    let to_modes =
        Matrix::try_from_fn(q, q, |mode, root| if mode == 0 { 1.0 } else { 2.0 * cosine(mode, root) } / q as f64)?;
    let all = to_modes.times(&at_roots.times(interp)?)?;

    // A polynomial basis has no modes from P on, but a user's own basis may.
    let (rounding, sizes) = (2.0 * all.rounding(basis.precision), interp.transposed_if(true).row_sizes());
    let is_polynomial =
        (basis.p..q).all(|mode| (0..basis.p).all(|node| all.at(mode, node).abs() <= rounding * sizes[node]));
    Matrix::try_from_fn(if is_polynomial { q.min(basis.p) } else { q }, basis.p, |mode, node| all.at(mode, node))
}

/// A row for each place, and a column for the Lagrange polynomial of each point, by the barycentric formula.
fn lagrange(points: &[f64], places: &[f64]) -> Result<Matrix> {
    let distances = |x: f64| product(points.iter().filter(|&&point| point != x).map(|point| x - point));
    let at_points: Vec<_> = points.iter().map(|&point| distances(point)).collect();
    let at_places: Vec<_> =
        places.iter().map(|&x| (points.iter().position(|&point| point == x), distances(x))).collect();
    let values = Matrix::try_from_fn(places.len(), points.len(), |place, i| match (at_places[place], at_points[i]) {
        ((Some(same), _), _) => f64::from(same == i),
        ((None, (above, up)), (below, down)) => above / below / (places[place] - points[i]) * STEP.powi(up - down),
    })?;
    ensure!(
        iproduct!(0..places.len(), 0..points.len()).all(|(place, i)| values.at(place, i).is_finite()),
        Incompatible,
        "the polynomials through these {} quadrature points overflow between them: use Gauss or Lobatto points",
        points.len()
    );
    Ok(values)
}

/// A power of two, so that scaling by it is exact.
const STEP: f64 = (1u128 << 64) as f64;

/// As a value and a power of [`STEP`], since a plain product of some 600 distances leaves the range of a double.
fn product(factors: impl Iterator<Item = f64>) -> (f64, i32) {
    factors.fold((1.0, 0), |(value, power), factor| match value * factor {
        large if large.abs() > STEP => (large / STEP, power + 1),
        small if small.abs() < 1.0 / STEP => (small * STEP, power - 1),
        value => (value, power),
    })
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
    fn a_thousand_points_overflow_nothing_unless_their_polynomials_do() {
        let linear: [fn(f64) -> f64; 2] = [|x| (1.0 - x) / 2.0, |x| (1.0 + x) / 2.0];
        let spread: Vec<_> = (0..1024).map(|i| (PI * f64::from(i) / 1023.0).cos()).collect();
        assert_close(&coefficients(&basis_of(&spread, linear)).unwrap(), &[0.5, 0.5, -0.5, 0.5]);
        let crowded: Vec<_> = spread.iter().map(|x| x / 8.0).collect();
        assert!(coefficients(&basis_of(&crowded, linear)).unwrap_err().to_string().contains("overflow"));
    }

    #[test]
    fn repeated_points_are_refused() {
        assert!(coefficients(&basis_of(&[0.0, 0.0], [|_| 1.0, |x| x])).unwrap_err().to_string().contains("distinct"));
    }
}
