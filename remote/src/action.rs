//! Turns a job into an action: a command and a Merkle tree of inputs, all addressed by digest.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use anyhow::{Context, Result, bail, ensure};
use bazel_remote_apis::google::protobuf;

use crate::blob::Blob;
use crate::identity;
use crate::index::Index;
use crate::layout::Layout;
use crate::manifest::{Common, Job};
use crate::options::Options;
use crate::reapi::{self, Digest, Directory, DirectoryNode, FileNode, Platform};
use ingot_bitcode::bitstream::BITCODE_MAGIC;

/// A job in the server's terms.
pub struct Action<'link> {
    pub job: &'link Job,
    pub layout: Layout,
    pub digest: Digest,
    /// Everything that the server needs to run it.
    pub blobs: Vec<Blob>,
}

impl Action<'_> {
    /// What messages call the job.
    pub fn name(&self) -> &str {
        &self.job.inputs[0]
    }
}

/// Makes the actions of one link, hashing each file once however many jobs import from it.
pub struct ActionBuilder<'link> {
    common: &'link Common,
    compiler: String,
    identity: String,
    platform: Platform,
    timeout: Option<protobuf::Duration>,
    inputs: HashMap<&'link str, Input>,
}

struct Input {
    blob: Blob,
    is_bitcode: bool,
    is_executable: bool,
}

impl<'link> ActionBuilder<'link> {
    pub async fn new(common: &'link Common, options: &Options) -> Result<Self> {
        let given = &common.args[0];
        let advice = || {
            format!(
                "cannot identify the compiler {given} (if only the workers have it, pass --compiler-id)"
            )
        };
        // A worker has neither our PATH nor our working directory.
        let compiler = if given.starts_with('/') {
            given.into()
        } else {
            which::which(given).with_context(|| {
                format!("cannot find the compiler {given}: give its absolute path")
            })?
        };
        let identity = match &options.compiler_id {
            Some(identity) => identity.clone(),
            None => identity::of_compiler(&compiler)
                .await
                .with_context(advice)?,
        };
        let mut properties = options.platform.clone();
        properties.sort_by(|a, b| (&a.name, &a.value).cmp(&(&b.name, &b.value)));
        properties.dedup();
        Ok(Self {
            common,
            compiler: compiler
                .to_str()
                .context("the compiler's path must be UTF-8")?
                .into(),
            identity,
            platform: Platform { properties },
            timeout: (options.action_timeout > 0).then(|| protobuf::Duration {
                seconds: options.action_timeout.into(),
                nanos: 0,
            }),
            inputs: HashMap::new(),
        })
    }

