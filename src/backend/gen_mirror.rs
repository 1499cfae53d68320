//! libCEED 0.12.0's gen casts the private data of any tensor basis to stock shared's struct, and reads
//! four device arrays from it. That release is frozen, so our data starts with the same layout.

use super::{Resource, Vendor};
use crate::basis;
use crate::device::{Address, Buffer};
use crate::element::{Definition, Matrix, Space};
use crate::error::{Result, ensure};
use crate::host::{self, GenBackend, Host};

/// Whether a GPU basis of ours can be kept safe from this host's gen.
pub fn check_gen(host: &Host) -> Result<()> {
    ensure!(
        host.gen_backend != GenBackend::ReadsUnknownLayout,
        Unsupported,
        "this libCEED is neither release 0.12.0 nor newer than March 2025, and its gen backend could misread our bases"
    );
    Ok(())
}

#[derive(Default)]
#[repr(C)]
pub struct GenMirror {
    /// The struct's 96 bytes. gen reads none of its other fields.
    words: [Address; 12],
    _arrays: Vec<Box<dyn Buffer>>,
}

impl GenMirror {
    /// Empty wherever gen cannot come to read it.
    pub fn new(resource: Resource, handle: host::Basis, basis: &basis::Basis) -> Result<Self> {
        let (definition, mut mirror) = (basis.definition(), Self::default());
        let first_word = match resource {
            _ if handle.host.gen_backend != GenBackend::ReadsFrozenLayout || definition.space != Space::Tensor => {
                return Ok(mirror);
            }
            Resource::Emulator => return Ok(mirror),
            Resource::Gpu(Vendor::Cuda, _) => 6,
            Resource::Gpu(Vendor::Hip, _) => 8,
        };
        let &Definition { p, q, precision, .. } = definition;
        // libCEED takes a missing array for zeros.
        let matrix = |matrix: &Option<Matrix>| {
            precision.encode_rows(q, p, |row, column| matrix.as_ref().map_or(0.0, |matrix| matrix.at(row, column)))
        };
        let arrays = [
            Some(matrix(&definition.interp)?),
            Some(matrix(&definition.derivative)?),
            // SAFETY: this is a tensor basis, with the sizes just checked.
            (definition.dim == 3 && q >= p).then(|| unsafe { handle.collocated_grad(q) }).transpose()?,
            Some(precision.encode(definition.q_weight.as_deref().unwrap_or(&vec![0.0; q]))),
        ];
        for (word, contents) in mirror.words[first_word..].iter_mut().zip(arrays) {
            if let Some(contents) = contents {
                let array = basis.jit().device().upload(&contents)?;
                *word = array.address();
                mirror._arrays.push(array);
            }
        }
        Ok(mirror)
    }
}
