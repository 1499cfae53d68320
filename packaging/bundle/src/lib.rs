//! Puts libferroceed.so inside the command, since `cargo install` copies nothing but programs.

use std::path::Path;
use std::{env, fs};

use proc_macro::{Literal, TokenStream, TokenTree};

/// The shared library as a byte string. It is empty where none is built, as under `cargo check`.
///
/// Only the compiler's own command line tells where cargo has put it: beside the rlib that the command links.
#[proc_macro]
pub fn library(_: TokenStream) -> TokenStream {
    let read = |argument: &str| fs::read(Path::new(argument.strip_prefix("ferroceed=")?).with_extension("so")).ok();
    let bytes = env::args_os().find_map(|argument| read(argument.to_str()?));
    TokenTree::from(Literal::byte_string(&bytes.unwrap_or_default())).into()
}