    pub fn build(&mut self, job: &'link Job) -> Result<Action<'link>> {
        let paths = || job.inputs.iter().chain(&self.common.inputs);
        for path in paths() {
            if !self.inputs.contains_key(path.as_str()) {
                self.inputs.insert(path, Input::read(path)?);
            }
        }
        let input = |path: &String| &self.inputs[path.as_str()];
        let index = match job.inputs.get(1).map(input) {
            Some(second) if second.is_bitcode => {
                read_index(&second.blob).with_context(|| format!("index {}", job.inputs[1]))?
            }
            _ => None,
        };
        // A second input that is not an index may still name the others.
        let all_bitcode = job.inputs.iter().all(|path| input(path).is_bitcode)
            && (index.is_some() || job.inputs.len() == 1);
        let layout = Layout::new(self.common, job, index.as_ref(), all_bitcode)?;

        let mut blobs = Vec::new();
        let mut tree = Tree::default();
        tree.directory(layout.working_directory.iter().map(String::as_str));
        for path in paths() {
            let blob = match &index {
                Some(index) if *path == job.inputs[1] => {
                    Blob::from_bytes(index.renamed(|module| layout.name(module)))
                }
                _ => input(path).blob.clone(),
            };
            tree.add(&layout.place(path), &blob.digest, input(path).is_executable)
                .with_context(|| format!("cannot place {path} among the job's inputs"))?;
            blobs.push(blob);
        }
        let root = tree.encode(&mut blobs);

        let command = Blob::from_message(&self.command(job, &layout));
        let action = Blob::from_message(&reapi::Action {
            command_digest: Some(command.digest.clone()),
            input_root_digest: Some(root),
            timeout: self.timeout,
            salt: self.identity.clone().into(),
            platform: Some(self.platform.clone()),
            ..Default::default()
        });
        let digest = action.digest.clone();
        blobs.extend([command, action]);
        Ok(Action {
            job,
            layout,
            digest,
            blobs,
        })
    }

    #[expect(
        deprecated,
        reason = "servers before API 2.2 read the platform from the command"
    )]
    fn command(&self, job: &Job, layout: &Layout) -> reapi::Command {
        let mut output_paths =
            Vec::from_iter(job.outputs.iter().map(|path| layout.output_path(path)));
        output_paths.sort();
        output_paths.dedup();
        reapi::Command {
            arguments: [std::slice::from_ref(&self.compiler), &layout.arguments].concat(),
            output_paths,
            working_directory: layout.working_directory.join("/"),
            platform: Some(self.platform.clone()),
            ..Default::default()
        }
    }
}

fn read_index(blob: &Blob) -> Result<Option<Index>> {
    let bytes = blob.contents()?;
    let parse = || {
        Index::parse(&bytes).context(
            "its module names are damaged. LLVM 22 does this to names that are not ASCII: rename such inputs of the link",
        )
    };
    Index::is_index(&bytes).then(parse).transpose()
}

impl Input {
    fn read(path: &str) -> Result<Self> {
        let context = || format!("cannot read {path}");
        let metadata = std::fs::metadata(path).with_context(context)?;
        ensure!(metadata.is_file(), "{path} is not a regular file");
        let mut magic = Vec::new();
        File::open(path)
            .and_then(|file| {
                file.take(BITCODE_MAGIC.len() as u64)
                    .read_to_end(&mut magic)
            })
            .with_context(context)?;
        let is_bitcode = magic == BITCODE_MAGIC;
        Ok(Self {
            blob: Blob::from_file(path)?,
            is_bitcode,
            is_executable: !is_bitcode && metadata.permissions().mode() & 0o100 != 0,
        })
    }
}

/// The maps give the order by name that the API demands.
#[derive(Default)]
struct Tree<'a> {
    files: BTreeMap<&'a str, FileNode>,
    directories: BTreeMap<&'a str, Tree<'a>>,
}

impl<'a> Tree<'a> {
    fn directory(&mut self, names: impl Iterator<Item = &'a str>) -> &mut Self {
        names.fold(self, |tree, name| tree.directories.entry(name).or_default())
    }

    fn add(&mut self, place: &[&'a str], digest: &Digest, is_executable: bool) -> Result<()> {
        let [parents @ .., name] = place else {
            bail!("it has no name");
        };
        let node = FileNode {
            name: (*name).into(),
            digest: Some(digest.clone()),
            is_executable,
            node_properties: None,
        };
        let files = &mut self.directory(parents.iter().copied()).files;
        let present = files.entry(name).or_insert_with(|| node.clone());
        ensure!(
            *present == node,
            "another file is called {name}: rename one"
        );
        Ok(())
    }

    fn encode(self, blobs: &mut Vec<Blob>) -> Digest {
        let directories = self
            .directories
            .into_iter()
            .map(|(name, tree)| DirectoryNode {
                name: name.into(),
                digest: Some(tree.encode(blobs)),
            });
        let blob = Blob::from_message(&Directory {
            files: self.files.into_values().collect(),
            directories: directories.collect(),
            ..Default::default()
        });
        let digest = blob.digest.clone();
        blobs.push(blob);
        digest
    }
}
