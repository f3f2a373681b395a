//! The folders and pages. A long folder shows its first few, and leads to the rest.

use std::collections::BTreeMap;

use leptos::prelude::*;

use super::title;
use crate::kit::{Rendered, encoded, page_address};

const MOST_AT_THE_TOP: usize = 30;
const MOST_IN_A_FOLDER: usize = 10;
/// Their pages are named by date, and the latest matter most.
const JOURNALS: [&str; 3] = ["daily", "weekly", "monthly"];

pub fn folder_address(folder: &str) -> String {
    format!("/memory?in={}", encoded(folder))
}

pub struct Entry<'a> {
    pub path: &'a str,
    pub name: &'a str,
    /// Of a folder, every page below it. A page has none.
    pub pages: Vec<&'a str>,
}

/// What is directly in the folder: its folders, and then its pages.
pub fn entries<'a>(files: &[&'a str], folder: &str) -> Vec<Entry<'a>> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let (mut folders, mut pages) = (BTreeMap::new(), Vec::new());
    for (file, rest) in files.iter().filter_map(|file| Some((*file, file.strip_prefix(&prefix)?))) {
        let Some((name, _)) = rest.split_once('/') else {
            pages.push(Entry { path: file, name: title(rest), pages: Vec::new() });
            continue;
        };
        let path = file.split_at(prefix.len() + name.len()).0;
        folders.entry(name).or_insert(Entry { path, name, pages: Vec::new() }).pages.push(file);
    }
    if JOURNALS.contains(&folder) {
        pages.reverse();
    }
    folders.into_values().chain(pages).collect()
}

#[component]
pub fn Tree(files: Vec<String>, #[prop(optional)] current: String) -> impl IntoView {
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    view! { <nav id="tree" class="tree" aria-label="Files"><h2>"Pages"</h2>{level(&files, "", &current)}</nav> }.rendered()
}

fn level(files: &[&str], folder: &str, current: &str) -> AnyView {
    let most = if folder.is_empty() { MOST_AT_THE_TOP } else { MOST_IN_A_FOLDER };
    let is_on_the_way = |entry: &Entry| entry.path == current || entry.pages.contains(&current);
    let entries = entries(files, folder);
    let count = entries.len();
    let shown =
        entries.into_iter().enumerate().filter(|(place, entry)| *place < most || is_on_the_way(entry));
    let rows = shown.map(|(_, entry)| {
        let (name, is_here) = (entry.name.to_owned(), is_on_the_way(&entry));
        let row = if entry.pages.is_empty() {
            view! { <a href=page_address(entry.path) aria-current=is_here.then_some("page")>{name}</a> }
                .rendered()
        } else if is_here || folder.is_empty() {
            let below = level(&entry.pages, entry.path, current);
            view! { <details open=is_here><summary>{name}</summary>{below}</details> }.rendered()
        } else {
            view! { <a href=folder_address(entry.path)>{name} "/"</a> }.rendered()
        };
        view! { <li>{row}</li> }
    });
    let all = (count > most).then(
        || view! { <li><a class="all" href=folder_address(folder)>{format!("Show all {count}")}</a></li> },
    );
    view! { <ul>{rows.collect_view()} {all}</ul> }.rendered()
}
