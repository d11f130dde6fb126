//! The settings that shape the objects.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use borsh::BorshSerialize;

use crate::cache::key::serialize_os_strings;
use crate::llvm::{ProfileUse, Relocation};

/// Which bitcode goes into an object's `.llvmbc` section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize)]
pub enum Embed {
    /// None.
    #[default]
    Nothing,
    /// The module as it goes into code generation.
    Optimized,
    /// The module as it goes into optimisation, with options to compile it in `.llvmcmd`.
    BeforeOptimization,
}

/// Every setting that can change a byte of an object. The cache key covers all of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize)]
pub struct CodeOptions {
    /// The optimisation level, from 0 to 3.
    pub level: u8,
    /// The code generation level, where it differs.
    pub codegen_level: Option<u8>,
    /// The CPU of functions that name none.
    pub cpu: String,
    /// Target features such as `+avx2`, separated by commas.
    pub features: String,
    /// Replaces every module's triple.
    pub triple: Option<String>,
    /// The triple of modules that have none. By default, the host's.
    pub default_triple: Option<String>,
    /// The relocation model.
    pub relocation: Relocation,
    /// A section for each function, unless an LLVM option says otherwise.
    pub function_sections: bool,
    /// A section for each variable, unless an LLVM option says otherwise.
    pub data_sections: bool,
    /// Emits address-significance tables.
    pub address_significance: bool,
    /// Emits x86 relocations that a linker may relax.
    pub relax_relocations: bool,
    /// Emits assembly instead of objects.
    pub assembly: bool,
    /// Whether to vectorise. By default, from level 2.
    pub vectorize: Option<bool>,
    /// Merges identical functions.
    pub merge_functions: bool,
    /// Assumes nothing about library functions.
    pub freestanding: bool,
    /// Treats public vtables as private to the link, unless they are exported.
    pub whole_program_visibility: bool,
    /// Demands unified bitcode, and sends all of it through regular LTO unless `thinlto` is set.
    pub unified: bool,
    /// Under `unified`, sends ThinLTO modules through ThinLTO.
    pub thinlto: bool,
    /// Sends ThinLTO modules through regular LTO too, whether or not they are unified.
    pub merge_all: bool,
    /// In regular LTO a visible `linkonce` definition stays one, so that a Mach-O linker can hide it.
    pub keep_link_once: bool,
    /// A sample profile.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub sample_profile: Option<PathBuf>,
    /// A context-sensitive profile to read, or to have the program write.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub cs_profile: Option<PathBuf>,
    /// Instruments for a context-sensitive profile.
    pub cs_profile_generate: bool,
    /// A pipeline in place of LLVM's, written as for `opt -passes=`.
    pub passes: String,
    /// Alias analyses in place of LLVM's.
    pub alias_analyses: String,
    /// LLVM pass plugins to load.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub pass_plugins: Vec<PathBuf>,
    /// The files that those plugins read. An empty path stands for none. A link with a plugin and
    /// nothing here is neither cached nor distributed.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub pass_plugin_inputs: Vec<PathBuf>,
    /// Which bitcode to embed.
    pub embed: Embed,
    /// Takes ThinLTO modules to have done their importing already.
    pub assume_merged: bool,
    /// Generates code without optimising first.
    pub codegen_only: bool,
    /// Runs LLVM's stock pipeline and skips nothing, so that the code equals LLVMgold's.
    pub exact_pipeline: bool,
    /// Runs every pass on every function, but splits as usual.
    pub no_pass_skipping: bool,
    /// How many objects regular LTO makes.
    pub partitions: Option<NonZeroUsize>,
    /// How many instructions a partition may hold, in both kinds of LTO.
    pub split_size: Option<NonZeroUsize>,
    /// Splits only as `partitions` or `split_size` ask.
    pub keep_whole: bool,
    /// The objects may meet those of another LTO link, so made-up names must not repeat.
    pub relocatable: bool,
    /// Emits regular LTO's object even when no module went that way.
    pub always_emit_regular: bool,
    /// Writes CFI's constants into the code, for a linker that cannot relocate them.
    pub inline_type_constants: bool,
    /// Where split DWARF goes.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub dwo_dir: Option<PathBuf>,
    /// The file for split DWARF where there is only one object. It replaces `dwo_dir`.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub dwo_file: Option<PathBuf>,
    /// Options for LLVM's own parser. They hold for the rest of the process.
    #[borsh(serialize_with = "serialize_os_strings")]
    pub llvm_options: Vec<OsString>,
}

