//! The values of `-r=FILE,SYMBOL,FLAGS`.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, bail};
use bstr::{BStr, ByteSlice};
use ingot_lto::{Input, Resolution};

/// The resolutions that no symbol has taken yet, by file and name. A name may occur twice.
pub struct Resolutions<'a>(BTreeMap<&'a [u8], BTreeMap<&'a [u8], VecDeque<Resolution>>>);

impl<'a> Resolutions<'a> {
    pub fn parse(values: &'a [OsString], inputs: &[OsString]) -> Result<Self> {
        let inputs: HashSet<_> = inputs.iter().map(|input| input.as_bytes()).collect();
        let mut files = BTreeMap::<_, BTreeMap<_, VecDeque<_>>>::new();
        for value in values {
            let (text, invalid) = (value.as_bytes(), || {
                format!("invalid resolution '{}'", value.display())
            });
            // Both a file's name and a symbol's may hold commas.
            let comma = text
                .rfind_iter(",")
                .find(|&at| inputs.contains(&text[..at]))
                .context("write FILE,SYMBOL,FLAGS, with FILE spelt as among the inputs")
                .with_context(invalid)?;
            let rest = &text[comma + 1..];
            let (symbol, letters) = rest.rsplit_once_str(",").unwrap_or((rest, b""));
            let symbols = files.entry(&text[..comma]).or_default();
            let queue = symbols.entry(symbol).or_default();
            queue.push_back(decode(letters).with_context(invalid)?);
        }
        Ok(Self(files))
    }

    pub fn take(&mut self, input: &Input) -> Result<Vec<Resolution>> {
        let mut symbols = self.0.get_mut(input.name().as_bytes());
        let mut take = |name: &[u8]| symbols.as_mut()?.get_mut(name)?.pop_front();
        let names = input.symbols().iter().map(|symbol| symbol.name());
        names
            .map(|name| {
                // A local that both halves of a split unit use has a hash after its name.
                let resolution = take(name).or_else(|| take(name.rsplit_once_str(".")?.0));
                resolution.with_context(|| {
                    let (file, name) = (input.name().display(), BStr::new(name));
                    format!("missing symbol resolution for {file},{name}; add one with -r")
                })
            })
            .collect()
    }

    pub fn finish(self) -> Result<()> {
        for (file, symbols) in self.0 {
            if let Some((name, _)) = symbols.iter().find(|(_, queue)| !queue.is_empty()) {
                let (file, name) = (BStr::new(file), BStr::new(name));
                bail!("unused symbol resolution for {file},{name}; remove it");
            }
        }
        Ok(())
    }
}

fn decode(letters: &[u8]) -> Result<Resolution> {
    let mut resolution = Resolution::default();
    for letter in letters.chars() {
        match letter {
            'p' => resolution.prevailing = true,
            'l' => resolution.final_definition = true,
            'x' => resolution.visible_to_regular = true,
            'r' => resolution.linker_redefined = true,
            _ => bail!("invalid character {letter}; use p, l, x and r"),
        }
    }
    Ok(resolution)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

        #[test]
        fn names_may_hold_anything(file in "[a,. é]{1,6}", symbol in "[ap,. é]{0,6}", flags in "[plxr]{0,5}") {
            let values = [format!("{file},{symbol},{flags}").into()];
            let parsed = Resolutions::parse(&values, &[file.clone().into()]).unwrap();
            let found = parsed.0[file.as_bytes()][symbol.as_bytes()][0];
            let found = [found.prevailing, found.final_definition, found.visible_to_regular, found.linker_redefined];
            prop_assert_eq!(found, ['p', 'l', 'x', 'r'].map(|letter| flags.contains(letter)));
            prop_assert!(parsed.finish().is_err());
        }

        #[test]
        fn any_value_is_taken_or_quoted_in_the_error(bytes in prop::collection::vec(prop::sample::select(&b"aa,,pq\xff\0"[..]), 0..10)) {
            let values = [std::ffi::OsStr::from_bytes(&bytes).to_owned()];
            match Resolutions::parse(&values, &["a".into()]) {
                Ok(parsed) => prop_assert!(bytes.starts_with(b"a,") && parsed.0[&b"a"[..]].len() == 1),
                Err(error) => prop_assert!(error.to_string().contains(&*values[0].to_string_lossy())),
            }
        }
    }
}
