//! What was said.

use leptos::prelude::*;
use matins_actions::read::Spoken;
use matins_actions::{LiveTurn, Step};
use matins_domain::kind;
use matins_domain::text::one_line;

use crate::kit::Rendered;
use crate::kit::words::counted;
use crate::kit::{Act, Markdown, Verbatim, time};

/// A tool, the argument that says most about a call of it, and the call in words.
const STEPS: &[(&str, &str, &str)] = &[
    ("search", "query", "Searched for"),
    ("read", "", "Read an item"),
    ("agenda", "from", "Looked at the calendar"),
    ("loops", "", "Looked at what is open"),
    ("skill", "name", "Took up the skill"),
    ("skill_file", "path", "Read the skill's file"),
    ("configure", "key", "Asked to change"),
    ("remember", "text", "Asked to remember"),
    ("remind", "when", "Asked for a reminder"),
    ("mail_send", "subject", "Asked to send"),
    ("mail_draft", "subject", "Drafted"),
    ("web_fetch", "url", "Asked to fetch"),
    ("search_web", "query", "Asked to search the web for"),
];

#[component]
pub fn Entries(entries: Vec<Spoken>) -> impl IntoView {
    // A request that still waits has its card, and one that was answered has its result.
    let is_shown = |entry: &Spoken| !(entry.kind == kind::APPROVAL && entry.text.contains("/approve "));
    let mut last_hour = String::new();
    let rows = entries.into_iter().filter(is_shown).map(|entry| {
        let hour = time::format(&entry.time, "%F %H");
        let stamp =
            (std::mem::replace(&mut last_hour, hour.clone()) != hour).then(|| time::short(&entry.time));
        let id = format!("entry-{}", entry.number);
        view! { <div id=id>{stamp.map(|stamp| view! { <p class="rule">{stamp}</p> })} {said(entry)}</div> }
    });
    view! { <div id="entries" class="entries" role="log" aria-label="Conversation">{rows.collect_view()}</div> }.rendered()
}

fn said(Spoken { kind, text, steps, undo, sources, .. }: Spoken) -> AnyView {
    let speaker = |name: &'static str| view! { <span class="unseen">{name}</span> };
    match kind.as_str() {
        kind::SUMMARY => text.is_empty().then(|| view! { <p class="rule">"A fresh start"</p> }).rendered(),
        kind::OWNER | kind::COMMAND => view! { <div class="own">{speaker("You: ")}<Verbatim text /></div> }.rendered(),
        kind::QUOTED => {
            view! { <details class="own fold"><summary dir="auto">{one_line(&text, 60)}</summary><Verbatim text /></details> }.rendered()
        }
        _ => {
            let is_answer = [kind::MODEL, kind::REPLY].contains(&kind.as_str());
            let ids = undo.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
            let count = sources.len();
            let links = sources.into_iter().map(|source| {
                view! { <li><a href=format!("/items/{}", source.id) dir="auto">{one_line(&source.line, 90)}</a></li> }
            });
            view! {
                <div class="theirs" class:card=!is_answer class:daemon=kind == kind::REPLY>
                    {speaker("Matins: ")}
                    {(!is_answer).then(|| view! { <p class="eyebrow">{kind.clone()}</p> })}
                    {(!steps.is_empty()).then(|| view! {
                        <details class="fold"><summary>{counted(steps.len() as u64, "step")}</summary>{step_list(steps)}</details>
                    })}
                    {if kind == kind::MODEL { view! { <Markdown text /> }.rendered() } else { view! { <Verbatim text /> }.rendered() }}
                    {(count > 0 && undo.is_empty()).then(|| view! {
                        <details class="fold"><summary>{counted(count as u64, "source")}</summary><ul>{links.collect_view()}</ul></details>
                    })}
                    {(!undo.is_empty()).then(|| view! { <Act action="/chat/say" with=[("text", format!("/undo {ids}"))] label="Undo" /> })}
                </div>
            }
            .rendered()
        }
    }
}

fn step_list(steps: Vec<Step>) -> AnyView {
    let in_words = |Step { tool, arguments }| match STEPS.iter().find(|(known, ..)| *known == tool) {
        Some((_, argument, words)) => match arguments[argument].as_str() {
            Some(value) => format!("{words} “{}”", one_line(value, 80)),
            None => (*words).to_owned(),
        },
        None => format!("Used {}", tool.replace('_', " ")),
    };
    view! { <ul class="steps">{steps.into_iter().map(|step| view! { <li dir="auto">{in_words(step)}</li> }).collect_view()}</ul> }.rendered()
}

/// It stays out of the log, which would read every word aloud as it comes.
#[component]
pub fn Live(turn: LiveTurn) -> impl IntoView {
    view! {
        <div id="live" class="theirs">
            {(!turn.steps.is_empty()).then(|| step_list(turn.steps))}
            {(!turn.text.trim().is_empty()).then(|| view! { <Verbatim text=turn.text /> })}
            <p class="working"><span class="unseen">"Matins is answering"</span></p>
        </div>
    }
}
