//! What the plans of all the kernel families have in common.

use itertools::Itertools;

use super::{Merging, Plan, Problem, Work, too_large};
use crate::device::Limits;
use crate::element::Space;
use crate::error::Result;
use crate::jit::{Family, Members, Nested, Spec};
use crate::launch::SharedTable;
use crate::operator::arguments::{Head, Link};
use crate::operator::clearing;
use crate::operator::description::QFunction;
use crate::operator::patches::{self, MOST_TERMS};
use crate::operator::port::{Port, Role, starts};

/// Arguments are read through a cache of about 2 KB.
const MOST_MATRIX_BYTES: usize = 2600;

/// A plan that a family is filling in.
pub(super) struct Draft<'a> {
    problem: Problem<'a>,
    threads: usize,
    elems: usize,
    pub shared: SharedTable,
    /// The family's own members.
    pub members: Nested,
    ports: Vec<Nested>,
    tables: Vec<Vec<u8>>,
    table_of_port: Vec<Option<usize>>,
    /// That of the outputs which have any.
    merging: Merging,
    patched: Vec<usize>,
    /// Ports' 1D matrices, which become arguments if they all fit.
    small_matrices: Vec<(usize, Vec<u8>)>,
    /// The regions of inputs that no output has taken over yet, each with its shape.
    free_regions: Vec<(String, Vec<usize>)>,
}

impl<'a> Draft<'a> {
    pub fn new(problem: Problem<'a>, threads: usize, elems: usize) -> Self {
        let precision = problem.description.precision;
        let ports = problem.ports.iter().enumerate().map(|(index, port)| {
            (port.access().describe(Nested::default().alias("Scalar", precision.c_type())))
                .int("LINK", index)
                .int("THREADS", threads)
                .int("ELEMS", elems)
                .flag("IS_STAGED", port.is_staged)
                .flag("IS_OUTPUT", port.is_output())
                .int("VALUE_PARTS", port.value_parts())
                .int("SLOPE_PARTS", port.slope_parts())
                .int("POINT_VALUES", port.point_values())
                .numbers("Values", &port.values)
                .numbers("Slopes", &port.slopes)
        });
        Self {
            problem,
            threads,
            elems,
            shared: SharedTable::new(precision),
            members: Nested::default(),
            ports: ports.collect(),
            tables: Vec::new(),
            table_of_port: vec![None; problem.ports.len()],
            merging: Merging::None,
            patched: Vec::new(),
            small_matrices: Vec::new(),
            free_regions: Vec::new(),
        }
    }

    pub fn describe_port(&mut self, port: usize, describe: impl FnOnce(Nested) -> Nested) {
        self.ports[port] = describe(std::mem::take(&mut self.ports[port]));
    }

    /// A new region, which the port knows by this name.
    pub fn add_region(&mut self, port: usize, name: &str, length: usize) -> String {
        let region = format!("{name}{port}");
        self.shared = self.shared.clone().then(&region, length);
        self.describe_port(port, |members| members.alias(name, &region));
        region
    }

    /// The region for a port's nodal values. An output takes over that of an input with the same `shape`.
    pub fn add_nodal_region(&mut self, port: usize, name: &str, length: usize, shape: &[usize]) {
        let (shape, is_output) = ([shape, &[length]].concat(), self.problem.ports[port].is_output());
        if let Some(index) = self.free_regions.iter().position(|(_, free)| is_output && *free == shape) {
            let (region, _) = self.free_regions.remove(index);
            return self.describe_port(port, |members| members.alias(name, &region));
        }
        let region = self.add_region(port, name, length);
        self.free_regions.extend((!is_output).then_some((region, shape)));
    }

