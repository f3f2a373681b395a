//! Copies in Sent, and drafts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use matins_domain::{Draft, FolderRole, Operation, Receipt, Result};
use matins_testkit::dovecot::{Dovecot, PASSWORD};
use matins_testkit::smtp::Smtp;

use crate::{DONE, Mailbox, connect_sending, letter, mail, maildir, remark, reply, write};

const DELETED: &str = r"\Deleted";

/// Saves one without a recipient, and returns its inverse.
async fn save(mailbox: &mut Mailbox, subject: &str) -> Operation {
    let message_id = format!("{subject}@example.com");
    let draft = Draft { to: Vec::new(), subject: subject.into(), message_id: message_id.clone(), ..reply() };
    let inverse = Operation::DiscardDraft(message_id);
    let receipt = mailbox.source.apply(&Operation::SaveDraft(draft)).await;
    assert_eq!(receipt, Ok(Receipt::Done { remark: None, inverse: Some(inverse.clone()) }));
    mailbox.sync().await;
    let (at, item) = mailbox.find(subject);
    assert!(at.role == FolderRole::Drafts && at.flags.draft && mail(item).to.is_empty());
    inverse
}

fn cause(outcome: Result<Receipt>) -> String {
    outcome.unwrap_err().cause
}

#[tokio::test]
async fn discarding_removes_that_draft_and_no_other_deleted_mail() {
    let dovecot = Dovecot::start();
    let own = dovecot.append("owner", "Drafts", &letter("own"));
    dovecot.set_flags("owner", "Drafts", own, DELETED);
    let mut mailbox = Mailbox::synced(&dovecot.url("owner")).await;
    let discard = save(&mut mailbox, "no").await;
    save(&mut mailbox, "piano").await;

    assert_eq!(mailbox.source.apply(&discard).await, Ok(DONE));
    assert!(dovecot.run("owner", &["STATUS Drafts (MESSAGES)"]).contains("MESSAGES 2"));
    mailbox.sync().await;
    assert_eq!(mailbox.titles(), ["own", "piano"]);
    assert!(cause(mailbox.source.apply(&discard).await).contains("no longer in Drafts"));
    let not_ours = Operation::DiscardDraft("a>\r\nx EXPUNGE".into());
    assert!(cause(mailbox.source.apply(&not_ours).await).contains("not a Message-ID"));
}

#[tokio::test]
async fn without_uidplus_a_draft_is_only_marked() {
    let dovecot = Dovecot::start_with("imap_capability = IMAP4rev1 LITERAL+");
    let own = dovecot.append("owner", "Drafts", &letter("own"));
    dovecot.set_flags("owner", "Drafts", own, DELETED);
    let mut mailbox = Mailbox::synced(&dovecot.url("owner")).await;
    let discard = save(&mut mailbox, "no").await;
    assert!(remark(mailbox.source.apply(&discard).await).contains("only marked as deleted"));
    assert!(dovecot.run("owner", &["EXAMINE Drafts", "UID SEARCH DELETED"]).contains("* SEARCH 1 2\r"));
}

#[tokio::test]
async fn a_draft_that_was_edited_on_the_server_is_kept() {
    let dovecot = Dovecot::start();
    let mut mailbox = Mailbox::synced(&dovecot.url("owner")).await;
    let discard = save(&mut mailbox, "no").await;
    let file = dovecot.maildir("owner").join(".Drafts/cur").read_dir().unwrap().next().unwrap().unwrap();
    dovecot.append("owner", "Drafts", &fs::read_to_string(file.path()).unwrap().replace("Agreed", "Never"));
    dovecot.expunge("owner", "Drafts", 1);

    assert!(cause(mailbox.source.apply(&discard).await).contains("was edited"));
    mailbox.sync().await;
    assert!(mailbox.find("no").1.text.starts_with("Never") && !mailbox.find("no").0.flags.deleted);
}

