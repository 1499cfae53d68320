//! A user's QFunction as a source that follows a fused kernel's own, with what libCEED's compiles promise it.

mod directives;
mod snapshot;

use std::fs;
use std::path::{Path, PathBuf};

use snapshot::Snapshot;
pub use snapshot::{MOST_BYTES, MOST_DEPTH, decode};

use crate::device::{Header, Source};
use crate::error::{Result, fusable};
use crate::precision::Precision;
use crate::process::write_unsignalled;

/// Which compiler reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Dialect {
    Cuda,
    Hip,
}

/// Where a QFunction's text comes from.
pub enum Origin<'a> {
    /// libCEED 0.12 reads it, and its own types, with every include put in place.
    #[allow(missing_docs)]
    Loaded { types: &'a str, text: &'a str },
    /// Later ones leave the includes to the compiler.
    #[allow(missing_docs)]
    File { path: &'a Path, roots: &'a [PathBuf], defines: &'a [String] },
}

/// Always inlined, since a call would put its arguments in local memory.
const MACROS: &str = "#define CEED_QFUNCTION(name) inline __attribute__((always_inline)) __device__ int name
#define CEED_QFUNCTION_HELPER inline __device__
#define CeedPragmaSIMD
#define CEED_Q_VLA 1
";

/// What libCEED's types need, and stock gets from headers that not every ROCm has.
const HIP_TYPES: &str = "typedef int int32_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#if HIP_VERSION_MAJOR >= 7
using __hip_internal::int64_t;
#endif
#ifndef NULL
#define NULL nullptr
#endif
";

/// A snapshot of the function `name`, which defines `call_compiled` of kernels/stages/qfunction.h.
pub fn source(name: &str, origin: Origin, dialect: Dialect, precision: Precision) -> Result<Source> {
    let is_identifier =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    fusable!(is_identifier, "give the QFunction a plain C name", "its name is not a C identifier");
    let mut text = String::from(if dialect == Dialect::Hip { HIP_TYPES } else { "" });
    let headers = match origin {
        Origin::Loaded { types, text: own } => {
            fusable!(
                own.len() <= MOST_BYTES,
                "include less from the QFunction's source",
                "its source is over the limit of {MOST_BYTES} bytes"
            );
            let mut snapshot = Snapshot::new(&[]);
            let headers = [("qfunction/types.h", types), ("qfunction/source.h", own)];
            text += MACROS;
            text.extend(headers.map(|(name, _)| format!("#include \"{name}\"\n")));
            headers
                .into_iter()
                .map(|(name, text)| Header::new(name, snapshot.add_text(text)?))
                .collect::<Result<_>>()?
        }
        Origin::File { path, roots, defines } => {
            for define in defines {
                let is_one_line = !define.contains(['\n', '\r']) && !define.trim_end().ends_with('\\');
                fusable!(is_one_line, "keep each JIT define on one line", "the JIT define {define:?} has a line break");
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                text += &format!("#define {name} {value}\n");
            }
            let mut snapshot = Snapshot::new(roots);
            text +=
                &snapshot.add_text(&format!("#define CEED_RUNNING_JIT_PASS 1\n{MACROS}#include <ceed/types.h>\n"))?;
            text += &format!("#include \"{}\"\n", snapshot.add_file(path)?);
            snapshot.into_headers()
        }
    };
    let scalar = precision.c_type();
    text += &format!(
        "template <>\nFERROCEED_FN void ferroceed::call_compiled<{scalar}>(void *ferroceed_context, \
         const {scalar} *const *ferroceed_in, {scalar} *const *ferroceed_out) {{\n  \
         ::{name}(ferroceed_context, 1, ferroceed_in, ferroceed_out);\n}}\n"
    );
    let defines = Vec::from_iter((dialect == Dialect::Cuda).then(|| "int32_t=int".into()));
    Ok(Source { defines, ..Source::new(text, headers) })
}

/// Writes out a source that did not compile, and names the file that the compiler's log blames first.
pub fn keep(source: &Source, log: &str) -> String {
    let write = || {
        let folder = tempfile::Builder::new().prefix("ferroceed-failed-").tempdir()?;
        let main = source.write_to(folder.path())?;
        fs::write(folder.path().join("options"), source.arguments().map(|option| option + "\n").collect::<String>())?;
        let blamed = source.headers.iter().filter_map(|header| Some((log.find(header.name())?, header.name()))).min();
        let headers = folder.keep().join(Source::HEADER_FOLDER);
        std::io::Result::Ok(blamed.map_or(main, |(_, name)| headers.join(name)))
    };
    write_unsignalled(write).map_or_else(
        |error| format!("its source could not be kept ({error})"),
        |main| format!("its source is kept in {main:?}"),
    )
}
