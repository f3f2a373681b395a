//! Keys, tokens and passwords, known by their shape, their label or their place in a URL.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{MASKED, pattern};

/// No match of [`KEY`] is shorter.
const SHORTEST_KEY: usize = 15;

static KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
        \b(?: sk-[\w-]{20,}                                           # OpenAI, Anthropic, OpenRouter
            | (?:[sr]k_(?:live|test)|whsec)_\w{16,}                   # Stripe
            | (?:gh[pousr]|github_pat)_\w{20,} | glpat-[\w-]{20,}     # GitHub, GitLab
            | (?:xox[a-z]|xapp)-[\w-]{10,}                            # Slack
            | A[KS]IA[A-Z0-9]{16}\b                                   # AWS
            | (?:AIza|ya29\.|GOCSPX-)[\w-]{20,}                       # Google
            | (?:hf|npm|gsk|ntn|secret|shpat|dop_v1|lin_api)_[A-Za-z0-9]{30,}
            | (?:xai|pypi|tskey)-[\w-]{30,}
            | SG\.[\w-]{16,}\.[\w-]{16,}                              # SendGrid
            | AGE-SECRET-KEY-\w+
            | eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*                         # JSON Web Token
        )
        | [0-9]{8,10}:AA[\w-]{30,}                                    # Telegram",
    )
});
/// A key that was cut short has no last line.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u) -----BEGIN[A-Z0-9\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
        (?: (?:[\w\s+/=:,>.()]|-\w)* -----END[A-Z0-9\x20]*----- | (?:[\s>]*[A-Za-z0-9+/=]{16,})* )",
    )
});
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
        (?: (?<password> (?i-u:pass(?:word|wort|wd|phrase)|kennwort|mot\x20de\x20passe|\bpwd?|\bmdp) | [Cc]ontraseña | 密码 | 密碼 | パスワード | 비밀번호 )
          | (?i-u:secret|token|(?:api|access|secret|private|license)[\x20_-]?key) )
        (?<link> ["'*]* \x20? [:=：] \*{0,2} (?:[\x20\t]*\r?\n)? [\x20\t]* | (?:\x20(?:for|für|pour|para|to|de|du)(?:\x20[!-~]+){1,3})? \x20(?:is|ist|lautet|est|es)(?:\x20now)?\x20?:?\x20+ )
        (?: ["`]+(?<quoted>[^"`\n]{4,80})["`] | '? (?<value>(?:[a-z]{4}\x20){3}[a-z]{4}(?-u:\b) | [!\#-&(-\[\]-~¡-ÿ]{4,}) )
        | (?-u:\b)(?:Bearer|Authorization:\x20Basic)\x20(?<bearer>(?-u:[\w.~+/=-]){16,})"#,
    )
});
static URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[!#-&(-;=?-\[\]-~]+"));

/// Starts of the names of query parameters that are left alone. A meeting's alert is of no use
/// without the `pwd` in its link.
const PLAIN_PARAMETERS: [&str; 5] = ["pwd", "utm_", "promo", "coupon", "email"];
/// Endings of the names of those that carry a secret.
const SECRET_PARAMETERS: [&str; 14] = [
    "token",
    "key",
    "secret",
    "password",
    "code",
    "otp",
    "auth",
    "signature",
    "sig",
    "jwt",
    "nonce",
    "session",
    "sessionid",
    "credential",
];
/// In a URL with one of these, any long random part lets its bearer in.
const SECRET_PATHS: [&str; 18] = [
    "reset",
    "password",
    "magic",
    "verif",
    "confirm",
    "activat",
    "login",
    "signin",
    "sign-in",
    "sign_in",
    "/auth/",
    "recover",
    "token",
    "invitation",
    "/invite",
    "webhook",
    "hooks.",
    "/private-",
];

pub fn find(text: &str) -> Vec<Range<usize>> {
    // Compiling a pattern costs more than the rest of a command, so a text that cannot match is not tried.
    let matches = |pattern: &'static LazyLock<Regex>, may_match: bool| {
        may_match.then(|| pattern.find_iter(text)).into_iter().flatten()
    };
    let keys = matches(&KEY, may_hold_a_key(text))
        .filter(|key| is_random(key.as_str()) || key.as_str().starts_with('A'));
    let private_keys = matches(&PRIVATE_KEY, text.contains("-----BEGIN"));
    let mut found: Vec<_> = keys.chain(private_keys).map(|key| key.range()).collect();
    let urls: Vec<_> = matches(&URL, text.contains("://")).collect();
    let is_in_url = |at: usize| {
        urls.get(urls.partition_point(|url| url.end() <= at)).is_some_and(|url| url.start() <= at)
    };
    found.extend(
        LABELLED
            .captures_iter(text)
            .filter(|parts| !is_in_url(parts.get_match().start()))
            .filter_map(|parts| labelled(text, &parts)),
    );
    for url in &urls {
        let secrets = in_url(url.as_str().trim_end_matches(['.', ',', ')', ']', ';', '!', '?']));
        found.extend(secrets.into_iter().map(|part| url.start() + part.start..url.start() + part.end));
    }
    found
}

