//! How to mend each kind of fault. Loaders and drivers give us only text, so words in it pick the remedy.

pub const NAME_A_TARGET: &str =
    "name the compiled program, your Python, or the libceed.so that it uses: ferroceed doctor ./app";
pub const REPORT_IT: &str = "report it with the output of `ferroceed doctor --json`; \
                             FERROCEED_DISABLE=1 gives you libCEED's own backends meanwhile";

const GO_TO_A_GPU: &str = "run this on a node with a GPU and its driver, such as inside a job that asks for one; \
                           in a container, pass the GPU through";
const BE_PATIENT: &str = "if the machine or its file system is only slow, allow more time with --timeout; \
                          if a driver hangs, `nvidia-smi` or `rocm-smi` will too, and the node needs its administrator";
const CXX: &str = "install a C++17 compiler, or name one in CXX; only /cpu/self/ferroceed needs it";

fn first_match(why: &str, remedies: &[(&[&str], &'static str)]) -> Option<&'static str> {
    let common: [(&[&str], _); 2] = [
        (&["did not end within"], BE_PATIENT),
        (&["out of memory"], "free some of the device's memory, or ask for a device that no other job uses"),
    ];
    let applies = |words: &[&str]| words.iter().any(|word| why.contains(word));
    common.iter().chain(remedies).find(|(words, _)| applies(words)).map(|&(_, remedy)| remedy)
}

/// For a libCEED that cannot be loaded or served.
pub fn for_host(why: &str) -> &'static str {
    let remedies: &[(&[&str], _)] = &[
        (&["libcuda.so"], GO_TO_A_GPU),
        (&["chipStar"], "run without ferroceed, which serves CUDA and ROCm only"),
        (
            &["cannot open shared object", "the loader cannot find", "undefined symbol", "' not found"],
            "load the modules that it was built with, or add the missing library's folder to LD_LIBRARY_PATH",
        ),
        (
            &["this libCEED", "self-test"],
            "use libCEED 0.12.0, its main branch from March 2025 on, or a newer ferroceed",
        ),
    ];
    first_match(why, remedies).unwrap_or("check that the program runs without ferroceed, and rebuild libCEED if not")
}

/// For a vendor whose devices cannot be listed.
pub fn for_devices(why: &str) -> &'static str {
    let remedies: &[(&[&str], _)] = &[
        (&["the check "], "the driver or its compiler is broken: try `nvidia-smi` or `rocm-smi`, or another node"),
        (&["no HIP runtime"], "load ROCm's module, or add its lib folder to LD_LIBRARY_PATH"),
        (&["stub"], "run this on a node with a GPU, and keep the toolkit's stubs folder out of LD_LIBRARY_PATH"),
        (&["no CUDA driver"], GO_TO_A_GPU),
    ];
    first_match(why, remedies).unwrap_or(
        "run this on a node with a GPU, such as inside a job that asks for one, \
         and check that CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES does not hide it",
    )
}

/// For a resource whose applies failed or went to stock. `why` includes the library's warnings.
pub fn for_apply(why: &str) -> &'static str {
    let remedies: &[(&[&str], _)] = &[
        (&["wrong values", "failed its self-check"], REPORT_IT),
        (&["temporary folder", "mounted noexec"], "set TMPDIR to a folder where you can write and run files"),
        (&["C++ compiler"], CXX),
        (&["leads nowhere"], "mend the link, or set FERROCEED_CACHE_DIR to another folder"),
        (&["the report will be lost"], "set FERROCEED_REPORT to a file in a folder that you can write"),
        (&["did not preload"], "build ferroceed on this machine, whose loader refuses the library"),
        (&["no NVRTC", "NVRTC is too old", "builtins"], "add the CUDA toolkit's lib64 folder to LD_LIBRARY_PATH"),
        (&["no longer supports"], "use an older CUDA toolkit, which still knows this GPU"),
        (&["no hipRTC", "hipRTC is too old", "newer ROCm"], "add a recent ROCm's lib folder to LD_LIBRARY_PATH"),
        (&["unsupported toolchain", "is insufficient"], "use a CUDA toolkit that is no newer than the driver"),
        (&["device_id"], "name one of the devices listed above"),
        (
            &["No suitable backend", "not currently compiled", "not a resource", "is not valid: ", "has no option"],
            "check the name given to --resource; without that option, the doctor lists ours",
        ),
    ];
    first_match(why, remedies).unwrap_or(REPORT_IT)
}

/// For an operator that was wrong, or was not fused.
pub fn for_operator(why: &str) -> &'static str {
    let remedies: &[(&[&str], _)] = &[
        (&["FERROCEED_OPERATORS"], "unset it, unless you want only the bases"),
        (
            &["source file", "JiT file", "cannot read"],
            "restore libCEED's include folder where libCEED was built to find it",
        ),
    ];
    first_match(why, remedies).unwrap_or_else(|| for_apply(why))
}

/// For what the library said in applies that passed.
pub fn for_warning(warning: &str) -> &'static str {
    let is_of_a_variable = warning.to_ascii_uppercase().starts_with("FERROCEED_");
    if is_of_a_variable { "correct that variable, or unset it" } else { for_apply(warning) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_driver_is_not_taken_for_a_missing_module() {
        assert_eq!(for_host("libcuda.so.1: cannot open shared object file"), GO_TO_A_GPU);
        assert!(for_host("libcudart.so.13: cannot open shared object file").contains("LD_LIBRARY_PATH"));
    }
}
