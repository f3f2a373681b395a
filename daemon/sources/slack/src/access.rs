//! The owner's token: how to get one, whose it is, and what it may do.

use matins_domain::text::one_line;
use matins_domain::{Failure, Field, Result, Secret};
use matins_net::json::text;
use matins_net::slack::{self, Refusal};
use serde_json::{Value, json};

use crate::Account;
use crate::client::Client;

pub const TOKEN: &str = "your Slack user token";
const NEEDED: [&str; 6] =
    ["search:read", "im:history", "mpim:history", "channels:history", "groups:history", "users:read"];
const ADDRESSES: &str = "users:read.email";
const WRITE: &str = "chat:write";
/// What else an app's settings offer. A rotating token holds the start of a user token, so it is first.
const LOOKALIKES: [(&str, &str); 3] = [
    ("xoxe", "a token that expires (xoxe…)"),
    ("xoxb-", "a bot token (xoxb-…), which cannot see your messages"),
    ("xapp-", "an app-level token (xapp-…)"),
];

pub fn manifest() -> Value {
    let scopes = [&NEEDED[..], &[ADDRESSES, WRITE]].concat();
    json!({ "display_information": { "name": "Matins inbox" }, "oauth_config": { "scopes": { "user": scopes } } })
}

pub fn steps() -> String {
    format!(
        "1. Create the app, with its settings filled in: {}\n\
         2. Under Install App, install it to your workspace, and copy the User OAuth Token. It starts with `xoxp-`.\n\
         For a token that can only read, take the scope `{WRITE}` out first.",
        slack::creation_link(&manifest().to_string())
    )
}

/// From any text that has one, such as a line of an `.env` file.
pub fn token(pasted: &Secret) -> Result<Secret> {
    let mut words = pasted.expose().split(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c));
    words.find(|word| word.starts_with("xoxp-")).map(Secret::new).ok_or_else(|| {
        let instead = LOOKALIKES.iter().find(|(start, _)| pasted.expose().contains(start));
        let instead = instead.map_or("not a user token (xoxp-…)", |(_, name)| name);
        new_token(&format!("that is {instead}")).in_field(Field::SECRET)
    })
}

pub fn new_token(cause: &str) -> Failure {
    Failure::sign_in(cause).with_fix(
        "Copy the User OAuth Token from your app at https://api.slack.com/apps, under Install App (reinstall it \
         if there is none), and run `matins connect slack-inbox`.",
    )
}

fn lacking(scopes: &str, consequence: &str) -> Failure {
    Failure::sign_in(format_args!("{TOKEN} lacks {scopes}{consequence}")).with_fix(
        "Add that under OAuth & Permissions, User Token Scopes, at https://api.slack.com/apps, and reinstall the app.",
    )
}

fn read_only() -> Failure {
    lacking(WRITE, ", so Matins can only read Slack")
}

pub fn explain(refusal: Refusal) -> Failure {
    match refusal.error.as_str() {
        error if refusal.is_of_the_token() => new_token(&format!("Slack refused {TOKEN}: {error}")),
        // Slack may name the scope by its older form, `chat:write:user`.
        "missing_scope" if refusal.needed.starts_with(WRITE) => read_only(),
        "missing_scope" => lacking(&refusal.needed, ""),
        _ => refusal.failure,
    }
}

pub struct Access {
    identity: Value,
    /// `None` if a proxy has dropped the header that lists them.
    scopes: Option<String>,
}

impl Access {
    /// Fails unless it can read.
    pub async fn of(client: &Client) -> Result<Self> {
        let reply = client.send("auth.test", &json!({})).await?;
        let identity = slack::answer("auth.test", &reply, explain)?;
        let access = Self { identity, scopes: reply.header("x-oauth-scopes").map(str::to_owned) };
        let missing: Vec<&str> = NEEDED.into_iter().filter(|scope| access.lacks(scope)).collect();
        if missing.is_empty() { Ok(access) } else { Err(lacking(&missing.join(", "), "")) }
    }

    fn lacks(&self, scope: &str) -> bool {
        self.scopes.as_ref().is_some_and(|scopes| scopes.split(',').all(|given| given.trim() != scope))
    }

    pub fn may_reply(&self) -> Result<()> {
        if self.lacks(WRITE) { Err(read_only()) } else { Ok(()) }
    }

    pub fn shortcomings(&self) -> impl Iterator<Item = &'static str> {
        let notes = [
            (WRITE, "The token lacks `chat:write`, so Matins reads Slack and cannot reply there."),
            (
                ADDRESSES,
                "The token lacks `users:read.email`, so people on Slack are not matched with their mail.",
            ),
        ];
        notes.into_iter().filter(|(scope, _)| self.lacks(scope)).map(|(_, note)| note)
    }

    pub fn account(&self, api_url: Option<&str>) -> Account {
        let [user, team, workspace, member, site] = ["user", "team", "team_id", "user_id", "url"]
            .map(|field| one_line(text(&self.identity[field]), 200));
        Account {
            target: format!("@{user} in {team}"),
            api_url: api_url.map(Into::into),
            workspace,
            member,
            site,
        }
    }
}
