//! The skills, and what each would tell a model.

use axum::extract::{Path, Query};
use leptos::prelude::*;
use matins_actions::skills::{ListedSkill, OpenSkill, OpenedSkill, Origin, Skills};
use matins_domain::text::one_line;

use super::Sought;
use crate::failure::Page;
use crate::kit::{
    Act, Empty, Explained, Heading, Icon, Rendered, Section, Sentence, Verbatim, Wish, encoded,
};
use crate::visit::Visit;

const ADDRESS: &str = "/settings/skills";
const FOLDERS: &str = "skills.folders";
const CLAUDES: &str = "~/.claude/skills";
const MOST_SHOWN: usize = 50;

pub async fn show(visit: Visit, Query(Sought { q }): Query<Sought>, Query(wish): Query<Wish>) -> Page {
    let query = q.clone();
    let (skills, home, folders) = visit
        .ask(|app| {
            let folders = app.config.current().as_written(FOLDERS).unwrap_or_default();
            Ok((app.as_owner().perform(Skills { query })?, app.home.skills(), folders))
        })
        .await?;
    let is_sifted = !q.trim().is_empty();
    let count = is_sifted.then(|| format!("{} found", skills.len()));
    let (unusable, usable): (Vec<_>, Vec<_>) = skills.into_iter().partition(|skill| skill.problem.is_some());
    let (built_in, mut own): (Vec<_>, Vec<_>) =
        usable.into_iter().partition(|it| it.origin == Origin::BuiltIn);
    let more = (!is_sifted).then(|| wish.cut(&mut own, MOST_SHOWN, "?all"));
    let own = match (own.is_empty(), is_sifted) {
        (true, true) => view! { <Empty icon="search" text="None of yours has these words" /> }.rendered(),
        (true, false) => {
            view! { <Empty icon="spark" text="You have no skills of your own yet" /> }.rendered()
        }
        (false, _) => list(own),
    };
    let part = |id: &'static str, heading: &'static str, skills: Vec<ListedSkill>| {
        (!skills.is_empty()).then(|| view! { <Section id heading>{list(skills)}</Section> }.rendered())
    };
    let (unusable, built_in) =
        (part("unusable", "Cannot be used", unusable), part("built-in", "Built in", built_in));
    let sift = super::sift(ADDRESS, "Search skills", q, count);
    let adding = (!is_sifted).then(|| adding(&home.display().to_string(), &folders));
    let own = view! { <Section id="own" heading="Your skills">{own} {more}</Section> }.rendered();
    let content = view! { {sift} <div id="groups">{unusable} {own} {adding} {built_in}</div> };
    Ok(super::tab(&visit, ADDRESS, content))
}

fn adding(home: &str, folders: &str) -> AnyView {
    let text = format!(
        "Put its folder, with a `SKILL.md`, into `{home}`. It counts from your next message on. A skill is only \
         instructions: it gets no permission, and its scripts are never run"
    );
    let value = if folders.is_empty() { CLAUDES.to_owned() } else { format!("{folders},{CLAUDES}") };
    let borrow = (!folders.contains(".claude/skills")).then(|| {
        let with = [("key", FOLDERS.to_owned()), ("value", value)];
        view! { <Act action="configure" with label="Use Claude Code’s skills too" /> }.rendered()
    });
    let others = (!folders.is_empty()).then(|| {
        let folders = folders.replace(',', ", ");
        view! { <p class="small">"Also read: " {folders} ". " <a href="/settings?q=skills">"Change this"</a></p> }
    });
    view! {
        <Section id="add" heading="Add a skill"><div class="card stack"><p><Sentence text /></p>{others} {borrow}</div></Section>
    }
    .rendered()
}

fn list(skills: Vec<ListedSkill>) -> AnyView {
    view! { <ul class="list">{skills.into_iter().map(row).collect_view()}</ul> }.rendered()
}

fn row(ListedSkill { name, description, origin, path, is_manual, remarks, problem }: ListedSkill) -> AnyView {
    if let Some(failure) = problem {
        let path = path.map(|path| path.display().to_string());
        let cause = view! { <span class="error"><Explained failure /></span> }.rendered();
        let lines = view! { <span class="grow"><strong>{name}</strong>{cause}<span class="small">{path}</span></span> };
        return view! { <li><Icon name="alert" />{lines.rendered()}</li> }.rendered();
    }
    let badges = [(origin == Origin::Shared, "Shared"), (is_manual, "Only with /skill")];
    let badges = badges.map(|(holds, word)| holds.then(|| view! { " " <span class="badge">{word}</span> }));
    let address = format!("{ADDRESS}/{}", encoded(&name));
    let title = view! { <span><strong class="line" dir="auto">{name}</strong>{badges}</span> }.rendered();
    view! {
        <li><a class="grow" href=address>{title}<span dir="auto">{one_line(&description, 200)}</span>{remarked(remarks)}</a></li>
    }
    .rendered()
}

fn remarked(remarks: Vec<String>) -> AnyView {
    let remark = |text| view! { <span class="small"><Sentence text /></span> };
    remarks.into_iter().map(remark).collect_view().rendered()
}

/// The instructions are shown as they are written, since Markdown can hide words that a model reads.
pub async fn one(visit: Visit, Path(name): Path<String>) -> Page {
    let OpenedSkill { listed, compatibility, instructions, files } =
        visit.ask(|app| app.as_owner().perform(OpenSkill { name })).await?;
    let ListedSkill { name, description, path, remarks, .. } = listed;
    let place = path.map_or_else(|| "Built in".to_owned(), |path| path.display().to_string());
    let facts = [("Where", place), ("It needs", compatibility), ("Its files", files.join(", "))];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let facts =
        facts.map(|(term, value)| view! { <dt>{term}</dt><dd dir="auto">{value}</dd> }).collect_view();
    let facts =
        view! { <div class="card stack"><dl class="facts">{facts}</dl>{remarked(remarks)}</div> }.rendered();
    let start = view! {
        <form class="card adding" method="post" action="/chat/say" autocomplete="off">
            <input type="hidden" name="text" value=format!("/skill {name}") />
            <div class="field"><label for="words">"What for"</label><input id="words" name="words" dir="auto" /></div>
            <button class="primary">"Start in chat"</button>
        </form>
    }
    .rendered();
    let title = name.clone();
    let content = view! {
        <div class="settings">
            <p class="up"><a href=ADDRESS>"Skills"</a></p>
            <Heading title lede=description />
            <Section id="use" heading="Use it"><div class="stack">{start} {facts}</div></Section>
            <Section id="instructions" heading="Instructions"><div class="card"><Verbatim text=instructions /></div></Section>
        </div>
    };
    Ok(visit.page(&name, content))
}
