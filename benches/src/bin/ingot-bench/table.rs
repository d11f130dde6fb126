//! The results as Markdown: a table for each suite, with a column for each program.

use crate::figures::{Results, Row};
use crate::options::Suite;
use crate::targets::verdicts;
use clap::ValueEnum;
use ingot_bench::corpus::Program;

/// One line of a table. Programs that were not measured have no cell.
struct Line {
    link: String,
    label: &'static str,
    cells: Vec<(Program, String)>,
    mean: String,
    targets: String,
}

impl Line {
    fn new<Kind, Value: Copy>(
        row: &Row<Kind, Value>,
        label: &'static str,
        format: impl Fn(Value) -> String,
    ) -> Self {
        Self {
            link: row.variant.to_string(),
            label,
            cells: row
                .cells
                .iter()
                .map(|&(program, value)| (program, format(value)))
                .collect(),
            mean: String::new(),
            targets: String::new(),
        }
    }

    fn cell(&self, program: Program) -> Option<String> {
        self.cells
            .iter()
            .find(|cell| cell.0 == program)
            .map(|cell| cell.1.clone())
    }
}

pub fn render(results: &Results) -> String {
    let mut text = String::new();
    for &suite in Suite::value_variants() {
        let lines = lines(results, suite);
        if !lines.is_empty() {
            text += &format!("## {suite:?}\n\n{}\n", table(&lines));
        }
    }
    let verdicts: Vec<_> = results.figures.iter().flat_map(verdicts).collect();
    let met = verdicts.iter().filter(|verdict| verdict.met).count();
    text + &format!(
        "Targets met: {met} of {}. Failures: {}.\n",
        verdicts.len(),
        results.failures.len()
    )
}

fn lines(results: &Results, suite: Suite) -> Vec<Line> {
    let figures = results
        .figures
        .iter()
        .filter(|row| row.suite == suite)
        .map(|row| {
            let (label, unit) = row.kind.describe();
            let targets: Vec<_> = verdicts(row).iter().map(ToString::to_string).collect();
            Line {
                mean: row.mean().map(|mean| unit.format(mean)).unwrap_or_default(),
                targets: targets.join("; "),
                ..Line::new(row, label, |value| unit.format(value))
            }
        });
    let checks = results
        .checks
        .iter()
        .filter(|row| row.suite == suite)
        .map(|row| {
            Line::new(row, row.kind.describe(), |passed| {
                if passed { "yes" } else { "**NO**" }.to_owned()
            })
        });
    figures.chain(checks).collect()
}

fn table(lines: &[Line]) -> String {
    let column = |title: &str, cell: &dyn Fn(&Line) -> String| -> Vec<String> {
        [title.to_owned()]
            .into_iter()
            .chain(lines.iter().map(cell))
            .collect()
    };
    let mut columns = vec![
        column("Link", &|line| line.link.clone()),
        column("Figure", &|line| line.label.to_owned()),
    ];
    for &program in Program::value_variants() {
        columns.push(column(&program.to_string(), &|line| {
            line.cell(program).unwrap_or_default()
        }));
    }
    columns.push(column("Mean", &|line| line.mean.clone()));
    columns.push(column("Targets", &|line| line.targets.clone()));
    columns.retain(|column| column[1..].iter().any(|cell| !cell.is_empty()));

    let mut rows = vec![String::new(); lines.len() + 2];
    let last = columns.len() - 1;
    for (index, mut column) in columns.into_iter().enumerate() {
        // Padding the targets, which are long, would wrap every line of a terminal.
        let padded = if index == last {
            &column[..1]
        } else {
            &column[..]
        };
        let width = padded
            .iter()
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0);
        column.insert(1, "-".repeat(width));
        for (row, cell) in rows.iter_mut().zip(column) {
            *row += &format!("| {cell:width$} ");
        }
    }
    rows.join("|\n") + "|\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::Figure;

    #[test]
    fn a_table_has_columns_only_for_what_was_measured() {
        let expected = "## Cold

| Link    | Figure | lua    | zstd   | Mean |
| ------- | ------ | ------ | ------ | ---- |
| thin-O2 | Ingot  | 1.00 s | 4.00 s | 2.00 s |

Targets met: 0 of 0. Failures: 0.
";
        assert_eq!(
            render(&Results::sample(Figure::IngotSeconds, &[1.0, 4.0])),
            expected
        );
    }
}
