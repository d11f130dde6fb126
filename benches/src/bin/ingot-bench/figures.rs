//! What is measured, and the results so far.

use crate::options::Suite;
use anyhow::Result;
use ingot_bench::corpus::{Program, Variant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    LlvmGoldSeconds,
    IngotSeconds,
    PeerSeconds,
    SpeedUp,
    TunedSpeedUp,
    OverPeer,
    SpeedUp23,
    ChoiceSeconds,
    SerialShare,
    Memory,
    TunedMemory,
    TextSize,
    Instructions,
    DebugSize,
    EditSeconds,
    Edit,
    WorstEdit,
    HeaderEdit,
    Unchanged,
    FillCost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Seconds,
    SpeedUp,
    Share,
    /// Ingot's figure over the other.
    Cost,
}

impl Figure {
    pub fn describe(self) -> (&'static str, Unit) {
        match self {
            Self::LlvmGoldSeconds => ("LLVMgold", Unit::Seconds),
            Self::IngotSeconds => ("Ingot", Unit::Seconds),
            Self::SpeedUp => ("speed-up", Unit::SpeedUp),
            Self::TunedSpeedUp => ("speed-up, tuned", Unit::SpeedUp),
            Self::OverPeer => ("over rust-lld", Unit::SpeedUp),
            Self::PeerSeconds => ("rust-lld", Unit::Seconds),
            Self::SpeedUp23 => ("speed-up, llvm-version=23", Unit::SpeedUp),
            Self::ChoiceSeconds => ("choosing the engine", Unit::Seconds),
            Self::SerialShare => ("serial share", Unit::Share),
            Self::Memory => ("peak memory", Unit::Cost),
            Self::TunedMemory => ("peak memory, tuned", Unit::Cost),
            Self::TextSize => ("text size", Unit::Cost),
            Self::Instructions => ("instructions", Unit::Cost),
            Self::DebugSize => ("debug info size", Unit::Cost),
            Self::EditSeconds => ("Ingot after an edit", Unit::Seconds),
            Self::Edit => ("after an edit", Unit::SpeedUp),
            Self::WorstEdit => ("after the worst edit", Unit::SpeedUp),
            Self::HeaderEdit => ("after a header edit", Unit::SpeedUp),
            Self::Unchanged => ("nothing changed", Unit::SpeedUp),
            Self::FillCost => ("filling the cache, over no cache", Unit::Cost),
        }
    }
}

impl Unit {
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Seconds if value < 0.01 => format!("{:.1} ms", value * 1e3),
            Self::Seconds if value < 0.1 => format!("{value:.3} s"),
            Self::Seconds => format!("{value:.2} s"),
            Self::SpeedUp => format!("{value:.2}x"),
            Self::Share => format!("{:.0}%", value * 100.0),
            Self::Cost => format!("{value:.4}"),
        }
    }
}

/// Something that must hold, however long the links take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    TunedBytes,
    Dwarf,
    ExactText,
    OneJob,
    SplitInterface,
    SplitCode,
    UnchangedBytes,
    EditedBytes,
}

impl Check {
    pub fn describe(self) -> &'static str {
        match self {
            Self::TunedBytes => "tuned: same bytes",
            Self::Dwarf => "debug info verifies",
            Self::ExactText => "exact-pipeline: LLVMgold's text",
            Self::OneJob => "jobs=1: same bytes",
            Self::SplitInterface => "split: same symbols, sections and marks",
            Self::SplitCode => "split, no-pass-skipping: same code",
            Self::UnchangedBytes => "cached: same bytes",
            Self::EditedBytes => "cached after an edit: same bytes",
        }
    }
}

/// One figure or check of one variant, for each program.
pub struct Row<Kind, Value> {
    pub suite: Suite,
    pub variant: Variant,
    pub kind: Kind,
    pub cells: Vec<(Program, Value)>,
}

pub type FigureRow = Row<Figure, f64>;

impl<Kind, Value: Copy> Row<Kind, Value> {
    pub fn get(&self, program: Program) -> Option<Value> {
        self.cells
            .iter()
            .find(|cell| cell.0 == program)
            .map(|cell| cell.1)
    }
}

impl FigureRow {
    /// The mean over those real programs that were measured.
    pub fn mean(&self) -> Option<f64> {
        let values: Vec<_> = Program::REAL
            .iter()
            .filter_map(|&program| self.get(program))
            .collect();
        (!values.is_empty()).then(|| geometric_mean(&values))
    }
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

#[derive(Default)]
pub struct Results {
    pub figures: Vec<FigureRow>,
    pub checks: Vec<Row<Check, bool>>,
    pub failures: Vec<String>,
}

/// Adds the results of one case.
pub struct Recorder<'a> {
    pub results: &'a mut Results,
    pub program: Program,
    pub variant: Variant,
}

impl Recorder<'_> {
    pub fn figure(&mut self, suite: Suite, kind: Figure, value: f64) {
        let cells = vec![(self.program, value)];
        add(
            &mut self.results.figures,
            Row {
                suite,
                variant: self.variant,
                kind,
                cells,
            },
        );
    }

    pub fn check(&mut self, suite: Suite, kind: Check, outcome: Result<()>) {
        let cells = vec![(self.program, outcome.is_ok())];
        add(
            &mut self.results.checks,
            Row {
                suite,
                variant: self.variant,
                kind,
                cells,
            },
        );
        if let Err(error) = outcome {
            self.fail(&error.context(kind.describe()));
        }
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        let failure = format!("{} {}: {error:#}", self.program, self.variant);
        eprintln!("FAILED {failure}");
        self.results.failures.push(failure);
    }
}

/// Keeps rows in the order of their variant's arrival, and then of their kind.
fn add<Kind: Ord, Value>(rows: &mut Vec<Row<Kind, Value>>, new: Row<Kind, Value>) {
    let place = rows
        .iter()
        .position(|row| row.variant == new.variant && row.kind >= new.kind);
    match place {
        Some(at) if rows[at].kind == new.kind => rows[at].cells.extend(new.cells),
        _ => rows.insert(place.unwrap_or(rows.len()), new),
    }
}

#[cfg(test)]
impl Results {
    /// Results with one cold figure of ThinLTO, for the first few programs.
    pub fn sample(figure: Figure, values: &[f64]) -> Self {
        let mut results = Self::default();
        for (&program, &value) in <Program as clap::ValueEnum>::value_variants()
            .iter()
            .zip(values)
        {
            Recorder {
                results: &mut results,
                program,
                variant: Variant::THIN,
            }
            .figure(Suite::Cold, figure, value);
        }
        results
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_geometric_and_leaves_out_the_ten_line_program() {
        let results = Results::sample(Figure::SpeedUp, &[1.0, 2.0, 2.0, 4.0, 2.0, 100.0]);
        assert_eq!(results.figures.len(), 1);
        assert!((results.figures[0].mean().unwrap() - 2.0).abs() < 1e-9);
    }
}
