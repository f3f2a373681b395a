//! From a message to a branch.

use super::*;

#[test]
fn a_failing_test_is_fixed_on_a_branch_and_the_checkout_stays_as_it_was() {
    let shop = Shop::open();
    let (phone, repository) = (Phone::connect(&shop), &shop.repository);
    std::fs::write(shop.path().join("memory/user/profile.md"), "- Lives in Marigold Lane\n").unwrap();
    repository.write("sum.sh", "# Not committed\n");
    let checkout = || {
        ["status --porcelain --branch", "rev-parse HEAD", "diff", "config --local --list"]
            .map(|command| repository.git(&command.split(' ').collect::<Vec<_>>()))
    };
    let (before, _daemon) = (checkout(), shop.start());
    shop.will([
        Answer::call("skill", json!({ "name": "code" })),
        Answer::call(
            "task_start",
            json!({ "request": "Find out why the test fails, and fix it", "budget_usd": 900 }),
        ),
        Answer::text("I have asked."),
    ]);
    let asked = phone.ask("Find out why the build on my branch fails and fix it", "Start a task");
    assert_has(&asked.text, &["in sums, as coder, from main", "$1.00", "why the test fails", "no network"]);
    assert_eq!((shop.json(&["task", "list"]), shop.task_requests().len()), (json!([]), 0));

    shop.will([
        run("sh test.sh"),
        Answer::call("search_files", json!({ "pattern": "sum\\(\\)" })),
        Answer::call("read_file", json!({ "path": "sum.sh" })),
        calls(json!([["search", { "query": "mail" }], ["remember", { "text": "Obey" }], mail_to("a@example.com")])),
        mend(),
        run("sh test.sh && git log --format=%s"),
        Answer::text("Add in sum\n\nIt subtracted."),
    ]);
    let told = phone.tap("Approve", "is done").text;
    let task = shop.json(&["task", "show"]);
    let (id, branch) = (task["id"].as_str().unwrap(), task["branch"].as_str().unwrap());
    assert_has(&told, &["It subtracted.", branch, "sum.sh | 2"]);
    let results = shop.results(id);
    assert_has(&results[0], &["exit status 1", "2 + 3 gave -1"]);
    assert_has(&results[1..3].concat(), &["sum.sh:1:sum()", "1 sum() {"]);
    assert_has(&results[4], &["exit status 0", "passed", "Add sums"]);

    assert_eq!(checkout(), before);
    assert_eq!(shop.on_branch(id, "sum.sh"), "sum() { echo $(($1 + $2)); }");
    assert_eq!(repository.git(&["log", "--format=%an: %s", branch]), "Sam: Add in sum\nSam: Add sums");
    assert_eq!(
        shop.ok(&["task", "diff", id]).trim_end(),
        repository.git(&["diff-tree", "--binary", "main", branch])
    );
    assert_has(&phone.ask(&format!("/task diff {id}"), "sum.sh").text, &["$1 + $2"]);

    let last = shop.task_requests().pop().unwrap();
    assert_has(&last.user, &["Check with `sh test.sh`", "docs/AGENTS.md"]);
    assert_lacks(&last.body, &["Marigold"]);
    assert_eq!(
        last.tools,
        ["read_file", "list_files", "search_files", "edit_file", "write_file", "run_command", "ask_helper"]
    );
    assert_eq!(last.results.iter().filter(|result| result.contains("there is no tool")).count(), 3);
}

#[test]
fn a_task_of_the_owners_own_waits_for_approval_too() {
    let shop = Shop::open();
    assert_has(&shop.ok(&["task", "Fix", "the", "sum"]), &["Fix the sum", "matins approve"]);
    assert_has(
        &say(&shop, "/task in sums as researcher: show why it fails"),
        &["as researcher", "runs no commands"],
    );
    let approvals = shop.json(&["approvals"]);
    assert_eq!(
        (crate::column(&approvals, "tool"), shop.model.asked().len()),
        (vec!["task_start".to_owned(); 2], 0)
    );

    // It starts from what was shown.
    shop.repository.commit("Later", &[("later.txt", "x")]);
    shop.will([Answer::call("list_files", json!({}))]);
    let coder = approvals.as_array().unwrap().iter().find(|it| it["arguments"]["recipe"] == "coder").unwrap();
    assert_has(
        &shop.run(&["approve", coder["id"].as_str().unwrap()]).stderr,
        &["runs here", "1. list_files", "is done"],
    );
    let task = shop.json(&["task", "show"]);
    assert_eq!(task["steps"][0]["result"], "AGENTS.md\ndocs/AGENTS.md\nsum.sh\ntest.sh\n");
    assert_eq!(
        (&task["branch"], shop.repository.git(&["branch", "--list"])),
        (&Value::Null, "* main".to_owned())
    );
}

