//! A libCEED basis handle.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use super::{Ceed, CeedEvalMode, Host, OwnedCeed, RawBasis, RawCeed, Vector, check, lacks};
use crate::basis::matrix::Matrix;
use crate::basis::{Definition, Direction, Mode, Space};
use crate::error::{Error, Result};

/// `CeedEvalMode`'s values, in the order of [`Mode::ALL`].
const EVAL_MODES: [CeedEvalMode; 6] = [0, 1, 2, 4, 8, 16];

/// A basis that someone else keeps alive.
#[derive(Clone, Copy)]
pub struct Basis {
    pub host: &'static Host,
    raw: RawBasis,
}

// SAFETY: a basis is not tied to a thread. Using one from two at once is the program's to avoid.
unsafe impl Send for Basis {}
// SAFETY: as above.
unsafe impl Sync for Basis {}

impl Basis {
    /// # Safety
    /// `raw` must stay live while the result or a copy of it is used.
    pub unsafe fn from_raw(host: &'static Host, raw: RawBasis) -> Self {
        Self { host, raw }
    }

    /// Reads libCEED's two mode arguments. `add` says that the call was an `ApplyAdd`.
    pub fn decode_modes(t_mode: c_int, eval_mode: CeedEvalMode, add: bool) -> Result<(Mode, Direction)> {
        let mode = EVAL_MODES.iter().position(|&known| known == eval_mode);
        let mode = mode
            .ok_or_else(|| Error::Unsupported(format!("a basis does not support the evaluation mode {eval_mode}")))?;
        let direction = match (t_mode, add) {
            (0, false) => Direction::Forward,
            (1, false) => Direction::Transpose,
            (1, true) => Direction::TransposeAdd,
            (0, true) => {
                return Err(Error::Unsupported("adding to the output does not support CEED_NOTRANSPOSE".into()));
            }
            _ => return Err(Error::Unsupported(format!("a basis does not support the transpose mode {t_mode}"))),
        };
        Ok((Mode::ALL[mode], direction))
    }

    pub fn ceed(self) -> Result<OwnedCeed> {
        let mut ceed = RawCeed::NULL;
        // SAFETY: the basis is live, and the result is a getter's.
        unsafe {
            check((self.host.api.CeedBasisGetCeed)(self.raw, &mut ceed))?;
            OwnedCeed::from_getter(self.host, ceed)
        }
    }

    pub fn num_comp(self) -> Result<i32> {
        self.integer(self.host.api.CeedBasisGetNumComponents)
    }

    fn integer(self, get: unsafe extern "C-unwind" fn(RawBasis, *mut c_int) -> c_int) -> Result<c_int> {
        let mut value = 0;
        // SAFETY: the basis is live.
        check(unsafe { get(self.raw, &mut value) })?;
        Ok(value)
    }

    /// libCEED's own matrix for the derivative at the quadrature points, as it stores it.
    ///
    /// # Safety
    /// The basis must be a tensor one, with `P_1d <= Q_1d = q`.
    pub unsafe fn collocated_grad(self, q: usize) -> Result<Vec<u8>> {
        let mut words = vec![0u64; q * q];
        // SAFETY: there is room for `q * q` values of either precision.
        check(unsafe { (self.host.api.CeedBasisGetCollocatedGrad)(self.raw, words.as_mut_ptr().cast()) })?;
        Ok(bytemuck::cast_slice(&words)[..q * q * self.host.precision.bytes()].to_vec())
    }

    /// # Safety
    /// The host must know `name`, and `callback` must have the type that it expects.
    pub unsafe fn set_callback(self, ceed: Ceed, name: &CStr, callback: *const c_void) -> Result<()> {
        // SAFETY: both are live, and the caller vouches for the rest.
        check(unsafe { (self.host.set_callback)(ceed.raw(), c"Basis".as_ptr(), self.raw.0, name.as_ptr(), callback) })
    }

