//! Runs when the library is loaded. It acts only in a program that links us after libCEED.

use std::ffi::c_void;

use super::unhooked;
use crate::callbacks::guard;
use crate::library::{self, Library, Object};

ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn on_load() {
        // SAFETY: no Ceed is named.
        unsafe {
            guard(c"CeedRegister", |_| {
                if is_linked_behind_libceed() {
                    unhooked::register_everything();
                }
                Ok(())
            });
        }
    }
}

/// A library from `dlopen` joins the program's scope only after its constructors, and its caller picks
/// what to register. So finding ourselves there now means that we came with the program.
fn is_linked_behind_libceed() -> bool {
    let (program, us) = (Library::this(), || Object::holding(is_linked_behind_libceed as *const c_void));
    let is_ours = |name| library::address(&program, name).map(|address| Object::holding(address) == us());
    library::address(&program, "CeedDestroy").is_some()
        && is_ours("FerroceedGetLaunchCount") == Some(true)
        && is_ours("CeedRegisterImpl") == Some(false)
}
