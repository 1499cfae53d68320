//! AMD's real compiler on our kernels. It needs hipRTC but no GPU, so these run only when asked for:
//! `.ci/hip`, or `cargo test --release --test hip_compile -- --ignored` with ROCm installed.

mod common;

use common::operators::one_fused_spec_of_each_kind;
use common::{benchmark_specs, one_spec_of_each_kind, spec_of_row};
use elf::note::Note;
use ferroceed::device::hip::{Hiprtc, Target};
use ferroceed::device::{Compiler, Limits, MatrixUnit, Source};
use ferroceed::error::Error;
use ferroceed::jit::{HEADERS, Spec};
use ferroceed::precision::Precision;
use ferroceed::qfunction::Dialect;
use itertools::Itertools;

/// What a code object says of spills. The last is its scratch memory.
const SPILLS: [&str; 3] = [".vgpr_spill_count", ".sgpr_spill_count", ".private_segment_fixed_size"];

struct Gpu {
    target: Target,
    limits: Limits,
    compiler: Hiprtc,
}

impl Gpu {
    fn new(name: &str) -> Self {
        let target = Target::new(name).unwrap();
        let limits = Limits::amd(target.processor(), 100);
        Self { compiler: Hiprtc::new(&target, limits.warp_size).unwrap(), target, limits }
    }

    /// Compiles the kernels, and checks that each is the one that its plan will launch.
    fn compile(&self, specs: &[Spec]) -> Vec<CompiledKernel> {
        let source = if let [spec] = specs { spec.source() } else { Source::new(joined(specs), HEADERS.clone()) };
        let compiled = self.compiler.compile(&source).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(compiled.log, "");
        let (target, kernels) = read_code_object(&compiled.code);
        assert_eq!(target, format!("amdgcn-amd-amdhsa--{}", self.target));
        assert_eq!(kernels.len(), specs.len());
        for (kernel, spec) in kernels.iter().zip(specs) {
            let name = spec.entry();
            assert!(kernel.metadata[".name"].as_str().unwrap().starts_with(&name), "{name}");
            assert_eq!(kernel.number(".wavefront_size"), self.limits.warp_size, "{name}");
            assert_eq!(kernel.number(".max_flat_workgroup_size"), spec.block.threads, "{name}");
            // The entry point finds its arguments at the start of their segment.
            assert_eq!(kernel.metadata[".args"][0][".offset"].as_u64(), Some(0), "{name}");
            let lds = kernel.number(".group_segment_fixed_size") + spec.block.shared_bytes;
            assert!(lds <= 64 << 10, "{name} takes {lds} bytes of LDS");
        }
        kernels
    }
}

/// Many kernels as one program, since hipRTC spends most of its time on its own built-in header.
fn joined(specs: &[Spec]) -> String {
    let renamed = |(i, spec): (usize, &Spec)| {
        let text = spec.text().replace(&spec.entry(), &format!("{}_{i}", spec.entry()));
        text.replace("struct Plan ", &format!("struct Plan{i} ")).replace("::Plan>", &format!("::Plan{i}>"))
    };
    specs.iter().enumerate().map(renamed).collect()
}

struct CompiledKernel {
    metadata: rmpv::Value,
    instructions: Vec<u8>,
}

impl CompiledKernel {
    fn number(&self, key: &str) -> usize {
        self.metadata[key].as_u64().unwrap_or_else(|| panic!("the code object lacks {key}")) as usize
    }

    /// Whether there is a v_mfma_f64_16x16x4, which starts with the same bits in CDNA 2 and 3.
    fn has_mfma(&self) -> bool {
        self.instructions.chunks_exact(4).any(|word| word[2..] == [0xee, 0xd3])
    }
}

/// The target and the kernels.
fn read_code_object(code: &[u8]) -> (String, Vec<CompiledKernel>) {
    const NT_AMDGPU_METADATA: u64 = 32;
    let file = elf::ElfBytes::<elf::endian::LittleEndian>::minimal_parse(code).unwrap();
    let section = |name| file.section_header_by_name(name).unwrap().unwrap();
    let mut note = file.section_data_as_notes(&section(".note")).unwrap().find_map(|note| match note {
        Note::Unknown(note) if note.n_type == NT_AMDGPU_METADATA => Some(note.desc),
        _ => None,
    });
    let note = rmpv::decode::read_value(note.as_mut().unwrap()).unwrap();
    let (text, (symbols, names)) = (section(".text"), file.dynamic_symbol_table().unwrap().unwrap());
    let kernel = |metadata: &rmpv::Value| {
        let symbol =
            symbols.iter().find(|symbol| names.get(symbol.st_name as usize).ok() == metadata[".name"].as_str());
        let (start, size) =
            symbol.map(|symbol| (symbol.st_value - text.sh_addr + text.sh_offset, symbol.st_size)).unwrap();
        CompiledKernel { metadata: metadata.clone(), instructions: code[start as usize..][..size as usize].to_vec() }
    };
    (
        note["amdhsa.target"].as_str().unwrap().into(),
        note["amdhsa.kernels"].as_array().unwrap().iter().map(kernel).collect(),
    )
}

