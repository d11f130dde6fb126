//! Cutting a sequence of weighted items into consecutive ranges.

use std::ops::Range;

/// Functions that must stay together, at the place of the first.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub weight: usize,
    /// Among the places where a cut could go, the one before the item of least rank is chosen.
    pub rank: u64,
}

/// Cuts until each range weighs at most `limit` or is a single item.
///
/// Where to cut is decided by rank and not by balance. An edit changes weights but not ranks, so
/// it leaves nearly all cuts where they were.
pub fn by_size(items: &[Item], limit: usize) -> Vec<Range<usize>> {
    let mut before = vec![0];
    before.extend(items.iter().scan(0, |sum, item| {
        *sum += item.weight;
        Some(*sum)
    }));
    let weight = |range: Range<usize>| before[range.end] - before[range.start];

    let mut ranges = Vec::new();
    let mut pending = Vec::new();
    pending.push(0..items.len());
    while let Some(range) = pending.pop() {
        let smaller_side = |cut: usize| weight(range.start..cut).min(weight(cut..range.end));
        let cuts = range.start + 1..range.end;
        // A side of a quarter keeps partitions from being tiny; of a 64th, the recursion shallow.
        let least = (limit / 4).max(weight(range.clone()) / 64);
        let cut = (weight(range.clone()) > limit).then(|| {
            let ranked = cuts
                .clone()
                .filter(|&cut| smaller_side(cut) >= least)
                .min_by_key(|&cut| items[cut].rank);
            ranked.or_else(|| cuts.max_by_key(|&cut| smaller_side(cut)))
        });
        match cut.flatten() {
            Some(cut) => pending.extend([cut..range.end, range.start..cut]),
            None => ranges.push(range),
        }
    }
    ranges
}

/// Cuts into exactly `count` ranges of about equal weight. Some may be empty.
pub fn by_count(items: &[Item], count: usize) -> Vec<Range<usize>> {
    let mut left: usize = items.iter().map(|item| item.weight).sum();
    let mut end = 0;
    let take = |ranges_left: usize| {
        let (start, share) = (end, left.div_ceil(ranges_left));
        let mut weight = 0;
        while let Some(item) = items
            .get(end)
            .filter(|item| ranges_left == 1 || end == start || weight + item.weight / 2 < share)
        {
            (weight, end) = (weight + item.weight, end + 1);
        }
        left -= weight;
        start..end
    };
    (1..=count).rev().map(take).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn items() -> impl Strategy<Value = Vec<Item>> {
        prop::collection::vec(
            (1..300usize, any::<u64>()).prop_map(|(weight, rank)| Item { weight, rank }),
            0..300,
        )
    }

    fn covers(ranges: &[Range<usize>], count: usize) -> bool {
        ranges.iter().cloned().flatten().eq(0..count)
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn ranges_by_size_cover_all_and_fit(items in items(), limit in 1..3000usize) {
            let ranges = by_size(&items, limit);
            prop_assert!(covers(&ranges, items.len()));
            for range in ranges {
                prop_assert!(range.len() == 1 || items[range].iter().map(|item| item.weight).sum::<usize>() <= limit);
            }
        }

        #[test]
        fn ranges_by_count_cover_all_and_are_that_many(items in items(), count in 1..40usize) {
            let ranges = by_count(&items, count);
            prop_assert!(covers(&ranges, items.len()));
            prop_assert_eq!(ranges.len(), count);
        }
    }

    #[test]
    fn an_edit_leaves_nearly_all_ranges_alone() {
        let rank = |number: usize| crate::stable_hash::stable_hash(&number);
        let items: Vec<_> = (0..2000)
            .map(|number| Item {
                weight: 10 + rank(number + 9999) as usize % 200,
                rank: rank(number),
            })
            .collect();
        let before = by_size(&items, 4096);
        let moved = (0..100).map(|edit| {
            let mut edited = items.clone();
            edited[edit * 20].weight += 10;
            by_size(&edited, 4096)
                .iter()
                .filter(|range| !before.contains(range))
                .count()
        });
        assert!(moved.sum::<usize>() < 20);
    }
}
