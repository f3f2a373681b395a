//! The day's plan, and how its lines are spelled in Markdown.

use jiff::civil::Date;
use matins_domain::Id;
use matins_domain::text::Checkbox;

use crate::escape::plain;

const TITLE: &str = "# %A %-d %B %Y";
const ID_OPEN: &str = "<!--loop:";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    pub date: Date,
    /// One without lines is left out.
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    pub heading: String,
    pub lines: Vec<Line>,
}

/// One list item. Its text is plain, and may be a stranger's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Line {
    Text(String),
    /// Has a box to tick.
    Loop {
        id: Id,
        text: String,
    },
}

impl Plan {
    /// As they are written to the file.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.date.strftime(TITLE).to_string()];
        for section in self.sections.iter().filter(|section| !section.lines.is_empty()) {
            lines.push(format!("## {}", plain(&section.heading)));
            lines.extend(section.lines.iter().map(Line::rendered));
        }
        lines
    }
}

impl Line {
    /// As it is written to the file.
    pub fn rendered(&self) -> String {
        match self {
            Self::Text(text) => format!("- {}", plain(text)).trim_end().to_owned(),
            Self::Loop { id, text } => format!("- [ ] {} {ID_OPEN}{id}-->", plain(text)),
        }
    }
}

pub fn title_date(line: &str) -> Option<Date> {
    Date::strptime(TITLE, line).ok()
}

/// Found anywhere in the line, since Obsidian's Tasks plugin appends a date when a box is ticked.
pub fn loop_id(line: &str) -> Option<Id> {
    line.split_once(ID_OPEN)?.1.split_once("-->")?.0.parse().ok()
}

pub fn ticked<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Id> {
    let mut ids = Vec::new();
    for done in lines.filter_map(Checkbox::parse).filter(|task| !task.open) {
        ids.extend(loop_id(done.text).filter(|id| !ids.contains(id)));
    }
    ids
}
