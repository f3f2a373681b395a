//! Search: everything, as it is typed.

use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use leptos::prelude::*;
use matins_actions::read::{Found, LookUp, LookedUp, Search};
use matins_domain::text::{head, is_spaced_letter, one_line};
use serde::Deserialize;

use super::Routes;
use crate::failure::Page;
use crate::kit::{self, Empty, Heading, Icon, Rendered, encoded, time, title_or_placeholder};
use crate::visit::Visit;

const PAGE: u32 = 20;
const MOST_SHOWN: u32 = 100;

/// A kind of item, its filter's label, and its icon.
const KINDS: [(&str, &str, &str); 13] = [
    ("", "Everything", ""),
    ("mail", "Mail", "mail"),
    ("message", "Slack", "chat"),
    ("event", "Events", "event"),
    ("note", "Notes", "note"),
    ("page", "Notion", "note"),
    ("memory", "Memory", "book"),
    ("conversation", "Conversation", "chat"),
    ("commit", "Commits", "commit"),
    ("branch", "Branches", "overlap"),
    ("pull", "Pull requests", "review"),
    ("issue", "Issues", "assigned"),
    ("record", "From tools", "plug"),
];

pub fn routes() -> Routes {
    Router::new().route("/search", get(show))
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Wish {
    q: String,
    kind: String,
    more: Option<String>,
}

async fn show(visit: Visit, Query(wish): Query<Wish>) -> Page {
    let shown = if wish.more.is_some() { MOST_SHOWN } else { PAGE };
    let search = Search { query: wish.q.clone(), kind: Some(wish.kind.clone()), limit: Some(shown) };
    let (LookedUp { terms, found }, now) =
        visit.ask(|app| Ok((app.as_owner().perform(LookUp { search })?, time::now(app)?))).await?;
    let (is_asked, is_full) = (!wish.q.trim().is_empty(), found.len() >= shown as usize);
    let status = match found.len() {
        0 => "No results".to_owned(),
        _ if !is_asked => "The latest".to_owned(),
        1 => "1 result".to_owned(),
        count if is_full => format!("The best {count} results"),
        count => format!("{count} results"),
    };
    let results = match (found.is_empty(), is_asked || !wish.kind.is_empty()) {
        (false, _) => {
            let rows = found.into_iter().map(|found| row(found, &terms, &now));
            view! { <ol id="results" class="list hits">{rows.collect_view()}</ol> }.rendered()
        }
        (true, true) => {
            view! { <Empty icon="search" text="Nothing matches. Try fewer words, or another kind" /> }
                .rendered()
        }
        (true, false) => view! {
            <Empty icon="search" text="There is nothing to search yet">
                <a href="/connections">"Connect mail, a calendar or notes"</a>
            </Empty>
        }
        .rendered(),
    };
    let more = format!("/search?q={}&kind={}&more#results", encoded(&wish.q), encoded(&wish.kind));
    let more = (is_full && shown == PAGE)
        .then(|| view! { <p class="pager"><a class="button" href=more>"Show more"</a></p> });
    let content = view! {
        <div class="narrow">
            <Heading title="Search" />
            <Tabs current="/search" />
            <Question wish />
            <h2 id="count" aria-live="polite">{status}</h2>
            {results}
            {more}
        </div>
    };
    Ok(visit.page("Search", content))
}

#[component]
pub(super) fn Tabs(current: &'static str) -> impl IntoView {
    let tabs = &[
        ("/search", "Search"),
        ("/inbox", "Inbox"),
        ("/unread", "Unread"),
        ("/inbox?folder=all", "All mail"),
        ("/people", "People"),
        ("/trips", "Trips"),
        ("/receipts", "Receipts"),
        ("/rules", "Rules"),
        ("/notes", "New note"),
    ];
    view! { <kit::Tabs tabs current label="Search and mail" /> }.rendered()
}

#[component]
fn Question(wish: Wish) -> impl IntoView {
    let chips = KINDS.map(|(kind, label, _)| {
        view! { <label class="button"><input class="unseen" type="radio" name="kind" value=kind checked=kind == wish.kind />{label}</label> }
    });
    view! {
        <form id="question" class="stack question" action="/search" role="search" data-instant>
            <SearchField label="Search everything" typed=wish.q.clone() is_first=wish.q.is_empty() />
            <p class="small">
                "Narrow it with " <code>"from:dana"</code> ", " <code>"after:2025-03"</code> ", "
                <code>"before:2026"</code> ", " <code>"has:attachment"</code> ", "
                <code>"is:unread"</code> ", " <code>"is:receipt"</code> ", " <code>"label:tax"</code> " or “a phrase”."
            </p>
            <fieldset class="row chips"><legend class="unseen">"Kind"</legend>{chips}</fieldset>
        </form>
    }
    .rendered()
}

#[component]
pub(super) fn SearchField(
    label: &'static str,
    typed: String,
    #[prop(optional)] is_first: bool,
) -> impl IntoView {
    view! {
        <div class="find">
            <input type="search" name="q" value=typed aria-label=label placeholder=label autocomplete="off" autofocus=is_first />
            <button class="quiet square" aria-label="Look for it"><Icon name="search" /></button>
        </div>
    }
    .rendered()
}

fn row(found: Found, terms: &[String], now: &str) -> AnyView {
    let Found { id, kind, title, from, time, snippet, .. } = found;
    let icon = KINDS.iter().find(|(known, ..)| *known == kind).map_or("note", |(.., icon)| icon);
    let title = marked(&title_or_placeholder(&one_line(&title, 160)), terms);
    let from = from.map(|from| view! { <span class="who">{marked(&one_line(&from, 80), terms)}</span> });
    view! {
        <li id=format!("found-{id}")>
            <Icon name=icon />
            <a class="grow" href=format!("/items/{id}")>
                <span class="from">
                    <span class="line" dir="auto"><span class="unseen">{kind} ": "</span>{title}</span>
                    <time class="small" datetime=time.clone()>{time::against(&time, now)}</time>
                </span>
                <span class="small passage" dir="auto">{from} {marked(&snippet, terms)}</span>
            </a>
        </li>
    }
    .rendered()
}

fn marked(text: &str, terms: &[String]) -> AnyView {
    let piece = |(words, is_match): (&str, bool)| match is_match {
        true => view! { <mark>{words.to_owned()}</mark> }.rendered(),
        false => words.to_owned().rendered(),
    };
    pieces(text, terms).into_iter().map(piece).collect_view().rendered()
}

/// The text in pieces, each with whether it is a match.
fn pieces<'a>(text: &'a str, terms: &[String]) -> Vec<(&'a str, bool)> {
    let mut pieces = Vec::new();
    let (mut rest, mut at) = (text, 0);
    while let Some((before, after)) = rest.split_at_checked(at).filter(|(_, after)| !after.is_empty()) {
        let is_in_word = before.ends_with(is_spaced_letter) && after.starts_with(is_spaced_letter);
        match terms.iter().filter(|_| !is_in_word).filter_map(|term| matching(after, term)).max() {
            Some(length) => {
                let (found, after) = after.split_at(length);
                pieces.extend([(before, false), (found, true)]);
                (rest, at) = (after, 0);
            }
            None => at = rest.ceil_char_boundary(at + 1),
        }
    }
    pieces.push((rest, false));
    pieces.retain(|(words, _)| !words.is_empty());
    pieces
}

