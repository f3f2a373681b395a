//! Talks with the owner through a Slack app of their own, in Socket Mode.

mod api;
mod blocks;
mod chat;
mod event;
mod service;
mod tokens;

use std::sync::LazyLock;

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Place, Port, Purpose, Result, Setup,
    Topic,
};
use matins_net::json::text;

use self::api::Api;
use self::chat::Slack;
use self::tokens::Tokens;
use crate::chat::{Chat, Invitation};
use crate::live::{self, Service, Settings};

/// No value in it has a space, so that all of them can go.
const MANIFEST: &str = include_str!("manifest.json");

static STEPS: LazyLock<String> = LazyLock::new(|| {
    let link = matins_net::slack::creation_link(&manifest());
    format!(
        "1. Create the app, with its settings filled in: {link}\n\
         2. Under Basic Information, generate an app-level token with the scope `connections:write`. It starts with `xapp-`.\n\
         3. Under Install App, install it to your workspace, and copy the bot token. It starts with `xoxb-`.\n\
         Paste both, in any order, together or one after the other."
    )
});

const OPTIONS: &[Field] = &[
    Field::new("api-url", "Web API server", Input::Address, "The Web API's address, if not Slack's own")
        .advanced(),
    Field::new("owner", "Your member id", Input::Text, "Your Slack member id; without it you pair by a code")
        .advanced(),
];

static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| Description {
    kind: "slack",
    purpose: Purpose::Channel,
    topic: Topic::Chat,
    title: "Slack",
    about: "Get messages and chat through your own Slack app",
    target: None,
    options: OPTIONS,
    secret: Some(Field::secret("Tokens", Place::Main, &STEPS)),
    keys: live::KEYS,
});

pub struct SlackIntegration;

#[async_trait(?Send)]
impl Integration for SlackIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let (owner, api_url) = (request.parse("owner", member_id)?, request.option("api-url").map(str::trim));
        if dialog.offered_secret().is_none() {
            STEPS.lines().for_each(|step| dialog.tell(step));
            dialog.tell(&format!(
                "Should the link not work, create the app from this manifest: `{}`",
                manifest()
            ));
        }
        let api = Api::new(api_url, Tokens::ask(dialog)?)?;
        let me = api.identify().await?;
        let [bot, team] = ["user", "team"].map(|field| one_line(text(&me[field]), 80));
        let (app, team_id) = (api.tokens.app_id().unwrap_or_default(), text(&me["team_id"]));
        let invitation = Invitation {
            link: &|_| format!("https://slack.com/app_redirect?app={app}&team={team_id}"),
            step: format!("send @{bot} this code"),
        };
        let listening = Slack::new(api.clone(), &Settings::default());
        let settings = Settings {
            target: Some(format!("@{bot} in {team}")),
            api_url: api_url.map(Into::into),
            ..Settings::settle(&api, &listening, owner, invitation, dialog).await?
        };
        dialog.tell(&format!("While Matins runs, you can write to @{bot}; `!help` lists the commands."));
        Connection::new("slack", DESCRIPTION.kind, &settings, Some(api.tokens.joined()))
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        let (api, settings) = open(connection)?;
        api.identify().await?;
        api.newest(&settings.chat).await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        let (api, settings) = open(connection)?;
        Ok(Port::Channel(Box::new(Chat::new(Slack::new(api, &settings), settings.owner))))
    }
}

fn manifest() -> String {
    MANIFEST.split_whitespace().collect()
}

/// Those of Enterprise Grid start with W. A channel's is refused: the brief is private.
fn member_id(typed: &str) -> Result<String> {
    let id = typed.trim().to_uppercase();
    if id.starts_with(['U', 'W']) && id.len() > 8 && id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(id);
    }
    Err(Failure::rephrase(format_args!("{typed:?} is not a Slack member id"))
        .with_fix("Open your profile in Slack, and choose Copy member ID from its menu."))
}

fn open(connection: &Connection) -> Result<(Api, Settings)> {
    let settings: Settings = connection.parse_settings()?;
    let tokens = Tokens::read(connection.secret.as_ref().map_or("", |secret| secret.expose()))?;
    Ok((Api::new(settings.api_url.as_deref(), tokens)?, settings))
}