impl Default for CodeOptions {
    fn default() -> Self {
        Self {
            level: 2,
            codegen_level: None,
            cpu: String::new(),
            features: String::new(),
            triple: None,
            default_triple: None,
            relocation: Relocation::default(),
            function_sections: true,
            data_sections: true,
            address_significance: false,
            relax_relocations: false,
            assembly: false,
            vectorize: None,
            merge_functions: false,
            freestanding: false,
            whole_program_visibility: false,
            unified: false,
            thinlto: false,
            merge_all: false,
            keep_link_once: false,
            sample_profile: None,
            cs_profile: None,
            cs_profile_generate: false,
            passes: String::new(),
            alias_analyses: String::new(),
            pass_plugins: Vec::new(),
            pass_plugin_inputs: Vec::new(),
            embed: Embed::default(),
            assume_merged: false,
            codegen_only: false,
            exact_pipeline: false,
            no_pass_skipping: false,
            partitions: None,
            split_size: None,
            keep_whole: false,
            relocatable: false,
            always_emit_regular: false,
            inline_type_constants: false,
            dwo_dir: None,
            dwo_file: None,
            llvm_options: Vec::new(),
        }
    }
}

impl CodeOptions {
    pub(crate) fn profile(&self) -> ProfileUse<'_> {
        match (&self.sample_profile, &self.cs_profile) {
            (Some(file), _) => ProfileUse::Sample(file),
            (None, file) if self.cs_profile_generate => {
                ProfileUse::GenerateContext(file.as_deref().unwrap_or("".as_ref()))
            }
            (None, Some(file)) => ProfileUse::UseContext(file),
            (None, None) => ProfileUse::None,
        }
    }

    /// The files that optimisation reads because a setting names them.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = self.pass_plugins.clone();
        let inputs = self.pass_plugin_inputs.iter();
        files.extend(inputs.filter(|path| !path.as_os_str().is_empty()).cloned());
        if let ProfileUse::Sample(file) | ProfileUse::UseContext(file) = self.profile() {
            files.push(file.to_owned());
        }
        files
    }

    pub(crate) fn has_undeclared_plugin_inputs(&self) -> bool {
        !self.pass_plugins.is_empty() && self.pass_plugin_inputs.is_empty()
    }

    /// Plugin options that compile one module, once it is merged or has imported, as these do.
    pub fn to_options(&self) -> Vec<OsString> {
        // Naming every field makes a new one a compile error here, not a dropped setting.
        let Self {
            level,
            codegen_level,
            cpu,
            features,
            triple,
            default_triple,
            relocation,
            function_sections,
            data_sections,
            address_significance,
            relax_relocations,
            vectorize,
            merge_functions,
            freestanding,
            whole_program_visibility,
            unified,
            thinlto,
            sample_profile,
            cs_profile,
            cs_profile_generate,
            passes,
            alias_analyses,
            pass_plugins,
            codegen_only,
            exact_pipeline,
            no_pass_skipping,
            dwo_dir,
            llvm_options,
            // These concern how a link arrives at its modules, or what it does with them.
            assembly: _,
            pass_plugin_inputs: _,
            dwo_file: _,
            embed: _,
            assume_merged: _,
            partitions: _,
            split_size: _,
            keep_whole: _,
            merge_all: _,
            keep_link_once: _,
            relocatable: _,
            always_emit_regular: _,
            inline_type_constants: _,
        } = self;
        let relocation = match relocation {
            Relocation::AsModule => "",
            Relocation::Static => "static",
            Relocation::Pic => "pic",
            Relocation::DynamicNoPic => "dynamic-no-pic",
        };
        let text = |value: &Option<String>| OsString::from(value.clone().unwrap_or_default());
        let path = |value: &Option<PathBuf>| OsString::from(value.clone().unwrap_or_default());
        let mut values = vec![
            ("O", level.to_string().into()),
            (
                "lto-CGO",
                text(&codegen_level.map(|level| level.to_string())),
            ),
            ("mcpu=", cpu.into()),
            ("mattr=", features.into()),
            ("mtriple=", text(triple)),
            ("default-triple=", text(default_triple)),
            ("relocation-model=", relocation.into()),
            ("vectorize=", text(&vectorize.map(|on| on.to_string()))),
            ("sample-profile=", path(sample_profile)),
            ("cs-profile-path=", path(cs_profile)),
            ("lto-newpm-passes=", passes.into()),
            ("lto-aa-pipeline=", alias_analyses.into()),
            ("dwo_dir=", path(dwo_dir)),
        ];
        values.extend(
            pass_plugins
                .iter()
                .map(|plugin| ("load-pass-plugin=", plugin.into())),
        );
        let flags = [
            ("-function-sections=0", !function_sections),
            ("-data-sections=0", !data_sections),
            ("-addrsig", *address_significance),
            ("relax-relocations", *relax_relocations),
            ("merge-functions", *merge_functions),
            ("freestanding", *freestanding),
            ("whole-program-visibility", *whole_program_visibility),
            ("unifiedlto", *unified),
            ("thinlto", *thinlto),
            ("cs-profile-generate", *cs_profile_generate),
            ("codegen-only", *codegen_only),
            ("exact-pipeline", *exact_pipeline),
            ("no-pass-skipping", *no_pass_skipping),
        ];
        let values = values.into_iter().filter(|(_, value)| !value.is_empty());
        let values = values.map(|(name, value)| [OsStr::new(name), &value].into_iter().collect());
        let flags = flags
            .into_iter()
            .filter(|(_, on)| *on)
            .map(|(name, _)| name.into());
        values
            .chain(flags)
            .chain(llvm_options.iter().cloned())
            .collect()
    }
}
