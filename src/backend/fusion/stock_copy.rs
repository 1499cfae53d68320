//! Checks a fused operator against a copy of it on a private ref Ceed. A stock apply of the program's own operator
//! would leave state behind, and gen is no oracle.
//!
//! Each field of the copy has a passive vector of its own. Stock has faults where fields share one.

use std::collections::BTreeMap;

use super::Fuser;
use super::describe::{Setting, Wiring};
use crate::backend::verify::{self, Before, Nudge, Writing};
use crate::backend::{Resource, kinds};
use crate::error::{Result, ensure, try_filled};
use crate::host::{
    Ceed, Counted, Field, Memory, Muted, Operator, Owned, RawBasis, RawCeed, RawQFunction, RawVector, SavedContext,
};
use crate::operator::Array;
use crate::report::{self, format::Kind};

/// The checks that are left of one operator.
pub struct Checks {
    left: u64,
    /// Kept from one to the next, since stock compiles it.
    copy: Option<StockCopy>,
}

struct StockCopy {
    qfunction: Owned<RawQFunction>,
    /// By the address of the original.
    bases: BTreeMap<usize, Owned<RawBasis>>,
    ceed: Owned<RawCeed>,
}

/// An apply that is about to be launched.
pub struct Apply<'a> {
    pub fuser: &'a Fuser,
    pub operator: Operator<'a>,
    pub setting: &'a Setting,
    pub wiring: &'a Wiring<'a>,
    pub arrays: &'a [Array],
    pub adds: bool,
}

impl Checks {
    pub fn if_wanted() -> Option<Box<Self>> {
        let left = report::verified_applies();
        (left > 0).then(|| Box::new(Self { left, copy: None }))
    }

    /// Runs `launch`, and checks what it gave if this is one of the first applies.
    ///
    /// # Safety
    /// The device must be current, and the arrays on it and apart. The context must not be borrowed.
    #[cold]
    pub unsafe fn around(&mut self, apply: &Apply, launch: impl FnOnce() -> Result<()>) -> Result<()> {
        let (outputs, size) = (&apply.arrays[apply.wiring.first_output..], apply.operator.host.precision.bytes());
        let writing = Writing::new(
            outputs.iter().map(|array| array.address..array.address + (array.length * size) as u64).collect(),
        );
        if self.left == 0 {
            return launch();
        }
        self.left -= 1;
        // SAFETY: the contract is the same.
        let begun = report::set_aside(|| unsafe { apply.begin(self.copy.take()) });
        launch()?;
        report::set_aside(|| {
            let kind = apply.kind();
            let finished = begun.and_then(|(mut copy, mut context, before)| {
                let (_muted, ceed, memory) = (apply.mute()?, copy.ceed.borrow().keep()?, apply.fuser.memory());
                let outputs = before.into_iter().map(|before| before.after(ceed.borrow(), memory)).collect();
                ensure!(writing.is_alone(), Unsupported, "another thread added to its output meanwhile");
                drop(writing);
                // SAFETY: the caller vouches for the arrays.
                verify::judge(&kind, ceed.borrow(), outputs, |nudge| unsafe { copy.apply(apply, &mut context, nudge) });
                Ok(copy)
            });
            self.copy = finished.inspect_err(|why| verify::skip(&kind, why)).ok().filter(|_| self.left > 0);
        });
        Ok(())
    }
}

impl Apply<'_> {
    fn kind(&self) -> Kind {
        kinds::of_operator(self.operator, self.setting.is_at_points).unwrap_or_default().kind
    }

    /// The copy uses the program's restrictions, which tell their own Ceeds of errors.
    fn mute(&self) -> Result<Vec<Muted>> {
        let restrictions = self.setting.fields.iter().map(|field| field.restriction.borrow());
        let ceeds = restrictions.filter(|restriction| restriction.is_given()).map(|restriction| restriction.ceed());
        ceeds
            .chain([self.setting.qfunction.borrow().ceed()])
            .filter_map(|ceed| ceed.and_then(Muted::new).transpose())
            .collect()
    }

    /// Saves what our kernel is about to change.
    unsafe fn begin(&self, copy: Option<StockCopy>) -> Result<(StockCopy, SavedContext, Vec<Before>)> {
        let (_muted, memory) = (self.mute()?, self.fuser.memory());
        let copy = copy.map_or_else(|| StockCopy::new(self), Ok)?;
        let ceed = copy.ceed.borrow();
        let save = || {
            let outputs = self.arrays[self.wiring.first_output..].iter();
            // SAFETY: the caller vouches for the arrays.
            let before =
                outputs.map(|array| unsafe { Before::new(ceed, memory, array.address, array.length, self.adds) });
            Ok((SavedContext::of(self.setting.qfunction.borrow(), memory, ceed)?, before.collect::<Result<_>>()?))
        };
        let (context, before) = save().map_err(|error| ceed.explain(error))?;
        Ok((copy, context, before))
    }
}

