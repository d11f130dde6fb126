//! Response files, quoting and flags, as the GNU linkers and LLVM's tools read them.
//!
//! An argument `@FILE` stands for the words in `FILE`. White space separates words, single and
//! double quotes group them, and a backslash makes the next byte literal, also inside quotes.
//! A word may be another `@FILE`, named relative to the working directory. A file may start with a
//! byte order mark, and is then UTF-8 or UTF-16.
//!
//! ```
//! let words = ingot_args::split(br#"-o "my prog" it\'s.o"#);
//! assert_eq!(words, ["-o", "my prog", "it's.o"]);
//! assert_eq!(ingot_args::split(&ingot_args::join(&words)), words);
//! ```

mod flag;
mod home;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

pub use flag::{is_on, split_flag};
pub use home::expand_home;

/// How deeply response files may name one another.
pub const MAX_DEPTH: usize = 64;
/// How many response files one command line may read, counting repeats.
pub const MAX_FILES: usize = 2000;
/// How many bytes one command line's response files may hold in all.
pub const MAX_BYTES: u64 = 256 << 20;

/// Why a response file was refused. Each variant holds the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nesting passed [`MAX_DEPTH`].
    #[error("{0}: response files nest more than {MAX_DEPTH} deep; check that none names itself")]
    TooDeep(PathBuf),
    /// More than [`MAX_FILES`] were read.
    #[error("{0}: the command line reads more than {MAX_FILES} response files; merge them")]
    TooMany(PathBuf),
    /// More than [`MAX_BYTES`] were read.
    #[error("{0}: response files hold more than {mib} MiB; put the objects in archives", mib = MAX_BYTES >> 20)]
    TooLarge(PathBuf),
    /// The file holds a NUL, which no argument can, or is invalid UTF-16.
    #[error(
        "{0}: the response file holds a NUL or invalid UTF-16; write it as UTF-8, or as UTF-16 with a byte order mark"
    )]
    NotText(PathBuf),
}

/// Replaces each `@FILE` by the words in it. One that is no readable regular file stays as it is.
pub fn expand_response_files(
    args: impl IntoIterator<Item = OsString>,
) -> Result<Vec<OsString>, Error> {
    let mut expansion = Expansion::default();
    for arg in args {
        expansion.add(arg, 0)?;
    }
    Ok(expansion.args)
}

#[derive(Default)]
struct Expansion {
    args: Vec<OsString>,
    files_read: usize,
    bytes_read: u64,
}

impl Expansion {
    fn add(&mut self, arg: OsString, depth: usize) -> Result<(), Error> {
        let Some((path, file, size)) = open_response_file(&arg) else {
            self.args.push(arg);
            return Ok(());
        };
        self.files_read += 1;
        self.bytes_read = self.bytes_read.saturating_add(size);
        if depth == MAX_DEPTH {
            return Err(Error::TooDeep(path.into()));
        }
        if self.files_read > MAX_FILES {
            return Err(Error::TooMany(path.into()));
        }
        if self.bytes_read > MAX_BYTES {
            return Err(Error::TooLarge(path.into()));
        }
        let mut text = Vec::new();
        if file.take(size).read_to_end(&mut text).is_err() {
            self.args.push(arg);
            return Ok(());
        }
        let text = decode_text(text).filter(|text| !text.contains(&0));
        let text = text.ok_or_else(|| Error::NotText(path.into()))?;
        split(&text)
            .into_iter()
            .try_for_each(|word| self.add(word, depth + 1))
    }
}

/// Removes a byte order mark, and converts UTF-16 to UTF-8. Any other bytes stay as they are.
fn decode_text(bytes: Vec<u8>) -> Option<Vec<u8>> {
    match &bytes[..] {
        [0xEF, 0xBB, 0xBF, text @ ..] => Some(text.to_vec()),
        [0xFF, 0xFE, text @ ..] => String::from_utf16le(text).ok().map(String::into_bytes),
        [0xFE, 0xFF, text @ ..] => String::from_utf16be(text).ok().map(String::into_bytes),
        _ => Some(bytes),
    }
}

fn open_response_file(arg: &OsStr) -> Option<(&Path, File, u64)> {
    let path = Path::new(OsStr::from_bytes(arg.as_bytes().strip_prefix(b"@")?));
    // Opening a pipe could block for ever.
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((path, File::open(path).ok()?, metadata.len()))
}

/// Splits text into words. A quote that is never closed runs to the end.
pub fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut open_quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, open_quote) {
            (b'\\', _) => word.get_or_insert_default().extend(bytes.next()),
            (b' ' | b'\t'..=b'\r', None) => words.extend(word.take().map(OsString::from_vec)),
            (b'\'' | b'"', None) => {
                open_quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if open_quote == Some(byte) => open_quote = None,
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word.map(OsString::from_vec));
    words
}

/// Quotes one word so that [`split`], gold, GNU ld and mold all read it back unchanged.
pub fn quote(word: &OsStr) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in word.as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            quoted.push(b'\\');
        }
        quoted.push(byte);
    }
    quoted.push(b'"');
    quoted
}

/// The text of a response file that holds these words, one to a line.
pub fn join(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.extend(quote(word.as_ref()));
        text.push(b'\n');
    }
    text
}
