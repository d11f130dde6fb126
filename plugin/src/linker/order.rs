//! Restoring link order when the linker offers files from several threads.
//!
//! The order of inputs decides the order of constructors, and must not depend on threads.

use super::claim::Claimed;
use super::command_line::CommandLine;
use super::host::Host;
use super::quirks::ClaimOrder;

/// Whether the linker offers files one by one, in the order that it links them.
pub fn is_claimed_in_order(host: &Host, line: &CommandLine) -> bool {
    host.quirks.claim_order == ClaimOrder::Sequential && !line.threads
}

pub fn sort_in_link_order(host: &Host, line: &CommandLine, files: Vec<Claimed>) -> Vec<Claimed> {
    let is_located = |file: &Claimed| !line.inputs.locate(&file.path).is_empty();
    if is_claimed_in_order(host, line) || !(line.threads || files.iter().all(is_located)) {
        return files;
    }
    // The input index of the latest member, if members come in the order of their extraction.
    let mut current_index = 0;
    let get_key = |(claim_index, file): (usize, Claimed)| {
        let locations = line.inputs.locate(&file.path);
        let is_member = line.inputs.find_archive(&file.path, file.offset).is_some();
        let key = match locations.first() {
            None => (usize::MAX, 0, file.path.clone(), file.offset),
            Some(_) if is_member && host.quirks.claim_order == ClaimOrder::Sequential => {
                // An archive may be named again, and a group returns to earlier archives.
                let mut indexes = locations.iter().map(|location| location.input_index);
                current_index = indexes
                    .find(|&index| index >= current_index)
                    .unwrap_or(current_index);
                (current_index, claim_index, Default::default(), 0)
            }
            Some(first) => (
                first.input_index,
                first.member_index.unwrap_or(0),
                Default::default(),
                file.offset,
            ),
        };
        (key, file)
    };
    let mut keyed: Vec<_> = files.into_iter().enumerate().map(get_key).collect();
    keyed.sort_by(|(left, _), (right, _)| left.cmp(right));
    keyed.into_iter().map(|(_, file)| file).collect()
}
