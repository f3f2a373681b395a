//! A server's command or address.

use std::path::{Path, PathBuf};

use matins_domain::text::words_of;
use matins_domain::{Failure, Result, TOOL_SERVER};
use matins_net::http;
use url::Url;

use super::words::split;

const IDLE_WORDS: [&str; 11] =
    ["mcp", "server", "api", "www", "index", "main", "dist", "build", "src", "js", "py"];
const RUNNERS: [&str; 12] =
    ["npx", "uvx", "uv", "bunx", "node", "python", "python3", "docker", "run", "sh", "dlx", "pnpm"];

#[derive(Clone, PartialEq)]
pub enum Target {
    Command(Vec<String>),
    Address(Url),
}

impl Target {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.split_whitespace().next().is_some_and(|first| first.contains("://")) {
            return http::confidential_url(text, "the server's address").map(Self::Address);
        }
        Self::command(split(text, "the command")?)
    }

    pub fn command(words: Vec<String>) -> Result<Self> {
        let is_matins = |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == "matins");
        match words.first() {
            None => Err(Failure::rephrase("the command is empty")),
            Some(first) if first.contains('=') => {
                Err(Failure::rephrase("the command starts with a variable")
                    .with_fix("Put that into `--env`."))
            }
            _ if words.windows(2).any(|pair| is_matins(&pair[0]) && pair[1] == "mcp") => {
                Err(Failure::rephrase("it is Matins itself"))
            }
            _ => Ok(Self::Command(words)),
        }
    }

    /// Such as "github" for `npx -y @modelcontextprotocol/server-github@1` and for api.github.com.
    pub fn name(&self) -> String {
        let telling = |text: &str| {
            let words: Vec<&str> = words_of(text).filter(|word| !IDLE_WORDS.contains(word)).collect();
            Some(words.join("-")).filter(|name| !name.is_empty())
        };
        let name = match self {
            Self::Address(url) => {
                url.domain().and_then(|domain| domain.rsplit('.').skip(1).find_map(telling))
            }
            Self::Command(words) => {
                let is_runner =
                    |word: &str| word.rsplit('/').next().is_some_and(|last| RUNNERS.contains(&last));
                let is_subject = |word: &&String| {
                    !word.starts_with('-')
                        && !word.contains([' ', '='])
                        && word.contains(char::is_lowercase)
                        && !is_runner(word)
                };
                let mut parts = words.iter().find(is_subject).into_iter().flat_map(|path| path.rsplit('/'));
                parts.find_map(|part| telling(part.trim_start_matches('@').split(['@', ':']).next()?))
            }
        };
        name.unwrap_or_else(|| TOOL_SERVER.to_owned())
    }

    /// `node build/index.js` works only where it was typed.
    pub fn implied_folder(&self) -> Option<PathBuf> {
        let Self::Command(words) = self else { return None };
        let is_here = |word: &String| {
            word.contains(['/', '.']) && Path::new(word).is_relative() && Path::new(word).exists()
        };
        words.iter().any(is_here).then(std::env::current_dir)?.ok()
    }
}
