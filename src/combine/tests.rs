//! Round trips and merges of generated objects. The cases in `tests/cases/split` cover real ones.

use object::{Endianness, elf};
use proptest::prelude::*;

use super::model::*;
use super::*;

fn create_object(is_64: bool, endian: Endianness) -> Object<'static> {
    let header = Header {
        is_64,
        endian,
        machine: if is_64 { elf::EM_X86_64 } else { elf::EM_386 },
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        flags: elf::FileFlags(0),
    };
    Object {
        header,
        sections: Vec::new(),
        symbols: Vec::new(),
        has_address_significance: true,
    }
}

fn create_symbol(name: &str, definition: Definition) -> Symbol<'static> {
    Symbol {
        name: name.as_bytes().to_vec().into(),
        binding: elf::STB_GLOBAL,
        kind: elf::STT_NOTYPE,
        other: elf::SymbolOther(0),
        definition,
        value: 0,
        size: 0,
        is_address_significant: name.len().is_multiple_of(2),
        partition: 0,
        is_removed: false,
    }
}

/// A section of one 32-bit word for each of `references`, which are targets and addends.
fn create_section(
    name: &str,
    format: RelocationFormat,
    references: &[(Target, i32)],
) -> Section<'static> {
    // This is `R_386_PC32` too.
    let kind = elf::R_X86_64_PC32;
    let relocations = references.iter().zip(0..);
    let relocations = relocations.map(|(&(target, addend), index)| Relocation {
        offset: index * 4,
        kind,
        target,
        addend: addend.into(),
    });
    Section {
        name: name.as_bytes().to_vec().into(),
        flags: elf::SHF_ALLOC,
        data: vec![0; references.len() * 4].into(),
        relocations: relocations.collect(),
        relocation_format: format,
        ..Section::new(b"", elf::SHT_PROGBITS)
    }
}

fn write_all(object: &Object) -> Vec<u8> {
    let sections: Vec<_> = object.iter_sections().map(|(id, _)| id).collect();
    let symbols: Vec<_> = object.iter_symbols().map(|(id, _)| id).collect();
    write::write_object(object, &sections, &symbols, None).unwrap()
}

fn combine_files(files: &[Vec<u8>], manifest: &Manifest) -> Result<Vec<Vec<u8>>> {
    let files: Vec<_> = files.iter().map(Vec::as_slice).collect();
    combine(&files, manifest, &mut Vec::new())
}

/// A class, a byte order and a relocation format that can go together.
fn generate_formats() -> impl Strategy<Value = (bool, Endianness, RelocationFormat)> {
    let classes = vec![
        (true, RelocationFormat::Rela),
        (true, RelocationFormat::Crel { has_addends: true }),
        (false, RelocationFormat::Rela),
        (false, RelocationFormat::Rel),
        (false, RelocationFormat::Crel { has_addends: false }),
    ];
    let endians = vec![Endianness::Little, Endianness::Big];
    (prop::sample::select(classes), prop::sample::select(endians))
        .prop_map(|((is_64, format), endian)| (is_64, endian, format))
}

