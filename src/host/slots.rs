//! Where an object keeps each callback. libCEED has a setter for them and no getter, and we must keep
//! stock's. The setter writes one word and reads none, so a blank buffer shows where that word lies.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;

use super::api::{RawCeed, RawOperator, RawQFunction, RawRestriction};
use super::{Borrowed, Ceed, Counted, check};
use crate::error::{Result, ensure};

/// A callback's address, or zero.
pub type Callback = usize;

/// One callback's place in every object of a kind.
#[derive(Clone, Copy)]
pub struct Slot<Raw>(usize, PhantomData<fn(Raw)>);

impl<Raw: Counted> Borrowed<'_, Raw> {
    fn word(self, slot: Slot<Raw>) -> *mut Callback {
        (self.raw().address() as *mut Callback).wrapping_add(slot.0)
    }

    pub fn callback(self, slot: Slot<Raw>) -> Callback {
        // SAFETY: the object is live, and libCEED's own setter writes this word.
        unsafe { self.word(slot).read() }
    }

    /// Gives the one that was there.
    ///
    /// # Safety
    /// `callback` must have the type that libCEED expects there, or be zero where libCEED checks for that.
    pub unsafe fn replace_callback(self, slot: Slot<Raw>, callback: Callback) -> Callback {
        // SAFETY: as for `callback`.
        unsafe { self.word(slot).replace(callback) }
    }
}

/// The callbacks that fusing reads or replaces.
pub struct Slots {
    pub destroy_ceed: Slot<RawCeed>,
    pub create_qfunction: Slot<RawCeed>,
    pub create_operator: Slot<RawCeed>,
    pub create_operator_at_points: Option<Slot<RawCeed>>,
    pub create_composite: Slot<RawCeed>,
    pub apply: Slot<RawOperator>,
    pub apply_add: Slot<RawOperator>,
    pub apply_add_composite: Slot<RawOperator>,
    pub assemble: Slot<RawOperator>,
    pub update_assembly: Slot<RawOperator>,
    pub destroy_operator: Slot<RawOperator>,
    /// With orientations, without their signs, and without them.
    pub restrict: [Slot<RawRestriction>; 3],
    pub destroy_restriction: Slot<RawRestriction>,
    /// For CUDA and for HIP.
    pub set_kernel: [Slot<RawQFunction>; 2],
    pub destroy_qfunction: Slot<RawQFunction>,
}

impl Slots {
    /// `ceed` must store its errors, since an unknown name is one.
    pub(super) fn probe(ceed: Ceed, has_points: bool) -> Result<Self> {
        let (of_ceed, of_operator) = (|name| probe(ceed, c"Ceed", name), |name| probe(ceed, c"Operator", name));
        let of_restriction = |name| probe(ceed, c"ElemRestriction", name);
        let of_qfunction = |name| probe(ceed, c"QFunction", name);
        Ok(Self {
            destroy_ceed: of_ceed(c"Destroy")?,
            create_qfunction: of_ceed(c"QFunctionCreate")?,
            create_operator: of_ceed(c"OperatorCreate")?,
            create_operator_at_points: has_points.then(|| of_ceed(c"OperatorCreateAtPoints")).transpose()?,
            create_composite: of_ceed(c"CompositeOperatorCreate")?,
            apply: of_operator(c"Apply")?,
            apply_add: of_operator(c"ApplyAdd")?,
            apply_add_composite: of_operator(c"ApplyAddComposite")?,
            assemble: of_operator(c"LinearAssembleQFunction")?,
            update_assembly: of_operator(c"LinearAssembleQFunctionUpdate")?,
            destroy_operator: of_operator(c"Destroy")?,
            restrict: [
                of_restriction(c"Apply")?,
                of_restriction(c"ApplyUnsigned")?,
                of_restriction(c"ApplyUnoriented")?,
            ],
            destroy_restriction: of_restriction(c"Destroy")?,
            set_kernel: [of_qfunction(c"SetCUDAUserFunction")?, of_qfunction(c"SetHIPUserFunction")?],
            destroy_qfunction: of_qfunction(c"Destroy")?,
        })
    }
}

pub(super) fn probe<Raw>(ceed: Ceed, kind: &CStr, name: &CStr) -> Result<Slot<Raw>> {
    extern "C" fn marker() {}
    // The largest object has under 200 words.
    let (mut words, marker) = (vec![0usize; 8192], marker as *const c_void);
    // SAFETY: the setter takes the buffer for an object, and only writes to it.
    check(unsafe {
        (ceed.host.set_callback)(ceed.raw(), kind.as_ptr(), words.as_mut_ptr().cast(), name.as_ptr(), marker)
    })?;
    let index = words.iter().position(|&word| word != 0).unwrap_or(0);
    let is_clear = words[index] == marker as usize && words[index + 1..].iter().all(|&word| word == 0);
    ensure!(is_clear, Unsupported, "this libCEED does not keep the callback {name:?} of {kind:?} as we expect");
    Ok(Slot(index, PhantomData))
}
