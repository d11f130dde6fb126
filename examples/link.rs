//! Links bitcode files into objects, with a hook and a pass of its own.
//!
//! ```sh
//! cargo run --release --example link -- main.o util.o && cc lto.*.o
//! ```

use std::collections::HashSet;
use std::path::Path;

use ingot_lto::config::{ExtensionPoint, Flow, Relocation, Stage};
use ingot_lto::{Config, Diagnostic, Input, Link, Resolution, Result, os};

fn main() -> Result<()> {
    let mut config = Config::default();
    config.code.relocation = Relocation::Pic;
    config.hooks.on_module(Stage::PreCodegen, |task, module| {
        let defined = module
            .get_functions()
            .filter(|function| function.count_basic_blocks() > 0);
        println!(
            "task {} compiles {} functions",
            task.number,
            defined.count()
        );
        Ok(Flow::Continue)
    });
    config.hooks.extend_pipeline(|extension, passes| {
        use ExtensionPoint::{FullLinkTimeOptimizationLast, OptimizerLast};
        if matches!(
            extension.point,
            FullLinkTimeOptimizationLast | OptimizerLast
        ) {
            passes.add_pass(move |_module, _function| {
                println!("{:?} at O{}", extension.phase, extension.level);
                false
            });
        }
    });

    // The simplest of linkers: the first definition wins, and only `main` is needed from outside.
    let mut link = Link::new(config);
    let mut defined = HashSet::new();
    for path in std::env::args_os().skip(1) {
        let input = Input::open(path.as_ref())?;
        let resolutions = input.symbols().iter().map(|symbol| Resolution {
            prevailing: !symbol.is_undefined() && defined.insert(symbol.name().to_vec()),
            visible_to_regular: symbol.name() == b"main",
            ..Resolution::default()
        });
        let resolutions = resolutions.collect();
        link.add(input, resolutions)?;
    }
    for object in link.run(&mut |note: &Diagnostic| eprintln!("{}", note.message))? {
        os::write_file(Path::new(&format!("lto.{}.o", object.task)), &object.code)?;
    }
    Ok(())
}
