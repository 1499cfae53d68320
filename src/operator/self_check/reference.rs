//! An operator on the CPU, a field at a time, in plain loops that share nothing with the kernels.

use std::ops::Range;

use super::miniature::Miniature;
use crate::check::{Bounded, apply_to_item, basis_functions};
use crate::element::{Definition, Direction, Mode, chebyshev};
use crate::error::{Result, try_filled};
use crate::operator::description::{Field, View};

/// What is added to each vector. That of an input is empty.
pub fn apply(miniature: &Miniature, vectors: &[Vec<f64>]) -> Result<Vec<Vec<Bounded>>> {
    let description = &miniature.description;
    let mut outputs = vec![Vec::new(); vectors.len()];
    for view in description.outputs.iter().flat_map(|field| &field.view) {
        outputs[view.vector] = try_filled(vectors[view.vector].len(), Bounded::default())?;
    }
    let num_outputs = description.outputs.iter().map(|field| field.size).sum();
    for elem in 0..description.num_elem {
        let element = Element::new(miniature, vectors, elem);
        // A row for each of the QFunction's values, and a column for each point.
        let inputs =
            description.inputs.iter().map(|field| element.evaluate(field)).collect::<Result<Vec<_>>>()?.concat();
        let results: Vec<_> = (0..element.points.len())
            .map(|point| mix(&inputs.iter().map(|row| row[point]).collect::<Vec<_>>(), num_outputs))
            .collect();
        let mut rows = (0..num_outputs).map(|value| results.iter().map(|result| result[value]).collect::<Vec<_>>());
        for field in &description.outputs {
            element.integrate(field, &rows.by_ref().take(field.size).collect::<Vec<_>>(), &mut outputs)?;
        }
    }
    Ok(outputs)
}

/// Mirrors `Body::Mix` in kernels/stages/qfunction.h.
fn mix(inputs: &[f64], num_outputs: usize) -> Vec<f64> {
    let share = |index: usize, count: usize| (index + 1) as f64 / count as f64;
    let total = 1.0 + inputs.iter().enumerate().map(|(i, value)| value * share(i, inputs.len())).sum::<f64>();
    (0..num_outputs)
        .map(|i| total * share(i, num_outputs) + inputs.get(i % inputs.len().max(1)).unwrap_or(&0.0))
        .collect()
}

struct Element<'a> {
    miniature: &'a Miniature,
    vectors: &'a [Vec<f64>],
    elem: usize,
    /// Among all the operator's points.
    points: Range<usize>,
}

impl<'a> Element<'a> {
    fn new(miniature: &'a Miniature, vectors: &'a [Vec<f64>], elem: usize) -> Self {
        let description = &miniature.description;
        let points = match description.coordinates.as_ref().and_then(|view| view.restriction.first_points.as_ref()) {
            Some(starts) => starts[elem] as usize..starts[elem + 1] as usize,
            None => elem * description.points()..(elem + 1) * description.points(),
        };
        Self { miniature, vectors, elem, points }
    }

    /// The terms of one component of a restriction, as (node, place in the vector, factor).
    fn terms(&self, view: &View, comp: usize) -> (usize, Vec<(usize, usize, f64)>) {
        let (restriction, mesh) = (&view.restriction, self.miniature.mesh(&view.restriction));
        let size = restriction.size;
        let nodes = if restriction.first_points.is_some() {
            self.points.clone()
        } else {
            self.elem * size..(self.elem + 1) * size
        };
        let terms =
            itertools::iproduct!(nodes.clone(), 0..3).filter(|(node, k)| (1..=size).contains(&(node % size + k)));
        let term = |(node, k): (usize, usize)| {
            (
                node - nodes.start,
                mesh.places[node + k - 1] + comp * restriction.comp_stride(),
                mesh.factors[node][k].into(),
            )
        };
        (nodes.len(), terms.map(term).collect())
    }

    fn gather(&self, view: &View, comp: usize) -> Vec<f64> {
        let (length, terms) = self.terms(view, comp);
        let mut values = vec![0.0; length];
        terms.into_iter().for_each(|(node, place, factor)| values[node] += factor * self.vectors[view.vector][place]);
        values
    }

    /// One component through the field's basis. At the points, it is part by part.
    fn through_basis(&self, field: &Field, direction: Direction, values: &[f64]) -> Result<Vec<Bounded>> {
        match (&field.basis, &self.miniature.description.coordinates) {
            (None, _) => Ok(values.iter().map(|&value| value.into()).collect()),
            (Some(basis), None) => apply_to_item(basis, field.mode, direction, values),
            (Some(basis), Some(coordinates)) => self.at_points(basis, field.mode, direction, coordinates, values),
        }
    }

    fn at_points(
        &self,
        basis: &Definition,
        mode: Mode,
        direction: Direction,
        coordinates: &View,
        values: &[f64],
    ) -> Result<Vec<Bounded>> {
        let (coefficients, count) = (chebyshev::coefficients(basis)?, self.points.len());
        let along =
            |axis| self.gather(coordinates, axis).into_iter().map(|x| basis_functions(&coefficients, x)).collect();
        let functions: Vec<Vec<_>> = (0..basis.dim).map(along).collect();
        let mut sums = vec![Bounded::default(); direction.order(basis.num_nodes(), basis.parts(mode) * count).1];
        for (part, point, node) in itertools::iproduct!(0..basis.parts(mode), 0..count, 0..basis.num_nodes()) {
            let factor = |axis: usize| {
                functions[axis][point][usize::from(mode == Mode::Grad && axis == part)]
                    [node / basis.p.pow(axis as u32) % basis.p]
            };
            let (from, to) = direction.order(node, part * count + point);
            sums[to] =
                sums[to] + (0..basis.dim).fold(values[from].into(), |product: Bounded, axis| product * factor(axis));
        }
        Ok(sums)
    }

    fn evaluate(&self, field: &Field) -> Result<Vec<Vec<f64>>> {
        let count = self.points.len();
        let Some(view) = &field.view else {
            let basis = field.basis.as_ref().filter(|_| self.miniature.description.coordinates.is_none());
            return Ok(vec![basis.map_or(Ok(vec![1.0; count]), |basis| basis.element_weights())?]);
        };
        let comps = view.restriction.num_comp;
        let at_points = (0..comps)
            .map(|comp| self.through_basis(field, Direction::Forward, &self.gather(view, comp)))
            .collect::<Result<Vec<_>>>()?;
        let row = |index: usize| {
            at_points[index % comps][index / comps * count..][..count].iter().map(|bounded| bounded.value).collect()
        };
        Ok((0..field.size).map(row).collect())
    }

    fn integrate(&self, field: &Field, rows: &[Vec<f64>], outputs: &mut [Vec<Bounded>]) -> Result<()> {
        let Some(view) = &field.view else { return Ok(()) };
        let (comps, output) = (view.restriction.num_comp, &mut outputs[view.vector]);
        for comp in 0..comps {
            let at_points: Vec<_> = rows.iter().skip(comp).step_by(comps).flatten().copied().collect();
            let at_nodes = self.through_basis(field, Direction::Transpose, &at_points)?;
            for (node, place, factor) in self.terms(view, comp).1 {
                output[place] = output[place] + at_nodes[node] * factor.into();
            }
        }
        Ok(())
    }
}
