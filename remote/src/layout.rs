//! Decides what a job's files are called on the worker.
//!
//! A linker's names hold its process id, so they would never hit the action cache, and may be
//! absolute, which the API cannot express. A file can be renamed only where every mention of it is
//! known: as a whole argument, after an argument's `=`, or in the ThinLTO index. A job made of
//! bitcode alone with one output is *transparent*, and all its files get standard names. In any
//! other job one file may name another, or an output's name may end up inside the object, so only
//! the files that cannot stay are renamed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use crate::index::Index;
use crate::manifest::{Common, Job};

const PREFIX: &str = "ingot-job-";

/// A job as the worker sees it.
pub struct Layout {
    /// The command, without the compiler.
    pub arguments: Vec<String>,
    /// Deep enough in the input tree for every leading `..` to stay inside it.
    pub working_directory: Vec<String>,
    renamed: BTreeMap<String, String>,
}

impl Layout {
    pub fn new(
        common: &Common,
        job: &Job,
        index: Option<&Index>,
        all_bitcode: bool,
    ) -> Result<Self> {
        let modules: BTreeSet<&str> = index.into_iter().flat_map(Index::modules).collect();
        let job_files = || job.inputs.iter().chain(&job.outputs).map(String::as_str);
        let all_files = || job_files().chain(common.inputs.iter().map(String::as_str));
        let named_by = |arguments: &[String], path: &str| {
            modules.contains(path) || arguments.iter().any(|word| before(word, path).is_some())
        };

        let mentions_are_plain = job.args.iter().all(|word| {
            all_files().any(|path| before(word, path).is_some())
                || !job_files().any(|path| word.contains(path))
        });
        let transparent = all_bitcode
            && job.outputs.len() == 1
            && mentions_are_plain
            && modules.is_subset(&job_files().collect())
            && job_files().all(|path| named_by(&job.args, path));

        let mut moving = BTreeSet::new();
        if transparent {
            moving.extend(job_files());
        }
        for path in all_files().filter(|path| climb(path).is_none()) {
            let movable = (named_by(&job.args, path) || named_by(&common.args, path))
                && !job.outputs[1..].iter().any(|output| output == path);
            ensure!(
                movable,
                "{path} cannot be renamed for the worker: give the linker a relative path with `..` only at its start"
            );
            moving.insert(path);
        }
        let staying = all_files().filter(|path| !moving.contains(path));
        let depth = staying.filter_map(climb).max().unwrap_or(0);

        let mut renamed = BTreeMap::new();
        let roles = [
            (Some(&job.outputs[0]), "output"),
            (index.and(job.inputs.get(1)), "index"),
        ];
        for (path, role) in roles {
            if let Some(path) = path.filter(|path| moving.remove(path.as_str())) {
                renamed.insert(path.clone(), standard_name(role, path));
            }
        }
        // LLVM imports from modules in the order of their names, which the object may reflect.
        for (rank, path) in moving.into_iter().enumerate() {
            renamed.insert(path.to_owned(), standard_name(&format!("{rank:06}"), path));
        }

        let mut layout = Self {
            arguments: Vec::new(),
            working_directory: vec![format!("{PREFIX}directory"); depth],
            renamed,
        };
        let shared = common.args[1..].iter();
        let shared =
            shared.map(|word| layout.argument(word, common.inputs.iter().map(String::as_str)));
        let own = job
            .args
            .iter()
            .map(|word| layout.argument(word, all_files()));
        layout.arguments = shared.chain(own).collect();
        Ok(layout)
    }

    fn argument<'a>(&self, word: &str, files: impl Iterator<Item = &'a str>) -> String {
        files
            .filter_map(|path| Some((before(word, path)?, path)))
            .min_by_key(|(option, _)| option.len())
            .map_or_else(
                || word.to_owned(),
                |(option, path)| format!("{option}{}", self.name(path)),
            )
    }

    /// The worker's name for a local file.
    pub fn name<'a>(&'a self, path: &'a str) -> &'a str {
        self.renamed.get(path).map_or(path, String::as_str)
    }

    /// The same name in the API's form for outputs, without `.` or doubled slashes.
    pub fn output_path(&self, path: &str) -> String {
        Vec::from_iter(components(self.name(path))).join("/")
    }

    /// Where a local file lies, from the root of the input tree.
    pub fn place<'a>(&'a self, path: &'a str) -> Vec<&'a str> {
        let mut place: Vec<&str> = self.working_directory.iter().map(String::as_str).collect();
        for component in components(self.name(path)) {
            match component {
                ".." => drop(place.pop()),
                name => place.push(name),
            }
        }
        place
    }

    /// Puts the user's file names back into the compiler's messages.
    pub fn restore_names(&self, text: &str) -> String {
        let restore =
            |text: String, (local, remote): (&String, &String)| text.replace(remote, local);
        self.renamed.iter().fold(text.to_owned(), restore)
    }
}

