use ingot_lto::config::{Flow, Phase, SaveTemps, Stage};
use ingot_lto::{Config, Error};

use crate::program::{Log, PHASES, Program, defined_in};

/// Logs the functions of one task's module at every stage.
pub fn watching(number: usize) -> (Config, Log) {
    let (mut config, log) = (Config::default(), Log::default());
    for stage in Stage::ALL {
        let log = log.clone();
        config.hooks.on_module(stage, move |task, module| {
            if task.number == number {
                log.push(format!("{}: {}", stage.name(), defined_in(module)));
            }
            Ok(Flow::Continue)
        });
    }
    (config, log)
}

#[test]
fn regular_lto_shows_the_merged_module_at_four_stages() {
    let (program, (config, log)) = (Program::compile(Phase::FullLtoPostLink), watching(0));
    assert_eq!(
        program.exit_status(&program.link(config).unwrap()),
        Some(42)
    );
    let expected = [
        "preopt: answer apart main",
        "internalize: answer apart main",
        "opt: apart main",
        "precodegen: apart main",
    ];
    assert_eq!(log.lines(), expected);
}

#[test]
fn thin_lto_shows_the_index_and_then_a_module_at_six_stages() {
    let (program, (mut config, log)) = (Program::compile(Phase::ThinLtoPostLink), watching(1));
    let index_log = log.clone();
    config.hooks.on_index(move |index| {
        let live = [b"answer".as_slice(), b"unused"].map(|name| index.is_live(name));
        index_log.push(format!(
            "index: {} modules, {live:?}",
            index.modules().len()
        ));
        Ok(Flow::Continue)
    });
    assert_eq!(
        program.exit_status(&program.link(config).unwrap()),
        Some(42)
    );
    let expected = [
        "index: 2 modules, [true, false]",
        "preopt: main",
        "promote: main",
        "internalize: main",
        "import: answer main",
        "opt: main",
        "precodegen: main",
    ];
    assert_eq!(log.lines(), expected);
}

#[test]
fn a_hook_can_change_the_program() {
    for phase in PHASES {
        let (program, mut config) = (Program::compile(phase), Config::default());
        config.hooks.on_module(Stage::PreOpt, |_, module| {
            if let Some(base) = module.get_global("base") {
                base.set_initializer(&module.get_context().i32_type().const_int(6, false));
            }
            Ok(Flow::Continue)
        });
        assert_eq!(program.exit_status(&program.link(config).unwrap()), Some(7));
    }
}

#[test]
fn a_hook_at_any_stage_stops_its_own_task_before_save_temps_sees_it() {
    let program = Program::compile(Phase::ThinLtoPostLink);
    for last in Stage::ALL {
        let mut config = Config::default();
        config.hooks.on_module(last, |task, _| {
            Ok(if task.number == 1 {
                Flow::Stop
            } else {
                Flow::Continue
            })
        });
        SaveTemps::all().install(&mut config, &program.path(last.name()), false);
        let tasks: Vec<_> = program
            .link(config)
            .unwrap()
            .iter()
            .map(|object| object.task)
            .collect();
        assert_eq!(tasks, [2]);
        for stage in Stage::ALL {
            let is_saved = |task| {
                program
                    .path(&format!(
                        "{}.{task}.{}.{}.bc",
                        last.name(),
                        stage as usize,
                        stage.name()
                    ))
                    .exists()
            };
            assert_eq!(
                [1, 2].map(is_saved),
                [(stage as usize) < last as usize, true],
                "{stage:?}, stopped at {last:?}"
            );
        }
    }
}

#[test]
fn the_index_hook_stops_all_of_thin_lto() {
    let (program, mut config) = (Program::compile(Phase::ThinLtoPostLink), Config::default());
    config.hooks.on_index(|_| Ok(Flow::Stop));
    SaveTemps::all().install(&mut config, &program.path("out"), false);
    assert_eq!(program.link(config).unwrap(), []);
    assert!(!program.path("out.index.bc").exists());
}

#[test]
fn a_hook_that_fails_or_panics_fails_only_its_link() {
    for phase in PHASES {
        let program = Program::compile(phase);
        let (mut failing, mut panicking) = (Config::default(), Config::default());
        failing
            .hooks
            .on_module(Stage::Opt, |_, _| Err(Error::Link("refused".into())));
        panicking
            .hooks
            .on_module(Stage::Opt, |_, _| panic!("refused"));
        for config in [failing, panicking] {
            assert!(
                program
                    .link(config)
                    .unwrap_err()
                    .to_string()
                    .contains("refused")
            );
        }
        assert_eq!(
            program.exit_status(&program.link(Config::default()).unwrap()),
            Some(42)
        );
    }
}

#[test]
fn the_cache_never_skips_a_hook() {
    let program = Program::compile(Phase::FullLtoPostLink);
    let (mut config, log) = watching(0);
    config.cache_dir = Some(program.path("cache"));
    assert_eq!(
        program.link(config.clone()).unwrap(),
        program.link(config).unwrap()
    );
    assert_eq!(log.lines().len(), 8);
}
