//! A connection and how it is doing.

use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{ConnectionState, Connections};
use matins_domain::{Description, Failure, Mode, Purpose, Result, Topic};

use super::form::reworded;
use super::sign_in::alternatives_in;
use super::{mode, spheres};
use crate::kit::{Act, Explained, Icon, Menu, Rendered, Sentence, encoded, time, words};

const SET_ASIDE_SHOWN: usize = 10;

pub struct Row {
    pub state: ConnectionState,
    /// `None` for a kind that this version does not know.
    pub description: Option<&'static Description>,
}

pub fn icon(topic: Topic) -> &'static str {
    match topic {
        Topic::Mail => "mail",
        Topic::Calendar => "event",
        Topic::Notes => "note",
        Topic::Code => "overlap",
        Topic::Model => "spark",
        Topic::Messages | Topic::Chat => "chat",
        Topic::Web | Topic::Embeddings => "search",
        Topic::Speech => "microphone",
        Topic::Tools => "plug",
    }
}

impl Row {
    pub fn all(app: &App) -> Result<Vec<Self>> {
        let row = |state: ConnectionState| Self {
            description: app.wiring.integration(&state.kind).ok().map(|integration| integration.describe()),
            state,
        };
        Ok(app.as_owner().perform(Connections { uncounted: true })?.into_iter().map(row).collect())
    }

    pub fn is_source(&self) -> bool {
        self.description.is_some_and(|description| description.purpose == Purpose::Source)
    }

    fn is_reading(&self) -> bool {
        let state = &self.state;
        self.is_source()
            && state.mode.syncs()
            && state.problem.is_none()
            && (state.synced_at.is_none() || state.progress.is_some())
    }

    /// `buttons` stand at its end.
    pub fn view(&self, buttons: AnyView) -> AnyView {
        let state = &self.state;
        let (health, look) = match () {
            () if state.mode == Mode::Disabled => ("Disabled", "badge"),
            () if self.is_source() && !state.mode.syncs() => ("Not synced", "badge"),
            () if state.needs_sign_in => ("Signed out", "badge alarm"),
            () if state.problem.is_some() || self.description.is_none() => ("Not working", "badge alarm"),
            () if self.is_reading() => ("Reading", "badge accent"),
            () if state.worked_at.is_none() => ("Ready", "badge"),
            () => ("Working", "badge good"),
        };
        let worked = match (&state.worked_at, self.is_source()) {
            (Some(stamp), true) => Some(format!("Synced {}", time::short(stamp))),
            (Some(stamp), false) => Some(format!("Last worked {}", time::short(stamp))),
            (None, true) => None,
            (None, false) => Some("Not used since Matins started".to_owned()),
        };
        let target = state.target.as_deref().filter(|target| Some(*target) != state.tool.as_deref());
        let way = state.via.as_ref().map(|_| words::capital(&state.mode_in_words()));
        let facts: Vec<String> = target.map(in_words).into_iter().chain(way).chain(worked).collect();
        let badges = view! {
            <span class=look>{health}</span>
            {spheres::badges(state)}
            {state.local_only.then(|| view! { <span class="badge">"Local only"</span> })}
        };
        view! {
            <li id=format!("connection-{}", state.name)>
                <Icon name=self.description.map_or("plug", |description| icon(description.topic)) />
                <div class="grow">
                    <div class="row"><strong>{state.name.clone()}</strong>{badges.rendered()}</div>
                    <span class="small">{facts.join(" · ")}</span>
                    {self.progress()}
                    {self.remarks()}
                </div>
                {buttons}
            </li>
        }
        .rendered()
    }

    fn progress(&self) -> Option<AnyView> {
        let progress = self.state.progress.filter(|progress| progress.total > 0);
        let (done, total) = progress.map(|progress| (progress.done, progress.total)).unzip();
        let count = progress.map(|progress| format!("{} of {}", progress.done, progress.total));
        let label = format!("Reading {}", self.state.name);
        self.is_reading().then(|| {
            view! { <div class="reading small" data-poll><progress value=done max=total aria-label=label></progress>{count}</div> }.rendered()
        })
    }

