//! The linker's input files in link order, with libraries found and scripts expanded.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use ingot_lto::os;
use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::ArchiveFile;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Archive,
    ThinArchive,
    /// An ELF file that is not named like an object, and so may be a shared library.
    Elf,
    Script,
    Other,
}

impl FileKind {
    pub fn detect(path: &Path) -> Self {
        let is_named_like_object = path
            .extension()
            .is_some_and(|extension| ["o", "bc", "lo"].iter().any(|known| extension == *known));
        let mut magic = Vec::new();
        // Reading a pipe would take its contents from the linker.
        if is_named_like_object
            || !path.is_file()
            || File::open(path)
                .and_then(|file| file.take(8).read_to_end(&mut magic))
                .is_err()
        {
            return Self::Other;
        }
        let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
        match magic.as_slice() {
            magic if magic == MAGIC => Self::Archive,
            magic if magic == THIN_MAGIC => Self::ThinArchive,
            [0x7f, b'E', b'L', b'F', ..] => Self::Elf,
            [b'B', b'C', 0xc0, 0xde, ..] => Self::Other,
            magic if magic.iter().all(is_text) => Self::Script,
            _ => Self::Other,
        }
    }
}

/// The state of the position-dependent options where an input is named.
#[derive(Clone, Copy, Default)]
pub struct InputState {
    /// The index of the argument that names the input, or names the script that does.
    pub position: usize,
    /// Whether that is a `-l`.
    pub is_library: bool,
    pub only_static: bool,
    pub whole_archive: bool,
    /// The `position` at which the enclosing group starts.
    pub group: Option<usize>,
}

pub struct LinkerInput {
    pub path: PathBuf,
    pub kind: FileKind,
    pub state: InputState,
}

#[derive(Default)]
pub struct Inputs {
    pub list: Vec<LinkerInput>,
    /// By normalised path. Most links never need it.
    locations: OnceCell<FxHashMap<PathBuf, Vec<Location>>>,
}

/// One mention of a file, by itself or by a thin archive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The index in [`Inputs::list`].
    pub input_index: usize,
    /// The index among the members, if that input is a thin archive that lists the file.
    pub member_index: Option<usize>,
}

impl Inputs {
    /// The mentions of the file at `path`, in link order.
    pub fn locate(&self, path: &Path) -> &[Location] {
        let locations = self.locations.get_or_init(|| {
            let mut locations = FxHashMap::<_, Vec<_>>::default();
            for (input_index, input) in self.list.iter().enumerate() {
                let members = list_thin_members(input).unwrap_or_default();
                let members = members
                    .iter()
                    .enumerate()
                    .map(|(index, path)| (Some(index), path));
                for (member_index, path) in members.chain([(None, &input.path)]) {
                    locations
                        .entry(normalize(path))
                        .or_default()
                        .push(Location {
                            input_index,
                            member_index,
                        });
                }
            }
            locations
        });
        locations.get(&normalize(path)).map_or(&[], Vec::as_slice)
    }

    /// The archive of the file that the linker offers as `path` and `offset`.
    pub fn find_archive<'a>(&'a self, path: &'a Path, offset: u64) -> Option<&'a Path> {
        if offset > 0 {
            return Some(path);
        }
        let locations = self.locate(path);
        let is_only_member = locations
            .iter()
            .all(|location| location.member_index.is_some());
        Some(&self.list[locations.first().filter(|_| is_only_member)?.input_index].path)
    }

    /// The index of the first input that the linker searches for a reference from `input_index`.
    pub fn find_search_start(&self, input_index: usize) -> usize {
        let group = self.list[input_index].state.group;
        let earlier = self.list[..input_index].iter().rev();
        input_index
            - earlier
                .take_while(|input| group.is_some() && input.state.group == group)
                .count()
    }
}

/// `None` if `input` is not a readable thin archive.
fn list_thin_members(input: &LinkerInput) -> Option<Vec<PathBuf>> {
    let bytes =
        (input.kind == FileKind::ThinArchive).then(|| os::read_file(&input.path).ok())??;
    let members = ArchiveFile::parse(&*bytes)
        .ok()?
        .members()
        .map_while(Result::ok);
    Some(
        members
            .map(|member| input.path.with_file_name(OsStr::from_bytes(member.name())))
            .collect(),
    )
}

/// Removes `.` and resolves `..` lexically, as some linkers do before they offer a file.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}
