//! The one room: making it, and knowing that nobody but the owner can read it.

use matins_domain::{Failure, Result};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::api::{Homeserver, v3};
use matins_net::json::list;

/// The bot's account data that names its room with an owner, so that connecting again makes no second one.
const RECORD: &str = "matins.room";

#[derive(Clone)]
pub struct Room {
    pub server: Homeserver,
    pub id: String,
    pub bot: String,
    /// `None` while pairing.
    pub owner: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Standing {
    Private,
    /// It is private, but the owner has not come yet.
    Invited,
    Encrypted,
    /// With what is the matter.
    Unfit(&'static str),
}

impl Room {
    /// The earlier one if it is still fit, or else a new one, to which the owner is invited.
    pub async fn with_owner(server: &Homeserver, bot: &str, owner: &str) -> Result<Self> {
        let record = server.find(&["user", bot, "account_data", RECORD]).await?.unwrap_or_default();
        if let Some(id) = record["room"].as_str().filter(|_| record["owner"] == owner) {
            let room =
                Self { server: server.clone(), id: id.into(), bot: bot.into(), owner: Some(owner.into()) };
            if matches!(room.standing().await?, Standing::Private | Standing::Invited) {
                return Ok(room);
            }
            room.leave("Matins has moved to a new room.").await;
        }
        // Synapse would invite a user who does not exist. A server may also hide profiles, with 403.
        let profile = server.request(Method::GET, &v3(&["profile", owner]), &[]);
        if server.exchange(profile).await?.0 == StatusCode::NOT_FOUND {
            return Err(Failure::rephrase(format_args!("there is no user {owner}")).in_field("owner"));
        }
        Self::create(server, bot, Some(owner)).await?.keep().await
    }

    /// It is listed nowhere, and whoever has its id can join.
    pub async fn for_pairing(server: &Homeserver, bot: &str) -> Result<Self> {
        Self::create(server, bot, None).await
    }

    pub async fn close_behind(self, owner: String) -> Result<Self> {
        self.put(&["state", "m.room.join_rules"], &json!({ "join_rule": "invite" })).await?;
        Self { owner: Some(owner), ..self }.keep().await
    }

    async fn create(server: &Homeserver, bot: &str, owner: Option<&str>) -> Result<Self> {
        let state = |kind: &str, content: Value| json!({ "type": kind, "content": content });
        let request = json!({
            "name": "Matins",
            "topic": "Not encrypted. !help lists the commands.",
            // Under this preset the owner cannot turn encryption on, which could never be undone.
            "preset": "private_chat",
            "power_level_content_override": { "invite": 100 },
            "is_direct": true,
            "invite": owner.as_slice(),
            "initial_state": [
                state("m.room.join_rules", json!({ "join_rule": owner.map_or("public", |_| "invite") })),
                state("m.room.history_visibility", json!({ "history_visibility": "invited" })),
                state("m.room.guest_access", json!({ "guest_access": "forbidden" })),
                // Element's switch. For a preview, the homeserver would fetch a stranger's link.
                state("org.matrix.room.preview_urls", json!({ "disable": true })),
            ],
        });
        let id = server.field(&server.write(Method::POST, &["createRoom"], &request).await?, "room_id")?;
        let room = Self { server: server.clone(), id, bot: bot.into(), owner: owner.map(Into::into) };
        if room.standing().await? == Standing::Encrypted {
            room.leave("Matins does not support encrypted rooms.").await;
            return Err(Failure::fix("the homeserver encrypts every new room, and encrypted rooms are not supported")
                .with_fix("Register the bot on another server, or turn `encryption_enabled_by_default_for_room_type` off."));
        }
        Ok(room)
    }

    async fn keep(self) -> Result<Self> {
        let standing = self.standing().await?;
        if let Standing::Unfit(_) = standing {
            self.leave("This room is not private.").await;
            self.accept(&standing)?;
        }
        let record = json!({ "owner": self.owner, "room": self.id });
        self.server.write(Method::PUT, &["user", &self.bot, "account_data", RECORD], &record).await?;
        Ok(self)
    }

    /// It may fail, since the room is of no more use either way.
    pub async fn leave(&self, reason: &str) {
        let _ = self
            .server
            .write(Method::POST, &["rooms", &self.id, "leave"], &json!({ "reason": reason }))
            .await;
    }

    pub async fn put(&self, path: &[&str], body: &Value) -> Result<Value> {
        self.server.write(Method::PUT, &[&["rooms", &self.id], path].concat(), body).await
    }

    /// The homeserver drops a repeat with the same transaction id. Gives the event's id.
    pub async fn send(&self, transaction: &str, content: &Value) -> Result<String> {
        self.server.field(&self.put(&["send", "m.room.message", transaction], content).await?, "event_id")
    }

    pub async fn standing(&self) -> Result<Standing> {
        let state = self.server.find(&["rooms", &self.id, "state"]).await?.unwrap_or_default();
        Ok(judge(list(&state), &self.bot, self.owner.as_deref().unwrap_or_default()))
    }

    /// Asked anew before anything private is written.
    pub async fn ensure_private(&self) -> Result<()> {
        self.accept(&self.standing().await?)
    }

    pub fn accept(&self, standing: &Standing) -> Result<()> {
        let matter = match standing {
            Standing::Private => return Ok(()),
            Standing::Invited => {
                return Err(Failure::fix("the invitation to the Matrix room has not been accepted")
                    .with_fix(format_args!("Accept the invitation from {} in your Matrix app.", self.bot)));
            }
            Standing::Encrypted => "the Matrix room is encrypted, which is not supported",
            Standing::Unfit(matter) => matter,
        };
        Err(Failure::fix(matter).with_fix(format_args!(
            "Run `{}` for a new room, and accept its invitation.",
            self.server.renewal
        )))
    }
}

fn judge(state: &[Value], bot: &str, owner: &str) -> Standing {
    let all = |kind: &'static str| state.iter().filter(move |event| event["type"] == kind);
    let setting = |kind, key: &str, name: &str| {
        all(kind).find(|event| event["state_key"] == key).and_then(|event| event["content"][name].as_str())
    };
    let membership = |user| setting("m.room.member", user, "membership");
    let is_third = |member: &Value| {
        ![bot, owner].iter().any(|user| member["state_key"] == *user)
            && matches!(member["content"]["membership"].as_str(), Some("join" | "invite"))
    };
    // One that is withdrawn has no content.
    let is_open = |invitation: &Value| invitation["content"].as_object().is_some_and(|it| !it.is_empty());
    match membership(owner) {
        _ if membership(bot) != Some("join") => Standing::Unfit("the bot is no longer in the Matrix room"),
        _ if all("m.room.encryption").next().is_some() => Standing::Encrypted,
        _ if all("m.room.member").any(is_third) || all("m.room.third_party_invite").any(is_open) => {
            Standing::Unfit("someone else is in the Matrix room, or is invited to it")
        }
        _ if setting("m.room.history_visibility", "", "history_visibility") == Some("world_readable") => {
            Standing::Unfit("anyone can read the Matrix room's history")
        }
        _ if !matches!(setting("m.room.join_rules", "", "join_rule"), Some("invite" | "knock")) => {
            Standing::Unfit("others can join the Matrix room")
        }
        _ if all("m.room.tombstone").next().is_some() => Standing::Unfit("the Matrix room has been replaced"),
        Some("join") => Standing::Private,
        Some("invite") => Standing::Invited,
        _ => Standing::Unfit("you have left the Matrix room"),
    }
}
