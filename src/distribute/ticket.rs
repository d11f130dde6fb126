//! What passes between a link and the `ingot backend` that runs one of its jobs.
//!
//! The link's *ticket* is an argument, and holds what neither the bitcode nor an option can say.
//! The answer is a *bundle* of all that the job made: objects, split DWARF and warnings.

use std::ffi::OsString;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::cache::BuildIdentity;
use crate::config::{Config, Embed, Task};
use crate::output::Piece;
use crate::resolve::Commons;
use crate::split::Limits;
use crate::{Error, Result};

/// Linux takes 128 KiB in one argument.
const LONGEST_TICKET: usize = 100 << 10;

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Ticket {
    /// The task's number and part. They matter only to the names of `.dwo` files.
    pub place: (usize, usize),
    pub subject: Subject,
    /// The link caches the job's objects as those of its own build, so the worker must run that one.
    build: BuildIdentity,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub enum Subject {
    Module(LinkFacts),
    /// The hash shows that the bitcode is ours and intact, so that it needs no verifying.
    Partition {
        is_thin: bool,
        hash: [u8; 32],
    },
}

/// What a ThinLTO module's backend needs from the link, beyond its shard.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct LinkFacts {
    pub tag: u64,
    pub limits: Limits,
    pub commons: Commons,
    pub type_constants: Vec<(Vec<u8>, u64)>,
}

fn version() -> String {
    format!("{}+llvm-{}", crate::VERSION, crate::llvm_version())
}

impl Ticket {
    pub fn new(config: &Config, task: &Task, subject: Subject) -> Self {
        // A job that says nothing of its place stays the same when the link gains a file.
        let place = config
            .code
            .dwo_dir
            .as_ref()
            .map(|_| (task.number, task.part));
        let build = config
            .cache_dir
            .as_deref()
            .and_then(BuildIdentity::identify);
        Self {
            build: build.cloned().unwrap_or_else(BuildIdentity::read_build_ids),
            place: place.unwrap_or_default(),
            subject,
        }
    }

    /// `None` if no command line could hold it.
    pub fn to_argument(&self) -> Option<String> {
        let argument = format!("--ticket={}:{}", version(), hex::encode(seal(self)));
        (argument.len() <= LONGEST_TICKET).then_some(argument)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (theirs, sealed) = text.rsplit_once(':').unwrap_or_default();
        let ours = version();
        let ticket: Option<Self> = hex::decode(sealed).ok().and_then(|bytes| unseal(&bytes));
        let cause = match ticket {
            Some(ticket) if theirs == ours && ticket.build.matches_this_process() => {
                return Ok(ticket);
            }
            Some(_) if theirs == ours => format!(
                "the link runs another build of Ingot {ours} or of its LLVM; install one build everywhere"
            ),
            _ if theirs == ours || theirs.is_empty() => "it is damaged; link again".into(),
            _ => format!(
                "the link runs Ingot {theirs}, but this is {ours}; install one version everywhere"
            ),
        };
        Err(Error::BadOption {
            option: "--ticket".into(),
            cause,
        })
    }
}

/// The value's bytes, after a checksum.
pub fn seal(value: &impl BorshSerialize) -> Vec<u8> {
    crate::cache::encode(seal_key(), value).expect("writing to memory cannot fail")
}

fn unseal<T: BorshDeserialize>(bytes: &[u8]) -> Option<T> {
    crate::cache::decode(seal_key(), bytes)
}

fn seal_key() -> crate::cache::Key {
    crate::cache::Key::new(&crate::cache::key::KeyInput::Job)
}

/// The pieces in a bundle, in link order.
pub fn open_bundle(bundle: &[u8]) -> Option<Vec<Piece>> {
    unseal(bundle).filter(|pieces: &Vec<Piece>| pieces.iter().any(|piece| piece.code.is_some()))
}

/// The arguments of `ingot backend` that make a job do as this link would.
pub fn arguments(config: &Config) -> Vec<OsString> {
    let (code, remarks) = (&config.code, &config.remarks);
    let flags = [
        (
            "-lto-embed-bitcode=optimized",
            code.embed == Embed::Optimized,
        ),
        (
            "-lto-embed-bitcode=post-merge-pre-opt",
            code.embed == Embed::BeforeOptimization,
        ),
        ("-thinlto-assume-merged", code.assume_merged),
        ("no-split", code.keep_whole),
        ("verify", config.verify),
        ("debug-pass-manager", config.debug_pass_manager),
        ("opt-remarks-with-hotness", remarks.with_hotness),
    ];
    let threshold = match remarks.hotness_threshold {
        Some(0) => None,
        Some(count) => Some(count.to_string()),
        None => Some("auto".into()),
    };
    let values = [
        Some(format!("llvm-version={}", crate::LLVM.major)),
        threshold.map(|value| format!("opt-remarks-hotness-threshold={value}")),
        code.split_size.map(|size| format!("split-size={size}")),
    ];
    let flags = flags.into_iter().filter(|(_, is_on)| *is_on);
    flags
        .map(|(name, _)| OsString::from(name))
        .chain(values.into_iter().flatten().map(OsString::from))
        .chain(code.to_options())
        .map(|option| OsString::from_iter(["--plugin-opt=".into(), option]))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ticket(wrapped: Vec<Vec<u8>>) -> Ticket {
        Ticket {
            place: (3, 1),
            build: BuildIdentity::read_build_ids(),
            subject: Subject::Module(LinkFacts {
                limits: Limits { wrapped },
                ..LinkFacts::default()
            }),
        }
    }

    #[test]
    fn refuses_another_version_and_an_overlong_argument() {
        let error = Ticket::parse("0.0.0+llvm-1.0.0:00").err().unwrap();
        assert!(error.to_string().contains("runs Ingot 0.0.0"), "{error}");
        assert_eq!(ticket(vec![vec![0; LONGEST_TICKET]]).to_argument(), None);
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn a_ticket_arrives_whole_or_not_at_all(wrapped: Vec<Vec<u8>>, cut: prop::sample::Index) {
            let argument = ticket(wrapped).to_argument().unwrap();
            let text = argument.strip_prefix("--ticket=").unwrap();
            prop_assert_eq!(Ticket::parse(text).unwrap().to_argument(), Some(argument.clone()));
            prop_assert!(Ticket::parse(&text[..cut.index(text.len())]).is_err());
        }
    }
}
