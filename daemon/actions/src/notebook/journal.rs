//! The pages that reviews read and write.

use jiff::ToSpan;
use matins_attention::Scene;
use matins_attention::review::{CHORE_DAYS, Cadence, Noted, Notes, Period};
use matins_domain::text::Checkbox;
use matins_domain::{Label, Result};
use matins_memory::{Line, Page, inert};

use crate::App;

const ROADMAP: &str = "roadmap.md";
const PROJECTS: &str = "projects/";
const OWN_JOURNAL: &str = "agent/journal.md";
/// A page of the journal has two generated parts, so that the facts can be renewed without a model.
const FACTS: &str = "review";
const ENTRY: &str = "entry";

/// Each with a label of its own.
pub type Lines = Vec<(String, Label)>;

/// Whether a review's model may change the page with this typed name.
pub fn is_kept_by_reviews(typed: &str) -> bool {
    Page::parse(typed).is_ok_and(|page| page.as_str() == ROADMAP || page.as_str().starts_with(PROJECTS))
}

fn page(path: &str) -> Result<Page> {
    Page::try_from(path.to_owned())
}

impl App {
    pub fn notes_for(&self, period: Period) -> Result<Notes> {
        let tasks =
            self.memory().tasks_between(period.last.saturating_sub(CHORE_DAYS.days()), period.last)?;
        let labels = self.labels_in(&Page::today(), tasks.iter().map(|task| task.text.as_str()))?;
        let tasks = tasks.into_iter().zip(labels);
        let tasks = tasks.map(|(task, label)| Noted {
            date: task.date,
            text: task.text,
            is_done: task.is_done,
            label,
        });
        let milestone = |(line, label): (String, Label)| {
            let task = Checkbox::parse(&line)?;
            let (date, text) = task.text.split_once(' ')?;
            Some(Noted { date: date.parse().ok()?, text: text.to_owned(), is_done: !task.open, label })
        };
        let milestones = self.lines_of(&page(ROADMAP)?)?.into_iter().filter_map(milestone).collect();
        Ok(Notes { tasks: tasks.collect(), milestones })
    }

    /// The roadmap, then the projects from the latest changed on. Each begins with a line that names it.
    pub fn plans(&self, most_projects: usize) -> Result<Vec<Lines>> {
        let mut projects = self.memory().pages()?;
        projects.retain(|listed| listed.page.as_str().starts_with(PROJECTS));
        projects.sort_by_key(|listed| std::cmp::Reverse(listed.modified));
        let projects = projects.into_iter().take(most_projects).map(|listed| listed.page);
        let named = |page: Page| {
            let name = (format!("From {page}:"), self.label_of_name(&page)?);
            Ok([name].into_iter().chain(self.lines_of(&page)?).collect())
        };
        [page(ROADMAP)?].into_iter().chain(projects).map(named).collect()
    }

    /// What a model wrote about the days of a week, or the weeks of a month, latest first.
    pub fn entries_within(&self, scene: &Scene, period: Period) -> Result<Lines> {
        let mut part = match period.cadence {
            Cadence::Evening => return Ok(Vec::new()),
            Cadence::Weekly => scene.period(Cadence::Evening, period.last),
            Cadence::Monthly => scene.period(Cadence::Weekly, period.last),
        };
        let mut entries = Vec::new();
        while part.last >= period.first {
            let dated =
                self.entry(part)?.into_iter().map(|(line, label)| (format!("{}: {line}", part.last), label));
            entries.extend(dated);
            part = scene.period_before(part);
        }
        Ok(entries)
    }

    /// What a model wrote about this period, as it stands on the page.
    pub fn entry(&self, period: Period) -> Result<Lines> {
        let page = page(&period.page())?;
        self.labelled(&page, self.memory().fenced(&page, ENTRY).unwrap_or_default())
    }

    /// `sections` are headings, each with lines of plain text.
    pub fn write_facts(&self, period: Period, title: &str, sections: &[(&str, Lines)]) -> Result<()> {
        let (mut text, mut labelled) = (vec![format!("## {title}")], Lines::new());
        for (heading, lines) in sections {
            let items: Lines = lines
                .iter()
                .map(|(line, label)| (Line::Text(line.clone()).rendered(), label.clone()))
                .collect();
            text.extend([String::new(), format!("### {heading}"), String::new()]);
            text.extend(items.iter().map(|(line, _)| line.clone()));
            labelled.extend(items);
        }
        self.write_memory(&labelled, |memory| {
            memory.write_fenced(&page(&period.page())?, FACTS, &text).map(drop)
        })
    }

    /// It takes the place of what was written before for the scene's spheres.
    pub fn write_entry(&self, scene: &Scene, period: Period, mut text: &str, label: &Label) -> Result<()> {
        // On a day's page, a box would pass for a task of the owner's.
        while let Some(task) = Checkbox::parse(text) {
            text = task.text;
        }
        let others = self.entry(period)?.into_iter().filter(|(_, label)| !scene.covers(label));
        let lines: Vec<String> = others.map(|(line, _)| line).chain([inert(text)]).collect();
        self.write_memory(&[(inert(text), label.clone())], |memory| {
            memory.write_fenced(&page(&period.page())?, ENTRY, &lines).map(drop)
        })
    }

    /// Adds to Matins's record of what it did itself.
    pub fn write_record(&self, heading: &str, lines: Lines) -> Result<()> {
        let items: Lines =
            lines.into_iter().map(|(line, label)| (Line::Text(line).rendered(), label)).collect();
        let text: Vec<String> = items.iter().map(|(line, _)| line.clone()).collect();
        self.write_memory(&items, |memory| memory.append(&page(OWN_JOURNAL)?, Some(heading), &text).map(drop))
    }

    /// A page that cannot be read has none.
    pub(crate) fn lines_of(&self, page: &Page) -> Result<Lines> {
        let text = self.memory().searchable(page).unwrap_or_default();
        self.labelled(page, text.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect())
    }

    fn labelled(&self, page: &Page, lines: Vec<String>) -> Result<Lines> {
        let labels = self.labels_in(page, lines.iter().map(String::as_str))?;
        Ok(lines.into_iter().zip(labels).collect())
    }
}
