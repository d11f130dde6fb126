//! Whether a module is split, when, and into how much.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Plan;
use super::graph::Graph;
use crate::config::{Config, Embed, Phase};
use crate::input::triple;
use crate::llvm::{self, Global, Kind, Module, ProfileUse};
use crate::{asm, type_tests};

/// What the linker knows that limits a split.
#[derive(Clone, Default, Hash, BorshSerialize, BorshDeserialize)]
pub struct Limits {
    /// The names that `--wrap` redirects and that bitcode defines.
    pub wrapped: Vec<Vec<u8>>,
}

/// The split that the options ask for.
#[derive(Clone, Copy)]
pub enum Request {
    Count(usize),
    Size(usize),
    /// Whatever suits a module of this phase.
    Automatic(Phase),
}

impl Request {
    /// `None` keeps the module whole.
    pub fn new(config: &Config, phase: Phase, module: &Module) -> Result<Option<Self>, String> {
        let (code, triple) = (&config.code, module.triple());
        let asked = match (code.partitions, code.split_size) {
            (Some(count), _) if phase == Phase::FullLtoPostLink => {
                (count.get() > 1).then_some(Self::Count(count.get()))
            }
            _ if code.exact_pipeline => None,
            (_, Some(size)) => Some(Self::Size(size.get())),
            _ => {
                // An embedded module is expected in one piece.
                let expects_one = code.keep_whole || code.embed != Embed::Nothing;
                let is_suited = can_combine(&triple) && !has_llvm_option(&PASS_COUNTERS);
                (is_suited && !expects_one).then_some(Self::Automatic(phase))
            }
        };
        if asked.is_some() && triple::is_gpu(&triple) {
            return Err("GPU code cannot be split; drop lto-partitions= and split-size=".into());
        }
        Ok(asked)
    }
}

/// Whether the objects of partitions can become the one that the whole module would give.
pub fn can_combine(triple: &[u8]) -> bool {
    // MIPS and 32-bit PowerPC are among those left out: they have a GOT or a GOT base per object.
    let architectures = [
        "x86_64",
        "i386",
        "aarch64",
        "aarch64_be",
        "arm",
        "riscv32",
        "riscv64",
        "powerpc64",
        "powerpc64le",
        "s390x",
        "loongarch64",
    ];
    // These carry information from one function's code generation to another's.
    let options = [
        "enable-ipra",
        "enable-machine-outliner",
        "enable-implicit-null-checks",
    ];
    triple::is_elf(triple)
        && architectures
            .iter()
            .any(|name| name.as_bytes() == triple::architecture(triple))
        && !has_llvm_option(&options)
}

/// The LLVM options that select passes by counting them, as they run on whole modules.
const PASS_COUNTERS: [&str; 3] = ["opt-bisect-limit", "opt-bisect", "debug-counter"];

/// Whether an LLVM option counts or times passes in state that all threads would share.
pub fn needs_one_thread() -> bool {
    has_llvm_option(&PASS_COUNTERS) || has_llvm_option(&["time-passes", "time-passes-per-run"])
}

pub(super) fn has_llvm_option(names: &[&str]) -> bool {
    llvm::process::parsed_options().iter().any(|option| {
        let option = option.to_string_lossy();
        let (name, value) = option.split_once('=').unwrap_or((&option, ""));
        names.contains(&name.trim_start_matches('-')) && !matches!(value, "false" | "never")
    })
}

/// The most instructions per partition, or `None` if splitting would not pay.
pub fn automatic_size(graph: &Graph, phase: Phase, has_debug_info: bool) -> Option<usize> {
    let total: usize = graph.nodes.iter().map(|node| node.weight).sum();
    let functions = graph
        .nodes
        .iter()
        .filter(|node| node.global.kind() == Kind::Function);
    let for_size: usize = functions
        .filter(|node| node.global.has_attribute("minsize"))
        .map(|node| node.weight)
        .sum();
    // Such code is outlined and merged across functions, which works only within a partition.
    if for_size * 2 > total {
        return None;
    }
    // Each partition repeats the types that it uses, so debug info wants fewer of them.
    let (least, most_partitions) = if has_debug_info {
        (16384, 16)
    } else {
        (4096, 128)
    };
    // A power of two does not move with each edit.
    let size = (total / most_partitions).next_power_of_two().max(least);
    // ThinLTO modules already run in parallel, so only one that could hold up the link is split.
    let threshold = if phase == Phase::ThinLtoPostLink {
        size.max(16384)
    } else {
        size
    };
    (total > threshold).then_some(size)
}

/// Whether the options leave the tail of the pipeline free of passes that need the whole module.
pub fn has_stock_tail(config: &Config) -> bool {
    let code = &config.code;
    !code.exact_pipeline
        && !code.merge_functions
        && code.passes.is_empty()
        && code.pass_plugins.is_empty()
        && !config.hooks.adds_passes()
        && !matches!(code.profile(), ProfileUse::GenerateContext(_))
}

/// Whether the stock tail is right on partitions of this module, which has been through the head.
pub fn tail_is_local(phase: Phase, module: &Module) -> bool {
    // Allocation tokens may come from a counter, and OpenMP's runtime calls are optimised in groups.
    let numbers_things = module.has_flag("openmp")
        || module.has_flag("alloc-token-mode")
        || module.globals().iter().any(|global| {
            global.kind() == Kind::Function
                && (global.has_attribute("sanitize_alloc_token")
                    || global.name().starts_with(b"llvm.alloc.token"))
        });
    // Passes make up no call to a library function whose name an alias or an ifunc has, but a
    // partition declares those as functions.
    let takes_library_name = (module.globals().iter())
        .any(|global| !global.is_object() && llvm::is_library_function(&global.name()));
    !numbers_things
        && !takes_library_name
        && (phase == Phase::ThinLtoPostLink || !lowers_type_tests(module))
}

/// Whether code generation reports an error or a warning for some of the module's code. The tail may
/// remove the last use of the function that holds it, and only the whole module would notice in time.
pub fn has_diagnosed_code(plan: &Plan) -> bool {
    let is_forbidden = |global: Global| {
        let mut marks = [c"dontcall-error", c"dontcall-warn"].into_iter();
        global.kind() == Kind::Function
            && marks.any(|mark| global.has_mark(mark))
            && !global.is_unused()
    };
    let complains = |text: &[u8]| asm::statements(text).any(|statement| statement.complains());
    plan.graph
        .nodes
        .iter()
        .any(|node| is_forbidden(node.global) || node.asm.iter().any(|call| complains(&call.text)))
}

/// Regular LTO lays out CFI's tables, and removes unused virtual functions, in the tail.
fn lowers_type_tests(module: &Module) -> bool {
    type_tests::any_checks(module)
        || type_tests::find_used(module, b"llvm.icall.branch.funnel").is_some()
        || module
            .flag("Virtual Function Elim")
            .is_some_and(|value| value != 0)
        || module.has_flag("Cross-DSO CFI")
        || module
            .named_metadata()
            .iter()
            .any(|name| name == b"cfi.functions")
}
