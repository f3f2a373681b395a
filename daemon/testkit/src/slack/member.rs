//! The Web API as it answers the owner's own token, after the same types and the methods' reference pages.

use std::collections::BTreeMap;

use axum::response::Response;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::methods::{Form, Outcome};
use super::{BOT, StandInSlack, TEAM, Workspace};
use crate::home::TestHome;
use crate::loopback::{Received, json_response};

const SITE: &str = "https://example.slack.com/";
const SCOPES: [&str; 8] = [
    "search:read",
    "im:history",
    "mpim:history",
    "channels:history",
    "groups:history",
    "users:read",
    "users:read.email",
    "chat:write",
];
/// Each with the requests that its tier allows in a minute, and the arguments that it takes.
#[rustfmt::skip]
const METHODS: [(&str, usize, &str); 6] = [
    ("auth.test", 100, ""),
    ("search.messages", 20, "query count page sort sort_dir"),
    ("users.info", 100, "user"),
    ("conversations.history", 50, "channel cursor limit oldest latest"),
    ("conversations.replies", 50, "channel ts cursor limit oldest latest"),
    ("chat.postMessage", 60, "channel text thread_ts mrkdwn parse link_names unfurl_links unfurl_media"),
];
/// Of several matches in one chat within so many seconds, search gives the first alone.
const PROXIMITY: i64 = 60;

/// The chats are known by their ids: `D…` and the other's name in capitals, `G…` for a group, and `C…` or, if
/// it is private, `P…` with a channel's name. A member's is `U…` with theirs, and that of a bot ends in `BOT`.
#[derive(Default)]
pub struct Member {
    /// Of Slack's clock, over the machine's.
    pub lead: SignedDuration,
    pub is_revoked: bool,
    /// As an app outside the Marketplace that is distributed: 15 messages of history, once a minute.
    pub is_distributed: bool,
    /// By a rate limit.
    pub turned_away: usize,
    /// The calls since time last passed, by method.
    calls: BTreeMap<String, usize>,
}

impl StandInSlack {
    pub const USER_TOKEN: &str = "xoxp-1-stand-in";

    /// Connects the home to the owner's messages, through the binary.
    pub fn connect_inbox(&self, home: &TestHome) {
        home.connect_with_secret(&["slack-inbox", "--api-url", &self.api_url()], Self::USER_TOKEN);
    }

    /// A message of so many minutes ago, in Slack's markup. Gives its `ts`.
    pub fn said(&self, minutes_ago: i64, user: &str, chat: &str, text: &str) -> String {
        self.state().record(minutes_ago, json!({ "user": user, "channel": chat, "text": text }))
    }

    pub fn replied(&self, minutes_ago: i64, user: &str, root: &str, text: &str) -> String {
        let mut workspace = self.state();
        let chat = workspace.message(root)["channel"].clone();
        workspace
            .record(minutes_ago, json!({ "user": user, "channel": chat, "text": text, "thread_ts": root }))
    }

    /// What was posted with the owner's token.
    pub fn posted(&self) -> Vec<Value> {
        let is_posted = |message: &&Value| message["user"] == Self::OWNER && message["bot_id"].is_string();
        self.state().messages.iter().filter(is_posted).cloned().collect()
    }
}

pub fn answer(workspace: &mut Workspace, method: &str, request: &Received) -> Response {
    let (form, mut status) = (request.form(), 200);
    let (scope, known) = (scope_of(method, &form), METHODS.iter().find(|(name, ..)| *name == method));
    let calls = workspace.member.calls.entry(method.to_owned()).and_modify(|calls| *calls += 1).or_insert(1);
    let (calls, is_throttled) =
        (*calls, workspace.member.is_distributed && method.starts_with("conversations."));
    let outcome = match known {
        None => Err("unknown_method"),
        _ if workspace.member.is_revoked => Err("token_revoked"),
        _ if workspace.missing_scope == Some(scope) => Err("missing_scope"),
        Some((_, most, _)) if calls > if is_throttled { 1 } else { *most } => {
            status = 429;
            workspace.member.turned_away += 1;
            Err("ratelimited")
        }
        Some((.., taken)) if form.keys().any(|name| taken.split(' ').all(|it| it != name)) => {
            Err("invalid_arg_name")
        }
        Some(_) => workspace.serve_member(method, &form),
    };
    let mut body = outcome.clone().unwrap_or_else(|error| json!({ "error": error }));
    body["ok"] = outcome.is_ok().into();
    if outcome == Err("missing_scope") {
        body["needed"] = scope.into();
    }
    let scopes: Vec<&str> =
        SCOPES.into_iter().filter(|scope| workspace.missing_scope != Some(scope)).collect();
    let date = workspace.now().strftime("%a, %d %b %Y %T GMT").to_string();
    let wait = (status == 429).then(|| ("retry-after", "60".to_owned()));
    let mut response = json_response(status, body);
    for (name, value) in [("date", date), ("x-oauth-scopes", scopes.join(","))].into_iter().chain(wait) {
        response.headers_mut().insert(name, value.parse().unwrap());
    }
    response
}

