//! What we work out for a restriction is kept beside it, for all its operators, present and future.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Arc;

use super::Fuser;
use crate::error::{Error, Result, fusable};
use crate::host::{self, Callback, Counted, Owned, RawRestriction, RestrictionKind, RestrictionSizes};
use crate::operator::{Extent, Orientation, Placement, Restriction};
use crate::process::{Global, uncancelled};

struct Entry {
    restriction: Arc<Restriction>,
    /// Stock's, where ours has taken its place. Otherwise the entry goes with its last operator.
    stock_destroy: Option<Callback>,
}

static KNOWN: Global<BTreeMap<usize, Entry>> = Global::new(BTreeMap::new());

/// An operator's hold on a restriction. It must outlive every other copy of `restriction`.
pub(super) struct Lease {
    pub restriction: Arc<Restriction>,
    handle: Owned<RawRestriction>,
}

impl Lease {
    pub fn new(fuser: &Fuser, handle: host::Restriction) -> Result<Self> {
        let (key, owned) = (handle.raw().address(), handle.keep()?);
        if let Some(entry) = KNOWN.lock().get(&key) {
            return Ok(Self { restriction: entry.restriction.clone(), handle: owned });
        }
        let restriction = Arc::new(read(fuser, handle)?);
        // libCEED never calls a copy's `Destroy`, and where a backend has one callback for all three ways, any may be a copy.
        let (is_original, slot) = (handle.copy_marks()? == [false; 2], handle.host.slots()?.destroy_restriction);
        // SAFETY: the callback has `Destroy`'s type.
        let stock_destroy =
            is_original.then(|| unsafe { handle.replace_callback(slot, destroy as *const () as Callback) });
        KNOWN.lock().insert(key, Entry { restriction: restriction.clone(), stock_destroy });
        Ok(Self { restriction, handle: owned })
    }

    pub fn is_of(&self, handle: host::Restriction) -> bool {
        self.handle.borrow().raw() == handle.raw()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (key, mut known) = (self.handle.borrow().raw().address(), KNOWN.lock());
        if Arc::strong_count(&self.restriction) == 2
            && known.get(&key).is_some_and(|entry| entry.stock_destroy.is_none())
        {
            known.remove(&key);
        }
    }
}

unsafe extern "C-unwind" fn destroy(raw: RawRestriction) -> c_int {
    type Destroy = Option<unsafe extern "C-unwind" fn(RawRestriction) -> c_int>;
    let entry = KNOWN.lock().remove(&raw.address());
    let stock = entry.as_ref().and_then(|entry| entry.stock_destroy).unwrap_or(0);
    let _ = uncancelled(|| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(entry))));
    // SAFETY: this is what libCEED would have called, if anything.
    unsafe { std::mem::transmute::<Callback, Destroy>(stock).map_or(0, |destroy| destroy(raw)) }
}

fn read(fuser: &Fuser, handle: host::Restriction) -> Result<Restriction> {
    const RECREATE: &str = "create it with this Ceed, and with strides that are not negative";
    let (kind, memory, device) = (handle.kind()?, fuser.memory(), fuser.jit.device());
    let RestrictionSizes { num_elem, size, num_comp, comp_stride, block_size, length } = handle.sizes()?;
    fusable!(block_size == 1 && num_comp > 0, RECREATE, "a restriction is blocked, or has no components");
    let extent = Extent { num_elem, size, num_comp, length };
    let stride = |stride: i32| {
        usize::try_from(stride)
            .map_err(|_| Error::Declined { why: format!("a restriction has the stride {stride}"), remedy: RECREATE })
    };
    let present = |address| {
        fusable!(address != 0 || num_elem * size == 0, RECREATE, "a restriction lacks one of its arrays");
        Ok(address)
    };
    let placement = match kind {
        RestrictionKind::Points => {
            // SAFETY: the list is the restriction's own, and every operator that uses it holds that.
            return unsafe { Restriction::at_points(extent, present(handle.offsets(memory)?)?, device) };
        }
        RestrictionKind::Strided => {
            let [node, comp, elem] = handle.strides()?;
            Placement::Strided([stride(node)?, stride(if num_comp > 1 { comp } else { 1 })?, stride(elem)?])
        }
        _ => Placement::Offsets(present(handle.offsets(memory)?)?, stride(if num_comp > 1 { comp_stride } else { 1 })?),
    };
    let orientations = || present(handle.orientations(memory)?);
    let orientation = match (kind, handle.copy_marks()?) {
        (RestrictionKind::Standard | RestrictionKind::Strided, _) => Orientation::None,
        (_, [true, true]) => {
            return Err(Error::Unsupported("this libCEED does not show whether a restriction is a copy".into()));
        }
        (RestrictionKind::Oriented, [false, false]) => Orientation::Signs(orientations()?),
        (RestrictionKind::CurlOriented, [false, false]) => Orientation::Tridiagonal(orientations()?),
        (RestrictionKind::CurlOriented, [true, false]) => Orientation::UnsignedTridiagonal(orientations()?),
        _ => Orientation::None,
    };
    // SAFETY: as above.
    unsafe { Restriction::new(extent, placement, orientation, device) }
}
