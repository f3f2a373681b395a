//! The mails of a thread: one open, the others folded, and in each the quoted parts folded.

use leptos::prelude::*;
use matins_actions::read::{Attachment, Part, ThreadMail};
use matins_domain::text::one_line;
use matins_domain::{Id, Person};

use super::attachments::folded;
use super::{facts, named, person};
use crate::kit::{Rendered, Verbatim, time};
use crate::pages::people::address_of;

const MOST_LISTED: usize = 20;
/// As many as the `thread` action gives.
const MOST_MAILS: usize = 200;

#[component]
pub fn Mails(opened: Id, mails: Vec<ThreadMail>, attachments: Vec<Attachment>) -> impl IntoView {
    let note = (mails.len() >= MOST_MAILS)
        .then(|| view! { <p class="small">{format!("These are the latest {MOST_MAILS} mails of the thread. Search finds any others.")}</p> });
    let rows = mails.into_iter().map(|mail| row(mail.id == opened, mail, &attachments));
    view! { {note} <div id="mails" class="mails">{rows.collect_view()}</div> }.rendered()
}

fn row(is_open: bool, mail: ThreadMail, of_open: &[Attachment]) -> AnyView {
    let ThreadMail { id, from, to, cc, time, attachments, is_draft, snippet, parts } = mail;
    let head = view! {
        <span class="from">
            <span>{from.as_ref().map_or_else(|| "No sender".rendered(), named)}</span>
            {is_draft.then(|| view! { <span class="badge accent">"Draft"</span> })}
            <time class="small" datetime=time.clone()>{time::format(&time, "%-d %b %Y, %H:%M")}</time>
        </span>
    }
    .rendered();
    let Some(parts) = parts else {
        return view! { <a id=format!("mail-{id}") href=format!("/items/{id}#mail-{id}")>{head}</a> }
            .rendered();
    };
    let people = |people: &[Person]| listed(people, person);
    let attached = listed(&attachments, |name| view! { <bdi>{one_line(name, 120)}</bdi> }.rendered());
    // A mail that only passes another on has nothing else to show.
    let is_all_quoted = parts.iter().all(|part| part.is_quoted);
    let part = |Part { is_quoted, text }| match is_quoted && !is_all_quoted {
        true => {
            view! { <details class="fold quoted"><summary>"Quoted text"</summary><Verbatim text /></details> }
                .rendered()
        }
        false => view! { <Verbatim text /> }.rendered(),
    };
    view! {
        <details id=format!("mail-{id}") open=is_open>
            <summary>{head}<span class="small gist" dir="auto">{snippet}</span></summary>
            <div class="letter">
                {facts([("To", people(&to)), ("Cc", people(&cc)), ("Attached", attached)])}
                {parts.into_iter().map(part).collect_view()}
                {is_open.then(|| folded(id, of_open))}
                {from.map(|from| view! { <a class="small" href=address_of(&from.address)>"More about the sender"</a> })}
                {(!is_open).then(|| view! { <a class="small" href=format!("/items/{id}#reply")>"Reply to this mail"</a> })}
            </div>
        </details>
    }
    .rendered()
}

fn listed<T>(entries: &[T], show: impl Fn(&T) -> AnyView) -> Option<AnyView> {
    let shown = entries.iter().take(MOST_LISTED).enumerate();
    let shown = shown.map(|(place, entry)| ((place > 0).then_some(", "), show(entry))).collect_view();
    let more = (entries.len() > MOST_LISTED).then(|| format!(" and {} more", entries.len() - MOST_LISTED));
    (!entries.is_empty()).then(|| (shown, more).rendered())
}
