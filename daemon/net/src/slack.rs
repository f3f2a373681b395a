//! What Slack as a channel and Slack as a source have in common: the Web API's envelope, and its markup.

use jiff::Timestamp;
use matins_domain::text::one_line;
use matins_domain::{Failure, Result};
use serde_json::Value;

use crate::api::Reply;
use crate::http;
use crate::json::{list, text};

pub const API_URL: &str = "https://slack.com/api";
/// The others are edits, deletions, pins and the like.
pub const SPOKEN_SUBTYPES: [&str; 4] = ["", "file_share", "thread_broadcast", "me_message"];
const MICROSECONDS: u64 = 1_000_000;

/// A call's arguments as a form, since only some methods take JSON. Null ones are left out.
pub fn form(arguments: &Value) -> Vec<(String, String)> {
    let fields = arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    fields.map(|(name, value)| (name.clone(), written(value))).collect()
}

pub struct Refusal {
    pub error: String,
    /// With `missing_scope`.
    pub needed: String,
    /// For a caller that knows no better.
    pub failure: Failure,
}

impl Refusal {
    pub fn is_of_the_token(&self) -> bool {
        matches!(
            self.error.as_str(),
            "invalid_auth"
                | "not_authed"
                | "token_revoked"
                | "token_expired"
                | "account_inactive"
                | "not_allowed_token_type"
        )
    }
}

/// Slack reports most refusals with HTTP 200 and `"ok": false`.
pub fn answer(method: &str, reply: &Reply, explain: impl FnOnce(Refusal) -> Failure) -> Result<Value> {
    let answer: Value = reply.json().unwrap_or_default();
    let failure = match answer["ok"].as_bool() {
        Some(true) => return Ok(answer),
        Some(false) => explain(refusal(method, &answer)),
        None => {
            let cause = format!("{} answered {}, but not as Slack does", reply.host, reply.status);
            http::status_failure(reply.status, &cause)
        }
    };
    Err(Failure { retry_after: http::retry_after(&reply.headers), ..failure })
}

fn refusal(method: &str, answer: &Value) -> Refusal {
    let [error, needed] = ["error", "needed"].map(|field| one_line(text(&answer[field]), 100));
    let cause = format!("Slack refused {method}: {error}");
    let failure = match error.as_str() {
        "ratelimited"
        | "rate_limited"
        | "internal_error"
        | "fatal_error"
        | "service_unavailable"
        | "request_timeout"
        | "team_added_to_org"
        | "org_login_required" => Failure::wait(cause),
        _ => Failure::fix(cause),
    };
    Refusal { error, needed, failure }
}

/// The page that makes an app from a manifest.
pub fn creation_link(manifest: &str) -> String {
    let manifest: String = url::form_urlencoded::byte_serialize(manifest.as_bytes()).collect();
    format!("https://api.slack.com/apps?new_app=1&manifest_json={manifest}")
}

/// A `ts`, which is a message's id and its time, in microseconds.
pub fn position(ts: &Value) -> Option<u64> {
    let (seconds, fraction) = ts.as_str()?.split_once('.')?;
    format!("{seconds}{fraction:0<6}").parse().ok()
}

pub fn ts(position: u64) -> String {
    format!("{}.{:06}", position / MICROSECONDS, position % MICROSECONDS)
}

pub fn instant(position: u64) -> Option<Timestamp> {
    Timestamp::from_microsecond(position.try_into().ok()?).ok()
}

/// The messages that a message forwards or links to.
pub fn shared(message: &Value) -> impl Iterator<Item = &Value> {
    list(&message["attachments"]).iter().filter(|it| it["is_share"] == true || it["is_msg_unfurl"] == true)
}

/// So that Slack reads no mention or link into `<…>`.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The text as it was typed. Slack puts links and mentions in `<…>`, and escapes three signs elsewhere.
pub fn typed(text: &str) -> String {
    typed_with_names(text, |_| None)
}

/// The same, with the names of those members whose ids `name_of` knows.
pub fn typed_with_names<'a>(text: &str, name_of: impl Fn(&str) -> Option<&'a str>) -> String {
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inner, rest) = piece.split_once('>').unwrap_or(("", piece));
        let (target, label) = inner.split_once('|').unwrap_or((inner, ""));
        plain += &match target.split_at_checked(1) {
            Some((sign @ ("@" | "#" | "!"), id)) => {
                let name = if label.is_empty() { id } else { label.trim_start_matches('@') };
                sign.replace('!', "@") + name_of(id).unwrap_or(name)
            }
            _ if label.is_empty() => target.to_owned(),
            // Slack made the link itself, from an address or a number.
            _ if target.ends_with(label) || target.starts_with("tel:") => label.to_owned(),
            _ => format!("{label} ({target})"),
        };
        plain += rest;
    }
    plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::typed;

    #[test]
    fn slacks_own_markup_is_undone() {
        for (sent, expected) in [
            ("&amp;lt; &lt;b&gt;", "&lt; <b>"),
            (
                "<http://a.example|a.example> <https://a.example/?x=1&amp;y>",
                "a.example https://a.example/?x=1&y",
            ),
            ("<https://a.example/p|the plan>", "the plan (https://a.example/p)"),
            ("<tel:5550100|555 0100> <mailto:a@b.example|a@b.example>", "555 0100 a@b.example"),
            ("<@U1> <#C1|general> <!here> <!subteam^S1|@ops>", "@U1 #general @here @ops"),
        ] {
            assert_eq!(typed(sent), expected);
        }
    }
}
