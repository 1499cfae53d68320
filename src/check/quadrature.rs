//! The self-check of a kernel at the quadrature points.

use super::reference::{Bounded, accumulate, tensor_product};
use super::trial::Trial;
use crate::device::Device;
use crate::element::{Definition, Direction, Mode, Space};
use crate::error::{Result, try_collect, try_filled};
use crate::launch::{Batch, Launcher};

/// Few enough that a kernel which loops over its batch does loop.
const RESIDENT_BLOCKS: usize = 2;
/// Very large items come in a smaller batch, to keep each array near this.
const MOST_VALUES: usize = 4 << 20;

pub fn check(
    launcher: &Launcher,
    basis: &Definition,
    mode: Mode,
    direction: Direction,
    device: &dyn Device,
) -> Result<bool> {
    let mut trial = Trial::new(device, basis.precision);
    let item_length = match mode {
        Mode::Weight | Mode::None => 1,
        _ => basis.num_nodes().max(basis.parts(mode) * basis.num_points()),
    };
    let num_items = launcher.items_to_exercise(RESIDENT_BLOCKS).min(MOST_VALUES.div_ceil(item_length));
    let (input, expected) = match mode {
        Mode::Weight => (Vec::new(), weights(basis, num_items)?),
        Mode::None => {
            let input = trial.draw(num_items, 0.5)?;
            (input.clone(), input.into_iter().map(Bounded::from).collect())
        }
        _ => {
            // Items are multiples of one, so that the CPU has only that one to work out.
            let (in_parts, out_parts) = direction.order(1, basis.parts(mode));
            let (in_length, _) = direction.order(basis.num_nodes(), basis.num_points());
            let (item, scales) = (trial.draw(in_parts * in_length, 0.5)?, trial.draw(num_items, 0.5)?);
            let result = apply_to_item(basis, mode, direction, &item)?;
            (multiples(&item, in_parts, &scales)?, multiples(&result, out_parts, &scales)?)
        }
    };
    let input = trial.upload(&input)?;
    let depth = basis.num_axes() as usize * basis.parts(mode) * basis.p.max(basis.q);
    trial.expect(expected, direction.adds(), depth, |output| {
        let batch = Batch { input: input.address(), output, num_items: num_items as u64 };
        // SAFETY: both arrays hold that many items of the shape that the launcher was planned for.
        unsafe { launcher.launch_within(batch, RESIDENT_BLOCKS) }
    })
}

/// A batch with one multiple of `item` for each scale.
fn multiples<T: Copy + From<f64> + std::ops::Mul<Output = T>>(
    item: &[T],
    parts: usize,
    scales: &[f64],
) -> Result<Vec<T>> {
    let pieces = item.chunks(item.len() / parts).flat_map(|part| scales.iter().map(move |&scale| (part, scale)));
    let values = pieces.flat_map(|(part, scale)| part.iter().map(move |&value| value * T::from(scale)));
    try_collect(item.len() * scales.len(), values)
}

fn weights(basis: &Definition, length: usize) -> Result<Vec<Bounded>> {
    let weights = basis.weights()?;
    let weight = |index: usize| (0..basis.num_axes()).map(move |axis| weights[index / basis.q.pow(axis) % basis.q]);
    Ok((0..length).map(|index| weight(index).product::<f64>().into()).collect())
}

/// Interp or the derivative of one component of one element.
pub fn apply_to_item(basis: &Definition, mode: Mode, direction: Direction, item: &[f64]) -> Result<Vec<Bounded>> {
    let own = basis.matrix(mode)?;
    let across = if basis.num_axes() > 1 { basis.matrix(Mode::Interp)? } else { own };
    let (columns, rows) = direction.order(basis.p, basis.q);
    let apply_part = |part: usize, input: &[f64]| {
        tensor_product(input, basis.num_axes() as usize, (rows, columns), |axis, row, column| {
            let (node, point) = direction.order(column, row);
            Bounded::from(match basis.space {
                Space::Tensor => if axis == part { own } else { across }.at(point, node),
                _ => own.at(part * basis.q + point, node),
            })
        })
    };
    let (parts, points) = (basis.parts(mode), basis.num_points());
    let mut sums = try_filled(direction.order(basis.num_nodes(), parts * points).1, Bounded::default())?;
    for part in 0..parts {
        let (first_input, first_output) = direction.order(0, part * points);
        let (length, _) = direction.order(basis.num_nodes(), points);
        accumulate(&mut sums[first_output..], apply_part(part, &item[first_input..][..length])?);
    }
    Ok(sums)
}
