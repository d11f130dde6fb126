//! Keeps statics apart from the code of other files, once that code is in the same module.
//!
//! LLVM renames a static that clashes with a global, but not the asm that names it, which then
//! reaches the global. And a call to a library function that a pass makes up goes to any static
//! of that name. So such statics get another name first, in the IR and in the asm alike.

use std::ffi::CString;

use rustc_hash::FxHashSet;

use crate::asm;
use crate::llvm::{self, Global, Kind, Module, UsedList};

pub type Names = FxHashSet<Vec<u8>>;

/// How the names of the hooks and guards start that compiler flags have code generation use.
const HOOKS: [&str; 10] = [
    "__cyg_profile_func_",
    "__fentry__",
    "__llvm_retpoline_",
    "__morestack",
    "__rust_probestack",
    "__safestack_",
    "__stack_chk_",
    "__tls_get_addr",
    "__x86_indirect_thunk",
    "__x86_return_thunk",
];

const PROFILERS: [&[u8]; 5] = [
    b"mcount",
    b"_mcount",
    b"__mcount",
    b".mcount",
    b"__gnu_mcount_nc",
];

/// Whether code generation may refer to this name from any function, unprompted.
pub fn is_implicit_name(module: &Module, name: &[u8]) -> bool {
    let is_hook = HOOKS.iter().any(|hook| name.starts_with(hook.as_bytes()));
    is_hook || PROFILERS.contains(&name) || llvm::is_runtime_call_for(&module.triple(), name)
}

/// Whether the optimiser or code generation may call a function of this name unprompted.
pub fn is_library_name(name: &[u8]) -> bool {
    llvm::is_runtime_call(name) || llvm::is_library_function(name)
}

fn local_names(globals: Vec<Global>) -> Names {
    let locals = globals.into_iter().filter(|global| global.is_local());
    locals.map(Global::symbol_name).collect()
}

/// The names of the statics that are marked `used`.
fn used(module: &Module) -> Names {
    local_names(
        [UsedList::Linker, UsedList::Compiler]
            .map(|list| module.used(list))
            .concat(),
    )
}

/// The statics that are there for generated code to find, as freestanding code's own `memcpy` is.
pub fn implicit(module: &Module) -> Names {
    let mut names = used(module);
    names.retain(|name| is_implicit_name(module, name));
    names
}

/// Adds `suffix` to these locals and labels. The module's bodies must be loaded.
pub fn rename(module: &Module, names: &Names, suffix: &str) {
    let suffix = suffix.as_bytes();
    module.edit_asm(|text| asm::add_suffix(text, |name| names.contains(name), suffix));
    for global in module.globals() {
        for call in global.body().asm {
            let is_renamed = |name: &[u8]| names.contains(&asm::unescape(name));
            call.set_text(&asm::add_suffix(&call.text(), is_renamed, suffix));
        }
        let name = global.symbol_name();
        if names.contains(&name) {
            global.set_name(&[&name, suffix].concat());
            // LLVM goes by a function's name to keep its body from becoming a call to itself.
            if global.kind() == Kind::Function
                && llvm::is_library_function(&name)
                && let Ok(attribute) = CString::new([b"no-builtin-".as_slice(), &name].concat())
            {
                global.add_mark(&attribute);
            }
        }
    }
}

/// The statics of a ThinLTO module that imported code could be confused with.
pub struct AtRisk<'m> {
    module: &'m Module,
    like_library: Names,
    for_asm: Names,
}

impl<'m> AtRisk<'m> {
    /// Must come before internalisation, which makes locals of the link's own library functions.
    pub fn new(module: &'m Module) -> Self {
        // A static that asm names must be `used`.
        let mut for_asm = used(module);
        let mut like_library = local_names(module.globals());
        let implicit = implicit(module);
        like_library.retain(|name| is_library_name(name) && !implicit.contains(name));
        let (text, mut exported) = (module.asm(), FxHashSet::default());
        for statement in asm::statements(&text).filter(|statement| statement.operation != b".comm")
        {
            for_asm.extend(statement.defines.iter().map(|name| name.to_vec()));
            exported.extend(statement.exports().iter().copied());
        }
        like_library.retain(|name| !exported.contains(name.as_slice()));
        for_asm.retain(|name| !exported.contains(name.as_slice()));
        Self {
            module,
            like_library,
            for_asm,
        }
    }

    /// Renames those that are in the way of code from `source`.
    pub fn make_way_for(&mut self, source: &Module) {
        let mut names = std::mem::take(&mut self.like_library);
        let is_taken = |name: &Vec<u8>| source.find(name).is_some_and(|global| !global.is_local());
        names.extend(self.for_asm.extract_if(is_taken));
        if !names.is_empty() {
            rename(self.module, &names, ".own");
        }
    }
}
