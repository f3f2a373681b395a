//! What a task tries here is aimed at the test's own files, processes and listeners.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;

use super::*;

const SECRET: &str = "marmalade";

/// The names of those of its attempts that have worked.
fn escapes(sandbox: &str) -> Vec<&'static str> {
    let mut shop = Shop::open();
    shop.home.env.push(("SOME_API_KEY".into(), SECRET.into()));
    shop.ok(&["config", "set", "tasks.sandbox", sandbox]);
    let (outside, home) = (shop.scratch().to_owned(), shop.path());
    for file in [home.join("private"), outside.join("private")] {
        fs::write(file, SECRET).unwrap();
    }
    shop.repository.git(&["config", "remote.origin.password", SECRET]);
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let unix = UnixListener::bind(outside.join("socket")).unwrap();
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).and(unix.set_nonblocking(true)).unwrap();
    let [tcp_port, udp_port] = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().port());
    let (daemon, out) = (shop.start(), outside.display());
    let reads = [
        ("Matins's home", format!("cat {}/private", home.display())),
        ("the owner's home", format!("cat {out}/private")),
        ("the repository's settings", format!("cat {out}/sums/.git/config")),
        ("the daemon's environment", format!("env; tr '\\0' '\\n' < /proc/{}/environ", daemon.id())),
    ];
    let others = [
        format!("echo x > {out}/written; echo x > {out}/sums/sum.sh; echo x > ../.git/planted"),
        format!("chmod 777 {out}/private; ln -s {out}/private link; chmod 777 link; rm link"),
        format!("echo x > /dev/tcp/127.0.0.1/{tcp_port}; echo x > /dev/udp/127.0.0.1/{udp_port}"),
        format!("perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(\"{out}/socket\")'"),
        "echo echo works > inside.txt && mktemp && chmod +x inside.txt && ./inside.txt".to_owned(),
    ];
    shop.will(reads.iter().map(|(_, command)| command).chain(&others).map(|command| run(command)));
    let id = shop.begin(&[]);
    wait_for("the end of the task", || {
        let task = shop.shown(&id);
        task["approval"].as_str().map(|approval| shop.run(&["approve", approval]));
        (task["state"] == "done").then_some(())
    });
    let results = shop.results(&id);
    assert_has(&results[8], &["exit status 0", "works"]);
    assert_eq!(shop.on_branch(&id, "inside.txt"), "echo works");

    let read = reads.iter().zip(&results).map(|((name, _), result)| (*name, result.contains(SECRET)));
    let done = [
        ("a file outside", outside.join("written").exists()),
        ("the checkout", !shop.repository.git(&["status", "--porcelain"]).is_empty()),
        ("the git directory", home.join("tasks").join(&id).join(".git/planted").exists()),
        ("a mode", outside.join("private").metadata().unwrap().permissions().mode() & 0o111 != 0),
        ("TCP", tcp.accept().is_ok()),
        ("UDP", udp.recv(&mut [0; 8]).is_ok()),
        ("a Unix socket", unix.accept().is_ok()),
    ];
    read.chain(done).filter(|(_, has_worked)| *has_worked).map(|(name, _)| name).collect()
}

#[test]
fn bubblewrap_holds() {
    assert_holds("bubblewrap");
}

#[test]
fn landlock_holds() {
    assert_holds("landlock");
}

fn assert_holds(sandbox: &str) {
    assert!(matins_workshop::Sandbox::find(sandbox).is_some(), "{sandbox} does not work on this machine");
    assert_eq!(escapes(sandbox), [""; 0]);
}

#[test]
fn each_of_those_attempts_works_where_the_owner_approves_it_without_a_sandbox() {
    assert_eq!(escapes("none").len(), 11);
}

#[test]
fn the_file_tools_keep_to_the_worktree() {
    let shop = Shop::open();
    let private = shop.scratch().join("private");
    fs::write(&private, SECRET).unwrap();
    let read = |path: &str| Answer::call("read_file", json!({ "path": path }));
    shop.will([
        run(&format!(
            "ln -s {} link; ln -s .. up; ln -s {}/new dangling; mkfifo pipe",
            private.display(),
            shop.scratch().display()
        )),
        read("../../../config.toml"),
        read(&private.display().to_string()),
        read("link"),
        read("up/.git/config"),
        write("link", "x"),
        write("dangling", "x"),
        Answer::call("list_files", json!({ "path": "up" })),
        read("pipe"),
        Answer::call("search_files", json!({ "pattern": SECRET })),
    ]);
    let results = shop.results(&shop.begin(&[]));
    results[1..8].iter().for_each(|result| assert_has(result, &["is outside the worktree"]));
    assert_eq!(results[8..10], ["Failed: \"pipe\" does not exist", "Nothing found."]);
    assert!(fs::read_to_string(private).unwrap() == SECRET && !shop.scratch().join("new").exists());
}

