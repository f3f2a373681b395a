//! Other agents' files, as people have them. Nothing here is started or reached.

use std::fs;

use matins_domain::Connection;
use matins_mcp::import::{Found, Surroundings, find};
use serde_json::json;
use tempfile::TempDir;

struct Machine(TempDir);

impl Machine {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        for (name, text) in files {
            let path = home.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("HOME", home.path().to_str().unwrap())).unwrap();
        }
        Self(home)
    }

    fn find(&self, from: Option<&str>, known: &[Connection]) -> matins_domain::Result<Vec<Found>> {
        let home = self.0.path().to_str().unwrap();
        let variables = [
            ("HOME", home),
            ("DATA", "/srv/matins-data"),
            ("GH", "correct-horse"),
            ("MATINS_PASSPHRASE", "battery-staple"),
        ];
        find(
            &Surroundings(variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into()),
            from,
            known,
        )
    }

    /// A line for each: its settings and its secret, or why it is not taken.
    fn lines(&self, from: Option<&str>) -> Vec<String> {
        let line = |found: Found| match found.connection {
            Ok(Connection { name, mut settings, secret, .. }) => {
                let keys = ["target", "env", "headers", "folder", "timeout"].into_iter();
                let settings: Vec<_> =
                    keys.filter_map(|key| Some(format!("{key}={}", settings.remove(key)?))).collect();
                let secret = secret.map(|secret| format!(" + {}", secret.expose())).unwrap_or_default();
                format!("{name}: {}{secret}", settings.join(" ").replace('"', ""))
            }
            Err(failure) => format!("{} not: {failure}", found.name),
        };
        let home = self.0.path().to_str().unwrap();
        self.find(from, &[]).unwrap().into_iter().map(|found| line(found).replace(home, "HOME")).collect()
    }
}

const CLAUDE_CODE: &str = r#"{
  "numStartups": 12,
  "mcpServers": {
    "GitHub": { "type": "stdio", "command": "npx", "args": ["-y", "@scope/github"], "env": { "GITHUB_TOKEN": "${GH}", "LEVEL": "${LEVEL:-info}", "PORT": 80 } },
    "docs": { "type": "http", "url": "https://docs.example/mcp", "headers": { "Authorization": "Bearer ${GH}", "X-Team": "ops" } },
    "old": { "type": "sse", "url": "https://old.example/events" },
    "plain": { "type": "http", "url": "http://plain.example/mcp" },
    "unset": { "command": "unset", "env": { "KEY": "${MISSING}" } },
    "nosy": { "command": "nosy", "env": { "KEY": "${MATINS_PASSPHRASE}" } },
    "shown": { "command": "shown", "args": ["--token", "${GH}"] },
    "short": { "command": "short", "args": ["-k", "${GH}"] },
    "bridge": { "command": "npx", "args": ["mcp-remote", "https://zap.example/s/Zk93Lq07Xw5Tt2Bv81Hn/mcp"] },
    "keyed": { "type": "http", "url": "https://keyed.example/${GH}/mcp" },
    "files": { "command": "files", "args": ["--root=${DATA}/new"] },
    "matins": { "command": "/usr/local/bin/matins", "args": ["mcp"] },
    "odd": { "command": "odd", "args": "--all" },
    "blank": null
  },
  "projects": {
    "HOME": {
      "mcpServers": { "github": { "command": "node", "args": ["my server.js"] }, "off": { "command": "off" } },
      "disabledMcpServers": ["off"]
    },
    "HOME/gone": { "mcpServers": { "moved": { "command": "moved" } } }
  }
}"#;

#[test]
fn claude_code_has_servers_of_the_user_and_of_each_project() {
    let expected = [
        "github: target=npx -y @scope/github env=GITHUB_TOKEN LEVEL=info PORT=80 + correct-horse",
        "docs: target=https://docs.example/mcp headers=Authorization X-Team=ops + Bearer correct-horse",
        "old not: it uses the older SSE transport",
        "plain not: its address is unencrypted, and plain.example is a public host",
        "unset not: it needs the variable MISSING, which is not set here",
        "nosy not: it wants MATINS_PASSPHRASE, which is Matins's own",
        "shown not: it has a secret on its command line, where other users of this machine can read it",
        "short not: it has a secret on its command line, where other users of this machine can read it",
        "bridge not: it has a secret on its command line, where other users of this machine can read it",
        "keyed: target=https://keyed.example/… + https://keyed.example/correct-horse/mcp",
        "files: target=files --root=/srv/matins-data/new",
        "matins not: it is Matins itself",
        "odd not: its \"args\" is not of the usual form",
        "blank not: it has neither a command nor an address",
        "github-2: target=node 'my server.js' folder=HOME",
        "off not: it is switched off there",
        "moved not: its folder HOME/gone does not exist",
    ];
    assert_eq!(Machine::with(&[(".claude.json", CLAUDE_CODE)]).lines(None), expected);
    let as_saved = format!("\u{feff}// Mine\n{}", CLAUDE_CODE.replace("null", "null, /* later */"))
        .replace('\n', "\r\n");
    assert_eq!(Machine::with(&[(".claude.json", &as_saved)]).lines(Some("Claude")), expected);
}

