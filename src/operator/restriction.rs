//! Where an element's nodes lie in a vector.

use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;

use super::patches::{self, Patches};
use super::transpose::Transpose;
use crate::device::{Address, Device};
use crate::error::{Error, Result, fusable, try_filled};
use crate::jit::Jit;
use crate::process::Once;

const CHECK_IT: &str = "check the arguments that the restriction was created with";

/// The values in a segment: a part of a vector that is cleared as one.
pub(super) const SEGMENT: usize = 512;

/// Mirrors `Placement` in kernels/stages/restriction.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The strides of a node, a component and an element.
    Strided([usize; 3]),
    /// An offset for each node, on the device, and the stride of a component.
    Offsets(Address, usize),
    /// An index for each point, on the device. Its components lie together.
    Points(Address),
}

/// Mirrors `Orientation` there. The address is that of the flags or the factors, on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Orientation {
    None,
    Signs(Address),
    Tridiagonal(Address),
    UnsignedTridiagonal(Address),
}

impl Orientation {
    /// Whether a node's value depends on its neighbours'.
    pub fn mixes_nodes(self) -> bool {
        matches!(self, Self::Tridiagonal(_) | Self::UnsignedTridiagonal(_))
    }
}

/// A restriction's sizes.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Elements.
    pub num_elem: usize,
    /// Nodes in an element.
    pub size: usize,
    /// Components.
    pub num_comp: usize,
    /// The vector's, as the restriction's creator gave it.
    pub length: usize,
}

/// A restriction whose indices have been checked. At points, each point is an element of one node.
pub struct Restriction {
    /// Elements.
    pub num_elem: usize,
    /// Nodes in an element.
    pub size: usize,
    /// Components.
    pub num_comp: usize,
    /// The least length of a vector: the declared one, or more if an index lies past that.
    pub length: usize,
    /// Where its nodes are.
    pub placement: Placement,
    /// What is done to their values.
    pub orientation: Orientation,
    /// At points: each mesh element's first point, and then their number.
    pub first_points: Option<Vec<i32>>,
    transpose: Once<Arc<Transpose>>,
    first_elements: Once<Vec<usize>>,
    is_clustered: Once<bool>,
    merged: Mutex<Vec<Arc<Merged>>>,
}

/// A restriction as blocks of `elems` elements see it, once each has summed its own shared nodes.
pub(super) struct Merged {
    elems: usize,
    pub patches: Patches,
    /// From every block's nodes to the vector. Each is an element of one node.
    pub list: Arc<Restriction>,
}

impl Restriction {
    /// # Safety
    /// Each address must be on the device, and hold its array unchanged for as long as the result is used.
    pub unsafe fn new(
        extent: Extent,
        placement: Placement,
        orientation: Orientation,
        device: &dyn Device,
    ) -> Result<Self> {
        let Extent { num_elem, size, num_comp, length } = extent;
        let mut restriction = Self::unchecked(extent, placement, orientation);
        if restriction.num_nodes() == 0 {
            return Ok(restriction);
        }
        let last_node = match placement {
            Placement::Strided([node, _, elem]) => (size - 1) * node + (num_elem - 1) * elem,
            Placement::Offsets(offsets, _) | Placement::Points(offsets) => {
                let (mut largest, mut is_identity) = (0, true);
                // SAFETY: the caller vouches for the array.
                unsafe {
                    each_run(device, offsets, restriction.num_nodes(), |first, run| {
                        // A negative one counts as the largest.
                        largest = run.iter().fold(largest, |largest, &offset| largest.max(offset as u32));
                        is_identity =
                            is_identity && run.iter().zip(first..).all(|(&offset, index)| offset as usize == index);
                        Ok(())
                    })?;
                }
                fusable!(largest as i32 >= 0, CHECK_IT, "a restriction has the negative offset {}", largest as i32);
                let scale = if placement == Placement::Points(offsets) { num_comp } else { 1 };
                if is_identity && placement == Placement::Points(offsets) {
                    restriction.placement = Placement::Strided([num_comp, 1, num_comp]);
                }
                largest as usize * scale
            }
        };
        restriction.length = length.max(last_node + (num_comp - 1) * restriction.comp_stride() + 1);
        Ok(restriction)
    }

