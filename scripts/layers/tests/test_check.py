"""Each rule fails on a small tree that breaks it, and passes on what it must allow."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import check

CRATE = {
    "src/lib.rs": "mod basis; mod host; mod jit; mod error;",
    "src/basis/mod.rs": "mod a; mod b; pub use a::Thing; pub struct Own;",
    "src/basis/a.rs": "use super::b::Other;",
    "src/basis/b.rs": "use super::Own; use crate::jit::Spec;",
    "src/host.rs": "",
    "src/jit.rs": "use crate::error::Error;",
    "src/error.rs": "",
}


class Rules(unittest.TestCase):
    def write(self, files):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        root = Path(folder.name).resolve()
        for name, text in {**CRATE, **files}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root

    def expect(self, files, *parts):
        root = self.write(files)
        faults = [*check.check_includes(root), *check.check_rust(root)]
        self.assertEqual(len(faults), len(parts), (files, faults))
        for fault, part in zip(faults, parts):
            self.assertIn(part, fault)

    def test_the_exit_status(self):
        for files, status, start in (
            ({}, 0, "PASS"),
            ({"src/host.rs": "\nuse crate::basis;"}, 1, "FAIL: host may not use basis"),
            ({"src/host.rs": "mod absent;"}, 1, "FAIL: [Errno 2]"),
        ):
            run = subprocess.run([sys.executable, "-B", check.__file__, self.write(files)], capture_output=True)
            self.assertEqual((run.returncode, run.stdout.decode()[: len(start)]), (status, start))

    def test_a_source_and_its_header_are_one_module(self):
        files = {"bench/a.c": '#include "a.h"\n#include "b.h"', "bench/a.h": "", "bench/b.h": "#include <math.h>"}
        self.expect(files)
        self.expect({**files, "bench/b.c": '#include "a.h"'}, "bench/a.c:2")

    def test_bench_and_tests_meet_only_in_the_testbed(self):
        files = {"bench/a.h": "", "tests-c/support/b.h": "", "testbed/c.h": ""}
        self.expect({**files, "bench/x.c": '#include "testbed/c.h"', "tests-c/x.c": '#include "testbed/c.h"'})
        self.expect({**files, "bench/x.c": '#include "support/b.h"'}, "bench may not include tests-c")
        self.expect({**files, "tests-c/x.c": '#include "../bench/a.h"'}, "tests-c may not include bench")
        self.expect({**files, "testbed/c.c": '#include "bench/a.h"'}, "testbed may not include bench")

    def test_kernels(self):
        files = {f"kernels/{folder}/a.h": "" for folder in ("stages", "basis", "operator")}
        self.expect({**files, "kernels/basis/x.h": '#include "stages/a.h"'})
        for user, used in ("stages", "basis"), ("stages", "operator"), ("basis", "operator"), ("operator", "basis"):
            fault = f"kernels/{user} may not include kernels/{used}"
            include = f'#include "{used}/a.h"'
            self.expect({**files, f"kernels/{user}/x.h": include}, fault)
            self.expect({**files, f"kernels/{user}/x.h": '#include "via.h"', "kernels/via.h": include}, fault)
        self.expect({"kernels/a.h": '#include "b.h"', "kernels/b.h": '#include "a.h"'}, "a circle")

    def test_every_way_to_name_a_sibling(self):
        for text in (
            "use super::a;",
            "use crate::{error::Error, basis::{Own, a::{self as first}}};",
            "fn f() -> usize { 1 + crate::basis::a::size::<u8>() }",
            'fn f() { println!("{}", super::a::NAME); }',
            "macro_rules! m { () => { $crate::basis::a::f() }; }",
            "use super::Thing;",
            "use crate::basis as parent; fn f() { parent::a::f() }",
            "use super::*; fn f() { a::f() }",
            "mod inner { use super::super::a; }",
            "#[cfg(test)] mod tests {} use super::a;",
            "#[cfg(not(test))] use super::a;",
        ):
            self.expect({"src/basis/b.rs": text}, "a circle: basis::")

    def test_what_is_not_a_use(self):
        for text in (
            "// use super::a;\n/* /* nested */ super::a */\n/// [`super::a`]\nfn f() {}",
            'const TEXT: [&str; 2] = ["super::a", r#"" super::a"#];',
            "#[cfg(test)]\n#[allow(unused)]\nmod tests { use crate::basis::a; }",
            "#[cfg(test)] mod in_another_file;",
            "use other_crate::{a, basis::a as b}; use same::same;",
        ):
            self.expect({"src/basis/b.rs": text})

    def test_layers(self):
        self.expect({"src/error.rs": "\nuse crate::host::Ceed;"}, "not in a lower layer (src/error.rs:2)")
        self.expect({"src/error.rs": "use super::jit;"}, "a circle", "error may not use jit")
        self.expect({"src/lib.rs": CRATE["src/lib.rs"] + "mod new;", "src/new.rs": ""}, "new is missing")

    def test_a_command_has_no_layers_and_no_circles(self):
        files = {"src/bin/x/main.rs": "mod a; mod b;", "src/bin/x/a.rs": "use crate::b;", "src/bin/x/b.rs": ""}
        self.expect(files)
        self.expect({**files, "src/bin/x/b.rs": "use crate::a;"}, "a circle")
