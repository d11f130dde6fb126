//! `ingot doctor`: checks each tool that a link needs, then links a program as a user would.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use ingot_bitcode::parse_major;
use ingot_cli::installation::Installation;
use ingot_cli::linker::{Flavor, Linker};
use ingot_cli::target::Target;
use ingot_engines::{Engine, LLVM_VERSIONS};
use object::{Object, ObjectSection};

use crate::VERSION;
use crate::payload::Payload;

const TRIAL_SOURCES: [(&str, &str); 2] = [
    ("twice.c", "int twice(int n) { return 2 * n; }\n"),
    (
        "main.c",
        "int twice(int);\nint main(int argc, char **argv) { return twice(argc) != 2; }\n",
    ),
];

/// Check the compiler, LLVM and the linkers with a trial link, and say what to fix
#[derive(clap::Args)]
pub struct Args {
    /// The compiler to check [default: $CC, else clang-N for the oldest engine, else clang]
    #[arg(long, value_name = "PROGRAM")]
    cc: Option<OsString>,
}

/// What a check found. A check that finds a problem returns an error with the remedy.
enum Finding {
    Good(String),
    Note(String),
}

#[derive(Default)]
struct Report {
    problems: usize,
}

impl Report {
    fn add(&mut self, subject: &str, finding: Result<Finding>) -> io::Result<()> {
        let (status, text) = match finding {
            Ok(Finding::Good(text)) => ("ok", text),
            Ok(Finding::Note(text)) => ("note", text),
            Err(error) => {
                self.problems += 1;
                ("FAIL", format!("{error:#}"))
            }
        };
        let text = text.trim_end().replace('\n', "\n        ");
        writeln!(io::stdout(), "{status:<5} {subject}: {text}")
    }
}

pub fn run(args: Args) -> Result<()> {
    let installation = Installation::current()?;
    let engines = installation.find_engines();
    let majors: Vec<_> = engines.iter().map(|engine| engine.version.major).collect();
    let oldest = *majors.first().unwrap_or(&LLVM_VERSIONS[0].major);
    let newest = *majors.last().unwrap_or(&oldest);
    let compiler = compiler_command(args.cc, oldest);
    let mut report = Report::default();

    report.add("ingot", Ok(Finding::Good(crate::version())))?;
    report.add("plugin", check_plugin(&installation))?;
    for engine in Engine::list_all(&installation.plugin_dir()) {
        let subject = format!("engine for LLVM {}", engine.version.major);
        report.add(&subject, check_engine(&engine, &engines))?;
    }
    report.add("wrapper", check_wrapper(&installation))?;
    let clang = find_clang_major(&compiler, oldest, newest);
    let clang_major = clang.as_ref().map_or(0, |(major, _)| *major);
    report.add("compiler", clang.map(|(_, finding)| finding))?;
    report.add("linker", check_linker())?;
    if report.problems == 0 {
        let mut trials = vec![("-flto", "ingot".into()), ("-flto=thin", "ingot".into())];
        for flavor in Flavor::ALL {
            if flavor.find(&Target::default()).is_some() {
                trials.push(("-flto", format!("ingot-{}", flavor.name())));
            }
        }
        for (lto, linker) in trials {
            let flags = [lto, &format!("-fuse-ld={linker}")];
            report.add(&flags.join(" "), trial_link(&compiler, &flags))?;
        }
        // The trials above used the oldest engine that reads the compiler's bitcode.
        for major in majors.iter().filter(|&&major| major >= clang_major).skip(1) {
            let option = format!("-Wl,-plugin-opt=llvm-version={major}");
            let flags = ["-flto", "-fuse-ld=ingot", &option];
            report.add(&flags.join(" "), trial_link(&compiler, &flags))?;
        }
    }
    if let Some(finding) = check_rustc(newest) {
        report.add("rustc", Ok(finding))?;
    }
    ensure!(
        report.problems == 0,
        "fix what is marked FAIL, then run `ingot doctor` again"
    );
    Ok(writeln!(io::stdout(), "Ingot is ready.")?)
}

/// The compiler and its first arguments: `CC` may hold several words, as in `ccache clang`.
fn compiler_command(chosen: Option<OsString>, llvm: u32) -> Vec<OsString> {
    let mut words = match chosen {
        Some(program) => vec![program],
        None => ingot_args::split(env::var_os("CC").unwrap_or_default().as_encoded_bytes()),
    };
    if words.is_empty() {
        let versioned = which::which(format!("clang-{llvm}"));
        words.push(versioned.map_or("clang".into(), PathBuf::into_os_string));
    }
    words
}

fn check_plugin(installation: &Installation) -> Result<Finding> {
    let plugin = installation.existing_plugin()?;
    let path = plugin.display();
    let is_out_of_date = Payload::from_bundle().is_some_and(|bundle| {
        Payload::read(&plugin).is_ok_and(|installed| !installed.is_same_build(&bundle))
    });
    Ok(match is_out_of_date {
        true => Finding::Note(format!(
            "{path} is from another build; `ingot setup` replaces it"
        )),
        false => Finding::Good(path.to_string()),
    })
}

