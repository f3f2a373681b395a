//! Sending through real servers.

use matins_domain::{Draft, FolderRole, Integration, Operation, Person, Receipt, Remedy, Secret};
use matins_mail::MailIntegration;
use matins_testkit::dovecot::{Dovecot, PASSWORD};
use matins_testkit::process::free_port;
use matins_testkit::smtp::Smtp;

use crate::{DONE, Mailbox, connect, connect_sending, letter, mail, maildir, remark, reply, rerun, write};

#[tokio::test]
async fn a_reply_is_sent_after_a_sign_in_and_its_copy_joins_the_thread() {
    let smtp = Smtp::start();
    let dovecot = Dovecot::start_relaying_to(&smtp);
    dovecot.append("owner", "INBOX", &letter("plan"));
    let connection =
        connect_sending(&dovecot.url("owner"), &dovecot.smtp_url(), Some(PASSWORD)).await.unwrap();
    MailIntegration.check(&connection).await.unwrap();
    assert_eq!(smtp.received(), []);

    let mut mailbox = Mailbox::open(&connection);
    let draft = Draft { cc: vec!["bob@example.org".into(), "ann@example.org".into()], ..reply() };
    assert_eq!(mailbox.send(draft).await, Ok(DONE));
    let [sent] = &smtp.received()[..] else { panic!("not one mail") };
    assert_eq!(sent.from, "owner@example.com");
    assert_eq!(sent.to, ["ann@example.org", "bob@example.org"]);
    assert_eq!(sent.header("In-Reply-To").unwrap(), "<plan@example.org>");
    assert_eq!(sent.body(), "Agreed.\n.\n..and more\n");
    assert!(jiff::fmt::rfc2822::parse(&sent.header("Date").unwrap()).is_ok());

    mailbox.sync().await;
    let (at, copy) = mailbox.find("Re: plan");
    assert!(at.role == FolderRole::Sent && at.flags.seen && !at.flags.draft);
    assert_eq!(mail(copy).message_id.as_deref(), Some("reply@example.com"));
    assert_eq!(mail(copy).ancestors.last(), mail(mailbox.find("plan").1).message_id.as_ref());
    assert_eq!(copy.text, reply().body);
    assert!(dovecot.seen("owner", "INBOX").is_empty());
}

#[tokio::test]
async fn any_text_arrives_as_it_was_written() {
    let (smtp, root, arrived) = (Smtp::start(), maildir(), tempfile::tempdir().unwrap());
    let mut mailbox = Mailbox::sending(root.path(), &smtp.url()).await;
    let texts = [
        (
            "Zoë \"Z\" Müller",
            "Grüße aus Köln, 会議 🎉 ".repeat(9) + "Ende",
            "Schön.\n.\nFrom here = there".to_owned(),
        ),
        ("山田 太郎", "=?utf-8?q?other_words?=".to_owned(), "会議は明日です。\n.\n".repeat(50) + "以上"),
        ("Doe, Jo <boss@example.org>", "x".repeat(400), "long ".repeat(900) + "\n.\nnul\0"),
        ("", String::new(), String::new()),
    ];
    for (name, subject, body) in texts {
        let from = Person::new(name, "owner@example.com");
        let to = (0..100).map(|number| format!("reader{number}@bücher.example")).collect();
        let draft = Draft { from: from.clone(), to, subject: subject.clone(), body: body.clone(), ..reply() };
        assert_eq!(mailbox.send(draft).await, Ok(DONE));

        let sent = smtp.received().pop().unwrap();
        assert!(sent.raw.is_ascii() && !sent.raw.contains('\0'));
        assert_eq!((sent.to.len(), sent.to[0].as_str()), (100, "reader0@xn--bcher-kva.example"));
        write(&arrived.path().join("mail.eml"), &sent.raw);
        let arrived = Mailbox::at(arrived.path()).await;
        let item = arrived.find(&subject).1;
        assert_eq!((&item.from, &item.text, mail(item).to.len()), (&Some(from), &body, 100));
        mailbox.sync().await;
        assert_eq!(mailbox.find(&subject).1.id, item.id);
    }
}

