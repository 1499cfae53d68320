//! Random bases on random devices, on the emulator, against the definitions. Unlike the C suite, this
//! reaches ApplyAdd and single precision whatever libCEED is at hand. `SEED` and `CASES` widen the search.

mod common;

use std::sync::Arc;

use common::{entry, lagrange, lagrange_basis, random_basis, random_values};
use fastrand::Rng;
use ferroceed::basis::Basis;
use ferroceed::device::Limits;
use ferroceed::device::emulator::{Emulator, Order};
use ferroceed::element::{Definition, Direction, Mode, Space};
use ferroceed::jit::Jit;
use ferroceed::precision::Precision;

struct Case {
    random: Rng,
    precision: Precision,
    direction: Direction,
    limits: Limits,
    name: String,
}

fn for_cases(default_count: u64, check: impl Fn(&mut Case)) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    for seed in (setting("SEED", 0)..).take(setting("CASES", default_count) as usize) {
        let mut random = Rng::with_seed(seed);
        let precision = if random.u8(..4) == 0 { Precision::Single } else { Precision::Double };
        let model =
            random.choice(Limits::MODELS.iter().chain(&["sm_80", "sm_90", "sm_90"]).collect::<Vec<_>>()).unwrap();
        let limits = Limits::model(model, random.usize(1..4)).unwrap();
        let direction = Direction::ALL[seed as usize % 3];
        check(&mut Case {
            random,
            precision,
            direction,
            limits,
            name: format!("SEED={seed}: {model} {precision:?} {direction:?}"),
        });
    }
}

impl Case {
    fn values(&mut self, length: usize) -> Vec<f64> {
        random_values(&mut self.random, self.precision, length)
    }

    /// Runs `launch` in every thread order, and compares with the sum of `terms`: (point, node, factor,
    /// and what the factor would be if nothing in it cancelled).
    fn check(
        &mut self,
        definition: &Definition,
        input: &[f64],
        length: usize,
        terms: impl Iterator<Item = (usize, usize, f64, f64)>,
        launch: impl Fn(&Basis, u64, u64),
    ) {
        const TAIL: usize = 8;
        let adds = self.direction.adds();
        let before = [if adds { self.values(length) } else { vec![f64::NAN; length] }, vec![7.0; TAIL]].concat();
        let mut expected = if adds { before[..length].to_vec() } else { vec![0.0; length] };
        let mut sizes: Vec<_> = expected.iter().map(|value| value.abs()).collect();
        for (point, node, factor, size) in terms {
            let (from, to) = self.direction.order(node, point);
            expected[to] += factor * input[from];
            sizes[to] += size * input[from].abs();
        }
        // Sum factorisation and folding are stable in the norm, not entry by entry.
        let tolerance = (16 + 4 * definition.dim * definition.p.max(definition.q).min(40)) as f64
            * self.precision.epsilon()
            * sizes.into_iter().fold(0.0, f64::max);

        let name = format!(
            "{} {} {}D P={} Q={} C={}",
            self.name, definition.space, definition.dim, definition.p, definition.q, definition.num_comp
        );
        let outputs = [Order::Forward, Order::Reverse, Order::Shuffle].map(|order| {
            let jit = Jit::new(Box::new(Emulator::new(self.limits.clone(), order)));
            let (input, mut output) = (self.precision.encode(input), self.precision.encode(&before));
            launch(&Basis::new(definition.clone(), Arc::new(jit)), input.as_ptr() as u64, output.as_mut_ptr() as u64);
            output
        });
        let found = self.precision.decode(&outputs[0]);
        for (i, (found, expected)) in found.iter().zip(&expected).enumerate() {
            assert!((found - expected).abs() <= tolerance, "{name}: value {i} is {found}, not {expected}");
        }
        assert_eq!(found[length..], [7.0; TAIL], "{name}");
        assert!(
            outputs[0] == outputs[1] && outputs[0] == outputs[2],
            "{name}: the bits depend on the order of threads"
        );
    }

    fn check_at_quadrature_points(&mut self, basis: &Definition) {
        let mode = if self.random.bool() { Mode::Interp } else { basis.space.derivative() };
        let (nodes, points, parts, direction) =
            (basis.num_nodes(), basis.num_points(), basis.parts(mode), self.direction);
        let num_elem = self.random.usize(1..=(4_000_000 / (nodes * points * basis.num_comp)).clamp(2, 700));
        let items = num_elem * basis.num_comp;
        let (input_length, output_length) = direction.order(items * nodes, parts * items * points);
        let input = self.values(input_length);
        let terms = (0..parts * points * nodes).flat_map(|i| {
            let (part, point, node) = (i / (points * nodes), i / nodes % points, i % nodes);
            let factor = entry(basis, mode, part, point, node);
            (0..items)
                .map(move |item| ((part * items + item) * points + point, item * nodes + node, factor, factor.abs()))
        });
        self.check(basis, &input, output_length, terms, |basis, input, output| {
            let apply = basis.apply(num_elem as i32, mode, direction).unwrap();
            assert_eq!((apply.input_length, apply.output_length), (input_length, output_length));
            // SAFETY: the arrays have the lengths just checked.
            unsafe { apply.launch(input, output) }.unwrap();
        });
    }

    fn tensor_basis(&mut self, dim: usize, longest: usize, num_comp: usize) -> Definition {
        let p = self.random.usize(1..=longest);
        let q = if self.random.bool() { self.random.usize(1..=longest) } else { p + self.random.usize(0..2) };
        let basis = lagrange_basis(self.precision, dim, num_comp, p, q);
        if self.random.u8(..3) == 0 { random_basis(&mut self.random, basis) } else { basis }
    }
}

