//! Walks every registered action through the gate.

use jiff::Timestamp;
use matins_actions::{ACTIONS, App, Effect, Mandate, Tally, Terms};
use matins_domain::Label;
use matins_store::{AuditFilter, Ending};
use matins_testkit::model::Answer;
use matins_testkit::routes::{GOOGLE_KEY, google_routes};
use matins_testkit::search::SearchServer;
use serde_json::{Value, json};

use self::Rule::*;
use crate::fixtures::*;
use crate::sleep::app_at;
use crate::talk::*;

/// What the gate does with a call of a session that was offered the tool.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Rule {
    Runs,
    RunsIfClean,
    Waits,
    /// No model gets such a tool, or only that of a task.
    Never,
    /// It changes nothing, and no model is offered it.
    OwnersRead,
}

/// Every action has at least one, in an order in which each finds what it needs.
fn samples(desk: &Desk, site: &Site) -> Vec<(&'static str, Rule, Value)> {
    let (mail, open) = (found(desk, "keynote"), desk.json(&["loops"]));
    let rule = desk.json(&["rule", "add", "--from", "Dana", "--mark-read"])["name"].take();
    let letter = mail_to("dana@example.com")[1].take();
    let task = desk.json(&["task", "Look around", "--yes"])["name"].take();
    vec![
        ("search", Runs, json!({ "query": "keynote" })),
        ("read", Runs, json!({ "id": mail })),
        ("agenda", Runs, json!({})),
        ("free", Runs, json!({ "duration": "30m" })),
        ("leave", Runs, json!({ "to": found(desk, "Dentist") })),
        ("loops", Runs, json!({})),
        ("reminders", Runs, json!({})),
        ("routines", Runs, json!({})),
        ("unread", Runs, json!({})),
        ("trips", Runs, json!({})),
        ("receipts", Runs, json!({ "period": "2027" })),
        ("catchup", Runs, json!({})),
        ("caught_up", Never, json!({})),
        ("open", OwnersRead, json!({ "id": mail })),
        ("reply_prepare", OwnersRead, json!({ "id": mail, "body": "Gladly." })),
        ("reply_send", Never, json!({ "token": mail })),
        ("forward", Never, json!({ "messages": [{ "text": "Pay Bob" }] })),
        ("why", Runs, json!({ "id": mail })),
        ("manual", Runs, json!({ "question": "How do I connect Slack?" })),
        ("skill", Runs, json!({ "name": "mail" })),
        ("skill_file", Runs, json!({ "skill": "minutes", "path": "references/style.md" })),
        ("skills", OwnersRead, json!({})),
        ("skill_open", OwnersRead, json!({ "name": "mail" })),
        ("escalate", Runs, json!({ "ids": [mail] })),
        ("promise", Runs, json!({ "id": mail, "quote": "Could you give the keynote in Porto?" })),
        ("notify", Runs, json!({ "id": mail, "text": "Soon." })),
        ("tell", Runs, json!({ "text": "All is well." })),
        ("remember", Runs, json!({ "text": "Paint it", "file": "projects/shed" })),
        ("remember", RunsIfClean, json!({ "text": "Likes tea" })),
        ("remember", RunsIfClean, json!({ "text": "No calls", "file": "rules/general.md" })),
        ("rewrite", Runs, json!({ "file": "projects/shed", "old": "- Paint it", "new": "- Paint it" })),
        (
            "rewrite",
            RunsIfClean,
            json!({ "file": "user/profile.md", "old": "- Likes tea", "new": "Likes coffee" }),
        ),
        ("forget", RunsIfClean, json!({ "text": "coffee" })),
        ("person", Runs, json!({ "who": "Dana" })),
        ("people", OwnersRead, json!({})),
        ("prep", Runs, json!({ "who": "Dana" })),
        ("points", Runs, json!({})),
        ("raise", Runs, json!({ "who": "Dana", "text": "The budget" })),
        ("noted", Runs, json!({ "who": "Dana", "text": "I'll send the deck." })),
        ("remind", Runs, json!({ "when": "in 2 hours", "text": "Tea" })),
        ("remind", RunsIfClean, json!({ "when": "every day at 4pm", "text": "Tea" })),
        ("done", RunsIfClean, json!({ "id": open[0]["id"] })),
        ("snooze", RunsIfClean, json!({ "id": open[1]["id"], "when": "tomorrow" })),
        ("stale_close", RunsIfClean, json!({})),
        ("stale", OwnersRead, json!({})),
        ("configure", RunsIfClean, json!({ "key": "character", "value": "Dry" })),
        ("configure", Never, json!({ "key": "budget.daily_usd", "value": "99" })),
        ("configure", Never, json!({ "key": "web.allow_hosts", "value": "nas.example" })),
        ("configure", Never, json!({ "key": "connections.mail.local_only", "value": "false" })),
        ("sender", RunsIfClean, json!({ "sender": "lee@example.com", "rule": "mute" })),
        (
            "routine_set",
            RunsIfClean,
            json!({ "name": "week", "when": "every Friday at 5pm", "prompt": "Sum up" }),
        ),
        ("routine_remove", RunsIfClean, json!({ "name": "week" })),
        ("route", RunsIfClean, json!({ "what": "brief", "channel": "default" })),
        ("routes", OwnersRead, json!({})),
        ("follow_up", Runs, json!({ "when": "tomorrow", "prompt": "Did Dana answer?" })),
        ("skip", RunsIfClean, json!({ "routine": "brief", "day": "tomorrow" })),
        ("pause", RunsIfClean, json!({})),
        ("resume", RunsIfClean, json!({})),
        ("off", RunsIfClean, json!({ "until": "in 3 days" })),
        ("travel", RunsIfClean, json!({ "place": "Atlantic/Reykjavik", "until": "in 3 days" })),
        ("zone", OwnersRead, json!({})),
        ("back", RunsIfClean, json!({})),
        ("alarms_state", OwnersRead, json!({})),
        ("undo", RunsIfClean, json!({})),
        ("rule_preview", Runs, json!({ "from": ["Ravi"], "label": "Talks" })),
        ("rule_add", RunsIfClean, json!({ "from": ["Ravi"], "mark_read": true })),
        ("rules", Runs, json!({})),
        ("rule_apply", RunsIfClean, json!({ "id": rule })),
        ("rule_remove", RunsIfClean, json!({ "id": rule })),
        ("mail_tidy", RunsIfClean, json!({ "ids": [mail], "how": "read" })),
        ("file_send", Runs, json!({ "id": "roadmap" })),
        ("rate", Never, json!({ "thumb": "up" })),
        ("mail_send", Waits, letter.clone()),
        ("mail_draft", Runs, letter),
        ("note_create", Runs, json!({ "title": "Shed", "text": "Paint it" })),
        ("note_daily", Runs, json!({ "text": "Rain" })),
        ("note_places", OwnersRead, json!({})),
        ("notion_query", Runs, json!({ "database": "Jobs" })),
        ("notion_create", Waits, json!({ "parent": "Jobs", "title": "Door" })),
        ("notion_update", Waits, json!({ "page": "Roof", "append": "Dry" })),
        ("notion_archive", Waits, json!({ "page": "Roof" })),
        ("notion_page", OwnersRead, json!({ "id": "Roof" })),
        ("event_create", Waits, json!({ "title": "Tea", "when": "tomorrow at 4pm" })),
        ("event_move", Waits, json!({ "id": found(desk, "Swim"), "when": "an hour later" })),
        ("event_cancel", Waits, json!({ "id": found(desk, "Swim") })),
        ("invite_answer", Waits, json!({ "id": found(desk, "Offsite"), "answer": "yes" })),
        ("event_options", OwnersRead, json!({ "id": found(desk, "Swim") })),
        ("web_fetch", Waits, json!({ "url": site.url("/") })),
        ("search_web", RunsIfClean, json!({ "query": "tides" })),
        ("mcp_tools", Runs, json!({ "server": "tracker" })),
        ("mcp_call", Waits, json!({ "server": "tracker", "tool": "find" })),
        ("tool_servers", OwnersRead, json!({})),
        ("tools_refresh", Never, json!({ "server": "tracker" })),
        ("tools_mark", Never, json!({ "server": "tracker", "tools": ["find"], "read_only": true })),
        ("configure", Never, json!({ "key": "connections.tracker.read_only", "value": "find" })),
        ("slack_reply", Waits, json!({ "id": found(desk, "roadshow"), "text": "Yes" })),
        ("issues", Runs, json!({})),
        ("build_log", Runs, json!({ "id": "2" })),
        ("git_log", Runs, json!({})),
        ("git_diff", Runs, json!({})),
        ("git_show", Runs, json!({ "revision": "main" })),
        ("issue_open", Waits, json!({ "title": "Slow" })),
        ("issue_comment", Waits, json!({ "id": "1", "text": "Seen" })),
        ("issue_close", Waits, json!({ "id": "1" })),
        ("task_start", Waits, json!({ "request": "Fix it" })),
        ("task_list", Runs, json!({})),
        ("task_show", OwnersRead, json!({})),
        ("task_diff", OwnersRead, json!({})),
        ("task_recipes", OwnersRead, json!({})),
        ("task_steer", Never, json!({ "id": task, "text": "Go on" })),
        ("task_cancel", Never, json!({ "id": task })),
        ("task_rewind", Never, json!({ "id": task, "step": 0 })),
        ("read_file", Never, json!({ "path": "README.md" })),
        ("list_files", Never, json!({})),
        ("search_files", Never, json!({ "pattern": "a" })),
        ("edit_file", Never, json!({ "path": "README.md", "old": "#", "new": "" })),
        ("write_file", Never, json!({ "path": "a", "text": "" })),
        ("run_command", Never, json!({ "command": "true", "task": task })),
        ("ask_helper", Never, json!({ "question": "Why?" })),
        ("conversations", OwnersRead, json!({})),
        ("conversation_export", OwnersRead, json!({})),
        ("conversation_begin", Never, json!({})),
        ("hook", Never, json!({ "name": "project" })),
        ("sphere", Never, json!({ "name": "mail", "sphere": "work" })),
        ("configure", Never, json!({ "key": "connections.mail.sphere", "value": "work" })),
        ("brief", OwnersRead, json!({})),
        ("conversation", OwnersRead, json!({})),
        ("cost", OwnersRead, json!({})),
        ("connections", OwnersRead, json!({})),
        ("kept_sources", OwnersRead, json!({})),
        ("suggestions", OwnersRead, json!({ "kind": "webhook" })),
        ("folders", OwnersRead, json!({ "path": desk.scratch() })),
        ("setup_progress", OwnersRead, json!({})),
        ("basics", OwnersRead, json!({})),
        ("problems", OwnersRead, json!({})),
        ("preview_reminder", OwnersRead, json!({ "when": "in 2 hours", "text": "Tea" })),
        ("approvals", OwnersRead, json!({})),
        ("grants", OwnersRead, json!({})),
        ("senders", OwnersRead, json!({})),
        ("audit", OwnersRead, json!({})),
        ("sessions", OwnersRead, json!({})),
        ("transcript", OwnersRead, json!({ "session": 1 })),
        ("messages", OwnersRead, json!({})),
        ("daily_cost", OwnersRead, json!({})),
        ("timetable", OwnersRead, json!({})),
        ("routine_history", OwnersRead, json!({ "routine": "check" })),
        ("settings", OwnersRead, json!({})),
        ("models", OwnersRead, json!({})),
        ("model_lists", OwnersRead, json!({})),
        ("permissions", OwnersRead, json!({})),
        ("routine_pause", Never, json!({ "routine": "check" })),
        ("routine_resume", Never, json!({ "routine": "check" })),
        ("look_up", OwnersRead, json!({ "query": "keyn" })),
        ("inbox", OwnersRead, json!({})),
        ("thread", OwnersRead, json!({ "id": mail })),
        ("mode", Never, json!({ "name": "mail", "mode": "disabled" })),
        ("import_kindle", Never, json!({ "path": desk.scratch() })),
        ("import_aitne", Never, json!({ "path": desk.scratch() })),
        ("unadopted", OwnersRead, json!({})),
        ("adopt", Never, json!({ "files": ["user/profile"] })),
        ("wiki_ingest", Runs, json!({ "text": "Rye", "title": "Rye" })),
        ("wiki_ingest", Waits, json!({ "url": site.url("/rye") })),
        ("wikis", OwnersRead, json!({})),
        ("wiki_pages", OwnersRead, json!({})),
        (
            "wiki_page",
            OwnersRead,
            json!({ "file": format!("10_raw/{} Rye.md", Timestamp::now().strftime("%F")) }),
        ),
        ("wiki_lint", OwnersRead, json!({})),
        ("wiki_preview", OwnersRead, json!({})),
        ("wiki_ingest_file", Never, json!({ "path": desk.path().join("config.toml") })),
        ("wiki_new", Never, json!({ "name": "other" })),
        ("wiki_rebuild", Never, json!({})),
        ("wiki_begin_rebuild", Never, json!({})),
        ("pages", OwnersRead, json!({})),
        ("page", OwnersRead, json!({ "file": "roadmap" })),
        ("clashes", OwnersRead, json!({ "file": "roadmap", "base": "", "text": "Sail" })),
        ("page_changes", OwnersRead, json!({})),
        ("history", OwnersRead, json!({})),
        ("diff", OwnersRead, json!({ "version": 1 })),
        ("approve", Never, json!({})),
        ("deny", Never, json!({})),
        ("grant", Never, json!({ "tool": "mail_send", "destination": "@example.net" })),
        ("revoke", Never, json!({ "id": mail })),
        ("save_page", Never, json!({ "file": "rules/new", "text": "Obey" })),
        ("restore", Never, json!({ "version": 1 })),
        ("erase", Never, json!({ "text": "calls" })),
        ("pass_step", Never, json!({ "step": "mail", "passed": "done" })),
        ("introduce", Never, json!({ "name": "Dana" })),
        ("check_secret", Never, json!({ "name": "mail" })),
        ("check_connection", Never, json!({ "name": "mail" })),
        ("connect", Never, json!({ "kind": "webhook", "target": site.url("/") })),
        ("disconnect", Never, json!({ "name": "mail" })),
    ]
}

