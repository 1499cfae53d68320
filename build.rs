//! Link options for the shared library.

fn main() {
    // libCEED keeps our function pointers for good, so `dlclose` must not unmap them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
