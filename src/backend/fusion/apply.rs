//! Applying an operator to libCEED's vectors, or deciding not to. Whatever is declined is left as it was.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrayvec::ArrayVec;
use parking_lot::Mutex;

use super::describe::{Holds, MOST_VECTORS, Setting, Wire, Wiring};
use super::stock_copy::{self, Checks};
use super::{Fuser, gen_faults, qfunctions};
use crate::error::{Error, Result, ensure, fusable};
use crate::host::{Access, Memory, Operator, Owned, RawCeed, Vector};
use crate::log;
use crate::operator::{self, Array, Launcher, Otherwise};
use crate::report::{self, List};
use crate::settings::{self, Operators};

static FUSED_APPLIES: AtomicU64 = AtomicU64::new(0);

/// Operators that this process has applied fused.
pub fn fused_count() -> u64 {
    FUSED_APPLIES.load(Relaxed)
}

/// What an apply does to its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    Add,
    /// As if they had been cleared first.
    Overwrite,
}

struct Kernel {
    launcher: Launcher,
    /// What each vector needs.
    lengths: Vec<usize>,
    checks: Option<Box<Checks>>,
}

/// An operator as it was when we planned for it.
struct Prepared {
    wires: Vec<Wire>,
    /// There is none if the operator was declined.
    kernel: Option<Kernel>,
    /// Last, since the launcher reads their arrays.
    _holds: Holds,
}

/// What we keep beside one of stock's operators.
pub struct FusedOperator {
    fuser: Fuser,
    is_at_points: bool,
    /// Taken out while it is in use: libCEED's error handler may never return, and a lock would stay held.
    prepared: Mutex<Option<Box<Prepared>>>,
    /// ref finds JIT roots through an uncounted link to it.
    _outermost: Option<Owned<RawCeed>>,
}

impl FusedOperator {
    pub fn new(fuser: &Fuser, is_at_points: bool) -> Result<Self> {
        let outermost = fuser.engine.as_ref().map_or(Ok(None), |engine| engine.hold_outermost())?;
        Ok(Self { fuser: fuser.clone(), is_at_points, prepared: Mutex::default(), _outermost: outermost })
    }

    /// Whether it was applied. If not, that is still to do; to overwrite, by clearing the outputs and adding.
    pub fn apply(&self, operator: Operator, active: [Vector; 2], write: Write) -> Result<bool> {
        let is_fused = self.with_kernel(operator, active, |setting, wiring, kernel| {
            // Releases differ on whether an output that no field uses is cleared.
            if write == Write::Overwrite && active[1].is_given() && !setting.has_active_output() {
                return Ok(false);
            }
            match self.launch(operator, setting, wiring, kernel, write) {
                Err(why @ Error::Declined { .. }) => self.report(setting, &why).map(|()| false),
                outcome => outcome.map(|()| true),
            }
        })?;
        report::note_served(List::Operators, is_fused);
        Ok(is_fused)
    }

    /// Whether it has a kernel, which this builds if need be.
    pub fn is_fusable(&self, operator: Operator, active: [Vector; 2]) -> Result<bool> {
        self.with_kernel(operator, active, |_, _, _| Ok(true))
    }

    /// Whether stock gen's assembly must give way to its fallback's.
    pub fn gen_cannot_assemble(&self, operator: Operator) -> Result<bool> {
        match Setting::of(operator, self.is_at_points).and_then(|setting| gen_faults::cannot_assemble(&setting)) {
            Err(error @ Error::Host(_)) => Err(error),
            verdict => Ok(verdict.unwrap_or(false)),
        }
    }

    fn with_kernel(
        &self,
        operator: Operator,
        active: [Vector; 2],
        work: impl FnOnce(&Setting, &Wiring, &mut Kernel) -> Result<bool>,
    ) -> Result<bool> {
        if operator.num_elem()? == 0 {
            return Ok(false);
        }
        let setting = match Setting::of(operator, self.is_at_points) {
            Err(error @ Error::Host(_)) => return Err(error),
            Err(why) => {
                log::info(&format!("not fused: an operator: {why}"));
                self.note_declined(&why);
                return Ok(false);
            }
            Ok(setting) => setting,
        };
        let (wiring, known) = (setting.wiring(active), self.prepared.lock().take());
        let mut prepared = match known.filter(|known| known.wires == *wiring.wires) {
            Some(known) => known,
            None => Box::new(report::set_up(|| self.prepare(operator, &setting, &wiring.wires))?),
        };
        let outcome = prepared.kernel.as_mut().map_or(Ok(false), |kernel| work(&setting, &wiring, kernel));
        *self.prepared.lock() = Some(prepared);
        outcome
    }

    fn prepare(&self, operator: Operator, setting: &Setting, wires: &[Wire]) -> Result<Prepared> {
        if self.fuser.is_under_gen() && self.gen_cannot_assemble(operator)? {
            gen_faults::assemble_by_fallback(operator)?;
            if let Some(vendor) = self.fuser.vendor.filter(|_| self.is_at_points) {
                gen_faults::warn_of_assembly_at_points(setting, vendor)?;
            }
        }
        let (mut holds, mut kernel, jit) = (Holds::default(), None, &self.fuser.jit);
        let must_fuse = self.fuser.is_under_gen() || settings::operators() == Operators::Ordered;
        let otherwise = if must_fuse { Otherwise::Worse } else { Otherwise::OurBases };
        let outcome = jit.device().while_current(&mut || {
            let description = setting.describe(&self.fuser, operator, wires, &mut holds)?;
            let (launcher, lengths) = (operator::build(&description, otherwise, jit)?, description.vector_lengths());
            kernel = Some(Kernel { launcher, lengths, checks: Checks::if_wanted() });
            Ok(())
        });
        match outcome {
            Err(error @ Error::Host(_)) => return Err(error),
            Err(why) => self.report(setting, &why)?,
            Ok(()) => {}
        }
        Ok(Prepared { wires: wires.into(), kernel, _holds: holds })
    }

