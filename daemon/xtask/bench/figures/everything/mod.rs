//! Every path that somebody waits for, with the first sync and the idle daemon's memory, at each size.

mod tables;

use std::collections::BTreeMap;

use anyhow::Result;
use matins_testkit::home::TestHome;

use crate::homes::{FirstSync, Size, Sources};
use crate::interrupt;
use crate::measure::{Samples, proc_kib, pss_mib, settle};
use crate::paths::{Caller, Door, Inventory, Sample, Visitor};
use crate::report::Row;
use crate::stage::Stage;

/// Ten times the items may take ten times as long, and this much more.
const MOST_SYNC_GROWTH: f64 = 1.25;
const MOST_MEMORY_GROWTH_MIB: f64 = 2.0;

struct Measured {
    size: Size,
    sync: Option<FirstSync>,
    /// After starting, and after all the paths.
    idle: [Memory; 2],
    /// Without times where a sample failed.
    paths: BTreeMap<(Door, String), Option<Samples>>,
}

#[derive(Clone, Copy)]
struct Memory {
    pss_mib: f64,
    /// The part that is not mapped from files.
    own_mib: f64,
}

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (caller, mut inventory, mut all) = (Caller::start()?, None, Vec::new());
    for size in stage.options.sizes.iter().copied() {
        let sources = Sources::of(stage, size)?;
        if sources.is_some() || size == Size::Empty {
            let home = stage.new_home();
            let sync = sources.as_ref().map(|it| it.fill(&home, stage.options.sync_afresh)).transpose()?;
            home.ok(&["connect", "model", &caller.model.url()]);
            home.ok(&["connect", "webhook", &stage.webhook.url()]);
            all.push(Measured { sync, ..measure(stage, size, &home, &caller, &mut inventory)? });
        }
    }
    let mut rows: Vec<Row> = all.iter().flat_map(verdicts).chain(growth(&all)).collect();
    stage.tables.borrow_mut().extend([tables::by_size(&all), tables::slowest(&all)]);
    if let Some(inventory) = inventory {
        let mut untimed = inventory.untimed();
        let unexplained = tables::names(&untimed.remove(&None).unwrap_or_default());
        let result = if unexplained.is_empty() { "None" } else { &unexplained };
        rows.push(
            Row::new("Paths with neither a sample nor a reason", result)
                .target("none", unexplained.is_empty()),
        );
        stage.tables.borrow_mut().push(tables::untimed(&untimed));
    }
    Ok(rows)
}

fn measure(
    stage: &Stage,
    size: Size,
    home: &TestHome,
    caller: &Caller,
    inventory: &mut Option<Inventory>,
) -> Result<Measured> {
    let daemon = home.start();
    let at_rest = || {
        settle(daemon.id())?;
        let own_mib = proc_kib(&format!("{}/smaps_rollup", daemon.id()), "Pss_Anon")? / 1024.0;
        anyhow::Ok(Memory { pss_mib: pss_mib(daemon.id())?, own_mib })
    };
    let started = at_rest()?;
    let mut visitor = Visitor::arrive(home, caller, stage.now)?;
    let inventory = match inventory {
        Some(taken) => taken,
        None => inventory.insert(Inventory::take(&visitor)?),
    };
    let samples = Door::ALL.into_iter().flat_map(|door| inventory.samples(door));
    let samples: Vec<(String, Sample)> =
        samples.map(|it| (it.timed.clone(), it)).chain(visitor.pages()).collect();

    let (only, mut paths) = (&stage.options.only, BTreeMap::new());
    for (name, sample) in samples {
        let label = format!("{} {name}", sample.door);
        if only.is_empty() || only.iter().any(|text| label.contains(text)) {
            let times = visitor.time(&sample, size.limit_ms());
            interrupt::check()?;
            match &times {
                Ok(times) => eprintln!("  {size}: {:.1} ms for {label}", times.percentile(95)),
                Err(error) => {
                    eprintln!("  {size}: no time for {label}: {}", format!("{error:#}").replace('\n', " "))
                }
            }
            paths.insert((sample.door, name), times.ok());
        }
    }
    Ok(Measured { size, sync: None, idle: [started, at_rest()?], paths })
}

fn verdicts(measured: &Measured) -> [Row; 2] {
    let (size, limit) = (measured.size, measured.size.limit_ms());
    let times: Vec<f64> = measured.paths.values().flatten().map(|times| times.percentile(95)).collect();
    let over = times.iter().filter(|ms| **ms > limit).count();
    let failed = measured.paths.len() - times.len();
    [
        Row::new(
            format_args!("Paths over {limit} ms in the {size} home"),
            format_args!("{over} of {}", times.len()),
        )
        .target("none", over == 0),
        // An empty home has no mail to show and no loop to close.
        match Row::new(format_args!("Samples that failed in the {size} home"), failed) {
            row if size == Size::Empty => row,
            row => row.target("none", failed == 0),
        },
    ]
}

fn growth(all: &[Measured]) -> Vec<Row> {
    let [Some(usual), Some(tenfold)] =
        [Size::Usual, Size::Tenfold].map(|size| all.iter().find(|it| it.size == size))
    else {
        return Vec::new();
    };
    let mut rows = Vec::new();
    if let (Some(usual), Some(tenfold)) = (&usual.sync, &tenfold.sync) {
        let each = |sync: &FirstSync| sync.usage.seconds / sync.items as f64;
        let ratio = each(tenfold) / each(usual);
        let row =
            Row::new("First sync: time for an item, tenfold against usual", format_args!("{ratio:.2} times"));
        rows.push(row.under(ratio, MOST_SYNC_GROWTH, "times"));
    }
    for (place, when) in ["after starting", "after every path"].into_iter().enumerate() {
        let mib = tenfold.idle[place].own_mib - usual.idle[place].own_mib;
        let figure = format!("Idle memory not mapped from files {when}, tenfold less usual");
        rows.push(Row::new(figure, format_args!("{mib:.1} MiB")).under(mib, MOST_MEMORY_GROWTH_MIB, "MiB"));
    }
    rows
}
