//! The private data of a basis of ours.

use std::sync::Arc;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::ceed::Engine;
use super::gen_mirror::GenMirror;
use super::stock::Twin;
use super::{Resource, registry};
use crate::basis::{self, Definition, Direction, Mode, Space};
use crate::error::{Error, Result, ensure};
use crate::host::{self, Ceed, GenBackend, OwnedCeed};
use crate::log;

/// A kernel of a basis: its mode, its direction, and whether it is for arbitrary points.
type Kernel = (Mode, Direction, bool);

#[repr(C)]
pub struct BasisData {
    /// First, where gen looks for it.
    _gen_mirror: GenMirror,
    pub(super) basis: basis::Basis,
    pub(super) engine: Arc<Engine>,
    twin: OnceCell<Twin>,
    /// The kernels that could not be built, whose work the twin does.
    unbuilt: Mutex<Vec<Kernel>>,
    handle: host::Basis,
    /// The basis's own Ceed, which hears of its errors.
    pub ceed: Ceed,
    _outermost: Option<OwnedCeed>,
}

impl BasisData {
    pub fn new(ceed: Ceed, engine: &Arc<Engine>, handle: host::Basis, definition: Definition) -> Result<Self> {
        if let Resource::Gpu(vendor, _) = engine.resource {
            let space = definition.space;
            ensure!(
                matches!(space, Space::Tensor | Space::H1) || ceed.host.has_apply_add(),
                Unsupported,
                "the GPU operators of libCEED 0.12 silently skip div and curl fields, so {space} bases need a newer libCEED"
            );
            let gen_prefix = vendor.prefix("gen");
            if ceed.host.gen_backend == GenBackend::ChecksResource
                && registry::gen_init(vendor).is_none()
                && ceed.top()?.resource()? == gen_prefix
            {
                log::warn(&format!(
                    "{gen_prefix} now uses our bases and falls back to slower operators; to avoid that, preload ferroceed into a libCEED linked without -Bsymbolic-functions"
                ));
            }
        }
        let basis = basis::Basis::new(definition, engine.jit.clone());
        Ok(Self {
            _gen_mirror: GenMirror::new(engine.resource, handle, &basis)?,
            basis,
            engine: engine.clone(),
            twin: OnceCell::new(),
            unbuilt: Mutex::default(),
            handle,
            ceed,
            _outermost: engine.hold_outermost()?,
        })
    }

    /// The stock basis to use, if `prepare` cannot build this kernel now or could not before.
    pub(super) fn twin_unless(&self, kernel: Kernel, prepare: impl FnOnce() -> Result<()>) -> Result<Option<&Twin>> {
        if let Some(twin) = self.twin.get().filter(|_| self.unbuilt.lock().contains(&kernel)) {
            return Ok(Some(twin));
        }
        let (why, prefix) = match prepare() {
            Err(Error::Compile(why)) => match Twin::prefix(&self.engine) {
                Some(prefix) => (why, prefix),
                None => return Err(Error::Compile(why)),
            },
            outcome => return outcome.map(|()| None),
        };
        log::warn(&format!("libCEED's own {prefix} takes over a basis: {why}"));
        self.unbuilt.lock().push(kernel);
        self.twin.get_or_try_init(|| Twin::new(&prefix, &self.engine, self.handle, self.basis.definition())).map(Some)
    }
}
