//! Finds the entries in what a tool has answered.

use std::collections::VecDeque;

use matins_domain::text::one_line;
use serde_json::{Map, Value, json};

use super::entry::{Entry, Names, Part, any, is_named};

/// Where well-known servers have their lists, the likeliest first.
const LISTS: &str = "threads messages emails events issues tasks items value results result records nodes edges \
                     entries entities data";
/// What an answer says of a list that it has left out for being empty, as Google's do.
const TOTALS: &str = "total totalcount count resultsizeestimate resultcountestimate timezone";
const NEXT_PAGE: &str = "nextpagetoken nextcursor pageinfo.endcursor cursor";
const HAS_MORE: &str = "hasnextpage hasmore pageinfo.hasnextpage";
const DEEPEST_LIST: usize = 4;

pub(super) enum Answer {
    List(Page),
    /// Text, or JSON without a list.
    Other(String),
}

#[derive(Default)]
pub(super) struct Page {
    pub entries: Vec<Value>,
    /// Its one entry stands for an answer without a list.
    pub is_made_up: bool,
    /// `None` if it does not say.
    pub has_more: Option<bool>,
    pub next: Option<String>,
    /// Where the next sync goes on.
    pub cursor: Option<String>,
}

/// The error is what the tool says went wrong. Many do that in an answer that is not marked as an error.
pub(super) fn read(text: &str, structured: Option<Value>, names: &Names) -> Result<Answer, String> {
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    let Some(root) = structured.or_else(|| json_in(&text)) else { return prose(text) };
    if let Some(failure) = any(&root, "error error.message").filter(|error| **error != false) {
        return Err(any(failure, "message").unwrap_or(failure).to_string());
    }
    // SDKs wrap a tool's text in an object with one field.
    if let Some([Value::String(inner)]) =
        root.as_object().map(|it| it.values().collect::<Vec<_>>()).as_deref()
    {
        return read(inner, None, names);
    }
    let token = |part: &Value| part.as_str().map_or_else(|| part.to_string(), str::to_owned);
    let is_whole = any(&root, "islast").and_then(Value::as_bool);
    let is_partial = any(&root, "odatanextlink partialfailures").map(|_| true);
    let has_more = is_partial.or(any(&root, HAS_MORE).and_then(Value::as_bool)).or(is_whole.map(|is| !is));
    let next = any(&root, NEXT_PAGE).filter(|_| has_more != Some(false)).map(token);
    Ok(match list_in(&root, names) {
        Some(entries) => Answer::List(Page {
            entries,
            has_more: has_more.or(next.as_ref().map(|_| true)),
            cursor: names.find(&root, Part::CURSOR).map(token),
            next,
            is_made_up: false,
        }),
        None => Answer::Other(serde_json::to_string_pretty(&root).unwrap_or(text)),
    })
}

/// Also after a line of introduction, in a fence, and as one object for each piece of the answer.
fn json_in(text: &str) -> Option<Value> {
    let mut lines = text.split_inclusive('\n').take(4).take_while(|line| !line.starts_with(['[', '{']));
    let preface: usize = lines.by_ref().map(str::len).sum();
    let json = text.get(preface..)?.trim_end_matches('`');
    let values = serde_json::Deserializer::from_str(json).into_iter::<Value>();
    let mut values = values.collect::<Result<Vec<_>, _>>().ok().filter(|_| json.starts_with(['[', '{']))?;
    if values.len() == 1 { values.pop() } else { Some(values.into()) }
}

fn prose(text: String) -> Result<Answer, String> {
    let (first, is_one_line) = (one_line(&text, 100).to_lowercase(), !text.contains('\n'));
    if first.starts_with("error:") || first.starts_with("error ") {
        return Err(text);
    }
    let says_none =
        first.starts_with("no ") && ["found", "match", "results"].iter().any(|it| first.contains(it));
    let blocks = text.split("\n\n").filter_map(labelled).map(Value::Object);
    let entries: Vec<Value> = blocks.filter(|block| any(block, "id").is_some()).collect();
    match text.is_empty() || (is_one_line && says_none) || !entries.is_empty() {
        true => Ok(Answer::List(Page { entries, ..Page::default() })),
        false => Ok(Answer::Other(text)),
    }
}

/// Lines such as "Subject: Lunch", if there are no others.
pub(super) fn labelled(block: &str) -> Option<Map<String, Value>> {
    let mut fields = Map::new();
    for line in block.trim().lines() {
        let (name, value) = line.split_once(':').filter(|(name, _)| name.len() <= 30)?;
        fields.entry(name.trim()).or_insert(value.trim().into());
    }
    (fields.len() > 1).then_some(fields)
}

fn list_in(root: &Value, names: &Names) -> Option<Vec<Value>> {
    let is_empty = || *root == json!({}) || *root == json!([]) || any(root, TOTALS).is_some();
    if names.has(Part::LIST) {
        return names
            .find(root, Part::LIST)
            .map_or_else(|| is_empty().then(Vec::new), |list| list.as_array().cloned());
    }
    // A thread's own id does not make it an entry, but an issue's does, whatever lists it has.
    let whole = Entry::new(root, names);
    if whole.get(Part::ID).is_some() && whole.get(Part::TITLE).is_some() {
        return Some(vec![root.clone()]);
    }
    let (mut queue, mut empty) = (VecDeque::from([(root, 0)]), None);
    while let Some((value, depth)) = queue.pop_front() {
        match value {
            Value::Array(entries) if entries.first().is_some_and(Value::is_object) => {
                return Some(entries.clone());
            }
            Value::Array(entries) if entries.is_empty() => empty = Some(Vec::new()),
            Value::Object(fields) if depth < DEEPEST_LIST => {
                let find = |list| {
                    fields.iter().find(|(name, it)| is_named(name, list) && (it.is_array() || it.is_object()))
                };
                match LISTS.split_whitespace().find_map(find) {
                    Some((_, list)) => queue = VecDeque::from([(list, depth + 1)]),
                    None if any(value, "timezone").is_some() => {}
                    None => queue.extend(fields.values().map(|inner| (inner, depth + 1))),
                }
            }
            _ => {}
        }
    }
    empty.or_else(|| is_empty().then(Vec::new))
}
