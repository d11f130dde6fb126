//! Which of the link's archives and shared libraries define a name.
//!
//! A file that cannot be read defines nothing here; the linker reports it.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ingot_lto::{Bytes, os};
use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use object::{Object, ObjectSymbol};
use rustc_hash::FxHashMap;

use super::inputs::{FileKind, Inputs};

/// The contents of the link's libraries, by input index. Each is read when first needed.
pub struct LibraryFiles<'a> {
    inputs: &'a Inputs,
    contents: Vec<OnceCell<Option<Bytes>>>,
}

impl<'a> LibraryFiles<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self {
            inputs,
            contents: vec![OnceCell::new(); inputs.list.len()],
        }
    }

    fn read(&self, input_index: usize) -> Option<&Bytes> {
        let read = || os::read_file(&self.inputs.list[input_index].path).ok();
        self.contents[input_index].get_or_init(read).as_ref()
    }
}

/// For each name, the inputs that define it in link order, with the member's offset in an archive.
type Definitions<'a> = FxHashMap<&'a [u8], Vec<(usize, u64)>>;

pub struct LibraryIndex<'a> {
    files: &'a LibraryFiles<'a>,
    in_archives: OnceCell<Definitions<'a>>,
    in_shared_libraries: OnceCell<Definitions<'a>>,
}

pub struct Member<'a> {
    /// The input index of its archive, and its offset there.
    pub id: (usize, u64),
    /// Whether a later shared library has a different definition of the name.
    pub is_shadowed: bool,
    archive_path: &'a Path,
    archive: &'a Bytes,
}

impl<'a> LibraryIndex<'a> {
    pub fn new(files: &'a LibraryFiles<'a>) -> Self {
        Self {
            files,
            in_archives: OnceCell::new(),
            in_shared_libraries: OnceCell::new(),
        }
    }

    /// The member that a search for `name` extracts, if it starts at the input at index `start`.
    pub fn find_member(&self, name: &[u8], start: usize) -> Option<Member<'a>> {
        let in_archives = self.in_archives.get_or_init(|| self.index_archives());
        let id = *in_archives
            .get(name)?
            .iter()
            .find(|(index, _)| *index >= start)?;
        let input = &self.files.inputs.list[id.0];
        let shared_index = self.find_shared_library(name);
        if input.state.whole_archive || shared_index.is_some_and(|index| index < id.0) {
            return None;
        }
        // `libgcc_s.so` is built from the same sources as these, so it is not worth a restart.
        let file_name = input.path.file_name()?.as_bytes();
        let is_runtime =
            file_name.starts_with(b"libgcc") || file_name.starts_with(b"libclang_rt.builtins");
        Some(Member {
            id,
            is_shadowed: shared_index.is_some() && !is_runtime,
            archive_path: &input.path,
            archive: self.files.read(id.0)?,
        })
    }

    /// The input index of the first shared library that defines `name`.
    pub fn find_shared_library(&self, name: &[u8]) -> Option<usize> {
        let definitions = self
            .in_shared_libraries
            .get_or_init(|| self.index_shared_libraries());
        Some(definitions.get(name)?[0].0)
    }

    fn read_all(&self, kinds: &[FileKind]) -> impl Iterator<Item = (usize, &'a [u8])> {
        let files = self.files;
        let indexes = (0..files.contents.len())
            .filter(|&index| kinds.contains(&files.inputs.list[index].kind));
        indexes.filter_map(|index| Some((index, &**files.read(index)?)))
    }

    fn index_archives(&self) -> Definitions<'a> {
        let mut definitions = Definitions::default();
        for (index, bytes) in self.read_all(&[FileKind::Archive, FileKind::ThinArchive]) {
            let symbols = ArchiveFile::parse(bytes)
                .ok()
                .and_then(|archive| archive.symbols().ok()?);
            for symbol in symbols.into_iter().flatten().map_while(Result::ok) {
                definitions
                    .entry(symbol.name())
                    .or_default()
                    .push((index, symbol.offset().0));
            }
        }
        definitions
    }

    fn index_shared_libraries(&self) -> Definitions<'a> {
        let mut definitions = Definitions::default();
        for (index, bytes) in self.read_all(&[FileKind::Elf]) {
            let Ok(library) = object::File::parse(bytes) else {
                continue;
            };
            let defined = library
                .dynamic_symbols()
                .filter(|symbol| !symbol.is_undefined());
            for name in defined.filter_map(|symbol| symbol.name_bytes().ok()) {
                definitions.entry(name).or_default().push((index, 0));
            }
        }
        definitions
    }
}

impl Member<'_> {
    pub fn read(&self) -> Option<Bytes> {
        let member = ArchiveFile::parse(&**self.archive)
            .ok()?
            .member(ArchiveOffset(self.id.1))
            .ok()?;
        read_member(self.archive_path, self.archive, &member)
    }
}

/// The contents of `member`, which is in `archive` or, if that is thin, beside `archive_path`.
pub fn read_member(archive_path: &Path, archive: &Bytes, member: &ArchiveMember) -> Option<Bytes> {
    match member.is_thin() {
        true => os::read_file(&archive_path.with_file_name(OsStr::from_bytes(member.name()))).ok(),
        false => archive.slice(member.file_range().0, member.size()),
    }
}
