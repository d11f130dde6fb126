//! Linking one program in random ways, and comparing each with its build without LTO.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ingot_stress::differential::{Strictness, compare_outputs};

use crate::build::{Build, FORMS, Form};
use crate::template::pick;

/// Some of Csmith's programs never end.
const SECONDS_TO_QUALIFY: &str = "0.3";
const SECONDS_TO_RUN: &str = "30";

const EXACT: &str = "exact-pipeline";

/// One way to link.
#[derive(Debug)]
struct Way {
    linker: &'static str,
    forms: Vec<Form>,
    options: Vec<String>,
}

impl Way {
    fn random(rng: &mut Rng, build: &Build, plugin: &Path) -> Self {
        let mut forms = vec![pick(rng, &[Form::Full, Form::Full, Form::Thin]); build.files];
        if rng.u8(..4) == 0 {
            forms[1..].fill_with(|| pick(rng, &FORMS));
        }
        let choices: [&[&str]; 5] = [
            &["O0", "O1", "O2", "O2", "O2", "O2", "O3", "O3"],
            &[
                "",
                "split-size=1",
                "split-size=1",
                "split-size=20",
                "split-size=50",
                "split-size=150",
                "lto-partitions=3",
            ],
            &["", "", "verify"],
            &["", "jobs=1"],
            &["", "llvm-version=23"],
        ];
        let chosen = choices.map(|choices| pick(rng, choices));
        let chosen = chosen.iter().filter(|option| !option.is_empty());
        let mut options = vec!["-plugin".into(), plugin.display().to_string()];
        options.extend(chosen.map(|option| format!("-plugin-opt={option}")));
        options.extend(rng.bool().then(|| "--gc-sections".into()));
        let linker = match pick(rng, &["ld.gold", "ld.gold", "ld.bfd", "ld.mold"]) {
            // It keeps the size of the first common symbol that it sees, even without LTO.
            "ld.mold" if build.has_commons && forms.contains(&Form::Native) => "ld.bfd",
            linker => linker,
        };
        Self {
            linker,
            forms,
            options,
        }
    }
}

pub struct Comparison<'a> {
    build: &'a Build<'a>,
    /// What the program prints before and after its edit.
    expected: [Vec<u8>; 2],
    pub links: usize,
}

impl<'a> Comparison<'a> {
    /// `None` if the program takes too long even without LTO.
    pub fn new(build: &'a Build, may_not_end: bool) -> Result<Option<Self>> {
        let mut expected = [Vec::new(), Vec::new()];
        for edited in [false, true] {
            build.link("ld.gold", &[], &vec![Form::Native; build.files], edited)?;
            match build.execute(if may_not_end {
                SECONDS_TO_QUALIFY
            } else {
                SECONDS_TO_RUN
            }) {
                Err(_) if may_not_end => return Ok(None),
                printed => expected[usize::from(edited)] = printed?,
            }
        }
        Ok(Some(Self {
            build,
            expected,
            links: 0,
        }))
    }

    /// Links in one random way, and at times takes that through the states of a cache.
    pub fn try_one_way(&mut self, rng: &mut Rng, plugin: &Path, cache: &Path) -> Result<()> {
        let way = Way::random(rng, self.build, plugin);
        let (uncached, _) = self.check(&way, None, true)?;
        if rng.u8(..4) > 0 {
            return Ok(());
        }
        self.check(&way, Some(cache), false)?;
        for state in ["filled before an edit", "warm", "damaged"] {
            if state == "damaged" {
                damage(rng, cache)?;
            }
            let (cached, _) = self.check(&way, Some(cache), true)?;
            ensure!(
                cached == uncached,
                "a cache that is {state} changes the output of {way:?}"
            );
        }
        Ok(())
    }

    /// The differential test. A padded program is split by default, and any other on request.
    pub fn compare_with_exact_pipeline(
        &mut self,
        rng: &mut Rng,
        plugin: &Path,
        form: Form,
        is_padded: bool,
    ) -> Result<()> {
        let engine = pick(rng, &["llvm-version=22", "llvm-version=23"]);
        let mut link = |name: &str| {
            let options = [engine, "summary", name].into_iter();
            let options = options.chain((!is_padded).then_some("split-size=1"));
            let mut way = Way {
                linker: "ld.gold",
                forms: vec![form; self.build.files],
                options: vec!["-plugin".into(), plugin.display().to_string()],
            };
            way.options
                .extend(options.map(|option| format!("-plugin-opt={option}")));
            let (output, messages) = self.check(&way, None, false)?;
            let is_split = messages.contains("\nSplit: ") && !messages.contains("\nSplit: 0 ");
            ensure!(
                is_split || !is_padded || name == EXACT,
                "{way:?} did not split"
            );
            let path = self.build.get_path(&format!("{form:?}-{name}"));
            fs::write(&path, output)?;
            anyhow::Ok(path)
        };
        let expected = link(EXACT)?;
        for (option, strictness) in [
            ("O2", Strictness::Interface),
            ("no-pass-skipping", Strictness::Code),
        ] {
            let actual = link(option)?;
            compare_outputs(&actual, &expected, strictness)
                .with_context(|| format!("{}, {engine}", actual.display()))?;
        }
        Ok(())
    }

    fn check(
        &mut self,
        way: &Way,
        cache: Option<&Path>,
        edited: bool,
    ) -> Result<(Vec<u8>, String)> {
        let mut options = way.options.clone();
        options.extend(cache.map(|cache| format!("-plugin-opt=cache-dir={}", cache.display())));
        self.links += 1;
        let (output, messages) = self.build.link(way.linker, &options, &way.forms, edited)?;
        let describe = || format!("{way:?}, cache: {}, edited: {edited}", cache.is_some());
        ensure!(
            memchr::memmem::find(&output, b"Ingot ").is_some(),
            "Ingot did not link {}",
            describe()
        );
        let printed = self.build.execute(SECONDS_TO_RUN).with_context(describe)?;
        let expected = &self.expected[usize::from(edited)];
        let [printed, expected] = [&printed, expected].map(|text| String::from_utf8_lossy(text));
        let difference = printed
            .lines()
            .zip(expected.lines())
            .find(|(one, other)| one != other);
        ensure!(
            printed == expected,
            "(printed, expected) is {difference:?} for {}",
            describe()
        );
        Ok((output, messages))
    }
}

/// Cuts some entries short, and changes a byte in others.
fn damage(rng: &mut Rng, cache: &Path) -> Result<()> {
    // Its own generator, since the folder's contents must not steer the later choices.
    let mut rng = rng.fork();
    for entry in fs::read_dir(cache)? {
        let path = entry?.path();
        let mut bytes = fs::read(&path)?;
        if !bytes.is_empty() && rng.bool() {
            let at = rng.usize(..bytes.len());
            match rng.bool() {
                true => bytes.truncate(at),
                false => bytes[at] ^= 1,
            }
            fs::write(path, bytes)?;
        }
    }
    Ok(())
}
