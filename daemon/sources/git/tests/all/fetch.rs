use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use matins_testkit::git::{Repositories, WorkTree};
use matins_testkit::process::wait_for;

use crate::Watched;

/// A program in the clone's `.git` that records its arguments in the file returned second.
fn spy(tree: &WorkTree, name: &str, then: &str) -> (String, PathBuf) {
    let path = tree.path.join(".git").join(name);
    let log = path.with_extension("log");
    tree.write(&format!(".git/{name}"), &format!("#!/bin/sh\necho \"$@\" >> '{}'\n{then}\n", log.display()));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    (path.display().to_string(), log)
}

#[tokio::test]
async fn a_fetch_happens_when_asked_for_but_not_on_every_wake() {
    let Repositories { owner, colleague, .. } = &Repositories::create();
    let (mut watched, mut never) =
        (Watched::new(owner, &[]).await, Watched::new(owner, &[("fetch_minutes", 0)]).await);
    watched.sync().await;
    colleague.commit("Theirs", &[]);
    colleague.push();
    owner.commit("Mine", &[]);
    watched.wake().await;
    for unfetched in [&mut watched, &mut never] {
        unfetched.sync().await;
        assert_eq!(unfetched.titles("commit"), ["Mine", "Start the project"]);
    }
    watched.sync().await;
    assert_eq!(watched.titles("commit"), ["Mine", "Start the project", "Theirs"]);
}

#[tokio::test]
async fn only_remote_tracking_branches_move_and_no_hook_runs() {
    let Repositories { owner, colleague, .. } = &Repositories::create();
    colleague.commit("Theirs", &[("README.md", "theirs")]);
    colleague.git(&["tag", "v1"]);
    colleague.git(&["push", "origin", "main", "main:other", "v1"]);
    owner.git(&["tag", "mine"]);
    owner.git(&["config", "--add", "remote.origin.fetch", "+refs/heads/other:refs/heads/other"]);
    owner.git(&["config", "fetch.prune", "true"]);
    owner.git(&["config", "remote.origin.pruneTags", "true"]);
    let local =
        || (owner.git(&["show-ref", "--heads", "--tags"]), fs::read(owner.path.join(".git/index")).unwrap());
    let before = local();
    let (monitor, monitor_log) = spy(owner, "monitor", "exit 1");
    let (_, hook_log) = spy(owner, "hooks/reference-transaction", "");
    owner.git(&["config", "core.fsmonitor", &monitor]);
    // A plain `git status` would now refresh the index.
    let readme = fs::File::options().write(true).open(owner.path.join("README.md")).unwrap();
    readme.set_modified(std::time::UNIX_EPOCH).unwrap();

    let mut watched = Watched::new(owner, &[]).await;
    assert_eq!(watched.sync().await, None);
    assert_eq!(watched.titles("branch"), ["main", "origin/main", "origin/other"]);
    assert!(!monitor_log.exists() && !hook_log.exists() && !owner.path.join(".git/FETCH_HEAD").exists());
    assert_eq!(local(), before);
    assert_eq!(fs::read_to_string(owner.path.join("README.md")).unwrap(), "# Project\n");
}

#[tokio::test]
async fn a_server_that_wants_a_password_causes_no_prompt_and_no_leak() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let refusal =
                "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=\"a\"\r\nConnection: close\r\n\r\n";
            let _ = stream.write_all(refusal.as_bytes());
        }
    });
    let Repositories { owner, origin, .. } = &Repositories::create();
    let (askpass, asked) = spy(owner, "askpass", "echo guess");
    for (key, value) in [("core.askPass", askpass.as_str()), ("http.proxy", ""), ("credential.helper", "")] {
        owner.git(&["config", key, value]);
    }
    let mut watched = Watched::new(owner, &[]).await;
    for user in ["", "s3cret@", "me:s3cret@"] {
        owner.git(&["remote", "set-url", "origin", &format!("http://{user}{address}/a.git")]);
        let held_back = watched.sync().await.unwrap();
        assert!(
            held_back.starts_with("Fetching origin failed") && !held_back.contains("s3cret"),
            "{held_back}"
        );
    }
    assert!(!asked.exists());

    owner.commit("Mine", &[]);
    watched.wake().await;
    assert!(watched.sync().await.is_some(), "the failure stands between fetches");
    assert_eq!(watched.titles("commit"), ["Mine", "Start the project"]);
    owner.git(&["remote", "set-url", "origin", origin.to_str().unwrap()]);
    assert_eq!(watched.sync().await, None);
}

#[tokio::test]
async fn the_owners_ssh_runs_in_batch_mode_and_is_ended_when_it_hangs() {
    let Repositories { owner, .. } = &Repositories::create();
    let (ssh, log) = spy(owner, "ssh", "trap 'touch \"$0.ended\"' TERM; sleep 100 & wait");
    owner.git(&["config", "core.sshCommand", &format!("{ssh} -i my-key")]);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    owner.git(&["remote", "set-url", "origin", &format!("ssh://{}/a.git", silent.local_addr().unwrap())]);
    let held_back = Watched::new(owner, &[("fetch_timeout_seconds", 3)]).await.sync().await.unwrap();
    assert!(held_back.contains("more than 3 s"), "{held_back}");
    assert!(fs::read_to_string(&log).unwrap().starts_with("-i my-key -o BatchMode=yes"));
    wait_for("ssh to end", || log.with_extension("ended").exists().then_some(()));
}

#[tokio::test]
async fn what_an_ended_fetch_leaves_is_removed_once_nobody_writes_to_it() {
    let Repositories { owner, colleague, .. } = &Repositories::create();
    let noise: String =
        (0..20_000_u32).map(|n| matins_domain::Id::of(&[n.to_string()]).to_string()).collect();
    colleague.commit("Large", &[("noise.txt", &noise)]);
    colleague.push();
    // The remote's end stalls in the middle of the pack.
    let (stalling, _) = spy(owner, "stalling", "git upload-pack \"$@\" | dd bs=1 count=50000; sleep 100");
    owner.git(&["config", "remote.origin.uploadpack", &stalling]);
    owner.git(&["config", "fetch.unpackLimit", "1"]);
    owner.write(".git/objects/pack/tmp_pack_theirs", "");
    let halves = || {
        let files = fs::read_dir(owner.path.join(".git/objects/pack")).unwrap().map(|it| it.unwrap().path());
        files.filter(|path| path.to_str().unwrap().contains("tmp_pack_")).collect::<Vec<_>>()
    };

    let mut watched = Watched::new(owner, &[("fetch_timeout_seconds", 5)]).await;
    assert!(watched.sync().await.unwrap().contains("more than 5 s"));
    owner.git(&["config", "--unset", "remote.origin.uploadpack"]);
    assert_eq!((watched.sync().await, halves().len()), (None, 2));
    for half in halves() {
        fs::File::open(half).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    watched.sync().await;
    assert_eq!(halves(), [owner.path.join(".git/objects/pack/tmp_pack_theirs")]);
}
