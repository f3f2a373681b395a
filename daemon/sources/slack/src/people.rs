//! Who is behind a member id. Each is asked for once a week, and kept as a cursor.

use std::collections::HashMap;

use matins_domain::text::one_line;
use matins_domain::{Batch, Failure, Person, Result, Sink};
use matins_net::json::text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::Client;
use crate::watch::DAY;

const FRESH: u64 = 7 * DAY;
/// In one sync. Tier 4 allows 100 a minute.
const MOST_REQUESTS: usize = 95;
/// Slack does not mark it as a bot.
const SLACKBOT: &str = "USLACKBOT";

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub person: Person,
    pub is_bot: bool,
    asked_at: u64,
}

impl Member {
    fn new(id: &str, user: &Value, asked_at: u64) -> Self {
        let profile = &user["profile"];
        let names = [&profile["real_name"], &user["real_name"], &profile["display_name"], &user["name"]];
        let name = names.into_iter().map(text).find(|name| !name.trim().is_empty()).unwrap_or(id);
        // Rules for senders go by address, so everyone gets one. Mail to `.invalid` goes nowhere (RFC 2606).
        let address = profile["email"].as_str().filter(|address| address.contains('@'));
        let address = address.map_or_else(|| format!("{id}@slack.invalid"), str::to_owned);
        let is_bot = id == SLACKBOT || user["is_bot"] == true;
        Self { person: Person::new(&one_line(name, 80), &address), is_bot, asked_at }
    }
}

#[derive(Default)]
pub struct People {
    known: HashMap<String, Member>,
    requests: usize,
}

impl People {
    /// Of those who have been looked up.
    pub fn get(&self, id: &str) -> Option<&Member> {
        self.known.get(id)
    }

    pub async fn look_up(&mut self, id: &str, client: &Client, sink: &mut dyn Sink) -> Result<Member> {
        if let Some(member) = self.get(id) {
            return Ok(member.clone());
        }
        let cursor = format!("member {id}");
        let kept = sink.cursor(&cursor)?.and_then(|kept| serde_json::from_str::<Member>(&kept).ok());
        let member = match kept.filter(|kept| client.now() < kept.asked_at + FRESH) {
            Some(member) => member,
            None if self.requests == MOST_REQUESTS => {
                return Err(Failure::wait(crate::sync::LIMITED).retry_after(crate::CATCH_UP));
            }
            None => {
                self.requests += 1;
                let unknown = ["user_not_found", "user_not_visible"];
                let answer = client.call("users.info", &json!({ "user": id }), &unknown).await?;
                let member = Member::new(id, &answer["user"], client.now());
                sink.commit(Batch {
                    cursors: vec![(cursor, json!(member).to_string())],
                    ..Batch::default()
                })?;
                member
            }
        };
        self.known.insert(id.to_owned(), member.clone());
        Ok(member)
    }
}