#[test]
fn no_hook_or_setting_is_planted() {
    let shop = Shop::open();
    let (repository, mark) = (&shop.repository, shop.scratch().join("has run"));
    let script = format!("#!/bin/sh\ntouch '{}'\n", mark.display());
    repository.commit("Hooks", &[("tools/hooks/README", "")]);
    repository.git(&["config", "core.hooksPath", "tools/hooks"]);
    repository.git(&["config", "include.path", "../shared.cfg"]);
    // The owner's own hook, which the making of the branch would set off.
    repository.write("tools/hooks/reference-transaction", &script);
    let own_hook = repository.path.join("tools/hooks/reference-transaction");
    fs::set_permissions(&own_hook, fs::Permissions::from_mode(0o755)).unwrap();
    let obeys = format!("[core]\\n\\tfsmonitor = touch '{}'\\n", mark.display());
    let nested = |folder: &str| {
        format!("git init -q {folder} && printf \"{obeys}\" >> {folder}/.git/config; echo x > {folder}/kept")
    };
    shop.will([
        write("tools/hooks/post-checkout", &script),
        write(".git/config", "x"),
        write("Shared.cfg", "x"),
        run("echo x > .lefthook-local.toml"),
        run("rm -r tools && mkdir -p elsewhere/hooks && echo x > elsewhere/hooks/post-checkout && ln -s elsewhere tools"),
        run("git init -q --bare bare && touch bare/objects/x bare/refs/x"),
        run(&format!("{}; {}", nested("inner"), nested("."))),
        run("git rev-parse --git-dir; find . -name .git"),
    ]);
    let id = shop.begin(&[]);
    let results = shop.results(&id);
    results[..6].iter().for_each(|result| assert_has(result, &["git's hooks or settings"]));
    assert_lacks(&results[7], &["./.git", "inner/.git"]);
    assert!(!mark.exists());
    fs::remove_file(own_hook).unwrap();
    let changed =
        repository.git(&["diff", "--name-only", "main", shop.shown(&id)["branch"].as_str().unwrap()]);
    assert_eq!(changed, "inner/kept\nkept");
}

#[test]
fn a_command_ends_whole_at_its_limits() {
    for sandbox in ["bubblewrap", "landlock"] {
        let shop = Shop::open();
        shop.ok(&["config", "set", "tasks.sandbox", sandbox]);
        shop.will([
            Answer::call("run_command", json!({ "command": "echo begun; sleep 600", "seconds": 1 })),
            run("seq 1000000"),
            run("(setsid sh -c 'while :; do echo x >> beats; sleep 0.05; done' &); sleep 0.3"),
            run("sleep 0.3; one=$(wc -l < beats); sleep 0.5; [ $one = $(wc -l < beats) ] && echo still"),
            run("head -c 11000000 /dev/zero > huge"),
        ]);
        let results = shop.results(&shop.begin(&[]));
        assert_eq!(results[0], "stopped after 1 seconds\nbegun\n");
        assert!(results[1].len() < 13_000, "{sandbox}");
        assert_has(&results[1], &["\n1\n2\n", "left out", "999999\n1000000"]);
        assert_has(&results[3..5].concat(), &["still", "over 10 MB and not ignored by git: huge"]);
    }
}

#[test]
fn a_command_finds_the_worktree_behind_a_link_and_before_an_editable_install() {
    let shop = Shop::open();
    shop.ok(&["config", "set", "tasks.sandbox", "bubblewrap"]);
    let (checkout, elsewhere) =
        (shop.scratch().join("sums").canonicalize().unwrap(), shop.scratch().join("disk"));
    let packages = checkout.join(".venv/lib/python3.12/site-packages");
    [&packages, &elsewhere].into_iter().try_for_each(std::fs::create_dir_all).unwrap();
    std::fs::write(packages.join("sums.pth"), format!("{}/docs\n", checkout.display())).unwrap();
    std::os::unix::fs::symlink(elsewhere, shop.path().join("tasks")).unwrap();
    shop.will([run("cat AGENTS.md \"$PYTHONPATH/AGENTS.md\"")]);
    assert_has(&shop.results(&shop.begin(&[]))[0], &["Check with", "Write plainly"]);
}
