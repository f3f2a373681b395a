//! Finds the JSON-LD and the microdata in HTML.
//!
//! Tags nest as they are written. A browser would close `<p itemscope>` at the first `<div>` and
//! leave `<time/>` open, and neither is what the sender meant.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};
use matins_domain::text::head;

use super::json;
use super::thing::{MAX_DEPTH, TYPE, Thing, Value};

const VOID: [&str; 11] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"];
/// The next one of its name ends it.
const OFTEN_LEFT_OPEN: [&str; 5] = ["p", "li", "td", "th", "dd"];
const VALUES: [&str; 7] = ["content", "datetime", "href", "src", "value", "data", "title"];
/// How far up an end tag looks for its element.
const REACH: usize = 200;
const MOST_ITEMS: usize = 2000;
const MOST_PROPERTIES: usize = 20_000;
const LONGEST_TEXT: usize = 2000;

pub fn things(html: &str) -> Vec<Thing> {
    let mut reader = Reader::default();
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| reader.take(event));
    let mut tokenizer = Tokenizer::new_with_emitter(html, emitter);
    while let Some(Ok(state)) = tokenizer.next() {
        tokenizer.set_state(state);
    }
    drop(tokenizer);
    while !reader.open.is_empty() {
        reader.close();
    }
    let mut room = MOST_PROPERTIES;
    let tops = (0..reader.items.len()).filter(|item| reader.items[*item].is_top);
    let items: Vec<Thing> = tops.map(|item| reader.thing(item, 0, &mut room)).collect();
    reader.scripts.into_iter().chain(items).collect()
}

/// With `&amp;` and its like resolved.
pub fn unescaped(html: &str) -> String {
    let mut text = String::new();
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        if let CallbackEvent::String { value } = event {
            text += &String::from_utf8_lossy(value);
        }
        None::<()>
    });
    let mut tokenizer = Tokenizer::new_with_emitter(html, emitter);
    tokenizer.set_state(State::RcData);
    tokenizer.for_each(drop);
    text
}

#[derive(Default)]
struct Tag {
    name: String,
    attributes: Vec<(String, String)>,
}

impl Tag {
    fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

struct Element {
    tag: Tag,
    /// The item that it begins.
    item: Option<usize>,
    /// The item that it is in.
    parent: Option<usize>,
    /// That of the nearest element in the same item that has one, for `itemref`.
    id: Option<String>,
    /// Where its text begins.
    from: usize,
}

struct Item {
    types: String,
    id: Option<String>,
    references: String,
    is_top: bool,
    properties: Vec<usize>,
}

struct Property {
    names: String,
    /// An item, or else a text.
    value: Result<usize, String>,
    element_id: Option<String>,
}

#[derive(Default)]
struct Reader {
    tag: Tag,
    open: Vec<Element>,
    text: String,
    items: Vec<Item>,
    properties: Vec<Property>,
    scripts: Vec<Thing>,
}

impl Reader {
    /// Gives the state that the tokenizer must change to, if any.
    fn take(&mut self, event: CallbackEvent<'_>) -> Option<State> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        match event {
            CallbackEvent::OpenStartTag { name } => self.tag = Tag { name: text(name), ..Tag::default() },
            CallbackEvent::AttributeName { name } => self.tag.attributes.push((text(name), String::new())),
            CallbackEvent::AttributeValue { value } => self.tag.attributes.last_mut()?.1 = text(value),
            CallbackEvent::CloseStartTag { self_closing } => return self.begin(self_closing),
            CallbackEvent::String { value } => self.text += &String::from_utf8_lossy(value),
            CallbackEvent::EndTag { name } => {
                let mut nearest = self.open.iter().rev().take(REACH);
                let distance = nearest.position(|open| open.tag.name.as_bytes() == name)?;
                (0..=distance).for_each(|_| self.close());
            }
            _ => {}
        }
        None
    }

