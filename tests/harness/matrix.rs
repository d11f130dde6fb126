//! The `# matrix:` directive, which chooses the ways in which a case is run.

use anyhow::{Result, ensure};

/// LTO mode, linker and splitting. The first value of an axis is its default.
const AXES: [&[&str]; 3] = [
    &["full", "thin"],
    &["gold", "bfd", "mold"],
    &["default", "split"],
];

/// Repeats the unsplit variants of GNU ld and mold with the newest release of that linker.
const LATEST: &str = "latest";

/// One way to run a case.
#[derive(Clone, Copy)]
pub struct Variant {
    pub mode: &'static str,
    pub linker: &'static str,
    pub splitting: &'static str,
    pub has_latest_linker: bool,
    /// Whether its links are compared with `exact-pipeline`. That is done under one linker.
    is_differential: bool,
    /// Whether the short matrix has it, on the first engine.
    is_sampled: bool,
}

impl Variant {
    /// Every combination of the values that the directive names; `all` names them all.
    pub fn all_in(directive: &str) -> Result<Vec<Self>> {
        let words: Vec<_> = directive.split_whitespace().collect();
        for word in &words {
            ensure!(
                ["all", LATEST].contains(word) || AXES.concat().contains(word),
                "unknown matrix value `{word}`; use `all`, `{LATEST}` or any of {AXES:?}"
            );
        }
        let [modes, linkers, splittings] = AXES.map(|axis| {
            let mut values = axis.to_vec();
            values.retain(|value| words.contains(value) || words.contains(&"all"));
            if values.is_empty() {
                values.push(axis[0]);
            }
            values
        });
        let mut variants = Vec::new();
        for &mode in &modes {
            // In the short matrix, the later linkers take the modes in rotation.
            let is_mode_of = |index: usize| mode == modes[index % modes.len()];
            for (index, &linker) in linkers.iter().enumerate() {
                variants.extend(splittings.iter().map(|&splitting| Self {
                    mode,
                    linker,
                    splitting,
                    has_latest_linker: false,
                    is_differential: linker == linkers[0] && splittings.ends_with(&[splitting]),
                    is_sampled: index == 0
                        || (is_mode_of(index) && splittings.ends_with(&[splitting])),
                }));
                if words.contains(&LATEST) && linker != "gold" {
                    variants.push(Self {
                        mode,
                        linker,
                        splitting: "default",
                        has_latest_linker: true,
                        is_differential: false,
                        is_sampled: is_mode_of(index + 1),
                    });
                }
            }
        }
        Ok(variants)
    }

    /// Whether it runs without `INGOT_TEST_MATRIX=all`. A linker's quirks do not depend on the
    /// engine, so later engines run under one linker.
    pub fn is_in_short_matrix(&self, is_first_engine: bool) -> bool {
        self.is_differential || (is_first_engine && self.is_sampled)
    }

    pub fn name(&self) -> String {
        let suffix = if self.has_latest_linker {
            LATEST
        } else {
            self.splitting
        };
        format!("{}-{}-{suffix}", self.mode, self.linker)
    }

    /// The variables through which a case follows the variant.
    pub fn environment(&self) -> [(&'static str, String); 7] {
        let lto = match self.mode {
            "thin" => "-flto=thin",
            _ => "-flto",
        };
        let mut flags = format!("-O2 {lto} -fuse-ld=ingot-{}", self.linker);
        if self.splitting == "split" {
            flags += " -Wl,-plugin-opt=split-size=1";
        }
        [
            ("MODE", self.mode.into()),
            ("LINKER", self.linker.into()),
            ("SPLITTING", self.splitting.into()),
            (
                "DIFFERENTIAL",
                if self.is_differential { "1" } else { "" }.into(),
            ),
            ("LTO", lto.into()),
            ("LINK", format!("checked-link clang {flags}")),
            ("LINKXX", format!("checked-link clang++ {flags}")),
        ]
    }
}
