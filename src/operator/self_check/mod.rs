//! On an untried device, a fused kernel's plan must first give the CPU's answer on a small mesh of its
//! own. The user's QFunction may have side effects, so one of ours takes its place.

mod miniature;
mod reference;

use miniature::Miniature;

use super::description::Description;
use super::launcher::{Array, Launcher};
use super::plan::{Layout, Problem, Work};
use super::port;
use crate::check::{self, Trial};
use crate::error::{Result, try_collect};
use crate::jit::Jit;

/// `name` is the real kernel's. A wrong result is [`crate::error::Error::Compile`].
pub fn run(description: &Description, layout: &Layout, name: &str, jit: &Jit) -> Result<()> {
    let plan_of = |description| {
        let ports = port::group(description, jit)?;
        Problem { description, ports: &ports, limits: jit.device().limits() }.plan(layout).map(|plan| (plan, ports))
    };
    // Whole blocks, and a partial one.
    let num_elem = match plan_of(description)?.0.work {
        Work::Points(points) => (2 * points).div_ceil(description.points()) + 1,
        Work::Elements(elems) => 2 * elems + elems.div_ceil(3),
        Work::Pieces(capacity) => 2 * capacity.pieces + 3,
    };
    // An element may have any number of points, and the lists for them cannot fail one by one.
    const BYTES_PER_VALUE: usize = 128;
    let values = num_elem * description.points() * description.fields().map(|field| field.size).sum::<usize>();
    std::hint::black_box(try_collect::<u8>(values * BYTES_PER_VALUE, [])?);
    let miniature = Miniature::of(description, num_elem, jit)?;
    let (plan, ports) = plan_of(&miniature.description)?;
    let spec = plan.spec.clone();
    check::once(jit, &spec, "", name, || {
        let kernel = Launcher::compile(&miniature.description, &ports, &plan, jit)?;
        compare(&miniature, Launcher::new(&miniature.description, &ports, plan, kernel, jit)?, jit)
    })
}

fn compare(miniature: &Miniature, mut launcher: Launcher, jit: &Jit) -> Result<bool> {
    let description = &miniature.description;
    let (mut trial, lengths) = (Trial::new(jit.device(), description.precision), description.vector_lengths());
    let values: Vec<_> = lengths.iter().map(|&length| trial.draw(length, 0.0)).collect::<Result<_>>()?;
    let buffers: Vec<_> = values.iter().map(|values| trial.upload(values)).collect::<Result<_>>()?;
    let outputs = reference::apply(miniature, &values)?;
    let longest_sum = description
        .fields()
        .flat_map(|field| &field.basis)
        .map(|basis| basis.num_axes() as usize * basis.p.max(basis.q).pow(2));
    let depth = longest_sum.sum::<usize>() + description.fields().map(|field| field.size).sum::<usize>();

    // The outputs lie end to end, in one array between the trial's margins.
    let expected = || try_collect(outputs.iter().map(Vec::len).sum(), outputs.iter().flatten().copied());
    let mut is_proof = true;
    for adds in [false, true] {
        is_proof &= trial.expect(expected()?, adds, depth, |mut next_output| {
            let arrays = (0..lengths.len()).map(|vector| {
                let address = if outputs[vector].is_empty() { buffers[vector].address() } else { next_output };
                next_output += (outputs[vector].len() * description.precision.bytes()) as u64;
                Array { address, length: lengths[vector] }
            });
            // SAFETY: the arrays are apart, and have the description's lengths. Our QFunction has no context.
            unsafe { launcher.launch(&arrays.collect::<Vec<_>>(), 0, 0, !adds) }.map(drop)
        })?;
    }
    Ok(is_proof)
}
