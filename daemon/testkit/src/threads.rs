//! Mail threads labelled for "does the owner owe a reply?", and how well a binary answers that.
//!
//! `daemon/matins/tests/threads/README.md` gives the format.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::UNIX_EPOCH;

use jiff::{SignedDuration, Timestamp};

use crate::home::TestHome;

/// The instant of judging.
const NOW: &str = "2027-03-10T16:00:00Z";
const ZONE: &str = "Europe/Berlin";
const OWNER: [&str; 3] = ["robin@northwind.example", "robin.hale@northwind.example", "robin@hale.example"];
pub const LANGUAGES: [&str; 4] = ["en", "de", "fr", "es"];

pub struct Thread {
    pub name: String,
    pub is_owed: bool,
    pub language: String,
    mails: Vec<Mail>,
}

struct Mail {
    hours_ago: i64,
    headers: String,
    body: String,
}

/// The threads in one of the folders of `daemon/matins/tests/threads`.
pub fn read(folder: &str) -> Vec<Thread> {
    let folder = crate::workspace().join("daemon/matins/tests/threads").join(folder);
    let file = |language| fs::read_to_string(folder.join(format!("{language}.txt"))).unwrap();
    LANGUAGES.into_iter().flat_map(|language| parse(&file(language))).collect()
}

fn parse(file: &str) -> Vec<Thread> {
    let mut threads = Vec::<Thread>::new();
    let mut is_in_body = false;
    for line in file.lines() {
        let hours = line.strip_prefix("--- -").and_then(|rest| rest.strip_suffix('h')?.parse().ok());
        if let Some(title) = line.strip_prefix("=== ") {
            threads.push(Thread::titled(title));
        } else if let Some(hours_ago) = hours {
            let mail = Mail { hours_ago, headers: String::new(), body: String::new() };
            threads.last_mut().unwrap().mails.push(mail);
            is_in_body = false;
        } else if let Some(mail) = threads.last_mut().and_then(|thread| thread.mails.last_mut()) {
            is_in_body |= line.is_empty();
            if is_in_body { &mut mail.body } else { &mut mail.headers }.extend([line, "\n"]);
        }
    }
    threads
}

impl Thread {
    fn titled(title: &str) -> Self {
        let [name, label @ ("owed" | "none"), language, _kind] = title.split(" | ").collect::<Vec<_>>()[..]
        else {
            panic!("a thread's first line is not NAME | LABEL | LANGUAGE | KIND");
        };
        Self { name: name.into(), is_owed: label == "owed", language: language.into(), mails: Vec::new() }
    }

    /// Each mail replies to the one before.
    fn write_maildir(&self, root: &Path) {
        fs::create_dir_all(root.join("cur")).unwrap();
        let mut ids = Vec::<String>::new();
        for (place, mail) in self.mails.iter().enumerate() {
            let time = NOW.parse::<Timestamp>().unwrap() - SignedDuration::from_hours(mail.hours_ago);
            let id = format!("<{place}.{}@threads.example>", self.name);
            let date = time.in_tz(ZONE).unwrap().strftime("%a, %d %b %Y %T %z");
            let mut raw = format!("Date: {date}\nMessage-ID: {id}\n");
            if let Some(parent) = ids.last() {
                raw += &format!("In-Reply-To: {parent}\nReferences: {}\n", ids.join("\n "));
            }
            raw += &mail.raw();
            ids.push(id);

            let folder = root.join(if mail.is_own() { ".Sent/cur" } else { "cur" });
            fs::create_dir_all(&folder).unwrap();
            let path = folder.join(format!("{}.{place}.{}:2,", time.as_second(), self.name));
            fs::write(&path, raw).unwrap();
            let arrived = UNIX_EPOCH + time.as_duration().unsigned_abs();
            File::options().write(true).open(path).unwrap().set_modified(arrived).unwrap();
        }
    }

    /// What would tie it to another thread: its subjects, and every address but the owner's.
    fn ties(&self) -> HashSet<String> {
        let mut ties = HashSet::new();
        for mail in &self.mails {
            ties.insert(mail.subject());
            let words = mail.headers.split(['<', '>', ',', ' ', '\n']);
            ties.extend(words.filter(|word| word.contains('@') && !is_owners(word)).map(str::to_lowercase));
        }
        ties
    }
}

