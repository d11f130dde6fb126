//! The variable that `-mstack-protector-guard-symbol` names.

use crate::llvm::Module;

pub fn get_variable_name(module: &Module) -> Option<Vec<u8>> {
    module.get_string_flag("stack-protector-guard-symbol")
}

/// On x86 the guard is read relative to `%fs` or `%gs`, unless the module has a global of its name.
/// LTO brings that global into modules which lacked it, so it gets another name in the IR. The
/// leading `\x01` keeps the symbol's name the same.
pub fn separate_from_variable(module: &Module) {
    if let Some(name) = get_variable_name(module)
        && let Some(variable) = module.find(&name).filter(|variable| !variable.is_local())
    {
        variable.set_name(&[b"\x01", name.as_slice()].concat());
    }
}
