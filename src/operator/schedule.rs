//! Deals the points of an operator to blocks, so that an apply's cost follows the number of points.

use std::collections::TryReserveError;

use crate::error::{Error, Result, try_filled};

/// One thread adds a fold's terms in turn, so more than this many are first summed in groups.
const MOST_TERMS: usize = 128;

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
    /// Round after round: the slot that a fold adds to, and the first slot, the number and the spacing of its terms.
    pub folds: Vec<Vec<[i32; 4]>>,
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
        pieces.try_reserve(most_pieces).and(blocks.try_reserve(most_pieces)).map_err(out_of_memory)?;
        for (range, elem) in first_points.windows(2).zip(0..) {
            let count = (range[1] - range[0]) as usize;
            let cuts = count.div_ceil(capacity.piece_points);
            has_points[elem as usize] = (count > 0).into();
            if cuts > 1 {
                add_folds(folds, elem as usize, *num_slots, cuts - 1)?;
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

fn out_of_memory(_: TryReserveError) -> Error {
    Error::OutOfMemory("the host is out of memory for the schedule of an operator's points".into())
}

/// Plans the sum of `count` slots, from `first` on, into the element's own.
fn add_folds(rounds: &mut Vec<Vec<[i32; 4]>>, elem: usize, first: usize, mut count: usize) -> Result<()> {
    let mut push = |round: usize, fold: [usize; 4]| {
        rounds.resize(rounds.len().max(round + 1), Vec::new());
        rounds[round].try_reserve(1).map(|()| rounds[round].push(fold.map(|value| value as i32))).map_err(out_of_memory)
    };
    let (mut round, mut spacing) = (0, 1);
    while count > MOST_TERMS {
        for start in (0..count).step_by(MOST_TERMS) {
            let own = first + start * spacing;
            push(round, [own, own + spacing, MOST_TERMS.min(count - start) - 1, spacing])?;
        }
        (round, spacing, count) = (round + 1, spacing * MOST_TERMS, count.div_ceil(MOST_TERMS));
    }
    push(round, [elem, first, count, spacing])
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
        assert_eq!((schedule.folds, schedule.num_slots), (vec![vec![[2, 6, 2, 1]]], 8));
        assert_eq!(schedule.has_points, [1, 0, 1, 1, 1, 1]);
    }

    #[test]
    fn short_folds_add_every_piece_once() {
        let counts = [MOST_TERMS + 1, 3, MOST_TERMS + 2, MOST_TERMS * MOST_TERMS + 2, 1, 40_000];
        let first_points: Vec<_> = (0..=counts.len()).map(|elem| counts[..elem].iter().sum::<usize>() as i32).collect();
        let schedule = Schedule::new(&first_points, Capacity { pieces: 4, points: 4, piece_points: 1 }).unwrap();
        let (mut slots, mut expected) = (vec![0; schedule.num_slots], vec![0; counts.len()]);
        for &[point, elem, slot] in &schedule.pieces[..schedule.pieces.len() - 1] {
            slots[slot as usize] = i64::from(point).pow(2) + 1;
            expected[elem as usize] += slots[slot as usize];
        }
        for round in &schedule.folds {
            let before = slots.clone();
            for [own, first, terms, spacing] in round.iter().map(|fold| fold.map(|value| value as usize)) {
                assert!(terms <= MOST_TERMS);
                slots[own] += (0..terms).map(|term| before[first + term * spacing]).sum::<i64>();
            }
        }
        assert_eq!((schedule.folds.len(), &slots[..counts.len()]), (3, &expected[..]));
    }
}
