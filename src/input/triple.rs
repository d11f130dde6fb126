//! The few questions that a link asks about target triples.

use bstr::ByteSlice;

/// Whether two triples differ at most in a vendor that means nothing.
pub fn same_but_for_vendor(one: &[u8], other: &[u8]) -> bool {
    one.replacen("-pc-", "-unknown-", 1) == other.replacen("-pc-", "-unknown-", 1)
}

pub fn is_elf(triple: &[u8]) -> bool {
    let others = [
        "apple", "darwin", "macho", "windows", "win32", "mingw", "cygwin", "coff", "uefi", "aix",
        "zos", "wasm", "spirv",
    ];
    triple.ends_with(b"elf") || !others.iter().any(|name| triple.contains_str(name))
}

/// Whether the target's code generator needs the whole program at once.
pub fn is_gpu(triple: &[u8]) -> bool {
    ["amdgcn", "r600", "nvptx", "spir", "dxil"]
        .iter()
        .any(|name| triple.starts_with_str(name))
}

pub fn is_aarch64(triple: &[u8]) -> bool {
    architecture(triple).starts_with(b"aarch64")
}

/// Whether code for the two can be part of one program.
pub fn can_mix(one: &[u8], other: &[u8]) -> bool {
    // These environments give a 64-bit machine 32-bit pointers.
    let is_narrow = |triple: &[u8]| {
        ["x32", "ilp32", "abin32"]
            .iter()
            .any(|end| triple.ends_with_str(end))
    };
    architecture(one) == architecture(other)
        && is_elf(one) == is_elf(other)
        && is_narrow(one) == is_narrow(other)
}

/// The architecture, with its synonyms and subarchitectures under one name.
pub fn architecture(triple: &[u8]) -> &[u8] {
    match triple.split_str("-").next().unwrap_or_default() {
        b"amd64" | b"x86_64h" => b"x86_64",
        [b'i', _, b'8', b'6'] => b"i386",
        name if name.starts_with(b"arm64") => b"aarch64",
        name if name.starts_with(b"arm") || name.starts_with(b"thumb") => b"arm",
        b"ppc64" => b"powerpc64",
        b"ppc64le" => b"powerpc64le",
        b"ppc" => b"powerpc",
        name if name.starts_with(b"mips") => b"mips",
        name => name,
    }
}
