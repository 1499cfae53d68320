//! A QFunction, its context, and what a Ceed says of compiling one.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use super::api::{CeedInt, RawQFunction};
use super::basis::decode_mode;
use super::operator::parts_of;
use super::operator_api::Texts;
use super::{Borrowed, Ceed, Host, Memory, Owned, RawCeed, check, lacks};
use crate::device::Address;
use crate::element::Mode;
use crate::error::Result;

pub type QFunction<'a> = Borrowed<'a, RawQFunction>;

impl<'a> QFunction<'a> {
    pub fn ceed(self) -> Result<Owned<RawCeed>> {
        let api = self.host.operator_api()?;
        // SAFETY: the QFunction is live.
        unsafe { Owned::get(self.host, |ceed| (api.CeedQFunctionGetCeed)(self.raw(), ceed)) }
    }

    /// Empty if it has no source.
    pub fn name(self) -> Result<String> {
        // SAFETY: the QFunction owns the string.
        let name = unsafe { bytes_of(self.read(self.host.operator_api()?.CeedQFunctionGetKernelName)?) };
        Ok(String::from_utf8_lossy(name.unwrap_or_default()).into_owned())
    }

    /// libCEED raises an error if there is no such file.
    pub fn source_path(self) -> Result<Option<PathBuf>> {
        // SAFETY: the QFunction owns the string.
        let path = unsafe { bytes_of(self.read(self.host.operator_api()?.CeedQFunctionGetSourcePath)?) };
        Ok(path.map(|path| OsStr::from_bytes(path).into()))
    }

    /// Its source with every include in place, from a host that [`Host::loads_sources`].
    pub fn load_source(self) -> Result<Option<Vec<u8>>> {
        let load = self
            .host
            .operator_api()?
            .CeedQFunctionLoadSourceToBuffer
            .ok_or_else(|| lacks("CeedQFunctionLoadSourceToBuffer"))?;
        // SAFETY: the buffer is ours to free.
        Ok(unsafe { take_text(self.read(load)?) })
    }

    pub fn host_function(self) -> Result<Address> {
        Ok(self.read(self.host.operator_api()?.CeedQFunctionGetUserFunction)? as Address)
    }

    pub fn vector_length(self) -> Result<usize> {
        self.count(self.host.operator_api()?.CeedQFunctionGetVectorLength)
    }

    pub fn is_identity(self) -> Result<bool> {
        self.read(self.host.operator_api()?.CeedQFunctionIsIdentity)
    }

    /// The mode and the size of each input, and of each output.
    pub fn fields(self) -> Result<[Vec<(Mode, usize)>; 2]> {
        let api = self.host.operator_api()?;
        let read = |&part| {
            let (mut mode, mut size) = (0, 0);
            // SAFETY: the QFunction keeps its fields alive.
            unsafe {
                check((api.CeedQFunctionFieldGetEvalMode)(part, &mut mode))?;
                check((api.CeedQFunctionFieldGetSize)(part, &mut size))?;
            }
            Ok((decode_mode(mode)?, size.max(0) as usize))
        };
        let [inputs, outputs] =
            parts_of(self, api.CeedQFunctionGetFields)?.map(|parts| parts.iter().map(read).collect::<Result<_>>());
        Ok([inputs?, outputs?])
    }

    /// Whether [`Self::context`] can be had: there is none, or it has data that nobody is writing.
    pub fn has_usable_context(self) -> Result<bool> {
        let api = self.host.operator_api()?;
        let (context, mut has_data, mut state) = (self.read(api.CeedQFunctionGetInnerContext)?, true, 0);
        if !context.is_null() {
            // SAFETY: the QFunction keeps its context alive.
            unsafe {
                check((api.CeedQFunctionContextHasValidData)(context, &mut has_data))?;
                check((api.CeedQFunctionContextGetState)(context, &mut state))?;
            }
        }
        Ok(has_data && state % 2 == 0)
    }