#[tokio::test]
async fn no_field_adds_a_header_or_a_recipient() {
    let (smtp, root) = (Smtp::start(), maildir());
    let mut mailbox = Mailbox::sending(root.path(), &smtp.url()).await;
    let extra = "\r\nBcc: eve@example.net";
    for wrong in [
        Draft { to: vec![format!("ann@example.org{extra}")], ..reply() },
        Draft { to: vec!["ann@example.org, eve@example.net".into()], ..reply() },
        Draft { cc: vec!["\"ann@example.org>\"@example.net".into()], ..reply() },
        Draft { cc: vec!["zoë@example.org".into()], ..reply() },
        Draft { from: Person::new("", &format!("owner@example.com>{extra}")), ..reply() },
        Draft { message_id: format!("id@example.com>{extra}"), ..reply() },
        Draft { to: Vec::new(), ..reply() },
        Draft { to: vec!["ann@example.org".into(); 101], ..reply() },
        Draft { subject: "x".repeat(901), ..reply() },
        Draft { body: "x".repeat((1 << 20) + 1), ..reply() },
    ] {
        assert_eq!(mailbox.send(wrong).await.unwrap_err().remedy, Remedy::Rephrase);
    }
    assert_eq!(smtp.received(), []);

    let mut ancestors: Vec<_> = (0..500).map(|number| format!("{number}@example.org")).collect();
    ancestors.extend([String::new(), "a b@c".into(), "é@c".into(), "x".repeat(990), format!("a@b>{extra}")]);
    let from = Person::new(&format!("Owner{extra}"), "owner@example.com");
    let body = "One\r.\rRSET\r\n.\r\nTwo".to_owned();
    let draft = Draft { from, subject: format!("Hello{extra}"), body, ancestors, ..reply() };
    assert_eq!(mailbox.send(draft).await, Ok(DONE));
    let [sent] = &smtp.received()[..] else { panic!("not one mail") };
    assert_eq!([sent.header("Bcc"), sent.header("In-Reply-To")], [None, None]);
    assert_eq!(sent.to, ["ann@example.org"]);
    assert_eq!(sent.body(), "One\n.\nRSET\n.\nTwo\n");
    let kept: Vec<_> =
        [0].into_iter().chain(481..500).map(|number| format!("<{number}@example.org>")).collect();
    assert_eq!(sent.header("References").unwrap(), kept.join(" "));
}

#[tokio::test]
async fn files_get_a_password_only_if_their_server_wants_one() {
    let (smtp, root) = (Smtp::start(), maildir());
    let dovecot = Dovecot::start_relaying_to(&smtp);
    let target = root.path().to_str().unwrap();
    let with_user = |url: String| url.replace("://", "://Owner@example.com@");
    let open = connect_sending(target, &with_user(smtp.url()), None).await.unwrap();
    assert_eq!((open.setting("address"), &open.secret), (Some("owner@example.com"), &None));

    let url = with_user(dovecot.smtp_url());
    for (url, password, cause) in [
        (&dovecot.smtp_url(), None, "sends mail only after a sign-in"),
        (&url, None, "the password of Owner@example.com on 127.0.0.1 is needed"),
        (&url, Some("hunter2"), "refused the password of Owner@example.com for sending (535)"),
    ] {
        let failure = connect_sending(target, url, password).await.unwrap_err();
        assert!(failure.remedy == Remedy::SignIn && failure.cause.contains(cause), "{failure:?}");
    }
    let mut connection = connect_sending(target, &url, Some(PASSWORD)).await.unwrap();
    assert_eq!(Mailbox::open(&connection).send(reply()).await, Ok(DONE));
    for secret in [Some(Secret::new("revoked")), None] {
        connection.secret = secret;
        assert_eq!(Mailbox::open(&connection).send(reply()).await.unwrap_err().remedy, Remedy::SignIn);
        assert_eq!(MailIntegration.check(&connection).await.unwrap_err().remedy, Remedy::SignIn);
    }
    assert_eq!(smtp.received().len(), 1);
}

