//! Builds a kernel as a shared library, with `$CXX` or `c++`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};

use super::files;
use crate::device::{Compiled, Compiler, Source};
use crate::environment;
use crate::error::{Error, Result, ensure};
use crate::library::Object;
use crate::process::NoFork;

pub(super) struct SystemCompiler {
    /// The program, and then its own arguments.
    command: Vec<OsString>,
    options: Vec<String>,
    identity: String,
}

impl SystemCompiler {
    pub fn new(warp_size: usize) -> Result<Self> {
        let command = split_command(&environment::value("CXX").unwrap_or_default());
        let common = "-std=c++17 -O1 -Wall -Wextra -pipe -shared -fPIC -nostdlib -fno-exceptions -fvisibility=hidden -DFERROCEED_EMULATOR";
        let mut options: Vec<_> = common.split(' ').map(str::to_owned).collect();
        // GCC 12 may rewrite a loop's addresses as offsets from null, and then drop its stores as undefined.
        options.push("-fno-delete-null-pointer-checks".into());
        options.push(format!("-DFERROCEED_WARP_SIZE={warp_size}"));
        // A program under AddressSanitizer wants its kernels checked too.
        if !Object::defining(&["__asan_init"]).is_empty() {
            options.extend(["-fsanitize=address".into(), "-g1".into()]);
        }
        let mut compiler = Self { command, options, identity: String::new() };
        let version = compiler.run(|command| command.arg("--version"), |said| !said.output.is_empty())?.output;
        let words = [version.lines().next().unwrap_or("").into()].into_iter();
        let words: Vec<_> = words.chain(compiler.command[1..].iter().map(|word| word.to_string_lossy())).collect();
        compiler.identity = format!("{} {} {}", words.join(" "), std::env::consts::ARCH, compiler.options.join(" "));
        Ok(compiler)
    }

    /// For messages, with where it comes from.
    fn name(&self) -> String {
        let origin = if environment::value("CXX").is_some() { "from CXX" } else { "CXX can name another" };
        format!("`{}` ({origin})", self.command.join(OsStr::new(" ")).display())
    }

    /// A host that ignores SIGCHLD, or reaps every child, leaves us no exit status. Then `has_worked` decides.
    fn run(
        &self,
        set_up: impl FnOnce(&mut Command) -> &mut Command,
        has_worked: impl FnOnce(&Said) -> bool,
    ) -> Result<Said> {
        let name = self.name();
        let cannot_run =
            |error| Error::Compile(format!("the emulator needs a C++ compiler, and cannot run {name}: {error}"));
        let mut command = Command::new(&self.command[0]);
        set_up(command.args(&self.command[1..])).env_remove("LD_PRELOAD").stdin(Stdio::null());
        // A forked child that got the compiler's ends of the pipes would keep them open.
        let no_fork = NoFork::new();
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        drop(no_fork);
        // The log first: only it can fill its pipe.
        let (log, output) = (read_text(child.stderr.take()), read_text(child.stdout.take()));
        let status = child.wait();
        let said = Said { log: log.map_err(cannot_run)?, output: output.map_err(cannot_run)? };
        let is_done = match status {
            Err(error) if error.raw_os_error() == Some(libc::ECHILD) => has_worked(&said),
            status => status.map_err(cannot_run)?.success(),
        };
        ensure!(is_done, Compile, "the emulator's C++ compiler {name} failed{}: {}", files::size_limit(), said.log);
        Ok(said)
    }
}

/// A program's standard output and standard error.
struct Said {
    output: String,
    log: String,
}

fn read_text(pipe: Option<impl Read>) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// `CXX` is a file, whose name may have spaces, or else words such as `ccache g++`. The result is never empty.
fn split_command(cxx: &OsStr) -> Vec<OsString> {
    if Path::new(cxx).is_file() {
        return vec![cxx.into()];
    }
    let words = cxx.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(|word| OsStr::from_bytes(word).into()).collect();
    if words.is_empty() { vec!["c++".into()] } else { words }
}

impl Compiler for SystemCompiler {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, source: &Source) -> Result<Compiled> {
        let folder = files::write(|| tempfile::Builder::new().prefix("ferroceed-").tempdir())?;
        let (main, library) = (files::write(|| source.write_to(folder.path()))?, folder.path().join("kernel.so"));
        let said = self.run(
            |command| {
                command
                    .args(&self.options)
                    .args(source.arguments())
                    .arg("-I")
                    .arg(folder.path().join(Source::HEADER_FOLDER))
                    .arg(main)
                    .arg("-o")
                    .arg(&library)
            },
            |_| library.is_file(),
        )?;
        let code = fs::read(library).unwrap_or_default();
        ensure!(
            code.starts_with(b"\x7fELF"),
            Compile,
            "the emulator needs a C++ compiler, and {} made no library",
            self.name()
        );
        Ok(Compiled { code, log: said.log })
    }
}
