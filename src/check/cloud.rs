//! The self-check of a kernel at arbitrary points.

use super::reference::{Bounded, accumulate, tensor_product};
use super::trial::Trial;
use crate::device::{Address, Device};
use crate::element::{Direction, Matrix};
use crate::error::{Result, try_filled};
use crate::precision::Precision;

/// As (elements, slots). A block takes many elements of the first, and a chunk of one of the second.
const CLOUDS: [(usize, usize); 2] = [(150, 3), (3, 600)];
/// A larger basis gets smaller clouds, to keep the CPU's products near this.
const MOST_PRODUCTS: usize = 4 << 20;

/// What is evaluated at the points.
pub struct Field<'a> {
    pub dim: usize,
    pub num_comp: usize,
    pub grad: bool,
    pub direction: Direction,
    pub precision: Precision,
    /// A row for each Chebyshev mode, and a column for each 1D basis function.
    pub coefficients: &'a Matrix,
}

/// `launch` gets the coordinates, the input, the output and the counts, for so many elements of so many slots.
pub fn check(
    field: &Field,
    device: &dyn Device,
    launch: impl Fn([Address; 4], usize, usize) -> Result<()>,
) -> Result<bool> {
    let &Field { dim, num_comp, direction, .. } = field;
    let (p, parts) = (field.coefficients.columns(), if field.grad { dim } else { 1 });
    let nodes = p.pow(dim as u32);
    let most_points = MOST_PRODUCTS / (nodes * parts * num_comp);
    let mut trial = Trial::new(device, field.precision);
    let mut is_proof = true;

    for (num_elem, slots) in CLOUDS {
        let num_elem = num_elem.min(most_points / 3).max(2);
        let slots = slots.min(most_points / num_elem).max(2);
        // The first element is full, and the second empty.
        let counts: Vec<_> =
            (0..num_elem).map(|elem| if elem == 1 { 0 } else { slots - 7 * elem / 3 % slots }).collect();
        let size = num_elem * slots;
        let (input_length, output_length) = direction.order(num_comp * num_elem * nodes, parts * num_comp * size);
        let (x, input) = (trial.draw(dim * size, 0.0)?, trial.draw(input_length, 0.5)?);

        let mut expected = try_filled(output_length, Bounded::default())?;
        for point in (0..size).filter(|point| !direction.is_transpose() || point % slots < counts[point / slots]) {
            let functions: Vec<_> =
                (0..dim).map(|axis| basis_functions(field.coefficients, x[axis * size + point])).collect();
            for (part, comp) in (0..parts * num_comp).map(|array| (array / num_comp, array % num_comp)) {
                let factor = |axis: usize, node: usize| functions[axis][usize::from(field.grad && axis == part)][node];
                let (at_point, at_nodes) =
                    ((part * num_comp + comp) * size + point, (comp * num_elem + point / slots) * nodes);
                if direction.is_transpose() {
                    let terms = tensor_product(&[input[at_point]], dim, (p, 1), |axis, node, _| factor(axis, node))?;
                    accumulate(&mut expected[at_nodes..], terms);
                } else {
                    let item = &input[at_nodes..][..nodes];
                    expected[at_point] = tensor_product(item, dim, (1, p), |axis, _, node| factor(axis, node))?[0];
                }
            }
        }

        let (x, input) = (trial.upload(&x)?, trial.upload(&input)?);
        let counts: Vec<_> = counts.into_iter().map(|count| count as i32).collect();
        let counts = device.upload(bytemuck::cast_slice(&counts))?;
        let depth = dim * (p + field.coefficients.rows().pow(2)) + slots;
        is_proof &= trial.expect(expected, direction.adds(), depth, |output| {
            launch([x.address(), input.address(), output, counts.address()], num_elem, slots)
        })?;
    }
    Ok(is_proof)
}

/// The values and the slopes of the 1D basis functions, by T_n(cos t) = cos nt and not by the kernels' recurrence.
pub fn basis_functions(coefficients: &Matrix, x: f64) -> [Vec<Bounded>; 2] {
    let angle = x.acos().max(f64::EPSILON);
    let value = |n: f64| Bounded { value: (n * angle).cos(), size: 1.0 };
    let slope = |n: f64| Bounded { value: n * (n * angle).sin() / angle.sin(), size: n * n };
    [&value as &dyn Fn(f64) -> Bounded, &slope].map(|polynomial| {
        let modes: Vec<_> = (0..coefficients.rows()).map(|n| polynomial(n as f64)).collect();
        let function = |node| modes.iter().enumerate().map(|(n, &mode)| mode * coefficients.at(n, node).into()).sum();
        (0..coefficients.columns()).map(function).collect()
    })
}
