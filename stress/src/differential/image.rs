//! A linked ELF file, and names for the addresses in it.

use std::collections::BTreeMap;

use anyhow::Result;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};

pub struct Image<'data> {
    pub file: object::File<'data>,
    /// The name and size of the function or variable at each address.
    symbols: BTreeMap<u64, (String, u64)>,
    /// The dynamic relocations by their addresses.
    relocations: BTreeMap<u64, object::Relocation>,
}

/// ThinLTO's suffix ends in a hash, which `exact-pipeline` computes from other data.
pub fn normalize_name(name: &str) -> String {
    let mut parts = name.split(".llvm.");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| {
        name + ".llvm.N" + part.trim_start_matches(|letter: char| letter.is_ascii_digit())
    })
}

impl<'data> Image<'data> {
    pub fn parse(contents: &'data [u8]) -> Result<Self> {
        let file = object::File::parse(contents)?;
        let mut symbols = BTreeMap::new();
        for symbol in file.symbols() {
            if matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data) && symbol.size() > 0 {
                let new = (normalize_name(symbol.name()?), symbol.size());
                let entry = symbols.entry(symbol.address()).or_insert(new.clone());
                *entry = new.min(entry.clone());
            }
        }
        let relocations = file.dynamic_relocations().into_iter().flatten().collect();
        Ok(Self {
            file,
            symbols,
            relocations,
        })
    }

    pub fn is_relocatable(&self) -> bool {
        self.file.kind() == ObjectKind::Relocatable
    }

    /// Whether addresses stand in code and data as plain numbers.
    pub fn has_fixed_addresses(&self) -> bool {
        self.file.kind() == ObjectKind::Executable
    }

    pub fn list_symbols(&self) -> impl Iterator<Item = (u64, &str, u64)> {
        let symbols = self.symbols.iter();
        symbols.map(|(&address, (name, size))| (address, name.as_str(), *size))
    }

    /// The name of the section that holds `address`, and its contents from there on.
    pub fn find_data(&self, address: u64) -> Option<(&'data str, &'data [u8])> {
        let mut sections = self.file.sections();
        let section = sections.find(|section| {
            section.address() > 0
                && section.name() != Ok(".tbss")
                && address.wrapping_sub(section.address()) < section.size()
        })?;
        let data = section.data().ok()?;
        let offset = (address - section.address()) as usize;
        Some((section.name().ok()?, data.get(offset..).unwrap_or_default()))
    }

    /// What is at `address`, in terms that do not depend on the layout.
    pub fn describe_address(&self, address: u64) -> Option<String> {
        if let Some((start, (name, size))) = self.symbols.range(..=address).next_back()
            && address - start < *size
        {
            return Some(format!("{name}+{}", address - start));
        }
        let (section, data) = self.find_data(address)?;
        if section.starts_with(".got") {
            return Some(format!("got({})", self.describe_word(address, data)));
        }
        // Constants without a symbol are merged and ordered freely.
        Some(section.to_owned())
    }

    /// The pointer or number at `address`, whose bytes start `data`.
    pub fn describe_word(&self, address: u64, data: &[u8]) -> String {
        let mut bytes = [0; 8];
        let length = data.len().min(bytes.len());
        bytes[..length].copy_from_slice(&data[..length]);
        let value = u64::from_le_bytes(bytes);
        let description = match self.relocations.get(&address) {
            Some(relocation) => Some(self.describe_relocation(relocation)),
            None if self.has_fixed_addresses() => self.describe_pointer(value),
            None => None,
        };
        description.unwrap_or_else(|| format!("{value:#x}"))
    }

    fn describe_relocation(&self, relocation: &object::Relocation) -> String {
        let RelocationTarget::Symbol(index) = relocation.target() else {
            return self
                .describe_pointer(relocation.addend() as u64)
                .unwrap_or_default();
        };
        let symbol = self
            .file
            .dynamic_symbols()
            .find(|symbol| symbol.index() == index);
        let name = symbol.and_then(|symbol| symbol.name().ok());
        format!("{}+{}", name.unwrap_or_default(), relocation.addend())
    }

    /// A pointer in a table may lead to a string, which is then told by its text.
    fn describe_pointer(&self, address: u64) -> Option<String> {
        let (section, data) = self.find_data(address)?;
        if section.starts_with(".got") {
            return Some(section.to_owned());
        }
        let description = self.describe_address(address)?;
        let text = data.split(|&byte| byte == 0).next().unwrap_or_default();
        let is_string =
            description == ".rodata" && text.iter().all(|byte| (b' '..=b'~').contains(byte));
        Some(match is_string {
            true => format!("\"{}\"", text.escape_ascii()),
            false => description,
        })
    }
}
