//! What a backend must know of libCEED's table. That depends on how we were loaded, so `loading` answers.

use super::resource::{Resource, Vendor};
use crate::error::Result;
use crate::host::{Host, Owned, RawCeed};

pub trait Table: Sync {
    /// Whether libCEED will answer this resource with us.
    fn holds(&self, resource: Resource) -> bool;

    /// Whether the stock backend that we displaced from this resource is still within reach.
    fn has_displaced(&self, resource: Resource) -> bool;

    /// Whether this vendor's gen gets stock shared, and not us.
    fn shields_gen(&self, vendor: Vendor) -> bool;

    /// A resource of ours that gen does not take for shared.
    fn basis_owner(&self, vendor: Vendor) -> Result<Resource>;

    /// `CeedInit`, as if we had displaced nothing.
    fn start_stock(&self, host: &'static Host, request: &str) -> Result<Owned<RawCeed>>;
}
