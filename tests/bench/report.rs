//! Statistics, and the table's rows.

use std::cell::Cell;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    /// The row is there for comparison.
    None,
}

pub fn header() {
    println!(
        "\n| Measure | Figure | Against | Ratio | Target | Result |\n|---|--:|--:|--:|---|---|"
    );
}

/// `against` is the other figure, and what it is of.
pub fn ratio(measure: &str, unit: &str, figure: f64, against: (f64, &str), target: Target) {
    let ratio = figure / against.0;
    let verdict = match target {
        Target::AtMost(most) => format!("at most {most}× | {}", result(ratio <= most)),
        Target::AtLeast(least) => format!("at least {least}× | {}", result(ratio >= least)),
        Target::None => " | ".into(),
    };
    let figure = rounded(figure);
    let other = rounded(against.0);
    let name = against.1;
    println!("| {measure} | {figure} {unit} | {other} {unit} ({name}) | {ratio:.3}× | {verdict} |");
}

pub fn limit(measure: &str, unit: &str, figure: f64, most: f64) {
    let shown = rounded(figure);
    let result = result(figure <= most);
    println!("| {measure} | {shown} {unit} | | | at most {most} {unit} | {result} |");
}

fn result(met: bool) -> &'static str {
    if met { "met" } else { "**missed**" }
}

fn rounded(figure: f64) -> String {
    let decimals = match figure {
        _ if figure >= 100.0 || figure.fract() == 0.0 => 0,
        1.0.. => 2,
        _ => 3,
    };
    format!("{figure:.decimals$}")
}

/// By nearest rank. With no samples it is not a number, which meets no target.
pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
        .get((sorted.len() * percent).div_ceil(100).saturating_sub(1))
        .copied()
        .unwrap_or(f64::NAN)
}

pub fn median(samples: &[f64]) -> f64 {
    percentile(samples, 50)
}

/// Every answer that was checked, and those that failed or were wrong.
#[derive(Default)]
pub struct Tally {
    checked: Cell<u64>,
    failed: Cell<u64>,
}

impl Tally {
    /// A failure is counted, and gives no sample. The first few are printed.
    pub fn count<T>(&self, outcome: anyhow::Result<T>) -> Option<T> {
        self.checked.update(|checked| checked + 1);
        let note = |error: &anyhow::Error| {
            self.failed.update(|failed| failed + 1);
            if self.failed.get() <= 5 {
                eprintln!("A call failed: {error:#}");
            }
        };
        outcome.inspect_err(note).ok()
    }

    /// Checked, and failed.
    pub fn counts(&self) -> (u64, u64) {
        (self.checked.get(), self.failed.get())
    }
}
