//! The reader: a mail in its thread, or an event, commit or note, as plain text.

mod attachments;
mod code;
mod line;
pub(super) mod one_to_one;
mod reply;
mod slack;
mod thread;

use axum::Router;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use jiff::civil::DateTime;
use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{Agenda, Event, LONGEST_TEXT, Loop, Open, Opened, SenderRule, Shown, Thread};
use matins_domain::text::{head, one_line};
use matins_domain::{Id, Person, Purpose};

use self::reply::Reply;
use self::thread::Mails;
use super::Routes;
use crate::failure::Failed;
use crate::kit::{
    Act, Icon, Markdown, Rendered, Verbatim, page_address, time, title_or_placeholder, web_link,
};
use crate::visit::Visit;

/// As far ahead as a loop can point.
const LOOK_AHEAD: jiff::SignedDuration = matins_domain::days(32);

pub fn routes() -> Routes {
    Router::new().route("/items/{id}", get(show)).merge(code::routes())
}

async fn show(visit: Visit, Path(id): Path<String>) -> Result<Response, Failed> {
    let asked: Option<Id> = id.parse().ok();
    let line = Open { id: id.clone(), whole: true };
    let read = |app: &App| {
        let opened = app.as_owner().perform(Thread { id })?;
        let has_model = app.wiring.has(&app.config.current(), Purpose::Backend);
        let choices = super::events::choices(app, opened.item.found.kind, opened.item.found.id)?;
        let prepared = one_to_one::prepared(app, opened.item.found.kind, opened.item.found.id)?;
        Ok((next_occurrence(app, &opened.item)?, opened, has_model, choices, prepared))
    };
    let (occurrence, opened, has_model, choices, prepared) = match visit.ask(read).await {
        Ok(found) => found,
        Err(failure) => {
            let (id, unfolded) = (line.id.clone(), visit.ask(|app| app.as_owner().perform(line)).await);
            let unfolded = unfolded.ok().filter(|unfolded| unfolded.verbs.contains(&"done"));
            return unfolded.map(|it| line::page(&visit, &id, it)).ok_or_else(|| Failed::not_found(failure));
        }
    };
    let Opened { mut item, from, file, ticket, mails, loops, others, rule, reply, whereabouts } = opened;
    if let Some(file) = file {
        return Ok(Redirect::to(&page_address(&file)).into_response());
    }
    // A loop's id stops leading anywhere once the mail is answered.
    if asked != Some(item.found.id) {
        return Ok(Redirect::to(&format!("/items/{}", item.found.id)).into_response());
    }
    let (id, kind, is_cut) = (item.found.id, item.found.kind, item.text.len() > LONGEST_TEXT);
    let what = item.found.class.map_or_else(|| kind.to_owned(), |class| format!("{kind} · {}", class.name()));
    let title = occurrence.as_ref().map_or(&item.found.title, |event| &event.title);
    let title = title_or_placeholder(&one_line(title, 300));
    let way = occurrence.as_ref().and_then(|event| super::time::when_to_leave(visit.app(), event));
    let notion = if kind == "page" { super::notion::tools(&visit, id).await } else { None };
    let chat = item.chat.take();
    let own = chat.as_ref().map_or_else(|| code::tools(id, kind, ticket.as_ref()), slack::tools);
    let eyebrow = ticket.as_ref().map_or_else(|| what.rendered(), code::eyebrow);
    let forms = ticket.map(|ticket| code::forms(&visit, &ticket));
    let forms = forms.or(chat.as_ref().map(|chat| slack::form(&visit, id, &title, chat)));
    let tools = view! { <Tools id own is_mail=!mails.is_empty() other=others.first().cloned() rule /> };
    let tidying = (!mails.is_empty()).then(|| super::tidying::panel(&visit, id, whereabouts, &item.labels));
    let (body, reply) = match (chat, mails.is_empty()) {
        (Some(chat), _) => (slack::lines(id, chat), None),
        (None, true) => (view! { <Item item from occurrence /> }.rendered(), None),
        (None, false) => (
            view! { <Mails opened=id mails attachments=item.attachments /> }.rendered(),
            Some(view! { <Reply visit=visit.clone() id others reply has_model /> }),
        ),
    };
    let content = view! {
        <article class="narrow stack reader">
            <p class="eyebrow">{eyebrow}</p>
            <h1 dir="auto">{title.clone()}</h1>
            {tools}
            {tidying}
            <div id="loops" class="stack">{loops.into_iter().map(open_loop).collect_view()}</div>
            {body}
            {way}
            {prepared.map(|prepared| one_to_one::panel(&visit, prepared))}
            {choices.map(|choices| super::events::controls(&visit, id, choices))}
            {is_cut.then(|| view! { <p class="notice"><span>"The text is cut short. " <code>{format!("matins show {id}")}</code> " prints all of it."</span></p> })}
            {reply}
            {forms}
            {notion}
        </article>
    };
    Ok(visit.page(&title, content).into_response())
}

