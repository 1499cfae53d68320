//! Builds a kernel as a shared library, with `$CXX` or `c++`.

use std::ffi::OsString;
use std::fs;
use std::process::{Command, Output, Stdio};

use crate::device::{Compiled, Compiler, Header};
use crate::error::{Error, Result, ensure};
use crate::library::{self, Library};

pub(super) struct SystemCompiler {
    program: OsString,
    options: Vec<String>,
    identity: String,
}

impl SystemCompiler {
    pub fn new(warp_size: usize) -> Result<Self> {
        let program = std::env::var_os("CXX").filter(|name| !name.is_empty()).unwrap_or_else(|| "c++".into());
        let common = "-std=c++17 -O1 -Wall -Wextra -pipe -shared -fPIC -nostdlib -fno-exceptions -fvisibility=hidden -DFERROCEED_EMULATOR";
        let mut options: Vec<_> = common.split(' ').map(str::to_owned).collect();
        options.push(format!("-DFERROCEED_WARP_SIZE={warp_size}"));
        // A program under AddressSanitizer wants its kernels checked too.
        if library::address(&Library::this(), "__asan_init").is_some() {
            options.extend(["-fsanitize=address".into(), "-g1".into()]);
        }
        let mut compiler = Self { program, options, identity: String::new() };
        let version = compiler.run(|command| command.arg("--version"))?.stdout;
        let version = String::from_utf8_lossy(&version);
        compiler.identity = format!(
            "{} {} {}",
            version.lines().next().unwrap_or(""),
            std::env::consts::ARCH,
            compiler.options.join(" ")
        );
        Ok(compiler)
    }

    fn run(&self, set_up: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output> {
        let name = self.program.display();
        let output = set_up(Command::new(&self.program).env_remove("LD_PRELOAD").stdin(Stdio::null())).output();
        let output = output.map_err(|error| {
            Error::Compile(format!("the emulator needs a C++ compiler, and cannot run `{name}`: {error}"))
        })?;
        ensure!(output.status.success(), Compile, "`{name}` failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(output)
    }
}

impl Compiler for SystemCompiler {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, text: &str, headers: &[Header]) -> Result<Compiled> {
        let failed = |error| Error::Compile(format!("the emulator cannot use the temporary folder: {error}"));
        let folder = tempfile::Builder::new().prefix("ferroceed-").tempdir().map_err(failed)?;
        for (name, text) in headers.iter().map(|header| (header.name, header.text)).chain([("kernel.cpp", text)]) {
            let path = folder.path().join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text)).map_err(failed)?;
        }
        let (source, library) = (folder.path().join("kernel.cpp"), folder.path().join("kernel.so"));
        let output = self.run(|command| {
            command.args(&self.options).arg("-I").arg(folder.path()).arg(source).arg("-o").arg(&library)
        })?;
        Ok(Compiled {
            code: fs::read(library).map_err(failed)?,
            log: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }
}
