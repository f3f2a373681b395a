//! A message from Slack among its neighbours, and the box to answer it.

use leptos::prelude::*;
use matins_actions::read::{Chat, ChatLine};
use matins_domain::Id;

use crate::kit::draft::Draft;
use crate::kit::{Rendered, Section, Verbatim, in_textarea, time, web_link};
use crate::visit::Visit;

pub fn tools(chat: &Chat) -> AnyView {
    web_link(&chat.url, Some("button"), "Open in Slack").rendered()
}

pub fn lines(opened: Id, chat: Chat) -> AnyView {
    let lines = chat.lines.into_iter().map(|said| line(said.id == opened, said)).collect_view();
    view! { <ol id="lines" class="card chat-lines">{lines}</ol> }.rendered()
}

fn line(is_opened: bool, ChatLine { id, from, time, is_in_thread, text, .. }: ChatLine) -> AnyView {
    let when = time::format(&time, "%-d %b, %H:%M");
    let head = view! {
        <p><bdi class="name">{from}</bdi> " " <a class="small" href=format!("/items/{id}")><time datetime=time>{when}</time></a></p>
    }
    .rendered();
    let (class, current) = (is_in_thread.then_some("threaded"), is_opened.then_some("true"));
    view! { <li class=class aria-current=current>{head}<Verbatim text /></li> }.rendered()
}

/// What the owner sends from here needs no approval, so it says where it goes.
pub fn form(visit: &Visit, id: Id, title: &str, chat: &Chat) -> AnyView {
    let draft = Draft { visit, id: "answer" };
    let thread = if chat.is_threaded { ", in this message’s thread" } else { "" };
    let (goes, text) =
        (format!("Goes to {title} on Slack{thread}, in your name."), in_textarea(&draft.value("text", "")));
    let fields = [
        view! { <input type="hidden" name="id" value=id.to_string() /> <p class="small">{goes}</p> }.rendered(),
        view! { <textarea name="text" rows="4" dir="auto" aria-label="Your reply" placeholder="Your reply" required>{text}</textarea> }.rendered(),
        draft.error(),
        view! { <div class="row"><button class="primary">"Send now"</button></div> }.rendered(),
    ];
    let form = draft.form("slack_reply", "card stack", fields);
    view! { <Section id="reply" heading="Reply">{form}</Section> }.rendered()
}
