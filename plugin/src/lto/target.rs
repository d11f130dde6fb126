//! The settings that both generators have.

use ingot_lto::config::{CodeOptions, Relocation};
use ingot_lto::{Config, Error, Result, inspect};

use super::abi::{self, lto_codegen_model};
use super::cache::Limit;
use super::options;

/// What a client sets on a generator of either kind. It overrides the options.
#[derive(Default)]
pub struct Target {
    pub cpu: String,
    relocation: Option<Relocation>,
}

impl Target {
    pub fn set_pic_model(&mut self, model: lto_codegen_model) -> Result<()> {
        self.relocation = Some(match model {
            abi::LTO_CODEGEN_PIC_MODEL_STATIC => Relocation::Static,
            abi::LTO_CODEGEN_PIC_MODEL_DYNAMIC => Relocation::Pic,
            abi::LTO_CODEGEN_PIC_MODEL_DYNAMIC_NO_PIC => Relocation::DynamicNoPic,
            abi::LTO_CODEGEN_PIC_MODEL_DEFAULT => Relocation::AsModule,
            _ => {
                return Err(Error::Link(format!(
                    "Unknown PIC model {model}; pass an lto_codegen_model"
                )));
            }
        });
        Ok(())
    }

    /// A generator's `defaults`, changed by the options and then by these settings.
    pub fn configure(&self, defaults: CodeOptions, triple: &[u8]) -> Result<(Config, Vec<Limit>)> {
        let code = CodeOptions {
            cpu: inspect::default_cpu(triple),
            function_sections: false,
            relax_relocations: true,
            // The client expects a fixed number of objects, and may link those of many generators.
            keep_whole: true,
            relocatable: true,
            ..defaults
        };
        let (mut config, limits) = options::configure(code)?;
        if !self.cpu.is_empty() {
            config.code.cpu.clone_from(&self.cpu);
        }
        config.code.relocation = self.relocation.unwrap_or(config.code.relocation);
        Ok((config, limits))
    }
}
