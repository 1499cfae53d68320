//! What differs between devices, as data for the planners.

use crate::precision::Precision;

/// A warp-wide matrix product. Mirrors kernels/stages/units.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixUnit {
    /// Plain arithmetic, one product a lane.
    Scalar,
    /// NVIDIA's FP64 `mma.sync`, of 8 columns and depth 4.
    Mma {
        /// 8 from sm_80, 16 from sm_90.
        rows: usize,
    },
    /// AMD's FP64 MFMA, of 16 rows, 16 columns and depth 4.
    Mfma,
}

impl MatrixUnit {
    /// The items in one product.
    pub fn rows(self, warp_size: usize) -> usize {
        match self {
            Self::Scalar => warp_size / 4,
            Self::Mma { rows } => rows,
            Self::Mfma => 16,
        }
    }

    /// The outputs in one product.
    pub fn columns(self) -> usize {
        match self {
            Self::Scalar => 4,
            Self::Mma { .. } => 8,
            Self::Mfma => 16,
        }
    }

    /// How many neighbouring outputs one lane holds.
    pub fn lane_columns(self) -> usize {
        if matches!(self, Self::Mma { .. }) { 2 } else { 1 }
    }

    /// The inputs in one product.
    pub fn depth(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Mma { .. } => 4,
            Self::Mfma => 4,
        }
    }

    /// The type that it multiplies such values in.
    pub fn operand(self, precision: Precision) -> Precision {
        if self == Self::Scalar { precision } else { Precision::Double }
    }

    /// The name in C++.
    pub fn c_type(self) -> String {
        match self {
            Self::Scalar => "ScalarUnit".into(),
            Self::Mma { rows } => format!("MmaUnit<{rows}>"),
            Self::Mfma => "MfmaUnit".into(),
        }
    }
}

/// What a plan may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Threads that run in step.
    pub warp_size: usize,
    /// Multiprocessors, or compute units.
    pub multiprocessors: usize,
    /// Threads resident on one multiprocessor.
    pub threads_per_multiprocessor: usize,
    /// 32-bit registers on one multiprocessor.
    pub registers_per_multiprocessor: usize,
    /// Shared memory on one multiprocessor.
    pub shared_bytes_per_multiprocessor: usize,
    /// The most shared memory that one block can have.
    pub shared_bytes_per_block: usize,
    /// The cache that all the multiprocessors share.
    pub cache_bytes: usize,
    /// Whether blocks start by rising index, so that one may wait for an earlier one.
    pub starts_blocks_in_order: bool,
    /// The fastest product of doubles.
    pub double_unit: MatrixUnit,
    /// Whether that is the fastest for floats too, once they are widened.
    pub widens_floats: bool,
}

impl Limits {
    /// The size of a kernel's arguments, on every device.
    pub const ARGUMENT_BYTES: usize = 4096;

    /// The architectures that [`Self::model`] knows.
    pub const MODELS: &[&str] =
        &["sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "gfx908", "gfx90a", "gfx942", "gfx1100"];

    /// The usual limits of an architecture, by name.
    pub fn model(name: &str, multiprocessors: usize) -> Option<Self> {
        match name.strip_prefix("sm_") {
            _ if !Self::MODELS.contains(&name) => None,
            Some(architecture) => Some(Self::nvidia(architecture.parse().ok()?, multiprocessors)),
            None => Some(Self::amd(name, multiprocessors)),
        }
    }

    /// The usual limits of an NVIDIA architecture, such as 90 for sm_90, from the CUDA programming
    /// guide. A real device reports its own; these serve the emulator and compiling ahead.
    pub fn nvidia(architecture: u32, multiprocessors: usize) -> Self {
        let (threads, shared_kib, reserved_kib) = match architecture {
            80 => (2048, 164, 1),
            90 | 100 => (2048, 228, 1),
            75 => (1024, 64, 0),
            ..80 => (2048, 96, 0),
            _ => (1536, 100, 1),
        };
        Self {
            warp_size: 32,
            multiprocessors,
            threads_per_multiprocessor: threads,
            registers_per_multiprocessor: 65536,
            shared_bytes_per_multiprocessor: shared_kib << 10,
            shared_bytes_per_block: (shared_kib - reserved_kib) << 10,
            cache_bytes: multiprocessors * if matches!(architecture, 80 | 90 | 100) { 384 << 10 } else { 64 << 10 },
            // CUB's scans rely on it on all of them, but our tests have run only here.
            starts_blocks_in_order: architecture == 90,
            // The other architectures have no FP64 tensor cores to speak of.
            double_unit: match architecture {
                80 => MatrixUnit::Mma { rows: 8 },
                90 | 100 => MatrixUnit::Mma { rows: 16 },
                _ => MatrixUnit::Scalar,
            },
            widens_floats: true,
        }
    }

    /// The usual limits of an AMD processor, such as gfx90a. Where a family varies, these are its least.
    pub fn amd(processor: &str, multiprocessors: usize) -> Self {
        // A list, since the compiler aborts on MFMA for any processor that lacks it.
        let has_double_mfma = matches!(processor, "gfx90a" | "gfx942");
        let (warp_size, registers_per_lane) = match processor.starts_with("gfx1") {
            true => (32, 1024),
            false => (64, if has_double_mfma { 512 } else { 256 }),
        };
        Self {
            warp_size,
            multiprocessors,
            threads_per_multiprocessor: 2048,
            registers_per_multiprocessor: 4 * warp_size * registers_per_lane,
            shared_bytes_per_multiprocessor: 64 << 10,
            shared_bytes_per_block: 64 << 10,
            cache_bytes: multiprocessors * (64 << 10),
            starts_blocks_in_order: false,
            double_unit: if has_double_mfma { MatrixUnit::Mfma } else { MatrixUnit::Scalar },
            widens_floats: true,
        }
    }

    /// The fastest product that keeps the full precision.
    pub fn unit(&self, precision: Precision) -> MatrixUnit {
        if precision == Precision::Double || self.widens_floats { self.double_unit } else { MatrixUnit::Scalar }
    }

    /// How many blocks fit on a multiprocessor, if each thread takes `registers`.
    pub fn blocks_that_fit(&self, block: super::Block, registers: usize) -> usize {
        const MOST_BLOCKS: usize = 16;
        if block.shared_bytes > self.shared_bytes_per_block || block.threads > 1024 || registers > 255 {
            return 0;
        }
        let reserved = self.shared_bytes_per_multiprocessor - self.shared_bytes_per_block;
        // Registers are split evenly among four schedulers.
        let warps =
            self.registers_per_multiprocessor / 4 / (registers.next_multiple_of(8).min(256) * self.warp_size) * 4;
        (self.shared_bytes_per_multiprocessor / (block.shared_bytes + reserved).max(1))
            .min(self.threads_per_multiprocessor / block.threads)
            .min(warps * self.warp_size / block.threads)
            .min(MOST_BLOCKS)
    }
}
