//! Rewriting a linker's command line so that Ingot does the link-time optimisation.
//!
//! A linker gives each `-plugin-opt` to the `-plugin` before it, and the first plugin to claim a
//! file keeps it. So LLVMgold has to go, and its options have to follow our plugin instead.
//! Other plugins, such as GCC's, keep their own options.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::linker::Flavor;
use crate::target::Target;

/// lld's flags that clang passes to any linker. Each is a plugin option of the same name.
const LLD_FLAGS: [&str; 5] = [
    "thinlto-distributor",
    "thinlto-distributor-arg",
    "thinlto-remote-compiler",
    "thinlto-remote-compiler-arg",
    "thinlto-remote-compiler-prepend-arg",
];

/// clang's name for an emulation, and gold's.
const GOLD_EMULATIONS: [(&str, &str); 6] = [
    ("aarch64elf", "aarch64_elf64_le_vec"),
    ("aarch64elfb", "aarch64_elf64_be_vec"),
    ("aarch64linux", "aarch64_elf64_le_vec"),
    ("aarch64linuxb", "aarch64_elf64_be_vec"),
    ("armelf_linux_eabi", "armelf"),
    ("armelfb_linux_eabi", "armelfb"),
];

/// A linker's arguments, sorted by whom they are for.
#[derive(Default)]
pub struct CommandLine {
    /// Whether LLVMgold or Ingot is named.
    asks_for_llvm: bool,
    chosen_plugin: Option<PathBuf>,
    our_options: Vec<OsString>,
    other_plugins: Vec<OsString>,
    linker_args: Vec<OsString>,
}

impl CommandLine {
    /// Sorts arguments whose response files are already expanded.
    pub fn parse(args: Vec<OsString>) -> Self {
        let mut line = Self::default();
        let mut options_are_ours = true;
        let mut args = args.into_iter();
        while let Some(arg) = args.next() {
            if let Some(plugin) = flag_value("plugin", &arg, &mut args) {
                options_are_ours = line.add_plugin(plugin.into());
            } else if let Some(option) = flag_value("plugin-opt", &arg, &mut args) {
                let owner = match options_are_ours {
                    true => &mut line.our_options,
                    false => &mut line.other_plugins,
                };
                owner.push(plugin_option("", &option));
            } else if let Some(option) = LLD_FLAGS.into_iter().find_map(|name| {
                let value = flag_value(name, &arg, &mut args)?;
                Some(plugin_option(&format!("{name}="), &value))
            }) {
                line.our_options.push(option);
            } else {
                let output = (arg == "-o").then(|| args.next()).flatten();
                line.linker_args.push(arg);
                line.linker_args.extend(output);
            }
        }
        line
    }

    /// Returns whether Ingot stands for this plugin.
    fn add_plugin(&mut self, plugin: PathBuf) -> bool {
        let name = plugin.file_name().unwrap_or_default().as_bytes();
        if name.starts_with(b"libingot") {
            self.chosen_plugin = Some(plugin);
        } else if !name.starts_with(b"LLVMgold") {
            self.other_plugins.extend(["-plugin".into(), plugin.into()]);
            return false;
        }
        self.asks_for_llvm = true;
        true
    }

    /// A build of Ingot's plugin that the line names itself. It wins over the installed one.
    pub fn chosen_plugin(&self) -> Option<&Path> {
        self.chosen_plugin.as_deref()
    }

    /// The target that the linker's arguments indicate.
    pub fn target(&self) -> Target {
        Target::from_arguments(&self.linker_args)
    }

