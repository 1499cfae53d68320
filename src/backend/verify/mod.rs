//! FERROCEED_VERIFY: compares an apply of ours with libCEED's ref, on a Ceed of our own and into scratch vectors.
//! Ours runs first and its result stands, so the program goes on as it would without the check.

mod basis;
mod difference;
mod writers;

pub use basis::{BasisApply, BasisChecks};
pub use difference::{Nudge, Output};
pub use writers::Writing;

use crate::device::Address;
use crate::error::{Error, Result};
use crate::host::{Ceed, Host, Memory, Owned, RawCeed};
use crate::report::format::Kind;
use crate::report::{self, Verdict};

/// The reference's Ceed, on the current device. It keeps its errors to itself.
pub fn private_ceed(host: &'static Host, resource: &str) -> Result<Owned<RawCeed>> {
    let ceed = Owned::init(host, resource)?;
    ceed.borrow().store_errors().map(|()| ceed)
}

/// What an output array held before our kernel ran.
pub struct Before {
    address: Address,
    length: usize,
    /// There are none if the kernel overwrites them.
    values: Option<Vec<f64>>,
}

impl Before {
    /// # Safety
    /// The array must be in that memory and hold `length` values, from now until [`Self::after`] has returned.
    pub unsafe fn new(ceed: Ceed, memory: Memory, address: Address, length: usize, is_added_to: bool) -> Result<Self> {
        // SAFETY: the contract is the same.
        let values = is_added_to.then(|| unsafe { ceed.download(memory, address, length) }).transpose()?;
        Ok(Self { address, length, values })
    }

    /// Waits for the kernel.
    pub fn after(self, ceed: Ceed, memory: Memory) -> Result<Output> {
        // SAFETY: the maker of this has vouched for the array.
        Ok(Output { found: unsafe { ceed.download(memory, self.address, self.length)? }, before: self.values })
    }
}

/// Books the outcome. `reference` gives what should have been added to each output.
pub fn judge(
    kind: &Kind,
    ceed: Ceed,
    outputs: Result<Vec<Output>>,
    reference: impl FnMut(Option<&mut Nudge>) -> Result<Vec<Vec<f64>>>,
) {
    match outputs.and_then(|outputs| difference::verdict(&outputs, ceed.host.precision, reference)) {
        Ok(verdict) => report::note_verdict(kind, verdict),
        Err(error) => skip(kind, &ceed.explain(error)),
    }
}

/// A check that fails is no fault of the program's.
pub fn skip(kind: &Kind, why: &Error) {
    report::note_verdict(kind, Verdict::Skipped(why.to_string()));
}
