//! A CLI on a route with other models.

use matins_testkit::agent_clis::{AgentCli, CLAUDE, CODEX, isolated};
use matins_testkit::home::TestHome;
use matins_testkit::model::{Answer, Asked, StandInModel};
use serde_json::json;

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

fn connect(
    home: &TestHome,
    cli: &AgentCli,
    script: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
) -> StandInModel {
    let model = StandInModel::start(script);
    let arguments = ["model", cli.target, "--model", cli.model, "--api-url", &model.url()];
    home.connect_with_secret(&arguments, "dummy-key");
    model
}

fn remind(tool: &str, text: &str) -> Answer {
    Answer::call(tool, json!({ "when": "2040-01-02 10:00", "text": text }))
}

#[test]
fn a_turn_moves_out_of_a_cli_and_into_one_and_no_call_runs_twice() {
    isolated(|| {
        let home = crate::home();
        // The model that takes over asks for the reminder again, though it is told that it was set.
        let claude = connect(&home, &CLAUDE, |asked| match asked.new_results.len() {
            0 if asked.user.contains("Cake") => Answer::call(&CLAUDE.tool("loops"), json!({})),
            1 if asked.user.contains("Cake") => remind(&CLAUDE.tool("remind"), "Cake"),
            0 => remind(&CLAUDE.tool("remind"), "Tea"),
            _ if asked.user.contains("Cake") => Answer::text("From the CLI."),
            _ => Answer::error(529),
        });
        let api = Puppet::connect(&home, "openai");
        let reminders = || column(&home.json(&["audit", "--type", "remind"]), "result");
        let set = || reminders().iter().filter(|result| *result == "done").count();

        home.ok(&["config", "set", "tiers.medium", "claude, openai"]);
        api.will([Answer::call("loops", json!({})), remind("remind", "Tea"), Answer::text("From the API.")]);
        assert_has(&say(&home, "Remind me of tea"), &["From the API."]);
        assert_has(&api.asked()[0].results[0], &["Tea"]);
        assert_eq!(set(), 1, "{:?}", reminders());

        home.run_with_input(&["reconnect", "claude", "--secret-stdin"], "dummy-key").succeeded();
        home.ok(&["config", "set", "tiers.medium", "openai, claude"]);
        let before = claude.asked().len();
        api.will([remind("remind", "Cake"), Answer::error(500)]);
        assert_has(&say(&home, "And of the other thing"), &["From the CLI."]);
        assert_has(&claude.asked()[before].user, &["\"you_called\":\"remind\"", "\"result_of\":\"remind\""]);
        assert_eq!(set(), 2, "{:?}", reminders());
    });
}

#[test]
fn use_codex_for_code_reviews() {
    isolated(|| {
        let home = crate::home();
        let usual = Puppet::connect(&home, "anthropic");
        // More calls, one at a time, than a chat has steps with an API.
        let codex = connect(&home, &CODEX, |asked| match asked.new_results.len() {
            10 => Answer::text("Looks good."),
            step => Answer::call(&CODEX.tool("search"), json!({ "query": format!("part {step}") })),
        });
        let _daemon = home.start();
        let route = json!([["configure", { "key": "processes.skills.code", "value": "codex" }]]);
        assert_has(
            &usual.turn(&home, "Use Codex for code reviews", route),
            &["processes.skills.code = codex"],
        );

        let load = json!([["skill", { "name": "code" }]]);
        assert_eq!(usual.turn(&home, "Review my last commit", load), "Looks good.");
        assert!(codex.asked()[0].tools.contains(&CODEX.tool("git_diff")));
        assert_eq!((say(&home, "Thanks").as_str(), codex.asked().len()), ("OK.", 11));
        assert_has(&home.ok(&["cost"]), &["chat on codex/gpt-6.1-terra"]);
    });
}

#[test]
fn who_types_gemini_without_a_key_is_told_of_the_cli() {
    isolated(|| {
        let complaint = refusal(&crate::home(), &["connect", "model", "gemini"]);
        assert_has(&complaint, &["`matins connect model gemini-cli`"]);
    });
}

#[test]
fn triage_hears_of_every_urgent_mail_though_the_calls_come_one_by_one() {
    isolated(|| {
        let desk = Desk::with_mail(&[]);
        let model = connect(&desk, &CLAUDE, |asked| match cited(&asked.user).get(asked.results.len()) {
            Some(id) if asked.tools == [CLAUDE.tool("escalate")] => {
                Answer::call(&asked.tools[0], json!({ "ids": [id] }))
            }
            _ => Answer::text("NONE"),
        });
        for matter in ["contract", "invoice", "slides", "keys", "photos"] {
            desk.deliver(&letter(DANA, matter, &format!("Could you send the {matter} today? It is urgent.")));
        }
        desk.ok(&["run", "check"]);
        let check = model.asked().pop().unwrap();
        assert!(check.tools.contains(&CLAUDE.tool("notify")));
        assert_has(&check.user, &["contract", "invoice", "slides", "keys", "photos"]);
    });
}