#[tokio::test]
async fn a_missing_or_unwilling_server_is_named_and_no_copy_is_kept() {
    let (smtp, root) = (Smtp::start_with(&["--size", "100"]), maildir());
    let target = root.path().to_str().unwrap();
    let failure = Mailbox::open(&connect(target).await).send(reply()).await.unwrap_err();
    assert!(failure.fix.unwrap().contains("--smtp"));
    let closed = format!("smtp://127.0.0.1:{}", free_port());
    assert!(connect_sending(target, &closed, None).await.unwrap_err().cause.contains("cannot reach"));

    let mut mailbox = Mailbox::sending(root.path(), &smtp.url()).await;
    let failure = mailbox.send(reply()).await.unwrap_err();
    assert!(failure.remedy == Remedy::Fix && failure.cause.contains("refused the mail (552"), "{failure:?}");
    let failure = mailbox.send(Draft { from: Person::default(), ..reply() }).await.unwrap_err();
    assert!(failure.fix.unwrap().contains("--address"));
    mailbox.sync().await;
    assert!(mailbox.titles().is_empty());
}

#[tokio::test]
async fn a_copy_that_cannot_be_kept_is_only_a_remark() {
    let (smtp, root, mut dovecot) = (Smtp::start(), tempfile::tempdir().unwrap(), Dovecot::start());
    let mbox = root.path().join("Sent.mbox");
    let content = format!("From ann Mon May  4 10:00:00 2026\n{}", letter("plan"));
    write(&mbox, &content);
    let mut mailbox = Mailbox::sending(&mbox, &smtp.url()).await;
    assert!(remark(mailbox.send(reply()).await).contains("is not a Maildir"));
    assert!(mailbox.source.apply(&Operation::SaveDraft(reply())).await.is_err());
    assert_eq!(std::fs::read_to_string(&mbox).unwrap(), content);

    let connection = connect_sending(&dovecot.url("owner"), &smtp.url(), Some(PASSWORD)).await.unwrap();
    dovecot.stop();
    assert!(remark(Mailbox::open(&connection).send(reply()).await).starts_with("No copy was kept in Sent"));
    assert_eq!(smtp.received().len(), 2);
}

#[tokio::test]
async fn only_loopback_goes_without_encryption() {
    let (smtp, root) = (Smtp::start(), maildir());
    // The same server, under a name that is not taken for loopback.
    let url = smtp.url().replace("127.0.0.1", "127.1");
    let failure = connect_sending(root.path().to_str().unwrap(), &url, None).await.unwrap_err();
    assert!(failure.cause.contains("offers no encryption"), "{failure:?}");
}

/// Authorities are loaded once in a process, so the trusting half runs in a second one.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn encrypted_sending_needs_a_trusted_certificate() {
    let root = maildir();
    let target = root.path().to_str().unwrap();
    if let Ok(urls) = std::env::var("TRUSTED_URLS") {
        let (implicit, upgraded) = urls.split_once(' ').unwrap();
        for url in [implicit, upgraded] {
            let connection = connect_sending(target, url, Some(PASSWORD)).await.unwrap();
            assert!(matches!(Mailbox::open(&connection).send(reply()).await, Ok(Receipt::Done { .. })));
        }
        // aiosmtpd offers AUTH only after STARTTLS, and knows no user.
        let failure = connect_sending(target, &upgraded.replace("://", "://ann@"), Some(PASSWORD)).await;
        assert!(failure.unwrap_err().cause.contains("(535)"));
        return;
    }
    let behind = Smtp::start();
    let dovecot = Dovecot::start_relaying_to(&behind);
    let [certificate, key] = dovecot.certificate_and_key().map(|path| path.display().to_string());
    let tls = ["--tlscert", &certificate, "--tlskey", &key];
    let strict = Smtp::start_with(&tls);
    let urls = [dovecot.smtps_url().replace("://", "://ann@"), strict.url()];
    for url in &urls {
        let failure = connect_sending(target, url, Some(PASSWORD)).await.unwrap_err();
        assert!(failure.remedy == Remedy::Fix && failure.cause.contains("certificate"), "{failure:?}");
    }
    let lenient = Smtp::start_with(&[&tls[..], &["--no-requiretls"]].concat());
    assert_eq!(Mailbox::sending(root.path(), &lenient.url()).await.send(reply()).await, Ok(DONE));

    rerun(
        "encrypted_sending",
        &[("SSL_CERT_FILE", dovecot.ca().as_ref()), ("TRUSTED_URLS", urls.join(" ").as_ref())],
    );
    assert_eq!([behind.received().len(), strict.received().len()], [1, 1]);
}