    /// Each output merges as wanted, or else not at all.
    pub fn add_merging(&mut self, wanted: Merging) {
        for (index, port) in self.problem.ports.iter().enumerate().filter(|(_, port)| port.role == Role::Outputs) {
            let can = match wanted {
                Merging::None => true,
                Merging::Seams => self.elems > 1 && port.has_seams(),
                Merging::Patches => port.can_merge() && self.elems * port.size() <= MOST_TERMS,
            };
            let merging = if can { wanted } else { Merging::None };
            self.describe_port(index, |members| members.constant("MERGING", &format!("Merging::{merging:?}")));
            self.merging = if can { wanted } else { self.merging };
            if merging == Merging::Patches {
                self.add_patches(index, port);
            }
        }
    }

    fn add_patches(&mut self, index: usize, port: &Port) {
        let (terms, precision) = (self.elems * port.size(), self.problem.description.precision);
        self.patched.push(index);
        self.add_region(index, "Sorted", terms * port.comps());
        self.add_region(index, "Tables", patches::shared_bytes(terms, port.is_staged).div_ceil(precision.bytes()));
        let target = port.access().as_list().describe(Nested::default().alias("Scalar", precision.c_type()));
        self.describe_port(index, |members| members.nested("Target", target.flag("IS_STAGED", port.is_staged)));
    }

    /// Gives a port a table in global memory, which others with the same contents share.
    pub fn add_table(&mut self, port: usize, table: Vec<u8>) {
        self.table_of_port[port] = Some(self.tables.iter().position(|known| *known == table).unwrap_or_else(|| {
            self.tables.push(table);
            self.tables.len() - 1
        }));
    }

    pub fn add_small_matrices(&mut self, port: usize, entries: &[f64]) {
        self.small_matrices.push((port, self.problem.description.precision.encode(entries)));
    }

    /// The arguments' `matrices`, and whether they hold anything.
    fn place_small_matrices(&mut self) -> (Vec<u8>, bool) {
        let (small, bytes) = (std::mem::take(&mut self.small_matrices), self.problem.description.precision.bytes());
        let distinct: Vec<_> = small.iter().map(|(_, matrices)| matrices.as_slice()).unique().collect();
        let room =
            MOST_MATRIX_BYTES.min(Limits::ARGUMENT_BYTES - size_of::<Head>() - self.ports.len() * size_of::<Link>());
        let mut all = distinct.concat();
        let by_value = !all.is_empty() && all.len() <= room;
        for (port, matrices) in &small {
            let before: usize = distinct.iter().take_while(|other| *other != matrices).map(|other| other.len()).sum();
            self.describe_port(*port, |members| {
                members.flag("MATRICES_BY_VALUE", by_value).int("FIRST_MATRIX_VALUE", before / bytes)
            });
            // A port that has a table keeps its matrices at the start of that.
            if !by_value && self.table_of_port[*port].is_none() {
                self.add_table(*port, matrices.clone());
            }
        }
        all.resize(if by_value { all.len().next_multiple_of(8).max(2 * bytes) } else { 2 * bytes }, 0);
        (all, by_value)
    }

    /// The output that the kernel itself clears, when that pays: see kernels/stages/clear_ahead.h.
    fn add_clearing(&mut self, work: Work) -> Option<usize> {
        // A block with less to do is over before its flag has been read.
        const LEAST_BLOCK_BYTES: usize = 6000;
        let (problem, ports) = (self.problem, self.problem.ports);
        let vector_of = |port: &Port| port.view.as_ref().map(|view| view.vector);
        let is_alone = |port: &Port| ports.iter().filter(|other| vector_of(other) == vector_of(port)).count() == 1;
        let suits = problem.limits.starts_blocks_in_order
            && matches!(work, Work::Elements(elems) if elems * problem.element_bytes() >= LEAST_BLOCK_BYTES);
        let port = ports.iter().position(|port| suits && port.can_merge() && !port.is_staged && is_alone(port));
        self.members = std::mem::take(&mut self.members).flag("CLEARS_AHEAD", port.is_some());
        if port.is_some() {
            self.shared = self.shared.clone().or_instead("Segments", clearing::capacity(self.threads));
            self.members = std::mem::take(&mut self.members).nested("ClearingSizes", clearing::sizes(self.threads));
        }
        port
    }