    fn unchecked(extent: Extent, placement: Placement, orientation: Orientation) -> Self {
        let Extent { num_elem, size, num_comp, length } = extent;
        Self {
            num_elem,
            size,
            num_comp,
            length,
            placement,
            orientation,
            first_points: None,
            transpose: Once::new(),
            first_elements: Once::new(),
            is_clustered: Once::new(),
            merged: Mutex::default(),
        }
    }

    /// From libCEED's list: where each element's indices start, where the last one's end, and then the indices.
    /// `extent.size` is the number of points in all.
    ///
    /// # Safety
    /// As for [`Self::new`].
    pub unsafe fn at_points(extent: Extent, list: Address, device: &dyn Device) -> Result<Self> {
        let mut starts = try_filled(extent.num_elem + 1, 0i32)?;
        // SAFETY: the caller vouches for the list.
        unsafe { device.download(list, bytemuck::cast_slice_mut(&mut starts))? };
        let (first, end) = (starts[0], starts[extent.num_elem]);
        let is_sound = first >= 0 && starts.is_sorted() && end as usize <= starts.len() + extent.size;
        fusable!(is_sound, CHECK_IT, "the ranges of a restriction at points do not rise within its list");
        starts.iter_mut().for_each(|start| *start -= first);
        let extent = Extent { num_elem: (end - first) as usize, size: 1, ..extent };
        let placement = Placement::Points(list + (first as usize * size_of::<i32>()) as Address);
        // SAFETY: the list holds that many indices from there on.
        let restriction = unsafe { Self::new(extent, placement, Orientation::None, device)? };
        Ok(Self { first_points: Some(starts), ..restriction })
    }

    /// In all the elements.
    pub fn num_nodes(&self) -> usize {
        self.num_elem * self.size
    }

    /// How many of them lie at one node of the vector, on average and at least.
    pub fn valence(&self) -> usize {
        self.num_nodes() * self.num_comp / self.length.max(1)
    }

    /// From one component to the next.
    pub fn comp_stride(&self) -> usize {
        match self.placement {
            _ if self.num_comp == 1 => 1,
            Placement::Strided([_, comp, _]) | Placement::Offsets(_, comp) => comp,
            Placement::Points(_) => 1,
        }
    }

    /// Whether the strides alone show that no two values share a place.
    pub fn has_disjoint_strides(&self) -> bool {
        let Placement::Strided(strides) = self.placement else { return false };
        let axes = strides.into_iter().zip([self.size, self.num_comp, self.num_elem]).filter(|&(_, count)| count > 1);
        axes.sorted()
            .try_fold(1, |span, (stride, count)| (stride >= span).then(|| span + stride * (count - 1)))
            .is_some()
    }

    fn check_that_tables_fit(&self) -> Result<()> {
        let fits = self.length <= i32::MAX as usize && self.num_nodes() * self.num_comp <= i32::MAX as usize;
        fusable!(
            fits,
            "use /gpu/*/magma or gen, which add atomically",
            "an output has too many values for an ordered sum"
        );
        Ok(())
    }

    /// Where each node's first component lies.
    pub(super) fn places(&self, device: &dyn Device) -> Result<Vec<u32>> {
        self.check_that_tables_fit()?;
        let mut places = try_filled(self.num_nodes(), 0u32)?;
        match self.placement {
            Placement::Strided([node, _, elem]) => places
                .iter_mut()
                .zip(0..)
                .for_each(|(place, i)| *place = (i % self.size * node + i / self.size * elem) as u32),
            // SAFETY: whoever made the restriction vouched for the array.
            Placement::Offsets(offsets, _) | Placement::Points(offsets) => unsafe {
                device.download(offsets, bytemuck::cast_slice_mut(&mut places))?
            },
        }
        if let Placement::Points(_) = self.placement {
            places.iter_mut().for_each(|place| *place *= self.num_comp as u32);
        }
        Ok(places)
    }

