//! The form for connecting, drawn from an integration's description.

use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{FolderListing, Folders, Suggestions};
use matins_domain::{
    Description, Failure, Field, Input, Integration, Place, Result, Setup, Suggestion, WITHOUT_ADMINISTRATOR,
};
use serde::Deserialize;

use super::attempt::{Attempt, Stage};
use super::fields::{described, hidden, told};
use super::{folders, questions, sign_in, spheres};
use crate::kit::{Act, Icon, Rendered, refusal};

const NAME: Field = Field::new("name", "Name", Input::Text, "What to call this connection").advanced();

/// What a page's address says of its form.
#[derive(Clone, Default, Deserialize)]
pub struct Wish {
    pub kind: Option<String>,
    pub attempt: Option<i64>,
    pub browse: Option<String>,
}

pub struct Connecting {
    number: i64,
    attempt: Attempt,
    suggestions: Vec<Suggestion>,
    listing: Option<Result<FolderListing>>,
    /// The connection whose client has been filled in.
    lender: Option<String>,
}

impl Connecting {
    pub fn read(
        app: &App,
        integration: &'static dyn Integration,
        attempt: Option<Attempt>,
        wish: Wish,
    ) -> Result<Self> {
        let kind = integration.describe().kind;
        let mut attempt = attempt
            .filter(|it| it.description().kind == kind && !matches!(it.stage, Stage::Connected { .. }))
            .unwrap_or_else(|| Attempt::new(integration, Setup::default()));
        let suggests = matches!(attempt.stage, Stage::Editing) && attempt.name.is_none();
        let suggestions = suggests.then(|| app.as_owner().perform(Suggestions { kind: kind.to_owned() }));
        let lender = match attempt.stage {
            Stage::Registering(registration) if attempt.failure.is_none() => {
                sign_in::borrow_client(app, registration, &mut attempt)
            }
            _ => None,
        };
        Ok(Self {
            lender,
            number: wish.attempt.unwrap_or_default(),
            suggestions: suggestions.transpose()?.unwrap_or_default(),
            listing: wish.browse.map(|path| app.as_owner().perform(Folders { path })),
            attempt,
        })
    }

    pub fn view(self) -> AnyView {
        let alternatives =
            self.attempt.failure.as_ref().and_then(|it| sign_in::alternatives_in(it.fix.as_deref()));
        (self.form(), alternatives).rendered()
    }

    fn form(self) -> AnyView {
        let Self { number, attempt, suggestions, listing, lender } = self;
        let description = attempt.description();
        let failure = attempt.failure.clone().map(|failure| reworded(failure, description));
        let kind = || hidden("kind", description.kind);
        let content = match (attempt.stage.clone(), listing) {
            (Stage::Secret { told, what }, _) => {
                return questions::secret(number, description.secret, &told, &what, failure);
            }
            (Stage::Choosing(choice), _) => return questions::choice(number, choice),
            (Stage::Pairing(pairing), _) => return questions::pairing(number, pairing),
            (Stage::Downloading { done, total }, _) => return questions::download(number, done, total),
            (Stage::Registering(steps), _) => {
                return sign_in::registration(number, steps, &attempt, lender, failure);
            }
            (Stage::SigningIn(page), _) => return sign_in::wait(number, page, description),
            (_, Some(listing)) => folders::browser(listing, |path| {
                let target = hidden(Field::TARGET, path.display());
                view! { <form method="post">{kind()}{target}<button class="primary">"Connect this folder"</button></form> }.rendered()
            }),
            (_, None) => (suggested(description, suggestions), first_form(&attempt, failure)).rendered(),
        };
        (folders::browsing(kind()), content).rendered()
    }
}

/// The outcome of an attempt that has succeeded, with what the integration had left to say.
pub fn connected(attempt: Option<&Attempt>) -> Option<AnyView> {
    let Stage::Connected { told: said, .. } = &attempt?.stage else { return None };
    let said = said.iter().map(|sentence| view! { <div class="small">{told(sentence)}</div> }).collect_view();
    let news = format!("{} is connected.", attempt?.description().title);
    let notice = view! {
        <div class="notice connected" id="connected" role="status">
            <Icon name="check" />
            <div class="grow"><strong>{news}</strong>{said}</div>
        </div>
    };
    Some(notice.rendered())
}

