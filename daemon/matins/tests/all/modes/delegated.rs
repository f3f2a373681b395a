//! An owner who has an MCP server, and no direct connection.

use matins_testkit::model::Answer;

use super::*;
use crate::talk::*;

#[test]
fn mail_and_events_come_from_a_tool_while_it_is_marked_and_a_reply_is_owed_only_if_it_would_be_seen() {
    let home = crate::home();
    connect_files(&home, &["--sphere", "work"]);
    let asking = letter(DANA, "Contract", ASK).hours_ago(3);
    let inbox = serve(&home, "inbox", json!({ "threads": [listed("t", &asking)] }));
    let connect = [
        "connect",
        "delegated",
        READ,
        "--name",
        "mail",
        "--arguments",
        &inbox,
        "--address",
        "sam@example.org",
    ];
    assert_has(&refusal(&home, &connect), &["is not marked as read-only", "matins tools files --read-only"]);
    mark(&home);
    let connected = home.run(&connect);
    assert_has(&connected.stderr, &["lists 1 mail.", "No reply will count as owed"]);
    assert_has(&connected.succeeded(), &["\"mail\" is work."]);
    let meeting = json!({ "id": "e", "summary": "Review", "start": { "dateTime": in_hours(30) }, "end": { "dateTime": in_hours(31) } });
    let events = serve(&home, "events", json!({ "events": [meeting] }));
    home.ok(&["connect", "delegated", READ, "--arguments", &events]);

    let _daemon = home.start();
    assert_eq!(notices(&home), [""; 0], "the first call is history");
    assert_eq!(
        (hits(&home, "contract"), coming(&home)),
        (vec!["Contract".to_owned()], vec!["Review".to_owned()])
    );
    assert_eq!(open_loops(&home), [""; 0]);
    assert_has(
        &home.ok(&["connections"]),
        &["mail (delegated): delegated to read_text_file of files · work"],
    );

    let earlier = listed("old", &sent(RAVI, "Minutes", "Here they are.").hours_ago(100));
    let own = serve(&home, "sent", json!({ "threads": [earlier] }));
    assert_lacks(&home.ok(&["mode", "mail", "delegated", "--sent", &own]), &["No reply"]);
    home.ok(&["sync"]);
    assert_eq!(open_loops(&home), ["Contract"]);
    serve(&home, "inbox", json!({ "threads": [listed("u", &letter(RAVI, "Offer", ASK))] }));
    assert_has(&notices(&home).concat(), &["Reply to Ravi Menon: Offer"]);
    assert_eq!(open_loops(&home), ["Offer", "Contract"], "what has fallen out of the list is not gone");
    serve(
        &home,
        "sent",
        json!({ "threads": [listed("t", &sent(DANA, "Re: Contract", "Here it is.")), earlier] }),
    );
    home.ok(&["sync"]);
    assert_eq!(open_loops(&home), ["Offer"]);

    home.ok(&["tools", "files", "--outward", READ]);
    serve(&home, "inbox", json!({ "threads": [listed("v", &letter(RAVI, "Unseen", ASK))] }));
    assert_has(&refusal(&home, &["sync", "mail"]), &["is not marked as read-only"]);
    assert_eq!(home.ok(&["brief"]).matches("\"mail\" is out of date").count(), 1);
    assert_eq!(hits(&home, "unseen"), [""; 0]);
    mark(&home);
    home.ok(&["sync"]);
    assert_eq!(hits(&home, "unseen"), ["Unseen"]);
    assert_lacks(&home.ok(&["brief"]), &["out of date"]);
}

#[test]
fn only_a_change_is_put_to_a_model_and_never_that_of_a_local_only_server_to_a_remote_one() {
    let home = crate::home();
    connect_files(&home, &[]);
    mark(&home);
    let model = connect_model(&home, "anthropic", |asked| match cited(&asked.user) {
        ids if asked.tools == ["escalate"] => Answer::call("escalate", json!({ "ids": ids })),
        ids if asked.results.is_empty() => {
            Answer::call("notify", json!({ "id": ids[0], "text": "Look at it." }))
        }
        _ => Answer::text(""),
    });
    let status = serve(&home, "status", "All systems are fine.");
    home.ok(&["connect", "delegated", READ, "--name", "status", "--arguments", &status]);
    let issue = json!({ "id": "A-1", "title": "Fix the export", "dueDate": in_hours(-48), "status": "Todo" });
    let issues = serve(&home, "issues", json!({ "issues": [issue] }));
    home.ok(&["connect", "delegated", READ, "--name", "tracker", "--as", "task", "--arguments", &issues]);
    let _daemon = home.start();
    assert_eq!((notices(&home).len(), notices(&home).len(), model.asked().len()), (0, 0, 0));
    assert_has(&home.ok(&["brief"]), &["Open in tracker: Fix the export, overdue"]);

    for text in ["The database is down.", "The network is down."] {
        // A second apart, which is as finely as changes are told apart.
        std::thread::sleep(std::time::Duration::from_secs(1));
        serve(&home, "status", text);
        assert_eq!(notices(&home), ["status: read_text_file of files\nLook at it."]);
        let asked = model.asked().len();
        assert_has(&model.asked()[asked - 1].user, &[text]);
        assert_eq!((notices(&home).len(), model.asked().len()), (0, asked));
    }
    assert_eq!(hits(&home, "down").len(), 1);

    let asked = model.asked().len();
    home.ok(&["config", "set", "connections.files.local_only", "true"]);
    serve(&home, "status", "The vault is open.");
    serve(&home, "issues", json!({ "issues": [] }));
    assert_eq!((notices(&home).len(), model.asked().len(), hits(&home, "vault").len()), (0, asked, 1));
    assert_eq!(open_loops(&home), [""; 0]);
}
