//! One agent's entry for a server, as a connection.

use std::path::{Path, PathBuf};

use matins_domain::text::one_line;
use matins_domain::{Connection, Failure, Result};
use matins_net::{http, path};
use serde_json::Value;

use super::files::{Agent, Listed, Surroundings};
use crate::client::settings::{AUTHORIZATION, Draft, LONGEST_TIMEOUT};
use crate::client::target::Target;

const TARGET_KEYS: [&str; 5] = ["httpUrl", "url", "serverUrl", "command", "args"];

type Values = Vec<(String, String)>;

pub fn connection(listed: &Listed, around: &Surroundings) -> Result<Connection> {
    if listed.is_off {
        return Err(Failure::fix("it is switched off there"));
    }
    let entry = Entry { fields: &listed.entry, agent: listed.agent, around };
    let (target, values, folder) =
        match ["httpUrl", "url", "serverUrl"].into_iter().find(|key| entry.has(key)) {
            Some(key) => (entry.address(key)?, entry.headers()?, None),
            None => (entry.command()?, entry.environment()?, entry.folder(listed.project.clone())?),
        };
    let seconds =
        entry.fields["tool_timeout_sec"].as_f64().or(entry.fields["timeout"].as_f64().map(|ms| ms / 1000.0));
    let timeout =
        seconds.filter(|seconds| *seconds >= 1.0).map(|seconds| (seconds as u64).min(LONGEST_TIMEOUT));
    // What the owner keeps in the environment, and out of that file, stays out of ours.
    let written = listed.entry.to_string();
    let is_private = |value: &str| {
        !written.contains(Value::from(value).to_string().trim_matches('"')) && !Path::new(value).exists()
    };
    let values = values.into_iter().map(|(name, value)| (name, Some(value))).collect();
    let is_target_private =
        TARGET_KEYS.iter().any(|key| around.is_revealing(listed.agent, &listed.entry[key].to_string()));
    Draft { target, values, folder, timeout, idle: None }
        .with_secrets_set_apart(is_private, is_target_private)
}

pub fn remark(listed: &Listed) -> Option<&'static str> {
    let keys = ["enabled_tools", "disabled_tools", "includeTools", "excludeTools", "trust"];
    let has_rules = keys.iter().any(|key| listed.entry.get(key).is_some_and(|rule| *rule != false));
    has_rules.then_some("what is allowed or trusted there is not carried over")
}

struct Entry<'a> {
    fields: &'a Value,
    agent: Agent,
    around: &'a Surroundings,
}

impl Entry<'_> {
    fn has(&self, key: &str) -> bool {
        !self.fields[key].is_null()
    }

    /// People write a port or a switch without quotes.
    fn text(&self, key: &str, value: &Value) -> Result<String> {
        match value {
            Value::String(text) => self.around.expand(self.agent, text),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => Err(malformed(key)),
        }
    }

    fn list(&self, key: &str) -> Result<&[Value]> {
        match &self.fields[key] {
            Value::Null => Ok(&[]),
            list => list.as_array().map(Vec::as_slice).ok_or_else(|| malformed(key)),
        }
    }

    fn table(&self, key: &str) -> Result<Values> {
        if self.has(key) && !self.fields[key].is_object() {
            return Err(malformed(key));
        }
        let pairs = self.fields[key].as_object().into_iter().flatten();
        pairs.map(|(name, value)| Ok((name.clone(), self.text(key, value)?))).collect()
    }

    fn address(&self, key: &str) -> Result<Target> {
        let url = http::confidential_url(&self.text(key, &self.fields[key])?, "its address")?;
        match self.fields["type"].as_str() {
            Some("sse") => Err(Failure::fix("it uses the older SSE transport")),
            None if key == "url" && url.path().ends_with("/sse") => {
                Err(Failure::fix("it uses the older SSE transport"))
            }
            _ if self.has("oauth") && self.fields["oauth"]["enabled"] != false => {
                Err(Failure::fix("it signs in through a browser")
                    .with_fix("Connect it with a token, or as the command `npx -y mcp-remote URL`."))
            }
            _ if self.has("headersHelper") => Err(Failure::fix("it gets its headers from a program")),
            _ => Ok(Target::Address(url)),
        }
    }

    fn headers(&self) -> Result<Values> {
        let mut headers = [self.table("headers")?, self.table("http_headers")?].concat();
        // Codex leaves out a header whose variable is not set.
        let of_variables = self.table("env_http_headers")?.into_iter();
        headers
            .extend(of_variables.filter_map(|(header, name)| Some((header, self.around.value(&name).ok()?))));
        if let Some(name) = self.fields["bearer_token_env_var"].as_str() {
            headers.push((AUTHORIZATION.to_owned(), self.around.value(name)?));
        }
        Ok(headers)
    }

    fn command(&self) -> Result<Target> {
        if !self.has("command") {
            return Err(Failure::fix("it has neither a command nor an address"));
        }
        let program = self.text("command", &self.fields["command"])?;
        let arguments = self.list("args")?;
        // Some put the whole line there. A program's own path may have a space, too.
        if arguments.is_empty() && program.contains(' ') && !path::typed(&program).exists() {
            return Target::parse(&program);
        }
        let arguments = arguments.iter().map(|argument| self.text("args", argument));
        Target::command([Ok(program)].into_iter().chain(arguments).collect::<Result<_>>()?)
    }

    fn environment(&self) -> Result<Values> {
        // Codex passes these on from its own environment, if they are set.
        let names = self.list("env_vars")?.iter().filter_map(|it| it.as_str().or(it["name"].as_str()));
        let mut values: Values =
            names.filter_map(|name| Some((name.to_owned(), self.around.value(name).ok()?))).collect();
        let own = self.table("env")?;
        values.retain(|(name, _)| own.iter().all(|(other, _)| other != name));
        Ok([values, own].concat())
    }

    fn folder(&self, project: Option<PathBuf>) -> Result<Option<PathBuf>> {
        let own = self.has("cwd").then(|| self.text("cwd", &self.fields["cwd"])).transpose()?;
        let folder = match own.as_deref().map(path::typed) {
            Some(own) => project.unwrap_or_default().join(own),
            None => match project {
                Some(project) => project,
                None => return Ok(None),
            },
        };
        let shown = one_line(&folder.display().to_string(), 200);
        match () {
            () if folder.is_relative() => {
                Err(Failure::fix(format_args!("its folder \"{shown}\" is not a full path")))
            }
            () if !folder.is_dir() => Err(Failure::fix(format_args!("its folder {shown} does not exist"))),
            () => Ok(Some(folder)),
        }
    }
}

fn malformed(key: &str) -> Failure {
    Failure::fix(format_args!("its \"{key}\" is not of the usual form"))
}
