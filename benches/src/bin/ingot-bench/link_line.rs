//! The command lines of the linkers that are compared.

use anyhow::{Context, Result, ensure};
use ingot_bench::command::run;
use ingot_bench::corpus::Build;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The command that clang would run to link with gold, less its plugin and output.
pub struct LinkLine {
    gold: OsString,
    pub llvmgold: PathBuf,
    arguments: Vec<OsString>,
}

impl LinkLine {
    /// Asks clang how to link `objects` in the manner of `build`.
    pub fn of(build: &Build, objects: &[PathBuf]) -> Result<Self> {
        let mut clang = Command::new(build.program.find_compiler(build.variant.llvm_major)?);
        clang
            .args(["-###", "-fuse-ld=gold"])
            .args(build.variant.flags());
        Self::parse(&run(clang.args(objects).arg("-lm"))?.stderr)
    }

    fn parse(printed: &[u8]) -> Result<Self> {
        let line = printed
            .split(|&byte| byte == b'\n')
            .rfind(|line| line.starts_with(b" \""));
        let words = line
            .and_then(shlex::bytes::split)
            .context("clang printed no link command")?;
        let mut arguments: Vec<_> = words.into_iter().map(OsString::from_vec).collect();
        let mut take = |flag: &str| {
            let at = arguments.windows(2).position(|pair| pair[0] == flag);
            let at = at.with_context(|| format!("clang's link command has no {flag}"))?;
            arguments.remove(at);
            anyhow::Ok(arguments.remove(at))
        };
        take("-o")?;
        let llvmgold = take("-plugin")?.into();
        Ok(Self {
            gold: arguments.remove(0),
            llvmgold,
            arguments,
        })
    }

    pub fn gold(&self, plugin: &Path, options: &[OsString]) -> Command {
        let mut command = Command::new(&self.gold);
        command.arg("-plugin").arg(plugin).args(&self.arguments);
        for option in options {
            command.arg("-plugin-opt").arg(option);
        }
        command
    }

    pub fn peer(&self, rust_lld: &Path) -> Command {
        let mut command = Command::new(rust_lld);
        command.args(["-flavor", "gnu", "--lto-partitions=2", "--disable-verify"]);
        command.args(&self.arguments);
        command
    }
}

pub fn find_rust_lld() -> Result<PathBuf> {
    let printed = run(Command::new("rustc").args(["--print", "target-libdir"]))?.stdout;
    let libraries = PathBuf::from(OsString::from_vec(printed.trim_ascii_end().to_vec()));
    let path = libraries.with_file_name("bin").join("rust-lld");
    ensure!(
        path.exists(),
        "{} is missing; pass --llvm=22 to do without",
        path.display()
    );
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_plugin_and_output_leave_the_link_line() {
        let printed = br#"clang version 22
 "/bin/ld.gold" "-o" "a.out" "-plugin" "/l/LLVMgold.so" "-plugin-opt=O2" "a \"b\".o"
"#;
        let line = LinkLine::parse(printed).unwrap();
        assert_eq!(line.llvmgold, Path::new("/l/LLVMgold.so"));
        let command = line.gold(Path::new("p.so"), &["jobs=1".into()]);
        assert_eq!(command.get_program(), "/bin/ld.gold");
        assert_eq!(
            command.get_args().collect::<Vec<_>>(),
            [
                "-plugin",
                "p.so",
                "-plugin-opt=O2",
                "a \"b\".o",
                "-plugin-opt",
                "jobs=1"
            ]
        );
    }
}
