//! Working space that kernels use one after another.

use parking_lot::Mutex;

use super::{Address, Buffer, Device};
use crate::error::Result;

/// One buffer, as large as the most that anyone has reserved.
#[derive(Default)]
pub struct Scratch(Mutex<Option<(Box<dyn Buffer>, usize)>>);

impl Scratch {
    /// From now on it holds at least this many bytes.
    pub fn reserve(&self, device: &dyn Device, bytes: usize) -> Result<()> {
        let mut held = self.0.lock();
        if bytes > held.as_ref().map_or(0, |&(_, size)| size) {
            *held = Some((device.allocate(bytes)?, bytes));
        }
        Ok(())
    }

    /// Gives `launch` its address, and keeps others from queueing their own use of it meanwhile.
    pub fn lend<T>(&self, launch: impl FnOnce(Address) -> T) -> T {
        let held = self.0.lock();
        launch(held.as_ref().map_or(0, |(buffer, _)| buffer.address()))
    }
}