#[test]
fn tensor_bases() {
    for_cases(30, |case| {
        let (dim, longest) = case.random.choice([(1, 50), (2, 10), (2, 42), (3, 5), (3, 10), (4, 4)]).unwrap();
        let num_comp = case.random.usize(1..4);
        let basis = case.tensor_basis(dim, longest, num_comp);
        case.check_at_quadrature_points(&basis);
    });
}

#[test]
fn padding_does_not_turn_an_infinite_input_into_nan() {
    for (p, q, family) in [(45, 24, "DenseResident"), (455, 343, "DenseTiled")] {
        let limits = Limits::nvidia(90, 2);
        let definition =
            random_basis(&mut Rng::with_seed(1), Definition::new(Space::H1, Precision::Double, 3, 1, p, q).unwrap());
        let plan = ferroceed::basis::plan(&definition, Mode::Interp, Direction::Forward, &limits).unwrap();
        assert!(plan.spec.entry().contains(family));
        let basis = Basis::new(definition, Arc::new(Jit::new(Box::new(Emulator::new(limits, Order::Forward)))));
        let (mut input, mut output) = (vec![1.0; p], vec![0.0f64; q]);
        input[p - 1] = f64::INFINITY;
        let apply = basis.apply(1, Mode::Interp, Direction::Forward).unwrap();
        // SAFETY: the arrays hold one element.
        unsafe { apply.launch(input.as_ptr() as u64, output.as_mut_ptr() as u64) }.unwrap();
        assert!(output.iter().all(|value| value.is_infinite()), "{family}");
    }
}

#[test]
fn dense_bases() {
    for_cases(30, |case| {
        let random = &mut case.random;
        let (space, longest) =
            (random.choice([Space::H1, Space::Hdiv, Space::Hcurl]).unwrap(), random.choice([8, 40, 90, 250]).unwrap());
        let sizes = Definition::new(
            space,
            case.precision,
            random.usize(1..4),
            random.usize(1..3),
            random.usize(1..longest),
            random.usize(1..longest),
        );
        let basis = random_basis(random, sizes.unwrap());
        case.check_at_quadrature_points(&basis);
    });
}

#[test]
fn arbitrary_points() {
    for_cases(30, |case| {
        let (dim, longest) = case.random.choice([(1, 30), (2, 6), (2, 13), (3, 4), (3, 6), (3, 11)]).unwrap();
        let num_comp = case.random.choice([1, 1, 2, 3, 5, 9]).unwrap();
        let basis = case.tensor_basis(dim, longest, num_comp);
        let mode = if case.random.bool() { Mode::Interp } else { Mode::Grad };
        let (nodes, parts, direction) = (basis.num_nodes(), basis.parts(mode), case.direction);

        let most = case.random.choice([1, 8, 40, 700]).unwrap();
        let least = if case.random.u8(..4) == 0 { most } else { 0 };
        let num_elem = case.random.usize(1..=(400_000 / (most * nodes * num_comp)).clamp(2, 150));
        let counts: Vec<_> = (0..num_elem).map(|_| case.random.usize(least..=most) as i32).collect();
        let slots = *counts.iter().max().unwrap() as usize;
        let size = num_elem * slots;
        let is_used = |point: usize| !direction.is_transpose() || point % slots < counts[point % size / slots] as usize;
        let poison_padding = |values: Vec<f64>| {
            values.into_iter().enumerate().map(|(i, value)| if is_used(i) { value } else { f64::NAN }).collect()
        };
        let x: Vec<f64> = poison_padding(case.values(dim * size));
        let (input_length, output_length) = direction.order(num_comp * num_elem * nodes, parts * num_comp * size);
        let input = case.values(input_length);
        let input = if direction.is_transpose() { poison_padding(input) } else { input };

        let (q_ref, interp, p) = (basis.q_ref.as_ref().unwrap(), basis.interp.as_ref().unwrap(), basis.p);
        let terms = (0..parts * size).filter(|&i| is_used(i)).flat_map(|i| {
            let (part, point) = (i / size, i % size);
            let along = |axis: usize| {
                let through: Vec<_> = (0..basis.q)
                    .map(|k| lagrange(q_ref, k, x[axis * size + point], mode == Mode::Grad && axis == part))
                    .collect();
                let terms = |node| through.iter().enumerate().map(move |(k, value)| value * interp.at(k, node));
                (0..p).map(|node| [terms(node).sum(), terms(node).map(f64::abs).sum()]).collect()
            };
            let factors: Vec<Vec<[f64; 2]>> = (0..dim).map(along).collect();
            (0..num_comp * nodes).map(move |j| {
                let (comp, node) = (j / nodes, j % nodes);
                let [factor, scale] =
                    [0, 1].map(|k| (0..dim).map(|axis| factors[axis][node / p.pow(axis as u32) % p][k]).product());
                (
                    (part * num_comp + comp) * size + point,
                    (comp * num_elem + point / slots) * nodes + node,
                    factor,
                    scale,
                )
            })
        });
        let encoded_x = case.precision.encode(&x);
        case.check(&basis, &input, output_length, terms, |basis, input, output| {
            let apply = basis.apply_at_points(&counts, mode, direction).unwrap();
            assert_eq!(
                (apply.x_length, apply.input_length, apply.output_length),
                (x.len(), input_length, output_length)
            );
            // SAFETY: the arrays have the lengths just checked.
            unsafe { apply.launch(encoded_x.as_ptr() as u64, input, output) }.unwrap();
        });
    });
}
