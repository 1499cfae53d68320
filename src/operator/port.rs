//! A port is where an operator meets a vector: one restriction, at most one basis, and all the fields
//! that share those. It is gathered or scattered once, however many fields it has.

use std::sync::Arc;

use super::description::{Description, Field, Sums, View};
use super::restriction::{Orientation, Placement, Restriction};
use crate::element::{Definition, Kronecker, Mode, Space};
use crate::error::{Result, fusable};
use crate::jit::{Jit, Members, Nested};

/// Which of the kernel's lists a port is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Weights,
    DirectInputs,
    Inputs,
    DirectOutputs,
    Outputs,
    Coordinates,
}

#[derive(Clone)]
pub struct Port {
    pub role: Role,
    pub view: Option<View>,
    pub basis: Option<Arc<Definition>>,
    /// Where its fields start among a point's values: those for interp or none, and those for the derivative.
    pub values: Vec<usize>,
    pub slopes: Vec<usize>,
    /// Those of a dense basis on a hexahedron, if it has them.
    pub factors: Option<Arc<Kronecker>>,
    /// It is written to the element vector, and summed from there.
    pub is_staged: bool,
    /// Several elements meet at each of an output's nodes, and come close together in the mesh's order.
    pub has_close_neighbours: bool,
    is_at_points: bool,
}

/// Where each field starts among a point's values, and then where the last one ends.
pub fn starts(fields: &[Field]) -> Vec<usize> {
    (0..=fields.len()).map(|count| fields[..count].iter().map(|field| field.size).sum()).collect()
}

/// The operator's ports, inputs first.
pub fn group(description: &Description, jit: &Jit) -> Result<Vec<Port>> {
    let new = |role, view, basis| Port {
        role,
        view,
        basis,
        values: Vec::new(),
        slopes: Vec::new(),
        factors: None,
        is_staged: false,
        has_close_neighbours: false,
        is_at_points: description.coordinates.is_some(),
    };
    let mut ports = Vec::<Port>::new();
    for (fields, is_output) in [(&description.inputs, false), (&description.outputs, true)] {
        for (field, start) in fields.iter().zip(starts(fields)) {
            check_field(description, field, is_output)?;
            let role = match (field.mode, is_output) {
                (Mode::Weight, _) => Role::Weights,
                (Mode::None, false) => Role::DirectInputs,
                (Mode::None, true) => Role::DirectOutputs,
                (_, false) => Role::Inputs,
                (_, true) => Role::Outputs,
            };
            let port = new(role, field.view.clone(), field.basis.clone());
            let index = ports.iter().position(|known| known.key() == port.key()).unwrap_or_else(|| {
                ports.push(port);
                ports.len() - 1
            });
            let is_slope = matches!(field.mode, Mode::Grad | Mode::Div | Mode::Curl);
            (if is_slope { &mut ports[index].slopes } else { &mut ports[index].values }).push(start);
        }
    }
    for index in 0..ports.len() {
        let Some(basis) = ports[index].contracted_basis() else { continue };
        let known =
            ports[..index].iter().find(|port| port.contracted_basis().is_some_and(|other| Arc::ptr_eq(other, basis)));
        ports[index].factors = known.map_or_else(|| Kronecker::of(basis).map(Arc::new), |port| port.factors.clone());
    }
    if description.coordinates.is_some() && ports.iter().any(Port::is_contracted) {
        ports.push(new(Role::Coordinates, description.coordinates.clone(), None));
    }
    for port in ports.iter_mut().filter(|port| port.can_merge() && !port.is_at_points && port.valence() >= 4) {
        port.has_close_neighbours = port.view.as_ref().map_or(Ok(false), |view| view.restriction.is_clustered(jit))?;
    }
    if description.sums == Sums::Ordered {
        stage_outputs(&mut ports, jit)?;
    }
    Ok(ports)
}

