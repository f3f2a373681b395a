//! Mail from IMAP, Maildir, mbox and .eml, and out by SMTP. A sync only reads: nothing is marked,
//! moved or deleted.

mod batcher;
mod connect;
mod discover;
mod email;
mod files;
mod imap;
mod integration;
mod login;
mod outgoing;
mod parse;
mod role;
mod server;
mod settings;
mod source;
mod wire;

pub use email::EmailIntegration;
pub use integration::MailIntegration;
pub use parse::html_to_text;
