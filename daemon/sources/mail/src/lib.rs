//! Mail from IMAP, Maildir, mbox and .eml, and out by SMTP. A sync only reads: nothing is marked,
//! moved or deleted.

mod batcher;
mod discover;
mod files;
mod imap;
mod integration;
mod outgoing;
mod parse;
mod role;
mod server;
mod source;
mod wire;

pub use integration::MailIntegration;
