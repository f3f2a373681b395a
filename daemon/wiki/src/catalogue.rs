//! The articles that a wiki has, and its index.

use std::collections::{HashMap, HashSet};

use matins_domain::Result;
use matins_domain::text::one_line;
use matins_domain::wiki::ARTICLES;
use matins_memory::{file, inert};

use crate::drafts::relinked;
use crate::page::{file_name, name_of, topic};
use crate::passages::terms;
use crate::progress::Generated;
use crate::section::{self, Section};
use crate::{Folder, Page};

pub const INDEX: &str = "20_wiki/_index.md";
/// How many articles a model is told of, and of how many it gets the beginning.
const MOST_NAMED: usize = 100;
const MOST_QUOTED: usize = 12;
const SUMMARY_LENGTH: usize = 240;

pub(crate) struct Article {
    pub key: String,
    pub title: String,
    summary: String,
    /// The names of its generated parts.
    pub sections: Vec<String>,
}

#[derive(Default)]
pub struct Catalogue {
    pub(crate) articles: Vec<Article>,
    /// By the topic of each name, title and alias.
    keys: HashMap<String, String>,
}

impl Catalogue {
    pub fn of(folder: &Folder) -> Result<Self> {
        let mut catalogue = Self::default();
        folder.pages(ARTICLES)?.iter().filter(|page| page.key != INDEX).for_each(|page| catalogue.add(page));
        Ok(catalogue)
    }

    pub(crate) fn add(&mut self, page: &Page) {
        let (title, properties) = (page.title(), page.properties());
        let aliases = properties.get("aliases").and_then(|aliases| aliases.as_sequence());
        for other in aliases.into_iter().flatten().filter_map(|alias| alias.as_str()).chain([title.as_str()])
        {
            self.keys.entry(topic(other)).or_insert_with(|| page.key.clone());
        }
        self.keys.insert(topic(page.name()), page.key.clone());
        let is_prose = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with(['#', '<']);
        let first =
            page.body().lines().find(is_prose).unwrap_or_default().trim_start_matches(['-', '>', ' ']);
        let summary = one_line(&relinked(first, |_, label| label.to_owned()), SUMMARY_LENGTH);
        let sections = section::names(&page.text).map(str::to_owned).collect();
        self.articles.push(Article { key: page.key.clone(), title, summary, sections });
    }

    /// After a write to it.
    pub(crate) fn look_again(&mut self, folder: &Folder, key: &str) {
        self.articles.retain(|article| article.key != key);
        self.keys.retain(|_, known| known != key);
        folder.page(key).iter().for_each(|page| self.add(page));
    }

    pub(crate) fn find(&self, title: &str) -> Option<&String> {
        self.keys.get(&topic(title))
    }

    /// That of the article with this title, whether or not it exists. A new one lies directly in `20_wiki/`.
    pub(crate) fn key_for(&self, title: &str) -> String {
        let new = || format!("{ARTICLES}/{}.md", file_name(&title.replace('#', " sharp")));
        self.find(title).cloned().unwrap_or_else(new)
    }

    /// For a model that is to compile this text: a line for each article, those that it names first.
    pub fn listing_for(&self, text: &str) -> String {
        let words: HashSet<String> = terms(text).collect();
        let share_named = |article: &Article| {
            let named: Vec<bool> = terms(&article.title).map(|term| words.contains(&term)).collect();
            100 * named.iter().filter(|is_named| **is_named).count() / named.len().max(1)
        };
        let mut ranked: Vec<_> =
            self.articles.iter().map(|article| (share_named(article), article)).collect();
        ranked.sort_by_key(|(share, _)| std::cmp::Reverse(*share));
        let line = |(place, (share, article)): (usize, &(usize, &Article))| match *share > 0
            && place < MOST_QUOTED
        {
            true => format!("- {}\n  > {}\n", article.title, article.summary),
            false => format!("- {}\n", article.title),
        };
        ranked.iter().take(MOST_NAMED).enumerate().map(line).collect()
    }

    pub fn write_index(&self, folder: &Folder) -> Result<()> {
        let mut articles: Vec<&Article> = self.articles.iter().collect();
        articles.sort_by_cached_key(|article| (article.title.to_lowercase(), article.key.clone()));
        let line = |Article { key, summary, .. }: &&Article| {
            let line = inert(&format!("- [[{}]]: {}", name_of(key), one_line(summary, SUMMARY_LENGTH / 2)));
            line.trim_end_matches([':', ' ']).to_owned()
        };
        let text = articles.iter().map(line).collect::<Vec<_>>().join("\n");
        let (mut record, path) = (folder.generated(INDEX)?, folder.path_to_write(INDEX)?);
        let earlier = record.sections.get(INDEX).filter(|_| path.exists()).cloned().unwrap_or_default();
        if earlier == text && record.answers.is_empty() {
            return Ok(());
        }
        // After a crash from here on, these lines are still known for Matins's.
        record.answers.push(text.clone());
        folder.keep_generated(INDEX, &record)?;
        let ours = record.answers.iter().chain([&earlier]).flat_map(|text| text.lines()).collect();
        let section = Section { name: "index", ours: &ours, earlier: &earlier };
        file::edit(&path, |note| Ok(section.write(if note.is_empty() { "# Index\n" } else { note }, &text)))?;
        folder.keep_generated(
            INDEX,
            &Generated { sections: [(INDEX.to_owned(), text)].into(), ..Generated::default() },
        )
    }
}
