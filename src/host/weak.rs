//! Symbols that the linker may leave null.

/// Defines `fn $find(name)`, which gives the address of any of these symbols.
macro_rules! weak_symbols {
    ($vis:vis fn $find:ident: $($name:ident)*) => {
        // Stable Rust has no weak references. These directives suit any 64-bit ELF target.
        std::arch::global_asm!(
            ".pushsection .data.rel.ro.ferroceed, \"aw\"",
            ".balign 8",
            $(concat!(
                ".weak ", stringify!($name), "\n",
                ".globl ferroceed_weak_", stringify!($name), "\n",
                ".hidden ferroceed_weak_", stringify!($name), "\n",
                "ferroceed_weak_", stringify!($name), ": .quad ", stringify!($name),
            ),)*
            ".popsection",
        );

        $vis fn $find(name: &str) -> Option<*mut std::ffi::c_void> {
            $(if name == stringify!($name) {
                // SAFETY: the word is defined above, and only the loader writes it.
                unsafe extern "C" {
                    #[link_name = concat!("ferroceed_weak_", stringify!($name))]
                    safe static ADDRESS: usize;
                }
                return (ADDRESS != 0).then_some(ADDRESS as *mut std::ffi::c_void);
            })*
            None
        }
    };
}
pub(super) use weak_symbols;
