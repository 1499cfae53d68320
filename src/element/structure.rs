//! Symmetries of a 1D matrix, and the form in which kernels take one.

use itertools::iproduct;

use super::matrix::Matrix;
use crate::error::Result;
use crate::precision::Precision;

/// A pattern that saves a kernel work. Mirrors kernels/stages/matrix.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Structure {
    /// None.
    General,
    /// Nodes and points coincide.
    Identity,
    /// Unchanged when both rows and columns are reversed, as interp is on symmetric points.
    Even,
    /// Negated by that, as grad is.
    Odd,
}

impl Structure {
    /// The name in C++.
    pub fn c_name(self) -> String {
        format!("Structure::{self:?}")
    }

    /// How many rows a kernel is given.
    pub fn stored_rows(self, rows: usize) -> usize {
        match self {
            Self::General => rows,
            Self::Identity => 1,
            Self::Even | Self::Odd => rows.div_ceil(2),
        }
    }
}

/// Folding may magnify the rounding error of one product by this much. Lagrange bases at Gauss points mostly need a
/// few hundred, but the gradient with `P_1d = 16` and `Q_1d = 15` needs 27,000.
const MOST_MAGNIFICATION: f64 = 32768.0;

impl Matrix {
    /// The pattern that the matrix has, if using it harms no entry. docs/settings.md has the error bound.
    pub fn structure(&self, precision: Precision) -> Structure {
        // Below this, folding costs as many additions as it saves products.
        const SHORTEST_FOLDED: usize = 4;
        let (rows, columns) = (self.rows(), self.columns());
        if rows == columns && (0..rows).all(|row| self.picks(row, row, precision, |_| 0.0)) {
            return Structure::Identity;
        }
        let folds = |&structure: &Structure| rows.min(columns) >= SHORTEST_FOLDED && self.folds(structure, precision);
        [Structure::Even, Structure::Odd].into_iter().find(folds).unwrap_or(Structure::General)
    }

    /// Folding rounds each entry together with its partner in the row, and takes half the rows for mirror images.
    fn folds(&self, structure: Structure, precision: Precision) -> bool {
        let (rows, columns, rounding) = (self.rows(), self.columns(), self.rounding(precision));
        // These may differ greatly in scale, as the slope functions of a Hermite basis do.
        let (row_sizes, column_sizes) = (self.row_sizes(), self.transposed_if(true).row_sizes());
        let is_odd = structure == Structure::Odd;
        iproduct!(0..rows, 0..columns).all(|(row, column)| {
            let (other_row, other_column) = (rows - 1 - row, columns - 1 - column);
            let (entry, image) = (self.at(row, column), self.at(other_row, other_column));
            let asymmetry = (entry - if is_odd { -image } else { image }).abs();
            let disturbance = (asymmetry / precision.epsilon()).max(self.at(row, other_column).abs());
            // A function's slope at its own node vanishes only by cancellation, so no one relies on that zero.
            let is_own_slope =
                is_odd && (rows == columns && row == column || (row, column) == (other_row, other_column));
            asymmetry.is_finite()
                && asymmetry <= rounding * row_sizes[row].min(column_sizes[column])
                && (is_own_slope || disturbance <= MOST_MAGNIFICATION * entry.abs())
        })
    }

    /// Whether a row is 1 in this column to within rounding, and no more than `noise` in each other.
    fn picks(&self, row: usize, column: usize, precision: Precision, noise: impl Fn(usize) -> f64) -> bool {
        (self.at(row, column) - 1.0).abs() <= self.rounding(precision)
            && (0..self.columns()).all(|other| other == column || self.at(row, other).abs() <= noise(other))
    }

    /// A 1D interp whose points that lie on nodes give exactly those nodes' values. libCEED's own rows
    /// miss 1 by a few roundings there, and its middle point misses the middle node.
    pub fn exact_on_nodes(&self, precision: Precision) -> Result<Self> {
        let (rows, columns, column_sizes) = (self.rows(), self.columns(), self.transposed_if(true).row_sizes());
        let node_under = |row: usize| {
            (0..columns).find(|&column| {
                let is_middle = (2 * row + 1, 2 * column + 1) == (rows, columns);
                let rounding = if is_middle { self.rounding(precision) } else { 0.0 };
                self.picks(row, column, precision, |other| rounding * column_sizes[other].min(1.0))
            })
        };
        let nodes: Vec<_> = (0..rows).map(node_under).collect();
        Self::try_from_fn(rows, columns, |row, column| {
            nodes[row].map_or_else(|| self.at(row, column), |node| f64::from(node == column))
        })
    }

