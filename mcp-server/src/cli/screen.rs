//! Standard output for a person: wrapped, and with nothing in it that a terminal would act on.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm, core::display_width};

use crate::domain::text::plain;

const WIDTH: usize = 100;
const INDENT: &str = "  ";

/// How a label is coloured, on a terminal.
#[derive(Debug, Clone, Copy)]
pub enum Tone {
    Quiet,
    Loud,
    Good,
    Notable,
    Bad,
}

/// Buffered: call [`Self::flush`] before waiting for anything, and at the end.
pub struct Screen {
    out: BufWriter<Stdout>,
    coloured: bool,
    blank: bool,
}

impl Screen {
    /// Uses colour only on a terminal that can show it, and never under `NO_COLOR`.
    pub fn new() -> Self {
        let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let capable = cfg!(unix) && std::env::var_os("TERM").is_some_and(|term| term != "dumb");
        let coloured = io::stdout().is_terminal() && capable && !declined;
        Self { out: BufWriter::new(io::stdout()), coloured, blank: true }
    }

    /// After an empty line, unless it is the first thing shown.
    pub fn heading(&mut self, text: &str) -> io::Result<()> {
        if !self.blank {
            self.gap()?;
        }
        let style = self.style(Tone::Loud);
        wrap(text, WIDTH)
            .iter()
            .try_for_each(|line| self.write(format_args!("{style}{line}{style:#}")))
    }

    /// An empty line.
    pub fn gap(&mut self) -> io::Result<()> {
        self.write(format_args!(""))
    }

    /// Wrapped at the margin. Line breaks in `text` become spaces.
    pub fn paragraph(&mut self, text: &str) -> io::Result<()> {
        wrap(text, WIDTH).iter().try_for_each(|line| self.write(format_args!("{line}")))
    }

    /// As [`Self::paragraph`], set in under a heading.
    pub fn indented(&mut self, text: &str) -> io::Result<()> {
        wrap(text, WIDTH - INDENT.len())
            .iter()
            .try_for_each(|line| self.write(format_args!("{INDENT}{line}")))
    }

    /// `text` hangs to the right of `label`, which keeps its padding.
    pub fn item(&mut self, tone: Tone, label: &str, text: &str) -> io::Result<()> {
        let style = self.style(tone);
        let hang = display_width(label);
        let mut label = format!("{style}{}{style:#}", inert(label));
        for line in wrap(text, WIDTH.saturating_sub(hang + 2 * INDENT.len()).max(WIDTH / 3)) {
            self.write(format_args!("{INDENT}{label}{INDENT}{line}"))?;
            label = " ".repeat(hang);
        }
        Ok(())
    }

    /// Never wrapped or trimmed: a table's row, or something to copy.
    pub fn line(&mut self, text: &str) -> io::Result<()> {
        self.write(format_args!("{}", inert(text)))
    }

    /// Shows what has been written so far. A closed pipe may only come to light here.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn write(&mut self, line: std::fmt::Arguments<'_>) -> io::Result<()> {
        self.blank = false;
        writeln!(self.out, "{line}")
    }

    fn style(&self, tone: Tone) -> Style {
        match tone {
            _ if !self.coloured => Style::new(),
            Tone::Quiet => Style::new().dimmed(),
            Tone::Loud => Style::new().bold(),
            Tone::Good => AnsiColor::Green.on_default(),
            Tone::Notable => AnsiColor::Yellow.on_default(),
            Tone::Bad => AnsiColor::Red.on_default().bold(),
        }
    }
}

/// A line on standard error, beside the result.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{}", inert(text));
}

/// Drawn on standard error, and only when that is a terminal.
pub fn progress_bar(task: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    ProgressBar::new(steps as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear)
}

fn inert(text: &str) -> String {
    let before = text.len() - text.trim_start().len();
    let after = text.trim_start();
    let after = after.len() - after.trim_end().len();
    format!("{:before$}{}{:after$}", "", plain(text, usize::MAX), "")
}

/// Only at spaces, so that references, ids and addresses can be copied whole.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = Options::new(width)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .wrap_algorithm(WrapAlgorithm::FirstFit)
        .break_words(false);
    textwrap::wrap(&plain(text, usize::MAX), options).into_iter().map(Into::into).collect()
}
