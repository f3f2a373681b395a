use std::time::Duration;

use matins_domain::{Flags, FolderRole};
use matins_testkit::dovecot::Dovecot;
use tokio::time::{sleep, timeout};

use crate::{Mailbox, letter, write_at};

/// Puts old mail with the subjects `0` and up into the Inbox.
pub fn fill(dovecot: &Dovecot, count: usize, padding: usize) {
    for number in 0..count {
        let path = dovecot.maildir("ann").join(format!("cur/{}.old:2,", 1_000_000 + number));
        write_at(
            &path,
            letter(&number.to_string()) + &"padding..\n".repeat(padding / 10),
            "2020-01-01T00:00:00Z",
        );
    }
    dovecot.own_mail();
}

#[tokio::test]
async fn every_folder_arrives_with_its_role_and_nothing_is_marked() {
    let dovecot = Dovecot::start_with("namespace inbox {\n mailbox Out {\n special_use = \\Sent\n }\n}");
    let folders = [
        ("INBOX", "INBOX", FolderRole::Inbox),
        ("Out", "Out", FolderRole::Sent),
        ("Gesendet", "Gesendet", FolderRole::Sent),
        ("Junk", "Junk", FolderRole::Junk),
        ("Bin", "Bin", FolderRole::Other),
        ("R&-D.&U,BTFw- Caf&AOk-", "R&D.台北 Café", FolderRole::Other),
        ("a \"b\" \\c", "a \"b\" \\c", FolderRole::Other),
    ];
    for (number, (folder, ..)) in folders.iter().enumerate() {
        if !["INBOX", "Junk"].contains(folder) {
            dovecot.run("ann", &[&format!("CREATE {folder:?}")]);
        }
        dovecot.append("ann", folder, &letter(&number.to_string()));
    }
    let mailbox = Mailbox::synced(&dovecot.url("ann")).await;
    for (number, (folder, name, role)) in folders.into_iter().enumerate() {
        let (location, _) = mailbox.find(&number.to_string());
        assert_eq!((location.folder.as_str(), location.role), (name, role));
        assert!(dovecot.seen("ann", folder).is_empty());
    }
}

#[tokio::test]
async fn arrival_is_the_earlier_of_the_server_and_the_trace() {
    let dovecot = Dovecot::start();
    let trace = "Received: by mx; Tue, 5 May 2026 10:00:00 +0000\n";
    for (subject, stored) in [("copied", "2026-09-01T00:00:00Z"), ("early", "2026-05-01T08:00:00Z")] {
        dovecot.append_at("ann", "INBOX", &format!("{trace}{}", letter(subject)), stored.parse().unwrap());
    }
    let mailbox = Mailbox::synced(&dovecot.url("ann")).await;
    assert_eq!(mailbox.find("copied").1.known_at.to_string(), "2026-05-05T10:00:00Z");
    assert_eq!(mailbox.find("early").1.known_at.to_string(), "2026-05-01T08:00:00Z");
}

#[tokio::test]
async fn flags_moves_and_deletions_are_followed_with_and_without_condstore() {
    for config in ["", "imap_capability = IMAP4rev1"] {
        let dovecot = Dovecot::start_with(config);
        fill(&dovecot, 300, 0);
        let mut mailbox = Mailbox::synced(&dovecot.url("ann")).await;
        let id = mailbox.find("298").1.id;

        dovecot.set_flags("ann", "INBOX", 5, "\\Flagged");
        mailbox.sync().await;
        assert_eq!(mailbox.find("4").0.flags, Flags { flagged: true, ..Flags::default() }, "{config}");

        dovecot.move_to("ann", "INBOX", 299, "Archive");
        dovecot.expunge("ann", "INBOX", 300);
        mailbox.sync().await;
        let (location, item) = mailbox.find("298");
        assert_eq!((location.folder.as_str(), item.id, mailbox.titles().len()), ("Archive", id, 299));

        // The count stays the same, and the deletion is far from the newest mail.
        dovecot.expunge("ann", "INBOX", 1);
        dovecot.append("ann", "INBOX", &letter("new"));
        mailbox.sync().await;
        assert!(!mailbox.titles().contains(&"0") && mailbox.titles().contains(&"new"));
        assert_eq!((mailbox.titles().len(), mailbox.sink.puts), (299, 302));
    }
}

#[tokio::test]
async fn folders_may_go_come_back_and_be_renumbered() {
    let dovecot = Dovecot::start();
    dovecot.run("ann", &["CREATE Work"]);
    dovecot.append("ann", "Work", &letter("old"));
    let mut mailbox = Mailbox::synced(&dovecot.url("ann")).await;
    for (from, to) in [("Work", "Play"), ("Play", "Work")] {
        dovecot.run("ann", &[&format!("RENAME {from} {to}")]);
        mailbox.sync().await;
        assert_eq!((mailbox.titles(), mailbox.find("old").0.folder.as_str()), (vec!["old"], to));
    }

    dovecot.run("ann", &["DELETE Work", "CREATE Work"]);
    assert_eq!(dovecot.append("ann", "Work", &letter("new")), 1);
    mailbox.sync().await;
    assert_eq!(mailbox.titles(), ["new"]);

    dovecot.expunge("ann", "Work", 1);
    mailbox.sync().await;
    assert!(mailbox.titles().is_empty());
}

#[tokio::test]
async fn idle_is_quiet_until_mail_arrives_and_may_be_dropped_anywhere() {
    let dovecot = Dovecot::start();
    let mut mailbox = Mailbox::synced(&dovecot.url("ann")).await;
    for micros in [0, 500, 2_000, 700_000] {
        assert!(timeout(Duration::from_micros(micros), mailbox.source.changed()).await.is_err());
        mailbox.sync().await;
    }
    let logins = || dovecot.log().matches("Login: ").count();
    let before = logins();
    let deliver = async {
        sleep(Duration::from_millis(500)).await;
        dovecot.append("ann", "INBOX", &letter("pushed"));
    };
    tokio::join!(mailbox.follow(), deliver);
    assert_eq!((mailbox.titles(), logins()), (vec!["pushed"], before + 1));

    dovecot.append("ann", "Sent", &letter("answer"));
    mailbox.follow().await;
    assert_eq!(mailbox.titles(), ["answer", "pushed"]);
}

#[tokio::test]
async fn a_server_that_hangs_up_on_idle_is_signed_in_to_less_and_less_often() {
    let dovecot = Dovecot::start();
    let url = crate::proxy::in_front_of(&dovecot, |command, upstream| {
        (command != "IDLE").then(|| upstream.ask(command))
    });
    let start = std::time::Instant::now();
    let mut mailbox = Mailbox::synced(&url).await;
    for _ in 0..2 {
        mailbox.source.changed().await;
        mailbox.sync().await;
    }
    assert!(start.elapsed() >= Duration::from_secs(3 + 6));
}

#[tokio::test]
async fn a_lost_connection_ends_the_wait_and_is_made_again() {
    let mut dovecot = Dovecot::start();
    let mut mailbox = Mailbox::synced(&dovecot.url("ann")).await;
    let stop = async {
        sleep(Duration::from_millis(300)).await;
        dovecot.stop();
    };
    tokio::join!(timeout(Duration::from_secs(40), mailbox.source.changed()), stop).0.unwrap();
    assert!(mailbox.source.sync(&mut mailbox.sink).await.unwrap_err().cause.starts_with("cannot reach"));
    dovecot.restart();
    dovecot.append("ann", "INBOX", &letter("back"));
    mailbox.sync().await;
    assert_eq!(mailbox.titles(), ["back"]);
}