/// libCEED checks few of these, and a kernel would trust them all.
fn check_field(description: &Description, field: &Field, is_output: bool) -> Result<()> {
    const CHECK_IT: &str = "check the field's size, basis and restriction";
    let Field { mode, size, basis, view } = field;
    let is_complete = basis.is_some() == (*mode != Mode::None) && view.is_some() == (*mode != Mode::Weight);
    fusable!(is_complete && !(is_output && *mode == Mode::Weight), CHECK_IT, "a field cannot have {mode} so");
    let points = description.coordinates.as_ref().map(|view| &view.restriction);
    if let Some(basis) = basis {
        let is_known = matches!(mode, Mode::Interp | Mode::Weight) || *mode == basis.space.derivative();
        fusable!(is_known, CHECK_IT, "a {} basis has no {mode}", basis.space);
        let has_the_points = points.is_some() || basis.num_points() == description.points();
        fusable!(has_the_points, CHECK_IT, "its fields differ in their number of quadrature points");
    }
    let Some(View { restriction, .. }) = view else {
        fusable!(*size == 1, CHECK_IT, "weights have the size {size}");
        return Ok(());
    };
    let (num_elem, nodes, num_comp, parts) = match (basis, points) {
        (Some(basis), _) => (description.num_elem, basis.num_nodes(), basis.num_comp, basis.parts(*mode)),
        (None, Some(points)) => (points.num_elem, 1, restriction.num_comp, 1),
        (None, None) => (description.num_elem, description.points(), restriction.num_comp, 1),
    };
    fusable!(
        restriction.first_points.is_some() == (basis.is_none() && points.is_some()),
        "give it a restriction from CeedElemRestrictionCreateAtPoints",
        "a field with no basis, in an operator at points, is not restricted to points"
    );
    let found = [restriction.num_elem, restriction.size, restriction.num_comp, *size];
    let expected = [num_elem, nodes, num_comp, num_comp * parts];
    fusable!(
        found == expected,
        CHECK_IT,
        "a field's elements, nodes, components and size are {found:?}, and should be {expected:?}"
    );
    Ok(())
}

/// A kernel may add straight to a vector only where it gives each place one term.
fn stage_outputs(ports: &mut [Port], jit: &Jit) -> Result<()> {
    let mut taken = Vec::new();
    for port in ports.iter_mut().filter(|port| port.is_output()) {
        let Some(View { vector, restriction }) = &port.view else { continue };
        let is_injective = restriction.is_injective(jit)?;
        port.is_staged = !is_injective || !port.writes_nodes_once() || taken.contains(vector);
        if !port.is_staged {
            taken.push(*vector);
        }
    }
    Ok(())
}

impl Port {
    fn key(&self) -> impl PartialEq + use<> {
        let view = self.view.as_ref().map(|view| (view.vector, Arc::as_ptr(&view.restriction)));
        (self.role, view, self.basis.as_ref().map(Arc::as_ptr))
    }

    pub fn is_output(&self) -> bool {
        matches!(self.role, Role::DirectOutputs | Role::Outputs)
    }

    /// Whether it applies a basis.
    pub fn is_contracted(&self) -> bool {
        matches!(self.role, Role::Inputs | Role::Outputs)
    }

    /// That basis.
    pub fn contracted_basis(&self) -> Option<&Arc<Definition>> {
        self.basis.as_ref().filter(|_| self.is_contracted())
    }

    /// Whether a kernel writes each of its element nodes exactly once.
    pub fn writes_nodes_once(&self) -> bool {
        if self.is_contracted() { !self.is_at_points } else { !self.restriction_orientation().mixes_nodes() }
    }

    pub fn size(&self) -> usize {
        self.view.as_ref().map_or(1, |view| view.restriction.size)
    }

    pub fn comps(&self) -> usize {
        self.view.as_ref().map_or(1, |view| view.restriction.num_comp)
    }

    /// Its modes that some field uses, values first.
    pub fn modes(&self) -> impl Iterator<Item = Mode> + use<> {
        let derivative = self.basis.as_ref().map(|basis| basis.space.derivative());
        (!self.values.is_empty())
            .then_some(Mode::Interp)
            .into_iter()
            .chain(derivative.filter(|_| !self.slopes.is_empty()))
    }

    pub fn value_parts(&self) -> usize {
        usize::from(!self.values.is_empty()) * self.contracted_basis().map_or(1, |basis| basis.parts(Mode::Interp))
    }

    pub fn slope_parts(&self) -> usize {
        usize::from(!self.slopes.is_empty())
            * self.contracted_basis().map_or(0, |basis| basis.parts(basis.space.derivative()))
    }

    pub fn parts(&self) -> usize {
        self.value_parts() + self.slope_parts()
    }

    /// Its values at one point.
    pub fn point_values(&self) -> usize {
        self.parts() * self.comps()
    }

    pub fn is_oriented(&self) -> bool {
        self.restriction_orientation() != Orientation::None
    }

    fn restriction_orientation(&self) -> Orientation {
        self.view.as_ref().map_or(Orientation::None, |view| view.restriction.orientation)
    }

