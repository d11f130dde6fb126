//! The compiler's identity. A compiler installed on the workers is not among an action's inputs,
//! so without this an upgrade would be served the old compiler's objects.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use object::Object;
use tokio::process::Command;

use crate::blob::{Blob, digest_of};

const PATIENCE: Duration = Duration::from_secs(30);

/// System libraries are left out: they differ between users who should share results.
const COMPILER_LIBRARIES: [&str; 3] = ["libLLVM", "libclang", "libingot"];

/// The files of each engine in `PREFIX/lib/ingot/llvm-N/`. `ingot` loads them with `dlopen`, so ldd
/// does not list them.
const ENGINE_LIBRARIES: [&str; 2] = ["libingot_engine.so", "libLLVM.so"];

/// Hashes the executable, its `--version` and the compiler libraries that it loads.
pub async fn of_compiler(compiler: &Path) -> Result<String> {
    let mut identity = Blob::from_file(compiler)?.digest.hash;

    let version = run(Command::new(compiler).arg("--version")).await?;
    ensure!(
        version.status.success(),
        "--version ended with {}",
        version.status
    );
    identity += &String::from_utf8_lossy(&version.stdout);

    // For a script or a static executable, ldd fails and lists nothing.
    let listing = run(Command::new("ldd").arg(compiler)).await?;
    let listing = String::from_utf8_lossy(&listing.stdout);
    let linked = compiler_libraries(&listing).map(PathBuf::from);
    for library in linked.chain(find_engine_libraries(compiler)?) {
        identity += &of_library(&library)
            .with_context(|| format!("cannot examine {}", library.display()))?;
    }
    Ok(digest_of(identity.as_bytes()).hash)
}

/// The libraries of every installed engine, if `compiler` is `PREFIX/bin/ingot` or a link to it.
fn find_engine_libraries(compiler: &Path) -> Result<Vec<PathBuf>> {
    let compiler = compiler.canonicalize()?;
    let prefix = compiler.ancestors().nth(2);
    let prefix = prefix.filter(|_| compiler.ends_with("ingot"));
    let entries = prefix.and_then(|prefix| prefix.join("lib/ingot").read_dir().ok());
    let mut libraries = Vec::new();
    for entry in entries.into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("llvm-") {
            libraries.extend(ENGINE_LIBRARIES.map(|name| entry.path().join(name)));
        }
    }
    // A dangling link belongs to an engine that cannot be loaded, and so compiles nothing.
    libraries.retain(|library| library.exists());
    libraries.sort();
    Ok(libraries)
}

async fn run(command: &mut Command) -> Result<Output> {
    command
        .env("LC_ALL", "C")
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let name = command.as_std().get_program().display().to_string();
    tokio::time::timeout(PATIENCE, command.output())
        .await
        .with_context(|| format!("{name} did not finish within {PATIENCE:?}"))?
        .with_context(|| format!("cannot run {name}"))
}

/// Picks paths out of ldd's lines, `NAME => PATH (ADDRESS)` or `PATH (ADDRESS)`.
fn compiler_libraries(listing: &str) -> impl Iterator<Item = &str> {
    listing.lines().filter_map(|line| {
        let (entry, _address) = line.trim().rsplit_once(" (0x")?;
        let path = entry.split_once(" => ").map_or(entry, |(_, path)| path);
        let name = path.rsplit('/').next()?;
        let wanted = COMPILER_LIBRARIES
            .iter()
            .any(|prefix| name.starts_with(prefix));
        wanted.then_some(path)
    })
}

/// A build ID spares every link from hashing hundreds of megabytes.
fn of_library(path: &Path) -> Result<String> {
    let file = object::ReadCache::new(File::open(path)?);
    Ok(match object::File::parse(&file)?.build_id()? {
        Some(id) => hex::encode(id),
        None => Blob::from_file(path)?.digest.hash,
    })
}
