//! Matrices on the host.

use crate::precision::Precision;

/// A matrix stored by rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    entries: Vec<f64>,
}

impl Matrix {
    /// From its entries, row after row.
    pub fn new(rows: usize, columns: usize, entries: Vec<f64>) -> Self {
        assert_eq!(entries.len(), rows * columns);
        Self { rows, columns, entries }
    }

    /// From a function of (row, column).
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        Self::new(rows, columns, (0..rows * columns).map(|i| entry(i / columns, i % columns)).collect())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Row after row.
    pub fn entries(&self) -> &[f64] {
        &self.entries
    }

    /// An entry, or zero outside the matrix.
    pub fn at(&self, row: usize, column: usize) -> f64 {
        if row < self.rows && column < self.columns { self.entries[row * self.columns + column] } else { 0.0 }
    }

    /// The matrix, or its transpose.
    pub fn transposed_if(&self, transpose: bool) -> Self {
        if transpose {
            Self::from_fn(self.columns, self.rows, |row, column| self.at(column, row))
        } else {
            self.clone()
        }
    }

    /// The product `self * other`.
    pub fn times(&self, other: &Self) -> Self {
        Self::from_fn(self.rows, other.columns, |row, column| {
            (0..self.columns).map(|k| self.at(row, k) * other.at(k, column)).sum()
        })
    }

    /// The largest magnitude in each row.
    pub fn row_sizes(&self) -> Vec<f64> {
        self.entries
            .chunks(self.columns)
            .map(|row| row.iter().fold(0.0, |size: f64, entry| size.max(entry.abs())))
            .collect()
    }

    /// The relative error that rounding leaves in entries that were computed from a row's worth of others.
    pub fn rounding(&self, precision: Precision) -> f64 {
        2.0 * self.rows.max(self.columns) as f64 * precision.epsilon()
    }
}
