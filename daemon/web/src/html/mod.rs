//! The readable text of HTML.
//!
//! It is one pass over a tokenizer's events. With no tree there is no recursion, the time grows only
//! with the length, and the daemon carries no DOM, selector or CSS code.

mod element;
mod writer;

use std::collections::HashMap;

use encoding_rs::Encoding;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};
use matins_domain::text::one_line;
use matins_domain::{Failure, Result};

use element::{Context, Region, Tag};
use writer::Writer;

const MAX_OPEN: usize = 10_000;
pub const MAX_TITLE: usize = 200;

pub struct Document {
    pub title: String,
    /// The main content first, and then the rest. Menus only if there is nothing else.
    pub text: String,
    /// As the first `<meta>` to name one has it.
    pub charset: Option<&'static Encoding>,
}

pub fn read(html: &str) -> Result<Document> {
    let mut reader = Reader::default();
    let emitter =
        CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| reader.take(event).transpose());
    let mut tokenizer = Tokenizer::new_with_emitter(html, emitter);
    while let Some(Ok(state)) = tokenizer.next() {
        tokenizer.set_state(state?);
    }
    drop(tokenizer);
    let [main, rest, menus] = [reader.main, reader.rest, reader.menus].map(Writer::finish);
    let text = format!("{main}\n\n{rest}").trim_matches('\n').to_owned();
    Ok(Document {
        title: reader.title.unwrap_or_default(),
        text: if text.is_empty() { menus } else { text },
        charset: reader.charset,
    })
}

/// The encoding that a `Content-Type` names.
pub fn charset_of(content_type: &str) -> Option<&'static Encoding> {
    let content_type = content_type.to_ascii_lowercase();
    let label = content_type.split_once("charset=")?.1.split(';').next()?;
    Encoding::for_label(label.trim_matches(['"', '\'', ' ']).as_bytes())
}

#[derive(Default)]
struct Reader {
    /// The start tag that is being read.
    tag: Tag,
    open: Vec<(String, Context)>,
    /// How many of each name are open, so that a stray end tag costs no search.
    counts: HashMap<String, usize>,
    title: Option<String>,
    charset: Option<&'static Encoding>,
    main: Writer,
    rest: Writer,
    menus: Writer,
}

impl Reader {
    /// Returns the state that the tokenizer must change to, if any.
    fn take(&mut self, event: CallbackEvent<'_>) -> Result<Option<State>> {
        let text = String::from_utf8_lossy;
        match event {
            CallbackEvent::OpenStartTag { name } => self.tag = Tag::named(&text(name)),
            CallbackEvent::AttributeName { name } => self.tag.add_attribute(&text(name)),
            CallbackEvent::AttributeValue { value } => self.tag.set_value(&text(value)),
            CallbackEvent::CloseStartTag { self_closing } => return self.start(self_closing),
            CallbackEvent::EndTag { name } => self.end(&text(name)),
            CallbackEvent::String { value } => self.write(&text(value)),
            _ => {}
        }
        Ok(None)
    }

    fn start(&mut self, self_closing: bool) -> Result<Option<State>> {
        let tag = std::mem::take(&mut self.tag);
        self.charset = self.charset.or(tag.charset);
        while self.open.last().is_some_and(|(open, _)| element::is_ended_by(open, &tag.name)) {
            self.pop();
        }
        let context = tag.context_within(self.context());
        if let Some(writer) = self.writer(context) {
            writer.start(&tag.name);
        }
        if self_closing || element::is_void(&tag.name) {
            return Ok(None);
        }
        if self.open.len() == MAX_OPEN {
            return Err(Failure::fix(format_args!(
                "the page nests more than the limit of {MAX_OPEN} elements"
            )));
        }
        let state = element::content_state(&tag.name);
        *self.counts.entry(tag.name.clone()).or_default() += 1;
        self.open.push((tag.name, context));
        Ok(state)
    }

    fn end(&mut self, name: &str) {
        let count = |reader: &Self| reader.counts.get(name).copied();
        let before = count(self);
        while before.is_some() && count(self) == before {
            self.pop();
        }
    }

    fn pop(&mut self) {
        let Some((name, context)) = self.open.pop() else { return };
        if let Some(writer) = self.writer(context) {
            writer.separate(&name);
        }
        if let Some(count @ 2..) = self.counts.remove(&name) {
            self.counts.insert(name, count - 1);
        }
    }

    fn write(&mut self, text: &str) {
        let context = self.context();
        if context.region == Region::Title {
            self.title.get_or_insert_with(|| one_line(text, MAX_TITLE));
        } else if let Some(writer) = self.writer(context) {
            writer.write(text, context.preformatted);
        }
    }

    fn context(&self) -> Context {
        self.open.last().map(|(_, context)| *context).unwrap_or_default()
    }

    fn writer(&mut self, context: Context) -> Option<&mut Writer> {
        match context.region {
            Region::Main => Some(&mut self.main),
            Region::Rest => Some(&mut self.rest),
            Region::Menu => Some(&mut self.menus),
            Region::Title | Region::Hidden => None,
        }
    }
}
