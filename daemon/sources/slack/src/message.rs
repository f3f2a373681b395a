//! A message of Slack's as an item.

use matins_domain::text::{head, one_line};
use matins_domain::{ChatMessage, ChatPlace, Details, Id, Item, Result, Room};
use matins_net::json::{list, text};
use matins_net::slack::{instant, shared, ts, typed_with_names};
use serde_json::Value;

use crate::sync::Run;
use crate::watch::Watch;

/// Each costs a request, and a roll call can name hundreds.
const MOST_NAMED: usize = 12;
const LONGEST_QUOTATION: usize = 2000;
/// The reactions that say yes, no or done. 👀 and the like only say "seen".
const ANSWERS: [&str; 8] =
    ["+1", "thumbsup", "-1", "thumbsdown", "white_check_mark", "heavy_check_mark", "ok_hand", "ok"];

/// The ids of the members whom it names. `@here`, `@channel` and groups are written otherwise.
pub fn mentions(message: &Value) -> impl Iterator<Item = &str> {
    text(&message["text"]).split("<@").skip(1).filter_map(|rest| rest.split(['>', '|']).next())
}

impl Run<'_> {
    /// With the folder that it belongs in, or `None` for a bot's.
    pub async fn item(&mut self, watch: &Watch, message: &Value, at: u64) -> Result<Option<(String, Item)>> {
        let (author, me) = (text(&message["user"]), self.account.member.as_str());
        let (Some(from), Some(time)) = (self.human(author).await?, instant(at)) else { return Ok(None) };
        let own_name = self.human(me).await?.unwrap_or_default().name;
        let mut mentioned = Vec::new();
        for id in mentions(message).filter(|id| *id != me).take(MOST_NAMED) {
            mentioned.extend(self.human(id).await?);
        }
        let key = ts(at);
        let place = ChatPlace {
            workspace: self.account.workspace.clone(),
            chat: watch.chat.clone(),
            thread: message["thread_ts"].as_str().filter(|root| *root != key).map(str::to_owned),
        };
        let (folder, id) = (place.folder(), Id::of(&["slack", &place.workspace, &place.chat, &key]));
        let details = ChatMessage {
            url: self.link(&place, &key),
            room: watch.room.clone(),
            is_own: author == me,
            calls_owner: mentions(message).any(|id| id == me),
            is_acknowledged: is_acknowledged(message, me),
            own_name,
            mentioned,
            place,
            key,
        };
        let title = match &watch.room {
            Room::Direct(other) => other.label().to_owned(),
            Room::Group(handles) => one_line(handles, 120),
            Room::Channel(name) => format!("#{}", one_line(name, 80)),
        };
        let (text, details) = (self.words(message), Details::Message(Box::new(details)));
        Ok(Some((folder, Item { id, title, from: Some(from), time, known_at: time, text, details })))
    }

    fn words(&self, message: &Value) -> String {
        let name_of = |id: &str| self.people.get(id).map(|member| member.person.name.as_str());
        let typed = |message: &Value| typed_with_names(text(&message["text"]), name_of);
        let quoted = shared(message)
            .map(|it| format!("> {}", head(&typed(it), LONGEST_QUOTATION).replace('\n', "\n> ")));
        let files = list(&message["files"]).iter().filter_map(|file| file["name"].as_str());
        let files = files.map(|name| format!("📎 {}", one_line(name, 120)));
        let lines: Vec<String> = [typed(message)].into_iter().chain(quoted).chain(files).collect();
        lines.join("\n").trim().to_owned()
    }

    /// In the form that `chat.getPermalink` gives, which would take a request for each.
    fn link(&self, ChatPlace { chat, thread, .. }: &ChatPlace, key: &str) -> String {
        let thread = thread.as_ref().map(|root| format!("?thread_ts={root}&cid={chat}")).unwrap_or_default();
        format!(
            "{}/archives/{chat}/p{}{thread}",
            self.account.site.trim_end_matches('/'),
            key.replace('.', "")
        )
    }
}

pub fn is_acknowledged(message: &Value, me: &str) -> bool {
    // A skin tone follows the name, after `::`.
    let is_answer =
        |reaction: &&Value| ANSWERS.contains(&text(&reaction["name"]).split(':').next().unwrap_or_default());
    let mut reactors = list(&message["reactions"]).iter().filter(is_answer).flat_map(|it| list(&it["users"]));
    reactors.any(|user| (user == me) != (message["user"] == me))
}
