//! The command line.

use clap::{Args, Parser, Subcommand, ValueEnum};
use ingot_bench::corpus::{Level, Mode, Program, Variant};
use std::num::NonZeroU32;
use std::path::PathBuf;

/// Links real programs with Ingot and with LLVMgold, and compares time, memory and code.
///
/// Tables go to standard output, progress to standard error. A failed link or check makes the
/// exit status 1; a missed target does not.
#[derive(Parser)]
#[command(subcommand_negates_reqs = true, args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    pub action: Option<Action>,
    /// The plugin to measure
    #[arg(long, required = true, value_name = "PATH")]
    pub plugin: Option<PathBuf>,
    /// The plugin of the tuned build, to time beside it
    #[arg(long, value_name = "PATH")]
    pub tuned: Option<PathBuf>,
    /// Do not insist that the plugin is Ingot
    #[arg(long, conflicts_with = "chart")]
    pub any_plugin: bool,
    /// An extra plugin option for Ingot, such as split-size=5000; may be repeated
    #[arg(long = "opt", value_name = "OPTION", allow_hyphen_values = true)]
    pub plugin_options: Vec<String>,
    /// How often to time each link; the fastest run counts
    #[arg(long, default_value = "3", value_name = "N")]
    pub runs: NonZeroU32,
    /// Do not count instructions
    #[arg(long)]
    pub no_instructions: bool,
    /// Draw the speed-ups as an SVG file
    #[arg(long, value_name = "PATH")]
    pub chart: Option<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Subcommand)]
pub enum Action {
    /// Only compile the programs and their edits
    Prepare(Selection),
}

/// Each filter takes a list with commas, and lets everything through when absent.
#[derive(Args)]
pub struct Selection {
    /// Only these suites
    #[arg(long, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// Only these programs
    #[arg(long, value_delimiter = ',')]
    program: Vec<Program>,
    /// Only this kind of LTO
    #[arg(long, value_delimiter = ',')]
    mode: Vec<Mode>,
    /// Only these levels
    #[arg(long, value_delimiter = ',')]
    level: Vec<Level>,
    /// Only the bitcode of these major versions of LLVM
    #[arg(long, value_delimiter = ',')]
    llvm: Vec<u32>,
    /// Where objects are kept [default: target/corpus]
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// Time, memory and code of links without a cache
    Cold,
    /// exact-pipeline against LLVMgold and against a split link, and one job against many
    Exact,
    /// Code at -O3, -Os, -Oz and with a profile
    Quality,
    /// Links with a cache, after an edit or none
    Relink,
}

impl Suite {
    fn covers(self, program: Program, variant: Variant) -> bool {
        let plain = variant.level == Level::O2;
        if variant.is_for_peer() {
            return self == Self::Cold && program != Program::Tiny;
        }
        if program == Program::Tiny {
            return plain && matches!(self, Self::Cold | Self::Exact);
        }
        match self {
            _ if program.is_rust() => false,
            Self::Cold | Self::Exact | Self::Relink => plain || variant == Variant::FULL_DEBUG,
            Self::Quality => !plain && variant.level != Level::Debug,
        }
    }
}

/// One variant of one program, and the suites to run on it.
pub struct Item {
    pub program: Program,
    pub variant: Variant,
    pub suites: Vec<Suite>,
}

impl Selection {
    pub fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for variant in Variant::all() {
            if !admits(&self.mode, variant.mode)
                || !admits(&self.level, variant.level)
                || !admits(&self.llvm, variant.llvm_major)
            {
                continue;
            }
            for &program in Program::value_variants() {
                let mut suites = Suite::value_variants().to_vec();
                suites
                    .retain(|&suite| admits(&self.suite, suite) && suite.covers(program, variant));
                if admits(&self.program, program) && !suites.is_empty() {
                    items.push(Item {
                        program,
                        variant,
                        suites,
                    });
                }
            }
        }
        items
    }
}

fn admits<T: PartialEq>(filter: &[T], value: T) -> bool {
    filter.is_empty() || filter.contains(&value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(filters: &str) -> Vec<String> {
        let words = ["ingot-bench", "--plugin=p"]
            .into_iter()
            .chain(filters.split(' '));
        let items = Options::parse_from(words).selection.items();
        items
            .iter()
            .map(|item| format!("{} {}", item.program, item.variant))
            .collect()
    }

    #[test]
    fn filters_narrow_each_other() {
        assert_eq!(
            selected("--suite=cold --program=lua --llvm=22"),
            ["lua full-O2", "lua thin-O2", "lua full-O2-g"]
        );
        assert_eq!(
            selected("--program=zstd,tiny --mode=thin --level=pgo"),
            ["zstd thin-pgo"]
        );
        assert!(selected("--suite=relink --program=tiny").is_empty());
    }
}
