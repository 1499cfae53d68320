//! Registering unasked, where libCEED's own entries do not pass our hooks.

use once_cell::sync::OnceCell;

use super::{entries, registry};
use crate::backend::Resource;
use crate::error::Result;
use crate::host::{Host, Located, check};
use crate::log;

/// For a program that links us after libCEED, and so never calls us. The order is that of importance,
/// since the slots may run out.
pub fn register_everything() {
    if registry::is_disabled() {
        return;
    }
    Resource::displaced().for_each(append_or_warn);
    if let Err(error) = registry::add(Resource::Emulator) {
        log::info(&error.to_string());
    }
}

/// For a libCEED that binds its own calls, as `-Bsymbolic-functions` makes it. We see only the
/// program's `CeedInit`, and take only what that asks for: once shared is ours, gen cannot reach stock's.
pub fn register_for(request: &str) -> Result<()> {
    // libCEED registers in its first `CeedInit`, which is not safe from two threads at once. This is.
    static REGISTERED: OnceCell<()> = OnceCell::new();
    let register_all = Located::get()?.registry.CeedRegisterAll;
    // SAFETY: the function takes no arguments, and creates no Ceed.
    REGISTERED.get_or_try_init(|| check(unsafe { register_all() }))?;
    if let Some(resource) = requested(request).filter(|_| !entries::is_hooked()) {
        append_or_warn(resource);
    }
    Ok(())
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
