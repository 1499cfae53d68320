//! Link options for the shared library and the command.

fn main() {
    // libCEED keeps our function pointers for good, so `dlclose` must not unmap them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // Only packaging/common.sh asks for one. Cargo makes no file of that name, so a program linked with
    // target/release/libferroceed.so would not start.
    if let Ok(soname) = std::env::var("FERROCEED_SONAME") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{soname}");
    }
    // An older glibc to link with, for the archive and the wheel. Debian's gcc would find its own first, by
    // paths that `--sysroot` leaves alone.
    if let Ok(root) = std::env::var("FERROCEED_SYSROOT") {
        for option in [format!("--sysroot={root}"), format!("-B{root}/usr/lib64"), format!("-L{root}/lib64")] {
            println!("cargo::rustc-link-arg={option}");
        }
    }
    println!("cargo::rerun-if-env-changed=FERROCEED_SYSROOT");
    println!("cargo::rerun-if-env-changed=FERROCEED_SONAME");
    println!("cargo::rerun-if-changed=build.rs");
}
