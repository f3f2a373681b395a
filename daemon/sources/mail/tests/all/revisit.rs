//! Going back to a mail whose place has changed since the sync.

use matins_domain::Attached;
use matins_testkit::attachments::{ANY_TYPE, multipart, part};
use matins_testkit::dovecot::Dovecot;

use crate::{Mailbox, write};

fn with_file(subject: &str) -> String {
    format!("Subject: {subject}\n{}\n", multipart("Hello", &[part("a.txt", ANY_TYPE, subject.as_bytes())]))
}

async fn file_of(mailbox: &mut Mailbox, subject: &str) -> Option<String> {
    let location = mailbox.find(subject).0.clone();
    match mailbox.source.attached(&location, &mut mailbox.sink).await.unwrap() {
        Attached::Documents(mut files, _) => Some(String::from_utf8(files.remove(0).bytes).unwrap()),
        Attached::Missing => None,
        Attached::HeldBack(clause) => panic!("{clause}"),
    }
}

#[tokio::test]
async fn an_mbox_that_was_compacted_gives_the_right_mail_or_none() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.mbox");
    let entry = |subject| format!("From a@b Mon May  4 10:00:00 2026\n{}\n", with_file(subject));
    write(&path, entry("one") + &entry("two"));
    let mut mailbox = Mailbox::at(&path).await;
    assert_eq!(file_of(&mut mailbox, "one").await.unwrap(), "one");
    write(&path, entry("two"));
    assert_eq!(file_of(&mut mailbox, "one").await, None);
    assert_eq!(file_of(&mut mailbox, "two").await.unwrap(), "two");
}

#[tokio::test]
async fn a_uid_that_is_gone_or_now_means_another_mail_gives_none() {
    let dovecot = Dovecot::start();
    dovecot.run("ann", &["CREATE Work"]);
    let uid = dovecot.append("ann", "INBOX", &with_file("gone"));
    dovecot.append("ann", "INBOX", &with_file("stays"));
    dovecot.append("ann", "Work", &with_file("replaced"));
    let mut mailbox = Mailbox::synced(&dovecot.url("ann")).await;
    dovecot.expunge("ann", "INBOX", uid);
    dovecot.run("ann", &["DELETE Work", "CREATE Work"]);
    dovecot.append("ann", "Work", &with_file("another"));
    assert_eq!(file_of(&mut mailbox, "gone").await, None);
    assert_eq!(file_of(&mut mailbox, "replaced").await, None);
    assert_eq!(file_of(&mut mailbox, "stays").await.unwrap(), "stays");
}
