//! The conversation as lines.

use matins_actions::Step;
use matins_actions::read::{Spoken, Waiting};
use matins_domain::kind;
use matins_domain::text::one_line;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use crate::markdown;
use crate::wrap::plain;

type Lines = Vec<Line<'static>>;

/// A message that is yet to be answered in full.
pub struct Live {
    pub number: u64,
    words: String,
    /// The last entry that was stored when it was sent.
    after: i64,
    pub steps: Vec<Step>,
    pub text: String,
}

impl Live {
    pub fn new(number: u64, words: String, after: i64) -> Self {
        Self { number, words, after, steps: Vec::new(), text: String::new() }
    }
}

#[derive(Default)]
pub struct Transcript {
    entries: Vec<Spoken>,
    /// What only this terminal has said, each after the entry with that number.
    notes: Vec<(i64, String)>,
    pub live: Vec<Live>,
    is_unfolded: bool,
    /// The entries and notes at that width.
    laid_out: Option<(usize, Lines)>,
}

impl Transcript {
    pub fn of(entries: Vec<Spoken>) -> Self {
        Self { entries, ..Self::default() }
    }

    pub fn last_number(&self) -> i64 {
        self.entries.last().map_or(0, |entry| entry.number)
    }

    pub fn update(&mut self, entries: Vec<Spoken>) {
        (self.entries, self.laid_out) = (entries, None);
    }

    pub fn note(&mut self, text: String) {
        self.notes.push((self.last_number(), text));
        self.laid_out = None;
    }

    pub fn toggle_steps(&mut self) {
        (self.is_unfolded, self.laid_out) = (!self.is_unfolded, None);
    }

    /// What has been said, and what is being said.
    pub fn lines(&mut self, width: usize) -> (&Lines, Lines) {
        let stored = self.laid_out.take().filter(|(known, _)| *known == width);
        let (stored, live) = (stored.unwrap_or_else(|| (width, self.stored(width))), self.running(width));
        (&self.laid_out.insert(stored).1, live)
    }

    fn stored(&self, width: usize) -> Lines {
        let entries = self.entries.iter().map(|entry| (entry.number, self.entry(entry, width)));
        let notes = self.notes.iter().map(|(after, text)| (*after, plain("", text, tone(text).dim(), width)));
        let mut blocks: Vec<(i64, Lines)> =
            entries.chain(notes).filter(|(_, lines)| !lines.is_empty()).collect();
        blocks.sort_by_key(|(number, _)| *number);
        blocks.into_iter().flat_map(|(_, lines)| lines.into_iter().chain([Line::default()])).collect()
    }

    fn entry(&self, entry @ Spoken { text, steps, time, .. }: &Spoken, width: usize) -> Lines {
        let mut lines = self.steps(steps, width);
        lines.extend(match entry.kind.as_str() {
            kind::SUMMARY => Vec::new(),
            kind::OWNER | kind::COMMAND => typed(text, width),
            kind::MODEL => markdown::render(text, width),
            kind::QUOTED => plain("│ ", &one_line(text, 200), Style::new().dim(), width),
            // One that still waits is shown in full below.
            kind::APPROVAL => plain("", &one_line(text, 100), Style::new().dim(), width),
            kind::REPLY => plain("", text, tone(text), width),
            kind => {
                let heading = format!("{kind}, {}", matins_actions::read::minute(time));
                [vec![heading.yellow().into()], plain("", text, Style::new(), width)].concat()
            }
        });
        lines
    }

    fn running(&self, width: usize) -> Lines {
        let mut lines = Vec::new();
        for Live { words, after, steps, text, .. } in &self.live {
            if !self
                .entries
                .iter()
                .any(|entry| entry.number > *after && entry.is_typed() && entry.text == *words)
            {
                lines.extend(typed(words, width).into_iter().chain([Line::default()]));
            }
            let answer = [self.steps(steps, width), markdown::render(text, width)].concat();
            let gap = (!answer.is_empty()).then(Line::default);
            lines.extend(answer.into_iter().chain(gap));
        }
        lines
    }

    fn steps(&self, steps: &[Step], width: usize) -> Lines {
        let dim = Style::new().dim();
        let in_full =
            |Step { tool, arguments }: &Step| plain("▾ ", &format!("{tool} {arguments}"), dim, width);
        let names: Vec<&str> = steps.iter().map(|step| step.tool.as_str()).collect();
        match self.is_unfolded || steps.is_empty() {
            true => steps.iter().flat_map(in_full).collect(),
            false => plain("▸ ", &one_line(&names.join(", "), width.saturating_sub(2)), dim, width),
        }
    }
}

/// All that the first of them would do.
pub fn approval(waiting: &[Waiting], width: usize) -> Lines {
    let Some(Waiting { tool, text, .. }) = waiting.first() else { return Vec::new() };
    let others = if waiting.len() > 1 { format!(" (1 of {})", waiting.len()) } else { String::new() };
    let marked = Style::new().yellow().bold();
    let mut lines = [
        plain("", &format!("Approve {tool}?{others}"), marked, width - 2),
        plain("", text, Style::new(), width - 2),
    ]
    .concat();
    lines.extend(plain("", "Ctrl-Y approves · Ctrl-N denies", marked, width - 2));
    lines.iter_mut().for_each(|line| line.spans.insert(0, "┃ ".yellow()));
    lines
}

fn typed(text: &str, width: usize) -> Lines {
    plain("› ", text, Style::new().bold(), width)
}

fn tone(text: &str) -> Style {
    if text.starts_with('⚠') { Style::new().red() } else { Style::new() }
}
