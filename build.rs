//! Link options for the shared library.

fn main() {
    // libCEED keeps our function pointers for good, so `dlclose` must not unmap them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // Only packaging/install.sh asks for one. Cargo makes no file of that name, so a program linked with
    // target/release/libferroceed.so would not start.
    if let Ok(soname) = std::env::var("FERROCEED_SONAME") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{soname}");
    }
    println!("cargo::rerun-if-env-changed=FERROCEED_SONAME");
    println!("cargo::rerun-if-changed=build.rs");
}
