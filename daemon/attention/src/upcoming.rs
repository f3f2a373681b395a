//! The birthdays, milestones and deadlines in memory that the next week brings.

use jiff::civil::Date;
use matins_domain::text::Checkbox;
use matins_domain::{Id, Label, Mention};
use matins_prose::{WrittenDate, dates, names_anniversary, shorten};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Scene;

const DAYS_AHEAD: i64 = 7;
/// For a milestone whose box is still unticked.
const DAYS_OVERDUE: i64 = 3;
const LENGTH: usize = 80;
/// A date in a line or under a heading that starts like this says when something was written.
const RECORDS: &str = "updated created modified last learned status log history journal";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DatedPage<'a> {
    /// About the owner. A date without a year, or of a birth or a wedding, comes round each year.
    Personal,
    /// About others. Every date that has passed comes round each year.
    People,
    /// Only dates such as 2027-03-14 count, and once. Holds the project's name, if it is one's.
    Plans(Option<&'a str>),
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Upcoming {
    #[schemars(with = "String")]
    pub date: Date,
    /// As the brief has it: "Sunday: Mia's birthday is March 14".
    pub line: String,
    /// The line as it stands in its page.
    #[serde(skip)]
    pub written: String,
    #[serde(skip)]
    pub page: String,
    #[serde(skip)]
    pub label: Label,
}

impl Upcoming {
    /// Next year's birthday has another id.
    pub fn mention(&self) -> Mention {
        let id = Id::of(&["date", &self.date.to_string(), &self.written]);
        Mention::new(id, "date", &self.line, self.label.clone())
    }
}

impl Scene<'_> {
    /// `text` is a page's, without its comments.
    pub fn upcoming(&self, page: DatedPage, text: &str) -> Vec<Upcoming> {
        let (mut found, mut heading) = (Vec::new(), "");
        for written in text.lines() {
            if written.starts_with('#') {
                heading = written;
            }
            let task = Checkbox::parse(written);
            let said = task.as_ref().map_or(written, |task| task.text);
            let said = said.trim_start_matches(['\u{feff}', ' ', '\t', '>', '#', '-', '*', '+']);
            if task.as_ref().is_some_and(|task| !task.open) || said.starts_with("~~") {
                continue;
            }
            let days = dates(said).into_iter().filter_map(|date| self.next_day(page, date, [heading, said]));
            let reach = -DAYS_AHEAD..=if task.is_some() { DAYS_OVERDUE } else { 0 };
            if let Some(date) = days.filter(|day| reach.contains(&self.moment.days_since(*day))).min() {
                let line = format!("{}: {}", self.phrases.day(&self.moment, date), plain(page, said, date));
                let (written, page, label) = (written.to_owned(), String::new(), Label::default());
                found.push(Upcoming { date, line, written, page, label });
            }
        }
        found
    }

    /// `context` is the date's line and its heading.
    fn next_day(&self, page: DatedPage, date: WrittenDate, context: [&str; 2]) -> Option<Date> {
        let today = self.moment.today();
        // 2000 was a leap year.
        let first = Date::new(date.year.unwrap_or(2000), date.month, date.day).ok()?;
        let is_anniversary = context.into_iter().any(names_anniversary);
        if first <= today && date.year.is_some() && !is_anniversary && context.into_iter().any(is_record) {
            return None;
        }
        let is_yearly = match page {
            DatedPage::Plans(_) => return date.is_iso.then_some(first),
            DatedPage::Personal => date.year.is_none() || is_anniversary,
            DatedPage::People => true,
        };
        if !is_yearly || first >= today {
            return Some(first);
        }
        // Adding years takes 29 February to the 28th where it must.
        let in_year = |year: i16| first.checked_add(jiff::Span::new().years(year - first.year())).ok();
        [today.year(), today.year() + 1].into_iter().filter_map(in_year).find(|day| *day >= today)
    }
}

fn is_record(text: &str) -> bool {
    let first = text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    RECORDS.split(' ').any(|word| word.eq_ignore_ascii_case(first))
}

/// Without markup, or a date at its start.
fn plain(page: DatedPage, said: &str, date: Date) -> String {
    let said = ["[[", "]]", "**", "\\"].iter().fold(said.to_owned(), |text, markup| text.replace(markup, ""));
    let edges = [' ', '|', ':', '-', '–', '—'];
    let said = said.trim_matches(edges);
    let undated = said.strip_prefix(&date.to_string()).filter(|rest| rest.starts_with(edges));
    let said = undated.map_or(said, |rest| rest.trim_start_matches(edges));
    match page {
        DatedPage::Plans(Some(project)) => {
            format!("{} ({})", shorten(said, LENGTH - 20), shorten(project, 20))
        }
        _ => shorten(said, LENGTH),
    }
}
