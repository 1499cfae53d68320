//! A plan made real: its kernels, its tables, and the order of their launches.

use std::sync::Arc;

use super::arguments::{Call, Head, Link};
use super::clearing::{self, Clearing};
use super::description::{Description, QFunction, View};
use super::patches;
use super::plan::{Plan, Work};
use super::port::Port;
use super::restriction::{Merged, Placement};
use super::schedule::Schedule;
use super::sums::{self, Folds, OrderedSum, Zero};
use crate::device::{Address, Buffer, Scratch};
use crate::error::{Result, try_filled};
use crate::jit::{Jit, Loaded};
use crate::log;

/// A vector's values on the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Array {
    /// Their start.
    pub address: Address,
    /// How many there are.
    pub length: usize,
}

/// How a port reaches its vector.
enum Route {
    Read,
    /// The fused kernel writes there. It sets every value of a vector of this length, if it is the only one to.
    Direct {
        fills: Option<usize>,
    },
    /// It writes this many bytes into the scratch, and a sum follows.
    Staged {
        start: usize,
        sum: OrderedSum,
    },
}

/// A fused operator. Launching it allocates nothing and never waits.
pub struct Launcher {
    kernel: Arc<Loaded>,
    blocks: usize,
    shared_bytes: usize,
    head: Head,
    /// The links, and then the matrices.
    tail: Vec<u64>,
    /// Each port's vector and route. Weights have neither.
    routes: Vec<Option<(usize, Route)>>,
    outputs: Vec<usize>,
    zero: Zero,
    /// Until the first apply that overwrites. Most programs only ever add.
    clearing_job: Option<clearing::Job>,
    clearing: Option<Clearing>,
    scratch: Arc<Scratch>,
    _merged: Vec<Arc<Merged>>,
    _buffers: Vec<Box<dyn Buffer>>,
}

impl Launcher {
    /// Compiles the plan's kernel, and meanwhile the small ones that go with it.
    pub(super) fn compile(description: &Description, ports: &[Port], plan: &Plan, jit: &Jit) -> Result<Arc<Loaded>> {
        // The sum after a patch depends on its tables, which only a plan that is kept should pay for.
        let unpatched = (0..ports.len()).filter(|port| !plan.patched.contains(port)).map(|port| &ports[port]);
        let mut small = sums::specs(description, unpatched, jit)?;
        small.extend((!plan.patched.is_empty()).then(|| patches::spec(0)));
        jit.compile_with(&plan.spec, small.into_iter().map(|spec| || Ok(spec)))?;
        jit.kernel(&plan.spec)
    }

