//! Matrices on the host.

use std::sync::Arc;

use itertools::iproduct;

use crate::error::{Result, try_collect};
use crate::precision::Precision;

/// A matrix. Its clones and its transpose share its entries, which may take hundreds of megabytes.
#[derive(Clone, Debug)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    /// From one row to the next, and from one column to the next.
    strides: (usize, usize),
    store: Store,
}

#[derive(Clone, Debug)]
enum Store {
    Own(Arc<Vec<f64>>),
    Lent(&'static [u8], Precision),
}

impl Matrix {
    /// From its entries, row after row.
    pub fn new(rows: usize, columns: usize, entries: Vec<f64>) -> Self {
        assert_eq!(entries.len(), rows * columns);
        Self { rows, columns, strides: (columns, 1), store: Store::Own(Arc::new(entries)) }
    }

    /// From someone else's entries, row after row, which are not copied.
    ///
    /// # Safety
    /// They must stay there, unchanged, for as long as the result or any clone of it is read.
    pub unsafe fn lent(rows: usize, columns: usize, entries: *const u8, precision: Precision) -> Self {
        // SAFETY: the contract is the same.
        let bytes = unsafe { std::slice::from_raw_parts(entries, rows * columns * precision.bytes()) };
        Self { rows, columns, strides: (columns, 1), store: Store::Lent(bytes, precision) }
    }

    /// A small matrix, from a function of (row, column).
    pub fn from_fn(rows: usize, columns: usize, entry: impl FnMut(usize, usize) -> f64) -> Self {
        Self::new(rows, columns, by_rows(rows, columns, entry).collect())
    }

    /// The same, for one whose size the user controls.
    pub fn try_from_fn(rows: usize, columns: usize, entry: impl FnMut(usize, usize) -> f64) -> Result<Self> {
        Ok(Self::new(rows, columns, try_collect(rows * columns, by_rows(rows, columns, entry))?))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// A small matrix, row after row.
    pub fn entries(&self) -> Vec<f64> {
        by_rows(self.rows, self.columns, |row, column| self.at(row, column)).collect()
    }

    /// Any matrix, row after row, as this type holds it in memory.
    pub fn encode(&self, precision: Precision) -> Result<Vec<u8>> {
        precision.encode_rows(self.rows, self.columns, |row, column| self.at(row, column))
    }

    /// An entry, or zero outside the matrix.
    pub fn at(&self, row: usize, column: usize) -> f64 {
        let index = row * self.strides.0 + column * self.strides.1;
        match &self.store {
            _ if row >= self.rows || column >= self.columns => 0.0,
            Store::Own(entries) => entries[index],
            Store::Lent(bytes, precision) => precision.read(&bytes[index * precision.bytes()..]),
        }
    }

    /// The matrix, or its transpose.
    pub fn transposed_if(&self, transpose: bool) -> Self {
        let Self { rows, columns, strides: (down, across), store } = self.clone();
        if transpose { Self { rows: columns, columns: rows, strides: (across, down), store } } else { self.clone() }
    }

    /// The product `self * other`.
    pub fn times(&self, other: &Self) -> Result<Self> {
        Self::try_from_fn(self.rows, other.columns, |row, column| {
            (0..self.columns).map(|k| self.at(row, k) * other.at(k, column)).sum()
        })
    }

    /// The largest magnitude in each row of a 1D matrix.
    pub fn row_sizes(&self) -> Vec<f64> {
        let size = |row| (0..self.columns).fold(0.0, |size: f64, column| size.max(self.at(row, column).abs()));
        (0..self.rows).map(size).collect()
    }

    /// The relative error that rounding leaves in entries that were computed from a row's worth of others.
    pub fn rounding(&self, precision: Precision) -> f64 {
        2.0 * self.rows.max(self.columns) as f64 * precision.epsilon()
    }
}

fn by_rows(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> f64) -> impl Iterator<Item = f64> {
    iproduct!(0..rows, 0..columns).map(move |(row, column)| entry(row, column))
}

impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, self.columns) == (other.rows, other.columns)
            && iproduct!(0..self.rows, 0..self.columns)
                .all(|(row, column)| self.at(row, column) == other.at(row, column))
    }
}
