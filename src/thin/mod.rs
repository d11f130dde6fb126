//! ThinLTO: decisions are made once on the modules' summaries, then each module is its own task.

mod import;
mod link;
mod lookahead;
mod macro_users;
mod remote;
pub mod shards;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use import::{Adjustments, compile};
pub use link::Summaries;
pub use lookahead::Lookahead;

use crate::Result;
use crate::backend::{Job, Unit};
use crate::cache::key::{KeyInput, LevelKey, ThinLinkKey, ThinModuleKey};
use crate::cache::{Key, Level};
use crate::config::{Phase, Task};
use crate::llvm::{Index, Load};
use crate::resolve::{Commons, Member};
use crate::session::Session;
use crate::split::Limits;

/// A smaller module compiles too quickly for a second look in the cache to pay.
const LEAST_RECALLED_BYTES: usize = 8 << 10;

/// What the backends share, once the thin link has settled it.
pub struct Linked {
    pub index: Index,
    pub members: Vec<Member>,
    /// For each module, the number that makes the names of its shared locals unique.
    pub tags: Vec<u64>,
    pub commons: Commons,
    pub wrapped: Vec<Vec<u8>>,
    /// The absolute symbols that regular LTO defined, if their values are to go into the code.
    pub type_constants: FxHashMap<Vec<u8>, u64>,
}

struct Shared {
    linked: Linked,
    by_name: FxHashMap<Vec<u8>, usize>,
    /// What every module's code may depend on.
    common_key: Key,
    stagings: Vec<remote::Staging>,
}

impl Shared {
    fn member(&self, name: &[u8]) -> &Member {
        &self.linked.members[self.by_name[name]]
    }

    /// All that a module's code depends on, but for the code that it imports.
    fn key(&self, number: usize, unit: &Unit, commons: &Commons) -> Option<Key> {
        let (session, task) = (&unit.session, &unit.task);
        let (index, input) = (&self.linked.index, self.linked.members[number].input());
        let dwo_number = session.config.code.dwo_dir.as_ref().map(|_| task.number);
        (session.cache.is_some() && index.has_hash(input.index_name())).then(|| {
            Key::new(&KeyInput::ThinModule(ThinModuleKey {
                thin_link: self.common_key,
                content_hash: input.content_hash().as_bytes(),
                index_digest: index.digest(input.index_name()),
                tag: unit.tag,
                commons,
                limits: &unit.limits,
                dwo_number,
            }))
        })
    }

    fn run(&self, session: &Arc<Session>, number: usize, task: Task) -> Result<()> {
        let member = &self.linked.members[number];
        let commons = self.linked.commons.to_enlarge_in(member);
        let sources = self
            .linked
            .index
            .import_sources(member.input().index_name());
        let limits = Limits {
            wrapped: self.linked.wrapped.clone(),
        };
        let unit = Unit::thin(session, task, self.linked.tags[number], limits);
        let key = self.key(number, &unit, &commons);
        if let Some((cache, key)) = session.cache.as_ref().zip(key) {
            let hash = |name: &&[u8]| self.member(name).input().content_hash().as_bytes();
            let address = cache.address(LevelKey::Module {
                module: key,
                import_source_hashes: sources.iter().map(hash).collect(),
            });
            if let Some(pieces) = unit.recall(Level::Module, address) {
                unit.deliver_all(pieces);
                return Ok(());
            }
        }
        if remote::order(self, number, &unit, &commons)? {
            return Ok(());
        }
        let module = member
            .input()
            .load(member.position, &session.context(), Load::Whole)?;
        let may_save_time = !sources.is_empty() && member.info().size >= LEAST_RECALLED_BYTES;
        let adjustments = Adjustments {
            commons,
            type_constants: &self.linked.type_constants,
            key: key.filter(|_| may_save_time),
        };
        let open = |name: &[u8], context: &_| {
            let source = self.member(name);
            source
                .input()
                .load(source.position, context, Load::ForImport)
        };
        Job::first(unit, module)?.run(|job| compile(job, &self.linked.index, &adjustments, &open))
    }
}

/// Queues a task for each module. They are numbered from `first_task`.
pub fn spawn(session: &Arc<Session>, linked: Linked, first_task: usize) {
    let names = linked
        .members
        .iter()
        .map(|member| member.input().index_name().to_vec());
    let constants = linked.type_constants.iter();
    let mut type_constants = Vec::from_iter(constants.map(|(name, &value)| (&**name, value)));
    type_constants.sort();
    let memory_facts = session.cache.as_ref().map(|_| linked.index.memory_facts());
    let common_key = Key::new(&KeyInput::ThinLink(ThinLinkKey {
        type_constants,
        memory_facts: memory_facts.unwrap_or_default(),
        index_flags: linked.index.get_flags(),
        block_count: linked.index.get_block_count(),
    }));
    let shared = Arc::new(Shared {
        by_name: names.zip(0..).collect(),
        common_key,
        stagings: linked.members.iter().map(|_| Default::default()).collect(),
        linked,
    });
    let works = shared
        .linked
        .members
        .iter()
        .enumerate()
        .map(|(number, member)| {
            let module = member.input().name().to_owned();
            let task = Task {
                number: first_task + number,
                part: 0,
                phase: Phase::ThinLtoPostLink,
                module,
            };
            let shared = shared.clone();
            session.work(member.input().id(), member.info().size, move |session| {
                let outcome = shared.run(session, number, task);
                if let Some(last) = Arc::into_inner(shared) {
                    session.scheduler.discard(last);
                }
                outcome
            })
        });
    session.scheduler.spawn(works.collect());
}
