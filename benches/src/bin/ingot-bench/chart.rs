//! The speed-ups over LLVMgold as an SVG chart: a bar for each mean, a dot for each program.

use crate::figures::{Figure, FigureRow, Results};
use crate::targets::{Scope, targets};
use anyhow::{Result, ensure};
use ingot_bench::corpus::{Level, Mode, Program};

const WIDTH: f64 = 860.0;
const PLOT_LEFT: f64 = 280.0;
const PLOT_RIGHT: f64 = WIDTH - 90.0;
const ROW_HEIGHT: f64 = 26.0;
/// One for each real program; they stay apart for colour-blind readers.
const COLOURS: [&str; 5] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"];

/// Cold links and relinks differ too much to share an axis.
const PANELS: [(&str, &[(Figure, &str)]); 2] = [
    (
        "From cold",
        &[
            (Figure::SpeedUp, ""),
            (Figure::SpeedUp23, ", llvm-version=23"),
            (Figure::TunedSpeedUp, ", tuned build"),
        ],
    ),
    (
        "With a cache",
        &[
            (Figure::Edit, ", after an edit"),
            (Figure::HeaderEdit, ", after a header edit"),
            (Figure::Unchanged, ", nothing changed"),
        ],
    ),
];

/// A logarithmic axis between two powers of two.
struct Axis {
    low: i32,
    high: i32,
}

impl Axis {
    /// The smallest axis that holds `values` and the range from 1 to 2.
    fn around(values: impl Iterator<Item = f64>) -> Self {
        values.fold(Self { low: 0, high: 1 }, |axis, value| Self {
            low: axis.low.min(value.log2().floor() as i32),
            high: axis.high.max(value.log2().ceil() as i32),
        })
    }

    fn x(&self, value: f64) -> f64 {
        let fraction = (value.log2() - f64::from(self.low)) / f64::from(self.high - self.low);
        (PLOT_LEFT + fraction * (PLOT_RIGHT - PLOT_LEFT)).round()
    }
}

struct Bar<'a> {
    label: String,
    row: &'a FigureRow,
    mean: f64,
    target: Option<f64>,
}

impl<'a> Bar<'a> {
    fn new(row: &'a FigureRow, figures: &[(Figure, &str)]) -> Option<Self> {
        let (_, detail) = figures.iter().find(|entry| entry.0 == row.kind)?;
        let mode = if row.variant.mode == Mode::Full {
            "Full LTO"
        } else {
            "ThinLTO"
        };
        let debug = if row.variant.level == Level::Debug {
            " -g"
        } else {
            ""
        };
        let for_mean = targets(row.variant, row.kind)
            .iter()
            .filter(|target| matches!(target.0, Scope::Mean));
        let target = for_mean.map(|target| target.1).reduce(f64::max);
        Some(Self {
            label: format!("{mode}{debug}{detail}"),
            row,
            mean: row.mean()?,
            target,
        })
    }

    fn dots(&self) -> impl Iterator<Item = (f64, &'static str)> {
        let programs = Program::REAL.into_iter().zip(COLOURS);
        programs.filter_map(|(program, colour)| Some((self.row.get(program)?, colour)))
    }
}

/// Shapes so far, and the height at which the next row goes.
struct Canvas {
    shapes: Vec<String>,
    y: f64,
}

impl Canvas {
    fn text(&mut self, x: f64, attributes: &str, text: &str) {
        self.shapes.push(format!(
            r#"<text x="{x}" y="{}" {attributes}>{text}</text>"#,
            self.y + 4.0
        ));
    }

    fn dot(&mut self, x: f64, colour: &str) {
        self.shapes.push(format!(
            r#"<circle cx="{x}" cy="{}" r="4.5" fill="{colour}"/>"#,
            self.y
        ));
    }

    fn upright(&mut self, x: f64, above: f64, below: f64, colour: &str) {
        let (top, bottom) = (self.y - above, self.y + below);
        self.shapes.push(format!(
            r#"<line x1="{x}" y1="{top}" x2="{x}" y2="{bottom}" stroke="{colour}"/>"#
        ));
    }

