//! Gives a hook its return address, which tells which libCEED the call is for.

/// Exports `$name`, which calls `$target` with its own arguments and then its return address, or null on
/// other processors. The two registers are those of that last argument.
macro_rules! with_caller {
    ($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) => $target:ident, $x86_64:literal, $aarch64:literal) => {
        $(#[$doc])*
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        // SAFETY: this sets one register that the caller does not rely on, and leaves the stack as it was.
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) -> std::ffi::c_int {
            #[cfg(target_arch = "x86_64")]
            std::arch::naked_asm!(concat!("mov ", $x86_64, ", [rsp]"), "jmp {}", sym $target);
            #[cfg(target_arch = "aarch64")]
            std::arch::naked_asm!(concat!("mov ", $aarch64, ", x30"), "b {}", sym $target);
        }

        $(#[$doc])*
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        #[unsafe(no_mangle)]
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) -> std::ffi::c_int {
            // SAFETY: the contract is the same.
            unsafe { $target($($argument,)* std::ptr::null()) }
        }
    };
}
pub(super) use with_caller;
