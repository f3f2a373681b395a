//! Commands, variables and headers as a line of words, quoted as in a shell. No shell ever reads it.
//!
//! In `REGION=eu API_KEY`, the name without a value has it in the vault: the secret is that value, or
//! for several names again such words.

use matins_domain::text::one_line;
use matins_domain::{Explain, Failure, Field, Result, Secret};

/// A name, and its value unless that is in the vault.
pub type Named = (String, Option<String>);

pub fn split(text: &str, what: &str) -> Result<Vec<String>> {
    shlex::split(&text.replace("\r\n", "\n"))
        .ok_or_else(|| Failure::rephrase(format_args!("{what} has a quote that is not closed")))
}

/// shlex would also put `A=b` and `@scope/name` in quotes, and this is read by people.
pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_=@/.:,+~%".contains(c);
    let quoted = |word: &str| match !word.is_empty() && word.chars().all(is_plain) {
        true => Ok(word.to_owned()),
        false => shlex::try_quote(word).map(Into::into).or_fix("a value cannot be stored"),
    };
    Ok(words.into_iter().map(|word| quoted(word.as_ref())).collect::<Result<Vec<_>>>()?.join(" "))
}

/// Also takes one header as it is usually written, `Name: value`.
pub fn named(text: &str) -> Result<Vec<Named>> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    if let Some((name, value)) = text.trim().split_once(':').filter(|(name, _)| is_name(name)) {
        return Ok(vec![(name.to_owned(), Some(value.trim().to_owned()).filter(|value| !value.is_empty()))]);
    }
    let entry = |word: String| {
        let (name, value) =
            word.split_once('=').map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
        // Not in full: a secret may have been pasted here.
        let unfit =
            || Failure::rephrase(format_args!("\"{}\" is not a name, or NAME=value", one_line(name, 8)));
        is_name(name).then(|| (name.to_owned(), value.map(str::to_owned))).ok_or_else(unfit)
    };
    split(text, "the list of names")?.into_iter().map(entry).collect()
}

pub fn unvalued(values: &[Named]) -> Vec<&str> {
    values.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| name.as_str()).collect()
}

pub fn unpack(names: &[&str], secret: Option<&Secret>) -> Result<Vec<(String, String)>> {
    let text = secret.map_or("", |secret| secret.expose().trim_start_matches('\u{feff}').trim());
    let words = if names.len() > 1 { split(text, "the secret")? } else { vec![text.to_owned()] };
    let value = |name: &&str| {
        let value = words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let value = value.or((names.len() == 1).then_some(text)).filter(|value| !value.is_empty());
        let missing = || {
            Failure::sign_in(format_args!("the secret has no value for {name}"))
                .with_fix(format_args!("Give it as {}=…", names.join("=… ")))
                .in_field(Field::SECRET)
        };
        value.map(|value| ((*name).to_owned(), value.to_owned())).ok_or_else(missing)
    };
    names.iter().map(value).collect()
}
