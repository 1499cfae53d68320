//! Finds the 1D factors of an H(curl) or H(div) hexahedron, which libCEED is given as dense matrices.
//! Applying those costs O(p^4), and the matrices O(p^6).

use itertools::{Itertools, iproduct};

use super::definition::{Definition, Mode, Space};
use super::matrix::Matrix;

/// A basis whose functions each have one nonzero part, which is a product of three 1D functions.
#[derive(Clone, Debug)]
pub struct Kronecker {
    /// Points along an axis.
    pub q: usize,
    /// One for each part of the values.
    pub blocks: Vec<Block>,
}

/// The functions of one part: every product of three sets of 1D functions.
#[derive(Clone, Debug)]
pub struct Block {
    /// Along each axis, a row for each point and a column for each 1D function.
    pub interp: [Matrix; 3],
    /// Their slopes, where the derivative needs them. Each comes with the part that it adds to, and its sign.
    pub slopes: [Option<(Matrix, usize, f64)>; 3],
    /// For each product, x fastest: the node that is a multiple of it, and that multiple.
    pub nodes: Vec<(usize, f64)>,
}

/// A 1D function at the points.
struct Function {
    values: Vec<f64>,
    slopes: Option<Vec<f64>>,
}

/// A node's function, by its factors' places among all the 1D ones.
struct Product {
    part: usize,
    factors: [usize; 3],
    scale: f64,
}

/// Where the slope of one part along an axis goes in the derivative, and with what sign.
fn slope_target(space: Space, part: usize, axis: usize) -> Option<(usize, f64)> {
    match space {
        Space::Hdiv => (axis == part).then_some((0, 1.0)),
        _ => (axis != part).then(|| (3 - axis - part, if (axis + 1) % 3 == part { 1.0 } else { -1.0 })),
    }
}

impl Kronecker {
    /// There is none unless the factors give back every entry of both matrices, to rounding.
    pub fn of(basis: &Definition) -> Option<Self> {
        let q = (1..=basis.q).find(|q| q * q * q >= basis.q).filter(|q| q * q * q == basis.q)?;
        let matrices = (basis.interp.as_ref()?, basis.derivative.as_ref()?);
        (matches!(basis.space, Space::Hdiv | Space::Hcurl) && basis.dim == 3).then_some(())?;
        let mut functions = Vec::new();
        let products: Vec<_> =
            (0..basis.p).map(|node| split(basis.space, q, matrices, node, &mut functions)).collect::<Option<_>>()?;
        let blocks = (0..basis.parts(Mode::Interp)).map(|part| Block::of(basis.space, part, &products, &functions));
        let found = Self { q, blocks: blocks.collect::<Option<_>>()? };
        found.gives_back(basis, matrices).then_some(found)
    }

    fn gives_back(&self, basis: &Definition, (interp, derivative): (&Matrix, &Matrix)) -> bool {
        // Each entry by itself, so that a zero stays one, and a huge value at one node spoils no other's points.
        let (q, rounding) = (self.q, 32.0 * basis.precision.epsilon());
        let matches = |matrix: &Matrix, node: usize, model: &[f64]| {
            let is_close = |(row, entry): (usize, &f64)| (matrix.at(row, node) - entry).abs() <= rounding * entry.abs();
            model.iter().all(|entry| entry.is_finite()) && model.iter().enumerate().all(is_close)
        };
        self.blocks.iter().enumerate().all(|(part, block)| {
            let [nx, ny, _] = block.sizes();
            block.nodes.iter().enumerate().all(|(index, &(node, scale))| {
                let columns = [index % nx, index / nx % ny, index / (nx * ny)];
                let add = |model: &mut [f64], part: usize, scale: f64, factors: [&Matrix; 3]| {
                    for (point, entry) in model[part * basis.q..][..basis.q].iter_mut().enumerate() {
                        *entry += scale
                            * (0..3)
                                .map(|axis| factors[axis].at(point / q.pow(axis as u32) % q, columns[axis]))
                                .product::<f64>();
                    }
                };
                let (mut values, mut slopes) = (vec![0.0; interp.rows()], vec![0.0; derivative.rows()]);
                add(&mut values, part, scale, block.interp.each_ref());
                for (axis, (grad, target, sign)) in
                    block.slopes.iter().enumerate().filter_map(|(axis, slope)| Some((axis, slope.as_ref()?)))
                {
                    add(
                        &mut slopes,
                        *target,
                        sign * scale,
                        [0, 1, 2].map(|other| if other == axis { grad } else { &block.interp[other] }),
                    );
                }
                matches(interp, node, &values) && matches(derivative, node, &slopes)
            })
        })
    }
}

