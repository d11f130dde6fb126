//! Flags as LLVM's tools and the linkers spell them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// The name in `-NAME` or `-NAME=VALUE`, with one dash or two, and the value. `None` for a word
/// that has no dash.
///
/// ```
/// # use ingot_args::split_flag;
/// let (name, value) = split_flag("--plugin-opt=jobs=2".as_ref()).unwrap();
/// assert!(name == "plugin-opt" && value.unwrap() == "jobs=2");
/// assert_eq!(split_flag("-c".as_ref()), Some(("c".as_ref(), None)));
/// assert_eq!(split_flag("a=b.o".as_ref()), None);
/// ```
pub fn split_flag(word: &OsStr) -> Option<(&OsStr, Option<&OsStr>)> {
    let text = word.as_bytes().strip_prefix(b"-")?;
    let text = text.strip_prefix(b"-").unwrap_or(text);
    let mut halves = text.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    Some((halves.next()?, halves.next()))
}

/// Whether a switch with this value is on, as LLVM reads it. The error is advice for the user.
///
/// ```
/// # use ingot_args::is_on;
/// assert_eq!(is_on(None), Ok(true));
/// assert_eq!(is_on(Some("False".as_ref())), Ok(false));
/// assert!(is_on(Some("no".as_ref())).is_err());
/// ```
pub fn is_on(value: Option<&OsStr>) -> Result<bool, &'static str> {
    match value.unwrap_or_default().as_bytes() {
        b"" | b"1" | b"true" | b"True" | b"TRUE" => Ok(true),
        b"0" | b"false" | b"False" | b"FALSE" => Ok(false),
        _ => Err("write true or false"),
    }
}
