//! The calls to the tool: only while it is marked as read-only, and page by page within limits.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Called, Connection, Failure, Field, ForeignTool, Result, ToolOutput, ToolServer};
use serde_json::{Map, Value, json};

use super::answer::{self, Answer, Page, labelled};
use super::entry::{Entry, Part, USUAL_NAMES, is_named};
use super::settings::{Settings, Shape};
use super::template::{Template, Window};

pub(super) const MOST_ENTRIES: usize = 1_000;
const MOST_PAGES: usize = 25;
const LARGEST_ANSWER: usize = 4 << 20;
/// A call may start a program, or cost money.
const RETRY: Duration = Duration::from_mins(1);
/// A new mark is noticed at once, so this is only for a server that changes back.
const UNMARKED_RETRY: Duration = Duration::from_mins(30);
const PAGE_ARGUMENTS: &str = "pagetoken nextpagetoken cursor after startcursor";

pub(super) struct Feed {
    pub server: Connection,
    pub port: Box<dyn ToolServer>,
    pub settings: Settings,
}

/// A feed whose tools have their marks, as the server has the tools just now.
pub(super) struct Vetted<'a> {
    server: &'a str,
    port: &'a dyn ToolServer,
    settings: &'a Settings,
    tool: ForeignTool,
    read: Option<ForeignTool>,
}

pub(super) struct Listing<'a> {
    pub entries: Vec<Entry<'a>>,
    /// The tool is known to have more.
    pub is_cut: bool,
    /// It is, or its length looks like a limit that the tool keeps without saying so.
    pub may_be_cut: bool,
    /// It has only what has changed, so that nothing follows from an entry's absence.
    pub is_incremental: bool,
    pub cursor: Option<String>,
}

impl Feed {
    pub async fn vet(&self) -> Result<Vetted<'_>> {
        let (settings, tools) = (&self.settings, self.port.tools().await?);
        Ok(Vetted {
            tool: self.marked(&tools, &settings.tool).map_err(|failure| failure.in_field(Field::TARGET))?,
            read: (settings.read.as_ref().map(|read| self.marked(&tools, read)).transpose())
                .map_err(|failure| failure.in_field("read"))?,
            server: &self.server.name,
            port: &*self.port,
            settings,
        })
    }

    fn marked(&self, tools: &[ForeignTool], name: &str) -> Result<ForeignTool> {
        let server = &self.server.name;
        let Some(tool) = tools.iter().find(|tool| tool.name == name) else {
            return Err(Failure::fix(format_args!("\"{server}\" has no tool \"{name}\""))
                .with_fix(format_args!("`matins tools {server}` lists those that it has.")));
        };
        let fault = match self.server.mark_of(name) {
            _ if self.server.is_read_only(tool) => return Ok(tool.clone()),
            Some(_) => "has changed since it was marked as read-only",
            None => "is not marked as read-only",
        };
        Err(Failure::fix(format_args!("{name} of \"{server}\" {fault}, so it is not called"))
            .with_fix(format_args!("If it changes nothing, run `matins tools {server} --read-only {name}`."))
            .retry_after(UNMARKED_RETRY))
    }
}

impl<'a> Vetted<'a> {
    async fn call(&self, tool: &ForeignTool, arguments: Map<String, Value>) -> Result<ToolOutput> {
        let output = match self.port.call(&tool.name, &arguments.into()).await? {
            Called::Answered(output) => output,
            Called::Unknown(failure) => return Err(Failure::wait(failure.cause).retry_after(RETRY)),
        };
        if output.text.len().max(output.structured.as_ref().map_or(0, |it| it.to_string().len()))
            > LARGEST_ANSWER
        {
            let cause =
                format_args!("{} answers with more than the limit of {} MB", tool.name, LARGEST_ANSWER >> 20);
            return Err(Failure::fix(cause).with_fix("Ask it for less.").retry_after(RETRY));
        }
        if output.is_error { Err(refusal(tool, &output.text)) } else { Ok(output) }
    }

    async fn page(&self, tool: &ForeignTool, arguments: Map<String, Value>) -> Result<Page> {
        let ToolOutput { text, structured, .. } = self.call(tool, arguments).await?;
        let answer =
            answer::read(&text, structured, &self.settings.names).map_err(|said| refusal(tool, &said))?;
        match (answer, self.settings.shape) {
            (Answer::List(page), _) => Ok(page),
            (Answer::Other(text), None) if !self.settings.names.has(Part::LIST) => {
                let entry = json!({ "title": format!("{} of {}", tool.name, self.server), "text": text });
                Ok(Page { entries: vec![entry], is_made_up: true, ..Page::default() })
            }
            (Answer::Other(text), shape) => {
                let (tool, shape, said) =
                    (&tool.name, shape.map_or("entries".to_owned(), Shape::plural), one_line(&text, 200));
                Err(Failure::fix(format_args!("{tool} answers with no list of {shape}, but with: {said}"))
                    .with_fix("Check its arguments, or say where the list is with `--fields list=PATH`.")
                    .retry_after(RETRY))
            }
        }
    }

