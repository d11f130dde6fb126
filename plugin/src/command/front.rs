//! What `ingot run` and `ingot backend` share. They copy the command lines of other tools, whose
//! single-dash spellings clap cannot parse.

use std::ffi::{OsStr, OsString};
use std::vec;

use anyhow::{Context, Result, bail, ensure};
use ingot_lto::config::{Options, OutputKind, Replacement};
use ingot_lto::{Diagnostic, Severity};

/// A command line, with its response files expanded.
pub struct Words(vec::IntoIter<OsString>);

/// A word that starts with one dash or two.
pub struct Flag {
    pub word: OsString,
    /// Without the dashes and the value.
    pub name: String,
    /// What follows the first `=`.
    pub joined: Option<OsString>,
}

pub enum Word {
    Flag(Flag),
    File(OsString),
}

impl Words {
    pub fn new(arguments: Vec<OsString>) -> Result<Self> {
        Ok(Self(
            ingot_args::expand_response_files(arguments)?.into_iter(),
        ))
    }

    /// The flag's value, which is either joined to it or the next word.
    pub fn value(&mut self, flag: &Flag) -> Result<OsString> {
        let value = flag.joined.clone().or_else(|| self.0.next());
        value.with_context(|| format!("{} needs a value", flag.word.display()))
    }
}

impl Iterator for Words {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        let word = self.0.next()?;
        let Some((name, joined)) = ingot_args::split_flag(&word) else {
            return Some(Word::File(word));
        };
        let (name, joined) = (name.to_string_lossy().into(), joined.map(OsStr::to_owned));
        Some(Word::Flag(Flag { word, name, joined }))
    }
}

/// Applies the plugin option that is `name` and then `value`.
pub fn set(options: &mut Options, name: &str, value: impl AsRef<OsStr>) -> Result<()> {
    Ok(options.parse([OsString::from_iter([name.as_ref(), value.as_ref()])])?)
}

/// Refuses plugin options that are for a linker to act on, or that would have no effect.
pub fn refuse_inert(options: &Options) -> Result<()> {
    if let Some(warning) = options.warnings.first() {
        bail!("{}", warning.message);
    }
    for (name, is_set) in [
        ("obj-path=", options.object_path.is_some()),
        ("extra-library-path=", options.extra_library_path.is_some()),
        (
            "thinlto-object-suffix-replace=",
            options.object_suffix != Replacement::default(),
        ),
        ("no-fat-lto-objects", options.no_fat_objects),
        ("emit-llvm", options.output == OutputKind::Bitcode),
        ("disable-output", options.output == OutputKind::Nothing),
    ] {
        ensure!(!is_set, "{name} is only for a linker; drop it");
    }
    Ok(())
}

pub fn print(diagnostic: &Diagnostic) {
    let label = match diagnostic.severity {
        Severity::Note => "",
        Severity::Warning | Severity::Error => "warning: ",
    };
    eprintln!("ingot: {label}{}", diagnostic.message);
}
