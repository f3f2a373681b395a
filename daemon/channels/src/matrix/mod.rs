//! Talks with the owner through a Matrix account of its own, in one unencrypted room that it makes.

mod api;
mod chat;
mod event;
mod login;
mod room;
mod sync;
mod text;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Place, Port, Purpose, Result, Setup,
    Topic,
};
use serde::{Deserialize, Serialize};

use self::api::Homeserver;
use self::chat::Matrix;
use self::login::{Session, server_name, user_id};
use self::room::Room;
use crate::chat::{Chat, Invitation, pair, unknown_owner};

static DESCRIPTION: Description = Description {
    kind: "matrix",
    purpose: Purpose::Channel,
    topic: Topic::Chat,
    title: "Matrix",
    about: "Get messages and chat in a Matrix room, without end-to-end encryption",
    target: Some(
        Field::new(
            "account",
            "The bot's account",
            Input::Text,
            "An account for Matins, such as @bot:example.org; with an access token, its server's URL will do",
        )
        .hint("Register a second account for Matins. Encrypted rooms are not supported, so your servers can read the chat")
        .example("@bot:example.org"),
    ),
    options: &[
        Field::new("owner", "Your own account", Input::Text, "Your own Matrix ID; without it you pair by a link")
            .example("@me:example.org"),
        Field::new("api-url", "Homeserver", Input::Address, "The homeserver, if its domain does not name it")
            .advanced(),
    ],
    secret: Some(Field::secret(
        "The bot's password",
        Place::Main,
        "It is used once, and not kept. An access token works too.",
    )),
    keys: &["target", "owner", "api_url", "room", "since"],
};

#[derive(Serialize, Deserialize)]
struct Settings {
    /// The bot's user id.
    target: String,
    owner: String,
    api_url: String,
    room: String,
    /// The sync token from when it was connected. Nothing earlier is heard.
    since: String,
}

pub struct MatrixIntegration;

#[async_trait(?Send)]
impl Integration for MatrixIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let owner = request.parse("owner", user_id)?;
        if owner.is_none() && !dialog.is_attended() {
            return Err(unknown_owner("your Matrix ID, such as @you:example.org"));
        }
        dialog.tell(
            "Encrypted rooms are not supported. Matins makes an unencrypted one for the two of you, which the \
             operators of your homeservers can read.",
        );
        let session = Session::begin(request, dialog).await?;
        match meet(&session, owner, dialog).await {
            Ok(settings) => Connection::new("matrix", DESCRIPTION.kind, &settings, session.server.token),
            Err(failure) => {
                session.abandon().await;
                Err(failure)
            }
        }
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        chat_of(connection)?.app.room.ensure_private().await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Channel(Box::new(chat_of(connection)?)))
    }
}

async fn meet(session: &Session, owner: Option<String>, dialog: &mut dyn Dialog) -> Result<Settings> {
    let Session { server, bot, .. } = session;
    if owner.as_ref() == Some(bot) {
        return Err(Failure::rephrase("Matins needs an account other than your own")
            .with_fix("Register a second account, and connect that one."));
    }
    let mut since = sync::position(server, None).await?;
    let room = match owner {
        Some(owner) => {
            let room = Room::with_owner(server, bot, &owner).await?;
            dialog.tell(&format!("As {owner}, accept the invitation from {bot} if you have not yet."));
            room
        }
        None => {
            let room = pair_in(Room::for_pairing(server, bot).await?, &since, dialog).await?;
            since = sync::position(server, Some(&since)).await?;
            room
        }
    };
    dialog.tell("While Matins runs, you can write in the room \"Matins\"; !help lists the commands.");
    dialog.tell(
        "Most Matrix apps do not mark a forward, so it passes for your own words. To show Matins someone \
         else's text, paste it after >>>.",
    );
    Ok(Settings {
        target: bot.clone(),
        owner: room.owner.unwrap_or_default(),
        api_url: server.url.to_string(),
        room: room.id,
        since,
    })
}

/// A chat that the owner began would be encrypted, and its code unreadable, so they come to ours.
async fn pair_in(room: Room, since: &str, dialog: &mut dyn Dialog) -> Result<Room> {
    let link = format!("https://matrix.to/#/{}?via={}", room.id, server_name(&room.bot));
    let invitation =
        Invitation { link: &|_| link.clone(), step: "send this code in the room \"Matins\"".into() };
    match pair(&Matrix::new(room.clone(), since), invitation, dialog).await {
        Ok(event) => room.close_behind(event.sender).await,
        Err(failure) => {
            room.leave("The pairing did not succeed.").await;
            Err(failure)
        }
    }
}

fn chat_of(connection: &Connection) -> Result<Chat<Matrix>> {
    let Settings { target, owner, api_url, room, since } = connection.parse_settings()?;
    let server = Homeserver::at(&api_url)?.of(connection)?;
    let room = Room { server, id: room, bot: target, owner: Some(owner.clone()) };
    Ok(Chat::new(Matrix::new(room, &since), owner))
}
