//! Applying a basis to libCEED's vectors. Everything is checked and compiled before any is borrowed,
//! so that a refused call leaves them as they were.

use super::BasisData;
use super::verify::BasisApply;
use crate::device::Address;
use crate::element::{Direction, Mode};
use crate::error::{Result, ensure};
use crate::host::{Access, Vector};
use crate::report::{self, List};

impl BasisData {
    pub fn apply(&self, num_elem: i32, mode: Mode, direction: Direction, u: Vector, v: Vector) -> Result<()> {
        // It is a copy in the stock backends that have ApplyAdd, and an error in the older ones.
        ensure!(
            mode != Mode::None || self.ceed().host.has_apply_add(),
            Unsupported,
            "a basis does not support {mode} in libCEED 0.12"
        );
        let apply = self.basis.apply(num_elem, mode, direction)?;
        let input = (mode != Mode::Weight).then_some(u);
        check_vectors(input.map(|u| ("input", u, apply.input_length)).as_slice(), v, apply.output_length, direction)?;
        if apply.output_length == 0 {
            return Ok(());
        }

        let memory = self.engine.resource.memory();
        self.basis.jit().device().while_current(&mut || {
            let prepare = || report::set_up_if_first(|| apply.prepare().map(drop));
            if let Some(stock) = self.stock_unless((mode, direction, false), prepare)? {
                return stock.run(|basis| basis.apply(num_elem, mode, direction, u, v));
            }
            let input = input.map(|u| u.array(Access::Read, memory)).transpose()?;
            let output = v.array(output_access(direction), memory)?;
            let (input, output) = (input.as_ref().map_or(0, |input| input.address()), output.address());
            let arrays = [(0, 0), (input, apply.input_length), (output, apply.output_length)];
            // SAFETY: the arrays are on the device, long enough, and of different vectors.
            unsafe { self.serve((mode, direction), (num_elem as usize, None), arrays, || apply.launch(input, output)) }
        })
    }

    pub fn apply_at_points(
        &self,
        counts: &[i32],
        mode: Mode,
        direction: Direction,
        [x, u, v]: [Vector; 3],
    ) -> Result<()> {
        let apply = self.basis.apply_at_points(counts, mode, direction)?;
        // With no points at all, the inputs are not read, and may never have been given values.
        let input_length = if apply.x_length > 0 { apply.input_length } else { 0 };
        let inputs = [("coordinate", x, apply.x_length), ("input", u, input_length)];
        check_vectors(if mode == Mode::Weight { &[] } else { &inputs }, v, apply.output_length, direction)?;
        if apply.output_length == 0 {
            return Ok(());
        }

        let memory = self.engine.resource.memory();
        self.basis.jit().device().while_current(&mut || {
            if mode == Mode::Weight {
                report::note_served(List::Bases, true);
                return v.fill(1.0);
            }
            let prepare = || report::set_up_if_first(|| apply.prepare().map(drop));
            if let Some(stock) = self.stock_unless((mode, direction, true), prepare)? {
                let basis = self.basis.definition();
                ensure!(
                    !(direction.is_transpose() && basis.dim == 1 && basis.num_comp > 1),
                    Backend,
                    "our kernel could not be built, and libCEED's own gets 1D transposes of several components wrong"
                );
                return stock.run(|basis| basis.apply_at_points(counts, mode, direction, [x, u, v]));
            }
            let [x, input] = [x, u].map(|vector| (apply.x_length > 0).then_some(vector));
            let x = x.map(|x| x.array(Access::Read, memory)).transpose()?;
            let input = input.map(|u| u.array(Access::Read, memory)).transpose()?;
            let output = v.array(output_access(direction), memory)?;
            let [x, input] = [&x, &input].map(|array| array.as_ref().map_or(0, |array| array.address()));
            let arrays = [(x, apply.x_length), (input, input_length), (output.address(), apply.output_length)];
            // SAFETY: the arrays are on the device and long enough, and the output is no other's vector.
            unsafe {
                let launch = || apply.launch(x, input, output.address());
                self.serve((mode, direction), (counts.len(), Some(counts)), arrays, launch)
            }
        })
    }

    /// Runs a launch of ours, with any check that is due.
    ///
    /// # Safety
    /// The device must be current. The coordinates, the input and the output must be on it, with those lengths.
    #[inline(always)]
    unsafe fn serve(
        &self,
        (mode, direction): (Mode, Direction),
        (num_elem, counts): (usize, Option<&[i32]>),
        [x, input, output]: [(Address, usize); 3],
        launch: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        report::note_served(List::Bases, true);
        let Some(checks) = &self.checks else { return launch() };
        let (handle, basis, resource) = (self.handle, self.basis.definition(), self.engine.resource);
        let apply = BasisApply { handle, basis, resource, mode, direction, num_elem, counts, x, input, output };
        // SAFETY: the contract is the same.
        unsafe { checks.around(&apply, launch) }
    }
}

fn output_access(direction: Direction) -> Access {
    if direction.adds() { Access::Update } else { Access::Write }
}

/// Each input comes with its role and the length that it needs. Longer vectors are fine: operators reuse theirs.
///
/// libCEED would refuse some of these itself, but its handler would then run while we hold other vectors.
fn check_vectors(
    inputs: &[(&str, Vector, usize)],
    output: Vector,
    output_length: usize,
    direction: Direction,
) -> Result<()> {
    for &(role, vector, needed) in inputs {
        check_vector(role, vector, needed, true)?;
    }
    check_vector("output", output, output_length, direction.adds())?;
    for (role, vector, _) in inputs {
        ensure!(vector.raw() != output.raw(), Access, "the {role} and the output are the same vector");
    }
    Ok(())
}

#[inline(always)]
fn check_vector(role: &str, vector: Vector, needed: usize, is_read: bool) -> Result<()> {
    ensure!(vector.is_given(), Incompatible, "there is no {role} vector");
    let length = vector.length()?;
    ensure!(length >= needed, Dimension, "the {role} vector is too short: it has {length} values, and needs {needed}");
    ensure!(!vector.is_locked()?, Access, "the {role} vector is locked: access to its array has not been restored");
    ensure!(!is_read || needed == 0 || vector.has_values()?, Incomplete, "the {role} vector has no valid data to read");
    Ok(())
}