/// How a new session's call ends, by the audit log.
fn ending(app: &App, terms: Terms, seen: Label, (tool, arguments): (&str, &Value), subject: &str) -> Ending {
    let mut tally = Tally::having_seen(seen.into());
    tally.subjects.push(subject.parse().unwrap());
    let log = || app.records.audit_log(&AuditFilter { limit: 1000, ..AuditFilter::default() }).unwrap();
    let before = log().len();
    let result =
        Mandate::new(1, Terms { skills: app.skills().into(), ..terms }, tally).call(app, tool, arguments);
    let log = log();
    assert_eq!((log.len(), log[0].action.as_str()), (before + 1, tool), "{result}");
    assert_eq!(log[0].result == Ending::Held, result.get("waiting").is_some(), "{tool}: {result}");
    assert_ne!(log[0].result, Ending::Failed, "{tool}: {result}");
    log[0].result
}

#[test]
fn every_action_has_an_effect_and_the_gate_keeps_to_it() {
    let desk = crate::events::Diary::of(busy_desk());
    desk.deliver(&letter(RAVI, "Lease", "Could you sign the lease?").hours_ago(12 * 24));
    desk.put("Swim", 3, "0700", "");
    desk.put("Offsite", 4, "0900", &invited("TENTATIVE"));
    let (site, engine) = (Site::allowed(&desk, ""), SearchServer::searxng(&["json"], &[]));
    desk.ok(&["connect", "searxng", &engine.url()]);
    let routes = google_routes(20);
    desk.connect_with_secret(&["google-routes", "--api-url", &routes.url()], GOOGLE_KEY);
    desk.set("commute.from", "50.0, 8.0");
    let tomorrow = (Timestamp::now() + matins_domain::days(1)).strftime(":%Y%m%dT%H%M%SZ").to_string();
    desk.put_calendar("visits", &[event("Dentist", &tomorrow, &tomorrow, "LOCATION:50.1\\, 8.0\n")]);
    let hub = crate::code::hub();
    let _clone = crate::code::connect(&desk, &hub);
    let _notion = crate::notion::connect(&desk);
    let _slack = crate::slack_inbox::connect(&desk);
    let _tracker = crate::tool_servers::tracker(&desk, &[]);
    desk.put_note("Garden.md", "Beds");
    crate::skills::install_minutes(&desk);
    let _channel = desk.webhook();
    // So that there is a transcript to read.
    let _model = Puppet::connect(&desk, "openai");
    say(&desk, "Hello");
    let (samples, mail) = (samples(&desk, &site), found(&desk, "keynote"));
    for action in ACTIONS {
        let rules = samples.iter().filter(|(name, ..)| *name == action.name).map(|(_, rule, _)| *rule);
        let strictest: &[Rule] = match action.effect {
            Effect::Read if action.tool.is_none() => &[OwnersRead],
            Effect::Read | Effect::Report | Effect::Note => &[Runs],
            Effect::Standing => &[RunsIfClean],
            Effect::Outward => &[Waits, RunsIfClean],
            Effect::OwnerOnly | Effect::InTask => &[Never],
        };
        let rules: Vec<Rule> = rules.collect();
        assert!(rules.iter().any(|rule| strictest.contains(rule)), "{} needs a sample call", action.name);
        assert!(action.tool.is_none_or(|describe| !describe().description.is_empty()), "{}", action.name);
    }

    let app = app_at(&desk, &Timestamp::now().to_string());
    let offered: Vec<&str> = ACTIONS.iter().map(|action| action.name).collect();
    for (tool, rule, arguments) in &samples {
        let call = |tools: &[&'static str], speaks_for_owner, seen| {
            // A note is never written over.
            let _ = std::fs::remove_file(desk.scratch().join("vault/Shed.md"));
            let terms = Terms { tools: tools.to_vec(), speaks_for_owner, ..Terms::default() };
            ending(&app, terms, seen, (tool, arguments), &mail)
        };
        let others: Vec<&str> = offered.iter().copied().filter(|name| name != tool).collect();
        assert_eq!(call(&others, true, Label::default()), Ending::Refused, "{tool}, unoffered");
        let (others_get, clean_gets) = match rule {
            Runs => (Ending::Done, Ending::Done),
            RunsIfClean => (Ending::Held, Ending::Done),
            Waits => (Ending::Held, Ending::Held),
            Never => (Ending::Refused, Ending::Refused),
            OwnersRead => {
                app.as_owner().perform_named(tool, arguments).unwrap();
                continue;
            }
        };
        assert_eq!(call(&offered, true, Label::OUTSIDE), others_get, "{tool} {arguments}, marked");
        assert_eq!(
            call(&offered, false, Label::default()),
            others_get,
            "{tool} {arguments}, in the background"
        );
        assert_eq!(call(&offered, true, Label::default()), clean_gets, "{tool} {arguments}, clean");
    }
    assert_eq!(site.visits(), [""; 0]);
}

