//! The target of a link, as far as the linker's arguments show it.
//!
//! clang runs `TRIPLE-ld` if that exists, and otherwise `ld`. It does not pass the triple to the
//! linker, but it passes an emulation, and library directories that are named after the triple.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A family of linker emulations (`-m`).
struct Emulation {
    /// The start of the emulation's name.
    prefix: &'static str,
    /// The starts of the triples that use it.
    architectures: &'static [&'static str],
    /// The triples under which distributions install its cross binutils.
    triples: &'static [&'static str],
}

/// The first row whose prefix matches applies.
#[rustfmt::skip]
const EMULATIONS: [Emulation; 12] = [
    Emulation { prefix: "aarch64linux", architectures: &["aarch64"], triples: &["aarch64-linux-gnu"] },
    Emulation { prefix: "aarch64elf", architectures: &["aarch64"], triples: &["aarch64-none-elf", "aarch64-elf", "aarch64-linux-gnu"] },
    Emulation { prefix: "armelf_linux", architectures: &["arm", "thumb"], triples: &["arm-linux-gnueabihf", "arm-linux-gnueabi"] },
    Emulation { prefix: "armelf", architectures: &["arm", "thumb"], triples: &["arm-none-eabi"] },
    Emulation { prefix: "elf32lriscv", architectures: &["riscv"], triples: &["riscv32-unknown-elf", "riscv64-unknown-elf", "riscv64-linux-gnu"] },
    Emulation { prefix: "elf64lriscv", architectures: &["riscv"], triples: &["riscv64-linux-gnu", "riscv64-unknown-elf"] },
    Emulation { prefix: "elf64_s390", architectures: &["s390x"], triples: &["s390x-linux-gnu"] },
    Emulation { prefix: "elf64lppc", architectures: &["powerpc64", "ppc64"], triples: &["powerpc64le-linux-gnu"] },
    Emulation { prefix: "elf64ppc", architectures: &["powerpc64", "ppc64"], triples: &["powerpc64-linux-gnu"] },
    Emulation { prefix: "elf64loongarch", architectures: &["loongarch64"], triples: &["loongarch64-linux-gnu"] },
    Emulation { prefix: "elf_i386", architectures: &["i386", "i486", "i586", "i686"], triples: &["i686-linux-gnu"] },
    Emulation { prefix: "elf_x86_64", architectures: &["x86_64"], triples: &["x86_64-linux-gnu"] },
];

/// The triples that a link may be for. The default value is the host.
#[derive(Default, Debug, PartialEq, Eq)]
pub struct Target {
    /// Candidates for the prefix of a cross linker's name, most specific first.
    pub triples: Vec<String>,
}

impl Target {
    /// Infers the target from the `-m` and `-L` options among `linker_args`.
    pub fn from_arguments(linker_args: &[OsString]) -> Self {
        Self::infer(linker_args, env::consts::ARCH)
    }

    fn infer(linker_args: &[OsString], host_architecture: &str) -> Self {
        let emulation = find_values(linker_args, "-m").last().and_then(|name| {
            let mut emulations = EMULATIONS.iter();
            emulations.find(|emulation| name.starts_with(emulation.prefix))
        });
        let has_architecture = |triple: &str, emulation: &Emulation| {
            let mut architectures = emulation.architectures.iter();
            architectures.any(|architecture| triple.starts_with(architecture))
        };
        let directories: Vec<PathBuf> = find_values(linker_args, "-L").map(Into::into).collect();
        let named = directories
            .iter()
            .flat_map(|directory| Path::iter(directory))
            .filter_map(|component| component.to_str())
            .filter(|name| name.contains('-'))
            .filter(|name| emulation.is_none_or(|emulation| has_architecture(name, emulation)));
        let known = emulation.iter().flat_map(|emulation| emulation.triples);

        // Debian names the host's directories after this triple, for which clang runs plain `ld`.
        let host_triple = format!("{host_architecture}-linux-gnu");
        let mut triples = Vec::new();
        for triple in named.chain(known.copied()).map(String::from) {
            if triple != host_triple && !triples.contains(&triple) {
                triples.push(triple);
            }
        }
        Self { triples }
    }
}

/// The values of the one-letter `option`, whether joined to it or in the next argument.
fn find_values<'a>(args: &'a [OsString], option: &'a str) -> impl Iterator<Item = &'a str> {
    args.iter().enumerate().filter_map(move |(index, arg)| {
        match arg.to_str()?.strip_prefix(option)? {
            "" => args.get(index + 1)?.to_str(),
            value => Some(value),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn infers_triples_from_emulation_and_directories() {
        for (line, expected) in [
            (
                "-m elf_x86_64 -L/usr/lib/x86_64-linux-gnu -L/opt/llvm-22/lib",
                "",
            ),
            (
                "-m elf_x86_64 -L/c/x86_64-conda-linux-gnu/lib",
                "x86_64-conda-linux-gnu",
            ),
            (
                "-m aarch64linux -L /x/aarch64-linux-musl/lib -L/usr/lib/x86_64-linux-gnu",
                "aarch64-linux-musl aarch64-linux-gnu",
            ),
            (
                "-marmelf -L/r/thumbv7m-none-eabi/lib",
                "thumbv7m-none-eabi arm-none-eabi",
            ),
            (
                "-m elf32ltsmip -L/usr/mipsel-linux-gnu/lib",
                "mipsel-linux-gnu",
            ),
        ] {
            let target = Target::infer(&ingot_args::split(line.as_bytes()), "x86_64");
            assert_eq!(target.triples.join(" "), expected, "{line}");
        }
    }
}
