//! A bug report. Nothing is filtered out of it: only numbers and this program's own words are put in.

use std::collections::BTreeMap;
use std::path::Path;

use matins_config::{Config, KEYS};
use matins_domain::{Explain, Result};
use matins_store::{Condition, DatabaseFile};
use regex::Regex;
use serde_json::{Value, json};

use super::Finding;
use crate::commands::Shell;

pub fn write(shell: &Shell, findings: &[Finding], file: &Path) -> Result<()> {
    let features = [
        ("embeddings", cfg!(feature = "embeddings")),
        ("speech", cfg!(feature = "speech")),
        ("whatsapp", cfg!(feature = "whatsapp")),
    ];
    let check = |finding: &Finding| json!({ "of": finding.topic, "status": finding.status, "remedy": finding.remedy });
    let databases =
        DatabaseFile::BOTH.map(|database| (database.name(), describe(database, shell.home.root())));
    let report = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "features": BTreeMap::from(features),
        "checks": findings.iter().map(check).collect::<Vec<_>>(),
        "settings_changed": changed(&shell.config),
        "databases": BTreeMap::from(databases),
        "log": log(&shell.home.logs())?,
    });
    shell
        .home
        .write_new(file, format!("{report:#}\n"))
        .or_fix(format_args!("cannot write {}", file.display()))
}

fn changed(config: &Config) -> Vec<&'static str> {
    let untouched = Config::parse("");
    KEYS.iter().map(|key| key.name).filter(|name| config.get(name).ok() != untouched.get(name).ok()).collect()
}

fn describe(database: DatabaseFile, home: &Path) -> Value {
    let condition = match database.condition(home) {
        Ok(Condition::Blank) => "blank",
        Ok(Condition::Older(_)) => "older",
        Ok(Condition::Current) => "current",
        Ok(Condition::Newer) => "newer",
        Ok(Condition::Damaged(_)) => "damaged",
        Err(_) => "locked or unreadable",
    };
    json!({
        "header": condition,
        "migrations": database.migrations(),
        "bytes": home.join(database.name()).metadata().ok().map(|facts| facts.len()),
        "rows": database.census(home).ok().filter(|_| condition == "current").map(BTreeMap::from_iter),
    })
}

/// How many lines there are of each level, and where in the code a thread has crashed.
fn log(folder: &Path) -> Result<BTreeMap<String, u64>> {
    let line = r"(?m)^[0-9T:.-]+Z +(ERROR|WARN|INFO) (?:panicked at (?:\S*/)?([a-z0-9_.-]+/src/[a-z0-9_/]+\.rs:[0-9]+))?";
    let (line, mut counts) = (Regex::new(line).or_fix("cannot read the log")?, BTreeMap::new());
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        for found in line.captures_iter(&String::from_utf8_lossy(&bytes)) {
            let what =
                found.get(2).map_or(found[1].to_owned(), |place| format!("panic at {}", place.as_str()));
            *counts.entry(what).or_default() += 1;
        }
    }
    Ok(counts)
}
