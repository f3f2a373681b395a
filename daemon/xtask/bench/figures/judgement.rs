//! Whether the owner owes a reply, on labelled threads and with no model. Only counts are printed,
//! so that the half kept aside stays unseen.

use matins_testkit::threads::{self, LANGUAGES, Score};

use crate::report::Row;
use crate::stage::Stage;

const LEAST_PRECISION: f64 = 90.0;
const LEAST_RECALL: f64 = 80.0;

pub fn run(stage: &Stage) -> Vec<Row> {
    let mut rows = Vec::new();
    for (folder, half, has_targets) in [("aside", "kept aside", true), ("working", "worked on", false)] {
        let threads = threads::read(folder);
        let verdicts = threads::judge(&stage.binary(), &threads);
        let figure = format!("Replies owed in {} threads {half}", threads.len());
        let score = Score::of(&verdicts);
        for (name, result, percent, least) in [
            ("precision", precision(&score), score.precision(), LEAST_PRECISION),
            ("recall", recall(&score), score.recall(), LEAST_RECALL),
        ] {
            let row = Row::new(format_args!("{figure}, {name}"), result);
            rows.push(match has_targets {
                true => row.target(format_args!("at least {least}%"), percent >= least),
                false => row,
            });
        }
        rows.extend(LANGUAGES.map(|language| {
            let score = Score::of(verdicts.iter().filter(|verdict| verdict.thread.language == language));
            let result = format!("precision {}, recall {}", precision(&score), recall(&score));
            Row::new(format_args!("Those in `{language}`"), result)
        }));
    }
    rows
}

fn precision(score: &Score) -> String {
    format!("{:.1}% ({} of {} opened)", score.precision(), score.found, score.opened)
}

fn recall(score: &Score) -> String {
    format!("{:.1}% ({} of {} owed)", score.recall(), score.found, score.owed)
}
