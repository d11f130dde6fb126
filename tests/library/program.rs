//! A program of two files, and a small linker for it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use ingot_lto::config::{Phase, Relocation};
use ingot_lto::inkwell::module::Module;
use ingot_lto::{Config, Diagnostic, Input, Link, Object, Resolution, Result};
use tempfile::TempDir;

pub const PHASES: [Phase; 2] = [Phase::FullLtoPostLink, Phase::ThinLtoPostLink];

const SOURCES: [(&str, &str); 2] = [
    ("main", "int answer(int); int main(int n, char **v) { return answer(n); }"),
    (
        "answer",
        "volatile int base = 41;
         __attribute__((noinline)) int apart(int n) { for (int i = 0; i < n; i++) base++; return base; }
         int answer(int n) { return apart(n); }
         int unused(void) { return 0; }",
    ),
];

/// It exits with 42.
pub struct Program(TempDir);

impl Program {
    pub fn compile(phase: Phase) -> Self {
        let program = Self(TempDir::new().unwrap());
        let lto = if phase == Phase::ThinLtoPostLink {
            "-flto=thin"
        } else {
            "-flto"
        };
        for (name, source) in SOURCES {
            fs::write(program.path(&format!("{name}.c")), source).unwrap();
        }
        assert_eq!(
            program.status("clang-22", &["-O2", "-c", lto, "main.c", "answer.c"]),
            Some(0)
        );
        program
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn link(&self, config: Config) -> Result<Vec<Object>> {
        link(
            config,
            ["main.o", "answer.o"].map(|name| Input::open(&self.path(name)).unwrap()),
        )
    }

    /// Links the objects natively and runs them.
    pub fn exit_status(&self, objects: &[Object]) -> Option<i32> {
        let names: Vec<_> = objects
            .iter()
            .map(|object| format!("lto.{}.o", object.task))
            .collect();
        for (name, object) in names.iter().zip(objects) {
            fs::write(self.path(name), &object.code).unwrap();
        }
        assert_eq!(
            self.status(
                "clang-22",
                &names.iter().map(String::as_str).collect::<Vec<_>>()
            ),
            Some(0)
        );
        self.status(self.path("a.out"), &[])
    }

    pub fn status(&self, program: impl Into<PathBuf>, arguments: &[&str]) -> Option<i32> {
        Command::new(program.into())
            .args(arguments)
            .current_dir(&self.0)
            .status()
            .unwrap()
            .code()
    }
}

pub fn link(mut config: Config, inputs: impl IntoIterator<Item = Input>) -> Result<Vec<Object>> {
    config.code.relocation = Relocation::Pic;
    let mut link = Link::new(config);
    for input in inputs {
        let resolutions = input.symbols().iter().map(|symbol| Resolution {
            prevailing: !symbol.is_undefined(),
            visible_to_regular: symbol.name() == b"main",
            ..Resolution::default()
        });
        let resolutions = resolutions.collect();
        link.add(input, resolutions)?;
    }
    link.run(&mut |note: &Diagnostic| panic!("{}", note.message))
}

/// The functions that have bodies, in order of name.
pub fn defined_in(module: &Module) -> String {
    let defined = module
        .get_functions()
        .filter(|function| function.count_basic_blocks() > 0);
    let mut names: Vec<_> = defined
        .map(|function| function.get_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    names.join(" ")
}

/// What callbacks have seen, on whatever thread.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    pub fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    pub fn distinct(&self) -> Vec<String> {
        let mut lines = self.lines();
        lines.sort();
        lines.dedup();
        lines
    }
}
