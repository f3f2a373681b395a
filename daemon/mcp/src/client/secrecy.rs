//! Tells a secret by its name or its looks, to keep it out of `config.toml` and off a command line.

use std::path::Path;

use matins_domain::text::words_of;
use url::Url;

const TELLING_PARTS: [&str; 7] = ["token", "secret", "password", "passwd", "credential", "cookie", "apikey"];
const TELLING_WORDS: [&str; 8] = ["key", "pass", "pwd", "pat", "auth", "authorization", "bearer", "dsn"];
/// `TOKEN_FILE` and `--auth-type` only speak of a secret.
const LAST_WORDS_OF_OTHER_THINGS: [&str; 9] =
    ["file", "path", "dir", "type", "mode", "method", "env", "var", "name"];
const KEY_PREFIXES: [&str; 10] =
    ["sk-", "sk_", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "ntn_", "AIza"];
const SHORTEST_KEY: usize = 20;

/// Of a variable or a header.
pub fn is_secret_value(name: &str, value: &str) -> bool {
    let is_path = value.starts_with(['/', '~']);
    is_named_secret(name, value)
        || is_evident(value)
        || (!is_path && value.split(is_separator).any(looks_random))
}

/// Stricter in what it calls a secret, since ids and digests are common in arguments.
pub fn has_secret_argument(words: &[String]) -> bool {
    // `$NAME` is for the program itself to look up.
    let is_given = |name: &str, value: &str| !value.contains('$') && is_named_secret(name, value.trim());
    let is_pair = |word: &str| {
        let pair = word
            .split_once('=')
            .or_else(|| word.split_once(':'))
            .filter(|(name, _)| !name.contains(['/', ' ']));
        pair.is_some_and(|(name, value)| is_given(name, value) || is_evident(value))
    };
    let follows_flag = |pair: &[String]| matches!(pair, [flag, value] if flag.starts_with("--") && !flag.contains('=') && !value.starts_with('-') && is_given(flag, value));
    let is_keyed =
        |word: &str| Url::parse(word).is_ok_and(|url| url.scheme() == "https" && is_secret_address(&url));
    words.iter().any(|word| is_evident(word) || is_pair(word) || is_keyed(word))
        || words.windows(2).any(follows_flag)
}

/// Some services put the key into the server's address.
pub fn is_secret_address(url: &Url) -> bool {
    let in_query = url.query_pairs().any(|(name, value)| is_secret_value(&name, &value));
    matins_net::http::has_credentials(url) || in_query || url.path().split('/').any(looks_random)
}

fn is_named_secret(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let is_telling = TELLING_PARTS.iter().any(|part| name.contains(part))
        || words_of(&name).any(|word| TELLING_WORDS.contains(&word));
    let is_other_thing =
        words_of(&name).last().is_some_and(|word| LAST_WORDS_OF_OTHER_THINGS.contains(&word));
    // Such as `true`, `oauth` or `4096`. A password may be as short.
    let is_switch = value.len() < 6 && !name.contains("pass");
    let is_file = value.starts_with('/') && Path::new(value).exists();
    is_telling && !is_other_thing && !is_switch && !is_file && !value.is_empty()
}

fn is_evident(text: &str) -> bool {
    let has_key_in_address = Url::parse(text).is_ok_and(|url| {
        url.password().is_some() || url.query_pairs().any(|(name, value)| is_named_secret(&name, &value))
    });
    has_key_in_address || (KEY_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) && looks_random(text))
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '+')
}

fn looks_random(text: &str) -> bool {
    let count = |is_of_class: fn(&u8) -> bool| text.bytes().filter(is_of_class).count();
    text.len() >= SHORTEST_KEY && count(u8::is_ascii_digit) + count(u8::is_ascii_uppercase) >= 5
}