    /// The arguments for the real linker.
    pub fn with_plugin(self, plugin: &Path, flavor: Option<Flavor>) -> Vec<OsString> {
        let mut ours = vec!["-plugin".into(), plugin.into()];
        // The compiler names a plugin only under `-flto`. Without it, fat objects are native code.
        if !self.asks_for_llvm {
            ours.push("-plugin-opt=no-fat-lto-objects".into());
        }
        let mut others = self.other_plugins;
        // mold loads one plugin only, and fails on IR which that plugin does not claim.
        if flavor == Some(Flavor::Mold) && !others.is_empty() {
            if !self.asks_for_llvm && self.our_options.is_empty() {
                ours.clear();
            } else {
                others.clear();
            }
        }
        let mut linker_args = self.linker_args;
        if flavor == Some(Flavor::Gold) {
            translate_emulations_for_gold(&mut linker_args);
        }
        [ours, self.our_options, others, linker_args]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// gold ignores `-m` if the first input is a native object. For bitcode it needs its own name.
fn translate_emulations_for_gold(args: &mut [OsString]) {
    for index in 1..args.len() {
        if args[index - 1] == "-m"
            && let Some((_, name)) = GOLD_EMULATIONS
                .iter()
                .find(|(name, _)| args[index] == *name)
        {
            args[index] = name.into();
        }
    }
}

/// The value of `-NAME=VALUE` or `-NAME VALUE`, with one dash or two.
fn flag_value(
    name: &str,
    arg: &OsStr,
    rest: &mut impl Iterator<Item = OsString>,
) -> Option<OsString> {
    let (_, joined) = ingot_args::split_flag(arg).filter(|(found, _)| *found == name)?;
    joined.map(OsString::from).or_else(|| rest.next())
}

fn plugin_option(prefix: &str, value: &OsStr) -> OsString {
    let mut option = OsString::from(format!("-plugin-opt={prefix}"));
    option.push(value);
    option
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(line: &str, flavor: Flavor) -> String {
        let line = CommandLine::parse(ingot_args::split(line.as_bytes()));
        let plugin = line.chosen_plugin().unwrap_or("P".as_ref()).to_owned();
        let args = line.with_plugin(&plugin, Some(flavor));
        args.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn ingot_is_the_one_llvm_plugin() {
        for (line, expected) in [
            ("a.o", "-plugin P -plugin-opt=no-fat-lto-objects a.o"),
            (
                "a.o -plugin-opt=O3",
                "-plugin P -plugin-opt=no-fat-lto-objects -plugin-opt=O3 a.o",
            ),
            (
                "-plugin /l/LLVMgold.so -plugin-opt=O2 a.o --plugin-opt thinlto",
                "-plugin P -plugin-opt=O2 -plugin-opt=thinlto a.o",
            ),
            (
                "--plugin=LLVMgold-22.so -plugin-opt=O2 -plugin=/my/libingot.so -plugin-opt=O3",
                "-plugin /my/libingot.so -plugin-opt=O2 -plugin-opt=O3",
            ),
            (
                "-plugin LLVMgold.so --thinlto-distributor=d --thinlto-distributor-arg=-x=1 --thinlto-remote-compiler c",
                "-plugin P -plugin-opt=thinlto-distributor=d -plugin-opt=thinlto-distributor-arg=-x=1 \
                 -plugin-opt=thinlto-remote-compiler=c",
            ),
            (
                "-plugin LLVMgold.so -o -plugin a.o",
                "-plugin P -o -plugin a.o",
            ),
            ("-plugin LLVMgold.so a.o -plugin", "-plugin P a.o -plugin"),
        ] {
            for flavor in Flavor::ALL {
                assert_eq!(rewrite(line, flavor), expected);
            }
        }
    }

    #[test]
    fn mold_gets_the_plugin_that_was_asked_for() {
        let gcc = "-plugin gcc.so -plugin-opt=wrapper a.o";
        assert_eq!(rewrite(gcc, Flavor::Mold), gcc);
        let both = format!("{gcc} -plugin libingot.so -plugin-opt=O1");
        let expected = "-plugin libingot.so -plugin-opt=O1 a.o";
        assert_eq!(rewrite(&both, Flavor::Mold), expected);
    }

    #[test]
    fn every_option_keeps_its_plugin_and_every_input_its_place() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (mut other, mut inputs) = (String::new(), String::new());
            let mut line = String::from("-plugin LLVMgold.so");
            let mut ours = String::from("-plugin P");
            let mut owner = &mut ours;
            for number in 0..rng.usize(..12) {
                let dashes = ["-", "--"][rng.usize(..2)];
                let joint = ["=", " "][rng.usize(..2)];
                line += &match rng.usize(..4) {
                    0 => {
                        owner = &mut ours;
                        format!(" {dashes}plugin{joint}lib/LLVMgold.so")
                    }
                    1 => {
                        other += " -plugin gcc.so";
                        owner = &mut other;
                        format!(" {dashes}plugin{joint}gcc.so")
                    }
                    2 => {
                        *owner += &format!(" -plugin-opt=n={number}");
                        format!(" {dashes}plugin-opt{joint}n={number}")
                    }
                    _ => {
                        inputs += &format!(" {number}.o");
                        format!(" {number}.o")
                    }
                };
            }
            assert_eq!(rewrite(&line, Flavor::Gold), ours + &other + &inputs);
        }
    }
}
