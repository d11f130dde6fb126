use std::fs;

use ingot_lto::config::Phase;
use ingot_lto::{Config, Error, Input, Link, bitcode_of, inkwell};
use object::{Architecture, Object};

use crate::hooks::watching;
use crate::program::{PHASES, Program, link};

#[test]
fn code_generation_alone_skips_the_other_stages() {
    let expected: [&[&str]; 2] = [
        &["preopt: answer apart main", "precodegen: answer apart main"],
        &["precodegen: main"],
    ];
    for (task, phase) in PHASES.into_iter().enumerate() {
        let (program, (mut config, log)) = (Program::compile(phase), watching(task));
        config.code.codegen_only = true;
        assert_eq!(
            program.exit_status(&program.link(config).unwrap()),
            Some(42)
        );
        assert_eq!(log.lines(), expected[task]);
    }
}

fn architecture(in_module: &str, default: Option<&str>, overriding: Option<&str>) -> Architecture {
    let context = inkwell::context::Context::create();
    let module = context.create_module("empty");
    module.set_triple(&inkwell::targets::TargetTriple::create(in_module));
    module.set_data_layout(&inkwell::targets::TargetData::create("e").get_data_layout());
    let input = Input::new("empty".as_ref(), bitcode_of(&module).into()).unwrap();
    let mut config = Config::default();
    config.code.default_triple = default.map(Into::into);
    config.code.triple = overriding.map(Into::into);
    object::File::parse(&*link(config, [input]).unwrap()[0].code)
        .unwrap()
        .architecture()
}

#[test]
fn an_overriding_triple_beats_the_modules_which_beats_the_default() {
    let [arm, riscv, x86] = ["aarch64-linux-gnu", "riscv64-linux-gnu", "x86_64-linux-gnu"];
    assert_eq!(architecture("", Some(arm), None), Architecture::Aarch64);
    assert_eq!(architecture(x86, Some(arm), None), Architecture::X86_64);
    assert_eq!(
        architecture(x86, Some(arm), Some(riscv)),
        Architecture::Riscv64
    );
}

#[test]
fn unusable_inputs_are_refused_by_name() {
    let program = Program::compile(Phase::ThinLtoPostLink);
    let open = |name| Input::open(&program.path(name));
    let message = |error: Option<Error>| error.unwrap().to_string();
    assert!(message(open("main.c").err()).contains("main.c: not LLVM bitcode"));
    assert!(message(open("absent.o").err()).contains("absent.o"));
    let too_few = Link::new(Config::default()).add(open("main.o").unwrap(), Vec::new());
    assert!(message(too_few.err()).contains("main.o: it has 2 symbols"));
    fs::copy(program.path("main.o"), program.path("twin.o")).unwrap();
    let twice = link(
        Config::default(),
        ["main.o", "twin.o"].map(|name| open(name).unwrap()),
    );
    assert!(message(twice.err()).contains("twin.o: multiple definition of 'main'"));
}
