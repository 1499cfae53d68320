//! Snapshots of a QFunction's source: random ones against the system's preprocessor, and their limits.
//! `SEED` and `CASES` widen the search.

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use ferroceed::device::Source;
use ferroceed::error::{Error, Result};
use ferroceed::precision::Precision;
use ferroceed::qfunction::{self, Dialect, MOST_BYTES, MOST_DEPTH, Origin};
use tempfile::TempDir;

/// A folder of sources. The QFunction's own is 0.h.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("root/ceed/types.h", "");
        project
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn snapshot(&self) -> Result<Source> {
        let (path, roots) = (self.0.path().join("0.h"), [self.0.path().join("root")]);
        qfunction::source(
            "F",
            Origin::File { path: &path, roots: &roots, defines: &[] },
            Dialect::Cuda,
            Precision::Double,
        )
    }

    fn assert_declined(&self, cause: &str) {
        let error = self.snapshot().unwrap_err();
        assert!(matches!(&error, Error::Declined { why, .. } if why.contains(cause)), "{error}");
    }
}

fn seeds(default_cases: u64) -> impl Iterator<Item = u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    (setting("SEED", 0)..).take(setting("CASES", default_cases) as usize)
}

/// The marks that the preprocessor comes to, in order. There are none if it fails.
fn marks(file: &Path, root: &Path) -> Option<Vec<String>> {
    let output =
        Command::new("c++").args(["-E", "-P", "-w", "-nostdinc", "-xc++", "-I"]).args([root, file]).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.starts_with("mark"));
    output.status.success().then(|| words.map(String::from).collect())
}

/// Ways to name a file, and to seem to. `@` stands for the name with its delimiters.
const LINES: [&str; 19] = [
    "#include @",
    "  #  include@ // note",
    "/* a */ # /* b */ include /* c */ @",
    "#inc\\\nlude \\\n@",
    "#\tinclude\t@ /* over\ntwo lines */",
    "#if __has_include( @ )\n#include @\n#else\nmarkAbsent\n#endif",
    "#if 0\n#include \"missing.h\"\n#include MACRO\ndon't\n#endif\n#include @",
    "#ifndef __CUDACC__X\n#include @\n#else\n#include <math.h>\n#endif",
    "// #include @",
    "// \\\n#include @",
    "/*\n#include @\n*/",
    "R\"x(\n#include @\n)\" /* )x\"",
    "\"/*\" '\"' 1'000\n#include @",
    "\"\\\" //\" /* \"\n#include @ */",
    "x #include @",
    "/* Größe */\n#include @",
    "%:include @",
    "#ifndef __has_include\n#define __has_include(name) 0\n#endif\n#include @",
    "#define HAS(name) __has_include(name)\n#if 0\n#if HAS(@)\n#endif\n#endif\n#include @",
];

#[test]
fn a_snapshot_reads_as_its_files_did() {
    const FILES: [&str; 6] = ["0.h", "1.h", "with space/2.h", "root/3.h", "root/deep/4.h", "root/deep/5.h"];
    let mut included = 0;
    for seed in seeds(60) {
        let (mut random, project) = (Rng::with_seed(seed), Project::new());
        for (index, file) in FILES.iter().enumerate() {
            let mut text = String::from(random.choice(["", "\u{feff}"]).unwrap());
            text += &random
                .choice(["#pragma once\n".into(), format!("#ifndef GUARD{index}\n#define GUARD{index}\n")])
                .unwrap();
            let is_guarded = text.contains("GUARD");
            for line in 0..random.usize(1..5) {
                let other = random.choice(FILES).unwrap();
                let name = match (random.u8(..3), other.strip_prefix("root/")) {
                    (0, Some(name)) => format!("<{name}>"),
                    (1, Some(name)) => format!("\"{name}\""),
                    (0, None) => format!("{:?}", project.0.path().join(other)),
                    _ => format!("\"{}{other}\"", "../".repeat(file.matches('/').count())),
                };
                text += &format!("mark{index}x{line}\n{}\n", random.choice(LINES).unwrap().replace('@', &name));
            }
            text += if is_guarded { "#endif" } else { "" };
            project.write(file, text.replace('\n', random.choice(["\n", "\r\n", "\r", " \t\n"]).unwrap()));
        }
        // A main file would not heed its own `#pragma once`.
        project.write("main.cpp", "#include \"0.h\"");
        let expected = marks(&project.0.path().join("main.cpp"), &project.0.path().join("root")).unwrap();
        let (source, copy) = (project.snapshot().unwrap(), TempDir::new().unwrap());
        drop(project);
        let found = marks(&source.write_to(copy.path()).unwrap(), &copy.path().join(Source::HEADER_FOLDER));
        assert_eq!(found.as_ref(), Some(&expected), "SEED={seed}");
        included += expected.iter().filter(|mark| !mark.starts_with("mark0")).count();
    }
    assert!(included > 0);
}

