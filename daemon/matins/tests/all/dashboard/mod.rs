//! The dashboard in headless Chromium, served by the real binary.

mod activity;
mod attachments;
mod catchup;
mod chat;
mod code;
mod connections;
mod events;
mod memory;
mod modes;
mod notes;
mod one_to_ones;
mod papers;
mod people;
mod reader;
mod routing;
mod rules;
mod schedule;
mod search;
mod settings;
mod setup;
mod sign_in;
mod skills;
mod slack;
mod slack_inbox;
mod spheres;
mod stale;
mod tasks;
mod tidying;
mod time;
mod today;
mod tool_servers;
mod travel;
#[cfg(feature = "speech")]
mod voice;
mod wiki;

/// The whole response to the owner's request. Unlike a browser, this sends the path as it is given.
fn request(home: &matins_testkit::home::TestHome, line: &str, form: &str) -> String {
    use std::io::{Read, Write};
    let token = home.ok(&["token"]);
    let mut stream = std::net::TcpStream::connect(("127.0.0.1", home.port)).unwrap();
    write!(
        stream,
        "{line} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\nConnection: close\r\n\
         Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}\r\n\r\n{form}",
        home.port,
        token.trim(),
        form.len()
    )
    .unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}
