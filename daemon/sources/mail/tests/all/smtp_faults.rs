//! A stand-in, written from RFC 5321, that goes wrong at one step.

use std::time::Duration;

use matins_domain::{Draft, Receipt, Remedy, Result, Secret};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::{DONE, Mailbox, connect, maildir, reply};

const HANG_UP: &str = "hang up";
const GO_ON_AND_RESET: &str = "go on, and reset";
const SILENCE: &str = "silence";

/// Gives `fault` to the first line that starts with `step`. Returns whether a whole mail came.
async fn serve(listener: TcpListener, step: &str, fault: &str) -> bool {
    let mut stream = BufReader::new(listener.accept().await.unwrap().0);
    let (mut line, mut in_data, mut is_whole) = ("greeting".to_owned(), false, false);
    while !line.is_empty() {
        is_whole |= line == ".\r\n";
        let answer = match line.split([' ', '\r']).next().unwrap() {
            _ if line.starts_with(step) => fault,
            _ if in_data && line != ".\r\n" => "",
            "greeting" => "220 ready",
            "EHLO" => "250-stand-in\r\n250 AUTH PLAIN",
            "AUTH" => "235 welcome",
            "DATA" => "354 go on",
            "QUIT" => "221 bye",
            _ => "250 ok",
        };
        match answer {
            HANG_UP => break,
            GO_ON_AND_RESET => {
                stream.write_all(b"354 go on\r\n").await.unwrap();
                stream.get_ref().set_zero_linger().unwrap();
                break;
            }
            SILENCE => {
                tokio::time::pause();
                // The clock now jumps to the client's time limit, or else to this one.
                let left = tokio::time::timeout(Duration::from_secs(3600), stream.read_line(&mut line)).await;
                tokio::time::resume();
                assert!(left.is_ok(), "the client waits for ever");
                break;
            }
            "" => {}
            _ => {
                in_data = answer.starts_with("354");
                stream.write_all(format!("{answer}\r\n").as_bytes()).await.unwrap();
            }
        }
        line.clear();
        stream.read_line(&mut line).await.ok();
    }
    is_whole
}

/// The outcome, and whether the server got the whole mail. Only a mail that was sent has a copy.
async fn attempt(step: &str, fault: &str) -> (Result<Receipt>, bool) {
    let (root, listener) = (maildir(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let mut connection = connect(root.path().to_str().unwrap()).await;
    connection
        .settings
        .insert("smtp".into(), format!("smtp://ann@{}", listener.local_addr().unwrap()).into());
    connection.secret = Some(Secret::new("hunter2"));
    let mut mailbox = Mailbox::open(&connection);
    let draft = Draft { cc: vec!["bob@example.org".into()], body: "Agreed.".into(), ..reply() };
    let outcome = tokio::join!(mailbox.send(draft), serve(listener, step, fault));
    assert_eq!(root.path().join(".Sent").exists(), outcome.0 == Ok(DONE), "{step} {fault}");
    outcome
}

#[tokio::test]
async fn a_failure_before_the_final_dot_means_that_nothing_was_sent() {
    for (step, fault, remedy, cause) in [
        ("greeting", "421 busy", Remedy::Wait, "refused the connection (421 busy)"),
        ("greeting", SILENCE, Remedy::Wait, "did not answer in time"),
        ("EHLO", HANG_UP, Remedy::Wait, "was lost"),
        ("AUTH", "535 5.7.8 not hunter2", Remedy::SignIn, "refused the password of ann"),
        ("AUTH", "454 4.7.0 later", Remedy::Wait, "takes no sign-in at the moment"),
        ("AUTH", SILENCE, Remedy::Wait, "did not answer in time"),
        ("MAIL", "553 not yours", Remedy::Fix, "the sender owner@example.com (553 not yours)"),
        ("RCPT TO:<bob", "550 unknown", Remedy::Fix, "the recipient bob@example.org (550 unknown)"),
        ("RCPT TO:<bob", "450 greylisted", Remedy::Wait, "the recipient bob@example.org"),
        ("RCPT", SILENCE, Remedy::Wait, "did not answer in time"),
        ("DATA", "250 ok", Remedy::Wait, "out of turn"),
        ("DATA", HANG_UP, Remedy::Wait, "was lost"),
        ("DATA", GO_ON_AND_RESET, Remedy::Wait, "was lost"),
    ] {
        let (outcome, is_whole) = attempt(step, fault).await;
        let failure = outcome.unwrap_err();
        assert!(
            !is_whole && failure.remedy == remedy && failure.cause.contains(cause),
            "{step}: {failure:?}"
        );
        assert!(!format!("{failure:?}").contains("hunter2"));
    }
}

#[tokio::test]
async fn after_the_final_dot_only_an_answer_settles_it() {
    for fault in [HANG_UP, SILENCE, "nonsense", "354 what"] {
        assert!(matches!(attempt(".", fault).await, (Ok(Receipt::Unknown(_)), true)), "{fault}");
    }
    assert_eq!(attempt(".", "451 later").await.0.unwrap_err().remedy, Remedy::Wait);
    assert_eq!(attempt(".", "554 spam").await.0.unwrap_err().remedy, Remedy::Fix);
    for fault in [HANG_UP, SILENCE] {
        assert_eq!(attempt("QUIT", fault).await, (Ok(DONE), true));
    }
}
