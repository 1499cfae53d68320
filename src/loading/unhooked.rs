//! Registering unasked, where libCEED's own entries do not pass our hooks.

use super::{entries, inits, registry};
use crate::backend::{Flavor, Resource, Vendor, check_vendor};
use crate::error::Result;
use crate::host::{Ceed, Host};
use crate::log;

/// For a program that links us after libCEED, and so never calls us. The order is that of importance,
/// since the slots may run out.
pub fn register_everything() {
    if registry::is_disabled() {
        return;
    }
    Resource::displaced().for_each(registry::note_too_late);
    Resource::displaced().for_each(append_or_warn);
    if let Err(error) = registry::add(Resource::Emulator) {
        log::info(&error.to_string());
    }
}

/// For a libCEED that binds its own calls, as `-Bsymbolic-functions` makes it. We see only the
/// program's `CeedInit`, and take only what that asks for: once shared is ours, gen cannot reach stock's.
pub fn register_for(request: &str) -> Result<()> {
    registry::register_stock()?;
    if let Some(resource) = requested(request).filter(|_| !entries::is_hooked()) {
        append_or_warn(resource);
        if let Resource::Gpu(vendor, Flavor::Shared) = resource
            && entries::holds(resource)
        {
            log::info(&format!(
                "this libCEED binds its own calls, so from now on {} builds on our bases, and may be slower on \
                 operators that we do not fuse: link libCEED without -Bsymbolic-functions",
                vendor.prefix("gen")
            ));
        }
    }
    Ok(())
}

/// Such a libCEED starts gen unseen, so we take over its operators' applies once the program's `CeedInit` returns.
pub fn fuse_if_gen(ceed: Ceed, request: &str) -> Result<()> {
    let resource = ceed.resource()?;
    let is_unwrapped = |vendor: &Vendor| resource == vendor.prefix("gen") && entries::gen_init(*vendor).is_none();
    match Vendor::ALL.into_iter().find(is_unwrapped) {
        Some(vendor) if check_vendor(ceed.host, vendor).inspect_err(entries::warn_stock_stays).is_ok() => {
            inits::fuse_gen(ceed, vendor, request)
        }
        _ => Ok(()),
    }
}

fn append_or_warn(resource: Resource) {
    // One cause, one line, however many resources it costs.
    if let Err(error) = Host::get().and_then(Host::passes_self_test) {
        entries::warn_stock_stays(&error);
    } else if let Err(error) = registry::add(resource) {
        log::warn(&format!("{error}, so {} is left as it was", resource.prefix()));
    }
}

/// The resource of ours that libCEED would match with this request, which may be cut short.
fn requested(request: &str) -> Option<Resource> {
    let stem = request.strip_prefix("help:").unwrap_or(request).split(':').next()?;
    Resource::displaced().chain([Resource::Emulator]).find(|resource| {
        // What is shared with ref's name, as `/gpu/cuda/` is, picks a stock backend.
        resource.prefix().starts_with(stem) && !resource.reference().starts_with(stem)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_match_as_in_libceed() {
        let prefix = |request| requested(request).map(Resource::prefix);
        assert_eq!(prefix("/gpu/cuda/sh:device_id=1").unwrap(), "/gpu/cuda/shared");
        assert_eq!(prefix("/gpu/hip/magma").unwrap(), "/gpu/hip/magma");
        assert_eq!(prefix("help:/gpu/cuda/magma/").unwrap(), "/gpu/cuda/magma/det");
        assert_eq!(prefix("/cpu/self/f").unwrap(), "/cpu/self/ferroceed");
        for request in ["", "/gpu", "/gpu/cuda", "/gpu/cuda/", "/gpu/cuda/gen", "/gpu/cuda/shared/x", "/cpu/self"] {
            assert_eq!(prefix(request), None, "{request}");
        }
    }
}