/// One engine is enough, so the absence of another is only a note.
fn check_engine(engine: &Engine, installed: &[Engine]) -> Result<Finding> {
    let library = engine.get_library_path();
    let problem = if engine.lacks_library() {
        format!("{} is missing; install it", library.read_link()?.display())
    } else if !engine.get_engine_path().is_file() {
        "not installed".into()
    } else {
        let library = library.canonicalize().unwrap_or(engine.get_engine_path());
        return Ok(Finding::Good(format!("runs on {}", library.display())));
    };
    ensure!(
        !installed.is_empty(),
        "{problem}; run `ingot setup`, or install Ingot again"
    );
    Ok(Finding::Note(problem))
}

fn check_wrapper(installation: &Installation) -> Result<Finding> {
    let bin_dir = installation.bin_dir();
    ensure!(
        installation.is_wrapper(&bin_dir.join("ld.ingot")),
        "{} has no working ld.ingot; run `ingot setup`",
        bin_dir.display()
    );
    let Ok(found) = which::which("ld.ingot") else {
        bail!("ld.ingot is not on PATH; add {} to PATH", bin_dir.display());
    };
    ensure!(
        installation.is_wrapper(&found),
        "{} belongs to another installation; remove it, or put {} first on PATH",
        found.display(),
        bin_dir.display()
    );
    Ok(Finding::Good(found.display().to_string()))
}

/// `oldest` and `newest` are the major versions of the installed engines.
fn find_clang_major(compiler: &[OsString], oldest: u32, newest: u32) -> Result<(u32, Finding)> {
    let remedy = format!("install clang-{oldest} and set CC=clang-{oldest}");
    let name = compiler.join(OsStr::new(" "));
    let name = name.display();
    let banner = match output_of(command(compiler).arg("--version")) {
        Ok(banner) => banner,
        Err(error) => bail!("{error:#}; {remedy}"),
    };
    let Some(clang) = version_after("clang version ", &banner) else {
        bail!("{name} is not clang, so it makes no LLVM bitcode; {remedy}");
    };
    ensure!(
        clang <= newest,
        "{name} is clang {clang}, and LLVM {newest} cannot read its bitcode; {remedy}"
    );
    let found = format!("{name}: {}", first_line(&banner));
    let finding = match clang >= oldest {
        true => Finding::Good(found),
        false => Finding::Note(format!(
            "{found}; Ingot is tested with clang {oldest} and newer"
        )),
    };
    Ok((clang, finding))
}

fn check_linker() -> Result<Finding> {
    let linker = Linker::choose(Path::new("ld.ingot"), &Target::default())?.path;
    let banner = output_of(Command::new(&linker).arg("--version"))?;
    let found = format!("{}: {}", linker.display(), first_line(&banner));
    ensure!(
        !banner.contains("LLD"),
        "{found} ignores plugins; use gold, GNU ld or mold"
    );
    Ok(Finding::Good(found))
}

/// Rust is optional, so its absence is no finding and a mismatch only a note.
fn check_rustc(llvm: u32) -> Option<Finding> {
    let banner = output_of(Command::new("rustc").arg("-vV")).ok()?;
    let rust_llvm = version_after("LLVM version: ", &banner)?;
    let found = format!("{} on LLVM {rust_llvm}", first_line(&banner));
    Some(match rust_llvm <= llvm {
        true => Finding::Good(found),
        false => Finding::Note(format!(
            "{found}; -Clinker-plugin-lto needs a Rust release on LLVM {llvm} or older"
        )),
    })
}

fn trial_link(compiler: &[OsString], flags: &[&str]) -> Result<Finding> {
    let dir = tempfile::tempdir().context("cannot make a directory for the trial; check TMPDIR")?;
    let program = dir.path().join("trial");
    let mut link = command(compiler);
    link.arg("-O2").args(flags).arg("-o").arg(&program);
    for (name, text) in TRIAL_SOURCES {
        let source = dir.path().join(name);
        fs::write(&source, text)?;
        link.arg(source);
    }
    output_of(&mut link)?;

    let bytes = fs::read(&program).context("the link left no program; check INGOT_OPTIONS")?;
    let file =
        object::File::parse(&*bytes).context("the link left no program; check INGOT_OPTIONS")?;
    let comments = file.section_by_name(".comment");
    let comments = comments.and_then(|section| section.data().ok());
    let comments = String::from_utf8_lossy(comments.unwrap_or_default());
    let name = format!("Ingot {VERSION}");
    let mark = comments.split('\0').find(|line| line.starts_with(&name));
    let mark = mark.with_context(|| {
        format!("the program linked, but not through {name}; install Ingot again")
    })?;
    output_of(&mut Command::new(&program))?;
    Ok(Finding::Good(format!("linked by {mark}, and runs")))
}

fn command(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} failed ({})\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn version_after(label: &str, text: &str) -> Option<u32> {
    parse_major(text.split_once(label)?.1)
}