    fn bar(&mut self, from: f64, to: f64) {
        let (x, y, width) = (from.min(to), self.y - 8.0, (to - from).abs());
        self.shapes.push(format!(
            r##"<rect x="{x}" y="{y}" width="{width}" height="16" fill="#cfd8e3"/>"##
        ));
    }

    fn target(&mut self, x: f64) {
        self.upright(x, 11.0, 11.0, "black");
    }

    fn legend(&mut self) {
        let mut x = 26.0;
        for (program, colour) in Program::REAL.iter().zip(COLOURS) {
            self.dot(x, colour);
            self.text(x + 10.0, "", &program.to_string());
            x += 90.0;
        }
        self.bar(x + 20.0, x + 44.0);
        self.text(x + 52.0, "", "geometric mean");
        self.target(x + 190.0);
        self.text(x + 198.0, "", "target for the mean");
    }

    fn panel(&mut self, title: &str, bars: &[Bar]) {
        let axis = Axis::around(
            bars.iter()
                .flat_map(|bar| bar.dots().map(|dot| dot.0).chain(bar.target)),
        );
        self.y += ROW_HEIGHT * 1.5;
        self.text(20.0, r#"font-weight="bold""#, title);
        for tick in (axis.low..=axis.high).map(|power| 2f64.powi(power)) {
            self.text(axis.x(tick), r#"text-anchor="middle""#, &format!("{tick}x"));
            self.upright(
                axis.x(tick),
                -12.0,
                ROW_HEIGHT * (bars.len() as f64 + 0.5),
                "#dddddd",
            );
        }
        for bar in bars {
            self.y += ROW_HEIGHT;
            self.text(20.0, "", &bar.label);
            self.bar(axis.x(1.0), axis.x(bar.mean));
            if let Some(target) = bar.target {
                self.target(axis.x(target));
            }
            for (value, colour) in bar.dots() {
                self.dot(axis.x(value), colour);
            }
            self.text(
                WIDTH - 20.0,
                r#"text-anchor="end" font-weight="bold""#,
                &format!("{:.2}x", bar.mean),
            );
        }
    }
}

pub fn draw(results: &Results, cores: usize) -> Result<String> {
    let mut canvas = Canvas {
        shapes: Vec::new(),
        y: ROW_HEIGHT,
    };
    let title = format!("Ingot's speed-up over LLVMgold, on {cores} cores");
    canvas.text(20.0, r#"font-size="17" font-weight="bold""#, &title);
    canvas.y += ROW_HEIGHT * 1.25;
    canvas.legend();
    let mut drawn = false;
    for (title, figures) in PANELS {
        let bars: Vec<_> = results
            .figures
            .iter()
            .filter_map(|row| Bar::new(row, figures))
            .collect();
        if !bars.is_empty() {
            canvas.panel(title, &bars);
            drawn = true;
        }
    }
    ensure!(
        drawn,
        "there is nothing to chart; run the cold or the relink suite on a real program"
    );
    let (height, shapes) = (canvas.y + ROW_HEIGHT, canvas.shapes.join("\n"));
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">
<title>{title}</title>
<rect width="{WIDTH}" height="{height}" fill="white"/>
{shapes}
</svg>
"#
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_holds_slow_downs_too() {
        let axis = Axis::around([0.7, 1.9].into_iter());
        assert_eq!((axis.x(0.5), axis.x(2.0)), (PLOT_LEFT, PLOT_RIGHT));
        assert_eq!(axis.x(1.0), (PLOT_LEFT + PLOT_RIGHT) / 2.0);
    }

    #[test]
    fn only_speed_ups_are_drawn() {
        let svg = draw(&Results::sample(Figure::SpeedUp, &[1.0, 4.0]), 2).unwrap();
        assert!(svg.contains(">ThinLTO<") && svg.contains(">2.00x<"));
        assert!(draw(&Results::sample(Figure::Memory, &[1.0]), 2).is_err());
    }
}