    pub fn data(self) -> Result<*mut c_void> {
        let mut data = null_mut();
        // SAFETY: the basis is live.
        check(unsafe { (self.host.api.CeedBasisGetData)(self.raw, &mut data) })?;
        Ok(data)
    }

    /// # Safety
    /// The basis must be one of ours.
    pub unsafe fn set_data(self, data: *mut c_void) -> Result<()> {
        // SAFETY: the basis is live.
        check(unsafe { (self.host.api.CeedBasisSetData)(self.raw, data) })
    }
}

/// A basis that we made with another backend.
pub struct OwnedBasis(Basis);

impl OwnedBasis {
    /// A copy of `original`, whose arrays are in `definition`.
    pub fn copy(ceed: Ceed, original: Basis, definition: &Definition) -> Result<Self> {
        let (host, api) = (ceed.host, &ceed.host.api);
        let matrices = [&definition.interp, &definition.derivative].map(|matrix| matrix.as_ref().map(Matrix::entries));
        let arrays = [matrices[0], matrices[1], definition.q_ref.as_deref(), definition.q_weight.as_deref()];
        let arrays = arrays.map(|array| array.map(|array| host.precision.encode(array)));
        let [interp, derivative, q_ref, q_weight] =
            arrays.each_ref().map(|array| array.as_ref().map_or(null(), |bytes| bytes.as_ptr().cast()));
        let (create, shape) = match definition.space {
            Space::Tensor => (api.CeedBasisCreateTensorH1, definition.dim as c_int),
            Space::H1 => (api.CeedBasisCreateH1, original.integer(api.CeedBasisGetTopology)?),
            Space::Hdiv => (api.CeedBasisCreateHdiv, original.integer(api.CeedBasisGetTopology)?),
            Space::Hcurl => (api.CeedBasisCreateHcurl, original.integer(api.CeedBasisGetTopology)?),
        };
        let [num_comp, p, q] = [definition.num_comp, definition.p, definition.q].map(|size| size as c_int);
        let mut copy = Self(Basis { host, raw: RawBasis(null_mut()) });
        // SAFETY: the arrays have the lengths that libCEED gave them to us with.
        check(unsafe {
            create(ceed.raw(), shape, num_comp, p, q, interp, derivative, q_ref, q_weight, &mut copy.0.raw)
        })?;
        Ok(copy)
    }

    pub fn apply(&self, num_elem: i32, mode: Mode, direction: Direction, u: Vector, v: Vector) -> Result<()> {
        let api = &self.0.host.api;
        let apply = if direction.adds() {
            api.CeedBasisApplyAdd.ok_or_else(|| lacks("CeedBasisApplyAdd"))?
        } else {
            api.CeedBasisApply
        };
        // SAFETY: the basis and the vectors are live.
        check(unsafe {
            apply(self.0.raw, num_elem, direction.is_transpose().into(), EVAL_MODES[mode as usize], u.raw(), v.raw())
        })
    }

    pub fn apply_at_points(
        &self,
        counts: &[i32],
        mode: Mode,
        direction: Direction,
        [x, u, v]: [Vector; 3],
    ) -> Result<()> {
        let host = self.0.host;
        let apply = if direction.adds() { host.api.CeedBasisApplyAddAtPoints } else { host.api.CeedBasisApplyAtPoints };
        // Older hosts have a function of this name with other arguments.
        let apply = apply.filter(|_| host.has_apply_add()).ok_or_else(|| lacks("a batched CeedBasisApplyAtPoints"))?;
        let (t_mode, eval_mode) = (direction.is_transpose().into(), EVAL_MODES[mode as usize]);
        // SAFETY: the basis and the vectors are live.
        check(unsafe {
            apply(self.0.raw, counts.len() as c_int, counts.as_ptr(), t_mode, eval_mode, x.raw(), u.raw(), v.raw())
        })
    }
}

impl Drop for OwnedBasis {
    fn drop(&mut self) {
        // SAFETY: this gives up our own reference. libCEED accepts null.
        unsafe { (self.0.host.api.CeedBasisDestroy)(&mut self.0.raw) };
    }
}