/// How much of the text's start is the term. The index stems words, so their endings may differ.
fn matching(text: &str, term: &str) -> Option<usize> {
    let stem = if term.is_ascii() { head(term, term.len().saturating_sub(3).max(4)) } else { term };
    let (start, rest) = text.split_at_checked(stem.len())?;
    let ending = rest.len() - rest.trim_start_matches(is_spaced_letter).len();
    let ending = if stem.ends_with(is_spaced_letter) { ending } else { 0 };
    (!stem.is_empty() && start.to_lowercase() == stem && (stem.len() > 2 || ending == 0))
        .then_some(stem.len() + ending)
}

#[cfg(test)]
mod tests {
    use super::pieces;

    #[test]
    fn whole_words_are_marked_in_any_case_form_and_script() {
        for (text, term, wanted) in [
            ("The Invoice, not reinvoiced", "invoices", &["Invoice"][..]),
            ("Ärger und ärgerlich", "ärger", &["Ärger", "ärgerlich"]),
            ("明日の会議です", "会議", &["会議"]),
            ("an ant", "an", &["an"]),
            ("Launch budget, launch", "launch budget", &["Launch budget"]),
        ] {
            let pieces = pieces(text, &[term.to_owned()]);
            assert_eq!(pieces.iter().map(|(words, _)| *words).collect::<String>(), text);
            let marks: Vec<&str> = pieces.into_iter().filter(|piece| piece.1).map(|piece| piece.0).collect();
            assert_eq!(marks, wanted);
        }
    }
}
