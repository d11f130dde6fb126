//! Target machines and code generation.

use std::ptr;

use super::glue::{check, create, lend, sink};
use super::{Index, Module, Result, ffi};

/// How code finds addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, borsh::BorshSerialize)]
pub enum Relocation {
    /// As the module was compiled.
    #[default]
    AsModule,
    /// At fixed addresses.
    Static,
    /// Position-independent.
    Pic,
    /// Fixed code that refers to shared libraries indirectly, as on Darwin.
    DynamicNoPic,
}

impl Relocation {
    /// Stays [`Self::AsModule`] only if the module does not say, which leaves it to the target.
    pub(crate) fn for_module(self, module: &Module) -> Self {
        match (self, module.flag("PIC Level")) {
            (Self::AsModule, Some(0)) => Self::Static,
            (Self::AsModule, Some(_)) => Self::Pic,
            _ => self,
        }
    }
}

pub struct MachineOptions<'a> {
    pub cpu: &'a str,
    pub features: &'a str,
    pub level: u8,
    pub relocation: Relocation,
    pub function_sections: bool,
    pub data_sections: bool,
    pub address_significance: bool,
    pub relax_relocations: bool,
    pub verbose_asm: bool,
}

/// A target machine. It caches subtargets without a lock, so each task has its own.
pub struct Machine {
    pub(super) raw: *mut ffi::IngotMachine,
}

impl Machine {
    pub fn new(module: &Module, options: &MachineOptions) -> Result<Self> {
        super::process::initialize_for(&module.triple());
        let options = ffi::IngotMachineOptions {
            cpu: lend(options.cpu),
            features: lend(options.features),
            level: options.level.min(3).into(),
            relocation: match options.relocation {
                Relocation::AsModule => ffi::IngotRelocation::IngotRelocateAsTarget,
                Relocation::Static => ffi::IngotRelocation::IngotRelocateStatic,
                Relocation::Pic => ffi::IngotRelocation::IngotRelocatePic,
                Relocation::DynamicNoPic => ffi::IngotRelocation::IngotRelocateDynamicNoPic,
            },
            function_sections: options.function_sections,
            data_sections: options.data_sections,
            address_significance: options.address_significance,
            relax_relocations: options.relax_relocations,
            verbose_asm: options.verbose_asm,
        };
        // SAFETY: the machine copies what it needs from the module and the options.
        let raw = create(|out| unsafe { ffi::ingot_machine_create(module.raw, &options, out) })?;
        Ok(Self { raw })
    }

    pub fn is_static(&self) -> bool {
        // SAFETY: a live machine.
        unsafe { ffi::ingot_machine_is_static(self.raw) }
    }

    pub fn get_section_options(&self) -> ffi::IngotSectionOptions {
        // SAFETY: a live machine.
        unsafe { ffi::ingot_machine_get_section_options(self.raw) }
    }

    /// Gives each function and variable a section that is named after it.
    pub fn enable_unique_sections(&self) {
        let options = ffi::IngotSectionOptions {
            function_sections: true,
            data_sections: true,
            unique_section_names: true,
        };
        // SAFETY: a live machine, which no other thread uses.
        unsafe { ffi::ingot_machine_set_section_options(self.raw, options) }
    }

    /// Returns the code, and the split DWARF if `dwo_name` is not empty.
    pub fn emit(
        &self,
        module: &Module,
        index: Option<&Index>,
        assembly: bool,
        dwo_name: &[u8],
    ) -> Result<(Vec<u8>, Vec<u8>)> {
        let index = index.map_or(ptr::null(), |index| index.raw.cast_const());
        let (mut code, mut dwo) = (Vec::new(), Vec::new());
        // SAFETY: all handles are live, the index is only read, and both sinks take bytes.
        check(unsafe {
            ffi::ingot_machine_emit(
                self.raw,
                module.raw,
                index,
                assembly,
                lend(dwo_name),
                sink(&mut code),
                sink(&mut dwo),
            )
        })?;
        Ok((code, dwo))
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { ffi::ingot_machine_free(self.raw) }
    }
}
