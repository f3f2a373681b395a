//! What code can find out about a question: the passages, their order in time, the links between them.

use std::collections::{HashMap, VecDeque};

use jiff::civil::Date;
use matins_domain::text::one_line;
use matins_domain::wiki::{ARTICLES, RAW};
use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::drafts::relinked;
use crate::passages::{Passage, ranked, terms};
use crate::resolve::Resolver;
use crate::{Folder, INDEX, Page, links};

const MOST_PASSAGES: usize = 12;
const MOST_PER_PAGE: usize = 3;
const LONGEST_QUESTION: usize = 2000;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Inquiry {
    Ask(String),
    Trace(String),
    Connect(String, String),
}

impl Inquiry {
    /// From "A, B", "A | B" or "A and B", or from two words.
    pub fn connecting(topics: &str) -> Result<Self> {
        let by_word = || topics.trim().split_once(' ').filter(|(_, second)| !second.trim().contains(' '));
        let pair = ["|", ",", "\" \"", " and ", " with "]
            .iter()
            .find_map(|gap| topics.split_once(gap))
            .or_else(by_word);
        let bare = |topic: &str| topic.trim_matches([' ', '"']).to_owned();
        pair.map(|(one, other)| Self::Connect(bare(one), bare(other))).ok_or_else(|| {
            Failure::rephrase("name two topics").with_fix("Put a comma between them, as in: sourdough, beer")
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Ask(question) => one_line(question, LONGEST_QUESTION),
            Self::Trace(idea) => format!("How {} developed", one_line(idea, LONGEST_QUESTION)),
            Self::Connect(one, other) => {
                one_line(&format!("What connects {one} and {other}"), 2 * LONGEST_QUESTION)
            }
        }
    }

    /// For a model.
    pub fn task(&self) -> String {
        let title = self.title();
        match self {
            Self::Ask(_) => format!("Answer this question: {title}"),
            Self::Trace(_) => {
                format!("{title}: tell it in order of time, with the dates, and say what changed.")
            }
            Self::Connect(..) => {
                format!("{title}: say what they share and where they differ. Say so if it is little.")
            }
        }
    }
}

pub(crate) struct Cited {
    pub key: String,
    pub title: String,
    pub date: Option<Date>,
    pub text: String,
}

/// Its passages are numbered from 1.
pub struct Findings {
    pub inquiry: Inquiry,
    pub(crate) passages: Vec<Cited>,
    /// What code has established, a line each, which needs no model.
    pub(crate) facts: Vec<String>,
}

impl Findings {
    /// For a model. Every line of a passage is quoted, so that it cannot pose as the next one.
    pub fn passages(&self) -> impl Iterator<Item = String> {
        self.passages.iter().zip(1..).map(|(Cited { title, date, text, .. }, number)| {
            let date = date.map(|date| format!(" ({date})")).unwrap_or_default();
            format!(
                "[{number}] {title}{date}\n{}",
                text.lines().map(|line| format!("  > {line}\n")).collect::<String>()
            )
        })
    }

    /// A question does. A timeline, and the links between two topics, are of use without one.
    pub fn needs_a_model(&self) -> bool {
        self.facts.is_empty()
    }
}

impl Folder {
    /// Earlier answers are no evidence, so `30_outputs/` is left out.
    pub fn look_into(&self, inquiry: Inquiry) -> Result<Findings> {
        let mut pages = [self.pages(ARTICLES)?, self.pages(RAW)?].concat();
        pages.retain(|page| page.key != INDEX);
        let about = |words: &str| {
            if words.len() > LONGEST_QUESTION || terms(words).next().is_none() {
                return Err(Failure::rephrase(format_args!(
                    "say what to look for, in up to {LONGEST_QUESTION} bytes"
                )));
            }
            let mut found = ranked(pages.iter(), words);
            // A topic's name is meant whole, where it occurs whole.
            if !matches!(inquiry, Inquiry::Ask(_)) && found.iter().any(|passage| passage.is_whole_match) {
                found.retain(|passage| passage.is_whole_match);
            }
            let nothing = Failure::fix(format_args!("the wiki has nothing on \"{}\"", one_line(words, 80)));
            if found.is_empty() {
                Err(nothing.with_fix("Use other words, or ingest something about it."))
            } else {
                Ok(found)
            }
        };
        let (passages, facts) = match &inquiry {
            Inquiry::Ask(question) => {
                (best(&about(question)?, MOST_PER_PAGE, MOST_PASSAGES).map(cited).collect(), Vec::new())
            }
            Inquiry::Trace(idea) => timeline(about(idea)?, idea),
            Inquiry::Connect(one, other) => bridge(&pages, [&about(one)?, &about(other)?]),
        };
        Ok(Findings { inquiry, passages, facts })
    }
}

fn best<'a>(found: &[Passage<'a>], per_page: usize, most: usize) -> impl Iterator<Item = Passage<'a>> {
    let mut taken: HashMap<&str, usize> = HashMap::new();
    let has_room = move |passage: &Passage<'a>| {
        let count = taken.entry(&passage.page.key).or_default();
        *count += 1;
        *count <= per_page
    };
    found.iter().copied().filter(has_room).take(most)
}

