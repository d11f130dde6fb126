//! The `ingot` command. Each subcommand is a module with its `Args` and a `run` function.

mod cache;
mod completions;
mod doctor;
mod engine;
mod help;
mod manual;
mod payload;
mod setup;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use ingot_cli::installation::Installation;

/// Fast link-time optimisation for LLVM, as a plugin for gold, GNU ld and mold
///
/// Ingot stands in for LLVMgold.so. To use it, compile with -flto or -flto=thin and link with:
///
///     clang -flto -fuse-ld=ingot ...
///
/// That runs gold, or GNU ld where there is no gold. Choose a linker with -fuse-ld=ingot-gold,
/// -fuse-ld=ingot-bfd or -fuse-ld=ingot-mold. `ingot help options` lists the plugin's options.
#[derive(Parser)]
#[command(name = "ingot", version = version(), verbatim_doc_comment)]
#[command(disable_help_subcommand = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Doctor(doctor::Args),
    Setup(setup::Args),
    Cache(cache::Args),
    /// Link bitcode files into native objects, with the flags of `llvm-lto2 run`
    ///
    /// It writes OUTPUT.TASK for each task. To replay a link that had -plugin-opt=save-temps:
    ///
    ///     ingot run @app.resolution.txt -o replay
    ///
    /// -r=FILE,SYMBOL,FLAGS resolves a symbol: p for prevailing, l for a final definition, x for visible
    /// to native objects, r for redefined by the linker. --plugin-opt=OPTION applies a plugin option,
    /// and --wrap=NAME and --export-dynamic-symbol=NAME repeat those flags of the linker. Other flags that
    /// are not llvm-lto2's go to LLVM.
    #[command(verbatim_doc_comment)]
    Run(engine::Args),
    /// Compile one ThinLTO module from its index shard, as `clang -fthinlto-index=` does
    ///
    ///     ingot backend -O2 -fPIC main.o -fthinlto-index=main.o.thinlto.bc -o main.native.o
    ///
    /// Name the module exactly as the link did. Without an index, it is compiled alone.
    ///
    ///     -O0 to -O3, -Os, -Oz    The level; 2 by default
    ///     -fPIC, -fPIE, -fno-pic  The relocation model; the module's own by default
    ///     -f[no-]function-sections, -f[no-]data-sections, -f[no-]addrsig, -f[no-]vectorize
    ///     --target=TRIPLE, -march=CPU, -mcpu=CPU, -gsplit-dwarf, -fpass-plugin=FILE, -mllvm OPTION
    ///     -fprofile-sample-use=FILE, -fprofile-use=FILE, -fcs-profile-generate[=DIR]
    ///     -f[no-]loop-interchange, -c, -S, -emit-llvm, -x ir
    ///     --plugin-opt=OPTION     A plugin option; see `ingot help options`
    ///     --regular               Run the pipeline of full LTO, on a module that is already merged
    #[command(verbatim_doc_comment)]
    Backend(engine::Args),
    Completions(completions::Args),
    /// Print the manual page, in roff
    Manual,
    Help(help::Args),
}

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Ingot's version, and the major versions of LLVM that it has engines for.
fn version() -> String {
    let engines = Installation::current().map(|installation| installation.find_engines());
    let majors = engines.iter().flatten().map(|engine| engine.version.major);
    let majors: Vec<_> = majors.map(|major| major.to_string()).collect();
    match majors.as_slice() {
        [] => VERSION.into(),
        _ => format!("{VERSION} (LLVM {})", majors.join(", ")),
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Doctor(args) => doctor::run(args),
        Command::Setup(args) => setup::run(args),
        Command::Cache(args) => cache::run(args),
        Command::Run(args) => engine::run_on_inputs("run", args),
        Command::Backend(args) => engine::run_on_inputs("backend", args),
        Command::Completions(args) => completions::run(args),
        Command::Manual => manual::run(),
        Command::Help(args) => help::run(args),
    }
}

fn main() -> ExitCode {
    let outcome = run(Cli::parse().command).and_then(|()| Ok(io::stdout().flush()?));
    // A reader such as `head` that has seen enough needs no message.
    if let Err(error) = &outcome
        && error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe)
    {
        eprintln!("ingot: error: {error:#}");
    }
    u8::from(outcome.is_err()).into()
}
