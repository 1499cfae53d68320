//! Whether rounding can explain a difference.
//!
//! Rounding is relative to the terms of a sum, and the result may be far smaller: a Laplacian of a constant is
//! nothing but rounding. So a difference that looks too large is judged again, against how far the reference itself
//! moves when the last bits of its bases change.

use itertools::iproduct;

use crate::element::{Definition, Matrix};
use crate::error::Result;
use crate::precision::Precision;
use crate::report::Verdict;

/// The largest difference that rounding explains, in epsilons.
const LIMIT: f64 = 1024.0;
/// The most that a nudge moves an entry, in epsilons of the largest in its row.
const NUDGE: f64 = 16.0;
/// The nudges of a very small basis may cancel by chance.
const TRIES: u64 = 2;

/// An output of our kernel.
pub struct Output {
    /// What it was added to.
    pub before: Option<Vec<f64>>,
    pub found: Vec<f64>,
}

/// Random changes of the size of a few roundings.
pub struct Nudge(fastrand::Rng);

impl Nudge {
    pub fn basis(&mut self, basis: Definition) -> Result<Definition> {
        let size = NUDGE * basis.precision.epsilon();
        let mut nudged = |matrix: Option<Matrix>| matrix.map(|matrix| self.matrix(matrix, size)).transpose();
        Ok(Definition { interp: nudged(basis.interp)?, derivative: nudged(basis.derivative)?, ..basis })
    }

    fn matrix(&mut self, matrix: Matrix, size: f64) -> Result<Matrix> {
        // One that only picks values rounds nothing, and they may be indices.
        let (rows, columns, sizes) = (matrix.rows(), matrix.columns(), matrix.row_sizes());
        if iproduct!(0..rows, 0..columns).all(|(row, column)| [0.0, 1.0].contains(&matrix.at(row, column))) {
            return Ok(matrix);
        }
        Matrix::try_from_fn(rows, columns, |row, column| {
            matrix.at(row, column) + size * sizes[row] * (2.0 * self.0.f64() - 1.0)
        })
    }
}

/// Of the finite ones, in size.
fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.filter(|value| value.is_finite()).fold(0.0, |most, value| most.max(value.abs()))
}

pub fn verdict(
    outputs: &[Output],
    precision: Precision,
    mut reference: impl FnMut(Option<&mut Nudge>) -> Result<Vec<Vec<f64>>>,
) -> Result<Verdict> {
    let (expected, epsilon) = (reference(None)?, precision.epsilon());
    let mut scales: Vec<_> = expected.iter().map(|values| largest(values.iter().copied())).collect();
    let worst = |scales: &[f64]| {
        let each = outputs.iter().zip(&expected).zip(scales);
        each.filter_map(|((output, expected), &scale)| output.difference(expected, scale)).reduce(f64::max)
    };
    for seed in 0..TRIES {
        if worst(&scales).is_none_or(|difference| difference <= LIMIT * epsilon) {
            break;
        }
        let nudged = reference(Some(&mut Nudge(fastrand::Rng::with_seed(seed))))?;
        for ((scale, nudged), expected) in scales.iter_mut().zip(nudged).zip(&expected) {
            let moved = largest(nudged.iter().zip(expected).map(|(nudged, expected)| nudged - expected));
            *scale = scale.max(moved / (NUDGE * epsilon));
        }
    }
    Ok(match worst(&scales) {
        None if expected.iter().all(Vec::is_empty) => Verdict::Rounding(0.0),
        None => Verdict::Skipped("libCEED's own result has no finite value".into()),
        Some(difference) if difference <= LIMIT * epsilon => Verdict::Rounding(difference),
        Some(difference) => Verdict::Wrong(difference),
    })
}

impl Output {
    /// The largest, as a share of `scale` and of what the value was added to. Values that should not be finite are
    /// left out: how far a NaN spreads depends on which products with zero a kernel skips.
    fn difference(&self, added: &[f64], scale: f64) -> Option<f64> {
        let each = self.found.iter().zip(added).enumerate().filter_map(|(index, (found, added))| {
            let before = self.before.as_ref().map_or(0.0, |before| before[index]);
            let gap = (found - (before + added)).abs();
            // Of a NaN and a number, `min` gives the number.
            (before + added)
                .is_finite()
                .then(|| if gap == 0.0 { 0.0 } else { (gap / (scale + before.abs())).min(f64::MAX) })
        });
        each.reduce(f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reference gives `expected`, and moves by `moved` when it is nudged.
    fn judged(before: Option<[f64; 2]>, found: [f64; 2], expected: [f64; 2], moved: f64) -> Result<f64, f64> {
        let output = Output { before: before.map(Vec::from), found: found.into() };
        let reference = |nudge: Option<&mut Nudge>| {
            Ok(vec![expected.map(|value| value + f64::from(nudge.is_some()) * moved).into()])
        };
        match verdict(&[output], Precision::Double, reference).unwrap() {
            Verdict::Rounding(difference) => Ok(difference),
            Verdict::Wrong(difference) => Err(difference),
            Verdict::Skipped(_) => Err(-1.0),
        }
    }
    type Result<T, E> = std::result::Result<T, E>;

    #[test]
    fn a_difference_is_a_share_of_the_largest_value() {
        assert_eq!(judged(None, [1.0 + 4.0 * f64::EPSILON, -4.0], [1.0, -4.0], 0.0), Ok(f64::EPSILON));
        assert_eq!(judged(None, [2.0, -4.0], [1.0, -4.0], 1e-15), Err(0.25));
        assert!(judged(None, [1.0 + 1e-11, -4.0], [1.0, -4.0], 1e-15).is_err());
    }

    #[test]
    fn cancellation_is_no_fault_and_hides_none() {
        assert!(judged(None, [2e-16, 0.0], [-1e-16, 1e-16], 2e-15).is_ok());
        assert!(judged(None, [1e-9, 0.0], [-1e-16, 1e-16], 2e-15).is_err());
    }

    #[test]
    fn a_sum_is_rounded_at_its_own_size() {
        assert!(judged(Some([1e20, 5.0]), [1e20 + 16384.0, 6.0], [1.0, 1.0], 0.0).is_ok());
        assert!(judged(Some([1e20, 5.0]), [1e20, 1.0], [1.0, 1.0], 0.0).is_err());
    }

    #[test]
    fn only_our_own_nan_is_a_fault() {
        assert_eq!(judged(None, [f64::NAN, 1.0], [1.0, 1.0], 0.0), Err(f64::MAX));
        assert_eq!(judged(None, [1.0, 0.0], [0.0, 0.0], 0.0), Err(f64::MAX));
        assert_eq!(judged(None, [7.0, 1.0], [f64::NAN, 1.0], 0.0), Ok(0.0));
        assert_eq!(judged(None, [7.0, 1.0], [f64::NAN, f64::INFINITY], 0.0), Err(-1.0));
    }

    #[test]
    fn a_matrix_that_only_picks_is_not_nudged() {
        let mut nudge = Nudge(fastrand::Rng::with_seed(0));
        let [picks, mixes] = [1.0, 0.5].map(|entry| Matrix::new(1, 2, vec![entry, 0.0]));
        assert_eq!(nudge.matrix(picks.clone(), 1e-3).unwrap().entries(), picks.entries());
        let nudged = nudge.matrix(mixes.clone(), 1e-3).unwrap();
        assert!(
            nudged.entries().into_iter().zip(mixes.entries()).all(|(new, old)| new != old && (new - old).abs() <= 5e-4)
        );
    }
}
