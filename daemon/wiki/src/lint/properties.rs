//! Front matter that is broken, or has drifted from that of the notes around it.

use std::collections::{BTreeMap, HashMap};

use matins_domain::text::{head, one_line};
use matins_domain::wiki::{ARTICLES, RAW};
use yaml_serde::Value;

use crate::page::split;
use crate::resolve::parts;
use crate::{INDEX, Page};

/// A folder expects a property that this many of its notes have, in number and in per cent.
const HABIT: (usize, usize) = (4, 80);
/// What each note in a wiki's folder has one of.
const REQUIRED: [(&str, &[&str]); 2] = [(RAW, &["source", "url"]), (ARTICLES, &["title"])];

/// Each property's name, and its type as Obsidian has them, if it has a value. Or what is wrong with it all.
pub(super) struct Shape(Result<Vec<(String, Option<&'static str>)>, String>);

impl Shape {
    pub fn of(page: &Page, mut visit: impl FnMut(&Value)) -> Self {
        let properties = match split(&page.text).0.map(yaml_serde::from_str::<Value>) {
            None if is_unclosed(&page.text) => Err("its front matter is never closed".to_owned()),
            None | Some(Ok(Value::Null)) => Ok(Vec::new()),
            Some(Ok(Value::Mapping(properties))) => {
                properties.values().for_each(&mut visit);
                let named = |(name, value): (&Value, _)| Some((name.as_str()?.to_owned(), type_of(value)));
                Ok(properties.iter().filter_map(named).collect())
            }
            Some(Ok(_)) => Err("its front matter is not a list of properties".to_owned()),
            Some(Err(error)) => {
                Err(format!("its front matter is not valid YAML: {}", one_line(&error.to_string(), 160)))
            }
        };
        Self(properties)
    }
}

/// A rule at the top of a note is no front matter, unless a property follows it.
fn is_unclosed(text: &str) -> bool {
    let second = text.strip_prefix("---\n").and_then(|rest| rest.lines().next()?.split_once(':'));
    second.is_some_and(|(name, _)| !name.contains(' '))
}

fn type_of(value: &Value) -> Option<&'static str> {
    Some(match value {
        Value::Null => return None,
        Value::String(text) if text.is_empty() => return None,
        Value::String(text) if head(text, 10).parse::<jiff::civil::Date>().is_ok() => "a date",
        Value::Bool(_) => "a checkbox",
        Value::Number(_) => "a number",
        Value::Sequence(_) => "a list",
        Value::Mapping(_) => "nested properties",
        _ => "text",
    })
}

/// The same for `Tag`, `tags` and `due-date`, `dueDate`.
fn family(name: &str) -> String {
    let letters: String = name.to_lowercase().split(['-', '_', ' ']).collect();
    let singular = letters.strip_suffix("ies").map(|stem| format!("{stem}y"));
    singular.unwrap_or_else(|| letters.trim_end_matches("ses").trim_end_matches(['s', 'e']).to_owned())
}

type Counts<'a> = BTreeMap<&'a str, usize>;

/// What more notes have than have `own`.
fn more_usual<'a>(counts: &Counts<'a>, own: &str) -> Option<&'a str> {
    let (usual, count) = counts.iter().max_by_key(|(_, count)| **count)?;
    (count > counts.get(own)?).then_some(*usual)
}

pub(super) fn drift(notes: &[(&str, &Shape)], mut report: impl FnMut(&str, String)) {
    let (mut names, mut types) = (Counts::new(), HashMap::<&str, Counts>::new());
    let mut folders: HashMap<&str, (usize, Counts)> = HashMap::new();
    for (key, Shape(properties)) in notes.iter().filter(|(key, _)| *key != INDEX) {
        let (size, habits) = folders.entry(parts(key).0).or_default();
        *size += 1;
        for (name, kind) in properties.iter().flatten() {
            *names.entry(name).or_default() += 1;
            *habits.entry(name).or_default() += 1;
            kind.iter().for_each(|kind| *types.entry(name).or_default().entry(kind).or_default() += 1);
        }
    }
    folders.values_mut().for_each(|(size, habits)| {
        habits.retain(|_, count| *count >= HABIT.0 && *count * 100 >= *size * HABIT.1)
    });
    let mut families: HashMap<String, Counts> = HashMap::new();
    for (name, count) in &names {
        families.entry(family(name)).or_default().insert(name, *count);
    }
    let usual_spelling = |name: &str| more_usual(families.get(&family(name))?, name);
    let respelled: HashMap<&str, &str> =
        names.keys().filter_map(|name| Some((*name, usual_spelling(name)?))).collect();

    for (key, Shape(properties)) in notes {
        let properties = match properties {
            Ok(_) if *key == INDEX => continue,
            Ok(properties) => properties,
            Err(fault) => {
                report(key, fault.clone());
                continue;
            }
        };
        for (name, kind) in properties {
            if let Some(usual) = respelled.get(name.as_str()) {
                report(key, format!("\"{name}\" is \"{usual}\" in most notes"));
            }
            if let Some((kind, usual)) =
                kind.and_then(|kind| Some((kind, more_usual(types.get(name.as_str())?, kind)?)))
            {
                report(key, format!("\"{name}\" is {kind} here, and {usual} in most notes"));
            }
        }
        let has = |wanted: &str| {
            properties.iter().any(|(name, _)| name == wanted || respelled.get(name.as_str()) == Some(&wanted))
        };
        let top = key.split('/').next().unwrap_or_default();
        let required = REQUIRED.iter().find(|(layer, _)| *layer == top).map_or(&[][..], |(_, names)| names);
        if let Some(first) = required.first().filter(|_| !required.iter().any(|name| has(name))) {
            report(key, format!("it has no \"{first}\""));
        }
        let habits = folders.get(parts(key).0).into_iter().flat_map(|(_, habits)| habits.keys());
        for name in habits.filter(|name| !has(name) && !required.contains(name)) {
            report(key, format!("it has no \"{name}\", which most notes in its folder have"));
        }
    }
}
