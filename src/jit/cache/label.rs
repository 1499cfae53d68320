//! What an entry says of itself, for people. Nothing is chosen by it.

/// Once read from a file, any of these may be any text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The kernel's symbol.
    pub kernel: String,
    /// What the code runs on, such as `sm_90`.
    pub device: String,
    /// The compiler's identity.
    pub compiler: String,
}

impl Label {
    /// Code serves every device of one architecture, which the compiler's options name.
    pub fn new(kernel: String, compiler: &str) -> Self {
        // From the end: the start may hold paths, and the user's own words in `CXX`.
        let device = compiler.rsplit(' ').find_map(|option| match option {
            "-DFERROCEED_EMULATOR" => Some("emulator"),
            _ => option.strip_prefix("-arch=").or_else(|| option.strip_prefix("--offload-arch=")),
        });
        Self { kernel, device: device.unwrap_or("unknown").into(), compiler: compiler.into() }
    }
}
