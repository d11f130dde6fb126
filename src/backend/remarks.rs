//! The files of optimisation remarks.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::config::{Config, Phase, Remarks, Task};
use crate::{Error, Result, llvm, os};

/// The file of the job that starts a unit. It is empty if no remarks are to be written.
pub fn get_unit_path(remarks: &Remarks, task: &Task) -> PathBuf {
    match task.phase {
        Phase::FullLtoPostLink if task.number > 0 => {
            add_tag(remarks, &format!("regular.{}", task.number))
        }
        Phase::FullLtoPostLink => remarks.file.clone().unwrap_or_default(),
        Phase::ThinLtoPostLink => add_tag(remarks, &format!("thin.{}", task.number)),
    }
}

/// As [`get_unit_path`], for a partition.
pub fn get_partition_path(remarks: &Remarks, task: &Task) -> PathBuf {
    add_tag(remarks, &format!("part.{}.{}", task.number, task.part))
}

fn add_tag(remarks: &Remarks, tag: &str) -> PathBuf {
    let add = |file: &PathBuf| os::with_suffix(file, format!(".{tag}.{}", remarks.format));
    remarks.file.as_ref().map(add).unwrap_or_default()
}

/// Moves the remarks of `partitions` into the file of `unit`, unless an option asked for the split.
pub fn merge_files(
    config: &Config,
    unit: &Task,
    partitions: impl Iterator<Item = Task>,
) -> Result<()> {
    let (code, remarks) = (&config.code, &config.remarks);
    if remarks.file.is_none() || code.partitions.is_some() || code.split_size.is_some() {
        return Ok(());
    }
    let target = get_unit_path(remarks, unit);
    let mut sources: Vec<_> = partitions
        .map(|task| get_partition_path(remarks, &task))
        .collect();
    // A partition has no file if the link failed before it started.
    sources.retain(|source| source.exists());
    if remarks.format == "bitstream" {
        let files = [&target].into_iter().chain(&sources);
        let files = files
            .map(|path| os::read_file(path))
            .collect::<Result<Vec<_>>>()?;
        let merged = llvm::link_bitstream_remarks(&files)
            .map_err(|cause| Error::Link(format!("cannot merge remarks: {cause}")))?;
        os::write_file(&target, &merged)?;
    } else {
        append_files(&target, &sources).map_err(Error::io("write file", &target))?;
    }
    sources
        .iter()
        .try_for_each(|source| fs::remove_file(source).map_err(Error::io("delete", source)))
}

fn append_files(target: &Path, sources: &[PathBuf]) -> io::Result<()> {
    let mut target = File::options().append(true).open(target)?;
    sources
        .iter()
        .try_for_each(|source| io::copy(&mut File::open(source)?, &mut target).map(drop))
}
