//! Which raw notes are due, and what a model's answers about one do to the articles.
//!
//! An article has a section for each note that it draws on. Compiling a note rewrites only that
//! note's sections, so no note can take away what another, or the owner, has said.

use std::collections::{BTreeMap, HashSet};

use jiff::civil::Date;
use matins_domain::wiki::RAW;
use matins_domain::{Failure, Id, Result};
use matins_memory::file;
use serde::{Deserialize, Serialize};

use crate::page::{link_to, name_of, property, split, topic};
use crate::progress::{Compiled, Generated};
use crate::raw::pieces;
use crate::section::Section;
use crate::{Catalogue, Folder, Page, drafts};

/// Of one call's share of a note. It fits a small local model, with room for the answer.
const PART_BYTES: usize = 16_000;
/// What an article that Matins began has in its front matter.
const OWN_PROPERTIES: [&str; 2] = ["title", "created"];

#[derive(Default)]
pub struct Plan {
    pub due: Vec<Due>,
    pub unchanged: usize,
    pub unreadable: Vec<Failure>,
}

pub struct Due {
    pub page: Page,
    /// Those that draw on an earlier version. `None` for a new note.
    pub articles: Option<Vec<String>>,
    print: Id,
}

impl Due {
    /// What each call is about.
    pub fn parts(&self) -> Vec<&str> {
        pieces(self.page.body().trim(), PART_BYTES)
    }
}

pub struct Applied {
    /// The keys of the articles that now draw on the note.
    pub articles: Vec<String>,
    pub reversal: Reversal,
}

/// What it takes to undo the compiling of one note. Its JSON form is stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reversal {
    note: String,
    sections: BTreeMap<String, String>,
}

impl Folder {
    /// With `is_full`, as it would be for a rebuild. It writes nothing.
    pub fn plan(&self, is_full: bool) -> Result<Plan> {
        let (mut progress, mut plan) = (self.progress()?, Plan::default());
        let generation = (progress.generation + u32::from(is_full)).to_string();
        for key in self.keys(RAW)? {
            let page = match crate::folder::read(&self.root().join(&key), &key) {
                Ok(page) => page,
                Err(failure) => {
                    plan.unreadable.push(failure);
                    continue;
                }
            };
            // A new tag in its front matter is no reason to pay again.
            let (print, known) = (Id::of(&[&generation, page.body().trim()]), progress.notes.remove(&key));
            match known {
                Some(known) if known.print == print => plan.unchanged += 1,
                None if page.body().trim().is_empty() => plan.unchanged += 1,
                known => plan.due.push(Due { page, print, articles: known.map(|known| known.articles) }),
            }
        }
        Ok(plan)
    }

    /// The answers that an interrupted run has left, one for each of the first parts.
    pub fn answers(&self, due: &Due) -> Result<Vec<String>> {
        let record = self.generated(&due.page.key)?;
        Ok(if record.print == Some(due.print) { record.answers } else { Vec::new() })
    }

    pub fn keep_answers(&self, due: &Due, answers: &[String]) -> Result<()> {
        let record = self.generated(&due.page.key)?;
        self.keep_generated(
            &due.page.key,
            &Generated { print: Some(due.print), answers: answers.to_vec(), ..record },
        )
    }

    /// Writes the kept answers into the articles. It can break off anywhere and be repeated.
    pub fn apply(&self, due: &Due, catalogue: &mut Catalogue, today: Date) -> Result<Applied> {
        let (note, title) = (&due.page.key, due.page.title());
        let fallback = if topic(&title).is_empty() { "Untitled" } else { &title };
        let mut topics: BTreeMap<String, drafts::Draft> = BTreeMap::new();
        for draft in drafts::read(&self.answers(due)?, fallback) {
            let key = catalogue.key_for(&draft.title);
            // Two titles may be one article's.
            match topics.get_mut(&key) {
                Some(known) => known.text += &format!("\n\n{}", draft.text),
                None => drop(topics.insert(key, draft)),
            }
        }
        let find = |target: &str| {
            let known = |title: &str| {
                let is_new =
                    |(key, draft): (_, &drafts::Draft)| (topic(&draft.title) == topic(title)).then_some(key);
                catalogue
                    .find(title)
                    .or_else(|| topics.iter().find_map(is_new))
                    .map(|key| name_of(key).to_owned())
            };
            known(target).or_else(|| known(target.split('#').next()?))
        };
        let mut sections = BTreeMap::new();
        for (key, draft) in &topics {
            let text = drafts::safe(&draft.text, find)?;
            let others =
                topics.keys().filter(|other| *other != key).map(|other| format!("[[{}", name_of(other)));
            let unlinked =
                others.filter(|link| !["]]", "|"].iter().any(|end| text.contains(&format!("{link}{end}"))));
            let unlinked: Vec<String> = unlinked.take(5).map(|link| link + "]]").collect();
            let see_also = if unlinked.is_empty() {
                String::new()
            } else {
                format!("See also: {}\n\n", unlinked.join(", "))
            };
            sections.insert(key.clone(), format!("{text}\n\n{see_also}Source: {}", link_to(note, &title)));
        }
        let opening = |key: &str| {
            let title = topics.get(key).map_or("", |draft| &draft.title);
            format!("---\n{}created: {today}\n---\n", property("title", title))
        };
        let earlier = self.replace_sections(note, &sections, catalogue, opening)?;
        let articles: Vec<String> = sections.into_keys().collect();
        let compiled = Compiled { print: due.print, articles: articles.clone() };
        self.change_progress(|progress| drop(progress.notes.insert(note.clone(), compiled)))?;
        Ok(Applied { articles, reversal: Reversal { note: note.clone(), sections: earlier } })
    }

