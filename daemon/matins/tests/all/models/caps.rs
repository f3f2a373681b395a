use jiff::Timestamp;
use matins_domain::{Price, Usage};
use matins_store::{Access, Call, Records};
use matins_testkit::process::wait_for;

use super::last_session;
use crate::fixtures::*;
use crate::talk::*;

fn spend(desk: &Desk, process: &str, usd: f64, at: Timestamp) {
    let price = Some(Price { input: usd, ..Price::default() });
    let call = Call { at, occasion: None, session: None, process, model: "earlier", price };
    let records = Records::open(&desk.path(), Access::Write).unwrap();
    records.reserve(&call, Usage { input: 1_000_000, ..Usage::default() }, &[]).unwrap().unwrap();
}

/// How many requests a routine makes when there is news.
fn requests(desk: &Desk, model: &Puppet, routine: &str) -> usize {
    let before = model.bodies().len();
    desk.deliver(&letter(
        DANA,
        &format!("Invoice {}", Timestamp::now()),
        "Could you pay it today? It is urgent.",
    ));
    desk.ok(&["run", routine]);
    model.bodies().len() - before
}

#[test]
fn each_cap_warns_once_at_80_percent_and_sheds_the_check_before_the_brief() {
    for (key, period) in [("budget.daily_usd", "today's"), ("budget.monthly_usd", "this month's")] {
        let desk = busy_desk();
        let (model, webhook) = (Puppet::connect(&desk, "anthropic"), desk.webhook());
        desk.set("budget.daily_usd", "100");
        desk.set(key, "10");
        spend(&desk, "chat", 7.9, Timestamp::now());
        assert_eq!(requests(&desk, &model, "check"), 1);
        assert_lacks(&desk.ok(&["brief"]), &["Budget"]);

        spend(&desk, "chat", 0.1, Timestamp::now());
        let warnings = || -> Vec<String> {
            let problems = webhook.messages().into_iter().filter(|message| message.kind == "problem");
            problems.map(|message| message.text).collect()
        };
        let daemon = desk.start();
        say(&desk, "Hello");
        let warning = wait_for("a warning", || warnings().pop());
        assert_has(
            &warning,
            &[&format!("{period} cap for models is nearly reached ($8.0"), "of $10.00", key],
        );
        assert_eq!(["check", "morning"].map(|routine| requests(&desk, &model, routine)), [0, 1]);
        assert_eq!(say(&desk, "Hello"), "OK.");
        wait_for_an_empty_outbox(&desk);
        assert_eq!(warnings().len(), 1);
        drop(daemon);

        spend(&desk, "chat", 1.98, Timestamp::now());
        assert_eq!(requests(&desk, &model, "morning"), 0);
        assert_has(&desk.ok(&["brief"]), &["cap for models is spent"]);
        desk.set(key, "20");
        assert_lacks(&desk.ok(&["brief"]), &["Budget"]);
    }
}

#[test]
fn the_monthly_cap_counts_from_the_first_of_the_month() {
    let desk = Desk::with_mail(&[]);
    let _model = Puppet::connect(&desk, "anthropic");
    desk.set("budget.daily_usd", "100");
    desk.set("budget.monthly_usd", "10");
    let first =
        Timestamp::now().in_tz("UTC").unwrap().first_of_month().unwrap().start_of_day().unwrap().timestamp();
    spend(&desk, "chat", 50.0, first - jiff::SignedDuration::from_secs(1));
    assert_eq!(say(&desk, "Hello"), "OK.");
    spend(&desk, "chat", 10.0, first);
    assert_has(&refusal(&desk, &["exec", "Hello"]), &["this month's cap", "raise budget.monthly_usd"]);
    assert_has(&desk.ok(&["cost"]), &["Monthly cap: $10.00, of which $10.0"]);
}

#[test]
fn a_process_has_a_cap_of_its_own() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "anthropic");
    desk.set("budget.processes.triage", "0.25");
    spend(&desk, "chat", 0.5, Timestamp::now());
    assert_eq!(requests(&desk, &model, "check"), 1);
    spend(&desk, "triage", 0.25, Timestamp::now());
    assert_eq!(["check", "morning"].map(|routine| requests(&desk, &model, routine)), [0, 1]);
    assert_has(&desk.ok(&["brief"]), &["today's cap for triage is spent", "raise budget.processes.triage"]);
    desk.set("budget.processes.triage", "");
    assert_eq!(requests(&desk, &model, "check"), 1);

    desk.set("budget.processes.chat", "0");
    assert_has(&refusal(&desk, &["exec", "Hello"]), &["models for chat are switched off"]);
}

#[test]
fn past_a_cap_only_a_free_model_stands_in() {
    let desk = Desk::with_mail(&[]);
    let models = ["anthropic", "openai", "local"].map(|name| Puppet::connect(&desk, name));
    desk.set("tiers.medium", "anthropic, openai/stand-in, local");
    spend(&desk, "chat", 2.0, Timestamp::now());
    assert_eq!(say(&desk, "Hello"), "OK.");
    assert_eq!(models.each_ref().map(|model| model.bodies().len()), [0, 0, 1]);
    assert_eq!(last_session(&desk), "chat local/stand-in");
}
