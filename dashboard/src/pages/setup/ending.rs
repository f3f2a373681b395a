//! The last two steps: the first brief, and starting at login.

use axum::Form;
use axum::response::{Html, Redirect};
use leptos::prelude::*;
use matins_actions::read::{Passed, SetupStep};
use serde::Deserialize;

use super::steps::{address, continuing, footer, heading};
use crate::failure::Page;
use crate::kit::{Act, Empty, Icon, Markdown, Rendered};
use crate::pages::connections::rows::Row;
use crate::pages::today::{Day, Today};
use crate::visit::Visit;

const ALWAYS_ON: &str = include_str!("../../../../docs/always-on.md");

pub async fn brief(visit: &Visit) -> Page {
    let step = SetupStep::Brief;
    let day = visit
        .ask(|app| Row::all(app)?.iter().any(Row::is_source).then(|| Day::read(app)).transpose())
        .await?;
    let content = match day {
        Some(day) => view! {
            <div class="notice first-brief">
                <Icon name="sun" />
                <p><strong>"This is your first brief."</strong>" From now on it is your front page, and a message in your chat app each morning."</p>
                {continuing(step, "Continue")}
            </div>
            <div class="first-day"><Today day /></div>
        }
        .rendered(),
        None => view! {
            {heading(step)}
            <Empty icon="sun" text="There is nothing to make one from yet"><a href=address(SetupStep::Mail)>"Connect your mail"</a></Empty>
            {footer(step, None, true)}
        }
        .rendered(),
    };
    visit.step(step, content).await
}

pub async fn login(visit: &Visit) -> Page {
    let step = SetupStep::Login;
    let is_on = visit.ask_host(|_, host| Ok(host.starts_at_login())).await?;
    let switch = |label, look| {
        view! { <Act action="/setup/login/save" with=[("wanted", (!is_on).to_string())] label look /> }
            .rendered()
    };
    let state = is_on.then(|| {
        view! { <div class="notice connected"><Icon name="check" /><p>"Matins starts when you log in."</p>{switch("Turn off", "")}</div> }
    });
    let onward = if is_on { continuing(step, "Finish") } else { switch("Start at login", "primary") };
    let content = view! {
        {heading(step)}
        {state}
        <div class="card stack">
            <h2 class="eyebrow"><Icon name="moon" />"A sleeping laptop sends nothing"</h2>
            <p>"While this machine sleeps or is off, no brief, reminder or alert goes out, and chat is not answered. When it wakes, Matins catches up and sends what is overdue, marked late."</p>
            <p>"To have everything on time, " <a href="/setup/always-on">"run Matins on a machine that stays on"</a> "."</p>
        </div>
        {footer(step, Some(onward), !is_on)}
    };
    visit.step(step, content.rendered()).await
}

#[derive(Deserialize)]
pub struct Switch {
    wanted: bool,
}

pub async fn save(visit: Visit, Form(Switch { wanted }): Form<Switch>) -> Redirect {
    match visit.ask_host(move |_, host| host.set_start_at_login(wanted)).await {
        Ok(text) if wanted => visit.pass(SetupStep::Login, Passed::Done, text).await,
        outcome => visit.back(outcome),
    }
}

/// `Markdown` keeps a line's end, as Obsidian does, and the docs are wrapped by hand.
fn unwrapped(text: &str) -> String {
    let join =
        |block: &str| block.replace('\n', if block.starts_with(char::is_alphabetic) { " " } else { "\n" });
    let part = |(place, part): (usize, &str)| match place % 2 {
        0 => part.split("\n\n").map(join).collect::<Vec<_>>().join("\n\n"),
        _ => part.to_owned(),
    };
    text.split("```").enumerate().map(part).collect::<Vec<_>>().join("```")
}

pub async fn always_on(visit: Visit) -> Html<String> {
    let (title, text) = ALWAYS_ON.trim_start_matches("# ").split_once('\n').unwrap_or_default();
    // `Markdown` puts its headings one level below the page's own.
    let text = unwrapped(text).replace("\n## ", "\n# ");
    let back = view! { <a class="way-back" href=address(SetupStep::Login)><Icon name="back" />"Setup"</a> };
    let content = view! { <div class="step manual">{back}<h1>{title}</h1><Markdown text /></div> };
    visit.page_apart(title, "Go to Today", content.rendered())
}
