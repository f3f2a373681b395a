//! Talks with the owner in direct messages with a Discord bot of their own.

mod api;
mod chat;
mod event;
mod gateway;
mod limits;
mod markdown;

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Place, Port, Purpose, Result, Setup,
    Topic,
};
use matins_net::json::text;
use serde_json::Value;

use self::api::Api;
use self::chat::Discord;
use crate::chat::{Chat, Invitation};
use crate::live::{self, Service, Settings};

const HOW_TO_MAKE_BOT: &str = "Open https://discord.com/developers/applications and make a new application. \
    Under Bot, press Reset Token and copy the token. No privileged intent is needed.";

static DESCRIPTION: Description = Description {
    kind: "discord",
    purpose: Purpose::Channel,
    topic: Topic::Chat,
    title: "Discord",
    about: "Get messages and chat through your own Discord bot",
    target: None,
    options: &[
        Field::new("api-url", "API server", Input::Address, "The API's address, if not Discord's own")
            .advanced(),
        Field::new(
            "owner",
            "Your user id",
            Input::Text,
            "Your numeric Discord user id; without it you pair by a code",
        )
        .advanced(),
    ],
    secret: Some(Field::secret("Bot token", Place::Main, HOW_TO_MAKE_BOT)),
    keys: live::KEYS,
};

pub struct DiscordIntegration;

#[async_trait(?Send)]
impl Integration for DiscordIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let (owner, api_url) = (request.parse("owner", user_id)?, request.option("api-url").map(str::trim));
        if dialog.offered_secret().is_none() {
            dialog.tell(HOW_TO_MAKE_BOT);
        }
        let api = Api::new(api_url, &dialog.secret("the bot token")?)?;
        let application = api.application().await?;
        let name = application["bot"]["username"].as_str().unwrap_or(text(&application["name"]));
        let (bot, install) = (format!("@{}", one_line(name, 80)), install_link(&application));
        let profile = format!("https://discord.com/users/{}", text(&application["bot"]["id"]));
        let (link, first) = install.clone().map_or((profile, ""), |link| (link, "add the bot, then "));
        if let Some(link) = install.filter(|_| owner.is_some()) {
            dialog.tell(&format!("Add the bot at {link} once, or it cannot write to you."));
        }
        let step = format!("{first}send {bot} this code in a direct message");
        let invitation = Invitation { link: &|_| link.clone(), step };
        let listening = Discord::new(api.clone(), &Settings::default());
        let settled = Settings::settle(&api, &listening, owner, invitation, dialog).await?;
        dialog.tell(&format!("While Matins runs, you can write to {bot}; /help lists the commands."));
        let settings = Settings { target: Some(bot), api_url: api_url.map(Into::into), ..settled };
        Connection::new("discord", DESCRIPTION.kind, &settings, Some(api.token))
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        let (api, settings) = open(connection)?;
        api.application().await?;
        api.newest(&settings.chat).await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        let (api, settings) = open(connection)?;
        Ok(Port::Channel(Box::new(Chat::new(Discord::new(api, &settings), settings.owner))))
    }
}

/// A bot and a person can write to each other if they share a server, or if the person has added it to
/// their account, which needs no server. `None` if it has been added somewhere.
fn install_link(application: &Value) -> Option<String> {
    let installs = ["approximate_guild_count", "approximate_user_install_count"];
    let place = match application["integration_types_config"]["1"].is_object() {
        true => "integration_type=1&scope=applications.commands",
        false => "scope=bot&permissions=0",
    };
    (!installs.iter().any(|count| application[count].as_u64() > Some(0))).then(|| {
        format!("https://discord.com/oauth2/authorize?client_id={}&{place}", text(&application["id"]))
    })
}

fn user_id(typed: &str) -> Result<String> {
    typed.trim().parse::<std::num::NonZeroU64>().map(|id| id.to_string()).map_err(|_| {
        Failure::rephrase(format_args!("{typed:?} is not a Discord user id")).with_fix(
            "Turn on Developer Mode in Discord's settings, and choose Copy User ID on your profile.",
        )
    })
}

fn open(connection: &Connection) -> Result<(Api, Settings)> {
    let settings: Settings = connection.parse_settings()?;
    let token = connection.secret.as_ref().ok_or_else(|| api::bad_token("the bot token is missing"))?;
    Ok((Api::new(settings.api_url.as_deref(), token)?, settings))
}