    fn remarks(&self) -> AnyView {
        let ConnectionState { problem, fix, held_back, set_aside, kind, .. } = &self.state;
        let failure = match self.description {
            Some(it) => problem
                .as_ref()
                .map(|cause| reworded(Failure { fix: fix.clone(), ..Failure::fix(cause) }, it)),
            None => Some(Failure::fix(format_args!("there is no kind of connection \"{kind}\""))),
        };
        let reasons =
            set_aside.iter().take(SET_ASIDE_SHOWN).map(|it| view! { <li>{it.clone()}</li> }).collect_view();
        let unread = (!set_aside.is_empty()).then(|| {
            let summary = format!("{} could not be read", set_aside.len());
            view! { <details class="fold"><summary>{summary}</summary><ul class="small">{reasons}</ul></details> }
        });
        view! {
            {failure.map(|failure| view! { <p class="trouble"><Explained failure /></p> })}
            {alternatives_in(fix.as_deref())}
            {held_back.clone().map(|text| view! { <p class="small"><Sentence text /></p> })}
            {unread}
        }
        .rendered()
    }

    pub fn sign_in(&self, look: &'static str) -> AnyView {
        let ConnectionState { name, kind, .. } = &self.state;
        view! {
            <form method="post" action=format!("/connections/add/{kind}") class="act">
                <button class=look name="again" value=name.clone() aria-label=format!("Sign in again: {name}")>"Sign in again"</button>
            </form>
        }
        .rendered()
    }

    pub fn buttons(&self) -> AnyView {
        let ConnectionState { name, local_only, needs_sign_in, target, .. } = &self.state;
        let act = |action, label: &str, look| {
            view! { <Act action with=[("name", name.clone())] label=label.to_owned() about=name.clone() look /> }.rendered()
        };
        let is_on_disk = target.as_ref().is_some_and(|target| std::path::Path::new(target).is_absolute());
        let has_secret = self.state.account.is_some()
            || (self.description.is_some_and(|description| description.secret.is_some()) && !is_on_disk);
        let purpose = self.description.map(|description| description.purpose);
        let tools = (purpose == Some(Purpose::Tools)).then(|| {
            let address = format!("{}?name={}", super::tools::ADDRESS, encoded(name));
            view! { <a class="button" href=address aria-label=format!("Tools: {name}")>"Tools"</a> }
                .rendered()
        });
        let for_sources = purpose.is_some_and(Purpose::brings_text).then(|| {
            let label = if *local_only { "Allow remote models" } else { "Keep from remote models" };
            let with = [("name", name.clone()), ("local_only", (!local_only).to_string())];
            (
                (self.is_source() && self.state.mode.syncs())
                    .then(|| act("/connections/sync", "Sync now", "")),
                view! { <Act action="/connections/privacy" with label /> },
            )
        });
        let test = |is_wanted: bool| is_wanted.then(|| act("check_connection", "Test", ""));
        let first = test(!needs_sign_in).unwrap_or_else(|| self.sign_in("primary"));
        let more = (
            test(*needs_sign_in),
            for_sources,
            spheres::buttons(&self.state),
            mode::button(&self.state, self.is_source()),
            (has_secret && !needs_sign_in).then(|| self.sign_in("")),
        )
            .rendered();
        let remove = removal(name, "Remove…");
        let about = name.clone();
        view! { <div class="row buttons">{tools}{first}<Menu about>{more}{remove}</Menu></div> }.rendered()
    }
}

/// A server's address as "login on host".
fn in_words(target: &str) -> String {
    let Some((_, place)) = target.trim_end_matches('/').split_once("://") else { return target.to_owned() };
    let place =
        place.rsplit_once('@').map_or_else(|| place.to_owned(), |(login, host)| format!("{login} on {host}"));
    place.replace("%40", "@")
}

/// Leads to the page that asks first. A form, so that the browser encodes the name.
pub fn removal(name: &str, label: &'static str) -> AnyView {
    let spoken = format!("{label}: {name}");
    view! { <form action="/connections/remove" class="act" data-leave><button class="danger" name="name" value=name.to_owned() aria-label=spoken>{label}</button></form> }
        .rendered()
}
