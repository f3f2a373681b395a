//! Budgets, steering, cancelling, rewinding and restarts.

use super::*;

/// A command that leaves a half-made file, and does not end by itself.
fn begin_and_hang(shop: &Shop) -> String {
    shop.will([write("one.txt", "1"), run("echo half > half.txt; sleep 600")]);
    let id = shop.begin(&[]);
    wait_for("the command", || {
        shop.path().join("tasks").join(&id).join("work/half.txt").exists().then_some(())
    });
    id
}

#[test]
fn it_goes_on_from_its_last_checkpoint_after_the_daemon_was_killed() {
    let shop = Shop::open();
    let daemon = shop.start();
    let id = begin_and_hang(&shop);
    drop(daemon);
    shop.will([run("ls"), mend()]);
    let _daemon = shop.start();
    assert_has(&shop.run(&["task", "watch", &id]).succeeded(), &["is done", "Branch: matins/fix-the-sum-"]);
    assert_eq!(shop.results(&id)[1], "exit status 0\nAGENTS.md\ndocs\none.txt\nsum.sh\ntest.sh\n");
    assert_has(&shop.task_requests().pop().unwrap().user, &["Fix the sum", "1. write_file", "one.txt"]);
    assert_has(&shop.on_branch(&id, "sum.sh"), &["+"]);
}

#[test]
fn its_end_is_told_after_a_crash_just_before_the_message() {
    let (shop, webhook) = (Shop::open(), matins_testkit::webhook::WebhookReceiver::start());
    shop.ok(&["connect", "webhook", &webhook.url()]);
    let records = rusqlite::Connection::open(shop.path().join("matins.db")).unwrap();
    let jam = "CREATE TRIGGER jam BEFORE INSERT ON outbox BEGIN SELECT raise(ABORT, 'jammed'); END";
    records.execute_batch(jam).unwrap();
    let daemon = shop.start();
    shop.will([mend()]);
    let id = shop.begin(&[]);
    shop.until(&id, "done");
    drop(daemon);
    records.execute_batch("DROP TRIGGER jam").unwrap();
    let _daemon = shop.start();
    let told = wait_for("the message", || webhook.messages().into_iter().find(|it| it.text.contains(&id)));
    assert_has(&told.text, &["is done", "sum.sh", "/task diff"]);
}

#[test]
fn cancelling_stops_the_command_and_keeps_the_work() {
    let shop = Shop::open();
    let _daemon = shop.start();
    let id = begin_and_hang(&shop);
    assert_has(&say(&shop, &format!("/task cancel {id}")), &["Cancelled", "on the branch"]);
    assert_has(&shop.results(&id)[1], &["stopped by the owner"]);
    assert_eq!((shop.on_branch(&id, "one.txt"), shop.task_requests().len()), ("1".to_owned(), 2));
    assert_eq!(shop.path().join("tasks").join(&id).join("work").read_dir().unwrap().count(), 0);
    assert_has(&refusal(&shop, &["task", "watch", &id]), &["is cancelled"]);

    shop.will([Answer::Hang]);
    shop.ok(&["task", "resume", &id]);
    wait_for("the model", || (shop.task_requests().len() == 3).then_some(()));
    assert_has(&shop.ok(&["task", "cancel", &id]), &["Cancelled"]);
}

#[test]
fn steering_reaches_it_before_its_next_step() {
    let shop = Shop::open();
    let _daemon = shop.start();
    let slow = "touch begun; until [ -e go ]; do sleep 0.05; done; rm begun go";
    shop.will([calls(
        json!([["run_command", { "command": slow }], ["write_file", { "path": "test.sh", "text": "" }]]),
    )]);
    let id = shop.begin(&[]);
    let work = shop.path().join("tasks").join(&id).join("work");
    wait_for("the command", || work.join("begun").exists().then_some(()));
    shop.ok(&["task", "steer", &id, "Leave", "the", "tests"]);
    std::fs::write(work.join("go"), "").unwrap();
    assert_eq!(shop.until(&id, "done")["branch"], Value::Null);
    let requests = shop.task_requests();
    assert_eq!(requests.len(), 2);
    assert_has(&requests[1].user, &["Fix the sum", "run_command", "Leave the tests"]);
}

