//! Against gnome-keyring, on a bus of its own.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use matins_domain::{Connection, Keeper, Secret, Vault};
use matins_net::oauth::{Tokens, Vendor};
use matins_net::secrets::Secrets;
use matins_testkit::keyring::{Keyring, entries};
use matins_testkit::oauth::Issuer;
use tempfile::tempdir;

use crate::oauth::{ADDRESS, signed_in};
use crate::{rerun, step};

fn home(name: &str) -> Secrets {
    fs::create_dir_all(name).unwrap();
    Secrets::new(Path::new(name))
}

fn stored(name: &str) -> Option<String> {
    home(name).get("mail").unwrap().map(|secret| secret.expose().to_owned())
}

fn copy(from: &str, to: &str) -> Secrets {
    let copy = home(to);
    fs::copy(format!("{from}/secrets.json"), format!("{to}/secrets.json")).unwrap();
    copy
}

#[tokio::test]
async fn the_keychain_keeps_homes_apart_and_is_never_silently_replaced() {
    let set = |name, value: &str| home(name).set("mail", &Secret::new(value));
    match step().as_deref() {
        None => {
            let folder = tempdir().unwrap();
            let keyring = Keyring::start(folder.path());
            rerun("use", folder.path(), &[]);
            rerun("force", folder.path(), &[("MATINS_SECRETS", "file")]);
            drop(keyring);
            rerun("gone", folder.path(), &[("MATINS_SECRETS", "file")]);
            rerun("never there", folder.path(), &[]);
        }
        Some("use") => {
            set("a", "outdated").and(set("a", "hunter2")).and(set("b", "other")).unwrap();
            assert_eq!(home("a").describe().unwrap(), "in the OS keychain");
            assert!(!fs::read_to_string("a/secrets.json").unwrap().contains("hunter2"));
            copy("a", "changed").set("mail", &Secret::new("the copy's")).unwrap();
            copy("a", "emptied").remove("mail").unwrap();
            fs::rename("a", "moved").unwrap();
            assert_eq!(stored("moved").unwrap(), "hunter2");
            assert_eq!(stored("changed").unwrap(), "the copy's");
            assert_eq!((stored("emptied"), stored("a")), (None, None));

            let witness = copy("b", "witness");
            home("b").remove("mail").unwrap();
            assert!(witness.get("mail").unwrap_err().cause.contains("has lost"));
        }
        Some("gone") => {
            assert!(home("moved").get("mail").unwrap_err().cause.contains("out of reach"));
            assert!(set("moved", "new").unwrap_err().cause.contains("out of reach"));
            assert!(home("moved").describe().is_err());
        }
        Some(name) => {
            set(name, "hunter2").unwrap();
            assert!(home(name).describe().unwrap().ends_with("not encrypted"));
        }
    }
}

fn entries_in_keyring() -> usize {
    entries(&std::env::var("DBUS_SESSION_BUS_ADDRESS").unwrap())
}

#[tokio::test]
async fn a_long_refresh_token_is_rotated_in_the_keychain_and_leaves_nothing_behind() {
    if step().is_none() {
        let folder = tempdir().unwrap();
        let _keyring = Keyring::start(folder.path());
        return rerun("rotate", folder.path(), &[("PATH", &std::env::var("PATH").unwrap())]);
    }
    let issuer = Issuer::microsoft(ADDRESS);
    issuer.state().padding = 2_500;
    issuer.state().life = 0;
    let connection = signed_in(&issuer, Vendor::Microsoft).await;
    home("a").set("work", connection.secret.as_ref().unwrap()).unwrap();
    let entries = entries_in_keyring();
    assert!(entries > 2, "no entry of Windows's would hold it, yet it is in {entries}");

    // This issuer takes a refresh token once, so each turn works only with what the last one saved.
    for _ in 0..3 {
        let (secret, keeper) = (home("a").get("work").unwrap(), Keeper(Some(Arc::new(home("a")))));
        let tokens =
            Tokens::of(&Connection { secret: secret.clone(), keeper, ..connection.clone() }).unwrap();
        assert!(issuer.bearers().scopes(tokens.access().await.unwrap().expose()).is_some());
        assert_ne!(home("a").get("work").unwrap(), secret);
    }
    assert!(!fs::read_to_string("a/secrets.json").unwrap().contains("refresh"));
    assert_eq!(entries_in_keyring(), entries);
    home("a").remove("work").unwrap();
    assert_eq!(entries_in_keyring(), 0);
}
