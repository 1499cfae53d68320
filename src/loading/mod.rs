//! Getting in: the hooks, the constructor, libCEED's table, and the stock inits that we displace.

#[cfg(not(feature = "static"))]
mod bypass;
#[cfg(not(feature = "static"))]
mod constructor;
pub mod entries;
mod hooks;
#[cfg(not(feature = "static"))]
mod init_hook;
pub mod inits;
pub mod registry;
#[cfg(not(feature = "static"))]
mod trampoline;
#[cfg(not(feature = "static"))]
mod unhooked;
mod watching;
