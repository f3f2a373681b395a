//! Files and photos both ways, thumbs and buttons, with the daemon running. The details are tested over Telegram.

mod buttons;
mod every_app;
mod files_in;
mod files_out;
mod photos;
mod thumbs;

use matins_domain::File;
use matins_testkit::chat::Keyboard;
use matins_testkit::telegram::Shown;

use crate::fixtures::*;
use crate::talk::*;

fn file(name: &str, media_type: &str, bytes: &[u8]) -> File {
    File { name: name.into(), media_type: media_type.into(), bytes: bytes.into() }
}

fn photo(mark: &str) -> File {
    file("photo.jpg", "image/jpeg", &[b"\xff\xd8\xff\xe0", mark.as_bytes()].concat())
}

#[track_caller]
fn send(phone: &Phone, file: &File, caption: &str, answer: &str) -> Shown {
    phone.after(|telegram| telegram.attach(file, caption), answer)
}

#[track_caller]
fn reply(desk: &Desk, phone: &Phone, to: &Shown, words: &str, answer: &str) -> Shown {
    wait_for_an_empty_outbox(desk);
    phone.after(|telegram| telegram.reply(to, words), answer)
}

/// Has the letter arrive and the check run.
fn check(desk: &Desk, letter: &Letter) {
    desk.deliver(letter);
    desk.ok(&["sync"]);
    desk.ok(&["run", "check"]);
}

#[track_caller]
fn notice_of(desk: &Desk, phone: &Phone, letter: &Letter) -> Shown {
    let notice = phone.after(|_| check(desk, letter), &letter.subject);
    wait_for_an_empty_outbox(desk);
    notice
}

fn urgent(from: &'static str, subject: &str) -> Letter {
    letter(from, subject, "Could you send me the figures today? It is urgent.")
}

fn stored(desk: &Desk, query: &str) -> String {
    let records = rusqlite::Connection::open(desk.path().join("matins.db")).unwrap();
    records.query_row(&format!("SELECT CAST(({query}) AS TEXT)"), [], |row| row.get(0)).unwrap()
}
