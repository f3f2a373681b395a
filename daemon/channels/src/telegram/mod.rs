//! Talks with the owner through their own Telegram bot.

mod api;
mod chat;
mod cursor;
mod text;
mod update;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Place, Port, Purpose, Result, Setup,
    Topic,
};
use serde::{Deserialize, Serialize};

use api::Bot;
use chat::Telegram;

use crate::chat::{Chat, Invitation, pair, unknown_owner};

static DESCRIPTION: Description = Description {
    kind: "telegram",
    purpose: Purpose::Channel,
    topic: Topic::Chat,
    title: "Telegram",
    about: "Get messages and chat through your own Telegram bot",
    target: None,
    options: &[
        Field::new("api-url", "Bot API server", Input::Address, "The Bot API server, if not Telegram's own")
            .advanced(),
        Field::new(
            "owner",
            "Your user id",
            Input::Text,
            "Your numeric Telegram user id; without it you pair by a link",
        )
        .advanced(),
    ],
    secret: Some(Field::secret(
        "Bot token",
        Place::Main,
        "Open https://t.me/BotFather, send /newbot, and paste the token that it gives you.",
    )),
    keys: &["target", "owner", "api_url"],
};

#[derive(Serialize, Deserialize)]
struct Settings {
    /// The bot's name, for lists.
    target: Option<String>,
    owner: u64,
    api_url: Option<String>,
}

pub struct TelegramIntegration;

#[async_trait(?Send)]
impl Integration for TelegramIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let owner = request.parse("owner", user_id)?;
        let api_url = request.option("api-url").map(str::trim);
        let bot = Bot::new(api_url, &dialog.secret("the bot token from @BotFather")?)?;
        let username = bot.username().await?;
        let owner = match owner {
            Some(owner) => {
                dialog.tell(&format!(
                    "Press Start at https://t.me/{username} once, or the bot cannot write to you."
                ));
                owner
            }
            None if dialog.is_attended() => {
                let invitation = Invitation {
                    link: &|code| format!("https://t.me/{username}?start={code}"),
                    step: format!("press Start, or send @{username} this code"),
                };
                user_id(&pair(&Telegram::new(bot.clone(), 0), invitation, dialog).await?.sender)?
            }
            None => return Err(unknown_owner("your numeric Telegram user id")),
        };
        dialog.tell(&format!("While Matins runs, you can write to @{username}; /help lists the commands."));
        let settings =
            Settings { target: Some(format!("@{username}")), owner, api_url: api_url.map(Into::into) };
        Connection::new("telegram", DESCRIPTION.kind, &settings, Some(bot.token))
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        chat_of(connection)?.app.bot.username().await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Channel(Box::new(chat_of(connection)?)))
    }
}

/// Groups and channels, whose ids are negative, are refused: the brief is private.
fn user_id(text: &str) -> Result<u64> {
    text.trim().parse().ok().filter(|id| *id > 0).ok_or_else(|| {
        Failure::rephrase(format_args!("{text:?} is not a Telegram user id"))
            .with_fix("Give your own numeric id, or leave it out to pair by a link.")
    })
}

fn chat_of(connection: &Connection) -> Result<Chat<Telegram>> {
    let settings: Settings = connection.parse_settings()?;
    let token = connection.secret.as_ref().ok_or_else(|| api::bad_token("the bot token is missing"))?;
    let bot = Bot::new(settings.api_url.as_deref(), token)?;
    Ok(Chat::new(Telegram::new(bot, settings.owner), settings.owner))
}
