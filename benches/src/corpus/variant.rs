//! The ways in which a program is compiled.

use clap::ValueEnum;
use std::fmt;

/// The kind of LTO.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Mode {
    /// `-flto=full`
    Full,
    /// `-flto=thin`
    Thin,
}

/// The optimisation settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Level {
    /// `-O2`
    O2,
    /// `-O2 -g`
    #[value(name = "O2-g")]
    Debug,
    /// `-O3`
    O3,
    /// `-Os`
    Os,
    /// `-Oz`
    Oz,
    /// `-O2` with a profile of the program's own workload
    #[value(name = "pgo")]
    Pgo,
}

/// A kind of LTO at one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The kind of LTO.
    pub mode: Mode,
    /// The optimisation settings.
    pub level: Level,
    /// The major version of the compiler's LLVM.
    pub llvm_major: u32,
}

impl Variant {
    /// `-flto=full -O2`
    pub const FULL: Self = Self {
        mode: Mode::Full,
        level: Level::O2,
        llvm_major: 22,
    };
    /// `-flto=full -O2 -g`
    pub const FULL_DEBUG: Self = Self {
        mode: Mode::Full,
        level: Level::Debug,
        llvm_major: 22,
    };
    /// `-flto=thin -O2`
    pub const THIN: Self = Self {
        mode: Mode::Thin,
        level: Level::O2,
        llvm_major: 22,
    };

    /// [`Self::FULL`] from clang 23 or rustc
    pub const FULL_23: Self = Self {
        llvm_major: 23,
        ..Self::FULL
    };
    /// [`Self::THIN`] from clang 23 or rustc
    pub const THIN_23: Self = Self {
        llvm_major: 23,
        ..Self::THIN
    };

    /// Whether `rust-lld` has the compiler's LLVM, and so is the baseline in place of LLVMgold.
    pub fn is_for_peer(self) -> bool {
        self.llvm_major == Self::FULL_23.llvm_major
    }

    /// Every variant, both modes of a level side by side.
    pub fn all() -> impl Iterator<Item = Self> {
        Level::value_variants()
            .iter()
            .flat_map(|&level| {
                [Mode::Full, Mode::Thin].map(|mode| Self {
                    mode,
                    level,
                    ..Self::FULL
                })
            })
            .chain([Self::FULL_23, Self::THIN_23])
    }

    /// The flags that clang gets, both to compile and to link.
    pub fn flags(self) -> Vec<&'static str> {
        let mut flags = vec![match self.mode {
            Mode::Full => "-flto=full",
            Mode::Thin => "-flto=thin",
        }];
        flags.extend_from_slice(match self.level {
            Level::O2 | Level::Pgo => &["-O2"],
            Level::Debug => &["-O2", "-g"],
            Level::O3 => &["-O3"],
            Level::Os => &["-Os"],
            Level::Oz => &["-Oz"],
        });
        flags
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = self.mode.to_possible_value().ok_or(fmt::Error)?;
        let level = self.level.to_possible_value().ok_or(fmt::Error)?;
        let suffix = if self.is_for_peer() { "-llvm23" } else { "" };
        write!(
            formatter,
            "{}-{}{suffix}",
            mode.get_name(),
            level.get_name()
        )
    }
}
