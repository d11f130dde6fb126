//! What is sent, and what counts as the same action.

use std::process::Command;

use crate::farm::Farm;
use crate::link::{Link, large};

#[test]
fn only_changed_jobs_run_again_whatever_the_files_are_called() {
    let farm = Farm::start();
    assert_eq!(Link::new(&farm.address, &["a", "b"]).succeed(&[]), (2, 0));
    let uploads = farm.calls("batch write");
    assert_eq!(Link::new(&farm.address, &["b", "a"]).succeed(&[]), (0, 2));
    assert_eq!(farm.calls("batch write"), uploads);
    assert_eq!(Link::new(&farm.address, &["a", "c"]).succeed(&[]), (1, 1));
}

#[test]
fn batches_keep_to_the_limit_and_large_blobs_are_streamed_once() {
    let farm = Farm::start();
    let mut modules = Vec::from_iter((800..860).step_by(2).map(|size| "x".repeat(size)));
    modules.extend([large(), large()]);
    let modules = Vec::from_iter(modules.iter().map(String::as_str));
    Link::new(&farm.address, &modules).succeed(&["--instance=team/main", "--jobs=120"]);
    assert_eq!(
        (farm.calls("stream write"), farm.calls("stream read")),
        (1, 2)
    );
    assert!(
        farm.state()
            .instances
            .iter()
            .all(|name| name == "team/main")
    );
}

#[test]
fn platform_properties_are_sorted_into_the_action() {
    let farm = Farm::start();
    let link = Link::new(&farm.address, &["a"]);
    assert_eq!(
        link.succeed(&["--platform=os=linux", "--platform=image=a=b"]),
        (1, 0)
    );
    let properties = farm.state().actions[0].platform.clone().unwrap().properties;
    let pairs = Vec::from_iter(
        properties
            .iter()
            .map(|property| (&*property.name, &*property.value)),
    );
    assert_eq!(pairs, [("image", "a=b"), ("os", "linux")]);
    assert_eq!(
        link.succeed(&["--platform=image=a=b", "--platform=os=linux"]),
        (0, 1)
    );
    assert_eq!(link.succeed(&[]), (1, 0));
}

#[test]
fn an_upgrade_of_the_compiler_or_its_llvm_misses_the_cache() {
    let farm = Farm::start();
    let tools = tempfile::tempdir().unwrap();
    let build = |source: &str, flags: &[&str]| {
        std::fs::write(tools.path().join("source.c"), source).unwrap();
        let status = Command::new("cc")
            .current_dir(&tools)
            .arg("source.c")
            .args(flags)
            .status();
        assert!(status.unwrap().success());
    };
    let library = |version: u8, build_id: &str| {
        let source = format!("int llvm(void) {{ return {version}; }}");
        build(
            &source,
            &[
                "-shared",
                "-o",
                "libLLVM.so",
                &format!("-Wl,--build-id={build_id}"),
            ],
        );
    };
    let compiler = |version: u8| {
        let source = format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint llvm(void), version = {version};\n\
             int main(void) {{ llvm(); puts(getenv(\"VERSION\")); }}"
        );
        build(
            &source,
            &["-o", "compiler", "-L.", "-lLLVM", "-Wl,-rpath,$ORIGIN"],
        );
    };
    library(1, "sha1");
    compiler(1);
    let path = tools.path().join("compiler");
    let mut link = Link::with_compiler(&farm.address, &["a"], path.to_str().unwrap());
    link.environment = vec![("VERSION", "1".into())];
    let misses_once =
        |link: &Link| assert_eq!([link.succeed(&[]), link.succeed(&[])], [(1, 0), (0, 1)]);

    misses_once(&link);
    compiler(2);
    misses_once(&link);
    for (version, build_id) in [(2, "sha1"), (3, "none"), (4, "none")] {
        library(version, build_id);
        misses_once(&link);
    }
    link.environment = vec![("VERSION", "2".into())];
    misses_once(&link);
}

#[test]
fn an_upgrade_of_any_ingot_engine_misses_the_cache() {
    let farm = Farm::start();
    let prefix = tempfile::tempdir().unwrap();
    let install = |source: &str, destination: &str| {
        let destination = prefix.path().join(destination);
        std::fs::create_dir_all(destination.parent().unwrap()).unwrap();
        // A file that this process wrote could still be open in a child of another test.
        let status = Command::new("cp").arg(source).arg(destination).status();
        assert!(status.unwrap().success());
    };
    install("/bin/true", "bin/ingot");
    let alias = prefix.path().join("alias");
    std::os::unix::fs::symlink("bin/ingot", &alias).unwrap();
    let link = Link::with_compiler(&farm.address, &["a"], alias.to_str().unwrap());
    for source in ["/bin/true", "/bin/false"] {
        for library in ["llvm-22/libingot_engine.so", "llvm-23/libLLVM.so"] {
            install(source, &format!("lib/ingot/{library}"));
            assert_eq!([link.succeed(&[]), link.succeed(&[])], [(1, 0), (0, 1)]);
        }
    }
}

#[test]
fn a_compiler_that_only_workers_have_needs_a_stated_identity() {
    let farm = Farm::start();
    let link = Link::with_compiler(&farm.address, &["a"], "/nowhere/compiler");
    link.fail(&[], "pass --compiler-id");
    assert_eq!(link.succeed(&["--compiler-id=1"]), (1, 0));
    assert_eq!(link.succeed(&["--compiler-id=1"]), (0, 1));
    assert_eq!(link.succeed(&["--compiler-id=2"]), (1, 0));
}