fn scope_of(method: &str, form: &Form) -> &'static str {
    match (method, form.get("channel").and_then(|chat| chat.chars().next())) {
        ("search.messages", _) => "search:read",
        ("users.info", _) => "users:read",
        ("chat.postMessage", _) => "chat:write",
        (_, Some('D')) => "im:history",
        (_, Some('G')) => "mpim:history",
        (_, Some('C')) => "channels:history",
        (_, Some('P')) => "groups:history",
        _ => "",
    }
}

impl Workspace {
    /// The rate limits start afresh.
    pub fn pass(&mut self, minutes: i64) {
        self.member.lead += SignedDuration::from_mins(minutes);
        self.member.calls.clear();
    }

    pub fn message(&mut self, ts: &str) -> &mut Value {
        self.messages.iter_mut().find(|message| message["ts"] == ts).unwrap()
    }

    /// With these fields, and no event. Gives its `ts`.
    pub fn record(&mut self, minutes_ago: i64, mut message: Value) -> String {
        let (now, lead) = (self.next_ts(), self.member.lead.as_secs());
        let (seconds, fraction) = now.split_once('.').unwrap();
        let ts = format!("{}.{fraction}", seconds.parse::<i64>().unwrap() + lead - 60 * minutes_ago);
        (message["type"], message["ts"], message["team"]) = ("message".into(), json!(ts), TEAM.into());
        if let Some(root) = message["thread_ts"].as_str().map(|root| self.message(root)) {
            (root["thread_ts"], root["latest_reply"]) = (root["ts"].clone(), json!(ts));
            let earlier = root["reply_users"].as_array().into_iter().flatten();
            root["reply_users"] = earlier.chain([&message["user"]]).cloned().collect();
        }
        self.messages.push(message);
        self.messages.sort_by(|one, other| one["ts"].as_str().cmp(&other["ts"].as_str()));
        ts
    }

    fn now(&self) -> Timestamp {
        Timestamp::now() + self.member.lead
    }

    fn serve_member(&mut self, method: &str, form: &Form) -> Outcome {
        let given = |name: &str| form.get(name).map(String::as_str).ok_or("invalid_arguments");
        match method {
            "auth.test" => Ok(json!({
                "url": SITE, "team": "Example", "team_id": TEAM, "user": "sam", "user_id": StandInSlack::OWNER,
            })),
            "users.info" => self.user(given("user")?),
            "search.messages" => self.search(given("query").or(Err("no_query"))?, form),
            "chat.postMessage" => {
                let (chat, text) = (given("channel")?, given("text").or(Err("no_text"))?);
                self.messages.iter().find(|it| it["channel"] == chat).ok_or("channel_not_found")?;
                let is_off = |name| given(name) == Ok("false");
                let message = json!({
                    "user": StandInSlack::OWNER, "bot_id": "B000INBOX", "channel": chat, "text": text,
                    "thread_ts": given("thread_ts").ok(),
                });
                let ts = self.record(0, message);
                let is_plain =
                    ["mrkdwn", "link_names", "unfurl_links", "unfurl_media"].into_iter().all(is_off);
                self.message(&ts)["is_plain"] = (is_plain && !text.contains('<')).into();
                Ok(json!({ "channel": chat, "ts": ts }))
            }
            _ => self.history(given("channel")?, form),
        }
    }

    fn user(&self, id: &str) -> Outcome {
        let handle = if id == StandInSlack::OWNER { "sam".to_owned() } else { name_in(id) };
        let name = match handle.as_str() {
            "sam" => "Sam Okafor",
            "dana" => "Dana Weiss",
            "ravi" => "Ravi Menon",
            "ghost" => return Err("user_not_found"),
            other => other,
        };
        let is_bot = id.ends_with("BOT") && id != "USLACKBOT";
        let has_address = !is_bot && self.missing_scope != Some("users:read.email");
        let profile =
            json!({ "real_name": name, "email": has_address.then(|| format!("{handle}@example.com")) });
        Ok(
            json!({ "user": { "id": id, "team_id": TEAM, "name": handle, "is_bot": is_bot, "profile": profile } }),
        )
    }