    /// Puts back what was generated before, around any edits since. The note is then due again.
    pub fn take_back(&self, Reversal { note, sections }: &Reversal) -> Result<()> {
        let mut catalogue = Catalogue::of(self)?;
        self.forget(note, sections, &mut catalogue)?;
        catalogue.write_index(self)
    }

    /// Makes every note due, and takes out what was compiled from notes that are gone.
    pub fn begin_rebuild(&self) -> Result<()> {
        let mut catalogue = Catalogue::of(self)?;
        for note in self.progress()?.notes.keys().filter(|note| !file::is_taken(&self.root().join(note))) {
            self.forget(note, &BTreeMap::new(), &mut catalogue)?;
        }
        self.change_progress(|progress| progress.generation += 1)?;
        catalogue.write_index(self)
    }

    fn forget(
        &self,
        note: &str,
        sections: &BTreeMap<String, String>,
        catalogue: &mut Catalogue,
    ) -> Result<()> {
        self.replace_sections(note, sections, catalogue, |key| {
            format!("---\n{}---\n", property("title", name_of(key)))
        })?;
        let sections = self.as_named_now(sections, catalogue);
        self.keep_generated(note, &Generated { sections, ..Generated::default() })?;
        self.change_progress(|progress| drop(progress.notes.remove(note)))
    }

    /// An article that the owner has renamed or moved is known by its title.
    fn as_named_now(
        &self,
        sections: &BTreeMap<String, String>,
        catalogue: &Catalogue,
    ) -> BTreeMap<String, String> {
        let moved = |key: &String| catalogue.find(name_of(key)).filter(|_| !self.root().join(key).exists());
        sections.iter().map(|(key, text)| (moved(key).unwrap_or(key).clone(), text.clone())).collect()
    }

    /// Gives the sections as they were. `opening` begins a new article.
    fn replace_sections(
        &self,
        note: &str,
        sections: &BTreeMap<String, String>,
        catalogue: &mut Catalogue,
        opening: impl Fn(&str) -> String,
    ) -> Result<BTreeMap<String, String>> {
        let (name, mut record) = (format!("from-{}", Id::of(&["wiki", note])), self.generated(note)?);
        let sections = &self.as_named_now(sections, catalogue);
        record.sections = self.as_named_now(&record.sections, catalogue);
        let ours: HashSet<&str> = record.sections.values().flat_map(|text| text.lines()).collect();
        // They are found by their markers, since the owner may have renamed or moved an article.
        let holders = catalogue.articles.iter().filter(|article| article.sections.contains(&name));
        let former: Vec<String> =
            holders.map(|it| it.key.clone()).filter(|key| !sections.contains_key(key)).collect();
        sections.keys().try_for_each(|key| self.path(key).and_then(|path| file::read(&path)).map(drop))?;
        for key in sections.keys().chain(&former) {
            let (path, text) = (self.path_to_write(key)?, sections.get(key).map_or("", String::as_str));
            let earlier = record.sections.get(key).filter(|_| path.exists()).map_or("", String::as_str);
            let section = Section { name: &name, ours: &ours, earlier };
            file::edit(&path, |found| {
                let article =
                    section.write(&if found.is_empty() { opening(key) } else { found.to_owned() }, text);
                Ok(if text.is_empty() && is_bare(&article) { String::new() } else { article })
            })?;
            file::remove_if_blank(&path)?;
            catalogue.look_again(self, key);
        }
        let earlier = std::mem::replace(&mut record.sections, sections.clone());
        self.keep_generated(note, &record).map(|()| earlier)
    }
}

/// Nothing in it is the owner's, or another note's.
fn is_bare(article: &str) -> bool {
    let (front_matter, body) = split(article);
    let is_own = |line: &str| line.split_once(':').is_some_and(|(name, _)| OWN_PROPERTIES.contains(&name));
    body.trim().is_empty() && front_matter.unwrap_or_default().lines().all(is_own)
}
