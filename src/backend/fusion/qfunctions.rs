//! What no getter tells of a QFunction, noted as it happens, and the code that a kernel runs for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Fuser;
use crate::backend::resource::Vendor;
use crate::device::Source;
use crate::error::{Error, Result, fusable};
use crate::host::{self, Counted};
use crate::operator::QFunction;
use crate::process::Global;
use crate::qfunction::{self, Dialect, Origin};

#[derive(Default)]
struct Notes {
    /// What libCEED 0.12 read at creation. The file may have changed since.
    text: Option<Arc<str>>,
    /// ref compiles a QFunction once for all its operators, so later changes to its files mean nothing. gen reads
    /// them again for each operator.
    source: Option<Arc<Source>>,
    has_own_kernel: bool,
}

/// The live QFunctions of the Ceeds that compile them for us.
static NOTES: Global<BTreeMap<usize, Notes>> = Global::new(BTreeMap::new());

pub fn note_created(handle: host::QFunction) -> Result<()> {
    let text = if handle.host.loads_sources() { handle.load_source()? } else { None };
    NOTES.lock().insert(
        handle.raw().address(),
        Notes { text: text.map(|text| qfunction::decode(&text).into()), ..Notes::default() },
    );
    Ok(())
}

pub fn note_own_kernel(handle: host::QFunction) {
    NOTES.lock().entry(handle.raw().address()).or_default().has_own_kernel = true;
}

pub fn note_destroyed(handle: host::QFunction) {
    NOTES.lock().remove(&handle.raw().address());
}

/// A program may give one at any time.
pub(super) fn check_no_own_kernel(handle: host::QFunction) -> Result<()> {
    let has_own_kernel = NOTES.lock().get(&handle.raw().address()).is_some_and(|notes| notes.has_own_kernel);
    fusable!(!has_own_kernel, "give the QFunction a source file instead", "the program gave it a kernel of its own");
    Ok(())
}

pub(super) fn body(fuser: &Fuser, handle: host::QFunction, name: &str) -> Result<QFunction> {
    check_no_own_kernel(handle)?;
    if let [[(_, input)], [(_, output)]] = handle.fields()?.each_ref().map(Vec::as_slice)
        && input == output
        && handle.is_identity()?
    {
        return Ok(QFunction::Identity);
    }
    let Some(vendor) = fuser.vendor else {
        let length = handle.vector_length()?;
        fusable!(
            length <= 1,
            "create it with a vector length of 1",
            "the emulator calls it for one point, and it wants {length}"
        );
        fusable!(handle.host_function()? != 0, "give the QFunction a function", "it has no function for the host");
        return Ok(QFunction::Host);
    };

    let declined = |why: &str, remedy| Error::Declined { why: why.into(), remedy };
    let no_source = || declined("it has no source file", "create the QFunction with the location of its source");
    let notes = NOTES.lock().get(&handle.raw().address()).map(|notes| (notes.text.clone(), notes.source.clone()));
    let (text, known) =
        notes.ok_or_else(|| declined("another Ceed made its QFunction", "create both with one Ceed"))?;
    if let Some(source) = known.filter(|_| !fuser.is_under_gen()) {
        return Ok(QFunction::Compiled(source));
    }
    let owner = handle.ceed()?;
    let (ceed, precision) = (owner.borrow(), handle.host.precision);
    fusable!(
        !ceed.compiles_with_clang()?,
        "write the QFunction in C, and leave it to NVRTC",
        "libCEED compiles it with clang"
    );
    let dialect = if vendor == Vendor::Cuda { Dialect::Cuda } else { Dialect::Hip };
    let source = if handle.host.loads_sources() {
        let (text, types) = (text.ok_or_else(no_source)?, qfunction::decode(&ceed.load_types()?));
        qfunction::source(name, Origin::Loaded { types: &types, text: &text }, dialect, precision)
    } else {
        let (path, roots, defines) =
            (handle.source_path()?.ok_or_else(no_source)?, ceed.jit_roots()?, ceed.jit_defines()?);
        qfunction::source(name, Origin::File { path: &path, roots: &roots, defines: &defines }, dialect, precision)
    };
    let source = Arc::new(source?);
    NOTES.lock().entry(handle.raw().address()).and_modify(|notes| notes.source = Some(source.clone()));
    Ok(QFunction::Compiled(source))
}