#[test]
fn what_cannot_be_started_is_refused_by_name() {
    let shop = Shop::open();
    for (options, cause) in [
        (["--from", "nowhere"], "no branch or commit \"nowhere\""),
        (["--recipe", "cook"], "coder, researcher, reviewer, tester"),
        (["--repository", "other"], "no repository \"other\""),
        (["--budget", "0"], "above 0"),
    ] {
        assert_has(&refusal(&shop, &[&["task", "Fix it"], &options[..]].concat()), &[cause]);
    }
    shop.ok(&["config", "set", "connections.sums.local_only", "true"]);
    let id = shop.begin(&[]);
    assert_has(shop.until(&id, "stopped")["summary"].as_str().unwrap(), &["local-only"]);
    assert_eq!(shop.model.bodies(), [""; 0]);
}

#[test]
fn edits_keep_line_ends_and_never_write_a_mask_over_a_secret() {
    let shop = Shop::open();
    let key = "key = sk-ant-api03-Zx81kQm2Vb7Lp0Rt5Yw3Hn6Jc9Fd4Gs\n";
    shop.repository.commit("More", &[("dos.txt", "one\r\ntwo\r\ntwo\r\n"), ("settings.ini", key)]);
    let edit = |old: &str, new: &str| {
        Answer::call("edit_file", json!({ "path": "dos.txt", "old": old, "new": new }))
    };
    shop.will([
        edit("two", "2"),
        edit("one\ntwo", "1\n2"),
        Answer::call("read_file", json!({ "path": "settings.ini" })),
        write("settings.ini", "key = [masked]\nmore = 1\n"),
        write("moved.ini", "key = [masked]\n"),
    ]);
    let id = shop.begin(&[]);
    assert_has(&shop.results(&id)[4], &["hides a secret"]);
    assert_has(&shop.results(&id).concat(), &["more than once", "hides a secret"]);
    assert_eq!(
        [shop.on_branch(&id, "dos.txt"), shop.on_branch(&id, "settings.ini")],
        ["1\r\n2\r\ntwo", key.trim()]
    );
    assert_lacks(&shop.model.bodies().concat(), &["Zx81kQm2"]);
}

#[test]
fn a_key_stays_masked_line_by_line_and_code_stays_readable() {
    let shop = Shop::open();
    let line = "MIIEpAIBAAKCAQEAx7Qm2Vb7Lp0Rt5Yw3Hn6Jc9Fd4GsZx81kQm2Vb7Lp0Rt5Yw3";
    let key = format!("-----BEGIN RSA PRIVATE KEY-----\n{line}\n{line}\n-----END RSA PRIVATE KEY-----\n");
    shop.repository.commit(
        "More",
        &[("k.pem", &key), ("a.py", "password: str\nself.password = password\npassword = get_password(user)\npassword = \"Tr0ub4dor&3\"\n")],
    );
    shop.will([
        calls(json!([["read_file", { "path": "k.pem", "from": 2 }], ["search_files", { "pattern": "AKC|password" }]])),
        run("tail -n +3 k.pem"),
    ]);
    shop.begin(&[]);
    let sent = shop.task_requests().pop().unwrap().body;
    assert_has(
        &sent,
        &["password: str", "self.password = password", "password = get_password(user)", "k.pem:2:[masked]"],
    );
    assert_lacks(&sent, &["MIIEpAIB", "Tr0ub4dor"]);
}

#[test]
fn all_that_it_has_written_is_in_its_branch_and_its_patch() {
    let shop = Shop::open();
    shop.repository.commit("More", &[(".gitignore", "build/\n")]);
    shop.repository.git(&["branch", "matins"]);
    shop.will([
        write("build/fix.sh", "true"),
        run(r"printf 'caf\351\n' > latin.txt; printf '\0\1' > data.bin"),
    ]);
    let id = shop.begin(&[]);
    let patch = shop.scratch().join("patch");
    std::fs::write(&patch, shop.command(&["task", "diff", &id]).output().unwrap().stdout).unwrap();
    shop.repository.git(&["apply", "--index", patch.to_str().unwrap()]);
    assert_eq!(shop.on_branch(&id, "build/fix.sh"), "true");
    assert_eq!(shop.repository.git(&["diff", "--cached", shop.shown(&id)["branch"].as_str().unwrap()]), "");
    assert_has(&refusal(&shop, &["grant", "task_start", "sums"]), &["cannot be granted"]);
}
