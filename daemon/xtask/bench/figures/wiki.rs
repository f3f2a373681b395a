//! Whole processes of `wiki`, on a workspace of 10,000 linked notes.

use std::fs;

use anyhow::{Result, ensure};

use crate::made_up::words::Words;
use crate::measure::Samples;
use crate::report::Row;
use crate::stage::{Stage, list};

const NOTES: usize = 10_000;
const LINKS_EACH: usize = 5;
/// One note in so many has a link that leads nowhere.
const BROKEN: usize = 100;
const RUNS: usize = 20;

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (home, mut words) = (stage.new_home(), Words::new(stage.options.seed));
    home.ok(&["wiki", "new", "default"]);
    let mut random = fastrand::Rng::with_seed(stage.options.seed);
    for number in 0..NOTES {
        let targets =
            (0..LINKS_EACH).map(|_| random.usize(..NOTES)).chain((number % BROKEN == 0).then_some(NOTES));
        let links: String = targets.map(|target| format!("- [[Note {target}]]\n")).collect();
        let (title, text) = (words.phrase(3), words.sentences(5..=40).join("\n"));
        let note = format!("---\ntitle: {title}\ntags: [made-up]\n---\n\n{text}\n\n## See also\n\n{links}");
        fs::write(home.path().join(format!("wiki/20_wiki/Note {number}.md")), note)?;
    }
    let report = home.json(&["wiki", "lint"]);
    let broken = list(&report["findings"]).iter().filter(|finding| finding["kind"] == "broken_link").count();
    ensure!(report["notes"] == NOTES && broken == NOTES / BROKEN, "lint found {broken} broken links");
    let row = |arguments: &[&str], target| {
        let mut samples = Samples::default();
        (0..RUNS).try_for_each(|_| samples.time(|| xtask::read(&mut home.command(arguments))).map(drop))?;
        Ok(Row::p95(format!("`wiki {}` on 10,000 notes", arguments[1]), &samples, target))
    };
    [row(&["wiki", "lint"], Some(1000.0)), row(&["wiki", "trace", &words.phrase(1)], None)]
        .into_iter()
        .collect()
}