    /// For the function on the host, or for the source on the device. Fortran's differ.
    pub fn context(self, memory: Memory) -> Result<Context<'a>> {
        let api = self.host.operator_api()?;
        let (get, restore) = match memory {
            Memory::Host => (api.CeedQFunctionGetContextData, api.CeedQFunctionRestoreContextData),
            Memory::Device => (api.CeedQFunctionGetInnerContextData, api.CeedQFunctionRestoreInnerContextData),
        };
        let mut data = null_mut();
        // SAFETY: the QFunction is live.
        check(unsafe { get(self.raw(), memory as c_int, &mut data) })?;
        Ok(Context { owner: self, data, restore })
    }
}

/// A context's data, given back on drop.
pub struct Context<'a> {
    owner: QFunction<'a>,
    data: *mut c_void,
    restore: unsafe extern "C-unwind" fn(RawQFunction, *mut *mut c_void) -> c_int,
}

impl Context<'_> {
    /// Null if there is no context.
    pub fn address(&self) -> Address {
        self.data as Address
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        // SAFETY: this undoes our own borrow.
        unsafe { (self.restore)(self.owner.raw(), &mut self.data) };
    }
}

impl Host {
    /// Whether it reads a QFunction's source itself, when that is created. Later ones leave it to the compiler.
    pub fn loads_sources(&'static self) -> bool {
        self.operator_api().is_ok_and(|api| api.CeedGetJitDefines.is_none())
    }
}

type GetTexts = unsafe extern "C-unwind" fn(RawCeed, *mut CeedInt, *mut Texts) -> c_int;
type RestoreTexts = unsafe extern "C-unwind" fn(RawCeed, *mut Texts) -> c_int;

impl Ceed<'_> {
    /// Whether its QFunctions go through clang, as those in Rust must.
    pub fn compiles_with_clang(self) -> Result<bool> {
        self.host.operator_api()?.CeedGetIsClang.map_or(Ok(false), |get| self.read(get))
    }

    pub fn jit_roots(self) -> Result<Vec<PathBuf>> {
        let api = self.host.operator_api()?;
        self.texts(api.CeedGetJitSourceRoots, api.CeedRestoreJitSourceRoots, |root| OsStr::from_bytes(root).into())
    }

    pub fn jit_defines(self) -> Result<Vec<String>> {
        let api = self.host.operator_api()?;
        self.texts(api.CeedGetJitDefines, api.CeedRestoreJitDefines, |define| {
            String::from_utf8_lossy(define).into_owned()
        })
    }

    fn texts<T>(
        self,
        get: Option<GetTexts>,
        restore: Option<RestoreTexts>,
        convert: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        let (get, restore) = get.zip(restore).ok_or_else(|| lacks("the getters of JIT roots and defines"))?;
        let (mut count, mut list) = (0, null());
        // SAFETY: the Ceed is live, and its list has that many strings until it is restored.
        unsafe {
            check(get(self.raw(), &mut count, &mut list))?;
            let texts =
                (0..count.max(0) as usize).filter_map(|index| bytes_of(*list.add(index))).map(convert).collect();
            check(restore(self.raw(), &mut list)).map(|()| texts)
        }
    }

    /// libCEED's own types, from a host that [`Host::loads_sources`].
    pub fn load_types(self) -> Result<Vec<u8>> {
        let api = self.host.operator_api()?;
        let (find, load) = api
            .CeedGetJitAbsolutePath
            .zip(api.CeedLoadSourceToBuffer)
            .ok_or_else(|| lacks("CeedLoadSourceToBuffer"))?;
        let (mut path, mut text) = (null_mut(), null_mut());
        // SAFETY: the Ceed is live, and both strings are ours to free.
        unsafe {
            check(find(self.raw(), c"ceed/types.h".as_ptr(), &mut path))?;
            let status = check(load(self.raw(), path, &mut text));
            libc::free(path.cast());
            status.map(|()| take_text(text).unwrap_or_default())
        }
    }
}

/// # Safety
/// `text` must be null, or a C string that outlives the result.
unsafe fn bytes_of<'a>(text: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: the contract is the same.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

/// # Safety
/// `text` must be null, or a C string from `malloc` that nobody else will use.
unsafe fn take_text(text: *mut c_char) -> Option<Vec<u8>> {
    // SAFETY: the contract is the same.
    unsafe {
        let copy = bytes_of(text).map(<[u8]>::to_vec);
        libc::free(text.cast());
        copy
    }
}
