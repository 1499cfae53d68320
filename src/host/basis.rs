//! A libCEED basis handle.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use super::{Borrowed, Ceed, CeedEvalMode, Owned, RawBasis, RawCeed, Scalars, Vector, check, lacks};
use crate::element::Matrix;
use crate::element::{Definition, Direction, Mode, Space};
use crate::error::{Error, Result, ensure};

/// `CeedEvalMode`'s values, in the order of [`Mode::ALL`].
pub(super) const EVAL_MODES: [CeedEvalMode; 6] = [0, 1, 2, 4, 8, 16];

pub(super) fn decode_mode(eval_mode: CeedEvalMode) -> Result<Mode> {
    let mode = EVAL_MODES.iter().position(|&known| known == eval_mode).map(|index| Mode::ALL[index]);
    mode.ok_or_else(|| Error::Unsupported(format!("a basis does not support the evaluation mode {eval_mode}")))
}

pub type Basis<'a> = Borrowed<'a, RawBasis>;

impl Basis<'_> {
    /// Reads libCEED's two mode arguments. `add` says that the call was an `ApplyAdd`.
    pub fn decode_modes(t_mode: c_int, eval_mode: CeedEvalMode, add: bool) -> Result<(Mode, Direction)> {
        let mode = decode_mode(eval_mode)?;
        let direction = match (t_mode, add) {
            (0, false) => Direction::Forward,
            (1, false) => Direction::Transpose,
            (1, true) => Direction::TransposeAdd,
            (0, true) => {
                return Err(Error::Unsupported("adding to the output does not support CEED_NOTRANSPOSE".into()));
            }
            _ => return Err(Error::Unsupported(format!("a basis does not support the transpose mode {t_mode}"))),
        };
        Ok((mode, direction))
    }

    pub fn ceed(self) -> Result<Owned<RawCeed>> {
        // SAFETY: the basis is live.
        unsafe { Owned::get(self.host, |ceed| (self.host.api.CeedBasisGetCeed)(self.raw(), ceed)) }
    }

    pub fn num_comp(self) -> Result<i32> {
        self.read(self.host.api.CeedBasisGetNumComponents)
    }

    /// Its sizes, with no arrays yet. It may be any backend's.
    pub fn sizes(self) -> Result<Definition> {
        let api = self.host.operator_api()?;
        let (space, p, q) = match (self.read(api.CeedBasisIsTensor)?, self.read(api.CeedBasisGetFESpace)?) {
            (true, _) => (Space::Tensor, api.CeedBasisGetNumNodes1D, api.CeedBasisGetNumQuadraturePoints1D),
            (_, space @ 1..=3) => (
                [Space::H1, Space::Hdiv, Space::Hcurl][space as usize - 1],
                api.CeedBasisGetNumNodes,
                api.CeedBasisGetNumQuadraturePoints,
            ),
            (_, space) => return Err(Error::Unsupported(format!("a basis has the unknown space {space}"))),
        };
        let (dim, num_comp) =
            (self.count(api.CeedBasisGetDimension)?, self.count(self.host.api.CeedBasisGetNumComponents)?);
        Definition::new(space, self.host.precision, dim, num_comp, self.count(p)?, self.count(q)?)
    }

    /// Its sizes and its arrays. The result reads the basis's own matrices, and must not outlive it.
    pub fn definition(self) -> Result<Definition> {
        let (api, sizes) = (self.host.operator_api()?, self.sizes()?);
        let [interp, derivative] = self.matrices(sizes.space)?;
        let arrays = [interp, derivative, self.read(api.CeedBasisGetQRef)?, self.read(api.CeedBasisGetQWeights)?];
        // SAFETY: they are libCEED's own, for a basis of these sizes.
        unsafe { self.with_arrays(sizes, arrays) }
    }

    /// libCEED's own interp and derivative.
    fn matrices(self, space: Space) -> Result<[Scalars; 2]> {
        let api = &self.host.api;
        let (interp, derivative) = match space {
            Space::Tensor => (api.CeedBasisGetInterp1D, api.CeedBasisGetGrad1D),
            Space::H1 => (api.CeedBasisGetInterp, api.CeedBasisGetGrad),
            Space::Hdiv => (api.CeedBasisGetInterp, api.CeedBasisGetDiv),
            Space::Hcurl => (api.CeedBasisGetInterp, api.CeedBasisGetCurl),
        };
        Ok([self.read(interp)?, self.read(derivative)?])
    }

    /// Gives `sizes` the interp, derivative, points and weights that are not null. For the matrices it reads
    /// libCEED's copies in place, since they may be huge.
    ///
    /// # Safety
    /// The arrays and the sizes must be this basis's, and the result must not outlive it.
    pub unsafe fn with_arrays(self, sizes: Definition, arrays: [Scalars; 4]) -> Result<Definition> {
        let Definition { space, precision, dim, p, q, .. } = sizes;
        let kept = self.matrices(space)?;
        let matrix = |index: usize, mode| {
            let is_given = !arrays[index].is_null();
            ensure!(
                !is_given || !kept[index].is_null(),
                Unsupported,
                "this libCEED does not keep the matrix for {mode}"
            );
            // SAFETY: libCEED frees its copy only after the basis's `Destroy`.
            Ok(is_given.then(|| unsafe { Matrix::lent(sizes.matrix_rows(mode), p, kept[index].cast(), precision) }))
        };
        let exact = |interp: Matrix| if space == Space::Tensor { interp.exact_on_nodes(precision) } else { Ok(interp) };
        // SAFETY: the caller vouches for the lengths.
        let copy = |index: usize, length| unsafe { self.host.read_scalars(arrays[index], length) };
        Ok(Definition {
            interp: matrix(0, Mode::Interp)?.map(exact).transpose()?,
            derivative: matrix(1, space.derivative())?,
            q_ref: copy(2, if space == Space::Tensor { q } else { q * dim })?,
            q_weight: copy(3, q)?,
            ..sizes
        })
    }

    /// libCEED's own matrix for the derivative at the quadrature points, as it stores it.
    ///
    /// # Safety
    /// The basis must be a 3D tensor one, with `P_1d <= Q_1d = q`.
    pub unsafe fn collocated_grad(self, q: usize) -> Result<Vec<u8>> {
        let mut words = vec![0u64; q * q];
        // SAFETY: there is room for `q * q` values of either precision.
        check(unsafe { (self.host.api.CeedBasisGetCollocatedGrad)(self.raw(), words.as_mut_ptr().cast()) })?;
        Ok(bytemuck::cast_slice(&words)[..q * q * self.host.precision.bytes()].to_vec())
    }

    /// # Safety
    /// The host must know `name`, and `callback` must have the type that it expects.
    pub unsafe fn set_callback(self, ceed: Ceed, name: &CStr, callback: *const c_void) -> Result<()> {
        // SAFETY: both are live, and the caller vouches for the rest.
        check(unsafe { (self.host.set_callback)(ceed.raw(), c"Basis".as_ptr(), self.raw().0, name.as_ptr(), callback) })
    }

    pub fn data(self) -> Result<*mut c_void> {
        let mut data = null_mut();
        // SAFETY: the basis is live.
        check(unsafe { (self.host.api.CeedBasisGetData)(self.raw(), &mut data) })?;
        Ok(data)
    }

    /// # Safety
    /// The basis must be one of ours.
    pub unsafe fn set_data(self, data: *mut c_void) -> Result<()> {
        // SAFETY: the basis is live.
        check(unsafe { (self.host.api.CeedBasisSetData)(self.raw(), data) })
    }

    /// A copy that another Ceed makes. The basis's arrays are in `definition`.
    pub fn copy_to(self, ceed: Ceed, definition: &Definition) -> Result<Owned<RawBasis>> {
        let (host, api) = (ceed.host, &ceed.host.api);
        let matrix = |matrix: &Option<Matrix>| matrix.as_ref().map(|matrix| matrix.encode(host.precision)).transpose();
        let list = |list: &Option<Vec<f64>>| list.as_ref().map(|list| host.precision.try_encode(list)).transpose();
        let Definition { interp, derivative, q_ref, q_weight, .. } = definition;
        let arrays = [matrix(interp)?, matrix(derivative)?, list(q_ref)?, list(q_weight)?];
        let [interp, derivative, q_ref, q_weight] =
            arrays.each_ref().map(|array| array.as_ref().map_or(null(), |bytes| bytes.as_ptr().cast()));
        let (create, shape) = match definition.space {
            Space::Tensor => (api.CeedBasisCreateTensorH1, definition.dim as c_int),
            Space::H1 => (api.CeedBasisCreateH1, self.read(api.CeedBasisGetTopology)?),
            Space::Hdiv => (api.CeedBasisCreateHdiv, self.read(api.CeedBasisGetTopology)?),
            Space::Hcurl => (api.CeedBasisCreateHcurl, self.read(api.CeedBasisGetTopology)?),
        };
        let [num_comp, p, q] = [definition.num_comp, definition.p, definition.q].map(|size| size as c_int);
        // SAFETY: the arrays have the lengths that libCEED gave them to us with.
        unsafe {
            Owned::create(host, |copy| {
                create(ceed.raw(), shape, num_comp, p, q, interp, derivative, q_ref, q_weight, copy)
            })
        }
    }

    pub fn apply(self, num_elem: i32, mode: Mode, direction: Direction, u: Vector, v: Vector) -> Result<()> {
        let api = &self.host.api;
        let apply = if direction.adds() {
            api.CeedBasisApplyAdd.ok_or_else(|| lacks("CeedBasisApplyAdd"))?
        } else {
            api.CeedBasisApply
        };
        // SAFETY: the basis and the vectors are live.
        check(unsafe {
            apply(self.raw(), num_elem, direction.is_transpose().into(), EVAL_MODES[mode as usize], u.raw(), v.raw())
        })
    }

    pub fn apply_at_points(
        self,
        counts: &[i32],
        mode: Mode,
        direction: Direction,
        [x, u, v]: [Vector; 3],
    ) -> Result<()> {
        let host = self.host;
        let apply = if direction.adds() { host.api.CeedBasisApplyAddAtPoints } else { host.api.CeedBasisApplyAtPoints };
        // Older hosts have a function of this name with other arguments.
        let apply = apply.filter(|_| host.has_apply_add()).ok_or_else(|| lacks("a batched CeedBasisApplyAtPoints"))?;
        let (t_mode, eval_mode) = (direction.is_transpose().into(), EVAL_MODES[mode as usize]);
        // SAFETY: the basis and the vectors are live.
        check(unsafe {
            apply(self.raw(), counts.len() as c_int, counts.as_ptr(), t_mode, eval_mode, x.raw(), u.raw(), v.raw())
        })
    }
}
