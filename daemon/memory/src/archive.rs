//! Files a finished day under `daily/`.

use std::path::Path;

use jiff::civil::Date;
use matins_domain::Result;

use crate::day::Day;
use crate::generated::Generated;
use crate::{file, folder};

/// Only ever adds, and adds nothing when it is repeated after a crash.
pub fn keep(root: &Path, date: Date, text: &str, generated: &Generated) -> Result<()> {
    file::edit(&folder::make_way(root, &format!("daily/{date}.md"))?, |kept| {
        let body = text.trim_start_matches('\u{feff}');
        Ok(if kept.is_empty() {
            text.to_owned()
        } else if kept.contains(body) || Day::parse(kept, generated).date == Some(date) {
            file::with_missing_lines(kept, text)
        } else {
            file::joined(kept, body)
        })
    })?;
    Ok(())
}
