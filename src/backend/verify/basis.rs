//! Checks a basis against the CPU's ref, one component of one element at a time. There the layouts agree, nothing
//! has to compile, and the faults of stock's GPU kernels at points play no part.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Before, Nudge, judge, private_ceed, skip};
use crate::backend::{Resource, kinds};
use crate::device::Address;
use crate::element::{Definition, Direction, Mode};
use crate::error::{Result, try_filled};
use crate::host::{Basis, Ceed, Memory, Owned, RawCeed};
use crate::report;

/// How often each kernel of a basis has run, while any is to be checked.
pub struct BasisChecks {
    most: u64,
    applies: [[[AtomicU64; 2]; Direction::ALL.len()]; Mode::ALL.len()],
}

/// An apply that is about to be launched, with its arrays and their lengths.
pub struct BasisApply<'a> {
    pub handle: Basis<'a>,
    pub basis: &'a Definition,
    pub resource: Resource,
    pub mode: Mode,
    pub direction: Direction,
    pub num_elem: usize,
    /// The points in each element, if they are arbitrary.
    pub counts: Option<&'a [i32]>,
    pub x: (Address, usize),
    pub input: (Address, usize),
    pub output: (Address, usize),
}

impl BasisChecks {
    pub fn if_wanted() -> Option<Box<Self>> {
        let most = report::verified_applies();
        (most > 0).then(|| Box::new(Self { most, applies: Default::default() }))
    }

    /// Runs `launch`, and checks what it gave if this is one of its kernel's first applies.
    ///
    /// # Safety
    /// The device must be current, and the arrays on it.
    #[cold]
    pub unsafe fn around(&self, apply: &BasisApply, launch: impl FnOnce() -> Result<()>) -> Result<()> {
        let BasisApply { mode, direction, resource, .. } = *apply;
        let applies = &self.applies[mode as usize][direction as usize][usize::from(apply.counts.is_some())];
        // Stock's CPU bases have no plain copy.
        if mode == Mode::None || applies.fetch_add(1, Relaxed) >= self.most {
            return launch();
        }
        let (kind, memory) =
            (kinds::of_basis(apply.basis, mode, direction, apply.counts.is_some()).kind, resource.memory());
        let begun = report::set_aside(|| {
            let (owned, (address, length)) = (private_ceed(apply.handle.host, &resource.reference())?, apply.output);
            // SAFETY: the caller vouches for the array.
            let before = unsafe { Before::new(owned.borrow(), memory, address, length, direction.adds()) };
            Ok((before.map_err(|error| owned.borrow().explain(error))?, owned))
        });
        launch()?;
        // SAFETY: the caller vouches for the arrays.
        let check = |(before, reader)| unsafe { apply.check(&kind, before, reader, memory) };
        report::set_aside(|| begun.and_then(check).unwrap_or_else(|why| skip(&kind, &why)));
        Ok(())
    }
}

impl BasisApply<'_> {
    /// `reader` brings the arrays to the host.
    unsafe fn check(
        &self,
        kind: &report::format::Kind,
        before: Before,
        reader: Owned<RawCeed>,
        memory: Memory,
    ) -> Result<()> {
        let (reader, cpu) = (reader.borrow(), private_ceed(self.handle.host, &Resource::Emulator.reference())?);
        let explained = |error| reader.explain(error);
        // SAFETY: the caller vouches for the arrays.
        let download = |(address, length)| unsafe { reader.download(memory, address, length) }.map_err(explained);
        let (x, input) = (download(self.x)?, download(self.input)?);
        let output = before.after(reader, memory).map_err(explained)?;
        judge(kind, cpu.borrow(), Ok(vec![output]), |nudge| {
            Ok(vec![self.reference(cpu.borrow(), &x, &input, nudge)?])
        });
        Ok(())
    }

    fn reference(&self, cpu: Ceed, x: &[f64], input: &[f64], nudge: Option<&mut Nudge>) -> Result<Vec<f64>> {
        let Self { mode, num_elem, .. } = *self;
        let scalar = Definition { num_comp: 1, ..self.basis.clone() };
        let scalar = if let Some(nudge) = nudge { nudge.basis(scalar)? } else { scalar };
        let (stock, nodes, parts) = (self.handle.copy_to(cpu, &scalar)?, scalar.num_nodes(), scalar.parts(mode));
        let items = num_elem * if mode == Mode::Weight { 1 } else { self.basis.num_comp };
        let is_transpose = self.direction.is_transpose();
        let direction = if is_transpose { Direction::Transpose } else { Direction::Forward };
        let slots = self.counts.map_or(scalar.num_points(), |_| x.len() / (scalar.dim * num_elem));
        let is_interlaced = self.counts.is_some() && !cpu.host.has_apply_add();

        // Our kernels also fill the padding of points, which means nothing.
        let mut expected = try_filled(self.output.1, if is_transpose { 0.0 } else { f64::NAN })?;
        for item in 0..items {
            let elem = item % num_elem;
            let count = self.counts.map_or(slots, |counts| counts[elem] as usize);
            if count == 0 {
                continue;
            }
            // From a place in stock's arrays for one item to that in ours for all.
            let in_batch = |index: usize, parts: usize, item: usize, items: usize| {
                let (part, point) =
                    if is_interlaced { (index % parts, index / parts) } else { (index / count, index % count) };
                (part * items + item) * slots + point
            };
            let (of_node, of_point) = (|node| item * nodes + node, |index| in_batch(index, parts, item, items));
            let (from, to) =
                direction.order::<(usize, &dyn Fn(usize) -> usize)>((nodes, &of_node), (count * parts, &of_point));
            let (u, v) = (cpu.zeros(from.0)?, cpu.zeros(to.0)?);
            if mode != Mode::Weight {
                u.borrow().write(|index| input[from.1(index)])?;
            }
            if self.counts.is_some() {
                let points = cpu.zeros(count * scalar.dim)?;
                points.borrow().write(|index| x[in_batch(index, scalar.dim, elem, num_elem)])?;
                stock.borrow().apply_in_element(count as i32, mode, direction, [&points, &u, &v].map(Owned::borrow))?;
            } else {
                stock.borrow().apply(1, mode, direction, u.borrow(), v.borrow())?;
            }
            for (index, value) in v.borrow().values()?.into_iter().enumerate() {
                expected[to.1(index)] = value;
            }
        }
        Ok(expected)
    }
}
