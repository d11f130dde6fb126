//! lld as the linker and clang as the remote compiler.

use std::fs;

use crate::engine::Engine;
use crate::project::{Project, succeed};
use crate::support::{DISTRIBUTOR, listing, stderr, take_stats};

fn far(value: u32) -> String {
    format!("__attribute__((noinline)) int far(int x) {{ return x + {value}; }}")
}

/// `main.o` has an absolute path, and imports from a module above it and from an archive member.
fn sample() -> Project {
    let mut project = Project::new(&["-O2", "-flto=thin"]);
    project.compile(
        "main",
        "#include <stdio.h>\nint up(int), member(int), far(int);\n\
         int main(int n, char **v) { printf(\"%d\", far(member(up(n)))); }",
    );
    project.compile(
        "../up",
        "static int total; int up(int x) { return total += 2 * x; }",
    );
    project.compile(
        "member",
        "static int total; int member(int x) { return total += 10 * x; }",
    );
    project.compile("far off", &far(100));
    succeed(
        project
            .command("llvm-ar-22")
            .args(["rc", "lib.a", "member.o"]),
    );
    let main = project.path("main.o");
    let arguments = [
        "-fuse-ld=lld",
        main.to_str().unwrap(),
        "../up.o",
        "far off.o",
        "lib.a",
    ];
    project.link_arguments = arguments.map(String::from).into();
    project
}

#[test]
fn links_match_the_local_link_and_reuse_the_cache() {
    let engine = Engine::start(&[]);
    let project = sample();
    let local = project.link_in_process();
    for expected in [(4, 0), (0, 4)] {
        assert_eq!(project.link_remotely(&engine), expected);
        assert!(project.program() == local);
    }
    assert_eq!(project.run(&[]), "120");
    assert_eq!(sample().link_remotely(&engine), (0, 4), "another directory");

    project.compile("far off", &far(200));
    assert_eq!(project.link_remotely(&engine), (1, 3));
    assert_eq!(project.run(&[]), "220");

    project.compile("../up", "int up(int x) { return 3 * x; }");
    assert_eq!(
        project.link_remotely(&engine),
        (2, 2),
        "the module and its importer"
    );
    assert_eq!(project.run(&[]), "230");
}

/// Archive members are named after the process, and with enough imports that reorders an index.
#[test]
fn a_library_of_modules_that_import_from_each_other_is_cached() {
    let engine = Engine::start(&[]);
    let mut project = Project::new(&["-O2", "-flto=thin"]);
    let mut archive = project.command("llvm-ar-22");
    archive.args(["rc", "lib.a"]);
    for module in 0..4 {
        let mut source = String::new();
        let mut sum = String::from("0");
        for number in 0..30 {
            let (own, other) = (
                format!("f{module}_{number}"),
                format!("f{}_{number}", (module + 1 + number % 3) % 4),
            );
            source += &format!(
                "static int {own}_total; int {own}(int x) {{ return {own}_total += x; }}\n\
                 int {own}_alias(int) __attribute__((alias(\"{own}\"))); int {other}(int), {other}_alias(int);\n"
            );
            sum += &format!(" + {other}(x) + 0 * {other}_alias(0)");
        }
        project.compile(
            &format!("m{module}"),
            &format!("{source}int sum{module}(int x) {{ return {sum}; }}"),
        );
        archive.arg(format!("m{module}.o"));
    }
    succeed(&mut archive);
    project.compile(
        "main",
        "#include <stdio.h>\nint sum0(int), sum1(int), sum2(int), sum3(int);\n\
         int main(int n, char **v) { printf(\"%d\", sum0(n) + sum1(n) + sum2(n) + sum3(n)); }",
    );
    project.link_arguments = ["-fuse-ld=lld", "main.o", "lib.a"].map(String::from).into();
    let local = project.link_in_process();
    for expected in [(5, 0), (0, 5), (0, 5)] {
        assert_eq!(project.link_remotely(&engine), expected);
        assert!(project.program() == local);
    }
    assert_eq!(project.run(&[]), "120");
}

#[test]
fn blobs_larger_than_a_grpc_message_go_both_ways() {
    let engine = Engine::start(&[]);
    let project = sample();
    fs::write(project.path("data"), "0123456789".repeat(500_000)).unwrap();
    project.compile(
        "far off",
        "const char data[] = {\n#embed \"data\"\n};\nint far(int x) { return data[x * 200000 + 7]; }",
    );
    assert_eq!(project.link_remotely(&engine), (4, 0));
    assert_eq!(project.run(&[]), b'7'.to_string());
}

#[test]
fn a_sample_profile_reaches_every_job() {
    let engine = Engine::start(&[]);
    let mut project = sample();
    let profile = project.path("samples.prof");
    project
        .link_arguments
        .push(format!("-fprofile-sample-use={}", profile.display()));
    for samples in [10, 20] {
        fs::write(&profile, format!("main:{samples}:1\n 1: {samples}\n")).unwrap();
        assert_eq!(project.link_remotely(&engine), (4, 0));
    }
    assert_eq!(project.run(&[]), "120");
}

#[test]
fn a_job_that_is_not_bitcode_keeps_its_relative_names() {
    let engine = Engine::start(&[]);
    let project = Project::new(&[]);
    fs::create_dir(project.path("out")).unwrap();
    fs::write(project.path("../one.h"), "").unwrap();
    fs::write(
        project.path("a.c"),
        "#include \"../one.h\"\nint main(void) {}",
    )
    .unwrap();
    let manifest = serde_json::json!({
        "common": {"args": ["/usr/lib/llvm-22/bin/clang", "-c", "-MD"], "inputs": ["../one.h"]},
        "jobs": [{"args": ["a.c", "-o", "./out/a.o"], "inputs": ["a.c"], "outputs": ["./out/a.o", "out/a.d"]}],
    });
    fs::write(project.path("jobs.json"), manifest.to_string()).unwrap();
    succeed(project.command(DISTRIBUTOR).args([
        "--address",
        &engine.address,
        "--stats=stats",
        "jobs.json",
    ]));
    assert_eq!(take_stats(&project.path("stats")), (1, 0));
    assert_eq!(
        fs::read_to_string(project.path("out/a.d")).unwrap(),
        "./out/a.o: a.c ../one.h\n"
    );
}

#[test]
fn a_failed_job_shows_the_compilers_message() {
    let engine = Engine::start(&[]);
    let project = sample();
    project.compile(
        "far off",
        "int far(int x) { __asm__(\"no_such_instruction\"); return x; }",
    );
    let before = listing(&project.path(""));
    let output = project.remote_link_command(&engine, &[]).output().unwrap();
    assert!(!output.status.success());
    let message = stderr(&output);
    assert!(
        message.contains("invalid instruction mnemonic 'no_such_instruction'"),
        "{message}"
    );
    assert_eq!(listing(&project.path("")), before);
}

#[test]
fn an_index_that_lld_garbled_is_refused() {
    let engine = Engine::start(&[]);
    let mut project = sample();
    project.compile("éé", "int unused;");
    project.link_arguments.push("éé.o".into());
    let output = project.remote_link_command(&engine, &[]).output().unwrap();
    assert!(!output.status.success());
    assert!(
        stderr(&output).contains("names that are not ASCII"),
        "{}",
        stderr(&output)
    );
}

#[test]
fn killing_the_server_in_mid_link_is_a_clear_error() {
    sample().check_losing_the_server("clang");
}