    /// What the fused kernel reads or writes. In the element vector, components are interlaced.
    pub fn access(&self) -> Access {
        let (size, comps, orientation) = (self.size(), self.comps(), self.restriction_orientation());
        let Some(View { restriction, .. }) = &self.view else {
            return Access { size, comps, placement: Placement::Strided([1; 3]), orientation };
        };
        if !self.is_staged {
            // Points that are in order share the kernel of those that are not, and only lack the indices.
            let placement = match restriction.placement {
                Placement::Strided(_) if restriction.first_points.is_some() => Placement::Points(0),
                other => other,
            };
            return Access { size, comps, placement, orientation };
        }
        // A thread at a point does not know its neighbours' values, nor a piece its element's. There the sum orients.
        let orientation = if self.writes_nodes_once() { orientation } else { Orientation::None };
        Access { size, comps, placement: Placement::Strided([comps, 1, comps * size]), orientation }
    }

    /// Whether its blocks can sum their own shared nodes first.
    pub fn can_merge(&self) -> bool {
        self.role == Role::Outputs
            && self.view.as_ref().is_some_and(|view| matches!(view.restriction.placement, Placement::Offsets(..)))
    }

    /// Whether its nodes come in rows, whose ends can be added up as they are.
    pub fn has_seams(&self) -> bool {
        let has_rows = self.basis.as_ref().is_some_and(|basis| basis.space == Space::Tensor && basis.p > 1);
        self.can_merge() && has_rows && !self.is_staged && !self.is_oriented()
    }

    /// Whether merging pays by the element vector that it spares, as where many terms meet at a node.
    pub fn merges_for_its_sum(&self) -> bool {
        self.has_close_neighbours && self.is_staged && self.valence() >= 5
    }

    pub fn valence(&self) -> usize {
        self.view.as_ref().map_or(0, |view| view.restriction.valence())
    }

    /// The same output, once its blocks have done so: a list of nodes with no orientation.
    pub fn merged(&self, restriction: &Arc<Restriction>) -> Self {
        Self { view: self.view.as_ref().map(|view| View { restriction: restriction.clone(), ..*view }), ..self.clone() }
    }

    /// What the ordered sum reads.
    pub fn terms(&self) -> Access {
        let orientation = if self.writes_nodes_once() { Orientation::None } else { self.restriction_orientation() };
        Access { orientation, ..self.access() }
    }
}

/// A kernel's way to a vector.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub size: usize,
    pub comps: usize,
    pub placement: Placement,
    pub orientation: Orientation,
}

impl Access {
    /// The same with each node as an element, and with no orientation.
    pub fn as_list(self) -> Self {
        let placement = match self.placement {
            Placement::Strided([node, comp, _]) => Placement::Strided([node, comp, node]),
            other => other,
        };
        Self { size: 1, placement, orientation: Orientation::None, ..self }
    }

    /// The strides of a node, a component and an element.
    pub fn strides(&self) -> [usize; 3] {
        let [node, comp, elem] = match self.placement {
            Placement::Strided(strides) => strides,
            Placement::Offsets(_, comp) => [0, comp, 0],
            Placement::Points(_) => [0, 1, 0],
        };
        [if self.size == 1 { elem } else { node }, if self.comps == 1 { 1 } else { comp }, elem]
    }

    pub fn is_interlaced(&self) -> bool {
        self.strides()[1] == 1
    }

    /// What kernels/stages/restriction.h needs. No constant depends on the number of elements.
    pub fn describe(&self, port: Nested) -> Nested {
        let [node, _, elem] = self.strides();
        let placement = match self.placement {
            Placement::Strided(_) => "Strided",
            Placement::Offsets(..) => "Offsets",
            Placement::Points(_) => "Points",
        };
        let orientation = match self.orientation {
            Orientation::None => "None",
            Orientation::Signs(_) => "Signs",
            Orientation::Tridiagonal(_) => "Tridiagonal",
            Orientation::UnsignedTridiagonal(_) => "UnsignedTridiagonal",
        };
        port.int("SIZE", self.size)
            .int("COMPS", self.comps)
            .constant("PLACEMENT", &format!("Placement::{placement}"))
            .constant("ORIENTATION", &format!("Orientation::{orientation}"))
            .int("NODE_STRIDE", if node == 1 || self.is_interlaced() && node == self.comps { node } else { 0 })
            .flag("IS_INTERLACED", self.is_interlaced())
            .flag("IS_PACKED", elem == node * self.size)
    }
}