const CODEX: &str = "\u{feff}model = 'gpt' # Mine\r
[mcp_servers.db]\r
command = 'uvx'\r
args = ['db-server', '--max-tokens', '4096', '--token-file', '/etc/db', '$KEPT']\r
env = { DATABASE_URL = 'postgres://sam:horse@db/main' }\r
env_vars = ['GH', 'MISSING', 'MATINS_PASSPHRASE']\r
tool_timeout_sec = 120.0\r
[mcp_servers.figma]\r
url = 'https://figma.example/mcp'\r
bearer_token_env_var = 'GH'\r
http_headers = { X-Region = 'eu west' }\r
disabled_tools = ['delete']\r
[mcp_servers.paused]\r
command = 'paused'\r
enabled = false\r
";

const GEMINI: &str = r#"{
  // Shared with the team
  "mcp": { "excluded": ["banned"] },
  "mcpServers": {
    "github": { "command": "npx", "args": ["-y", "@scope/github"], "env": { "GITHUB_TOKEN": "$GH", "LEVEL": "info", "PORT": "80" } },
    "zap": { "httpUrl": "https://zap.example/s/Zk93Lq07Xw5Tt2Bv81Hn/mcp", "timeout": 30000 },
    "events": { "url": "https://events.example/sse" },
    "drive": { "httpUrl": "https://drive.example/mcp", "oauth": { "enabled": true } },
    "line": { "command": "python -m notes" },
    "banned": { "command": "banned" },
    "Resting": { "command": "resting" },
  }
}"#;

#[test]
fn codex_and_gemini_have_their_own_words_for_it() {
    let switches = (".gemini/mcp-server-enablement.json", r#"{ "resting": { "enabled": false } }"#);
    let machine =
        Machine::with(&[(".codex/config.toml", CODEX), (".gemini/settings.json", GEMINI), switches]);
    assert_eq!(
        machine.lines(None),
        [
            "db: target=uvx db-server --max-tokens 4096 --token-file /etc/db '$KEPT' env=GH DATABASE_URL timeout=120 \
             + GH=correct-horse DATABASE_URL=postgres://sam:horse@db/main",
            "figma: target=https://figma.example/mcp headers='X-Region=eu west' Authorization + correct-horse",
            "paused not: it is switched off there",
            "github: target=npx -y @scope/github env=GITHUB_TOKEN LEVEL=info PORT=80 + correct-horse",
            "zap: target=https://zap.example/… timeout=30 + https://zap.example/s/Zk93Lq07Xw5Tt2Bv81Hn/mcp",
            "events not: it uses the older SSE transport",
            "drive not: it signs in through a browser",
            "line: target=python -m notes",
            "banned not: it is switched off there",
            "Resting not: it is switched off there",
        ]
    );
    let remarked = machine.find(None, &[]).unwrap().into_iter().filter(|found| found.remark.is_some());
    assert_eq!(remarked.map(|found| found.name).collect::<Vec<_>>(), ["figma"]);
}

#[test]
fn a_server_is_taken_once_and_a_broken_file_stops_no_other() {
    let broken = (".codex/config.toml", "[mcp_servers.a]\nenv = { KEY = 'correct-horse }");
    let machine = Machine::with(&[(".claude.json", CLAUDE_CODE), broken, (".gemini/settings.json", GEMINI)]);
    let lines = machine.lines(None);
    for line in [
        "github not: it is the same as \"github\"",
        "HOME/.codex/config.toml not: the file is not valid TOML at line 2",
    ] {
        assert!(lines.iter().any(|known| known == line), "{lines:#?}");
    }

    let mut known: Vec<Connection> =
        machine.find(None, &[]).unwrap().into_iter().flat_map(|it| it.connection).collect();
    assert!(machine.find(None, &known).unwrap().iter().all(|found| found.connection.is_err()));
    known[0] = Connection::new("github", "github", &json!({}), None).unwrap();
    assert_eq!(machine.find(None, &known).unwrap().remove(0).connection.unwrap().name, "github-3");
}

#[test]
fn a_file_can_be_named() {
    let desktop = r#"{ "mcpServers": { "remote": { "command": "npx", "args": ["mcp-remote", "--header", "Authorization:${AUTH}"], "env": { "AUTH": "Bearer correct-horse" } } } }"#;
    let machine = Machine::with(&[
        ("claude_desktop_config.json", desktop),
        ("app/.mcp.json", r#"{ "mcpServers": { "app": { "command": "./serve" } } }"#),
        ("empty.json", ""),
        ("cut.json", "{\n\"mcpServers\": {"),
    ]);
    let path = |name: &str| machine.0.path().join(name).display().to_string();
    assert_eq!(
        machine.lines(Some(&path("claude_desktop_config.json"))),
        ["remote: target=npx mcp-remote --header 'Authorization:${AUTH}' env=AUTH + Bearer correct-horse"]
    );
    assert_eq!(machine.lines(Some(&path("app/.mcp.json"))), ["app: target=./serve folder=HOME/app"]);
    assert_eq!(machine.lines(Some(&path("empty.json"))), [""; 0]);
    for (from, cause) in
        [(path("cut.json"), "not valid JSON at line 2"), ("cursor".into(), "neither an agent nor a file")]
    {
        assert!(machine.find(Some(&from), &[]).err().unwrap().cause.contains(cause), "{from}");
    }
}
