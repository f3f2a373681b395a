//! aiosmtpd, a real SMTP server that asks for no sign-in, keeps every mail and passes none on.
//! For one with a sign-in, put [`crate::dovecot::Dovecot::start_relaying_to`] in front of it.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::process::{Server, free_port};

pub struct Smtp {
    // Before the folder, so that it stops first.
    _server: Server,
    folder: TempDir,
    pub port: u16,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delivery {
    /// Of the envelope, as is `to`.
    pub from: String,
    pub to: Vec<String>,
    /// Still encoded, with lines that end in LF, and with the envelope added as `X-` headers.
    pub raw: String,
}

impl Smtp {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// With more of aiosmtpd's options, such as `--size`.
    pub fn start_with(options: &[&str]) -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let mut command = Command::new("aiosmtpd");
        command
            .args(["--nosetuid", "--listen", &format!("127.0.0.1:{port}")])
            .args(options)
            .args(["--class", "aiosmtpd.handlers.Mailbox"])
            .arg(folder.path().join("mail"))
            .stderr(Stdio::null());
        Self { _server: Server::start(&mut command, port), folder, port }
    }

    pub fn url(&self) -> String {
        format!("smtp://127.0.0.1:{}", self.port)
    }

    /// Every mail that was accepted, the oldest first.
    pub fn received(&self) -> Vec<Delivery> {
        let entries = self.folder.path().join("mail/new").read_dir().unwrap();
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort_by_key(|file| serial_number(file));
        files.iter().map(|file| Delivery::read(fs::read_to_string(file).unwrap())).collect()
    }
}

/// Python names the files `TIME.M…P…Q<number>.HOST`.
fn serial_number(file: &Path) -> u32 {
    let name = file.file_name().unwrap().to_str().unwrap();
    name.split(['Q', '.']).nth(2).unwrap().parse().unwrap()
}

impl Delivery {
    fn read(raw: String) -> Self {
        let to = header(&raw, "X-RcptTo").unwrap().split(", ").map(String::from).collect();
        Self { from: header(&raw, "X-MailFrom").unwrap(), to, raw }
    }

    /// Unfolded, but not decoded.
    pub fn header(&self, name: &str) -> Option<String> {
        header(&self.raw, name)
    }

    /// Not decoded: only short lines of ASCII are sure to read as they were written.
    pub fn body(&self) -> &str {
        self.raw.split_once("\n\n").unwrap().1
    }
}

fn header(raw: &str, name: &str) -> Option<String> {
    let head = raw.split_once("\n\n")?.0.replace("\n ", " ");
    let mut fields = head.lines().filter_map(|line| line.split_once(':'));
    fields.rfind(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim().to_owned())
}
