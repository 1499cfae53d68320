//! The resources that we offer: how they enter libCEED's table, what they delegate to, and what their
//! callbacks do. One engine serves them all.

mod apply;
mod basis;
#[cfg(not(feature = "static"))]
pub mod bypass;
mod ceed;
mod gen_mirror;
pub mod registry;
mod request;
#[cfg(test)]
mod request_fuzz;
mod resource;
pub mod stock;
#[cfg(not(feature = "static"))]
pub mod unhooked;

pub use basis::BasisData;
pub use ceed::{CeedData, Started, start};
pub use resource::{Flavor, Resource, Vendor};
