//! The transpose is the adjoint: (B u, w) = (u, Bᵀ w). This needs no reference, so it reaches shapes
//! that are too large for one.

mod common;

use std::sync::Arc;

use common::{lagrange_basis, random_basis, random_values};
use fastrand::Rng;
use ferroceed::basis::Basis;
use ferroceed::device::Limits;
use ferroceed::device::emulator::{Emulator, Order};
use ferroceed::element::{Definition, Direction, Mode, Space};
use ferroceed::jit::Jit;
use ferroceed::precision::Precision;

const SEEDS: u64 = 8;

fn on_random_device(random: &mut Rng, definition: Definition) -> Basis {
    let limits = Limits::model(random.choice(Limits::MODELS).unwrap(), random.usize(1..4)).unwrap();
    Basis::new(definition, Arc::new(Jit::new(Box::new(Emulator::new(limits, Order::Shuffle)))))
}

fn precision(seed: u64) -> Precision {
    if seed % 4 == 3 { Precision::Single } else { Precision::Double }
}

/// `launch` applies the basis in a direction, from one address to another.
fn check(random: &mut Rng, basis: &Basis, [nodes, points]: [usize; 2], launch: impl Fn(Direction, u64, u64)) {
    let (precision, definition) = (basis.precision(), basis.definition());
    let apply = |direction, input: &[f64], length| {
        let (input, mut output) = (precision.encode(input), precision.encode(&vec![f64::NAN; length]));
        launch(direction, input.as_ptr() as u64, output.as_mut_ptr() as u64);
        precision.decode(&output)
    };
    let (u, w) = (random_values(random, precision, nodes), random_values(random, precision, points));
    let (forward, back) = (apply(Direction::Forward, &u, points), apply(Direction::Transpose, &w, nodes));

    let products = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<_>>();
    let (left, right) = (products(&forward, &w), products(&u, &back));
    // The rounding errors have random signs, so they add up as squares do.
    let scale = left.iter().chain(&right).map(|term| term * term).sum::<f64>().sqrt();
    let steps = (definition.dim * definition.p.max(definition.q)) as f64;
    let allowed = (16.0 * steps * precision.epsilon() + (left.len() as f64).sqrt() * f64::EPSILON) * scale;
    let difference = left.iter().sum::<f64>() - right.iter().sum::<f64>();
    let Definition { space, dim, p, q, .. } = definition;
    assert!(
        scale > 0.0 && difference.abs() <= allowed,
        "{space} {dim}D P={p} Q={q}: {difference:e} is over {allowed:e}"
    );
}

fn check_at_quadrature_points(random: &mut Rng, sizes: Definition) {
    let definition = random_basis(random, sizes);
    let mode = if random.bool() { Mode::Interp } else { definition.space.derivative() };
    let (basis, num_elem) = (on_random_device(random, definition), random.i32(1..40));
    let forward = basis.apply(num_elem, mode, Direction::Forward).unwrap();
    check(random, &basis, [forward.input_length, forward.output_length], |direction, input, output| {
        // SAFETY: the arrays have the lengths that the basis asked for.
        unsafe { basis.apply(num_elem, mode, direction).unwrap().launch(input, output) }.unwrap()
    });
}

#[test]
fn tensor_bases() {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let (dim, longest) = [(2, 12), (3, 8), (3, 24), (2, 90), (4, 6)][seed as usize % 5];
        let [p, q] = [(); 2].map(|()| random.usize(2..=longest));
        let sizes = Definition::new(Space::Tensor, precision(seed), dim, random.usize(1..4), p, q).unwrap();
        check_at_quadrature_points(random, sizes);
    }
}

#[test]
fn dense_bases() {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let space = random.choice([Space::H1, Space::Hdiv, Space::Hcurl]).unwrap();
        let [p, q] = [(); 2].map(|()| random.usize(1..[12, 100, 900][seed as usize % 3]));
        let sizes = Definition::new(space, precision(seed), random.usize(2..4), random.usize(1..3), p, q).unwrap();
        check_at_quadrature_points(random, sizes);
    }
}

#[test]
fn arbitrary_points() {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let (dim, p) = (1 + seed as usize % 3, random.usize(2..8));
        let definition = lagrange_basis(precision(seed), dim, random.usize(1..4), p, p + random.usize(0..2));
        let mode = if random.bool() { Mode::Interp } else { Mode::Grad };
        let basis = on_random_device(random, definition);
        // Equal counts, since only the forward direction touches padding.
        let counts = vec![random.i32(1..200); random.usize(1..20)];
        let forward = basis.apply_at_points(&counts, mode, Direction::Forward).unwrap();
        let lengths = [forward.input_length, forward.output_length];
        let x = basis.precision().encode(&random_values(random, basis.precision(), forward.x_length));
        check(random, &basis, lengths, |direction, input, output| {
            let apply = basis.apply_at_points(&counts, mode, direction).unwrap();
            // SAFETY: the arrays have the lengths that the basis asked for.
            unsafe { apply.launch(x.as_ptr() as u64, input, output) }.unwrap()
        });
    }
}
