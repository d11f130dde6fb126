//! Puts the summaries of a ThinLTO index in a standard order.
//!
//! LLVM writes and numbers them in the order of a hash table, which depends on the paths of all the
//! link's modules, so equal indexes differ in their bytes. Here values are numbered by their GUIDs,
//! and summaries are sorted by module and value. A reader keys them by GUID, so it sees no change.

use std::collections::HashMap;

use ingot_bitcode::bitstream::Record;

/// The formats of LLVM 22 and 23, which differ only in the CFI records that are copied unchanged.
/// Operands may move in any other.
const KNOWN_VERSIONS: [u64; 2] = [12, 14];

const FUNCTION: u64 = 5;
const VARIABLE: u64 = 6;
const ALIAS: u64 = 8;
const VERSION: u64 = 10;
/// These five hold no value numbers, and belong to the function that follows them.
const TYPE_TESTS: u64 = 11;
const LAST_VIRTUAL_CALLS: u64 = 15;
const VALUE_GUID: u64 = 16;
const CFI_DEFINITIONS: u64 = 17;
const CFI_DECLARATIONS: u64 = 18;
const FLAGS: u64 = 20;
const TYPE_ID: u64 = 21;
const BLOCK_COUNT: u64 = 24;

/// Returns `None` if there is any record whose meaning is not known here.
pub fn in_standard_order(records: Vec<Record>) -> Option<Vec<Record>> {
    matches!(records.first()?[..], [VERSION, version] if KNOWN_VERSIONS.contains(&version))
        .then_some(())?;
    // An alias without a target names value 0.
    let mut numbers = HashMap::from([(0, 0)]);
    let (mut head, mut summaries, mut pending, mut tail) = (vec![], vec![], vec![], vec![]);
    for mut record in records {
        match record[0] {
            VERSION | FLAGS => head.push(record),
            // LLVM writes these in the order of their GUIDs.
            VALUE_GUID => {
                let next = numbers.len() as u64;
                let number = record.get_mut(1)?;
                numbers.insert(*number, next).is_none().then_some(())?;
                *number = next;
                head.push(record);
            }
            TYPE_TESTS..=LAST_VIRTUAL_CALLS => pending.push(record),
            FUNCTION | VARIABLE | ALIAS => {
                for place in value_places(&record)? {
                    record[place] = *numbers.get(&record[place])?;
                }
                // An alias must follow its target.
                let key = (record[0] == ALIAS, record[2], record[1]);
                pending.push(record);
                summaries.push((key, std::mem::take(&mut pending)));
            }
            CFI_DEFINITIONS | CFI_DECLARATIONS | TYPE_ID | BLOCK_COUNT => tail.push(record),
            _ => return None,
        }
    }
    summaries.sort();
    let summaries = summaries.into_iter().flat_map(|(_, records)| records);
    pending
        .is_empty()
        .then(|| head.into_iter().chain(summaries).chain(tail).collect())
}

/// Where a summary holds value numbers: its own comes first, then the module's number and flags.
fn value_places(record: &[u64]) -> Option<Vec<usize>> {
    let end = record.len();
    match *record {
        [ALIAS, _, _, _, _target] => Some(vec![1, 4]),
        [VARIABLE, _, _, _, _, ..] => Some([1].into_iter().chain(5..end).collect()),
        // After the references come the calls, each a callee and its hotness.
        [FUNCTION, _, _, _, _, _, _, references, _, _, ref rest @ ..]
            if references <= rest.len() as u64 =>
        {
            let calls = 10 + references as usize;
            Some(
                [1].into_iter()
                    .chain(10..calls)
                    .chain((calls..end).step_by(2))
                    .collect(),
            )
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Four values, numbered as given, whose summaries are written in the order of those numbers.
    fn sample(numbers: &[u64]) -> Vec<Record> {
        let [f, g, variable, alias] = numbers.try_into().unwrap();
        let guids = (100..)
            .zip(numbers)
            .map(|(guid, &number)| vec![VALUE_GUID, number, 0, guid]);
        let mut summaries = [
            (
                f,
                vec![
                    vec![TYPE_TESTS, 1],
                    vec![
                        FUNCTION, f, 0, 1, 2, 3, 0, 1, 1, 0, variable, g, 1, alias, 2,
                    ],
                ],
            ),
            (g, vec![vec![FUNCTION, g, 0, 1, 2, 3, 0, 0, 0, 0]]),
            (variable, vec![vec![VARIABLE, variable, 0, 1, 2, f, g]]),
        ];
        summaries.sort();
        let summaries = summaries.into_iter().flat_map(|(_, records)| records);
        let last = [vec![ALIAS, alias, 0, 1, g], vec![BLOCK_COUNT, 1]];
        [vec![VERSION, KNOWN_VERSIONS[0]]]
            .into_iter()
            .chain(guids)
            .chain(summaries)
            .chain(last)
            .collect()
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn any_numbering_gives_the_same_records(numbers in Just(vec![1, 2, 3, 7]).prop_shuffle()) {
            prop_assert_eq!(in_standard_order(sample(&numbers)), Some(sample(&[1, 2, 3, 4])));
        }
    }

    #[test]
    fn unknown_records_and_versions_are_left_alone() {
        for (place, record) in [(0, vec![VERSION, 15]), (5, vec![25, 1])] {
            let mut records = sample(&[4, 3, 2, 1]);
            records[place] = record;
            assert_eq!(in_standard_order(records), None);
        }
    }
}