fn cited(Passage { page, text, .. }: Passage) -> Cited {
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.starts_with("<!--") && !line.is_empty()).collect();
    let text = relinked(&lines.join("\n"), |_, label| label.to_owned());
    Cited { key: page.key.clone(), title: page.title(), date: page.date(), text }
}

/// Raw notes, since an article is as old as its compiling. The first and the latest are always among them.
fn timeline(mut found: Vec<Passage>, idea: &str) -> (Vec<Cited>, Vec<String>) {
    if found.iter().any(|passage| passage.page.key.starts_with(RAW)) {
        found.retain(|passage| passage.page.key.starts_with(RAW));
    }
    let mut all: Vec<Cited> = best(&found, 1, usize::MAX).map(cited).collect();
    let dates = || all.iter().enumerate().filter_map(|(place, passage)| Some((passage.date?, place)));
    let (ends, mut places) = ([dates().min(), dates().max()].map(|end| end.map(|(_, place)| place)), 0..);
    all.retain(|_| places.next().is_some_and(|place| place < MOST_PASSAGES || ends.contains(&Some(place))));
    all.sort_by_key(|passage| (passage.date.is_none(), passage.date));
    let wanted: Vec<String> = terms(idea).collect();
    let line = |(Cited { date, text, .. }, number): (&Cited, usize)| {
        let mut sentences =
            text.lines().flat_map(|line| line.split_inclusive(". ")).filter(|line| !line.starts_with('#'));
        let sentence =
            sentences.find(|sentence| terms(sentence).any(|term| wanted.contains(&term))).unwrap_or(text);
        let date = date.map_or_else(|| "Undated".to_owned(), |date| date.to_string());
        format!("- {date}: {} [{number}]", one_line(&sentence.replace(['[', ']'], ""), 200))
    };
    let facts = all.iter().zip(1..).map(line).collect();
    (all, facts)
}

/// The pages that name both topics, and the shortest way by links from the best page of one to that of the other.
fn bridge(pages: &[Page], [one, other]: [&[Passage]; 2]) -> (Vec<Cited>, Vec<String>) {
    let is_shared = |passage: &Passage| other.iter().any(|known| known.page.key == passage.page.key);
    let shared: Vec<Passage> = best(one, 1, usize::MAX).filter(is_shared).take(4).collect();
    let way = shortest_way(
        pages,
        [one, other].map(|found| {
            found.iter().find(|passage| passage.page.key.starts_with(ARTICLES)).unwrap_or(&found[0]).page
        }),
    );
    let mut chosen: Vec<Passage> =
        shared.iter().copied().chain(best(one, 2, 4)).chain(best(other, 2, 4)).collect();
    for page in &way {
        let text = matins_domain::text::head(page.body().trim(), 600);
        let is_missing = chosen.iter().all(|known| known.page.key != page.key);
        chosen.extend(is_missing.then_some(Passage { page, text, is_whole_match: false }));
    }
    let mut seen = std::collections::HashSet::new();
    chosen.retain(|passage| seen.insert((&passage.page.key, passage.text)));
    let name = |page: &Page| {
        let number = chosen.iter().position(|known| known.page.key == page.key).unwrap_or(0) + 1;
        format!("{} [{number}]", page.title().replace(['[', ']'], ""))
    };
    let both: Vec<String> = shared.iter().map(|passage| name(passage.page)).collect();
    let facts = [
        Some(if both.is_empty() {
            "- No page names both.".to_owned()
        } else {
            format!("- Both are named in: {}", both.join(", "))
        }),
        match &way[..] {
            [] => Some("- No links lead from one to the other.".to_owned()),
            [_] => None,
            way => Some(format!(
                "- By links: {}",
                way.iter().map(|page| name(page)).collect::<Vec<_>>().join(" → ")
            )),
        },
    ];
    (chosen.iter().copied().map(cited).collect(), facts.into_iter().flatten().collect())
}

/// Links count in both directions. Empty if there is none, or only a long one.
fn shortest_way<'a>(pages: &'a [Page], ends: [&Page; 2]) -> Vec<&'a Page> {
    let resolver = Resolver::new(pages.iter().map(|page| page.key.as_str()));
    let mut neighbours = vec![Vec::new(); pages.len()];
    for (place, page) in pages.iter().enumerate() {
        for target in links::in_body(page).iter().filter_map(|link| resolver.resolve(place, &link.path)) {
            neighbours[place].push(target);
            neighbours[target].push(place);
        }
    }
    let [start, goal] = ends.map(|end| pages.iter().position(|page| page.key == end.key).unwrap_or(0));
    let (mut towards_goal, mut queue) = (HashMap::from([(goal, None)]), VecDeque::from([goal]));
    while let Some(place) = queue.pop_front() {
        for neighbour in &neighbours[place] {
            towards_goal.entry(*neighbour).or_insert_with(|| {
                queue.push_back(*neighbour);
                Some(place)
            });
        }
    }
    let steps = std::iter::successors(towards_goal.contains_key(&start).then_some(start), |place| {
        towards_goal[place]
    });
    Some(steps.map(|place| &pages[place]).collect::<Vec<_>>())
        .filter(|way| way.len() <= MOST_PASSAGES)
        .unwrap_or_default()
}
