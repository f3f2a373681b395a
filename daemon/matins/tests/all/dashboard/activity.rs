use jiff::Timestamp;
use matins_domain::{Completion, Price, Turn, Usage, days, shifted};
use matins_store::{Access, Call, Records, SessionStart};
use matins_testkit::browser::Browser;
use matins_testkit::model::{Answer, StandInModel};
use serde_json::{Value, json};

use crate::fixtures::*;

const ROWS: &str = "document.querySelectorAll('.log > li').length";

#[test]
fn the_log_leads_to_undo_to_why_and_to_what_the_model_was_sent() {
    let model = StandInModel::start(|asked| match asked.last_user.contains("before 9") {
        true if asked.new_results.is_empty() => Answer::Calls(vec![
            ("configure".to_owned(), json!({ "key": "quiet_hours.end", "value": "09:00" })),
            ("configure".to_owned(), json!({ "key": "budget.daily_usd", "value": "99" })),
        ]),
        _ => Answer::text("<i>All right.</i>"),
    });
    let desk = Desk::with_mail(&[letter(DANA, "Lease", "Could you sign the lease?")]);
    desk.ok(&["connect", "model", &model.url(), "--name", "local"]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.press("More: Reply");
    browser.press("Why is this here?");
    browser.sees("Could you sign the lease?");
    browser.assert_sound();
    browser.press("Reply to Dana");
    assert_eq!(browser.text("h1"), "Lease");

    browser.visit("/activity");
    desk.ok(&["exec", "Don't ping me before 9."]);
    browser.sees("Quiet hours end: 09:00");
    browser.assert_sound();
    browser.fill("Model", "local");
    browser.until(&format!("{ROWS} == 2"));
    browser.fill("Result", "refused");
    browser.until(&format!("{ROWS} == 1"));
    assert!(browser.text(".log").contains("Only the owner can do that"));
    browser.fill("To", "2020-01-01");
    browser.sees("Nothing on record fits");
    browser.press("Clear");
    browser.press("Undo: Quiet hours end");
    assert_eq!(desk.ok(&["config", "get", "quiet_hours.end"]).trim(), "07:00");
    browser.press("Why: Quiet hours end");
    browser.sees("It was undone.");
    browser.press("Chat");

    let asked = model.asked().remove(0);
    browser.sees("<i>All right.</i>");
    assert_eq!(browser.evaluate("document.querySelector('#prefix .exact').textContent"), asked.system);
    assert_eq!(browser.evaluate("document.querySelectorAll('.tools dt').length"), asked.tools.len());
    assert!(browser.text("#turns").contains("Don't ping me before 9."));
    browser.assert_sound();
    let exact = browser.evaluate("fetch(location.pathname + '/json').then(response => response.json())");
    assert_eq!(exact["system"], asked.system);

    desk.ok(&["run", "morning"]);
    browser.visit("/activity/messages");
    browser.sees("Reply to Dana Weiss: Lease");
    browser.assert_sound();
    browser.press("Why: brief");
    browser.sees("because you asked for it");
    assert!(browser.text("#about").contains("Lease"));

    let change = "fetch('/do/configure', { method: 'POST', body: new URLSearchParams({ key: 'notices.daily_cap', value }) })";
    browser
        .evaluate(&format!("(async () => {{ for (let value = 1; value <= 45; value++) await {change} }})()"));
    browser.visit("/activity?type=configure&result=done");
    assert_eq!(browser.evaluate(ROWS), 40);
    browser.press("Older");
    let rest = browser.text("#log");
    assert!(
        rest.contains("Most notices: 5\n") && !rest.contains("Most notices: 6") && !rest.contains("Refused"),
        "{rest}"
    );
}

#[test]
fn cost_keeps_unknown_prices_apart_and_transcripts_are_bounded_linked_and_pruned() {
    let desk = Desk::with_mail(&[]);
    desk.set("timezone", &zone_at_noon());
    let (records, now) = (Records::open(&desk.path(), Access::Write).unwrap(), Timestamp::now());
    let session = |age: i64, process: &str, parent, usd: Option<f64>, turns: Vec<Turn>| {
        let (at, model) = (shifted(now, -days(age)), "m".to_owned());
        let [process, tier, connection] = [process, "lite", "remote"].map(str::to_owned);
        let request = Completion {
            model: model.clone(),
            system: "Be brief.".into(),
            tools: Vec::new(),
            turns,
            max_output_tokens: 1,
        };
        let start = SessionStart { at, process, tier, connection, model, parent };
        let session = records.begin_session(&start, &request).unwrap();
        let price = usd.map(|input| Price { input, ..Price::default() });
        let call =
            Call { at, occasion: None, session: Some(session), process: &start.process, model: "m", price };
        records.reserve(&call, Usage { input: 1_000_000, ..Usage::default() }, &[]).unwrap().unwrap();
        session
    };
    let old = session(31, "chat", None, Some(9.0), Vec::new());
    let long = ["Hidden\u{200b} ".to_owned() + &"word ".repeat(40_000), "The second turn".to_owned()];
    let recent = session(2, "chat", Some(old), Some(0.5), long.map(Turn::User).into());
    session(2, "brief", None, Some(1.0), Vec::new());
    session(1, "triage", None, None, Vec::new());
    session(0, "chat", None, Some(0.25), Vec::new());
    session(0, "chat", None, None, Vec::new());
    records.prune(now).unwrap();
    drop(records);

    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/activity/cost");
    browser.assert_sound();
    let table = "[...document.querySelectorAll('tr')].map(row => [...row.cells].slice(1).map(cell => cell.innerText))";
    let expected = json!([
        ["Total", "Morning brief", "Chat", "Triage", "Calls"],
        ["$0.25 + unknown", "–", "$0.25 + unknown", "–", "2"],
        ["Price unknown", "–", "–", "Price unknown", "1"],
        ["$1.50", "$1.00", "$0.50", "–", "2"],
        ["$1.75 + unknown", "$1.00", "$0.75 + unknown", "Price unknown", "5"],
    ]);
    assert_eq!(browser.evaluate(table), expected);
    let shares =
        "{ const [zero, cap] = ['.grid', '.cap'].map(line => document.querySelector(line).y1.baseVal.value);
        [...document.querySelectorAll('.chart rect')].map(bar => bar.height.baseVal.value / (zero - cap)) }";
    assert_eq!(browser.evaluate(shares), Value::from([0.5, 0.25, 0.125]));
    assert_eq!(browser.evaluate("document.querySelector('.chart').textContent.split('?').length - 1"), 2);

    browser.press("Sessions");
    browser.assert_sound();
    browser.visit(&format!("/activity/sessions/{recent}"));
    browser.sees("Hidden\\u{200b} word");
    browser.sees("more bytes are in the exact JSON");
    assert!(browser.evaluate("document.documentElement.outerHTML.length").as_u64().unwrap() < 30_000);
    browser.press("Later turns");
    browser.sees("The second turn");
    browser.press("Chat");
    browser.sees("Transcripts are pruned after 30 days");
    assert!(browser.text("#linked").contains("$0.50"));
    for address in ["sessions/99", "sessions/x", &format!("sessions/{old}/json"), "why/nonsense"] {
        assert_eq!(
            browser.evaluate(&format!("fetch('/activity/{address}').then(it => it.status)")),
            404,
            "{address}"
        );
    }
}
