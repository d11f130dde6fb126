//! A C program in a scratch directory, linked by any linker that speaks DTLTO.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use crate::engine::Engine;
use crate::support::{DISTRIBUTOR, listing, stderr, take_stats, wait_until};

pub struct Project {
    root: TempDir,
    /// The driver's flags for compiling and linking, such as the LTO mode.
    flags: Vec<String>,
    /// The driver's other arguments for linking: the linker, objects and libraries.
    pub link_arguments: Vec<String>,
    /// More of those, for a link on the engine.
    pub distributed_arguments: Vec<String>,
}

impl Project {
    pub fn new(flags: &[&str]) -> Self {
        let project = Self {
            root: TempDir::with_prefix("a project ").unwrap(),
            flags: flags.iter().map(|&flag| flag.into()).collect(),
            link_arguments: Vec::new(),
            distributed_arguments: Vec::new(),
        };
        fs::create_dir(project.path("")).unwrap();
        project
    }

    /// Commands run one level below the scratch directory, so that `..` is in it too.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("build").join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path(""));
        command
    }

    fn driver(&self) -> Command {
        let mut command = self.command("clang-22");
        command.args(&self.flags);
        command
    }

    /// Compiles `NAME.c` to `NAME.o`.
    pub fn compile(&self, name: &str, source: &str) {
        let (file, object) = (format!("{name}.c"), format!("{name}.o"));
        fs::write(self.path(&file), source).unwrap();
        succeed(self.driver().args(["-c", &file, "-o", &object]));
    }

    /// Links `app` without a distributor, and returns its bytes.
    pub fn link_in_process(&self) -> Vec<u8> {
        succeed(&mut self.link_command());
        self.program()
    }

    fn link_command(&self) -> Command {
        let mut command = self.driver();
        command.args(&self.link_arguments).args(["-o", "app"]);
        command
    }

    /// The command that links `app` on the engine, with these options for the distributor.
    pub fn remote_link_command(&self, engine: &Engine, options: &[&str]) -> Command {
        let mut command = self.link_command();
        command
            .args(&self.distributed_arguments)
            .arg(format!("-fthinlto-distributor={DISTRIBUTOR}"))
            .arg(format!(
                "-Xthinlto-distributor=--address={}",
                engine.address
            ))
            .args(
                options
                    .iter()
                    .map(|option| format!("-Xthinlto-distributor={option}")),
            );
        command
    }

    /// Links `app` on the engine, and returns the numbers of executed jobs and cache hits.
    pub fn link_remotely(&self, engine: &Engine) -> (u64, u64) {
        let mut expected = listing(&self.path(""));
        expected.insert(self.path("app"));
        succeed(&mut self.remote_link_command(engine, &["--stats=stats.json"]));
        let stats = take_stats(&self.path("stats.json"));
        assert_eq!(listing(&self.path("")), expected);
        stats
    }

    /// Kills the server while a job runs. `compiler` is the name that the linker takes the job's program for.
    pub fn check_losing_the_server(&self, compiler: &str) {
        let tools = tempfile::tempdir().unwrap();
        let compiler = tools.path().join(compiler);
        // It runs for as long as the test does.
        let script =
            "#!/usr/bin/sh\n: >started\nwhile [ -e \"$0\" ]; do /usr/bin/sleep 0.1; done\n";
        fs::write(&compiler, script).unwrap();
        fs::set_permissions(&compiler, fs::Permissions::from_mode(0o755)).unwrap();
        let engine = Engine::start(&[tools.path()]);
        let address = engine.address.clone();
        let before = listing(&self.path(""));
        let link = self
            .remote_link_command(&engine, &["--compiler-id=endless"])
            .arg(format!(
                "-Wl,--thinlto-remote-compiler={}",
                compiler.display()
            ))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        wait_until(|| engine.has_file("started"));
        drop(engine);

        let output = link.wait_with_output().unwrap();
        assert!(!output.status.success());
        let message = stderr(&output);
        assert!(
            message.contains(&address) && message.contains("check that the server is running"),
            "{message}"
        );
        assert_eq!(listing(&self.path("")), before);
    }

    pub fn program(&self) -> Vec<u8> {
        fs::read(self.path("app")).unwrap()
    }

    /// Runs `app`, and returns what it prints.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = succeed(Command::new(self.path("app")).args(arguments));
        String::from_utf8(output.stdout).unwrap()
    }
}

pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", stderr(&output));
    output
}
