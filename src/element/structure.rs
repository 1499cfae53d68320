//! Symmetries of a 1D matrix, and the form in which kernels take one.

use super::matrix::Matrix;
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

impl Matrix {
    /// The pattern that the matrix has, to within [`Self::rounding`] of each entry's row and column.
    /// Those may differ greatly in scale, as the slope functions of a Hermite basis do.
    pub fn structure(&self, precision: Precision) -> Structure {
        // Below this, folding costs as many additions as it saves products.
        const SHORTEST_FOLDED: usize = 4;
        let (rows, columns, rounding) = (self.rows(), self.columns(), self.rounding(precision));
        let (row_sizes, column_sizes) = (self.row_sizes(), self.transposed_if(true).row_sizes());
        let matches = |expected: &dyn Fn(usize, usize) -> f64| {
            itertools::iproduct!(0..rows, 0..columns).all(|(row, column)| {
                let error = (self.at(row, column) - expected(row, column)).abs();
                error.is_finite() && error <= rounding * row_sizes[row].min(column_sizes[column])
            })
        };
        let mirrored = |row, column| self.at(rows - 1 - row, columns - 1 - column);
        if rows == columns && matches(&|row, column| f64::from(row == column)) {
            Structure::Identity
        } else if rows.min(columns) < SHORTEST_FOLDED {
            Structure::General
        } else if matches(&mirrored) {
            Structure::Even
        } else if matches(&|row, column| -mirrored(row, column)) {
            Structure::Odd
        } else {
            Structure::General
        }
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
        Self::from_fn(structure.stored_rows(self.rows()), self.columns(), entry).entries().to_vec()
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