/// Integrations word their fixes for the command line. Here an option is a field, and trying again needs no command.
pub fn reworded(failure: Failure, description: &Description) -> Failure {
    let with_labels = |fix: String| {
        let label =
            |fix: String, it: &Field| fix.replace(&format!("`--{}`", it.name), &format!("“{}”", it.label));
        description.options.iter().fold(fix, label)
    };
    let fix = failure.fix.map(|fix| with_labels(fix.replace(WITHOUT_ADMINISTRATOR, "").trim().to_owned()));
    let fix = fix.filter(|fix| !fix.is_empty() && !fix.contains("`matins connect") && !fix.contains("`--"));
    Failure { fix, ..failure }
}

fn suggested(description: &Description, suggestions: Vec<Suggestion>) -> AnyView {
    let row = |Suggestion { title, detail, target, .. }: &Suggestion| {
        let choose = target.clone().map(|target| {
            let with = [("kind", description.kind.to_owned()), (Field::TARGET, target)];
            view! { <Act action=HERE with label="Use" about=title.clone() look="tinted" /> }
        });
        let words = view! { <div class="grow"><span class="line">{title.clone()}</span><span class="small">{detail.clone()}</span></div> };
        view! { <li>{words}{choose}</li> }.rendered()
    };
    let group = |group: &[Suggestion]| {
        view! { <div><h2>{group[0].group}</h2><ul class="list">{group.iter().map(row).collect_view()}</ul></div> }.rendered()
    };
    suggestions.chunk_by(|one, next| one.group == next.group).map(group).collect_view().rendered()
}

/// The page that a form is on.
const HERE: &str = "?";

fn first_form(attempt: &Attempt, failure: Option<Failure>) -> AnyView {
    let description = attempt.description();
    let fields: Vec<(&'static str, Field)> = (description
        .target
        .map(|field| (Field::TARGET, field))
        .into_iter())
    .chain(description.secret.iter().chain(description.options).chain([&NAME]).map(|it| (it.name, *it)))
    .filter_map(|(name, field)| match field.place {
        // Once it has been given, it must be possible to take it back.
        Place::WhenAsked => attempt.typed.option(name).map(|_| (name, field.advanced())),
        _ => Some((name, field)),
    })
    .collect();
    let blamed = failure.as_ref().and_then(|failure| failure.field.as_deref());
    let at_fault = fields.iter().find(|(name, _)| blamed == Some(name));
    let placed = |place| {
        let field = |(name, field): &(&'static str, Field)| {
            let error = failure.clone().filter(|_| blamed == Some(name));
            described(name, field, shown(attempt, name, field), error, blamed == Some(name))
        };
        fields.iter().filter(|(_, field)| field.place == place).map(field).collect_view()
    };
    let is_open = at_fault.is_some_and(|(_, field)| field.place == Place::Advanced);
    let local_only = description.purpose.brings_text().then(|| {
        view! {
            <label class="choice"><input type="checkbox" name="local_only" checked=attempt.local_only />"Never show its text to a remote model"</label>
        }
    });
    let more = view! {
        <details class="fold" open=is_open><summary>"More options"</summary><div>{placed(Place::Advanced)}{local_only}</div></details>
    };
    let can_browse = description.target.is_some_and(|field| field.input == Input::Folder);
    view! {
        <form class="card connect" id=format!("connect-{}", description.kind) method="post">
            {hidden("kind", description.kind)}
            {placed(Place::Main)}
            {spheres::field(attempt)}
            {more.rendered()}
            {failure.clone().filter(|_| at_fault.is_none()).map(refusal)}
            <div class="row">{questions::connect_button()}{can_browse.then(folders::browse_button)}{questions::checking()}</div>
        </form>
    }
    .rendered()
}

/// What was typed into a field, unless it may hold a secret.
pub fn shown<'a>(attempt: &'a Attempt, name: &str, field: &Field) -> &'a str {
    let typed = match name {
        Field::TARGET => Some(attempt.typed.target.as_str()),
        "name" => attempt.name.as_deref(),
        _ => attempt.typed.option(name),
    };
    let has_credentials = |text: &str| {
        let login = text.split_once("://").map_or(text, |(_, rest)| rest).rsplit_once('@');
        text.contains('?') || login.is_some_and(|(login, _)| login.contains(':'))
    };
    let may_show = |text: &&str| match field.input {
        Input::Address => !has_credentials(text),
        Input::PrivateAddress => attempt.is_target_plain && !has_credentials(text),
        Input::Folder => !text.contains("://"),
        Input::Text | Input::Choice(_) => true,
        Input::Secret => false,
    };
    typed.filter(may_show).unwrap_or_default()
}
