//! A kernel's fixed arguments, with the tables that they point to.

use crate::device::Buffer;
use crate::error::Result;
use crate::jit::Jit;

/// An argument that is the same in every call.
#[derive(Clone, Debug)]
pub enum Argument {
    /// These bytes.
    Value(Vec<u8>),
    /// The address of a copy of these bytes.
    Array(Vec<u8>),
}

/// Arguments as a kernel takes them, with the memory that they point to.
pub struct BoundArguments {
    /// The arguments, one after another.
    pub bytes: Vec<u8>,
    _buffers: Vec<Box<dyn Buffer>>,
}

impl BoundArguments {
    /// Allocates and uploads what the arguments need.
    pub fn new(arguments: Vec<Argument>, jit: &Jit) -> Result<Self> {
        let (mut bytes, mut buffers) = (Vec::new(), Vec::new());
        for argument in arguments {
            let buffer = match argument {
                Argument::Value(value) => {
                    bytes.extend(value);
                    continue;
                }
                Argument::Array(contents) => jit.device().upload_once(contents)?,
            };
            bytes.extend(buffer.address().to_ne_bytes());
            buffers.push(buffer);
        }
        Ok(Self { bytes, _buffers: buffers })
    }
}
