//! `ingot setup`: everything in an installation but the programs. Every way to install runs this.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap_complete::Shell;
use ingot_cli::installation::{Installation, PLUGIN, WRAPPER};
use ingot_cli::linker::Flavor;
use ingot_engines::{Engine, LIBRARY_FILE, LLVM_VERSIONS};

use crate::payload::Payload;
use crate::{completions, manual};

const HEADER: &[u8] = include_bytes!("../../../../c-headers/ingot-lto.h");
const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "share/bash-completion/completions/ingot"),
    (Shell::Fish, "share/fish/vendor_completions.d/ingot.fish"),
    (Shell::Zsh, "share/zsh/site-functions/_ingot"),
];

/// Finish an installation made by `cargo install`
///
/// Puts ld.ingot beside this program, the plugin in ../lib/ingot, its C header in ../include,
/// and the manual page and shell completions in ../share. Run it again after an upgrade.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// Install this build of the plugin, with the engines beside it
    #[arg(long, value_name = "FILE")]
    plugin: Option<PathBuf>,
    /// Remove what setup installed
    #[arg(long, conflicts_with = "plugin")]
    remove: bool,
}

enum Content {
    Bytes(Vec<u8>),
    CopyOf(PathBuf),
    LinkTo(PathBuf),
    Absent,
}

type Files = Vec<(PathBuf, Content)>;

pub fn run(args: Args) -> Result<()> {
    let installation = Installation::current()?;
    let prefix = installation.prefix().display();
    if args.remove {
        let empty = Payload {
            loader: Vec::new(),
            engines: Vec::new(),
        };
        let files = list_plugin_files(&installation, empty)?.into_iter();
        let files = files.chain(list_other_files(&installation, Vec::new()));
        write_files(files.map(|(path, _)| (path, Content::Absent)).collect())?;
        // A directory stays if the user keeps something else in it.
        let directory = installation.plugin_dir();
        Engine::list_all(&directory).for_each(|engine| _ = fs::remove_dir(engine.directory));
        let _ = fs::remove_dir(directory);
        return Ok(writeln!(
            io::stdout(),
            "Removed Ingot's files from {prefix}."
        )?);
    }

    let payload = match (args.plugin, Payload::from_bundle()) {
        (Some(plugin), _) => Payload::read(&plugin)?,
        (None, Some(bundle)) => bundle,
        (None, None) => Payload::read(&installation.existing_plugin().ok().context(
            "this build of ingot carries no plugin; run `make install`, or pass --plugin libingot.so",
        )?)?,
    };
    write_files(list_plugin_files(&installation, payload)?)?;
    // The manual page needs an installed engine, for its options.
    write_files(list_other_files(&installation, manual::page()?))?;
    Ok(writeln!(
        io::stdout(),
        "Ingot is installed in {prefix}. Link with `clang -flto -fuse-ld=ingot`; check with `ingot doctor`."
    )?)
}

fn list_plugin_files(installation: &Installation, mut payload: Payload) -> Result<Files> {
    let directory = installation.plugin_dir();
    let mut files = vec![(installation.plugin(), Content::Bytes(payload.loader))];
    let versioned = LLVM_VERSIONS.map(|version| format!("libLTO.so.{}.1", version.major));
    for alias in versioned
        .iter()
        .map(String::as_str)
        .chain(["LLVMgold.so", "libLTO.so"])
    {
        files.push((directory.join(alias), Content::LinkTo(PLUGIN.into())));
    }
    for engine in Engine::list_all(&directory) {
        let mut matching = payload
            .engines
            .extract_if(.., |source| source.major == engine.version.major);
        let (contents, library) = match matching.next() {
            Some(source) => (Content::Bytes(source.contents), source.library),
            None => (Content::Absent, None),
        };
        files.push((engine.get_engine_path(), contents));
        let library_path = engine.get_library_path();
        match library {
            None => files.push((library_path, Content::Absent)),
            Some(library) if library.exists() => files.push((library_path, adopt_library(library))),
            // The toolchain may have been updated since an earlier run copied its library.
            Some(library) => ensure!(
                library_path.exists(),
                "{} no longer exists; build and install Ingot again",
                library.display()
            ),
        }
    }
    Ok(files)
}

/// `rustup update` deletes a toolchain's library, so that is copied, and so is such a copy.
fn adopt_library(library: PathBuf) -> Content {
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    match name.contains("-rust-") || name == LIBRARY_FILE {
        true => Content::CopyOf(library),
        false => Content::LinkTo(library),
    }
}

fn list_other_files(installation: &Installation, manual_page: Vec<u8>) -> Files {
    let prefix = installation.prefix();
    let mut files = vec![
        (
            prefix.join("include/ingot-lto.h"),
            Content::Bytes(HEADER.into()),
        ),
        (
            prefix.join("share/man/man1/ingot.1"),
            Content::Bytes(manual_page),
        ),
        (
            prefix.join("share/man/man1/ld.ingot.1"),
            Content::LinkTo("ingot.1".into()),
        ),
    ];
    let flavored = Flavor::ALL.map(|flavor| format!("ld.ingot-{}", flavor.name()));
    for name in flavored.iter().map(String::as_str).chain(["ld.ingot"]) {
        files.push((
            installation.bin_dir().join(name),
            Content::LinkTo(WRAPPER.into()),
        ));
    }
    for (shell, path) in COMPLETIONS {
        files.push((
            prefix.join(path),
            Content::Bytes(completions::script(shell)),
        ));
    }
    files
}

fn write_files(files: Files) -> Result<()> {
    files.iter().try_for_each(|(path, content)| {
        replace_file(path, content).with_context(|| {
            let path = path.display();
            format!("cannot write {path}; run this as a user who may write there")
        })
    })
}

/// Replaces the file in one step: a running link may have the old one mapped.
fn replace_file(path: &Path, content: &Content) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    let builder = tempfile::Builder::new();
    let create_file = || {
        fs::create_dir_all(directory)?;
        let file = builder.tempfile_in(directory)?;
        file.as_file()
            .set_permissions(Permissions::from_mode(0o644))?;
        io::Result::Ok(file.into_parts())
    };
    let staged = match content {
        Content::Absent => return remove(path),
        Content::Bytes(bytes) => {
            let (mut file, staged) = create_file()?;
            file.write_all(bytes)?;
            staged
        }
        Content::CopyOf(source) => {
            let (mut file, staged) = create_file()?;
            io::copy(&mut File::open(source)?, &mut file)?;
            staged
        }
        Content::LinkTo(target) => {
            fs::create_dir_all(directory)?;
            let link = builder.make_in(directory, |link| symlink(target, link))?;
            link.into_temp_path()
        }
    };
    Ok(staged.persist(path)?)
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
