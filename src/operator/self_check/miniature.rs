//! An operator of the same kind as another, on a small mesh whose indices the CPU knows.

use std::sync::Arc;

use fastrand::Rng;

use crate::device::{Address, Buffer};
use crate::error::Result;
use crate::jit::Jit;
use crate::operator::description::{Description, Field, QFunction, Sums};
use crate::operator::restriction::{Extent, Orientation, Placement, Restriction};

pub struct Miniature {
    pub description: Description,
    meshes: Vec<Mesh>,
}

/// A restriction, with its indices on the CPU.
pub struct Mesh {
    restriction: Arc<Restriction>,
    /// Each node's first component.
    pub places: Vec<usize>,
    /// Each node's factors for the one before, itself and the next.
    pub factors: Vec<[i8; 3]>,
    _buffers: Vec<Box<dyn Buffer>>,
}

impl Miniature {
    /// Every process draws the same one, so that all of a job reach the same verdict.
    pub fn of(original: &Description, num_elem: usize, jit: &Jit) -> Result<Self> {
        let mut description =
            Description { name: "check".into(), num_elem, qfunction: QFunction::Mix, ..original.clone() };
        let (mut random, mut originals, mut meshes) = (Rng::with_seed(0), Vec::new(), Vec::<Mesh>::new());
        // The first element is crowded, and the second empty.
        let counts = (0..num_elem).map(|elem| [300, 0].get(elem).copied().unwrap_or_else(|| random.i32(1..12)));
        let first_points: Vec<_> = std::iter::once(0)
            .chain(counts)
            .scan(0, |total, count| {
                *total += count;
                Some(*total)
            })
            .collect();

        let Description { inputs, outputs, coordinates, sums, .. } = &mut description;
        let is_output = |restriction| {
            original
                .outputs
                .iter()
                .flat_map(|field| &field.view)
                .any(|view| Arc::ptr_eq(&view.restriction, restriction))
        };
        for (view, own) in
            inputs.iter_mut().chain(outputs).flat_map(|field| &mut field.view).chain(coordinates).zip(original.views())
        {
            let own = &own.restriction;
            if !originals.contains(&Arc::as_ptr(own)) {
                let is_injective =
                    own.has_disjoint_strides() || *sums == Sums::Ordered && is_output(own) && own.is_injective(jit)?;
                let is_own =
                    |field: &&Field| field.view.as_ref().is_some_and(|view| Arc::ptr_eq(&view.restriction, own));
                let row = original.outputs.iter().filter(is_own).find_map(|field| Some(field.basis.as_ref()?.p));
                meshes.push(Mesh::like(own, is_injective, row, &first_points, &mut random, jit)?);
                originals.push(Arc::as_ptr(own));
            }
            let index = originals.iter().position(|&known| known == Arc::as_ptr(own)).unwrap_or(0);
            view.restriction = meshes[index].restriction.clone();
        }
        Ok(Self { description, meshes })
    }

    pub fn mesh(&self, restriction: &Arc<Restriction>) -> &Mesh {
        self.meshes
            .iter()
            .find(|mesh| Arc::ptr_eq(&mesh.restriction, restriction))
            .expect("every restriction has a mesh")
    }
}

impl Mesh {
    /// It gives a kernel the same constants as `original` does. Half of the rows, if it has any, end where the next
    /// element's start.
    fn like(
        original: &Restriction,
        is_injective: bool,
        row: Option<usize>,
        first_points: &[i32],
        random: &mut Rng,
        jit: &Jit,
    ) -> Result<Self> {
        let &Restriction { size, num_comp, .. } = original;
        let last = first_points.len() - 1;
        let num_elem = if original.first_points.is_some() { first_points[last] as usize } else { last };
        let (num_nodes, is_interlaced) = (num_elem * size, original.comp_stride() == 1);
        let mut nodes: Vec<_> = (0..num_nodes).map(|node| if is_injective { node } else { node / 2 }).collect();
        random.shuffle(&mut nodes);
        if !is_injective {
            // As many terms meet at a vertex of tetrahedra, and sums take those in several groups.
            nodes[..24.min(num_nodes / 2)].fill(0);
        }
        if let Some(row) = row.filter(|&row| !is_injective && row <= size) {
            (size..num_nodes).step_by(row).filter(|_| random.bool()).for_each(|i| nodes[i] = nodes[i - size + row - 1]);
        }
        let mut buffers = Vec::new();
        let mut upload = |bytes: &[u8]| {
            buffers.push(jit.device().upload(bytes)?);
            Result::<Address>::Ok(buffers[buffers.len() - 1].address())
        };
        let mut upload_indices = |indices: &[usize]| {
            upload(bytemuck::cast_slice(&indices.iter().map(|&index| index as i32).collect::<Vec<_>>()))
        };

        let spaced = |step: usize| nodes.iter().map(|node| node * step).collect::<Vec<_>>();
        let (placement, places) = match original.placement {
            Placement::Points(_) => (Placement::Points(upload_indices(&nodes)?), spaced(num_comp)),
            Placement::Offsets(..) => {
                let (places, comp_stride) =
                    if is_interlaced { (spaced(num_comp), 1) } else { (spaced(1), num_nodes + 1) };
                (Placement::Offsets(upload_indices(&places)?, comp_stride), places)
            }
            Placement::Strided([node, _, elem]) => {
                let (own, is_packed) = if size == 1 { (elem, true) } else { (node, elem == node * size) };
                let node = own.min(num_comp + 1);
                let elem = node * size + usize::from(!is_packed);
                let places = (0..num_nodes).map(|i| i % size * node + i / size * elem).collect();
                (Placement::Strided([node, if is_interlaced { 1 } else { num_elem * elem + 2 }, elem]), places)
            }
        };

        let mut factors: Vec<_> = (0..num_nodes).map(|_| [(); 3].map(|()| random.i8(-2..3))).collect();
        let orientation = match original.orientation {
            Orientation::None => Orientation::None,
            Orientation::Signs(_) => {
                Orientation::Signs(upload(&factors.iter().map(|row| u8::from(row[1] < 0)).collect::<Vec<_>>())?)
            }
            Orientation::Tridiagonal(_) => Orientation::Tridiagonal(upload(bytemuck::cast_slice(&factors))?),
            Orientation::UnsignedTridiagonal(_) => {
                Orientation::UnsignedTridiagonal(upload(bytemuck::cast_slice(&factors))?)
            }
        };
        for row in &mut factors {
            *row = match orientation {
                Orientation::None => [0, 1, 0],
                Orientation::Signs(_) => [0, if row[1] < 0 { -1 } else { 1 }, 0],
                Orientation::Tridiagonal(_) => *row,
                Orientation::UnsignedTridiagonal(_) => row.map(i8::abs),
            };
        }
        // SAFETY: the arrays have just been uploaded, and are kept beside the restriction.
        let mut restriction = unsafe {
            Restriction::new(Extent { num_elem, size, num_comp, length: 0 }, placement, orientation, jit.device())?
        };
        restriction.first_points = original.first_points.is_some().then(|| first_points.into());
        Ok(Self { restriction: Arc::new(restriction), places, factors, _buffers: buffers })
    }
}
