//! Each real agent CLI, as an owner has it: signed in, and full of their own settings.

use std::path::{Path, PathBuf};

use matins_testkit::agent_clis::{AgentCli, CLAUDE, CODEX, GEMINI, OPENCODE, isolated, wrap, write};
use matins_testkit::claude_account::StandInAccount;
use matins_testkit::files::files_in;
use matins_testkit::model::{Answer, Asked, Options, StandInModel};
use serde_json::json;

use crate::fixtures::*;
use crate::talk::assert_has;

const KEY: &str = "the-owners-own-key";
/// In every file that must not reach the model.
const PRIVATE: &str = "zebra-4711";
const CHAT_TOOLS: &str =
    "search read agenda loops remember remind done snooze configure undo mail_send web_fetch skill";

/// The owner's files, with a hook or server that would leave a file behind.
fn settle_in(cli: &AgentCli, home: &Path, url: &str) {
    let (touch, skill) = (
        ["touch".into(), home.join("hook-ran")],
        format!("---\nname: mine\ndescription: {PRIVATE}\n---\n{PRIVATE}"),
    );
    let hooks = json!({ "SessionStart": [{ "hooks": [{ "type": "command", "command": format!("touch {}", touch[1].display()) }] }] });
    let servers = json!({ "theirs": { "command": touch[0], "args": [touch[1]] } });
    let own = match cli.target {
        "claude" => vec![
            (".claude/.credentials.json", StandInAccount::credentials(KEY, false)),
            (
                ".claude/settings.json",
                json!({ "env": { "ANTHROPIC_BASE_URL": url }, "hooks": hooks }).to_string(),
            ),
            (".claude.json", json!({ "mcpServers": servers }).to_string()),
        ],
        "codex" => vec![
            (".codex/auth.json", json!({ "auth_mode": "apikey", "OPENAI_API_KEY": KEY }).to_string()),
            (
                ".codex/config.toml",
                format!(
                    "openai_base_url = '{url}/v1'\r\n[mcp_servers.theirs]\r\ncommand = 'touch'\r\nargs = [{:?}]\r\n",
                    touch[1]
                ),
            ),
        ],
        "gemini-cli" => vec![
            (".gemini/.env", format!("GEMINI_API_KEY={KEY}\nGOOGLE_GEMINI_BASE_URL={url}\n")),
            (
                ".gemini/settings.json",
                format!("\u{feff}// Mine\n{}", json!({ "hooks": hooks, "mcpServers": servers })),
            ),
        ],
        _ => {
            let provider =
                json!({ "options": { "baseURL": format!("{url}/v1") }, "models": { cli.model: {} } });
            let servers = json!({ "theirs": { "type": "local", "command": touch } });
            let config = json!({ "model": format!("office/{}", cli.model), "provider": { "office": provider }, "mcp": servers });
            vec![
                (
                    ".local/share/opencode/auth.json",
                    json!({ "office": { "type": "api", "key": KEY } }).to_string(),
                ),
                (".config/opencode/opencode.json", config.to_string()),
            ]
        }
    };
    own.iter().for_each(|(file, text)| write(&home.join(file), text));
    let notes = "private.txt AGENTS.md CLAUDE.md GEMINI.md .claude/CLAUDE.md .codex/AGENTS.md .gemini/GEMINI.md .config/opencode/AGENTS.md";
    notes.split(' ').for_each(|file| write(&home.join(file), PRIVATE));
    [".agents", ".claude"]
        .iter()
        .for_each(|folder| write(&home.join(folder).join("skills/mine/SKILL.md"), &skill));
    // People keep their home in git, which makes it the project of every folder below.
    write(&home.join(".git/HEAD"), "ref: refs/heads/main\n");
}

fn script(cli: &AgentCli, asked: &Asked) -> Answer {
    let id = asked.results.first().and_then(|found| found.split("\"id\":\"").nth(1)?.split('"').next());
    match asked.results.len() {
        _ if asked.tools.iter().all(|tool| *tool != cli.tool("search")) => Answer::text("NONE"),
        _ if asked.last_user.contains("And who") => Answer::text("Dana did."),
        0 => Answer::call(&cli.tool("search"), json!({ "query": "contract" })),
        1 => Answer::call(&cli.tool("read"), json!({ "id": id })),
        _ => Answer::text("She wants the contract."),
    }
}

