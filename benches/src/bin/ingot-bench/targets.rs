//! The project's targets, which are set for two cores.

use crate::figures::{Figure, FigureRow, Unit};
use ingot_bench::corpus::{Program, Variant};
use std::fmt;

/// What a limit applies to. The limit is a floor for a speed-up, and otherwise a ceiling.
#[derive(Clone, Copy)]
pub enum Scope {
    Mean,
    Each,
    One(Program),
}

pub fn targets(variant: Variant, figure: Figure) -> &'static [(Scope, f64)] {
    use Program::{SpirvTools, Sqlite, Tiny};
    use Scope::{Each, Mean, One};
    match (variant, figure) {
        (Variant::FULL, Figure::SpeedUp) => &[(Mean, 1.5), (Mean, 1.75), (One(Tiny), 1.0)],
        (Variant::FULL, Figure::TunedSpeedUp) => &[(Mean, 2.1), (One(Tiny), 1.0)],
        (Variant::FULL, Figure::Edit) => &[(Mean, 5.0)],
        (Variant::FULL, Figure::WorstEdit) => &[(Each, 3.0)],
        (Variant::FULL, Figure::Unchanged) => &[(Each, 30.0)],
        (Variant::FULL_DEBUG, Figure::SpeedUp) => &[(Mean, 1.6)],
        (Variant::FULL_DEBUG, Figure::TunedSpeedUp) => &[(Mean, 1.9)],
        (Variant::FULL_DEBUG, Figure::Edit) => &[(Mean, 2.5)],
        (Variant::THIN, Figure::SpeedUp) => &[(Mean, 1.3), (One(Sqlite), 1.9), (Each, 1.0)],
        (Variant::THIN, Figure::TunedSpeedUp) => &[(Mean, 1.6), (One(Tiny), 1.0)],
        (Variant::THIN, Figure::Edit) => &[(One(Sqlite), 2.5), (One(SpirvTools), 1.5)],
        (Variant::THIN, Figure::WorstEdit) => &[(Each, 1.0)],
        (Variant::FULL_23, Figure::OverPeer) => &[(Mean, 1.3)],
        (Variant::THIN_23, Figure::OverPeer) => &[(Mean, 1.3), (Each, 1.0)],
        (Variant::FULL_23 | Variant::THIN_23, Figure::TextSize) => &[(Mean, 1.01)],
        (Variant::FULL_23 | Variant::THIN_23, Figure::Instructions) => &[(Mean, 1.005)],
        (_, Figure::ChoiceSeconds) => &[(One(Tiny), 0.003)],
        (_, Figure::FillCost) => &[(Each, 1.03)],
        (_, Figure::Memory | Figure::TunedMemory) => &[(Each, 1.1)],
        (_, Figure::TextSize) => &[(Each, 1.01)],
        (_, Figure::Instructions) => &[(Each, 1.005)],
        (_, Figure::DebugSize) => &[(Each, 1.15)],
        _ => &[],
    }
}

pub struct Verdict {
    scope: Scope,
    limit: f64,
    is_floor: bool,
    pub met: bool,
    /// Some of the programs that the target speaks of were not measured.
    partial: bool,
}

/// Holds `row` against each of its targets for which it has a value.
pub fn verdicts(row: &FigureRow) -> Vec<Verdict> {
    let is_floor = row.kind.describe().1 == Unit::SpeedUp;
    let incomplete = Program::REAL
        .iter()
        .any(|&program| row.get(program).is_none() && !program.is_rust());
    let judge = |&(scope, limit): &(Scope, f64)| {
        let values = match scope {
            Scope::Mean => vec![row.mean()?],
            Scope::Each => row.cells.iter().map(|cell| cell.1).collect(),
            Scope::One(program) => vec![row.get(program)?],
        };
        let met = values.iter().all(|&value| {
            if is_floor {
                value >= limit
            } else {
                value <= limit
            }
        });
        let partial = incomplete && !matches!(scope, Scope::One(_));
        Some(Verdict {
            scope,
            limit,
            is_floor,
            met,
            partial,
        })
    };
    targets(row.variant, row.kind)
        .iter()
        .filter_map(judge)
        .collect()
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = match self.scope {
            Scope::Mean => "mean".to_owned(),
            Scope::Each => "each".to_owned(),
            Scope::One(program) => program.to_string(),
        };
        let relation = if self.is_floor { '≥' } else { '≤' };
        let outcome = if self.met { "met" } else { "**missed**" };
        let caveat = if self.partial { " (partial)" } else { "" };
        write!(
            formatter,
            "{scope} {relation} {}: {outcome}{caveat}",
            self.limit
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::Results;

    fn judged(figure: Figure, values: &[f64]) -> Vec<String> {
        verdicts(&Results::sample(figure, values).figures[0])
            .iter()
            .map(Verdict::to_string)
            .collect()
    }

    #[test]
    fn speed_ups_have_floors() {
        assert_eq!(
            judged(Figure::SpeedUp, &[0.9, 1.5, 2.0, 1.5]),
            [
                "mean ≥ 1.3: met",
                "sqlite ≥ 1.9: met",
                "each ≥ 1: **missed**"
            ]
        );
    }

    #[test]
    fn costs_have_ceilings() {
        assert_eq!(
            judged(Figure::TextSize, &[0.9, 1.01, 1.0, 1.0]),
            ["each ≤ 1.01: met"]
        );
        assert_eq!(
            judged(Figure::TextSize, &[0.9, 1.02, 1.0, 1.0]),
            ["each ≤ 1.01: **missed**"]
        );
    }

    #[test]
    fn a_slice_claims_only_what_it_measured() {
        assert_eq!(
            judged(Figure::SpeedUp, &[2.0]),
            ["mean ≥ 1.3: met (partial)", "each ≥ 1: met (partial)"]
        );
    }
}