    pub(super) fn new(
        description: &Description,
        ports: &[Port],
        plan: Plan,
        kernel: Arc<Loaded>,
        jit: &Jit,
    ) -> Result<Self> {
        let (device, precision) = (jit.device(), description.precision);
        let mut buffers = Vec::new();
        let mut upload = |bytes: &[u8]| {
            let buffer = device.upload(bytes)?;
            let address = buffer.address();
            buffers.push(buffer);
            Result::Ok(address)
        };
        let tables: Vec<_> = plan.tables.iter().map(|table| upload(table)).collect::<Result<_>>()?;
        let mut links: Vec<_> = (ports.iter().zip(&plan.table_of_port))
            .map(|(port, table)| Link { table: table.map_or(0, |table| tables[table]), ..Link::new(&port.access()) })
            .collect();
        let (merged, lists) = merge(ports, &plan, jit)?;
        for (&port, list) in plan.patched.iter().zip(&lists) {
            let (Link { orientations, table, .. }, patches) = (links[port], list.patches.table.address());
            links[port] = Link { orientations, table, patches, ..Link::new(&merged[port].access()) };
        }
        let (own_ports, ports) = (ports, &merged);
        let mut tail = bytemuck::cast_slice::<_, u64>(&links).to_vec();
        tail.extend(plan.matrices.chunks_exact(8).map(bytemuck::pod_read_unaligned::<u64>));

        let points = description.coordinates.as_ref().map(|view| &view.restriction);
        let mut head =
            Head { num_elem: points.map_or(description.num_elem, |points| points.num_elem) as u64, ..Head::default() };
        let (mut num_slots, mut folds, mut clearing_job) = (description.num_elem, None, None);
        let blocks = match plan.work {
            Work::Points(per_block) => (head.num_elem as usize * description.points()).div_ceil(per_block),
            Work::Elements(per_block) => {
                let resident_blocks = kernel.resident_blocks();
                head.lookahead = (resident_blocks.div_ceil(3) * per_block) as u64;
                clearing_job = plan.clears.and_then(|port| own_ports[port].view.clone()).map(|view| clearing::Job {
                    vector: view.vector,
                    restriction: view.restriction,
                    block_elems: per_block,
                    block_threads: plan.spec.block.threads,
                    block_bytes: per_block * bytes_per_element(description, own_ports),
                    resident_blocks,
                });
                description.num_elem.div_ceil(per_block)
            }
            Work::Pieces(capacity) => {
                let first_points = points.and_then(|points| points.first_points.as_deref());
                let schedule = Schedule::new(first_points.unwrap_or(&[0]), capacity)?;
                head.schedule = upload(bytemuck::cast_slice(&joined(
                    schedule.blocks.as_flattened(),
                    schedule.pieces.as_flattened(),
                )?))?;
                if ports.iter().any(|port| port.is_staged) {
                    folds = Some(Folds {
                        rounds: (schedule.folds.iter())
                            .map(|round| Ok((upload(bytemuck::cast_slice(round))?, round.len())))
                            .collect::<Result<_>>()?,
                        has_points: if schedule.has_points.contains(&0) { upload(&schedule.has_points)? } else { 0 },
                    });
                }
                num_slots = schedule.num_slots;
                schedule.num_blocks()
            }
        };

        let (mut routes, mut outputs, mut scratch_bytes) = (Vec::new(), Vec::new(), 0);
        for port in ports {
            let Some(View { vector, restriction }) = &port.view else {
                routes.push(None);
                continue;
            };
            let route = if port.is_staged {
                let folds = folds.clone().filter(|_| port.is_contracted());
                let (slots, start) = (if folds.is_some() { num_slots } else { restriction.num_elem }, scratch_bytes);
                scratch_bytes += slots * port.size() * port.comps() * precision.bytes();
                Route::Staged { start, sum: OrderedSum::new(port, restriction, folds, precision, jit)? }
            } else if port.is_output() {
                let writers = ports
                    .iter()
                    .filter(|other| !other.is_staged && other.view.as_ref().is_some_and(|view| view.vector == *vector));
                let is_alone = writers.count() == 1 && restriction.has_disjoint_strides() && port.writes_nodes_once();
                Route::Direct { fills: is_alone.then(|| restriction.num_nodes() * restriction.num_comp) }
            } else {
                Route::Read
            };
            if port.is_output() && !outputs.contains(vector) {
                outputs.push(*vector);
            }
            routes.push(Some((*vector, route)));
        }
        // A function on the host runs while the scratch is lent, and may apply another operator of this Ceed.
        let scratch = if matches!(description.qfunction, QFunction::Host) { Arc::default() } else { jit.scratch() };
        scratch.reserve(device, scratch_bytes)?;
        let (shared_bytes, zero) = (plan.spec.block.shared_bytes, Zero::new(precision, jit)?);
        Ok(Self {
            kernel,
            blocks,
            shared_bytes,
            head,
            tail,
            routes,
            outputs,
            zero,
            clearing_job,
            clearing: None,
            scratch,
            _merged: lists,
            _buffers: buffers,
        })
    }

    /// Whether [`Self::prepare_to_overwrite`] has anything left to do.
    pub fn is_unprepared(&self) -> bool {
        self.clearing_job.is_some()
    }

    /// Makes the tables that speed up an apply which overwrites. Without them it is just as right.
    pub fn prepare_to_overwrite(&mut self, jit: &Jit) {
        let Some(job) = self.clearing_job.take() else { return };
        match Clearing::new(&job, jit.device()) {
            Ok(clearing) => self.clearing = clearing,
            Err(why) => log::info(&format!("an output is cleared by a pass of its own: {why}")),
        }
    }