#[tokio::test]
async fn the_folder_is_the_declared_one_or_a_named_one_or_a_new_one() {
    let smtp = Smtp::start();
    let no_sent = "namespace inbox {\nmailbox Sent {\nauto = no\n}\n";
    let declared = "mailbox Out {\nauto = create\nspecial_use = \\Sent\n}\n}";
    for (settings, existing, expected) in [
        (declared, Some("Sent Items"), "Out"),
        ("}", Some("Gesendet"), "Gesendet"),
        ("}", None, "Sent"),
        ("prefix = INBOX.\nseparator = .\n}", None, "INBOX.Sent"),
    ] {
        let dovecot = Dovecot::start_with(&format!("{no_sent}{settings}"));
        existing.map(|name| dovecot.run("owner", &[&format!("CREATE {name:?}")]));
        let connection = connect_sending(&dovecot.url("owner"), &smtp.url(), Some(PASSWORD)).await.unwrap();
        let mut mailbox = Mailbox::open(&connection);
        assert_eq!(mailbox.send(reply()).await, Ok(DONE));
        assert_eq!(dovecot.seen("owner", expected), [1]);
        mailbox.sync().await;
        assert_eq!(mailbox.find("Re: plan").0.role, FolderRole::Sent);
    }
}

#[tokio::test]
async fn a_copy_that_the_provider_filed_is_not_doubled() {
    let (smtp, dovecot) = (Smtp::start(), Dovecot::start());
    dovecot.append("owner", "Sent", &letter("filed"));
    let connection = connect_sending(&dovecot.url("owner"), &smtp.url(), Some(PASSWORD)).await.unwrap();
    let draft = Draft { message_id: "filed@example.org".into(), ..reply() };
    assert_eq!(Mailbox::open(&connection).send(draft).await, Ok(DONE));
    assert!(dovecot.run("owner", &["STATUS Sent (MESSAGES)"]).contains("MESSAGES 1"));
}

#[tokio::test]
async fn a_full_account_refuses_a_draft() {
    let quota =
        "mail_plugins = quota\nplugin {\nquota = maildir\nquota_rule = *:bytes=10\nquota_grace = 0\n}";
    let dovecot = Dovecot::start_with(quota);
    let mut mailbox = Mailbox::synced(&dovecot.url("owner")).await;
    let cause = cause(mailbox.source.apply(&Operation::SaveDraft(reply())).await);
    assert!(cause.contains("refused to add to Drafts") && cause.contains("Quota"), "{cause}");
}

#[tokio::test]
async fn a_maildir_gets_its_copy_in_its_own_layout() {
    let smtp = Smtp::start();
    for (folders, expected) in [
        (&[""][..], Some("/.Sent")),
        (&["", ".Sent Items"], Some("/.Sent Items")),
        (&["", "Lists"], Some("/Sent")),
        (&["work/INBOX"], Some("/work/Sent")),
        (&["work/INBOX", "home/INBOX", "home/Sent"], None),
    ] {
        let root = tempfile::tempdir().unwrap();
        folders.iter().for_each(|name| fs::create_dir_all(root.path().join(name).join("cur")).unwrap());
        let mut mailbox = Mailbox::sending(root.path(), &smtp.url()).await;
        let receipt = mailbox.send(reply()).await;
        mailbox.sync().await;
        let Some(expected) = expected else {
            assert!(remark(receipt).contains("several accounts") && mailbox.titles().is_empty());
            continue;
        };
        let (at, copy) = mailbox.find("Re: plan");
        assert_eq!((receipt, at.folder.as_str(), at.role), (Ok(DONE), expected, FolderRole::Sent));
        assert!(at.flags.seen && mail(copy).ancestors == reply().ancestors);
        assert_eq!(fs::metadata(at.path.as_ref().unwrap()).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[tokio::test]
async fn a_draft_in_a_maildir_is_discarded_unless_it_was_edited() {
    let root = maildir();
    write(&root.path().join(".Drafts/cur/1.own:2,DT"), letter("own"));
    let mut mailbox = Mailbox::at(root.path()).await;
    let (renamed, edited) = (save(&mut mailbox, "renamed").await, save(&mut mailbox, "edited").await);
    let path = |title| PathBuf::from(mailbox.find(title).0.path.as_ref().unwrap());
    fs::rename(path("renamed"), root.path().join(".Drafts/cur/2.host,U=7:2,DFS")).unwrap();
    write(
        &path("edited"),
        fs::read_to_string(path("edited")).unwrap().replace("Subject", "To: a@b.c\nSubject"),
    );

    assert_eq!(mailbox.source.apply(&renamed).await, Ok(DONE));
    assert!(cause(mailbox.source.apply(&renamed).await).contains("no longer in Drafts"));
    assert!(cause(mailbox.source.apply(&edited).await).contains("was edited"));
    mailbox.sync().await;
    assert_eq!(mailbox.titles(), ["edited", "own"]);
}
