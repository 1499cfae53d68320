//! A port's basis as one dense matrix, in the order that a kernel wants.

use crate::element::Definition;
use crate::error::{Result, try_filled};
use crate::operator::port::Port;
use crate::precision::Precision;

/// A table of `length` values, zero but where `place(part, point, node)` puts the entries. Values' parts come first.
pub(super) fn pack(
    port: &Port,
    basis: &Definition,
    precision: Precision,
    length: usize,
    place: impl Fn(usize, usize, usize) -> usize,
) -> Result<Vec<u8>> {
    let mut table = try_filled(length * precision.bytes(), 0)?;
    let mut first_part = 0;
    for mode in port.modes() {
        let entry = basis.entries(mode)?;
        for (part, point, node) in
            itertools::iproduct!(0..basis.parts(mode), 0..basis.num_points(), 0..basis.num_nodes())
        {
            precision.write(
                entry(part, point, node),
                &mut table[place(first_part + part, point, node) * precision.bytes()..],
            );
        }
        first_part += basis.parts(mode);
    }
    Ok(table)
}
