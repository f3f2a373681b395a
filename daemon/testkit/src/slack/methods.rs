//! The methods of the Web API, and the hosts for files and responses.

use std::collections::HashMap;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use matins_domain::File;
use serde_json::{Value, json};

use super::{APP, BOT, StandInSlack, TEAM, Workspace, blocks};
use crate::loopback::{Received, json_response};

/// As for an app that is distributed outside the Marketplace. One's own gets longer pages.
const LONGEST_PAGE: usize = 15;

/// Each with its scope, and the arguments that it takes.
#[rustfmt::skip]
const METHODS: [(&str, &str, &str); 10] = [
    ("auth.test", "", ""),
    ("apps.connections.open", "connections:write", ""),
    ("conversations.open", "im:write", "users return_im"),
    ("conversations.history", "im:history", "channel cursor limit oldest"),
    ("conversations.replies", "im:history", "channel ts cursor limit oldest"),
    ("chat.postMessage", "chat:write", "channel text blocks mrkdwn unfurl_links unfurl_media"),
    ("files.getUploadURLExternal", "files:write", "filename length"),
    ("files.completeUploadExternal", "files:write", "files channel_id"),
    ("reactions.add", "reactions:write", "channel timestamp name"),
    ("reactions.remove", "reactions:write", "channel timestamp name"),
];

pub type Form = HashMap<String, String>;
pub type Outcome = Result<Value, &'static str>;