#[test]
fn any_bytes_give_a_snapshot_or_a_reason() {
    const PIECES: [&[u8]; 25] = [
        b"#",
        b"%:",
        b"include",
        b"__has_include",
        b"(",
        b")",
        b"\"",
        b"'",
        b"<",
        b">",
        b"\\",
        b"\n",
        b"\r",
        b" ",
        b"/*",
        b"*/",
        b"//",
        b"R",
        b"0.h",
        b"..",
        b"1",
        b"\0",
        b"\xff",
        b"\xc3\xa9",
        b"\n#include ",
    ];
    let project = Project::new();
    for seed in seeds(5000) {
        let mut random = Rng::with_seed(seed);
        let text: Vec<_> = (0..random.usize(..40)).flat_map(|_| random.choice(PIECES).unwrap()).copied().collect();
        project.write("0.h", &text);
        if text.contains(&0) {
            project.assert_declined("0.h\" has a NUL byte");
            continue;
        }
        assert_eq!(project.snapshot().map(|source| source.headers.len()), Ok(2), "SEED={seed}");
    }
}

#[test]
fn a_file_that_a_macro_names_is_never_guessed_at() {
    for line in ["#include NAME", "#if __has_include(NAME)\n#endif"] {
        let (project, copy) = (Project::new(), TempDir::new().unwrap());
        project.write("0.h", format!("#define NAME {:?}\n{line}", project.0.path().join("1.h")));
        project.write("1.h", "");
        assert!(marks(&project.0.path().join("0.h"), project.0.path()).is_some(), "{line}");
        let main = project.snapshot().unwrap().write_to(copy.path()).unwrap();
        assert_eq!(marks(&main, &copy.path().join(Source::HEADER_FOLDER)), None, "{line}");
    }
}

#[test]
fn depth_has_a_limit() {
    let project = Project::new();
    for depth in 0..=MOST_DEPTH {
        project.write(&format!("{depth}.h"), format!("#include \"{}.h\"", depth + 1));
    }
    assert_eq!(project.snapshot().unwrap().headers.len(), MOST_DEPTH + 2);
    project.write(&format!("{}.h", MOST_DEPTH + 1), "");
    project.assert_declined("nested more than 100 deep");
}

#[test]
fn size_has_a_limit() {
    let project = Project::new();
    project.write("0.h", "#include \"1.h\"\n#include \"2.h\"");
    project.write("1.h", " ".repeat(MOST_BYTES / 2));
    assert!(project.snapshot().is_ok());
    // It must not be read to its end.
    fs::File::create(project.0.path().join("2.h")).unwrap().set_len(1 << 36).unwrap();
    project.assert_declined("over the limit of 16777216 bytes");
}

/// Followed naively, these would be 2^60 files.
#[test]
fn a_file_is_read_once() {
    let project = Project::new();
    for depth in 0..60 {
        project.write(&format!("{depth}.h"), format!("#include \"{0}.h\"\n#include \"./{0}.h\"", depth + 1));
    }
    assert_eq!(project.snapshot().unwrap().headers.len(), 61);
}