    pub async fn list(
        &self,
        template: &Template,
        window: Window,
        mut cursor: Option<&str>,
    ) -> Result<Listing<'a>> {
        let tool = &self.tool;
        let fill = |cursor| template.fill(window, cursor).map_err(Failure::rephrase);
        let mut arguments = fill(cursor)?;
        let mut page = match self.page(tool, arguments.clone()).await {
            // A cursor expires.
            Err(_) if cursor.is_some() => {
                (arguments, cursor) = (fill(None)?, None);
                self.page(tool, arguments.clone()).await?
            }
            page => page?,
        };
        let declared = tool.parameters["properties"].as_object().into_iter().flat_map(Map::keys);
        let mut turners =
            declared.filter(|name| PAGE_ARGUMENTS.split(' ').any(|known| is_named(name, known)));
        let turner = turners.find(|name| template.get(name).is_none());
        let (mut listed, mut turned) = (Vec::new(), Vec::new());
        loop {
            listed.append(&mut page.entries);
            let has_room = listed.len() < MOST_ENTRIES && turned.len() + 1 < MOST_PAGES;
            let Some((turner, next)) =
                turner.zip(page.next.take().filter(|it| has_room && !turned.contains(it)))
            else {
                break;
            };
            arguments.insert(turner.clone(), next.clone().into());
            turned.push(next);
            page = self.page(tool, arguments.clone()).await?;
        }
        let names = if page.is_made_up { &USUAL_NAMES } else { &self.settings.names };
        let entries = listed.iter().flat_map(|value| Entry::unfold(value, names));
        let mut entries: Vec<Entry> = entries.take(MOST_ENTRIES + 1).collect();
        // With a cursor the next sync goes on from there.
        let has_more = page.has_more == Some(true) && !template.uses("cursor");
        let is_cut = has_more || entries.len() > MOST_ENTRIES;
        entries.truncate(MOST_ENTRIES);
        let is_round = (listed.len() >= 10 && listed.len() % 5 == 0) || template.has_number(listed.len());
        let may_be_cut = is_cut || (is_round && page.has_more.is_none() && turned.is_empty());
        let is_incremental = template.uses("since") || cursor.is_some();
        let cursor = page.cursor.or(cursor.map(str::to_owned)).filter(|_| template.uses("cursor"));
        Ok(Listing { entries, is_cut, may_be_cut, is_incremental, cursor })
    }

    /// Adds what the tool for one entry says, if there is such a tool.
    pub async fn enrich(&self, entry: &mut Entry<'_>) -> Result<()> {
        let Some(tool) = &self.read else { return Ok(()) };
        let ToolOutput { text, structured, .. } = self.call(tool, self.arguments_for(tool, entry)?).await?;
        let (head, body) = text.split_once("\n\n").unwrap_or((&text, ""));
        let as_letter = labelled(head).filter(|_| !head.starts_with(['{', '['])).map(|mut fields| {
            fields.insert("body".to_owned(), body.into());
            fields
        });
        if let Some(fields) = as_letter {
            entry.enrich(fields);
            return Ok(());
        }
        let fuller = match answer::read(&text, structured, &self.settings.names)
            .map_err(|it| refusal(tool, &it))?
        {
            Answer::Other(text) => serde_json::from_str(&text).unwrap_or_else(|_| json!({ "body": text })),
            Answer::List(page) => {
                let mut all =
                    page.entries.iter().flat_map(|value| Entry::unfold(value, &self.settings.names));
                all.find(|it| it.get(Part::ID) == entry.get(Part::ID)).map(|it| it.fields).unwrap_or_default()
            }
        };
        entry.enrich(serde_json::from_value(fuller).unwrap_or_default());
        Ok(())
    }

    /// What it requires is the entry's id or thread, or else as in the call that listed the entry.
    fn arguments_for(&self, tool: &ForeignTool, entry: &Entry) -> Result<Map<String, Value>> {
        let required = tool.parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let required: Vec<&str> =
            required.chain(self.settings.read_arguments.iter().map(String::as_str)).collect();
        if required.is_empty() {
            let name = &tool.name;
            return Err(Failure::fix(format_args!("{name} does not say which argument takes an entry's id"))
                .with_fix(format_args!("Name it too, as in `--read \"{name} threadId\"`."))
                .in_field("read"));
        }
        let argument = |name: &str| {
            let part = if name.to_lowercase().contains("thread") { Part::THREAD } else { Part::ID };
            let own = || {
                entry.get(part).filter(|_| ["id", "key"].iter().any(|it| name.to_lowercase().ends_with(it)))
            };
            let value = self.settings.arguments.get(name).or_else(own).ok_or_else(|| {
                Failure::fix(format_args!("{} needs {}, which no entry has", tool.name, one_line(name, 40)))
                    .in_field("read")
            });
            Ok((name.to_owned(), value?.clone()))
        };
        required.into_iter().map(argument).collect()
    }
}

/// A tool does not say whether its failure will pass, so it gets the patience that one that may is owed.
fn refusal(tool: &ForeignTool, said: &str) -> Failure {
    Failure::wait(format_args!("{} says: {}", tool.name, one_line(said, 300))).retry_after(RETRY)
}