    /// `min_blocks` may be zero, which leaves the registers to the compiler.
    pub fn finish(mut self, family: Family, min_blocks: usize, work: Work) -> Result<Plan> {
        let Problem { description, ports, limits } = self.problem;
        let clears = self.add_clearing(work);
        let (precision, block) = (description.precision, self.shared.block(self.threads));
        if limits.blocks_that_fit(block, 1) == 0 {
            return Err(too_large());
        }
        for (index, basis) in ports
            .iter()
            .enumerate()
            .filter(|(_, port)| port.role == Role::Weights)
            .flat_map(|(index, port)| Some((index, port.basis.as_ref()?)))
        {
            let weights = if description.coordinates.is_some() { vec![1.0] } else { basis.element_weights()? };
            self.add_table(index, precision.try_encode(&weights)?);
        }
        let by_factors = self.small_matrices.iter().any(|&(port, _)| ports[port].factors.is_some());
        let (matrices, by_value) = self.place_small_matrices();

        let [input_starts, output_starts] = [&description.inputs, &description.outputs].map(|fields| starts(fields));
        let body = match description.qfunction {
            QFunction::Compiled(_) => "Compiled",
            QFunction::Host => "Host",
            QFunction::Identity => "Identity",
            QFunction::Mix => "Mix",
        };
        let label = label(self.problem, self.merging, by_factors);
        let mut spec = (self.shared.describe(Spec::new(family, label, precision, block, min_blocks)))
            .int("ELEMS", self.elems)
            .int("POINTS", description.points())
            .int("NUM_LINKS", ports.len())
            .int("MATRIX_VALUES", if by_value { matrices.len() / precision.bytes() } else { 0 })
            .constant("BODY", &format!("Body::{body}"))
            .int("IN_VALUES", input_starts[description.inputs.len()])
            .int("OUT_VALUES", output_starts[description.outputs.len()])
            .numbers("InputStarts", &input_starts[..description.inputs.len()])
            .numbers("OutputStarts", &output_starts[..description.outputs.len()])
            .members_of(self.members);
        for (index, members) in self.ports.into_iter().enumerate() {
            spec = spec.nested(&format!("Port{index}"), members);
        }
        for role in [Role::Weights, Role::DirectInputs, Role::Inputs, Role::DirectOutputs, Role::Outputs] {
            let names = ports.iter().positions(|port| port.role == role).map(|index| format!("Port{index}")).join(", ");
            spec = spec.alias(&format!("{role:?}"), &format!("List<{names}>"));
        }
        if let Some(index) = ports.iter().position(|port| port.role == Role::Coordinates) {
            spec = spec.alias("Coordinates", &format!("Port{index}"));
        }
        if let QFunction::Compiled(source) = &description.qfunction {
            spec = spec.followed_by(source.clone());
        }
        let Self { tables, table_of_port, patched, .. } = self;
        Ok(Plan { spec, work, tables, table_of_port, patched, clears, matrices })
    }
}

/// The QFunction's name, as far as a symbol can hold it, the first basis's shape, and how it is applied.
fn label(problem: Problem, merging: Merging, is_factored: bool) -> String {
    let name = problem.description.name.chars().take(100).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let shape = match problem.contracted().next() {
        Some((_, _, basis)) if basis.space == Space::Tensor => format!("{}d_p{}_q{}", basis.dim, basis.p, basis.q),
        Some((_, _, basis)) => format!("p{}_q{}", basis.p, basis.q),
        None => format!("q{}", problem.description.points()),
    };
    let merging = match merging {
        Merging::None => "",
        Merging::Seams => "_seams",
        Merging::Patches => "_patches",
    };
    format!("{}_{shape}{merging}{}", String::from_iter(name), if is_factored { "_factored" } else { "" })
}
