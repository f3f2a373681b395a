//! The page of memory for one person's meetings. The owner's edits to it change the loops that it holds.

use jiff::civil::Date;
use matins_attention::{Excerpt, Scene, due_in, latest_entry, plain_words};
use matins_domain::text::Checkbox;
use matins_domain::{Id, Label, Mention, Moment, Person, Result};
use matins_memory::{Memory, Page, inert};
use matins_prose::shorten;
use matins_store::Matter;

use crate::App;
use crate::notebook::{id_of_page, page_of};

const FOLDER: &str = "one-to-ones/";
const EXCERPT_LENGTH: usize = 240;

/// By address, since names change and anyone can take one.
pub(super) fn page_for(person: &Person) -> Result<Page> {
    let is_plain = |c: char| c.is_alphanumeric() || "@.+_-".contains(c);
    let name = person.address.trim_start_matches('.').replace(|c| !is_plain(c), "-");
    Page::parse(&format!("{FOLDER}{name}.md"))
}

pub(super) fn line_for(text: &str, matter: Option<Id>) -> String {
    inert(&format!("- {text}")) + &matter.map(|id| format!(" {}", marker(id))).unwrap_or_default()
}

fn marker(id: Id) -> String {
    format!("<!--loop:{id}-->")
}

impl App {
    /// A line that is reworded changes its loop, and one that is ticked or deleted ends it.
    pub(crate) fn follow_edits(&self, page: &str, text: &str) -> Result<()> {
        // An editor may be caught between emptying a file and writing it.
        if !page.starts_with(FOLDER) || text.is_empty() {
            return Ok(());
        }
        let now = self.scene()?.moment;
        for mut matter in self.records.matters_on(id_of_page(&page.to_owned().try_into()?))? {
            let line = text.lines().find(|line| line.contains(&marker(matter.id))).unwrap_or_default();
            let task = Checkbox::parse(line);
            let words = plain_words(task.as_ref().map_or(line, |task| task.text));
            if words.is_empty() || words.starts_with("~~") || task.is_some_and(|task| !task.open) {
                self.records.end_matters(&[matter.id], Some(now.now))?;
                continue;
            }
            if words != plain_words(&line_for(&matter.text, None)) {
                reword(&mut matter, words, &now);
            }
            self.records.keep_matters(&[matter])?;
        }
        Ok(())
    }

    /// What was recorded last time, or a later note that is plainly about the meeting. Only lines that are
    /// `allowed` are taken.
    pub(super) fn last_notes(
        &self,
        scene: &Scene,
        person: &Person,
        meeting: Option<&matins_attention::Meeting>,
        allowed: &dyn Fn(&Label) -> bool,
    ) -> Result<Option<Excerpt>> {
        let (memory, mut found) = (self.memory(), Vec::new());
        for item in scene.writings_about(person, meeting)?.iter().take(8) {
            let day = scene.day_of_writing(item);
            found.extend(match page_of(item) {
                Some(page) => self.excerpt_of_page(scene, &memory, &page, day, allowed)?,
                None if allowed(&item.mention().label) => {
                    let text = scene.index.text(item)?;
                    latest_entry(&text, day, scene.moment.today())
                        .map(|(date, lines)| excerpt(date, &lines, item.mention()))
                }
                None => None,
            });
        }
        // Last, since it wins among those of one day.
        if let Ok(page) = page_for(person) {
            let item = scene.index.item(id_of_page(&page))?;
            let edited = item
                .map_or(scene.moment.today(), |item| scene.day_of_writing(&item).min(scene.moment.today()));
            found.extend(self.excerpt_of_page(scene, &memory, &page, edited, allowed)?);
        }
        Ok(found.into_iter().filter(|notes| scene.is_of_last_time(notes.date)).max_by_key(|notes| notes.date))
    }

    /// A page that cannot be read must not stop an alert.
    pub(super) fn excerpt_of_page(
        &self,
        scene: &Scene,
        memory: &Memory,
        page: &Page,
        edited: Date,
        allowed: &dyn Fn(&Label) -> bool,
    ) -> Result<Option<Excerpt>> {
        let text = memory.open(page).ok().flatten().unwrap_or_default();
        let visible = memory.searchable(page).unwrap_or_default();
        let Some((date, mut lines)) = latest_entry(&text, edited, scene.moment.today()) else {
            return Ok(None);
        };
        // What stands in a comment is no note.
        lines.retain(|(line, _)| visible.contains(line.split("<!--").next().unwrap_or_default().trim()));
        let of_page = Label::from_iter([&Label::OUTSIDE, &self.label_of_name(page)?]);
        let labels = self.labels_in(page, lines.iter().map(|(line, _)| *line))?;
        let (lines, labels): (Vec<_>, Vec<_>) =
            lines.into_iter().zip(labels).filter(|(_, it)| allowed(it)).unzip();
        let label = labels.iter().chain([&of_page]).collect();
        Ok((!lines.is_empty() && allowed(&label))
            .then(|| excerpt(date, &lines, Mention::new(id_of_page(page), "memory", "", label))))
    }
}

/// Its date stays, unless the words for it have changed.
fn reword(matter: &mut Matter, words: String, now: &Moment) {
    let then = Moment { now: matter.since, zone: now.zone.clone() };
    if due_in(&words, &then) != due_in(&matter.text, &then) {
        matter.due = due_in(&words, now);
    }
    matter.text = words;
}

fn excerpt(date: Date, lines: &[(&str, String)], of: Mention) -> Excerpt {
    let words: Vec<&str> = lines.iter().map(|(_, words)| words.as_str()).collect();
    Excerpt { date, mention: Mention { line: shorten(&words.join(" · "), EXCERPT_LENGTH), ..of } }
}
