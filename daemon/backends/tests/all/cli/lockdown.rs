use std::fs;
use std::time::Duration;

use matins_domain::{Connection, Integration, Remedy};
use matins_testkit::agent_clis::{CLAUDE, CODEX, GEMINI, isolated, packages, wrap};
use matins_testkit::model::{Answer, StandInModel};
use matins_testkit::process::wait_for;
use serde_json::{Value, json};

use super::{MODELS, block_on, connect, home, open, request, runs};

#[test]
fn an_upgrade_that_cannot_be_locked_down_is_refused_with_the_reason() {
    isolated(|| {
        let (model, program) = (StandInModel::start(|_| Answer::text("Hello.")), home().join("claude"));
        let mut connection = block_on(connect(&CLAUDE, &model)).unwrap();
        connection.settings["program"] = json!(program);
        let ask = || block_on(open(&connection).complete(&request(&CLAUDE, &["search"], "Hello")));
        let package = fs::read(packages().join("@anthropic-ai/claude-code/package.json")).unwrap();
        let package: Value = serde_json::from_slice(&package).unwrap();

        for (change, reason) in [
            ("set -- \"$@\" --tools=Bash", "it has a tool of its own, Bash"),
            ("unset CLAUDE_CODE_DISABLE_ATTACHMENTS CLAUDE_CODE_DISABLE_FILE_MENTIONS", "it reads a file"),
            ("MATINS_TOOLS_TOKEN=wrong", "does not offer the model Matins's tools"),
            ("set -- --no-longer-known", "unknown option '--no-longer-known'"),
        ] {
            wrap(&program, "claude", change);
            let failure = ask().unwrap_err();
            assert!(
                failure.cause.starts_with("this version of Claude Code cannot be locked down"),
                "{failure}"
            );
            assert!(failure.cause.contains(reason), "{failure}");
            assert!(failure.fix.unwrap().contains(package["version"].as_str().unwrap()));
            assert_eq!(block_on(MODELS.check(&connection)).unwrap_err().remedy, Remedy::Fix);
        }
        assert!(model.bodies().is_empty());

        // It passes the trial, and then answers without having reached the tools.
        wrap(&program, "claude", "[ $ANTHROPIC_API_KEY = key-of-the-trial ] || MATINS_TOOLS_TOKEN=wrong");
        let failure = ask().unwrap_err();
        assert_eq!(failure.cause, "Claude Code did not load Matins's tools");
        assert!(failure.has_spent_tokens);
        // The one on the PATH takes the place of one that has gone.
        fs::remove_file(&program).unwrap();
        assert_eq!(ask().unwrap().said.text, "Hello.");
    });
}

#[test]
fn the_trial_sees_through_the_other_apis_too() {
    isolated(|| {
        let model = StandInModel::start(|_| Answer::text("Hello."));
        for (cli, program, change, reason) in [
            (&CODEX, "codex", "sed -i '/^model_catalog_json/d' ../config.toml", "it offers the model"),
            (&GEMINI, "gemini", "exec <<END\n$(sed 's/.@/ @/g')\nEND", "it reads a file"),
        ] {
            wrap(&home().join(program), program, change);
            let settings = json!({
                "target": cli.target, "program": home().join(program), "api_url": model.url(),
                "lite": cli.model, "medium": cli.model, "high": cli.model,
            });
            let backend = open(&Connection::new("it", "model", &settings, None).unwrap());
            let failure = block_on(backend.complete(&request(cli, &["search"], "Hello"))).unwrap_err();
            assert!(failure.cause.contains(&format!("cannot be locked down: {reason}")), "{failure}");
        }
        assert!(model.bodies().is_empty());
    });
}

/// The command line of each process that works in a run's folder.
fn running() -> Vec<String> {
    let all = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path());
    let ours =
        all.filter(|process| fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(home())));
    ours.filter_map(|process| fs::read_to_string(process.join("cmdline")).ok()).collect()
}

#[test]
fn a_run_that_is_given_up_leaves_no_process_and_no_file() {
    isolated(|| {
        let model = StandInModel::start(|_| Answer::Hang);
        block_on(async {
            let backend = open(&connect(&CODEX, &model).await.unwrap());
            let request = request(&CODEX, &["search"], "A private matter");
            let once_asked = async {
                while model.asked().is_empty() {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
                running()
            };
            let lines = tokio::select! {
                outcome = backend.complete(&request) => panic!("{outcome:?}"),
                lines = once_asked => lines,
            };
            // Node, and the program that it starts.
            assert!(lines.len() >= 2, "{lines:?}");
            assert!(["private", crate::KEY, "You are"].iter().all(|secret| !lines.concat().contains(secret)));
            wait_for("the end of the processes", || running().is_empty().then_some(()));
            assert_eq!(runs(), 0);
        });
    });
}
