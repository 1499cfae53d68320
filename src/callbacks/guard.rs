//! Turns errors and panics into libCEED errors.

use std::ffi::{CStr, c_int};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Result};
use crate::host::{Counted, Host, RawCeed};
use crate::process::{print_error, uncancelled};

/// Runs `work`, and hands any failure to the Ceed that `work` has named by then, or else to none.
///
/// The thread cannot be cancelled during `work`. The handler may abort, exit or jump away, so it is called
/// last, when nothing is held any more.
///
/// # Safety
/// The Ceed must still be live after `work`.
pub unsafe fn guard(function: &CStr, work: impl FnOnce(&mut RawCeed) -> Result<()>) -> c_int {
    let mut ceed = RawCeed::NULL;
    let (code, message) = match uncancelled(|| catch(|| work(&mut ceed))) {
        Ok(()) => return 0,
        Err(Error::Host(code)) => return code,
        Err(error) => (error.code(), terminated(&error)),
    };
    let message = CStr::from_bytes_until_nul(&message).unwrap_or_default();
    match (ceed != RawCeed::NULL).then(Host::get) {
        // SAFETY: the caller vouches for the Ceed.
        Some(Ok(host)) => unsafe { host.raise(ceed, function, code, message) },
        // Without a Ceed, libCEED's handler would abort a program that could go on without us.
        _ => {
            print_error(&[message.to_bytes(), b"\n"].concat());
            code
        }
    }
}

fn catch(work: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let why = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Backend(format!("internal error: {}", why.unwrap_or("unknown panic"))))
    })
}

/// On the stack, so that nothing leaks if the handler never returns. libCEED keeps no more than this.
fn terminated(error: &Error) -> [u8; 1024] {
    let mut message = [0; 1024];
    let _ = write!(&mut message[..1023], "ferroceed: {error}");
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        assert_eq!(
            catch(|| panic!("index {} is out", 7)),
            Err(Error::Backend("internal error: index 7 is out".into()))
        );
        // SAFETY: no Ceed is named.
        assert_eq!(unsafe { guard(c"test", |_| panic!("boom")) }, -2);
    }

    #[test]
    fn a_long_message_is_cut_and_still_ends() {
        let message = terminated(&Error::Compile("x".repeat(5000)));
        assert_eq!(CStr::from_bytes_until_nul(&message).unwrap().count_bytes(), 1023);
    }
}
