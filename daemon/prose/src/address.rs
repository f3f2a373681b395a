//! Tells from an address and its name that no person reads the answers, or that a crowd does.

use matins_domain::text::words_of;

use crate::word;

/// Anywhere in the local part or the name, once punctuation is dropped.
const TELLTALES: [&str; 18] = [
    "mailinglist",
    "noreply",
    "donotreply",
    "dontreply",
    "noresponse",
    "autoreply",
    "autoresponder",
    "autoconfirm",
    "mailerdaemon",
    "maildelivery",
    "notification",
    "newsletter",
    "nepasrepondre",
    "nichtantworten",
    "keineantwort",
    "noresponder",
    "nocontestar",
    "benachrichtigung",
];
/// A whole word of the local part.
const WORDS: [&str; 26] = [
    "monitor",
    "monitoring",
    "autosender",
    "bounce",
    "bounces",
    "bounced",
    "notify",
    "notifier",
    "alert",
    "alerts",
    "bot",
    "robot",
    "daemon",
    "cron",
    "automated",
    "automation",
    "automail",
    "digest",
    "mailer",
    "mailings",
    "postmaster",
    "unsubscribe",
    "receipts",
    "dependabot",
    "majordomo",
    "listserv",
];
/// The whole local part. Shared boxes where people write (support, info, billing) are not here.
const MAILBOXES: [&str; 24] = [
    "root",
    "nobody",
    "apache",
    "www-data",
    "system",
    "news",
    "updates",
    "offers",
    "deals",
    "promo",
    "promotions",
    "reminder",
    "reminders",
    "verify",
    "verification",
    "jenkins",
    "ci",
    "builds",
    "buildbot",
    "jira",
    "gitlab",
    "nagios",
    "mailman",
    "rssfeeds",
];
/// The first label of a subdomain that only sends.
const SUBDOMAINS: [&str; 8] =
    ["bounce", "bounces", "noreply", "no-reply", "notify", "notifications", "newsletter", "alerts"];
/// A whole word of the local part or the name.
const CROWDS: [&str; 16] = [
    "all",
    "everyone",
    "everybody",
    "staff",
    "team",
    "company",
    "announce",
    "list",
    "members",
    "parents",
    "alle",
    "mitarbeiter",
    "tous",
    "equipe",
    "todos",
    "equipo",
];

/// Whether the address stands for a whole staff or club.
pub fn is_crowd_address(address: &str, display_name: &str) -> bool {
    let local = address.split('@').next().unwrap_or_default();
    words_of(local).chain(words_of(display_name)).any(|word| CROWDS.contains(&word.to_lowercase().as_str()))
}

/// Whether the mailbox is a word with nothing of the name in it: "City Library <circulation@…>",
/// but also "Mum <margaret@…>".
pub fn is_unlike_name(address: &str, display_name: &str) -> bool {
    let mailbox = address.split(['@', '+']).next().unwrap_or_default();
    let start = |text: &str| word::key(&text.chars().take(3).collect::<String>());
    let names: Vec<_> = words_of(display_name).map(start).collect();
    let mut starts = (0..mailbox.len()).filter_map(|at| mailbox.get(at..)).map(start);
    let is_a_word = mailbox.len() > 3 && mailbox.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_a_word && !names.is_empty() && !starts.any(|key| names.contains(&key))
}

pub fn is_robot_address(address: &str, display_name: &str) -> bool {
    let address = address.trim().trim_matches(['<', '>']).to_lowercase();
    let (local, domain) = address.rsplit_once('@').unwrap_or((&address, ""));
    let local = behind_batv(local);
    // What follows a plus is the user's own label: "sam+newsletters".
    let (mailbox, label) = local.split_once('+').unwrap_or((local, ""));
    let name = display_name.trim().to_lowercase();
    has_telltale(mailbox)
        || MAILBOXES.contains(&mailbox)
        || mailbox.split(['-', '_', '.']).any(|word| WORDS.contains(&word))
        || is_list_machinery(mailbox)
        || is_return_path(local)
        || mailbox == "reply" && !label.is_empty()
        || domain
            .split_once('.')
            .is_some_and(|(first, rest)| SUBDOMAINS.contains(&first) && rest.contains('.'))
        || has_telltale(&name)
        || [local, &name].iter().any(|text| text.ends_with("[bot]"))
        || [" bot", " daemon", " alerts"].iter().any(|end| name.ends_with(end))
}

fn has_telltale(text: &str) -> bool {
    let letters: String = text.chars().filter(|c| c.is_alphabetic()).collect();
    TELLTALES.iter().any(|telltale| letters.contains(telltale))
}

/// BATV signs a person's own address: "prvs=0123abcd=sam".
fn behind_batv(local: &str) -> &str {
    local.strip_prefix("prvs=").and_then(|signed| signed.split_once('=')).map_or(local, |(_, own)| own)
}

/// RFC 2142 section 6, and Mailman.
fn is_list_machinery(mailbox: &str) -> bool {
    mailbox.starts_with("owner-")
        || ["-request", "-owner", "-confirm"].iter().any(|end| mailbox.ends_with(end))
}

/// VERP puts the recipient into the sender's address: "list-sam=example.org". SRS looks alike, but
/// wraps a forwarded person.
fn is_return_path(local: &str) -> bool {
    !local.starts_with("srs") && local.split_once('=').is_some_and(|(_, domain)| domain.contains('.'))
}