    fn begin(&mut self, self_closing: bool) -> Option<State> {
        let tag = std::mem::take(&mut self.tag);
        let is_ended = |open: &Element| open.tag.name == tag.name && open.item.is_none();
        if OFTEN_LEFT_OPEN.contains(&tag.name.as_str()) && self.open.last().is_some_and(is_ended) {
            self.close();
        }
        if matches!(tag.name.as_str(), "br" | "p" | "div" | "td" | "li") {
            self.text.push(' ');
        }
        let outer = self.open.last();
        let parent = outer.and_then(|outer| outer.item.or(outer.parent));
        let inherited = outer.filter(|outer| outer.item.is_none()).and_then(|outer| outer.id.clone());
        let id = tag.get("id").map(|id| head(id, 100).to_owned()).or(inherited);
        let is_item = tag.get("itemscope").or(tag.get("itemtype")).is_some() && self.items.len() < MOST_ITEMS;
        let item = is_item.then_some(self.items.len());
        self.items.extend(is_item.then(|| Item {
            types: head(tag.get("itemtype").unwrap_or_default(), 400).to_owned(),
            id: tag.get("itemid").map(str::to_owned),
            references: head(tag.get("itemref").unwrap_or_default(), 200).to_owned(),
            is_top: parent.is_none(),
            properties: Vec::new(),
        }));
        let is_empty = self_closing || VOID.contains(&tag.name.as_str());
        let is_raw = !is_empty && matches!(tag.name.as_str(), "script" | "style");
        self.open.push(Element { tag, item, parent, id, from: self.text.len() });
        if is_empty {
            self.close();
        }
        is_raw.then_some(State::RawText)
    }

    fn close(&mut self) {
        let Some(Element { tag, item, parent, id, from }) = self.open.pop() else { return };
        let text = self.text.split_at(from).1;
        if matches!(tag.name.as_str(), "script" | "style") {
            if tag.get("type").is_some_and(|kind| kind.to_ascii_lowercase().contains("json")) {
                self.scripts.extend(json::things(text));
            }
            return self.text.truncate(from);
        }
        // An item inside another is kept there even if it lacks the name of a property.
        let names = tag.get("itemprop").or(item.map(|_| "@nested"));
        let Some(names) = names.filter(|_| self.properties.len() < MOST_PROPERTIES) else { return };
        let text = head(text.trim_start(), LONGEST_TEXT);
        // A link that is called a name, or the like, is meant for its words.
        let is_words = tag.name == "a" && !text.is_empty() && !names.to_lowercase().ends_with("status");
        let attributes = &VALUES[..if is_words { 1 } else { VALUES.len() - usize::from(!text.is_empty()) }];
        let given = attributes.iter().filter_map(|name| tag.get(name)).find(|value| !value.trim().is_empty());
        let value = item.ok_or_else(|| head(given.unwrap_or(text), LONGEST_TEXT).to_owned());
        if let Some(parent) = parent {
            self.items[parent].properties.push(self.properties.len());
        }
        self.properties.push(Property { names: head(names, 400).to_owned(), value, element_id: id });
    }

    /// `room` bounds the work, since `itemref` can lead in circles.
    fn thing(&self, item: usize, depth: usize, room: &mut usize) -> Thing {
        let (mut thing, Item { types, id, references, properties, .. }) =
            (Thing::default(), &self.items[item]);
        types.split_whitespace().take(4).for_each(|name| thing.add(TYPE, Value::Text(name.to_owned())));
        id.iter().for_each(|id| thing.add("@id", Value::Text(head(id, LONGEST_TEXT).to_owned())));
        let is_referred_to = |property: &&Property| {
            property.element_id.as_deref().is_some_and(|id| references.split_whitespace().any(|it| it == id))
        };
        let searched = if references.is_empty() { 0 } else { self.properties.len().min(*room) };
        *room -= searched / 16;
        let referred = self.properties.iter().take(searched).filter(is_referred_to);
        for property in properties.iter().map(|at| &self.properties[*at]).chain(referred) {
            for name in property.names.split_whitespace() {
                if *room == 0 || depth == MAX_DEPTH {
                    return thing;
                }
                *room -= 1;
                let value = match &property.value {
                    Ok(inner) => Value::Thing(self.thing(*inner, depth + 1, room)),
                    Err(text) => Value::Text(text.clone()),
                };
                thing.add(name, value);
            }
        }
        thing
    }
}