/// Reads a node's factors off the three lines through its largest value. New ones join `functions`.
fn split(
    space: Space,
    q: usize,
    (interp, derivative): (&Matrix, &Matrix),
    node: usize,
    functions: &mut Vec<Function>,
) -> Option<Product> {
    // A true basis has a few sets of them. Without a bound, the search would be slow on any other.
    let most_functions = 6 * (q + 8);
    let largest =
        (0..interp.rows()).position_max_by(|&a, &b| interp.at(a, node).abs().total_cmp(&interp.at(b, node).abs()))?;
    let (peak, part, point) = (interp.at(largest, node), largest / q.pow(3), largest % q.pow(3));
    let (steps, at) = ([1, q, q * q], [point % q, point / q % q, point / (q * q)]);
    let line = |matrix: &Matrix, part: usize, axis: usize, factor: f64| -> Vec<f64> {
        let first = part * q.pow(3) + point - at[axis] * steps[axis];
        (0..q).map(|i| factor * matrix.at(first + i * steps[axis], node) / peak).collect()
    };
    let mut product = Product { part, factors: [0; 3], scale: peak };
    for (axis, at) in at.into_iter().enumerate() {
        let values = line(interp, part, axis, 1.0);
        let is_multiple = |known: &Function| {
            let own = known.values[at];
            values.iter().zip(&known.values).all(|(value, known)| (value * own - known).abs() < 1e-4)
        };
        let index = functions.iter().position(is_multiple).unwrap_or(functions.len());
        (index < most_functions).then_some(())?;
        functions.extend((index == functions.len()).then_some(Function { values, slopes: None }));
        let function = &mut functions[index];
        let own = function.values[at];
        if let Some((target, sign)) = slope_target(space, part, axis) {
            function.slopes.get_or_insert_with(|| line(derivative, target, axis, sign * own));
        }
        (product.factors[axis], product.scale) = (index, product.scale / own);
    }
    Some(product)
}

impl Block {
    fn of(space: Space, part: usize, products: &[Product], functions: &[Function]) -> Option<Self> {
        let own = || products.iter().enumerate().filter(|(_, product)| product.part == part);
        let sets = [0, 1, 2].map(|axis| own().map(|(_, product)| product.factors[axis]).sorted().dedup().collect_vec());
        let sorted = own().sorted_by_key(|(_, product)| [2, 1, 0].map(|axis| product.factors[axis])).collect_vec();
        let every_product = iproduct!(&sets[2], &sets[1], &sets[0]).map(|(&z, &y, &x)| [x, y, z]);
        (!sorted.is_empty() && sorted.iter().map(|(_, product)| product.factors).eq(every_product)).then_some(())?;
        let matrix = |axis: usize, column: fn(&Function) -> &[f64]| {
            Matrix::from_fn(functions[0].values.len(), sets[axis].len(), |point, index| {
                column(&functions[sets[axis][index]])[point]
            })
        };
        let slope = |axis| {
            let (target, sign) = slope_target(space, part, axis)?;
            Some((
                matrix(axis, |function| function.slopes.as_deref().expect("it was read with the values")),
                target,
                sign,
            ))
        };
        Some(Self {
            interp: [0, 1, 2].map(|axis| matrix(axis, |function| &function.values)),
            slopes: [0, 1, 2].map(slope),
            nodes: sorted.into_iter().map(|(node, product)| (node, product.scale)).collect(),
        })
    }

    /// Its 1D functions along each axis.
    pub fn sizes(&self) -> [usize; 3] {
        self.interp.each_ref().map(Matrix::columns)
    }
}
