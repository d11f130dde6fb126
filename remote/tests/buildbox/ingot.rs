//! Ingot's plugin in gold, with `ingot backend` or clang as the remote compiler.

use std::fs;
use std::path::Path;
use std::process::Command;

use ingot_bench::corpus::{Build, Corpus, EDIT_MARKER, Program, Variant};
use tempfile::TempDir;

use crate::engine::Engine;
use crate::project::{Project, succeed};
use crate::support::DISTRIBUTOR;

/// Installs the Ingot that the Makefile has built in a new prefix.
fn install() -> TempDir {
    let built = Path::new(DISTRIBUTOR).parent().unwrap();
    let prefix = TempDir::new().unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/install.sh");
    succeed(Command::new(script).args([prefix.path(), built, &built.join("libingot.so")]));
    prefix
}

/// A project that Ingot links, with the `ingot` of the same installation as its remote compiler.
fn project(prefix: &TempDir, mode: &str) -> Project {
    let mut project = Project::new(&["-O2", mode]);
    let linker = prefix.path().join("bin/ld.ingot-gold");
    project.link_arguments = vec![format!("--ld-path={}", linker.display())];
    project.distributed_arguments = vec!["-Wl,--thinlto-remote-compiler=".into()];
    project
}

/// Copies objects into the project, and returns their names.
fn copy_objects(build: &Build, project: &Project) -> Vec<String> {
    let copy = |object: &std::path::PathBuf| {
        let name = object.file_name().unwrap().to_str().unwrap();
        fs::copy(object, project.path(name)).unwrap();
        name.to_owned()
    };
    build.objects.iter().map(copy).collect()
}

fn check_lua(variant: Variant, mode: &str) {
    let prefix = install();
    let engine = Engine::start(&[prefix.path()]);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus");
    let corpus = Corpus::open(Some(&folder)).unwrap();
    let build = corpus.build(Program::Lua, variant).unwrap();
    let mut project = project(&prefix, mode);
    let objects = copy_objects(&build, &project);
    project.link_arguments.extend(objects);
    project.link_arguments.push("-lm".into());

    let local = project.link_in_process();
    let (jobs, hits) = project.link_remotely(&engine);
    assert!(jobs >= 8 && hits == 0, "{jobs} jobs ran and {hits} hit");
    assert!(project.program() == local);
    assert!(contains(&local, "Ingot "));
    assert_eq!(project.run(&[]), Program::Lua.expected_output());

    assert_eq!(project.link_remotely(&engine), (0, jobs));
    assert!(project.program() == local);

    let edited = corpus
        .build_edited(&build, &Program::Lua.edits()[1])
        .unwrap();
    copy_objects(&edited, &project);
    let local = project.link_in_process();
    let (executed, hits) = project.link_remotely(&engine);
    assert!((1..=3).contains(&executed), "{executed} ran and {hits} hit");
    assert!(project.program() == local && contains(&local, EDIT_MARKER));
}

fn contains(program: &[u8], text: &str) -> bool {
    program
        .windows(text.len())
        .any(|window| window == text.as_bytes())
}

#[test]
fn lua_in_thin_lto_matches_the_local_link_and_reuses_the_cache() {
    check_lua(Variant::THIN, "-flto=thin");
}

#[test]
fn lua_in_full_lto_matches_the_local_link_and_reuses_the_cache() {
    check_lua(Variant::FULL, "-flto=full");
}

/// Two modules, one of them an archive member with a name that is not ASCII.
fn sample(prefix: &TempDir, mode: &str) -> Project {
    let mut project = project(prefix, mode);
    project.compile(
        "main",
        "#include <stdio.h>\nint near(int), far(int);\n\
         int main(int n, char **v) { printf(\"%d\", far(near(n))); }",
    );
    project.compile(
        "é",
        "int near(int x) { return 2 * x; } __attribute__((noinline)) int far(int x) { return x + 40; }",
    );
    succeed(project.command("llvm-ar-22").args(["rc", "é.a", "é.o"]));
    project
        .link_arguments
        .extend(["main.o".into(), "é.a".into()]);
    project
}

#[test]
fn clang_and_ingot_each_hit_their_own_results_from_any_directory() {
    let prefix = install();
    let engine = Engine::start(&[prefix.path()]);
    for runs_clang in [true, false] {
        for expected in [(2, 0), (0, 2)] {
            let mut project = sample(&prefix, "-flto=thin");
            if runs_clang {
                project.distributed_arguments.clear();
            }
            assert_eq!(project.link_remotely(&engine), expected);
            assert_eq!(project.run(&[]), "42");
        }
    }
}

#[test]
fn killing_the_server_in_mid_link_is_a_clear_error() {
    let prefix = install();
    for mode in ["-flto=thin", "-flto=full"] {
        let mut project = sample(&prefix, mode);
        let split = "-Wl,-plugin-opt=lto-partitions=2";
        project.link_arguments.push(split.into());
        project.check_losing_the_server("ingot");
    }
}
