//! Inputs of an older LLVM that this one reads but would compile incorrectly.

use crate::config::CodeOptions;
use crate::llvm::{Context, Kind, Load};
use crate::{Input, LLVM, Result};

/// Refuses `input` if the LLVM in use is known to get it wrong.
pub fn check_input(input: &Input, code: &CodeOptions) -> Result<()> {
    let Some(major) = ingot_bitcode::read_producer_major(input.bitcode()) else {
        return Ok(());
    };
    let refuse = |cause: &str, alternative: &str| {
        let current = LLVM.major;
        Err(input.unusable(format!(
            "the bitcode is from LLVM {major}, and LLVM {current} {cause}; compile it with \
             clang {current}, {alternative}, or link without llvm-version={current} and without \
             bitcode from LLVM {current}"
        )))
    };
    if major < LLVM.oldest_profile_runtime && code.cs_profile_generate {
        return refuse(
            "writes profile counters that its compiler's runtime cannot read",
            "drop -fcs-profile-generate",
        );
    }
    if major < LLVM.oldest_coroutine_producer && has_unsplit_coroutines(input)? {
        return refuse(
            "cannot compile its coroutines",
            "compile it with -flto=full",
        );
    }
    Ok(())
}

fn has_unsplit_coroutines(input: &Input) -> Result<bool> {
    // The symbol table rules out nearly every file without loading it.
    let has_intrinsic = |module| {
        let mut symbols = input.file.symbols(module).into_iter();
        symbols.any(|symbol| symbol.name().starts_with(b"llvm.coro."))
    };
    for index in (0..input.modules.len()).filter(|&index| has_intrinsic(index)) {
        let module = input.load(index, &Context::new(false), Load::Lazily)?;
        let mut globals = module.globals().into_iter();
        if globals.any(|global| {
            global.kind() == Kind::Function && global.has_attribute("presplitcoroutine")
        }) {
            return Ok(true);
        }
    }
    Ok(false)
}