#[test]
fn a_rewind_takes_back_the_files_the_branch_and_what_the_model_remembers() {
    let shop = Shop::open();
    shop.will([write("one.txt", "1"), write("blunder.txt", "2")]);
    let id = shop.begin(&[]);
    let branch = shop.shown(&id)["branch"].as_str().unwrap().to_owned();
    let files = |branch: &str| shop.repository.git(&["diff", "--name-only", "main", branch]);
    assert_eq!(files(&branch), "blunder.txt\none.txt");
    shop.ok(&["task", "rewind", &id, "1"]);
    assert_eq!(files(&branch), "one.txt");
    assert_has(&refusal(&shop, &["task", "rewind", &id, "2"]), &["no step 2 that still stands"]);

    // The owner builds on it, so it is theirs.
    shop.repository.git(&["switch", &branch]);
    let theirs = shop.repository.commit("Mine", &[("mine.txt", "")]);
    shop.will([write("three.txt", "3")]);
    shop.ok(&["task", "steer", &id, "Try again"]);
    assert_lacks(&shop.task_requests().pop().unwrap().body, &["blunder"]);
    assert_eq!(shop.repository.git(&["rev-parse", &branch]), theirs);
    assert_eq!(files(&format!("{branch}-2")), "one.txt\nthree.txt");
}

#[test]
fn it_stops_at_its_budget_and_at_its_number_of_calls() {
    let shop = Shop::open();
    let id = shop.begin(&["--budget", "0.01"]);
    assert_has(&shop.ok(&["task", "show", &id]), &["is stopped", "could pass its budget of $0.01"]);
    assert_eq!(shop.task_requests().len(), 0);

    shop.ok(&["config", "set", "tasks.model_calls", "3"]);
    shop.will([
        mend(),
        Answer::call("ask_helper", json!({ "question": "Where?" })),
        Answer::text("There."),
        run("true"),
    ]);
    shop.ok(&["task", "resume", &id]);
    let task = shop.until(&id, "stopped");
    assert_has(task["summary"].as_str().unwrap(), &["all its 3 calls"]);
    assert_eq!((shop.task_requests().len(), &task["usage"]["calls"]), (3, &json!(3)));
    assert_has(&shop.on_branch(&id, "sum.sh"), &["+"]);
    shop.ok(&["task", "resume", &id]);
    shop.until(&id, "done");
}

#[test]
fn without_a_sandbox_each_command_waits_for_the_owner() {
    let shop = Shop::open();
    shop.ok(&["config", "set", "tasks.sandbox", "none"]);
    let mark = shop.scratch().join("denied");
    shop.will([run(&format!("touch {}", mark.display())), run("echo allowed > made.txt")]);
    let id = shop.begin(&[]);
    let waiting = || shop.json(&["approvals"])[0].take();
    assert_has(waiting()["text"].as_str().unwrap(), &["no sandbox", "touch"]);
    (0..7).for_each(|_| assert_has(&refusal(&shop, &["task", "watch", &id]), &["is waiting"]));
    shop.ok(&["exec", "/deny"]);
    assert_eq!(waiting()["arguments"]["command"], "echo allowed > made.txt");
    assert_has(&shop.ok(&["approve"]), &["exit status 0"]);
    shop.until(&id, "done");
    assert_has(&shop.task_requests().pop().unwrap().user, &["did not allow", "made.txt"]);
    assert!(!mark.exists() && shop.on_branch(&id, "made.txt") == "allowed");
}

#[test]
fn neither_a_long_briefing_nor_an_answer_that_is_cut_off_ends_the_work() {
    let shop = Shop::open();
    let id = shop.begin(&[]);
    for _ in 0..6 {
        shop.ok(&["task", "steer", &id, &"log line ".repeat(2000)]);
    }
    shop.will([Answer::text("First I").at_limit(), mend().at_limit(), mend()]);
    shop.ok(&["task", "steer", &id, "Now mend it"]);
    assert_has(&shop.on_branch(&id, "sum.sh"), &["+"]);
    assert_eq!(shop.task_requests().pop().unwrap().body.matches("You were cut off").count(), 2);
}

#[test]
fn its_checkpoints_outlast_a_reset_that_is_taken_back() {
    let shop = Shop::open();
    shop.will([mend()]);
    let (id, backup) = (shop.begin(&[]), shop.json(&["reset"])["backup"].take());
    shop.ok(&["config", "set", "timezone", &crate::fixtures::zone_at_noon()]);
    let daemon = shop.start();
    let records = rusqlite::Connection::open(shop.path().join("matins.db")).unwrap();
    let finished = "SELECT 1 FROM jobs WHERE finished_at IS NOT NULL";
    wait_for("the day's pruning", || records.query_row(finished, [], |_| Ok(())).ok());
    drop((records, daemon));
    shop.ok(&["restore", backup.as_str().unwrap()]);
    assert_has(&shop.ok(&["task", "diff", &id]), &["$1 + $2"]);
}