proptest! {
    #![proptest_config(crate::tests::seeded())]

    #[test]
    fn reading_returns_what_was_written(
        (is_64, endian, format) in generate_formats(),
        references in prop::collection::vec((0..4usize, any::<bool>(), any::<i32>()), 1..60),
    ) {
        let get_target = |index, is_symbol| if is_symbol { Target::Symbol(SymbolId(index)) } else { Target::Section(SectionId(index)) };
        let references: Vec<_> = references.iter().map(|&(index, is_symbol, addend)| (get_target(index, is_symbol), addend)).collect();
        let mut object = create_object(is_64, endian);
        for index in 0..4 {
            object.sections.push(create_section(&format!(".s{index}"), format, &references));
            object.symbols.push(create_symbol(&"s".repeat(index + 1), Definition::Section(SectionId(index))));
        }
        let file = write_all(&object);
        let read = read::read_objects(&[&file]).unwrap();
        prop_assert_eq!(&read.symbols, &object.symbols);
        for (actual, expected) in read.sections.iter().zip(&object.sections) {
            prop_assert_eq!((&actual.name, &actual.relocations), (&expected.name, &expected.relocations));
        }
        prop_assert_eq!(write_all(&read), file);
    }

    #[test]
    fn concatenation_keeps_each_reference_on_its_word(
        (is_64, endian, format) in generate_formats(),
        word_counts in prop::collection::vec(1..9i32, 1..6),
    ) {
        let create_partition = |&word_count: &i32| {
            let references: Vec<_> = (0..word_count).map(|index| (Target::Section(SectionId(0)), index * 4)).collect();
            let mut object = create_object(is_64, endian);
            object.sections.push(Section { alignment: 16, ..create_section(".table", format, &references) });
            write_all(&object)
        };
        let files: Vec<_> = word_counts.iter().map(create_partition).collect();
        let combined = combine_files(&files, &Manifest::default()).unwrap();
        let object = read::read_objects(&[&combined[0]]).unwrap();
        prop_assert_eq!(object.sections.len(), 1);
        let relocations = &object.sections[0].relocations;
        prop_assert_eq!(relocations.len() as i32, word_counts.iter().sum::<i32>());
        prop_assert!(relocations.iter().all(|relocation| relocation.addend as u64 == relocation.offset));
    }

    #[test]
    fn exactly_the_reachable_shared_locals_remain(callees in prop::collection::vec(0..8usize, 8)) {
        // Partition `index` has function `f{index}`, and only `f0` is visible outside.
        let mut manifest = Manifest::default();
        let mut files = Vec::new();
        for (rank, &callee) in callees.iter().enumerate() {
            let mut object = create_object(true, Endianness::Little);
            let call = (Target::Symbol(SymbolId(usize::from(callee != rank))), 0);
            object.sections.push(create_section(&format!(".text.f{rank}"), RelocationFormat::Rela, &[call]));
            object.symbols.push(create_symbol(&format!("f{rank}"), Definition::Section(SectionId(0))));
            object.symbols.extend((callee != rank).then(|| create_symbol(&format!("f{callee}"), Definition::Undefined)));
            files.push(write_all(&object));
            let entry = Entry { rank, is_shared_local: rank > 0, is_discardable: rank > 0, ..Entry::default() };
            manifest.entries.insert(format!("f{rank}").into_bytes(), entry);
        }
        let combined = combine_files(&files, &manifest).unwrap();
        let object = read::read_objects(&[&combined[0]]).unwrap();

        let reachable = std::iter::successors(Some(0), |&caller| Some(callees[caller])).take(8);
        let expected: std::collections::BTreeSet<_> = reachable.map(|index| (format!("f{index}").into_bytes(), index > 0)).collect();
        let actual = object.symbols.iter().map(|symbol| (symbol.name.to_vec(), symbol.is_local())).collect();
        prop_assert_eq!(object.sections.len(), expected.len());
        prop_assert_eq!(expected, actual);
    }
}

#[test]
fn section_indexes_may_exceed_16_bits() {
    let mut object = create_object(true, Endianness::Little);
    for index in 0..70_000 {
        object
            .sections
            .push(create_section(".s", RelocationFormat::Rela, &[]));
        object.symbols.push(create_symbol(
            &format!("s{index}"),
            Definition::Section(SectionId(index)),
        ));
    }
    let file = write_all(&object);
    assert_eq!(read::read_objects(&[&file]).unwrap(), object);
}

#[test]
fn two_definitions_of_a_name_are_an_error() {
    let mut object = create_object(true, Endianness::Little);
    object
        .sections
        .push(create_section(".data", RelocationFormat::Rela, &[]));
    object
        .symbols
        .push(create_symbol("twice", Definition::Section(SectionId(0))));
    let file = write_all(&object);
    let outcome = combine_files(&[file.clone(), file], &Manifest::default());
    assert_eq!(outcome.unwrap_err(), "symbol 'twice' is already defined");
}
