//! Debug options, which hold for the whole process.
//!
//! Most options are LLVM's and go to its parser. Those that LLVM leaves to its libLTO to act on
//! are respelt as the plugin's.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ingot_lto::config::{CodeOptions, Options, parse_llvm_options};
use ingot_lto::{Config, Error, Result};

use super::cache::Limit;

/// The options that take a value, each with the plugin's option of the same meaning.
const RESPELLINGS: [(&str, &str); 11] = [
    ("O", "O"),
    ("mcpu", "mcpu="),
    ("relocation-model", "relocation-model="),
    ("threads", "jobs="),
    ("cs-profile-path", "cs-profile-path="),
    ("lto-stats-file", "stats-file="),
    ("lto-pass-remarks-output", "opt-remarks-filename="),
    ("lto-pass-remarks-filter", "opt-remarks-passes="),
    ("lto-pass-remarks-format", "opt-remarks-format="),
    (
        "lto-pass-remarks-hotness-threshold",
        "opt-remarks-hotness-threshold=",
    ),
    ("legacy-thinlto-cache-dir", "cache-dir="),
];

/// How `lto_set_debug_options` and `lto_codegen_debug_options*` have been used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unused,
    Early,
    /// A regular generator has stored options, or has run.
    Late,
}

struct Process {
    state: State,
    /// All that have been parsed, in order.
    words: Vec<OsString>,
    /// The calls that take options have no result, so their failure fails each later link.
    refusal: Option<String>,
}

fn process() -> MutexGuard<'static, Process> {
    static PROCESS: Mutex<Process> = Mutex::new(Process {
        state: State::Unused,
        words: Vec::new(),
        refusal: None,
    });
    PROCESS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Process {
    fn parse(&mut self, words: Vec<OsString>) -> Result<()> {
        let parse = || {
            let words = ingot_args::expand_response_files(words)
                .map_err(|error| Error::Link(error.to_string()))?;
            let (config, _) = interpret(Config::default(), &words)?;
            parse_llvm_options(&config.code.llvm_options).map(|()| words)
        };
        let words = parse().or_else(|error: Error| self.refuse(&error.to_string()))?;
        self.words.extend(words);
        Ok(())
    }

    fn refuse<T>(&mut self, reason: &str) -> Result<T> {
        self.refusal.get_or_insert_with(|| reason.into());
        Err(Error::Link(reason.into()))
    }
}

/// `lto_set_debug_options`.
pub fn parse_early(words: Vec<OsString>) -> Result<()> {
    let mut process = process();
    match process.state {
        State::Unused => {
            process.state = State::Early;
            process.parse(words)
        }
        State::Early => {
            process.refuse("lto_set_debug_options was called twice; pass all options in one call")
        }
        State::Late => process.refuse(
            "lto_set_debug_options was called after lto_codegen_debug_options or after a link; \
             call it first, with all options",
        ),
    }
}

/// Checks that a regular generator may store options.
pub fn allow_storing() -> Result<()> {
    let mut process = process();
    if process.state == State::Early {
        return process.refuse(
            "lto_codegen_debug_options was called after lto_set_debug_options; \
             pass all options to one of them",
        );
    }
    process.state = State::Late;
    Ok(())
}

/// Parses what a regular generator has stored, as it starts to run.
pub fn parse_stored(words: Vec<OsString>) -> Result<()> {
    let mut process = process();
    if process.state == State::Unused {
        process.state = State::Late;
    }
    process.parse(words)
}

/// `thinlto_debug_options`, which goes with either of the other two.
pub fn parse_thin(words: Vec<OsString>) -> Result<()> {
    process().parse(words)
}

/// A generator's settings, changed by all the options so far.
pub fn configure(code: CodeOptions) -> Result<(Config, Vec<Limit>)> {
    let process = process();
    if let Some(reason) = &process.refusal {
        return Err(Error::Link(reason.clone()));
    }
    let config = Config {
        code,
        ..Config::default()
    };
    interpret(config, &process.words)
}

fn interpret(config: Config, words: &[OsString]) -> Result<(Config, Vec<Limit>)> {
    let (mut options, mut limits) = (Options::default(), Vec::new());
    options.config = config;
    let mut words = words.iter();
    while let Some(word) = words.next() {
        apply(word, &mut words, &mut options, &mut limits).map_err(|cause| Error::BadOption {
            option: word.display().to_string(),
            cause,
        })?;
    }
    Ok((options.config, limits))
}

/// An option's name, and the value that is joined to it.
fn split(word: &OsStr) -> Option<(&str, Option<&OsStr>)> {
    let (name, value) = ingot_args::split_flag(word)?;
    Some(match (name.as_bytes(), value) {
        ([b'O', level @ ..], None) if level.len() == 1 => ("O", Some(OsStr::from_bytes(level))),
        _ => (name.to_str()?, value),
    })
}

fn apply<'a>(
    word: &'a OsString,
    rest: &mut impl Iterator<Item = &'a OsString>,
    options: &mut Options,
    limits: &mut Vec<Limit>,
) -> std::result::Result<(), String> {
    let config = &mut options.config;
    let Some((name, joined)) = split(word) else {
        // The value of the option before it, if anything. LLVM's parser will know.
        config.code.llvm_options.push(word.clone());
        return Ok(());
    };
    let mut value = || {
        joined
            .or_else(|| Some(rest.next()?))
            .ok_or("it needs a value")
    };
    let flag = || ingot_args::is_on(joined);
    match name {
        "lto-freestanding" => config.code.freestanding = flag()?,
        "disable-llvm-verifier" => config.verify = !flag()?,
        "lto-discard-value-names" => config.keep_value_names = !flag()?,
        "lto-pass-remarks-with-hotness" => config.remarks.with_hotness = flag()?,
        "cs-profile-generate" => config.code.cs_profile_generate = flag()?,
        "enable-merge-functions" => config.code.merge_functions = flag()?,
        "x86-relax-relocations" => config.code.relax_relocations = flag()?,
        "legacy-thinlto-cache-pruning-interval" => limits.push(Limit::Interval(number(value()?)?)),
        "legacy-thinlto-cache-entry-expiration" => limits.push(Limit::Expiry(number(value()?)?)),
        "legacy-thinlto-cache-max-size-bytes" => limits.push(Limit::Bytes(number(value()?)?)),
        "legacy-thinlto-cache-max-size-files" => limits.push(Limit::Files(number(value()?)?)),
        "h" | "help" | "help-hidden" | "help-list" | "help-list-hidden" | "version" => {
            return Err("LLVM would print and end the process; give it to `opt` instead".into());
        }
        _ => {
            let option = match RESPELLINGS.iter().find(|(known, _)| *known == name) {
                Some((_, spelling)) => [OsStr::new(spelling), value()?].into_iter().collect(),
                None => word.clone(),
            };
            options.parse([option]).map_err(|error| match error {
                Error::BadOption { cause, .. } => cause,
                other => other.to_string(),
            })?;
        }
    }
    Ok(())
}

fn number<T: FromStr>(value: &OsStr) -> std::result::Result<T, &'static str> {
    let number = value.to_str().and_then(|text| text.parse().ok());
    number.ok_or("write a whole number")
}
