//! Making a linker script's file patterns apply to the objects that LTO generates.
//!
//! Inputs that match the same patterns form a *group*, and the engine never mixes code from
//! different groups. Each object gets a name that matches what its inputs match, as
//! `/tmp/ingot-XXXXXX/src/driver.o` matches `*driver.o`.
//!
//! No temporary name matches a pattern such as `src/*.o` or `*libhal.a:*`. Such a pattern gets a
//! *tag*, which goes into the object's path, and the linker is restarted on a copy of the script in
//! which a pattern for the tag stands beside the original.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use ingot_lto::config::CodeOptions;
use ingot_lto::{Result, os};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::Claimed;
use super::command_line::{CommandLine, Layout};
use super::file_patterns::{FileName, Pattern};
use super::host::Host;
use super::objects;
use super::restart::{Restart, share_with_restart};

/// What LLVM's tools call the object of a merged module.
const MERGED_NAME: &str = "ld-temp.o";
const MAX_COMPONENT_LENGTH: usize = 255;

/// Indexes into [`Placement::patterns`].
type Matches = BTreeSet<usize>;

struct PlacedInput {
    group: usize,
    /// The path of its object within the temporary directory.
    object_name: PathBuf,
}

pub struct Placement<'a> {
    host: &'a Host,
    line: &'a CommandLine,
    patterns: Vec<Pattern<'a>>,
    groups: Vec<Matches>,
    inputs: Vec<PlacedInput>,
    tagged: Matches,
}

impl<'a> Placement<'a> {
    /// `files` are the linked files, in the order in which they are added to the link.
    pub fn new<'f>(
        host: &'a Host,
        line: &'a CommandLine,
        files: impl Iterator<Item = &'f Claimed>,
    ) -> Self {
        let patterns: BTreeSet<_> = line.layouts.iter().flat_map(list_patterns).collect();
        let patterns = patterns
            .into_iter()
            .filter(|pattern| pattern.text != b"*" && !pattern.is_for_tag());
        let mut placement = Self {
            host,
            line,
            patterns: patterns.collect(),
            groups: Vec::new(),
            inputs: Vec::new(),
            tagged: Matches::new(),
        };
        let mut groups = FxHashMap::default();
        for file in files {
            let name = file.get_name(line);
            let matches = placement.match_input(name);
            let object_name = placement.choose_name(name, &matches);
            let group = *groups.entry(matches).or_insert_with_key(|matches| {
                placement.groups.push(matches.clone());
                placement.groups.len() - 1
            });
            placement.inputs.push(PlacedInput { group, object_name });
        }
        placement
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// A description such as `*driver.o(.text)` is for an object with one `.text` section, and would
    /// miss the `.text.NAME` sections that LTO generates by default.
    pub fn adapt_section_options(&self, code: &mut CodeOptions) {
        let matched: FxHashSet<_> = self
            .groups
            .iter()
            .flatten()
            .map(|&index| self.patterns[index])
            .collect();
        for layout in &self.line.layouts {
            for description in &layout.script.descriptions {
                let pattern = Pattern {
                    text: &description.file.text,
                    is_exclusion: false,
                };
                let needs_whole = |section: &str| {
                    matched.contains(&pattern)
                        && description.selects_only_whole(section, &layout.script.text)
                };
                code.function_sections &= !needs_whole(".text");
                code.data_sections &= ![".data", ".rodata", ".bss"].into_iter().any(needs_whole);
            }
        }
    }

    pub fn get_group(&self, input_index: usize) -> usize {
        self.inputs[input_index].group
    }

    /// The path, within the temporary directory, of an object that was compiled from these inputs.
    pub fn get_object_name(&self, input_indexes: &[usize]) -> &Path {
        let merged_name = Path::new(MERGED_NAME);
        match *input_indexes {
            [] => merged_name,
            [first, _, ..]
                if self.match_object(merged_name) == self.groups[self.get_group(first)] =>
            {
                merged_name
            }
            [first, ..] => &self.inputs[first].object_name,
        }
    }

    fn find_matches(&self, name: FileName) -> Matches {
        let style = self.host.quirks.member_patterns;
        (0..self.patterns.len())
            .filter(|&index| self.patterns[index].matches(name, style))
            .collect()
    }

    /// `NAME.bc` has no native counterpart, so it also stands for an object.
    fn match_input(&self, name: FileName) -> Matches {
        let mut matches = self.find_matches(name);
        if name
            .file
            .extension()
            .is_some_and(|extension| extension == "bc")
        {
            matches.extend(self.find_matches(FileName {
                file: &name.file.with_extension("o"),
                ..name
            }));
        }
        matches
    }

    fn match_object(&self, object_name: &Path) -> Matches {
        if !self.has_patterns() {
            return Matches::new();
        }
        self.find_matches(FileName {
            archive: None,
            file: &objects::predict_path(object_name),
        })
    }

    /// A name that matches exactly `expected`, through tags if necessary.
    fn choose_name(&mut self, name: FileName, expected: &Matches) -> PathBuf {
        let mut best = None;
        for candidate in list_candidates(name) {
            let actual = self.match_object(&candidate);
            if actual == *expected {
                return candidate;
            } else if best.is_none() && actual.is_subset(expected) {
                best = Some((candidate, actual));
            }
        }
        let (candidate, actual) = best.unwrap_or_else(|| {
            self.host.warn(&format!(
                "a file pattern of the linker script matches {} but not {}; set TMPDIR to another directory",
                objects::predict_path(MERGED_NAME.as_ref()).display(),
                name.file.display()
            ));
            (MERGED_NAME.into(), self.match_object(MERGED_NAME.as_ref()))
        });
        self.tagged.extend(expected.difference(&actual));
        let tags = expected
            .difference(&actual)
            .map(|&index| self.patterns[index].get_tag());
        tags.collect::<PathBuf>().join(candidate)
    }

    /// Returns only if the scripts have a pattern for each tag.
    pub fn restart_if_needed(&self) -> Result<()> {
        let tagged: FxHashSet<_> = self
            .tagged
            .iter()
            .map(|&index| self.patterns[index])
            .collect();
        let mut restart = None;
        for layout in &self.line.layouts {
            let present: FxHashSet<_> = list_patterns(layout).map(|pattern| pattern.text).collect();
            let is_missing = |pattern: &Pattern| {
                tagged.contains(pattern) && !present.contains(pattern.get_tag_pattern().as_bytes())
            };
            let Some(missing) = list_patterns(layout).find(is_missing) else {
                continue;
            };
            let Some((index, offset)) = layout.name_location else {
                self.host.warn(&format!(
                    "{}: the file pattern '{}' does not apply to bitcode; pass the script with -T",
                    layout.path.display(),
                    missing.text.as_bstr()
                ));
                continue;
            };
            let arguments = &mut restart
                .get_or_insert_with(|| Restart::new(self.line))
                .arguments;
            let copy = share_with_restart(&add_tag_patterns(layout, is_missing))?;
            arguments[index] = os::with_suffix(
                OsStr::from_bytes(&arguments[index].as_bytes()[..offset]).as_ref(),
                copy,
            )
            .into();
            // The copy is in another directory than the files that the script names.
            if !layout.script.files.is_empty() {
                arguments.extend(["-L".into(), layout.path.with_file_name(".").into()]);
            }
        }
        restart.map_or(Ok(()), |restart| {
            Err(restart.run("start each file pattern of the linker script with `*`"))
        })
    }
}

