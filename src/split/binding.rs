//! Exported globals that the code of their own library must reach directly.
//!
//! With `-fno-semantic-interposition`, or without `-fPIC`, code refers to such a global by a local
//! alias, which another partition cannot see. So the global gets a hidden alias, and other
//! partitions' code uses that. Pointers must compare as they do without a split, so data follows
//! LLVM too: it has the alias on AArch64, and the exported name elsewhere.

use crate::input::triple;
use crate::llvm::{Global, Module};

/// Whether a global that partitions share needs the alias, if the code is position-independent.
pub fn is_bound(module: &Module, global: Global) -> bool {
    // An offset among the library's own thread-locals is never interposed.
    global.has_local_alias()
        && !global.is_thread_local()
        && !module.is_pie()
        && triple::is_elf(&module.triple())
}

/// Defines or uses each pair's alias. Passes must be over, or they would take a global and
/// its alias to differ.
pub fn bind(module: &Module, aliases: &[[Vec<u8>; 2]]) {
    let (mut hidden, mut exported) = (Vec::new(), Vec::new());
    for [name, alias] in aliases {
        let Some(global) = module.find(name) else {
            continue;
        };
        if !global.is_emitted() {
            if !global.is_declaration() {
                global.drop_initializer();
            }
            let copy = global.copy_declaration();
            global.set_name(alias);
            global.make_hidden_external();
            copy.set_name(name);
            hidden.push(global);
            exported.push(copy);
        } else {
            global.add_alias(alias).make_hidden_external();
        }
    }
    if !hidden.is_empty() && !triple::is_aarch64(&module.triple()) {
        module.remap_initializers(&hidden, &exported);
    }
    let unused = hidden
        .into_iter()
        .chain(exported)
        .filter(|global| global.is_unused());
    unused.for_each(Global::erase);
}