pub fn answer(workspace: &mut Workspace, request: &Received) -> Response {
    let segments = request.segments();
    match segments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["api", method] if request.bearer() == Some(StandInSlack::USER_TOKEN) => {
            super::member::answer(workspace, method, request)
        }
        ["api", method] => api(workspace, method, request),
        ["upload", place] => {
            workspace.files[place.parse::<usize>().unwrap()].bytes = request.bytes.to_vec();
            "OK".into_response()
        }
        ["files-pri", place]
            if request.bearer() == Some(StandInSlack::BOT_TOKEN)
                && workspace.missing_scope != Some("files:read") =>
        {
            workspace.files[place.parse::<usize>().unwrap()].bytes.clone().into_response()
        }
        ["files-pri", _] => Redirect::temporary("/signin").into_response(),
        ["actions", ts] => {
            json_response(200, json!({ "ok": workspace.replace(ts, &request.json()).is_ok() }))
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

fn api(workspace: &mut Workspace, method: &str, request: &Received) -> Response {
    let refusal = |error: &str| json_response(200, json!({ "ok": false, "error": error }));
    let Some((_, scope, arguments)) = METHODS.iter().find(|(name, ..)| *name == method) else {
        return refusal("unknown_method");
    };
    let (form, tokens) = (request.form(), [StandInSlack::BOT_TOKEN, StandInSlack::APP_TOKEN]);
    match tokens.iter().position(|token| request.bearer() == Some(token)) {
        None => return refusal("invalid_auth"),
        Some(place) if (place == 1) != method.starts_with("apps.") => {
            return refusal("not_allowed_token_type");
        }
        Some(_) if workspace.missing_scope == Some(scope) => {
            return json_response(200, json!({ "ok": false, "error": "missing_scope", "needed": scope }));
        }
        Some(_) if request.header("content-type") != Some("application/x-www-form-urlencoded") => {
            return refusal("invalid_post_type");
        }
        Some(_) if form.keys().any(|name| arguments.split(' ').all(|known| known != name)) => {
            return refusal("invalid_arg_name");
        }
        Some(_) => {}
    }
    if form.get("channel").or(form.get("channel_id")).is_some_and(|chat| chat != StandInSlack::CHAT) {
        workspace.words_to_others += usize::from(!method.starts_with("conversations."));
        return refusal("channel_not_found");
    }
    if method == "chat.postMessage"
        && let Some(seconds) = crate::chat::take_turn(&mut workspace.limit)
    {
        let body = json_response(429, json!({ "ok": false, "error": "ratelimited" }));
        return ([("retry-after", seconds.to_string())], body).into_response();
    }
    workspace.perform(method, &form, &request.origin()).map_or_else(refusal, |mut answer| {
        answer["ok"] = true.into();
        json_response(200, answer)
    })
}

impl Workspace {
    fn perform(&mut self, method: &str, form: &Form, origin: &str) -> Outcome {
        let given = |name: &str| form.get(name).map(String::as_str).ok_or("invalid_arguments");
        let parsed = |name: &str| serde_json::from_str::<Value>(given(name)?).or(Err("invalid_arguments"));
        match method {
            "auth.test" => Ok(json!({
                "team": "Example", "team_id": TEAM, "user": "matins", "user_id": BOT, "bot_id": "B00000BOT", "app_id": APP,
            })),
            "apps.connections.open" => {
                let ticket = format!("ticket={}", self.next_ts());
                self.tickets.push(ticket.clone());
                Ok(json!({ "url": format!("{}/link/?{ticket}&app_id={APP}", self.socket_url) }))
            }
            "conversations.open" if given("users")? == StandInSlack::OWNER => {
                Ok(json!({ "channel": { "id": StandInSlack::CHAT } }))
            }
            "conversations.open" => Err("user_not_found"),
            "conversations.history" => {
                let is_listed = |it: &&Value| it["thread_ts"].is_null() || it["thread_ts"] == it["ts"];
                page(self.messages.iter().rev().filter(is_listed).filter(|it| is_after(it, form)), form)
            }
            "conversations.replies" => {
                let ts = given("ts")?;
                let is_listed = |it: &&Value| it["ts"] == ts || (it["thread_ts"] == ts && is_after(it, form));
                page(self.messages.iter().filter(is_listed), form)
            }
            "chat.postMessage" => {
                let message =
                    json!({ "bot_id": "B00000BOT", "text": given("text")?, "blocks": parsed("blocks")? });
                let unfurls = ["unfurl_links", "unfurl_media"].map(|name| parsed(name).unwrap_or_default());
                let is_previewed = blocks::is_previewed(&message, &unfurls)?;
                let ts = self.write(BOT, StandInSlack::CHAT, message)["ts"].clone();
                self.previewed.extend(is_previewed.then(|| ts.clone()));
                Ok(json!({ "channel": StandInSlack::CHAT, "ts": ts }))
            }
            "files.getUploadURLExternal" => {
                parsed("length")?.as_u64().filter(|length| *length > 0).ok_or("invalid_arguments")?;
                self.files.push(File {
                    name: given("filename")?.into(),
                    media_type: String::new(),
                    bytes: Vec::new(),
                });
                let place = self.files.len() - 1;
                Ok(
                    json!({ "upload_url": format!("{origin}/upload/{place}"), "file_id": format!("F{place}") }),
                )
            }
            "files.completeUploadExternal" => {
                let files = parsed("files")?;
                self.file(&files[0]).filter(|file| !file.bytes.is_empty()).ok_or("file_not_found")?;
                // Without a channel, the file stays private.
                if let Ok(chat) = given("channel_id") {
                    self.write(
                        BOT,
                        chat,
                        json!({ "bot_id": "B00000BOT", "subtype": "file_share", "text": "", "files": files }),
                    );
                }
                Ok(json!({ "files": files }))
            }
            _ => {
                let ts = given("timestamp")?;
                self.messages.iter().find(|message| message["ts"] == ts).ok_or("message_not_found")?;
                self.marks.push([if method == "reactions.add" { "+" } else { "-" }, given("name")?].concat());
                Ok(json!({}))
            }
        }
    }

    pub(super) fn file(&self, described: &Value) -> Option<&File> {
        self.files.get(described["id"].as_str()?.strip_prefix('F')?.parse::<usize>().ok()?)
    }

    fn replace(&mut self, ts: &str, response: &Value) -> Result<(), &'static str> {
        let unfurls = ["unfurl_links", "unfurl_media"].map(|name| response[name].clone());
        self.previewed.extend(blocks::is_previewed(response, &unfurls)?.then(|| ts.into()));
        let message =
            self.messages.iter_mut().find(|it| it["ts"] == ts && response["replace_original"] == true);
        let message = message.ok_or("message_not_found")?;
        (message["text"], message["blocks"]) = (response["text"].clone(), response["blocks"].clone());
        let change = json!({
            "type": "message", "subtype": "message_changed", "hidden": true, "channel": StandInSlack::CHAT,
            "channel_type": "im", "message": message.clone(), "ts": self.next_ts(),
        });
        self.report(change, false);
        Ok(())
    }
}

fn is_after(message: &Value, form: &Form) -> bool {
    let number = |ts: &str| ts.replace('.', "").parse::<u64>().unwrap();
    form.get("oldest").is_none_or(|oldest| number(message["ts"].as_str().unwrap()) > number(oldest))
}

/// A cursor names the next message, so that a new one shifts no page.
fn page<'a>(all: impl Iterator<Item = &'a Value>, form: &Form) -> Outcome {
    let limit = form.get("limit").map_or(Ok(LONGEST_PAGE), |limit| limit.parse()).or(Err("invalid_limit"))?;
    let all = all.filter(|message| message["channel"] == StandInSlack::CHAT);
    let mut rest = all.skip_while(|message| form.get("cursor").is_some_and(|next| message["ts"] != **next));
    let mut messages: Vec<Value> = rest.by_ref().take(limit.min(LONGEST_PAGE)).cloned().collect();
    messages.iter_mut().for_each(|message| drop(message.as_object_mut().unwrap().remove("channel")));
    let next = rest.next().map_or("", |next| next["ts"].as_str().unwrap());
    Ok(
        json!({ "messages": messages, "has_more": !next.is_empty(), "response_metadata": { "next_cursor": next } }),
    )
}
