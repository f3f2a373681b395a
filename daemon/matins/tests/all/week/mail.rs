//! The week's two mailboxes.

use std::fs;
use std::path::Path;

use jiff::civil::{DateTime, date};
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::Deserialize;

use crate::fixtures::{Letter, letter};

const WORK: &str = "Sam Okafor <sam@northwind.example>";
const HOME: &str = "Sam Okafor <sam@okafor.example>";

#[derive(Deserialize)]
struct Story {
    mail: Vec<Told>,
}

#[derive(Deserialize)]
struct Told {
    at: String,
    from: String,
    to: Option<String>,
    subject: String,
    body: String,
}

#[derive(Deserialize)]
struct Background {
    kind: Vec<Kind>,
}

#[derive(Deserialize)]
struct Kind {
    daily: usize,
    from: String,
    to: Option<String>,
    headers: Option<String>,
    answer: Option<String>,
    texts: Vec<(String, String)>,
}

pub fn received() -> Vec<Timestamp> {
    story().iter().chain(&background()).filter(|mail| !is_sent(mail)).map(|mail| mail.time).collect()
}

fn is_sent(mail: &Letter) -> bool {
    [WORK, HOME].contains(&mail.from)
}

/// Fills the Maildirs `work` and `home`.
pub fn deliver(folder: &Path) {
    for (number, mail) in story().into_iter().chain(background()).enumerate() {
        let account = folder.join(if mail.from == HOME || mail.to == HOME { "home" } else { "work" });
        let maildir = if is_sent(&mail) { account.join(".Sent") } else { account };
        ["cur", "new", "tmp"].iter().for_each(|part| fs::create_dir_all(maildir.join(part)).unwrap());
        mail.save(&maildir.join(format!("cur/{number}.week:2,")));
    }
}

fn story() -> Vec<Letter> {
    let Story { mail } = toml_edit::de::from_str(include_str!("../../week/story.toml")).unwrap();
    let mut letters: Vec<Letter> = Vec::new();
    for Told { at, from, to, subject, body } in mail {
        let mut mail = written(&from, to.as_deref(), &subject, &body, format!("2026-{at}").parse().unwrap());
        if let Some(topic) = subject.strip_prefix("Re: ") {
            mail = mail.answering(letters.iter().rfind(|earlier| earlier.subject.ends_with(topic)).unwrap());
        }
        letters.push(mail);
    }
    letters
}

fn background() -> Vec<Letter> {
    let Background { kind } = toml_edit::de::from_str(include_str!("../../week/background.toml")).unwrap();
    let mut letters = Vec::new();
    for (day, (place, kind)) in date(2026, 3, 2)
        .series(1.day())
        .take(5)
        .flat_map(|day| kind.iter().enumerate().map(move |it| (day, it)))
    {
        // People write in office hours, and robots around the clock.
        let (first_hour, hours) = if kind.from.ends_with("@northwind.example>") { (9, 9) } else { (0, 24) };
        for turn in 0..kind.daily {
            let minute = (7 * place + turn * hours * 60 / kind.daily) as i64;
            let (subject, body) = &kind.texts[turn % kind.texts.len()];
            let [subject, body] =
                [subject, body].map(|text| text.replace("{n}", &(letters.len() + 100).to_string()));
            let at = day.at(first_hour, 0, 0, 0) + SignedDuration::from_mins(minute % (hours as i64 * 60));
            let mail = written(&kind.from, kind.to.as_deref(), &subject, &body, at);
            let mail = kind.headers.iter().fold(mail, |mail, header| mail.header(header));
            letters.extend(kind.answer.iter().map(|answer| {
                written("work", Some(&kind.from), &format!("Re: {subject}"), answer, at + 40.minutes())
                    .answering(&mail)
            }));
            letters.push(mail);
        }
    }
    letters
}

fn written(from: &str, to: Option<&str>, subject: &str, body: &str, at: DateTime) -> Letter {
    let address = |name: &str| match name {
        "work" => WORK,
        "home" => HOME,
        other => other.to_owned().leak(),
    };
    let time = at.in_tz("Europe/Berlin").unwrap().timestamp();
    Letter { time, ..letter(address(from), subject, body).to(address(to.unwrap_or("work"))) }
}