    fn history(&self, chat: &str, form: &Form) -> Outcome {
        let here: Vec<&Value> = self.messages.iter().filter(|it| it["channel"] == chat).collect();
        here.first().ok_or("channel_not_found")?;
        let is_within = |message: &&Value| {
            let ts = message["ts"].as_str().unwrap();
            form.get("oldest").is_none_or(|it| ts > it.as_str())
                && form.get("latest").is_none_or(|it| ts < it.as_str())
        };
        let listed: Vec<&Value> = match form.get("ts") {
            Some(ts) => {
                let root = here.iter().copied().find(|it| it["ts"] == *ts).ok_or("thread_not_found")?;
                let replies = here.iter().copied().filter(|it| it["thread_ts"] == *ts && it["ts"] != *ts);
                [root].into_iter().chain(replies.filter(is_within)).collect()
            }
            None => here.into_iter().rev().filter(|it| thread_of(it).is_none()).filter(is_within).collect(),
        };
        let start = form.get("cursor").map_or(Some(0), |next| listed.iter().position(|it| it["ts"] == *next));
        let limit =
            form.get("limit").map_or(Ok(100), |limit| limit.parse::<usize>()).or(Err("invalid_limit"))?;
        let mut rest = listed.into_iter().skip(start.ok_or("invalid_cursor")?);
        let longest = if self.member.is_distributed { 15 } else { 999 };
        let messages: Vec<&Value> = rest.by_ref().take(limit.min(longest)).collect();
        let next = rest.next().map_or("", |next| next["ts"].as_str().unwrap());
        Ok(
            json!({ "messages": messages, "has_more": !next.is_empty(), "response_metadata": { "next_cursor": next } }),
        )
    }

    fn search(&self, query: &str, form: &Form) -> Outcome {
        let number = |name, usual| form.get(name).map_or(Some(usual), |it| it.parse::<usize>().ok());
        let bounded =
            |name, usual| number(name, usual).filter(|it| (1..=100).contains(it)).ok_or("invalid_arguments");
        let (count, page) = (bounded("count", 20)?, bounded("page", 1)?);
        let mut found: Vec<&Value> = Vec::new();
        for message in self.messages.iter().filter(|it| query.split(' ').all(|term| is_match(it, term))) {
            let is_close = |earlier: &&Value| {
                (&earlier["channel"], thread_of(earlier)) == (&message["channel"], thread_of(message))
                    && second(message) - second(earlier) < PROXIMITY
            };
            if !found.iter().any(is_close) {
                found.push(message);
            }
        }
        // By score, unless it is asked otherwise.
        if form.get("sort").is_some_and(|sort| sort == "timestamp")
            && form.get("sort_dir").is_none_or(|it| it == "desc")
        {
            found.reverse();
        }
        let matches: Vec<Value> =
            found.iter().copied().skip((page - 1) * count).take(count).map(as_match).collect();
        let paging = json!({ "count": count, "page": page, "pages": found.len().div_ceil(count), "total": found.len() });
        Ok(
            json!({ "query": query, "messages": { "matches": matches, "paging": paging, "total": found.len() } }),
        )
    }
}

fn name_in(id: &str) -> String {
    id.split_at(1).1.to_lowercase()
}

fn second(message: &Value) -> i64 {
    message["ts"].as_str().unwrap().split('.').next().unwrap().parse().unwrap()
}

fn thread_of(message: &Value) -> Option<&str> {
    message["thread_ts"].as_str().filter(|root| message["ts"] != *root)
}

fn is_match(message: &Value, term: &str) -> bool {
    let text = message["text"].as_str().unwrap_or_default();
    match term.split_once(':') {
        Some(("is", "dm")) => message["channel"].as_str().unwrap().starts_with(['D', 'G']),
        Some(("from", user)) => message["user"] == user.trim_matches(['<', '@', '>']),
        Some(("after", day)) => {
            *Timestamp::from_second(second(message)).unwrap().strftime("%F").to_string() > *day
        }
        _ => text.contains(term.trim_end_matches('>')),
    }
}

/// A match has no `thread_ts`, reactions or subtype.
fn as_match(message: &Value) -> Value {
    let (chat, ts) = (message["channel"].as_str().unwrap(), message["ts"].as_str().unwrap());
    let other = if chat == StandInSlack::CHAT { BOT.to_owned() } else { chat.replacen('D', "U", 1) };
    let channel = match chat.chars().next() {
        Some('D') => json!({ "id": chat, "is_im": true, "name": other, "user": other }),
        Some('G') => {
            json!({ "id": chat, "is_mpim": true, "is_private": true, "name": "mpdm-dana--ravi--sam-1" })
        }
        kind => {
            json!({ "id": chat, "is_channel": true, "is_private": kind == Some('P'), "name": name_in(chat) })
        }
    };
    let thread = message["thread_ts"].as_str().map(|root| format!("?thread_ts={root}")).unwrap_or_default();
    json!({
        "type": if chat.starts_with('D') { "im" } else { "message" }, "channel": channel, "team": TEAM, "ts": ts,
        "user": message["user"].as_str().unwrap_or_default(), "text": message["text"],
        "permalink": format!("{SITE}archives/{chat}/p{}{thread}", ts.replace('.', "")),
    })
}
