//! The resources that we offer: what they delegate to, and what their callbacks do. One engine serves them all.

mod apply;
mod basis;
mod ceed;
mod engine;
pub mod fusion;
mod gen_mirror;
pub mod kinds;
mod request;
#[cfg(test)]
mod request_fuzz;
mod resource;
mod stock_basis;
mod table;
mod vendor_check;
mod verify;

pub use basis::BasisData;
pub use ceed::{CeedData, Started, start};
pub use request::device_id;
pub use resource::{Flavor, Resource, Vendor};
pub use table::Table;
pub use vendor_check::check_vendor;
