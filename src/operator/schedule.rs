//! Deals the points of an operator to blocks, so that an apply's cost follows the number of points.

use crate::error::{Result, ensure, try_filled};

/// What one block can take.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub pieces: usize,
    pub points: usize,
    /// A piece's points are summed one after another, so a crowded element is cut into pieces of at most this many.
    pub piece_points: usize,
}

/// The tables of kernels/operator/points.h and fold.h.
#[derive(Debug, Default, PartialEq)]
pub struct Schedule {
    /// Each block's first piece and first point, and the ends of both.
    pub blocks: Vec<[i32; 2]>,
    /// Each piece's first point, element and slot, and the end of the points. A first piece has its element's slot.
    pub pieces: Vec<[i32; 3]>,
    /// For each element that has several pieces: itself, its second piece's slot, and its number of pieces.
    pub folds: Vec<[i32; 3]>,
    pub num_slots: usize,
    /// A flag for each element.
    pub has_points: Vec<u8>,
}

impl Schedule {
    pub fn new(first_points: &[i32], capacity: Capacity) -> Result<Self> {
        let (num_elem, end) = (first_points.len() - 1, first_points[first_points.len() - 1]);
        let most_pieces = num_elem.min(end as usize) + end as usize / capacity.piece_points + 1;
        let mut schedule = Self { num_slots: num_elem, has_points: try_filled(num_elem, 0)?, ..Self::default() };
        let Self { blocks, pieces, folds, num_slots, has_points } = &mut schedule;
        let has_room = [
            pieces.try_reserve(most_pieces),
            blocks.try_reserve(most_pieces),
            folds.try_reserve(end as usize / capacity.piece_points),
        ];
        ensure!(
            has_room.iter().all(|room| room.is_ok()),
            OutOfMemory,
            "the host is out of memory for the points of {num_elem} elements"
        );
        for (range, elem) in first_points.windows(2).zip(0..) {
            let count = (range[1] - range[0]) as usize;
            let cuts = count.div_ceil(capacity.piece_points);
            has_points[elem as usize] = (count > 0).into();
            if cuts > 1 {
                folds.push([elem, *num_slots as i32, cuts as i32]);
            }
            for cut in 0..cuts {
                let [start, stop] = [cut, cut + 1].map(|cut| range[0] + (cut * count / cuts) as i32);
                let fits = |&[piece, point]: &[i32; 2]| {
                    pieces.len() - (piece as usize) < capacity.pieces && (stop - point) as usize <= capacity.points
                };
                if !blocks.last().is_some_and(fits) {
                    blocks.push([pieces.len() as i32, start]);
                }
                pieces.push([start, elem, if cut == 0 { elem } else { *num_slots as i32 }]);
                *num_slots += usize::from(cut > 0);
            }
        }
        blocks.push([pieces.len() as i32, end]);
        pieces.push([end, 0, 0]);
        Ok(schedule)
    }

    pub fn num_blocks(&self) -> usize {
        self.blocks.len() - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_elements_are_left_out_and_crowded_ones_are_cut() {
        let schedule =
            Schedule::new(&[0, 2, 2, 11, 12, 13, 14], Capacity { pieces: 3, points: 6, piece_points: 4 }).unwrap();
        assert_eq!(
            schedule.pieces,
            [[0, 0, 0], [2, 2, 2], [5, 2, 6], [8, 2, 7], [11, 3, 3], [12, 4, 4], [13, 5, 5], [14, 0, 0]]
        );
        assert_eq!(schedule.blocks, [[0, 0], [2, 5], [4, 11], [7, 14]]);
        assert_eq!((schedule.folds, schedule.num_slots), (vec![[2, 6, 3]], 8));
        assert_eq!(schedule.has_points, [1, 0, 1, 1, 1, 1]);
    }
}