/// Every key is a long run with a digit or several capitals.
fn may_hold_a_key(text: &str) -> bool {
    let runs = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"_.-".contains(byte));
    runs.filter(|run| run.len() >= SHORTEST_KEY).any(|run| {
        run.iter().any(u8::is_ascii_digit) || run.iter().filter(|byte| byte.is_ascii_uppercase()).count() > 1
    })
}

fn labelled(text: &str, parts: &regex::Captures) -> Option<Range<usize>> {
    let found = ["quoted", "value", "bearer"].iter().find_map(|name| parts.name(name))?;
    let value = found.as_str().trim_end_matches(['.', ',', ';', ')']);
    let is_secret = if parts.name("password").is_some() {
        // "The password is wrong" and "Password: see the vault" give none away.
        let is_odd = value.chars().skip(1).any(|c| !c.is_lowercase() && c != '-');
        let is_assigned = parts.name("link").is_some_and(|link| link.as_str().contains([':', '=', '：']));
        let ends_clause = found.len() > value.len()
            || text
                .split_at(found.end())
                .1
                .trim_start_matches([' ', '\r'])
                .chars()
                .next()
                .is_none_or(|next| "\n\"'".contains(next));
        is_odd || parts.name("quoted").is_some() || is_assigned && ends_clause
    } else {
        value.len() >= 12 && is_random(value) && !value.contains(' ')
    };
    let is_reference =
        value.starts_with(MASKED) || value.contains("://") || value.starts_with('[') && value.ends_with(']');
    (is_secret && !is_reference && !value.is_empty()).then(|| found.start()..found.start() + value.len())
}

/// The secrets in a URL, which is given from its "://" on.
fn in_url(url: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let host_end =
        url.bytes().skip(3).position(|byte| b"/?#".contains(&byte)).map_or(url.len(), |end| end + 3);
    let (authority, rest) = url.split_at(host_end);
    if let Some((user, _)) = authority.rsplit_once('@')
        && let Some(colon) = user.bytes().skip(3).position(|byte| byte == b':')
    {
        found.push(colon + 4..user.len());
    }
    let lower = url.to_ascii_lowercase();
    let mut start = host_end;
    let names_commit = ["/commit", "/blob/", "/tree/", "/compare/"].iter().any(|path| lower.contains(path));
    let first_door = SECRET_PATHS.iter().filter_map(|path| lower.find(path)).min().filter(|_| !names_commit);
    for part in rest.split(['/', '?', '&', '#']) {
        let (name, value) = part
            .split_once('=')
            .filter(|(_, value)| !value.trim_matches('=').is_empty())
            .unwrap_or(("", part));
        let name = name.to_ascii_lowercase();
        let is_named = SECRET_PARAMETERS.iter().any(|ending| name.ends_with(ending))
            && (name.contains("password")
                || value.len() >= 6 && is_random(value) && !is_slug(value)
                || value.len() >= 20);
        let end = start + part.len();
        let is_behind_door = first_door.is_some_and(|door| door < end)
            && value.len() >= 16
            && is_random(value)
            && !is_slug(value);
        if (is_named || is_behind_door)
            && !PLAIN_PARAMETERS.iter().any(|plain| name.starts_with(plain))
            && !value.starts_with("[masked")
        {
            found.push(end - value.len()..end);
        }
        start = end + 1;
    }
    found
}

/// Has digits, or capitals in places where no word has them.
fn is_random(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        || text.contains(char::is_lowercase) && text.matches(char::is_uppercase).count() > 3
}

/// Words and small numbers, as in "reset-your-router-in-2027".
fn is_slug(text: &str) -> bool {
    let is_word = |part: &str| {
        part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
            || part.len() <= 4 && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    text.split(['-', '_', '.']).all(is_word)
}

#[test]
fn the_shortest_keys_are_looked_for() {
    for key in ["xoxb-123456789a", "eyJ12345678.ab.", "AIzaabcdefghijklmnopqrst", "AGE-SECRET-KEY-Q"] {
        assert_eq!(super::mask(&format!("Use {key} there")), format!("Use {MASKED} there"));
    }
}
