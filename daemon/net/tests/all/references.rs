use std::fs;

use matins_domain::{Reference, Referred, Remedy, Result, Secret, Vault};
use matins_net::secrets::{Secrets, look_up, reference};
use tempfile::tempdir;

use crate::{rerun, step};

fn printed(typed: &str) -> Result<String> {
    look_up(&reference::command(typed)?).map(|secret| secret.expose().to_owned())
}

#[test]
fn a_file_gives_its_first_line_however_it_was_saved() {
    let folder = tempdir().unwrap();
    let read = |bytes: &[u8]| {
        fs::write(folder.path().join("key"), bytes).unwrap();
        look_up(&Reference::File(folder.path().join("key")))
    };
    let wide: Vec<u8> = "\u{feff} pä ss\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [" pä ss", " pä ss\n", "\u{feff} pä ss\r\n", " pä ss\rnote", " pä ss\n\nuser: sam\n"];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&wide[..]]) {
        assert_eq!(read(bytes).unwrap().expose(), " pä ss", "{bytes:?}");
    }
    for (bytes, cause) in [
        (&b""[..], "gives no secret"),
        (b"\nhunter2", "gives no secret"),
        (b"hunter2\xe4", "no text in UTF-8"),
        (&b"hunter2".repeat(10_000), "more than 64 kB"),
    ] {
        let failure = read(bytes).unwrap_err();
        assert!(failure.cause.contains(cause) && !failure.cause.contains("hunter2"), "{failure}");
    }
    assert!(look_up(&Reference::File(folder.path().into())).unwrap_err().cause.contains("not a plain file"));
}

#[test]
fn a_command_meets_no_shell() {
    assert_eq!(printed("echo '$HOME; a' \"$(id)\" `id` *").unwrap(), "$HOME; a $(id) `id` *");
    let home = std::env::home_dir().unwrap();
    assert_eq!(printed("echo ~/key").unwrap(), home.join("key").display().to_string());
    for typed in ["pass show mail | head -1", "KEY=1 bw get password mail", "echo 'open", " "] {
        assert_eq!(reference::command(typed).unwrap_err().remedy, Remedy::Rephrase, "{typed}");
    }
    let failure = reference::variable("sk-hunter2").unwrap_err();
    assert!(!failure.cause.contains("hunter2"), "{failure}");
}

#[test]
fn a_failing_command_is_named_and_nothing_that_it_says_is_quoted() {
    if step().is_none() {
        // With no terminal to prompt on.
        return rerun("fail", tempdir().unwrap().path(), &[("PATH", &std::env::var("PATH").unwrap())]);
    }
    for (typed, cause) in [
        ("sh -c 'echo hunter2; echo hunter2 >&2; exit 3'", "`sh` failed (exit status: 3)"),
        ("yes hunter2", "`yes` printed more than 64 kB"),
        ("no-such-manager hunter2", "`no-such-manager` was not found"),
        ("cat", "`cat` gives no secret"),
    ] {
        let failure = printed(typed).unwrap_err();
        assert!(failure.cause.contains(cause) && failure.fix.is_some(), "{failure}");
        assert!(!format!("{failure:?}").contains("hunter2"), "{failure:?}");
    }
}

#[test]
fn callers_share_one_run_and_one_failure() {
    let folder = tempdir().unwrap();
    let runs = folder.path().join("runs");
    for (ending, count) in [("echo key", 1), ("false", 2)] {
        let typed = format!("sh -c 'echo >>{}; sleep 0.2; {ending}'", runs.display());
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(printed(&typed).is_ok(), count == 1));
            }
        });
        assert_eq!(fs::read(&runs).unwrap().len(), count);
    }
}

#[test]
fn the_rest_of_a_secret_is_stored_and_rewritten_around_the_reference() {
    if step().is_none() {
        return rerun("rewrite", tempdir().unwrap().path(), &[("MATINS_SECRETS", "file")]);
    }
    let (secrets, file) = (Secrets::new(".".as_ref()), std::path::absolute("key").unwrap());
    let grant =
        |client: &str, token: &str| Secret::new(format!(r#"{{"client":"{client}","token":"{token}"}}"#));
    let to = Referred { reference: Reference::File(file.clone()), value: Secret::new("hunter2") };
    assert_eq!(secrets.refer("mail", &grant("hunter2", "old"), &to), Ok(true));
    // While the reference leads nowhere.
    secrets.replace("mail", &grant("hunter2", "old"), &grant("hunter2", "new")).unwrap();
    secrets.replace("mail", &grant("hunter2", "old"), &grant("hunter2", "late")).unwrap();
    fs::write(file, "rotated").unwrap();
    assert_eq!(secrets.get("mail"), Ok(Some(grant("rotated", "new"))));
    assert!(!fs::read_to_string("secrets.json").unwrap().contains("hunter2"));

    assert_eq!(secrets.refer("traded", &Secret::new("a-token"), &to), Ok(false));
    assert!(secrets.refer("mixed", &Secret::new("https://host/hunter2"), &to).is_err());
    secrets.remove("mail").unwrap();
    assert_eq!(["mail", "traded", "mixed"].map(|name| secrets.get(name)), [Ok(None), Ok(None), Ok(None)]);
}