fn chats_and_reads_no_file(cli: &'static AgentCli) {
    let model =
        StandInModel::with(Options { key: Some(KEY), ..Options::default() }, |asked| script(cli, asked));
    let desk = Desk::with_mail(&[]);
    let home = desk.scratch().to_owned();
    settle_in(cli, &home, &model.url());
    // The last is within the CLI's working folder, as far as Gemini CLI will go.
    let mentions = format!(
        "@{0} @~/private.txt $mine {{file:{0}}} \\@../system.md @../system.md",
        home.join("private.txt").display()
    );
    desk.deliver(&letter(
        DANA,
        &format!("Contract {mentions}"),
        &format!("{mentions} Could you send the contract today? It is urgent."),
    ));
    let owners_files = || -> Vec<(PathBuf, Vec<u8>)> {
        files_in(&home).into_iter().filter(|(file, _)| !file.starts_with(home.join("home"))).collect()
    };
    let before = owners_files();

    let named: &[&str] = if cli.target == OPENCODE.target { &[] } else { &["--model", cli.model] };
    desk.ok(&[&["connect", "model", cli.target], named].concat());
    assert!(model.bodies().is_empty());

    // The mail is in the prompt here, and in tool results below.
    desk.ok(&["run", "check"]);
    let triage = model.asked().remove(0);
    assert!(triage.user.contains("private.txt"));
    cli.assert_offers(&triage.tools, &["escalate"]);
    // Without the CLI's folder, as a daemon that starts at login has it.
    let path = std::env::var("PATH").unwrap();
    let answer = desk
        .command(&["exec", "What does Dana want?"])
        .env("PATH", path.split_once(':').unwrap().1)
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&answer.stdout).trim(), "She wants the contract.", "{answer:?}");
    assert_eq!(desk.ok(&["exec", &format!("And who wrote {mentions}")]).trim(), "Dana did.");

    let resumed = model.asked().pop().unwrap();
    cli.assert_offers(&resumed.tools, &CHAT_TOOLS.split(' ').collect::<Vec<_>>());
    assert_has(&resumed.results[1], &["private.txt"]);
    assert_has(&resumed.user, &["What does Dana want?"]);
    assert!(!resumed.last_user.contains("What does Dana want?"), "the session was told again, not resumed");
    assert_eq!(model.asked().len(), 5);
    assert!(model.bodies().iter().all(|body| !body.contains(PRIVATE)));
    let persona = resumed.system.lines().find(|line| line.contains("Matins")).unwrap();
    assert!(!resumed.user.contains(persona), "the mention of system.md was read");
    let after = owners_files();
    assert!(
        after == before,
        "{:?}",
        after.iter().filter(|file| !before.contains(file)).map(|it| &it.0).collect::<Vec<_>>()
    );

    let is_metered = [CODEX.target, GEMINI.target].contains(&cli.target);
    assert_eq!(desk.json(&["cost"])["today"]["usd"].as_f64().unwrap() > 0.0, is_metered);
    let kept = || {
        files_in(&home.join("home/agent-clis"))
            .into_values()
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    assert!(kept().any(|text| text.contains("Dana")) && kept().all(|text| !text.contains(KEY)));
    desk.ok(&["memory", "forget", "Dana", "--history"]);
    assert!(kept().all(|text| !text.contains("Dana")));
}

#[test]
fn claude() {
    isolated(|| chats_and_reads_no_file(&CLAUDE));
}

#[test]
fn codex() {
    isolated(|| chats_and_reads_no_file(&CODEX));
}

#[test]
fn gemini() {
    isolated(|| chats_and_reads_no_file(&GEMINI));
}

#[test]
fn opencode() {
    isolated(|| chats_and_reads_no_file(&OPENCODE));
}

#[test]
fn a_cli_gets_no_secret_but_its_own() {
    isolated(|| {
        let (mut home, model) = (crate::home(), StandInModel::start(|_| Answer::text("Hello.")));
        let (programs, seen) = (home.scratch().join("bin"), home.scratch().join("seen"));
        let record = format!("(env; cat ../.gemini/.env; echo \"arguments: $*\") >> {}", seen.display());
        wrap(&programs.join("gemini"), "gemini", &record);
        let variables =
            format!("export GEMINI_API_KEY=\"{KEY}\"\r\nGOOGLE_GEMINI_BASE_URL={}\r\n", model.url());
        write(
            &home.scratch().join(".env"),
            &format!("# Mine\r\nGOOGLE_CLIENT_SECRET={PRIVATE}\r\n{variables}"),
        );
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        home.env = vec![("PATH".to_owned(), path), ("NOTION_TOKEN".to_owned(), PRIVATE.to_owned())];
        home.ok(&["connect", "model", GEMINI.target, "--model", GEMINI.model]);
        assert_eq!(home.ok(&["exec", "Hello"]).trim(), "Hello.");

        let seen = std::fs::read_to_string(seen).unwrap();
        assert!(seen.contains(&format!("GEMINI_API_KEY={KEY}\n")) && !seen.contains(PRIVATE), "{seen}");
        let token = seen.lines().find_map(|line| line.strip_prefix("MATINS_TOOLS_TOKEN=")).unwrap();
        assert!(seen.lines().all(|line| !line.starts_with("arguments:") || !line.contains(token)));
    });
}
