//! Markdown tables with a column for each size.

use std::collections::{BTreeMap, BTreeSet};

use super::{Measured, Memory};
use crate::homes::FirstSync;
use crate::measure::Samples;
use crate::paths::Door;

const ABSENT: &str = "–";

fn line(all: &[Measured], name: &str, cell: impl Fn(&Measured) -> Option<String>) -> String {
    let cells: Vec<String> = all.iter().map(|home| cell(home).unwrap_or_else(|| ABSENT.to_owned())).collect();
    format!("| {name} | {} |\n", cells.join(" | "))
}

fn heading(all: &[Measured], name: &str) -> String {
    line(all, name, |home| Some(format!("{}, limit {} ms", home.size, home.size.limit_ms())))
        + &"|---".repeat(all.len() + 1)
        + "|\n"
}

fn time(home: &Measured, ms: f64) -> String {
    if ms > home.size.limit_ms() { format!("**{ms:.1}**") } else { format!("{ms:.1}") }
}

pub fn by_size(all: &[Measured]) -> String {
    let mut table = heading(all, "Home");
    for door in Door::ALL {
        table += &line(all, &format!("{door}: median and slowest, in ms"), |home| {
            let through = home.paths.iter().filter(|((its, _), _)| *its == door);
            let times =
                Samples(through.filter_map(|(_, times)| Some(times.as_ref()?.percentile(95))).collect());
            let at = |percent| time(home, times.percentile(percent));
            (!times.0.is_empty()).then(|| format!("{}, {} (of {})", at(50), at(100), times.0.len()))
        });
    }
    table += &line(all, "First sync", |home| {
        let FirstSync { items, usage, is_old } = home.sync.as_ref()?;
        let when = if *is_old { ", in an earlier run" } else { "" };
        Some(format!("{items} items in {:.1} s, peak {:.0} MiB{when}", usage.seconds, usage.peak_mib))
    });
    for (place, when) in ["after starting", "after every path"].into_iter().enumerate() {
        table += &line(all, &format!("Idle PSS {when}, and the part not mapped from files"), |home| {
            let Memory { pss_mib, own_mib } = home.idle[place];
            Some(format!("{pss_mib:.1} MiB, {own_mib:.1}"))
        });
    }
    table
}

/// The paths that take more than three quarters of their limit at some size.
pub fn slowest(all: &[Measured]) -> String {
    let mut slow = BTreeSet::new();
    for home in all {
        let is_slow = |times: &Samples| times.percentile(95) > home.size.limit_ms() * 0.75;
        slow.extend(
            home.paths.iter().filter(|(_, times)| times.as_ref().is_some_and(is_slow)).map(|it| it.0),
        );
    }
    slow.into_iter().fold(heading(all, "Slowest paths, in ms"), |table, path| {
        let cell = |home: &Measured| Some(time(home, home.paths.get(path)?.as_ref()?.percentile(95)));
        table + &line(all, &format!("{} `{}`", path.0, path.1), cell)
    })
}

pub fn untimed(by_reason: &BTreeMap<Option<&str>, Vec<(Door, &str)>>) -> String {
    let lines =
        by_reason.iter().map(|(why, paths)| format!("| {} | {} |\n", why.unwrap_or_default(), names(paths)));
    "| Not timed | Paths |\n|---|---|\n".to_owned() + &lines.collect::<String>()
}

pub fn names(paths: &[(Door, &str)]) -> String {
    let name = |(door, name): &(Door, &str)| match door {
        Door::Command => format!("`matins {name}`"),
        _ => format!("`{name}`"),
    };
    paths.iter().map(name).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}