/// What precedes `path` in an argument that is `PATH` or `OPTION=PATH`.
fn before<'a>(word: &'a str, path: &str) -> Option<&'a str> {
    word.strip_suffix(path)
        .filter(|option| option.is_empty() || option.ends_with('='))
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/')
        .filter(|component| !matches!(*component, "" | "."))
}

/// How many directories a path goes up, or `None` if an input tree cannot hold it. A `..` after a
/// name may follow a symbolic link.
fn climb(path: &str) -> Option<usize> {
    let depth = components(path)
        .take_while(|&component| component == "..")
        .count();
    let descends = components(path)
        .skip(depth)
        .all(|component| component != "..");
    (descends && !path.starts_with('/')).then_some(depth)
}

/// Keeps the extension, by which a compiler driver tells what a file is.
fn standard_name(role: &str, path: &str) -> String {
    match path.rsplit_once('.') {
        Some((_, extension)) if extension.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            format!("{PREFIX}{role}.{extension}")
        }
        _ => format!("{PREFIX}{role}"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::index::tests::{SAMPLE, SAMPLE_MODULES};

    fn words(words: &[&str]) -> Vec<String> {
        words.iter().map(|&word| word.into()).collect()
    }

    fn job(args: &[&str], inputs: &[&str], outputs: &[&str]) -> Job {
        Job {
            args: words(args),
            inputs: words(inputs),
            outputs: words(outputs),
        }
    }

    fn common() -> Common {
        Common {
            args: words(&["cc", "backend", "--profile=/p/a.prof"]),
            inputs: words(&["/p/a.prof"]),
        }
    }

    #[test]
    fn a_thin_job_gets_standard_names_in_the_same_order() {
        let [f, main, g] = SAMPLE_MODULES;
        let job = job(
            &[main, "-index=m.7.bc", "-o", "m.7.o"],
            &[main, "m.7.bc", g, f],
            &["m.7.o"],
        );
        let index = Index::parse(SAMPLE);
        let layout = Layout::new(&common(), &job, index.as_ref(), true).unwrap();
        assert_eq!(
            layout.arguments.join(" "),
            "backend --profile=ingot-job-000001.prof ingot-job-000002.o \
             -index=ingot-job-index.bc -o ingot-job-output.o"
        );
        assert!(SAMPLE_MODULES.map(|path| layout.name(path)).is_sorted());
        assert_eq!(layout.restore_names("in ingot-job-000000.o:"), "in ../f.o:");
    }

    #[test]
    fn names_stay_when_a_mention_could_be_missed() {
        for (job, all_bitcode) in [
            (job(&["a.bc", "a.o"], &["a.bc"], &["a.o"]), false),
            (job(&["a.bc", "a.o"], &["a.bc"], &["a.o", "a.dwo"]), true),
            (job(&["a.bc", "a.o"], &["a.bc", "b.bc"], &["a.o"]), true),
            (job(&["a.bc", "-oa.o"], &["a.bc"], &["a.o"]), true),
            (job(&["a.bc", "a.o", "-x,a.bc"], &["a.bc"], &["a.o"]), true),
        ] {
            let layout = Layout::new(&common(), &job, None, all_bitcode).unwrap();
            assert_eq!(layout.arguments[2..], job.args);
            assert_eq!(layout.name("a.bc"), "a.bc");
        }
    }

    #[test]
    fn an_absolute_file_that_nothing_names_is_refused() {
        let job = job(&["a.bc", "a.o"], &["a.bc", "/data"], &["a.o"]);
        let error = Layout::new(&common(), &job, None, false).err().unwrap();
        assert!(error.to_string().starts_with("/data cannot be renamed"));
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn local_names_do_not_reach_a_transparent_job(stem in "(/|\\.\\./|x/|\\./){0,4}[a-z é\"=]{1,9}[0-9]{0,6}") {
            let (input, output) = (format!("{stem}.bc"), format!("{stem}.o"));
            let job = job(&[&input, &format!("--out={output}")], &[&input], &[&output]);
            let common = Common { args: words(&["cc"]), inputs: Vec::new() };
            let layout = Layout::new(&common, &job, None, true).unwrap();
            prop_assert_eq!(layout.arguments, ["ingot-job-000000.bc", "--out=ingot-job-output.o"]);
            prop_assert!(layout.working_directory.is_empty());
        }

        #[test]
        fn every_file_lies_inside_the_tree(path in "(/|\\.\\./|x/|\\./){0,6}f") {
            let job = job(&[&path, "o"], &[&path], &["o"]);
            let layout = Layout::new(&common(), &job, None, false).unwrap();
            prop_assert!(climb(layout.name(&path)).unwrap() <= layout.working_directory.len());
            prop_assert!(layout.place(&path).iter().all(|name| !["", ".", ".."].contains(name)));
        }
    }
}
