//! What the objects of one Ceed share.

use std::sync::Arc;

use parking_lot::Mutex;

use super::resource::Resource;
use super::table::Table;
use crate::error::Result;
use crate::host::{Ceed, Owned, RawCeed};
use crate::jit::Jit;
use crate::operator::Sums;

pub struct Engine {
    /// The name that the user asked for.
    pub resource: Resource,
    pub device_id: Option<u32>,
    pub jit: Arc<Jit>,
    /// How its fused operators add, unless the user wants them all ordered.
    pub sums: Sums,
    pub table: &'static dyn Table,
    /// The user's Ceed. Its own data clears this before it goes.
    pub(super) outermost: Mutex<Option<Ceed<'static>>>,
}

impl Engine {
    /// With stock, a basis keeps the user's Ceed alive, and ref's link to its parent relies on that.
    /// Ours may belong to an inner Ceed, so each holds this too.
    pub fn hold_outermost(&self) -> Result<Option<Owned<RawCeed>>> {
        self.outermost.lock().map(Ceed::keep).transpose()
    }
}