    /// The entries of a kernel's `Matrix` of this structure.
    pub fn pack(&self, structure: Structure) -> Vec<f64> {
        let entry = |row, column| {
            let mirror = self.columns() - 1 - column;
            match structure {
                Structure::General | Structure::Identity => self.at(row, column),
                _ if column <= mirror => (self.at(row, column) + self.at(row, mirror)) / 2.0,
                _ => (self.at(row, mirror) - self.at(row, column)) / 2.0,
            }
        };
        Self::from_fn(structure.stored_rows(self.rows()), self.columns(), entry).entries()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mirrored(sign: f64) -> Matrix {
        let seed = |row: usize, column: usize| ((3 * row + 7 * column * column) as f64).sin();
        Matrix::from_fn(5, 4, |row, column| seed(row, column) + sign * seed(4 - row, 3 - column))
    }

    #[test]
    fn structure_is_found() {
        assert_eq!(mirrored(1.0).structure(Precision::Double), Structure::Even);
        assert_eq!(mirrored(-1.0).structure(Precision::Double), Structure::Odd);
        assert_eq!(mirrored(0.5).structure(Precision::Double), Structure::General);
        assert_eq!(
            Matrix::from_fn(2, 2, |row, column| f64::from(row == column)).structure(Precision::Double),
            Structure::Identity
        );
    }

    #[test]
    fn a_small_column_or_row_keeps_its_own_symmetry() {
        let (even, odd) = (mirrored(1.0), mirrored(-1.0));
        let entry = |row, column| if column % 3 == 0 { even.at(row, column) } else { 1e-7 * odd.at(row, column) };
        for transpose in [false, true] {
            assert_eq!(
                Matrix::from_fn(5, 4, entry).transposed_if(transpose).structure(Precision::Single),
                Structure::General
            );
        }
    }

    #[test]
    fn an_entry_that_its_partner_would_swamp_is_not_folded() {
        let even = mirrored(1.0);
        for (small, expected) in [(1e-3, Structure::Even), (1e-6, Structure::General), (0.0, Structure::General)] {
            let is_small = |place| [(0, 3), (4, 0)].contains(&place);
            let matrix =
                Matrix::from_fn(5, 4, |row, column| if is_small((row, column)) { small } else { even.at(row, column) });
            assert_eq!(matrix.structure(Precision::Double), expected, "{small}");
        }
    }

    #[test]
    fn the_identity_drops_no_entry() {
        let matrix = Matrix::new(2, 2, vec![1.0, 1e-17, 0.0, 1.0]);
        assert_eq!(matrix.structure(Precision::Double), Structure::General);
    }

    #[test]
    fn only_rounding_is_taken_from_a_row_on_a_node() {
        let (one, noise) = (1.0 + f64::EPSILON, 1e-17);
        let matrix =
            Matrix::new(5, 3, vec![one, 0.0, 0.0, 1.0, noise, 0.0, noise, one, -noise, 0.0, 0.0, 1.1, 0.0, 0.0, one]);
        let expected = [1.0, 0.0, 0.0, 1.0, noise, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.1, 0.0, 0.0, 1.0];
        assert_eq!(matrix.exact_on_nodes(Precision::Double).unwrap().entries(), expected);
    }

    #[test]
    fn more_than_rounding_breaks_a_structure() {
        for error in [1e-13, f64::NAN, f64::INFINITY] {
            let even = mirrored(1.0);
            let matrix = Matrix::from_fn(5, 4, |row, column| {
                even.at(row, column) + if (row, column) == (0, 3) { error } else { 0.0 }
            });
            assert_eq!(matrix.structure(Precision::Double), Structure::General, "{error}");
        }
    }
}