/// An event's own time is the first of its series, which may lie years back.
fn next_occurrence(app: &App, item: &Shown) -> matins_domain::Result<Option<Event>> {
    if item.found.kind != "event" {
        return Ok(None);
    }
    let to = Some(matins_domain::shifted(app.clock.now(), LOOK_AHEAD).to_string());
    let events = app.as_owner().perform(Agenda { from: None, to })?;
    Ok(events.into_iter().find(|event| event.id == item.found.id))
}

#[component]
fn Tools(
    id: Id,
    own: AnyView,
    is_mail: bool,
    other: Option<Person>,
    rule: Option<SenderRule>,
) -> impl IntoView {
    let choices: &[_] = match rule {
        None => &[("vip", "Make VIP"), ("mute", "Mute")],
        Some(SenderRule::Vip) => &[("normal", "End VIP")],
        Some(SenderRule::Mute) => &[("normal", "Unmute")],
    };
    let rules = other.map(|other| {
        let choice = |(rule, label): &(&str, &str)| {
            let with = [("sender", id.to_string()), ("rule", (*rule).to_owned())];
            view! { <Act action="sender" with label=*label about=other.address.clone() /> }
        };
        choices.iter().map(choice).collect_view()
    });
    view! {
        <div id="tools" class="row">
            {is_mail.then(|| view! { <a class="button" href="#reply"><Icon name="reply" />"Reply"</a> })}
            {own}
            {rules}
            <a class="button quiet" href=format!("/activity/why/{id}")>"Why was I (not) told?"</a>
        </div>
    }
    .rendered()
}

fn open_loop(open: Loop) -> AnyView {
    view! {
        <div class="notice" id=format!("loop-{}", open.id)>
            <Icon name=open.kind.into() />
            <p dir="auto">{open.line.clone()}</p>
            <Act action="done" with=[("id", open.id.to_string())] label="Done" about=open.line.clone() />
        </div>
    }
    .rendered()
}

/// A name is whatever its sender chose, so it never stands without the address.
fn named(person: &Person) -> AnyView {
    let name = one_line(&person.name, 80);
    view! {
        {(!name.is_empty()).then(|| view! { <bdi class="name">{name}</bdi> " " })}
        <bdi class="address">{one_line(&person.address, 254)}</bdi>
    }
    .rendered()
}

fn person(person: &Person) -> AnyView {
    view! { <a href=super::people::address_of(&person.address)>{named(person)}</a> }.rendered()
}

/// Without those that have no value.
fn facts(facts: impl IntoIterator<Item = (&'static str, Option<AnyView>)>) -> AnyView {
    let fact = |(name, value): (_, Option<AnyView>)| Some(view! { <dt>{name}</dt> <dd>{value?}</dd> });
    view! { <dl class="facts">{facts.into_iter().filter_map(fact).collect_view()}</dl> }.rendered()
}

#[component]
fn Item(item: Shown, from: Option<Person>, occurrence: Option<Event>) -> impl IntoView {
    let (found, text) = (item.found, head(&item.text, LONGEST_TEXT).to_owned());
    let (author, date) = match found.kind {
        "event" => ("Organiser", "When"),
        "note" | "page" => ("From", "Edited"),
        "pull" | "issue" | "record" => ("Opened by", "Last changed"),
        _ => ("Author", "Date"),
    };
    let when = occurrence.as_ref().map_or_else(|| in_words(&found.time, true), extent);
    let link = occurrence.and_then(|event| event.link).filter(|link| !text.contains(link));
    let path = found.path.filter(|_| found.kind == "note");
    let text = match path.as_ref().is_some_and(|path| path.ends_with(".md")) {
        _ if text.trim().is_empty() => None,
        true => Some(view! { <Markdown text /> }.rendered()),
        false => Some(view! { <Verbatim text /> }.rendered()),
    };
    let facts = facts([
        (author, from.as_ref().map(person)),
        (date, Some(when.rendered())),
        ("File", path.map(Rendered::rendered)),
        ("Link", link.and_then(|link| web_link(&link, None, link.clone()))),
    ]);
    view! { <div class="card letter">{facts} {text}</div> }.rendered()
}

fn extent(event: &Event) -> String {
    let start = in_words(&event.start, !event.all_day);
    match (event.start.parse::<DateTime>(), event.end.parse::<DateTime>()) {
        (Ok(from), Ok(to)) if from < to && from.date() == to.date() => {
            format!("{start}–{}", to.strftime("%H:%M"))
        }
        _ => start,
    }
}

fn in_words(stamp: &str, with_time: bool) -> String {
    time::format(stamp, if with_time { "%A, %-d %B %Y, %H:%M" } else { "%A, %-d %B %Y" })
}