    /// Queues an apply, which adds to the outputs unless it `overwrites` them, whole. The result is what
    /// a QFunction on the host returned, if that was ever other than zero.
    ///
    /// # Safety
    /// The device must be current, and the arrays on it, with at least the description's lengths. No output
    /// may overlap another array. The context, and the function if it is on the host, must be the QFunction's.
    pub unsafe fn launch(
        &mut self,
        arrays: &[Array],
        context: Address,
        host_function: Address,
        overwrites: bool,
    ) -> Result<i32> {
        let mut status = 0;
        self.head.call = Call { context, host_function, host_status: &raw mut status as Address };
        // Bit p says that port p sets its vector. The first writer of a vector may, and otherwise it is cleared.
        let mut setters = 0u64;
        let mut blocks = self.blocks;
        self.head.clearing = Default::default();
        for &vector in self.outputs.iter().filter(|_| overwrites) {
            let Array { address, length } = arrays[vector];
            if let Some(clearing) = self.clearing.as_mut().filter(|own| own.vector == vector && own.fills(length)) {
                (self.head.clearing, blocks) = clearing.next_launch(address);
                continue;
            }
            let writers = self.routes.iter().enumerate().filter_map(|(port, route)| match route {
                Some((own, Route::Direct { fills })) if *own == vector => Some((0, port, *fills == Some(length))),
                Some((own, Route::Staged { sum, .. })) if *own == vector => Some((1, port, sum.fills(length))),
                _ => None,
            });
            match writers.min() {
                Some((_, port, true)) => setters |= 1 << port,
                // SAFETY: the caller vouches for the array.
                _ => unsafe { self.zero.launch(address, length)? },
            }
        }
        let adds = |port: usize| setters >> port & 1 == 0;

        self.scratch.lend(|scratch| {
            let words = self.routes.len() * size_of::<Link>() / 8;
            let links = bytemuck::cast_slice_mut::<_, Link>(&mut self.tail[..words]);
            for (port, (link, route)) in links.iter_mut().zip(&self.routes).enumerate() {
                (link.vector, link.adds) = match route {
                    None => continue,
                    Some((_, Route::Staged { start, .. })) => (scratch + *start as Address, 0),
                    Some((vector, _)) => (arrays[*vector].address, adds(port).into()),
                };
            }
            // SAFETY: the caller vouches for the arrays, and the rest was planned with these kernels.
            unsafe {
                self.kernel.launch(
                    blocks,
                    self.shared_bytes,
                    bytemuck::bytes_of(&self.head),
                    bytemuck::cast_slice(&self.tail),
                )?;
                for (port, route) in self.routes.iter().enumerate() {
                    if let Some((vector, Route::Staged { start, sum })) = route {
                        sum.launch(scratch + *start as Address, arrays[*vector].address, adds(port))?;
                    }
                }
            }
            Result::Ok(())
        })?;
        Ok(status)
    }
}

/// The ports as the vectors see them, and the tables of those that merge.
fn merge(ports: &[Port], plan: &Plan, jit: &Jit) -> Result<(Vec<Port>, Vec<Arc<Merged>>)> {
    let (mut merged, mut tables) = (ports.to_vec(), Vec::new());
    for &port in &plan.patched {
        let (Work::Elements(elems), Some(view)) = (plan.work, &ports[port].view) else { continue };
        let table = view.restriction.merged(elems, jit)?;
        merged[port] = ports[port].merged(&table.list);
        tables.push(table);
    }
    Ok((merged, tables))
}

/// What an apply moves to and from memory, for each element. The outputs share their offsets with the inputs.
fn bytes_per_element(description: &Description, ports: &[Port]) -> usize {
    let bytes = ports.iter().filter_map(|port| {
        let restriction = &port.view.as_ref()?.restriction;
        let has_offsets = !port.is_output() && matches!(restriction.placement, Placement::Offsets(..));
        let values = restriction.length.min(restriction.num_nodes() * restriction.num_comp);
        Some(
            values * description.precision.bytes()
                + usize::from(has_offsets) * restriction.num_nodes() * size_of::<i32>(),
        )
    });
    bytes.sum::<usize>().div_ceil(description.num_elem).max(1)
}

fn joined(first: &[i32], second: &[i32]) -> Result<Vec<i32>> {
    let mut both = try_filled(first.len() + second.len(), 0)?;
    both[..first.len()].copy_from_slice(first);
    both[first.len()..].copy_from_slice(second);
    Ok(both)
}
