//! An owner who has only the connectors of their Claude account.

use jiff::{SignedDuration, Timestamp};
use matins_testkit::agent_clis::{isolated, write};
use matins_testkit::claude_account::StandInAccount;
use serde_json::json;

use crate::column;
use crate::talk::*;

#[test]
fn a_connectors_tool_feeds_the_agenda_once_it_is_marked_and_no_model_is_asked() {
    isolated(|| {
        let (mut home, account) = (crate::home(), StandInAccount::start());
        home.env.extend(account.variables(home.scratch()));
        write(
            &home.scratch().join(".claude/.credentials.json"),
            &StandInAccount::credentials("token", false),
        );
        home.ok(&["connect", "claude-connector", "Google", "Calendar", "--name", "google"]);
        assert_has(&home.ok(&["mode"]), &["native"]);

        // The stand-in answers with its arguments.
        let [start, end, horizon] =
            [30, 31, 96].map(|hours| Timestamp::now() + SignedDuration::from_hours(hours));
        let meeting = json!({ "id": "e", "summary": "Review", "start": { "dateTime": start }, "end": { "dateTime": end } });
        let arguments = json!({ "events": [meeting] }).to_string();
        let connect = ["connect", "delegated", "list_events", "--arguments", &arguments];
        assert_has(&refusal(&home, &connect), &["is not marked as read-only"]);
        home.ok(&["tools", "google", "--read-only", "list_events"]);
        home.ok(&connect);
        let _daemon = home.start();
        home.ok(&["sync"]);
        let agenda = home.json(&["agenda", "--to", &horizon.strftime("%F").to_string()]);
        assert_eq!(column(&agenda, "title"), ["Review"]);

        let received = account.received();
        let mut calls = received.iter().map(|it| it.json()).filter(|body| body["method"] == "tools/call");
        assert!(calls.all(|call| call["params"]["name"] == "list_events"));
        assert!(received.iter().all(|request| request.uri.path() != "/v1/messages"));
    });
}