impl StockCopy {
    fn new(apply: &Apply) -> Result<Self> {
        let (original, vendor) = (apply.setting.qfunction.borrow(), apply.fuser.vendor);
        if vendor.is_some() && apply.setting.is_at_points {
            for basis in apply.setting.fields[apply.setting.first_output..].iter().map(|field| field.basis.borrow()) {
                let is_faulty = basis.is_given() && basis.sizes().map(|sizes| sizes.dim == 1 && sizes.num_comp > 1)?;
                ensure!(!is_faulty, Unsupported, "libCEED's own gets 1D transposes of several components wrong");
            }
        }
        let resource = vendor.map_or_else(|| Resource::Emulator.reference(), |vendor| vendor.prefix("ref"));
        let owned = verify::private_ceed(original.host, &resource)?;
        let ceed = owned.borrow();
        let copied = ceed.compile_as(original.ceed()?.borrow()).and_then(|()| original.copy_to(ceed, vendor.is_some()));
        Ok(Self { qfunction: copied.map_err(|error| ceed.explain(error))?, bases: BTreeMap::new(), ceed: owned })
    }

    /// What stock adds to each output.
    ///
    /// # Safety
    /// The arrays of `apply` must be on the current device.
    unsafe fn apply(
        &mut self,
        apply: &Apply,
        context: &mut SavedContext,
        mut nudge: Option<&mut Nudge>,
    ) -> Result<Vec<Vec<f64>>> {
        let (Apply { setting, wiring, arrays, .. }, ceed) = (apply, self.ceed.borrow());
        let (mut nudged, first_output) = (BTreeMap::new(), setting.first_output);
        let bases = if nudge.is_some() { &mut nudged } else { &mut self.bases };
        let mut vectors = Vec::new();
        for (index, (field, &(_, address, place))) in setting.fields.iter().zip(&wiring.wires).enumerate() {
            let basis = field.basis.borrow();
            if basis.is_given() && !bases.contains_key(&address) {
                let definition = basis.definition()?;
                let definition = if let Some(nudge) = &mut nudge { nudge.basis(definition)? } else { definition };
                bases.insert(address, basis.copy_to(ceed, &definition)?);
            }
            let input = place.filter(|_| index < first_output).map(|place| arrays[place]);
            // SAFETY: the caller vouches for the array, and the vector goes before this returns.
            vectors.push(unsafe { vector_for(field, input, apply.fuser.memory(), ceed)? });
        }

        let points = setting.is_at_points.then(|| first_output - 1);
        let _context = context.give_to(self.qfunction.borrow(), ceed)?;
        let at = |index: usize| (setting.fields[index].restriction.borrow(), vectors[index].borrow());
        let operator = ceed.operator(self.qfunction.borrow(), points.map(at))?;
        for (number, index) in (0..vectors.len()).filter(|&index| Some(index) != points).enumerate() {
            let ((restriction, vector), own) = (at(index), setting.fields[index].basis.borrow());
            let basis = bases.get(&own.raw().address()).map_or(own, Owned::borrow);
            operator.borrow().set_field(number, restriction, basis, vector)?;
        }
        operator.borrow().apply_add()?;

        let outputs = arrays[wiring.first_output..].iter().map(|array| try_filled(array.length, 0.0));
        let mut sums = outputs.collect::<Result<Vec<_>>>()?;
        for (vector, (_, _, place)) in vectors.iter().zip(&wiring.wires).skip(first_output) {
            let Some(place) = place else { continue };
            let terms = vector.borrow().values()?;
            sums[place - wiring.first_output].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        Ok(sums)
    }
}

/// A view of an input, or zeros for an output, of just the length that the restriction has.
unsafe fn vector_for(field: &Field, input: Option<Array>, memory: Memory, ceed: Ceed) -> Result<Owned<RawVector>> {
    let restriction = field.restriction.borrow();
    if !restriction.is_given() {
        // The CPU's ref crashes on two fields of weights if both have `CEED_VECTOR_NONE`. It never reads theirs.
        return if memory == Memory::Host { ceed.zeros(1) } else { field.vector.borrow().keep() };
    }
    let length = restriction.sizes()?.length;
    match input.filter(|array| array.length >= length) {
        // SAFETY: the caller vouches for the array.
        Some(array) => unsafe { ceed.view(memory, array.address, length) },
        None => ceed.zeros(length),
    }
}