    /// For each segment of the vector, no element before this one adds to it.
    pub(super) fn first_elements(&self, device: &dyn Device) -> Result<&[usize]> {
        let make = || {
            let Placement::Offsets(offsets, _) = self.placement else {
                return Err(Error::Backend("only offsets say when a segment is first needed".into()));
            };
            let mut first_nodes = try_filled(self.length.div_ceil(SEGMENT), usize::MAX)?;
            // SAFETY: whoever made the restriction vouched for the array.
            unsafe {
                each_run(device, offsets, self.num_nodes(), |first, run| {
                    for (&offset, node) in run.iter().zip(first..) {
                        if let Some(known) =
                            first_nodes.get_mut(offset as usize / SEGMENT).filter(|known| **known > node)
                        {
                            *known = node;
                        }
                    }
                    Ok(())
                })?;
            }
            // Each further component of a segment's nodes lies in one of two segments.
            let mut first = try_filled(first_nodes.len(), usize::MAX)?;
            for shift in (0..self.num_comp).map(|comp| comp * self.comp_stride()) {
                for skipped in [shift / SEGMENT, shift.div_ceil(SEGMENT)] {
                    let pairs = first.iter_mut().skip(skipped).zip(&first_nodes);
                    pairs.for_each(|(elem, node)| *elem = (node / self.size).min(*elem));
                }
            }
            Ok(first)
        };
        self.first_elements.get_or_try_init(make).map(Vec::as_slice)
    }

    /// Whether it can have patches, and they [`patches::would_shrink`] it.
    pub(super) fn is_clustered(&self, jit: &Jit) -> Result<bool> {
        let Placement::Offsets(offsets, _) = self.placement else { return Ok(false) };
        if self.check_that_tables_fit().is_err() {
            return Ok(false);
        }
        // SAFETY: whoever made the restriction vouched for the array.
        let sample = || unsafe { patches::would_shrink(offsets, self.num_elem, self.size, jit.device()) };
        self.is_clustered.get_or_try_init(sample).copied()
    }

    /// Its tables for blocks of `elems` elements that sum their own shared nodes.
    pub(super) fn merged(&self, elems: usize, jit: &Jit) -> Result<Arc<Merged>> {
        if let Some(known) = self.merged.lock().iter().find(|known| known.elems == elems) {
            return Ok(known.clone());
        }
        let Placement::Offsets(offsets, comp_stride) = self.placement else {
            return Err(Error::Backend("only offsets can be merged".into()));
        };
        self.check_that_tables_fit()?;
        // SAFETY: whoever made the restriction vouched for the array, and operators are built with the device current.
        let patches = unsafe { Patches::new(offsets, self.num_nodes(), elems * self.size, jit)? };
        let extent = Extent { num_elem: patches.num_nodes, size: 1, num_comp: self.num_comp, length: self.length };
        // Its offsets are this restriction's, and are kept beside it.
        let list = Self::unchecked(extent, Placement::Offsets(patches.nodes.address(), comp_stride), Orientation::None);
        let merged = Arc::new(Merged { elems, patches, list: Arc::new(list) });
        self.merged.lock().push(merged.clone());
        Ok(merged)
    }

    /// Whether no two values share a place.
    pub(super) fn is_injective(&self, jit: &Jit) -> Result<bool> {
        let has_room = self.num_nodes() * self.num_comp <= self.length;
        Ok(self.has_disjoint_strides() || has_room && self.transpose(jit)?.is_injective)
    }

    /// Its table for ordered sums, which all its operators share.
    pub(super) fn transpose(&self, jit: &Jit) -> Result<&Arc<Transpose>> {
        self.transpose.get_or_try_init(|| {
            Transpose::new(self.places(jit.device())?, self.num_comp, self.comp_stride(), self.length, jit)
                .map(Arc::new)
        })
    }
}

/// Reads integers from the device, whose copy is the one that kernels use. `visit` gets each run, and where it starts.
unsafe fn each_run(
    device: &dyn Device,
    from: Address,
    length: usize,
    mut visit: impl FnMut(usize, &[i32]) -> Result<()>,
) -> Result<()> {
    const LONGEST: usize = 1 << 20;
    let mut run = try_filled(length.min(LONGEST), 0)?;
    for first in (0..length).step_by(LONGEST) {
        let run = &mut run[..LONGEST.min(length - first)];
        // SAFETY: the caller vouches for the array.
        unsafe { device.download(from + (first * size_of::<i32>()) as Address, bytemuck::cast_slice_mut(run))? };
        visit(first, run)?;
    }
    Ok(())
}
