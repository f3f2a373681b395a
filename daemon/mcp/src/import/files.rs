//! Where each agent keeps its servers, and which of them are switched off.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use matins_domain::text::of_file;
use matins_domain::{Explain, Failure, Result};
use serde_json::Value;

/// Claude Code keeps much else in the same file.
const LARGEST_FILE: u64 = 64 << 20;

/// The environment in which the other agents would look for their files and fill in `${NAME}`.
pub struct Surroundings(pub BTreeMap<String, String>);

#[derive(Clone, Copy, PartialEq)]
pub enum Agent {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Gemini,
}

pub struct File {
    pub agent: Agent,
    pub path: PathBuf,
    pub was_named: bool,
}

/// A server as a file has it.
pub struct Listed {
    pub agent: Agent,
    pub name: String,
    pub entry: Value,
    pub project: Option<PathBuf>,
    pub is_off: bool,
}

impl Surroundings {
    pub fn of_this_process() -> Self {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        Self(std::env::vars_os().filter_map(text).collect())
    }

    fn folder(&self, name: &str) -> Option<PathBuf> {
        self.0.get(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }
}

impl Agent {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    fn file(self, around: &Surroundings) -> Option<PathBuf> {
        let home = around.folder("HOME").or_else(|| around.folder("USERPROFILE"))?;
        let moved = |name| around.folder(name);
        Some(match self {
            Self::ClaudeCode => moved("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::Codex => moved("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml"),
            Self::Gemini => moved("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini/settings.json"),
            Self::ClaudeDesktop if cfg!(target_os = "macos") => {
                home.join("Library/Application Support/Claude/claude_desktop_config.json")
            }
            Self::ClaudeDesktop => moved("APPDATA")
                .or_else(|| moved("XDG_CONFIG_HOME"))
                .unwrap_or(home.join(".config"))
                .join("Claude/claude_desktop_config.json"),
        })
    }

    /// Any other file is read as Claude Code's `.mcp.json`, whose form most programs share.
    fn of_file(path: &Path) -> Self {
        match path.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
            "claude_desktop_config.json" => Self::ClaudeDesktop,
            "settings.json" => Self::Gemini,
            _ if path.extension().is_some_and(|extension| extension == "toml") => Self::Codex,
            _ => Self::ClaudeCode,
        }
    }
}

impl File {
    pub fn chosen(around: &Surroundings, from: Option<&str>) -> Result<Vec<Self>> {
        let agents: &[Agent] = match from.map(str::to_lowercase).as_deref() {
            None => &[Agent::ClaudeCode, Agent::ClaudeDesktop, Agent::Codex, Agent::Gemini],
            Some("claude") => &[Agent::ClaudeCode, Agent::ClaudeDesktop],
            Some("claude-code") => &[Agent::ClaudeCode],
            Some("claude-desktop") => &[Agent::ClaudeDesktop],
            Some("codex") => &[Agent::Codex],
            Some("gemini") => &[Agent::Gemini],
            Some(_) => return Self::named(from.unwrap_or_default()).map(|file| vec![file]),
        };
        let file = |agent: &Agent| Some(Self { agent: *agent, path: agent.file(around)?, was_named: false });
        Ok(agents.iter().filter_map(file).filter(|file| file.path.is_file()).collect())
    }

    fn named(typed: &str) -> Result<Self> {
        let path = std::path::absolute(matins_net::path::typed(typed)).ok().filter(|path| path.is_file());
        let path = path.ok_or_else(|| {
            Failure::rephrase(format_args!("\"{typed}\" is neither an agent nor a file"))
                .with_fix("Use claude, claude-code, claude-desktop, codex, gemini, or the path of a file.")
        })?;
        Ok(Self { agent: Agent::of_file(&path), path, was_named: true })
    }

    pub fn entries(&self) -> Result<Vec<Listed>> {
        let whole = parsed(&self.path)?;
        let switches = match self.agent {
            Agent::Gemini => {
                parsed(&self.path.with_file_name("mcp-server-enablement.json")).unwrap_or_default()
            }
            _ => Value::Null,
        };
        let has =
            |list: &Value, name: &str| list.as_array().is_some_and(|names| names.iter().any(|it| it == name));
        let in_scope = |scope: &Value, project: Option<PathBuf>| {
            let servers =
                ["mcpServers", "mcp_servers", "servers"].iter().find_map(|key| scope[key].as_object());
            let listed = |(name, entry): (&String, &Value)| Listed {
                is_off: entry["enabled"] == false
                    || entry["disabled"] == true
                    || switches[name.to_lowercase()]["enabled"] == false
                    || has(&scope["disabledMcpServers"], name)
                    || has(&scope["mcp"]["excluded"], name)
                    || (scope["mcp"]["allowed"].is_array() && !has(&scope["mcp"]["allowed"], name)),
                agent: self.agent,
                name: name.clone(),
                entry: entry.clone(),
                project: project.clone(),
            };
            servers.into_iter().flatten().map(listed).collect::<Vec<_>>()
        };
        let own_project = self.path.parent().filter(|_| self.path.ends_with(".mcp.json")).map(Path::to_owned);
        let projects = whole["projects"].as_object().into_iter().flatten();
        let of_projects = projects.flat_map(|(folder, scope)| in_scope(scope, Some(folder.into())));
        Ok(in_scope(&whole, own_project).into_iter().chain(of_projects).collect())
    }
}

impl Listed {
    pub fn origin(&self) -> String {
        let project = self.project.as_ref().map(|folder| format!(", in {}", folder.display()));
        format!("{}{}", self.agent.title(), project.unwrap_or_default())
    }
}

/// A failure gives the line's number and never its text, which may hold a key.
fn parsed(path: &Path) -> Result<Value> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).or_fix("the file cannot be read")?;
    if file.take(LARGEST_FILE + 1).read_to_end(&mut bytes).or_fix("the file cannot be read")? as u64
        > LARGEST_FILE
    {
        return Err(Failure::fix(format_args!(
            "the file is larger than the limit of {} MiB",
            LARGEST_FILE >> 20
        )));
    }
    let text = of_file(&bytes).ok_or_else(|| Failure::fix("the file is not UTF-8 text"))?;
    let broken =
        |form: &str, line: usize| Failure::fix(format_args!("the file is not valid {form} at line {line}"));
    if Agent::of_file(path) == Agent::Codex {
        return toml_edit::de::from_str(&text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            broken("TOML", before.filter(|byte| *byte == b'\n').count() + 1)
        });
    }
    jsonc_parser::parse_to_serde_value(&text, &Default::default())
        .map_err(|error| broken("JSON", error.line_display()))
}
