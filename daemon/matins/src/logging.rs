//! The daemon's log: a file a day, two weeks of them.

use std::io::{IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use matins_config::Home;
use matins_domain::{Explain, Result};
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::output::{self, Output};

const FILES_KEPT: usize = 14;
const LINES_SHOWN: usize = 200;
const BYTES_A_DAY: u64 = 5 << 20;
const FULL: &[u8] = b"Today's log is full. Nothing more is written until midnight UTC.\n";

/// A fault that is logged without end must not fill the disk.
struct Rationed<W> {
    files: W,
    day: Date,
    written: u64,
}

/// The appender names its files so.
fn today() -> Date {
    Offset::UTC.to_datetime(Timestamp::now()).date()
}

impl<W: Write> Write for Rationed<W> {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        if self.day != today() {
            (self.day, self.written) = (today(), 0);
        }
        if self.written <= BYTES_A_DAY {
            self.written += line.len() as u64;
            self.files.write_all(if self.written <= BYTES_A_DAY { line } else { FULL })?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.files.flush()
    }
}

pub fn start(home: &Home) -> Result<()> {
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_suffix("log")
        .max_log_files(FILES_KEPT);
    let (files, day) = (files.build(home.logs()).or_fix("cannot open the log")?, today());
    let written = home.logs().join(format!("{day}.log")).metadata().map_or(0, |file| file.len());
    let file = fmt::layer().with_target(false).with_writer(Mutex::new(Rationed { files, day, written }));
    let terminal =
        std::io::stderr().is_terminal().then(|| fmt::layer().with_target(false).with_writer(std::io::stderr));
    // Only our own events: a library's could hold a request, and with it a secret.
    let ours = Targets::new().with_target("matins", Level::INFO);
    tracing_subscriber::registry()
        .with(ours)
        .with(file)
        .with(terminal)
        .try_init()
        .or_fix("cannot start the log")?;
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

pub async fn show(home: &Home, output: Output, follow: bool) -> Result<()> {
    let mut place = (PathBuf::new(), 0);
    let text = read_on(home, &mut place)?;
    let lines: Vec<&str> = text.lines().collect();
    output.list(
        &lines[lines.len().saturating_sub(LINES_SHOWN)..].to_vec(),
        "Nothing is logged yet.",
        ToString::to_string,
    );
    if !follow {
        return Ok(());
    }
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        read_on(home, &mut place)?.lines().for_each(output::print);
    }
}

/// What the newest file holds past `place`.
fn read_on(home: &Home, place: &mut (PathBuf, u64)) -> Result<String> {
    let files = std::fs::read_dir(home.logs()).into_iter().flatten().flatten().map(|entry| entry.path());
    let Some(newest) = files.filter(|path| path.extension() == Some("log".as_ref())).max() else {
        return Ok(String::new());
    };
    if newest != place.0 {
        *place = (newest, 0);
    }
    let mut bytes = Vec::new();
    let mut file = std::fs::File::open(&place.0).or_fix("cannot open the log")?;
    file.seek(SeekFrom::Start(place.1))
        .and_then(|_| file.read_to_end(&mut bytes))
        .or_fix("cannot read the log")?;
    place.1 += bytes.len() as u64;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_days_log_ends_at_its_limit_and_says_so() {
        let (mut log, line) = (Rationed { files: Vec::new(), day: today(), written: 0 }, vec![b'x'; 1 << 20]);
        (0..20).for_each(|_| log.write_all(&line).unwrap());
        assert!(log.files.len() == BYTES_A_DAY as usize + FULL.len() && log.files.ends_with(FULL));
        log.day = log.day.yesterday().unwrap();
        log.write_all(b"A new day").unwrap();
        assert!(log.files.ends_with(b"A new day"));
    }
}