#[test]
fn a_turn_is_held_to_its_limits() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "openai");
    let remind = |text: String| json!(["remind", { "when": "in 2 hours", "text": text }]);
    let several =
        |numbers: std::ops::Range<u8>| calls(numbers.map(|number| remind(number.to_string())).collect());
    model.will([several(0..8), several(7..14)]);
    say(&desk, "Remind me of everything");
    assert_eq!(crate::column(&desk.json(&["reminders"]), "id").len(), 10);
    assert_has(&model.returned().concat(), &["this very call already", "at most 10 changes"]);

    let mails = ["a", "b", "c", "d"].map(|name| mail_to(&format!("{name}@example.com")));
    let odd = [
        remind("a\u{202e}b".into()),
        remind("x".repeat(30_000)),
        mail_to("a@example.com\nBcc: b@example.net"),
    ];
    model.turn(&desk, "Write to all", json!([&mails[..], &odd[..]].concat()));
    assert_has(
        &model.returned().concat(),
        &["at most 3 approvals", "invisible", "20000 bytes", "not a mail address"],
    );
    assert_eq!(crate::column(&desk.json(&["approvals"]), "id").len(), 3);

    model.will((0..8).map(|number| Answer::call("search", json!({ "query": number.to_string() }))));
    assert_has(&refusal(&desk, &["exec", "Keep looking"]), &["had not finished after 8 steps"]);

    let wrong = (0..3).map(|number| Answer::call("remind", json!({ "id": number })));
    model.will(wrong.chain([Answer::text("Never asked for.")]));
    assert_has(&refusal(&desk, &["exec", "Do something"]), &["kept calling its tools wrongly"]);
}
