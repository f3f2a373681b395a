//! Sorts a CLI's errors by what to do next. Most give only words, and some those on standard error.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Failure, Remedy};
use matins_net::http;
use reqwest::StatusCode;

use super::program::Cli;

const OFFLINE: &[&str] =
    &["eai_again", "enotfound", "econnrefused", "enetunreach", "etimedout", "fetch failed"];
const SIGNED_OUT: &[&str] = &[
    "sign in again",
    "not logged in",
    "run /login",
    "manual authorization",
    "api_key_invalid",
    "api key not valid",
    "must specify the gemini_api_key",
    "providerautherror",
];
const SPENT: &[&str] = &["usage limit", "quota"];
const TOO_LONG: &[&str] = &["prompt is too long", "context window", "contextoverflow"];

#[derive(Debug, Default, Clone)]
pub struct Refusal {
    pub words: String,
    pub status: Option<u64>,
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub fn saying(words: &str) -> Self {
        Self { words: words.to_owned(), ..Self::default() }
    }

    /// `None` if nothing tells.
    fn remedy(&self, complaints: &str) -> Option<Remedy> {
        let all = format!("{}\n{complaints}", self.words).to_lowercase();
        let has = |marks: &[&str]| marks.iter().any(|mark| all.contains(mark));
        let status = self.status.or_else(|| {
            let after =
                ["status ", "status: ", "\"code\":"].iter().filter_map(|mark| number_after(&all, mark));
            after.into_iter().find(|status| (400..600).contains(status))
        });
        Some(match status.and_then(|status| StatusCode::from_u16(status.try_into().ok()?).ok()) {
            // Gemini CLI asks for a new sign-in when it cannot reach Google to refresh the old.
            None if has(OFFLINE) => Remedy::Wait,
            _ if has(SIGNED_OUT) => Remedy::SignIn,
            _ if has(SPENT) => Remedy::Wait,
            _ if has(&["credit balance"]) => Remedy::Fix,
            _ if has(TOO_LONG) => Remedy::Rephrase,
            Some(status) if matches!(status.as_u16(), 400 | 413 | 422) => Remedy::Rephrase,
            Some(status) => http::status_failure(status, "").remedy,
            None if has(&["modelnotfound"]) => Remedy::Fix,
            None => return None,
        })
    }
}

impl Cli {
    /// It has reported an error.
    pub fn refused(&self, refusal: &Refusal, complaints: &str) -> Failure {
        self.sorted(refusal, complaints, Remedy::Wait)
    }

    /// It has ended with no report, as for an option that it does not know.
    pub fn ended_early(&self, complaints: &str) -> Failure {
        let lines = || complaints.lines().map(str::trim).filter(|line| !line.is_empty());
        let error = lines().find(|line| line.to_lowercase().starts_with("error"));
        let words = error.or_else(|| lines().next_back()).unwrap_or("it ended without an answer");
        self.sorted(&Refusal::saying(words), complaints, Remedy::Fix)
    }

    pub fn signed_out(&self) -> Failure {
        let facts = self.facts();
        match self.borrows_sign_in() {
            true => Failure::sign_in(format_args!("{} is not signed in", facts.title))
                .with_fix(facts.how_to_sign_in),
            false => Failure::sign_in(format_args!("the API key for {} was refused", facts.title))
                .with_fix("Run `matins connect model` again with a valid key."),
        }
    }

    fn sorted(&self, refusal: &Refusal, complaints: &str, otherwise: Remedy) -> Failure {
        let remedy = refusal.remedy(complaints).unwrap_or(otherwise);
        if remedy == Remedy::SignIn {
            // Its words are left out, since OpenAI's quote part of the key.
            return self.signed_out();
        }
        let words =
            self.key.iter().fold(refusal.words.clone(), |words, key| words.replace(key.expose(), "…"));
        let delay = || number_after(complaints, "retryDelayMs:").map(Duration::from_millis);
        Failure {
            retry_after: refusal.retry_after.or_else(delay).filter(|_| remedy == Remedy::Wait),
            ..Failure::new(remedy, format_args!("{} failed: {}", self.facts().title, one_line(&words, 300)))
        }
    }
}

fn number_after(text: &str, mark: &str) -> Option<u64> {
    let number = |rest: &str| rest.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    text.split(mark).skip(1).find_map(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_the_clis_have_said_are_sorted() {
        let manual = "Manual authorization is required but the current session is non-interactive.";
        for (words, complaints, remedy) in [
            ("exceeded retry limit, last status: 429 Too Many Requests", "", Some(Remedy::Wait)),
            ("unexpected status 401 Unauthorized: No., url: http://127.0.0.1:9/v1", "", Some(Remedy::SignIn)),
            ("workspace routing discovery failed", "Please log out and sign in again.", Some(Remedy::SignIn)),
            (
                "[API Error: No.]",
                r#"_ApiError: {"error":{"code":400,"message":"No."}}"#,
                Some(Remedy::Rephrase),
            ),
            (manual, "", Some(Remedy::SignIn)),
            (manual, "Cached credentials are not valid: getaddrinfo EAI_AGAIN", Some(Remedy::Wait)),
            ("error: unknown option '--tools'", "", None),
        ] {
            assert_eq!(Refusal::saying(words).remedy(complaints), remedy, "{words}");
        }
    }
}