fn list_patterns(layout: &Layout) -> impl Iterator<Item = Pattern<'_>> {
    let descriptions = layout.script.descriptions.iter();
    descriptions.flat_map(|description| Pattern::list_in(description).map(|(pattern, _)| pattern))
}

/// Names for the object of the input `name`, from the most informative to the least.
fn list_candidates(name: FileName) -> impl Iterator<Item = PathBuf> {
    let make_relative = |path: &Path| -> PathBuf {
        path.components()
            .filter(|component| matches!(component, Component::Normal(_)))
            .collect()
    };
    let file = make_relative(name.file);
    let qualified = make_relative(name.archive.unwrap_or("".as_ref())).join(&file);
    let with_extension = match qualified
        .extension()
        .is_some_and(|extension| extension == "o")
    {
        true => qualified.clone(),
        false => qualified.with_added_extension("o"),
    };
    // The last two are for a pattern such as `*/driver.o`, or `*.o`, that the input does not match.
    let prefixed = os::with_suffix("lto-".as_ref(), file.file_name().unwrap_or_default());
    let candidates = [
        with_extension,
        qualified,
        file,
        prefixed,
        MERGED_NAME.into(),
        "ld-temp".into(),
    ];
    candidates.into_iter().filter(|candidate| {
        candidate.file_name().is_some()
            && candidate
                .iter()
                .all(|component| component.len() <= MAX_COMPONENT_LENGTH)
    })
}

/// The script's text, with a pattern for the tag beside each pattern that `is_tagged` accepts.
fn add_tag_patterns(layout: &Layout, is_tagged: impl Fn(&Pattern) -> bool) -> Vec<u8> {
    let text = &layout.script.text;
    let (mut output, mut copied_length) = (Vec::new(), 0);
    for description in &layout.script.descriptions {
        let mut patterns: Vec<_> = Pattern::list_in(description)
            .filter(|(pattern, _)| is_tagged(pattern))
            .collect();
        patterns.sort_by_key(|(_, range)| range.start);
        output.extend(&text[copied_length..description.range.start]);
        copied_length = description.range.end;
        // An exclusion list takes several patterns, but a description has one, and so is repeated.
        let has_copy = patterns.iter().any(|(pattern, _)| !pattern.is_exclusion);
        for is_copy in [false].into_iter().chain(has_copy.then_some(true)) {
            let mut offset = description.range.start;
            for (pattern, range) in patterns
                .iter()
                .filter(|(pattern, _)| pattern.is_exclusion || is_copy)
            {
                output.extend(
                    &text[offset..if pattern.is_exclusion {
                        range.end
                    } else {
                        range.start
                    }],
                );
                output.extend(format!(" {}", pattern.get_tag_pattern()).bytes());
                offset = range.end;
            }
            output.extend(&text[offset..description.range.end]);
            output.push(b' ');
        }
    }
    output.extend(&text[copied_length..]);
    output
}