fn every_family_compiles(name: &str) {
    let gpu = Gpu::new(name);
    let specs = [Precision::Single, Precision::Double].map(|precision| one_spec_of_each_kind(precision, &gpu.limits));
    let specs = specs.concat();
    let mut uses_mfma = false;
    gpu.compile(&specs[..1]);
    for (spec, kernel) in specs.iter().zip(gpu.compile(&specs)) {
        let has_mfma = kernel.has_mfma();
        assert_eq!(has_mfma, spec.text().contains("MfmaUnit"), "{}", spec.entry());
        uses_mfma |= has_mfma;
    }
    assert_eq!(uses_mfma, ["gfx90a", "gfx942"].contains(&gpu.target.processor()));

    // Each has its own source after ours, so they cannot be joined.
    let fused = one_fused_spec_of_each_kind(Dialect::Hip, Precision::Double, &gpu.limits);
    for spec in &fused {
        assert_eq!(
            gpu.compile(std::slice::from_ref(spec))[0].has_mfma(),
            spec.text().contains("MfmaUnit"),
            "{}",
            spec.entry()
        );
    }

    // A family is a file with an entry point. The resident one needs matrix instructions.
    let families = HEADERS.iter().filter(|header| header.text().contains("void run(const Args"));
    let is_missed =
        |name: &&str| !specs.iter().chain(&fused).any(|spec| spec.text().starts_with(&format!("#include \"{name}\"")));
    let missed: Vec<_> = families.map(|header| header.name()).filter(is_missed).collect();
    assert_eq!(missed, if uses_mfma { &[][..] } else { &["basis/dense_resident.h"] });
}

fn benchmark_shapes_never_spill(name: &str) {
    let gpu = Gpu::new(name);
    let specs: Vec<_> = benchmark_specs(Precision::Double, &gpu.limits).into_iter().unique_by(Spec::text).collect();
    assert!(specs.len() > 100);
    let spills = |(spec, kernel): (&Spec, CompiledKernel)| {
        let counts = SPILLS.map(|key| kernel.number(key));
        (counts != [0; 3]).then(|| format!("{}: {counts:?}", spec.entry()))
    };
    let spilling: Vec<_> = specs.iter().zip(gpu.compile(&specs)).filter_map(spills).collect();
    assert!(spilling.is_empty(), "{SPILLS:?} in {spilling:#?}");
}

macro_rules! for_targets {
    ($check:ident: $($test:ident = $target:literal),*) => {
        mod $check {
            $(#[test]
            #[ignore = "needs hipRTC"]
            fn $test() {
                super::$check($target);
            })*
        }
    };
}

for_targets!(every_family_compiles:
    gfx908 = "gfx908:sramecc+:xnack-", gfx90a = "gfx90a:sramecc+:xnack+", gfx942 = "gfx942", gfx1100 = "gfx1100");
for_targets!(benchmark_shapes_never_spill: gfx90a = "gfx90a:sramecc+:xnack-", gfx942 = "gfx942:sramecc+:xnack-");

#[test]
#[ignore = "needs hipRTC"]
fn a_spill_is_seen() {
    let gpu = Gpu::new("gfx90a");
    let text = spec_of_row("tensor,3,12,13,1,,interp", Precision::Double, &gpu.limits).text();
    // Without the hints that are there to prevent it.
    let compiled = gpu.compiler.compile(&Source::new(format!("#undef __AMDGCN__\n{text}"), HEADERS.clone())).unwrap();
    assert_ne!(SPILLS.map(|key| read_code_object(&compiled.code).1[0].number(key)), [0; 3]);
}

#[test]
#[ignore = "needs hipRTC"]
fn an_unknown_processor_is_refused_before_it_crashes_the_compiler() {
    let error = Hiprtc::new(&Target::new("gfx9zz:xnack-").unwrap(), 64).err().unwrap();
    assert!(matches!(&error, Error::Compile(why) if why.contains("cannot compile for gfx9zz")), "{error}");
}

#[test]
#[ignore = "needs hipRTC"]
fn mfma_on_the_wrong_processor_is_an_error_with_the_log() {
    let mut gpu = Gpu::new("gfx908");
    gpu.limits.double_unit = MatrixUnit::Mfma;
    let spec = spec_of_row("h1,3,35,46,1,,interp", Precision::Double, &gpu.limits);
    let error = gpu.compiler.compile(&spec.source()).err().unwrap();
    assert!(
        matches!(&error, Error::Compile(log) if log.contains("mfma_16x16x4") && log.contains("units.h")),
        "{error}"
    );
}

#[test]
#[ignore = "needs hipRTC"]
fn the_identity_names_the_builds_of_hiprtc_and_comgr() {
    let compiler = Hiprtc::new(&Target::new("gfx90a").unwrap(), 64).unwrap();
    let parts: Vec<_> = compiler.identity().split(", ").collect();
    for (part, name) in [(parts[0], "hipRTC "), (parts[1], "comgr ")] {
        let (version, file) = part.strip_prefix(name).unwrap().split_once(" in ").unwrap();
        let (path, size) = file.rsplit_once(' ').unwrap().0.rsplit_once(" (").unwrap();
        assert_ne!(version, "0.0");
        assert_eq!(std::fs::symlink_metadata(path).unwrap().len().to_string(), size);
    }
}
