//! A reference as the owner types it, and the reading of what it leads to.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use matins_domain::{Explain, Failure, Reference, Result, Secret};

use super::command;
use crate::path;

/// In bytes, of a file or of what a command prints.
pub(super) const LONGEST_TEXT: usize = 64 * 1024;
const SHELL_WORDS: [&str; 8] = ["|", "||", "&", "&&", ";", "<", ">", "2>/dev/null"];

pub fn variable(typed: &str) -> Result<Reference> {
    let name = typed.trim().trim_start_matches('$');
    // Not quoted, since the shell may have put the secret in the name's place.
    let refusal = Failure::rephrase("that is not the name of a variable").with_fix("Give it without a $.");
    is_name(name).then(|| Reference::Variable(name.to_owned())).ok_or(refusal)
}

pub fn file(typed: &str) -> Result<Reference> {
    std::path::absolute(path::typed(typed)).map(Reference::File).or_fix("cannot find the secret's file")
}

/// Split as a shell would, with `~/` expanded and nothing else.
pub fn command(typed: &str) -> Result<Reference> {
    let words = shlex::split(typed).ok_or_else(|| Failure::rephrase("the command has an unclosed quote"))?;
    let Some(program) = words.first() else { return Err(Failure::rephrase("the command is empty")) };
    let sets_a_variable = program.split_once('=').is_some_and(|(name, _)| is_name(name));
    if sets_a_variable || words.iter().any(|word| SHELL_WORDS.contains(&word.as_str())) {
        return Err(Failure::rephrase("the command is run without a shell, and this one needs one")
            .with_fix("Put it in a script, or write \"sh -c '…'\"."));
    }
    let settle = |(place, word): (usize, &String)| {
        let is_path = word.starts_with("~/") || (place == 0 && word.contains('/'));
        if !is_path {
            return Ok(word.clone());
        }
        let full = std::path::absolute(path::typed(word)).or_fix("cannot find the command")?;
        Ok(full.display().to_string())
    };
    words.iter().enumerate().map(settle).collect::<Result<_>>().map(Reference::Command)
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The first line, since `pass` keeps notes below a password. No failure quotes what was read.
pub(super) fn read(reference: &Reference) -> Result<Secret> {
    let bytes = match reference {
        Reference::Variable(name) => std::env::var_os(name).ok_or_else(|| unset(name))?.into_encoded_bytes(),
        Reference::File(path) => read_file(path).map_err(|error| {
            Failure::fix(format_args!("cannot read the secret from {reference}: {error}"))
                .with_fix("Make it a file that you can read, with the secret on its first line.")
        })?,
        Reference::Command(words) => command::run(words)?,
    };
    let lacking = |fault: &str| {
        Failure::fix(format_args!("{reference} {fault}")).with_fix("Its first line must be the secret.")
    };
    // It goes by a byte order mark, such as that of the UTF-16 which PowerShell writes.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    match text.split(['\r', '\n']).next().unwrap_or_default() {
        line if line.trim().is_empty() => Err(lacking("gives no secret")),
        line if line.contains(['\0', char::REPLACEMENT_CHARACTER]) => Err(lacking("gives no text in UTF-8")),
        line => Ok(Secret::new(line)),
    }
}

fn unset(name: &str) -> Failure {
    match super::is_daemon() {
        true => Failure::fix(format_args!("the daemon was started without the variable {name}"))
            .with_fix("Run `matins restart` in a shell that has it, or reconnect with --secret-file."),
        false => Failure::fix(format_args!("the variable {name} is not set"))
            .with_fix("Export it, so that Matins sees it."),
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // A pipe could be read only once, and opening it may never return.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(LONGEST_TEXT as u64 + 1).read_to_end(&mut bytes)?;
    match bytes.len() > LONGEST_TEXT {
        true => Err(io::Error::other(format!("it has more than {} kB", LONGEST_TEXT / 1024))),
        false => Ok(bytes),
    }
}