    fn launch(
        &self,
        operator: Operator,
        setting: &Setting,
        wiring: &Wiring,
        Kernel { launcher, lengths, checks }: &mut Kernel,
        write: Write,
    ) -> Result<()> {
        const STOCK_EXPLAINS: &str = "mend the call, which libCEED refuses too";
        let (qfunction, memory, first_output) = (setting.qfunction.borrow(), self.fuser.memory(), wiring.first_output);
        let mut arrays = ArrayVec::<_, MOST_VECTORS>::new();
        for (index, (vector, &needed)) in wiring.vectors.iter().zip(&*lengths).enumerate() {
            fusable!(vector.is_given(), STOCK_EXPLAINS, "a field has no vector");
            let length = vector.length()?;
            fusable!(length >= needed, "pass a longer vector", "a vector is shorter than its restriction needs");
            let is_unread = length == 0 || if index < first_output { needed == 0 } else { write == Write::Overwrite };
            fusable!(
                !vector.is_locked()? && (is_unread || vector.has_values()?),
                STOCK_EXPLAINS,
                "a vector is in use, or has no values"
            );
            check_apart(
                wiring.vectors[..index].iter().all(|other| index < first_output || other.raw() != vector.raw()),
            )?;
            arrays.push(Array { address: 0, length: if index < first_output && needed == 0 { 0 } else { length } });
        }
        qfunctions::check_no_own_kernel(qfunction)?;
        fusable!(qfunction.has_usable_context()?, STOCK_EXPLAINS, "its context is in use, or has no data");

        self.fuser.jit.device().while_current(&mut || {
            if write == Write::Overwrite && launcher.is_unprepared() {
                report::set_up(|| launcher.prepare_to_overwrite(&self.fuser.jit));
            }
            let mut borrows = ArrayVec::<_, MOST_VECTORS>::new();
            for (index, (vector, array)) in
                wiring.vectors.iter().zip(&mut arrays).enumerate().filter(|(_, (_, array))| array.length > 0)
            {
                let access = match write {
                    _ if index < first_output => Access::Read,
                    Write::Add => Access::Update,
                    Write::Overwrite => Access::Write,
                };
                borrows.push(vector.array(access, memory)?);
                array.address = borrows[borrows.len() - 1].address();
            }
            let end = |array: &Array| array.address + (array.length * qfunction.host.precision.bytes()) as u64;
            for (index, output) in arrays.iter().enumerate().skip(first_output) {
                check_apart(
                    arrays[..index].iter().all(|other| end(other) <= output.address || end(output) <= other.address),
                )?;
            }
            let mut launch = || {
                let context = qfunction.context(memory)?;
                let function = if memory == Memory::Host { qfunction.host_function()? } else { 0 };
                FUSED_APPLIES.fetch_add(1, Relaxed);
                // SAFETY: the arrays are on the device, long enough and apart, and the rest is the QFunction's own.
                let status =
                    unsafe { launcher.launch(&arrays, context.address(), function, write == Write::Overwrite)? };
                ensure!(status == 0, Backend, "the QFunction {:?} returned {status}", qfunction.name()?);
                Ok(())
            };
            let Some(checks) = checks else { return launch() };
            let (fuser, adds) = (&self.fuser, write == Write::Add);
            // SAFETY: as for the launch, which has not borrowed the context yet.
            unsafe {
                checks.around(&stock_copy::Apply { fuser, operator, setting, wiring, arrays: &arrays, adds }, launch)
            }
        })
    }

    fn note_declined(&self, why: &Error) {
        let remedy = match why {
            Error::Declined { remedy, .. } => remedy,
            Error::Compile(_) => "if libCEED's own backends compile it, report this",
            Error::OutOfMemory(_) => "leave more memory free for the first apply",
            _ => "report this, with the output of `ferroceed doctor --json`",
        };
        if report::is_watching() {
            report::note_reason(&why.to_string(), remedy);
        }
        if self.fuser.is_under_gen() {
            report::note_gen_declined();
        }
    }

    /// Says why stock applies the operator.
    fn report(&self, setting: &Setting, why: &Error) -> Result<()> {
        self.note_declined(why);
        let name = setting.qfunction.borrow().name()?;
        let name = if name.is_empty() { "a QFunction with no name".into() } else { name.escape_debug().to_string() };
        let message = format!("not fused: {name}: {why}");
        let gen_fault = if self.fuser.is_under_gen() { gen_faults::silent(setting).unwrap_or(None) } else { None };
        if let Some((fault, vendor)) = gen_fault.zip(self.fuser.vendor) {
            let (stock, right) = (vendor.prefix("gen"), vendor.prefix("shared"));
            log::warn(&format!("{message}. libCEED's own {stock} gets {fault} wrong: use {right}"));
        } else if settings::operators() == Operators::Ordered {
            log::warn(&format!("{message}. FERROCEED_OPERATORS=ordered has no effect on it"));
        } else if matches!(why, Error::Compile(_)) {
            log::warn(&message);
        } else {
            log::info(&message);
        }
        Ok(())
    }
}

/// One kernel would read what it is writing. ref gathers everything first.
fn check_apart(are_apart: bool) -> Result<()> {
    fusable!(are_apart, "give the output memory of its own", "an output overlaps another of its vectors");
    Ok(())
}
