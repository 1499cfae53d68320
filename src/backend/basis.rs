//! The private data of a basis of ours.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Resource;
use super::engine::Engine;
use super::gen_mirror::GenMirror;
use super::stock_basis::StockBasis;
use super::verify::BasisChecks;
use crate::basis;
use crate::element::{Definition, Direction, Mode, Space};
use crate::error::{Error, Result, ensure};
use crate::host::{self, Ceed, GenBackend, Owned, RawBasis, RawCeed};
use crate::log;
use crate::process::{Global, Once};

/// A kernel of a basis: its mode, its direction, and whether it is for arbitrary points.
type Kernel = (Mode, Direction, bool);

/// The handles of our live bases. Nothing in a handle tells whose it is.
static OURS: Global<BTreeSet<usize>> = Global::new(BTreeSet::new());

#[repr(C)]
pub struct BasisData {
    /// First, where gen looks for it.
    _gen_mirror: GenMirror,
    pub(super) basis: basis::Basis,
    pub(super) engine: Arc<Engine>,
    stock: Once<StockBasis>,
    /// The kernels that could not be built, whose work that does.
    unbuilt: Mutex<Vec<Kernel>>,
    pub(super) checks: Option<Box<BasisChecks>>,
    pub(super) handle: host::Basis<'static>,
    ceed: Ceed<'static>,
    _outermost: Option<Owned<RawCeed>>,
}

impl BasisData {
    /// Whether the basis has this data.
    pub fn is_ours(raw: RawBasis) -> bool {
        OURS.lock().contains(&(raw.0 as usize))
    }

    /// Hands this to its basis, as a box that the basis's `Destroy` must drop.
    pub fn attach(self) -> Result<()> {
        let handle = self.handle;
        // SAFETY: the basis is the one that this was made for.
        unsafe { handle.set_data(Box::into_raw(Box::new(self)).cast())? };
        OURS.lock().insert(handle.raw().0 as usize);
        Ok(())
    }

    /// Any backend's basis. Ours remember an array that was given as null, which libCEED's own copy hides.
    pub(super) fn definition_of(basis: host::Basis) -> Result<Definition> {
        if !Self::is_ours(basis.raw()) {
            return basis.definition();
        }
        // SAFETY: `attach` stored this type, and the basis is live.
        Ok(unsafe { &*basis.data()?.cast::<Self>() }.basis.definition().clone())
    }

    /// The basis's own Ceed, which hears of its errors.
    pub fn ceed(&self) -> Ceed<'_> {
        self.ceed
    }

    /// # Safety
    /// The result must be dropped no later than the basis is. `ceed` must be the basis's own, which it keeps alive.
    pub unsafe fn new(ceed: Ceed, engine: &Arc<Engine>, handle: host::Basis, definition: Definition) -> Result<Self> {
        // SAFETY: the caller vouches for both.
        let (ceed, handle) =
            unsafe { (Ceed::from_raw(ceed.host, ceed.raw()), host::Basis::from_raw(ceed.host, handle.raw())) };
        if let Resource::Gpu(vendor, _) = engine.resource {
            let space = definition.space;
            ensure!(
                matches!(space, Space::Tensor | Space::H1) || ceed.host.has_apply_add(),
                Unsupported,
                "the GPU operators of libCEED 0.12 silently skip div and curl fields, so {space} bases need a newer libCEED"
            );
            let gen_prefix = vendor.prefix("gen");
            if ceed.host.gen_backend == GenBackend::ChecksResource
                && !engine.table.shields_gen(vendor)
                && ceed.top()?.borrow().resource()? == gen_prefix
            {
                log::warn(&format!(
                    "{gen_prefix} now uses our bases, and falls back to slower operators wherever we do not fuse them; to avoid that, preload ferroceed into a libCEED linked without -Bsymbolic-functions"
                ));
            }
        }
        let basis = basis::Basis::new(definition, engine.jit.clone());
        Ok(Self {
            _gen_mirror: GenMirror::new(engine.resource, handle, &basis)?,
            basis,
            engine: engine.clone(),
            stock: Once::new(),
            unbuilt: Mutex::default(),
            checks: BasisChecks::if_wanted(),
            handle,
            ceed,
            _outermost: engine.hold_outermost()?,
        })
    }

    /// The stock basis to use, if `prepare` cannot build this kernel now or could not before.
    pub(super) fn stock_unless(
        &self,
        kernel: Kernel,
        prepare: impl FnOnce() -> Result<()>,
    ) -> Result<Option<&StockBasis>> {
        if let Some(stock) = self.stock.get().filter(|_| self.unbuilt.lock().contains(&kernel)) {
            return Ok(Some(stock));
        }
        let (why, prefix) = match prepare() {
            Err(Error::Compile(why)) => match StockBasis::prefix(&self.engine) {
                Some(prefix) => (why, prefix),
                None => return Err(Error::Compile(why)),
            },
            outcome => return outcome.map(|()| None),
        };
        log::warn(&format!("libCEED's own {prefix} takes over a basis: {why}"));
        self.unbuilt.lock().push(kernel);
        self.stock
            .get_or_try_init(|| StockBasis::new(&prefix, &self.engine, self.handle, self.basis.definition()))
            .map(Some)
    }
}

impl Drop for BasisData {
    fn drop(&mut self) {
        OURS.lock().remove(&(self.handle.raw().0 as usize));
    }
}
