//! Examples and seeded properties of quoting and expansion.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use fastrand::Rng;
use ingot_args::{Error, MAX_BYTES, MAX_DEPTH, expand_response_files, join, split};

fn random_words(rng: &mut Rng) -> Vec<OsString> {
    const BYTES: &[u8] = b"ab-=$ \t\n\r\x0b\x0c'\"\\\xff\xc3";
    let random_word = |rng: &mut Rng| {
        let bytes = (0..rng.usize(..8)).map(|_| BYTES[rng.usize(..BYTES.len())]);
        OsString::from_vec(bytes.collect())
    };
    (0..rng.usize(..10)).map(|_| random_word(rng)).collect()
}

fn at(path: &Path) -> OsString {
    let mut arg = OsString::from("@");
    arg.push(path);
    arg
}

#[test]
fn splits_by_the_gnu_rules() {
    let examples: [(&str, &[&str]); 7] = [
        (" \n\t", &[]),
        ("a  b\r\nc", &["a", "b", "c"]),
        (r#"a"b c"d 'e"f' "g'h""#, &["ab cd", "e\"f", "g'h"]),
        (r#"a\ b \\ 'c\'d' "\$""#, &["a b", "\\", "c'd", "$"]),
        (r#"'' a """#, &["", "a", ""]),
        ("a 'b c", &["a", "b c"]),
        ("a\\", &["a"]),
    ];
    for (text, words) in examples {
        assert_eq!(split(text.as_bytes()), words, "{text}");
    }
}

#[test]
fn split_undoes_join() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let words = random_words(&mut rng);
        assert_eq!(split(&join(&words)), words);
    }
}

#[test]
fn moving_arguments_into_nested_files_changes_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let words = random_words(&mut rng);
        let mut args = words.clone();
        for number in 0..rng.usize(..6) {
            let start = rng.usize(..=args.len());
            let end = rng.usize(start..=args.len());
            let path = dir.path().join(format!("it's file {number}"));
            fs::write(&path, join(args.splice(start..end, [at(&path)]))).unwrap();
        }
        assert_eq!(expand_response_files(args).unwrap(), words);
    }
}

#[test]
fn a_byte_order_mark_selects_the_encoding() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("arguments");
    let text = "\u{feff}-o 'é 𝄞'\r\n";
    let encode =
        |to_bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(to_bytes));
    for bytes in [
        text.into(),
        encode(u16::to_le_bytes),
        encode(u16::to_be_bytes),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(expand_response_files([at(&path)]).unwrap(), ["-o", "é 𝄞"]);
    }
    fs::write(&path, b"\xFF\xFEa").unwrap();
    assert!(matches!(
        expand_response_files([at(&path)]),
        Err(Error::NotText(_))
    ));
}

#[test]
fn what_cannot_be_read_stays() {
    let dir = tempfile::tempdir().unwrap();
    let args = vec!["@".into(), at(dir.path()), at(&dir.path().join("absent"))];
    assert_eq!(expand_response_files(args.clone()).unwrap(), args);
}

#[test]
fn nesting_stops_exactly_at_the_limit() {
    let dir = tempfile::tempdir().unwrap();
    let mut arg = OsString::from("word");
    for depth in 1..=MAX_DEPTH + 1 {
        let path = dir.path().join(depth.to_string());
        fs::write(&path, join([arg])).unwrap();
        arg = at(&path);
        match expand_response_files([arg.clone()]) {
            Ok(words) => assert!(depth <= MAX_DEPTH && words == ["word"]),
            Err(error) => assert!(depth > MAX_DEPTH && matches!(error, Error::TooDeep(_))),
        }
    }
}

#[test]
fn refusals_name_the_file() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("list");
    let assert_refused = |copies: usize, reason: &str| {
        let error = expand_response_files(vec![at(&path); copies]).unwrap_err();
        let message = error.to_string();
        assert!(message.starts_with(path.to_str().unwrap()), "{message}");
        assert!(message.contains(reason), "{message}");
    };
    fs::write(&path, join([at(&path)])).unwrap();
    assert_refused(1, "names itself");
    fs::write(&path, "a\0b").unwrap();
    assert_refused(1, "NUL");
    fs::write(&path, "").unwrap();
    assert_refused(2001, "more than 2000");
    File::create(&path).unwrap().set_len(MAX_BYTES + 1).unwrap();
    assert_refused(1, "256 MiB");
}
