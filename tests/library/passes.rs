use std::num::NonZeroUsize;

use ingot_lto::Config;
use ingot_lto::config::{ExtensionPoint, Flow, Phase, Stage};

use crate::program::{Log, PHASES, Program, defined_in};

fn points(program: &Program, phase: Phase, level: u8) -> String {
    let (mut config, log) = (Config::default(), Log::default());
    config.code.level = level;
    let seen = log.clone();
    config.hooks.extend_pipeline(move |extension, _| {
        assert_eq!((extension.phase, extension.level), (phase, level));
        seen.push(format!("{:?}", extension.point));
    });
    program.link(config).unwrap();
    log.distinct().join(" ")
}

#[test]
fn extension_points_know_their_level_and_phase() {
    let [full, thin] = PHASES.map(|phase| {
        let program = Program::compile(phase);
        [0, 1, 2, 3].map(|level| points(&program, phase, level))
    });
    let ends = "FullLinkTimeOptimizationEarly FullLinkTimeOptimizationLast";
    let call_graph = match ingot_lto::LLVM.major {
        22 => "",
        _ => "CgsccOptimizerLate ",
    };
    let all = &format!("{call_graph}{ends} Peephole VectorizerEnd VectorizerStart");
    assert_eq!(full, [ends, ends, all, all]);
    let all = "CgsccOptimizerLate LateLoopOptimizations LoopOptimizerEnd OptimizerEarly OptimizerLast Peephole \
               PipelineEarlySimplification ScalarOptimizerLate VectorizerEnd VectorizerStart";
    assert_eq!(thin, ["", all, all, all]);
}

#[test]
fn a_pass_sees_the_whole_program_even_when_it_is_split() {
    let (program, mut config, log) = (
        Program::compile(Phase::FullLtoPostLink),
        Config::default(),
        Log::default(),
    );
    config.code.split_size = NonZeroUsize::new(1);
    let seen = log.clone();
    config.hooks.extend_pipeline(move |extension, passes| {
        let seen = seen.clone();
        if extension.point == ExtensionPoint::FullLinkTimeOptimizationLast {
            passes.add_pass(move |module, _| {
                seen.push(defined_in(module));
                false
            });
        }
    });
    let partitions = Log::default();
    let compiled = partitions.clone();
    config.hooks.on_module(Stage::PreCodegen, move |_, module| {
        compiled.push(defined_in(module));
        Ok(Flow::Continue)
    });
    let objects = program.link(config).unwrap();
    assert_eq!(partitions.distinct().len(), 2);
    assert_eq!(log.lines(), ["apart main"]);
    assert_eq!(program.exit_status(&objects), Some(42));
}

#[test]
fn a_function_pass_meets_every_function() {
    let points = [
        ExtensionPoint::VectorizerStart,
        ExtensionPoint::ScalarOptimizerLate,
    ];
    for (phase, point) in PHASES.into_iter().zip(points) {
        let (mut config, log) = (Config::default(), Log::default());
        let seen = log.clone();
        config.hooks.extend_pipeline(move |extension, passes| {
            let seen = seen.clone();
            if extension.point == point {
                passes.add_pass(move |_, function| {
                    seen.push(function.unwrap().get_name().to_string_lossy());
                    false
                });
            }
        });
        Program::compile(phase).link(config).unwrap();
        assert!(
            log.distinct().ends_with(&["apart".into(), "main".into()]),
            "{:?}",
            log.lines()
        );
    }
}

#[test]
fn llvms_own_passes_are_added_by_name() {
    let program = Program::compile(Phase::FullLtoPostLink);
    let link = |text: &'static str| {
        let (mut config, log) = (Config::default(), Log::default());
        config.code.level = 0;
        config
            .hooks
            .extend_pipeline(move |_, passes| passes.add(text));
        let seen = log.clone();
        config.hooks.on_module(Stage::Opt, move |_, module| {
            seen.push(defined_in(module));
            Ok(Flow::Continue)
        });
        program.link(config).map(|_| log.lines())
    };
    assert_eq!(link("no-op-module").unwrap(), ["answer apart main"]);
    assert_eq!(link("cgscc(inline)").unwrap(), ["apart main"]);
    assert!(
        link("nonsense")
            .unwrap_err()
            .to_string()
            .contains("nonsense")
    );
}
