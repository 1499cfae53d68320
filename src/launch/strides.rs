//! Padding for an item in shared memory, found by counting the bank conflicts of each candidate.

use crate::jit::Members;
use crate::precision::Precision;

/// The strides of kernels/stages/box.h, in values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides {
    /// From one y to the next.
    pub row: usize,
    /// From one z to the next.
    pub plane: usize,
    /// From one item to the next.
    pub item: usize,
}

impl Strides {
    /// Odd strides for a cube, so that neighbouring lines and items use different banks.
    pub fn odd(dim: usize, side: usize) -> Self {
        let length = |axis| if axis < dim { side } else { 1 };
        let row = if length(0) > 2 { length(0) | 1 } else { length(0) };
        Self { row, plane: row * length(1), item: (row * length(1) * length(2)) | 1 }
    }

    /// Adds the strides to a kernel's plan.
    pub fn describe<Plan: Members>(self, plan: Plan) -> Plan {
        plan.int("ROW_STRIDE", self.row).int("PLANE_STRIDE", self.plane).int("ITEM_STRIDE", self.item)
    }

    fn offset(self, [x, y, z, item]: [usize; 4]) -> usize {
        x + y * self.row + z * self.plane + item * self.item
    }
}

/// The shortest stride for rows of `length` that lets a matrix unit read its operands without bank conflicts.
pub fn operand_stride(length: usize) -> usize {
    (length + 4).next_multiple_of(8) - 4
}

/// Consecutive threads walking a grid of positions, x fastest, then y, z and the item.
pub struct Sweep {
    /// The grid's lengths. An axis along which each thread loops has length 1.
    pub lengths: [usize; 4],
    /// How many accesses each thread makes.
    pub accesses: usize,
    /// This many neighbouring threads take one position, each in its own group of that many items.
    pub spread: usize,
}

impl Sweep {
    /// With a thread for each position.
    pub fn new(lengths: [usize; 4], accesses: usize) -> Self {
        Self { lengths, accesses, spread: 1 }
    }
}

/// The strides with the fewest conflicts for their size, for an item of these lengths in x, y and z.
/// Padding takes an item past neither `room` values nor half as much again as it has.
pub fn choose(lengths: [usize; 3], room: usize, sweeps: &[Sweep], precision: Precision) -> Strides {
    // Patterns repeat, so the first threads stand for all.
    const THREADS_COUNTED: usize = 192;
    // A tenth more memory must save this share of a tenth of the accesses.
    const WEIGHT_OF_SIZE: f64 = 0.5;
    let banks = 128 / precision.bytes();
    let walks: Vec<_> = sweeps
        .iter()
        .map(|&Sweep { lengths: [nx, ny, nz, items], accesses, spread }| {
            let total = nx * ny * nz * items * spread;
            let positions: Vec<_> = (0..total.min(THREADS_COUNTED))
                .map(|i| (i / spread, i % spread))
                .map(|(i, group)| [i % nx, i / nx % ny, i / (nx * ny) % nz, i / (nx * ny * nz) + group * items])
                .collect();
            ((accesses * total) as f64 / positions.len() as f64, positions)
        })
        .collect();
    let cost = |strides: Strides| {
        let passes = |group: &[[usize; 4]]| {
            let mut hits = [0u8; 32];
            group.iter().for_each(|&position| hits[strides.offset(position) & (banks - 1)] += 1);
            hits.into_iter().max().map_or(0.0, f64::from)
        };
        let accesses: f64 =
            walks.iter().map(|(weight, positions)| weight * positions.chunks(banks).map(passes).sum::<f64>()).sum();
        accesses * (strides.item as f64).powf(WEIGHT_OF_SIZE)
    };

    let [nx, ny, nz] = lengths;
    let tight = Strides { row: nx, plane: nx * ny, item: nx * ny * nz };
    let mut best = (cost(tight), tight);
    for row in nx..nx + 4 {
        for plane in (row * ny..).take(if nz > 1 { 16 } else { 1 }) {
            for item in (plane * nz..).take(16).take_while(|&item| item <= room.min(tight.item * 3 / 2)) {
                let strides = Strides { row, plane, item };
                let cost = cost(strides);
                if cost < best.0 {
                    best = (cost, strides);
                }
            }
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_a_power_of_two_are_padded_to_an_odd_length() {
        let along_x = Sweep::new([1, 16, 16, 1], 32);
        assert_eq!(
            choose([16, 16, 16], 9999, &[along_x], Precision::Double),
            Strides { row: 17, plane: 272, item: 4352 }
        );
    }

    #[test]
    fn padding_stays_within_the_room() {
        let along_x = Sweep::new([1, 16, 16, 1], 32);
        assert!(choose([16, 16, 16], 4200, &[along_x], Precision::Double).item <= 4200);
    }

    #[test]
    fn a_flat_walk_needs_no_padding() {
        let flat = Sweep::new([4, 4, 4, 8], 1);
        assert_eq!(choose([4, 4, 4], 9999, &[flat], Precision::Single), Strides { row: 4, plane: 16, item: 64 });
    }
}
