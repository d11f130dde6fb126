//! The text of the `summary` option, which is a digest of the time trace.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::cache::{Cache, Level};
use crate::os;

pub const WHOLE_LINK: &str = "Link";
/// Our own spans, in the order of a link. None lies inside another, except that planning is part
/// of optimising.
const PHASES: [&str; 10] = [
    "Read summaries",
    "Merge",
    "Thin link",
    "Import",
    "Optimise",
    "Split",
    "Load partition",
    "Generate code",
    "Distribute",
    "Combine",
];
const SLOWEST: usize = 5;

/// Microseconds by name.
type Times<'a> = BTreeMap<&'a str, u64>;

pub fn describe(trace: &[u8], cache: Option<&Cache>) -> String {
    let trace: Value = serde_json::from_slice(trace).unwrap_or_default();
    let (mut totals, mut modules, mut functions) = (Times::new(), Times::new(), Times::new());
    for event in trace["traceEvents"].as_array().into_iter().flatten() {
        let (name, detail) = (
            event["name"].as_str().unwrap_or_default(),
            event["args"]["detail"].as_str(),
        );
        let (times, key) = match (name.strip_prefix("Total "), detail) {
            (Some(name), _) => (&mut totals, name),
            (_, Some(module)) if name == "Task" => (&mut modules, module),
            // The optimiser's span for all passes on one function, and the code generator's.
            (_, Some(function)) if name == "PassManager<Function>" || name == "OptFunction" => {
                (&mut functions, function)
            }
            _ => continue,
        };
        *times.entry(key).or_default() += event["dur"].as_u64().unwrap_or(0);
    }

    let seconds = |time: Option<&u64>| *time.unwrap_or(&0) as f64 / 1e6;
    let row = |name: &str, time: &u64| format!("\n  {:8.3} s  {name}", seconds(Some(time)));
    let mut text = format!(
        "summary\nLTO took {:.3} s on LLVM {}, and the process peaked at {} MiB.\nPhases, summed over all threads:",
        seconds(totals.get(WHOLE_LINK)),
        crate::llvm_version(),
        os::peak_memory() >> 20
    );
    text.extend(
        PHASES
            .iter()
            .filter_map(|phase| Some(row(phase, totals.get(phase)?))),
    );
    let count_spans = |name: &str| {
        let mut events = trace["traceEvents"].as_array().into_iter().flatten();
        let total = events.find(|event| event["name"] == format!("Total {name}"));
        total
            .and_then(|event| event["args"]["count"].as_u64())
            .unwrap_or(0)
    };
    let (module_count, partition_count) =
        (count_spans("Split"), count_spans(super::PARTITION_SPAN));
    text += &format!("\nSplit: {module_count} modules into {partition_count} partitions");
    for (title, times) in [("modules", modules), ("functions", functions)] {
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_by_key(|(_, time)| Reverse(*time));
        text += &format!("\nSlowest {title}:");
        text.extend(
            times
                .iter()
                .take(SLOWEST)
                .map(|(name, time)| row(name, time)),
        );
    }
    text + &cache.map_or("\nCache: not in use".into(), |cache| {
        let [link, modules, imported, partitions] = [
            Level::Link,
            Level::Module,
            Level::Imported,
            Level::Partition,
        ]
        .map(|level| {
            let (hits, lookups) = cache.score(level);
            format!("{hits}/{lookups}")
        });
        format!(
            "\nCache hits: {link} links, {modules} modules, {partitions} partitions\n\
                 Further hits, after importing: {imported} modules"
        )
    })
}