fn is_owners(address: &str) -> bool {
    let (user, host) = address.split_once('@').unwrap_or_default();
    OWNER.contains(&format!("{}@{host}", user.split('+').next().unwrap()).as_str())
}

impl Mail {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    fn subject(&self) -> String {
        self.header("Subject").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn is_own(&self) -> bool {
        is_owners(self.header("From").unwrap().rsplit('<').next().unwrap().trim_end_matches('>'))
    }

    fn raw(&self) -> String {
        let others = self.headers.split_inclusive('\n').filter(|line| !line.starts_with("Content-Type:"));
        let format = self.header("Content-Type").unwrap_or("text/plain").split(';').next().unwrap();
        format!("{}Content-Type: {format}; charset=utf-8\n{}", others.collect::<String>(), self.body)
    }
}

/// A thread, and whether the binary has a `reply` loop open on it.
pub struct Verdict<'a> {
    pub thread: &'a Thread,
    pub is_open: bool,
}

/// In the order of the threads' names.
pub fn judge<'a>(binary: &Path, threads: &'a [Thread]) -> Vec<Verdict<'a>> {
    let mut verdicts =
        Vec::from_iter(unrelated(threads).iter().flat_map(|group| judge_together(binary, group)));
    verdicts.sort_by_key(|verdict| &verdict.thread.name);
    verdicts
}

/// Groups that can share a home. What Matins learns of a person in one thread must not change
/// another thread's label, and a home for each would take eight times as long.
fn unrelated(threads: &[Thread]) -> Vec<Vec<&Thread>> {
    let mut groups = Vec::<(HashSet<String>, Vec<&Thread>)>::new();
    for thread in threads {
        let ties = thread.ties();
        match groups.iter_mut().find(|(taken, _)| taken.is_disjoint(&ties)) {
            Some((taken, group)) => {
                taken.extend(ties);
                group.push(thread);
            }
            None => groups.push((ties, vec![thread])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn judge_together<'a>(binary: &Path, threads: &[&'a Thread]) -> Vec<Verdict<'a>> {
    let home = TestHome::new(binary);
    threads.iter().for_each(|thread| thread.write_maildir(&home.scratch().join("Maildir")));
    home.ok(&["connect", "mail", "./Maildir"]);
    home.ok(&["config", "set", "timezone", ZONE]);
    home.ok(&["config", "set", "owner.addresses", &OWNER.join(",")]);
    home.ok(&["sync"]);
    let loops = home.json(&["loops", "--now", NOW]);
    let replies = loops.as_array().unwrap().iter().filter(|open| open["kind"] == "reply");
    let mut titles: HashSet<_> = replies.map(|open| open["title"].as_str().unwrap()).collect();
    let verdict = |thread: &&'a Thread| {
        let matches = thread.mails.iter().filter(|mail| titles.remove(mail.subject().as_str())).count();
        Verdict { thread, is_open: matches > 0 }
    };
    let verdicts = threads.iter().map(verdict).collect();
    assert_eq!(titles.len(), 0, "some loops belong to no thread");
    verdicts
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub owed: u32,
    pub opened: u32,
    /// Both owed and opened.
    pub found: u32,
}

impl Score {
    pub fn of<'a, 't: 'a>(verdicts: impl IntoIterator<Item = &'a Verdict<'t>>) -> Self {
        verdicts.into_iter().fold(Self::default(), |score, Verdict { thread, is_open }| Self {
            owed: score.owed + u32::from(thread.is_owed),
            opened: score.opened + u32::from(*is_open),
            found: score.found + u32::from(thread.is_owed && *is_open),
        })
    }

    /// In percent.
    pub fn precision(&self) -> f64 {
        100.0 * f64::from(self.found) / f64::from(self.opened.max(1))
    }

    /// In percent.
    pub fn recall(&self) -> f64 {
        100.0 * f64::from(self.found) / f64::from(self.owed.max(1))
    }
}
