//! How often a question finds a right note, on LoCoMo (Maharana et al. 2024; Snap Research, CC BY-NC 4.0).
//! Each conversation gets a home, with a note for each session, and each question is put as it stands.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use matins_testkit::embeddings::e5_small;
use matins_testkit::home::TestHome;
use serde_json::Value;

use crate::measure::Samples;
use crate::report::Row;
use crate::stage::{Stage, list};

/// In percent: a right note first, and among the first five.
const BY_WORDS: [f64; 2] = [75.0, 94.0];
const WITH_EMBEDDINGS: [f64; 2] = [80.0, 96.0];

#[derive(Default)]
struct Score {
    /// For each question, the place of the first right note, from 0.
    places: Vec<Option<usize>>,
    times: Samples,
}

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let Some(folder) = matins_testkit::shared_data("locomo") else {
        return Ok(vec![Row::new("Recall", "skipped: LoCoMo is not there")]);
    };
    let samples: Value = serde_json::from_slice(&fs::read(folder.join("conversations.json"))?)?;
    let (mut by_words, mut with_embeddings) = (Score::default(), Score::default());
    for sample in list(&samples) {
        let home = stage.new_home();
        write_notes(&home.scratch().join("notes"), &sample["conversation"])?;
        home.ok(&["connect", "notes", "./notes"]);
        home.ok(&["sync"]);
        by_words.ask(&home, &sample["qa"])?;
        home.ok(&["connect", "embeddings", "--model", &e5_small().to_string_lossy()]);
        home.ok(&["sync"]);
        with_embeddings.ask(&home, &sample["qa"])?;
    }
    let rows =
        [by_words.rows("Recall", BY_WORDS), with_embeddings.rows("Recall with embeddings", WITH_EMBEDDINGS)];
    Ok(rows.into_iter().flatten().collect())
}

/// The date is in the text alone, as the dataset words it.
fn write_notes(folder: &Path, conversation: &Value) -> Result<()> {
    fs::create_dir_all(folder)?;
    let sessions = (1..).map_while(|number| Some((number, conversation.get(format!("session_{number}"))?)));
    for (number, turns) in sessions {
        let when =
            conversation[format!("session_{number}_date_time")].as_str().context("a session has no date")?;
        let mut text = format!("# Session {number}\n\n{when}\n");
        for turn in list(turns) {
            let [speaker, said] = ["speaker", "text"].map(|field| turn[field].as_str().unwrap_or_default());
            let photo =
                turn["blip_caption"].as_str().map(|caption| format!(" [{caption}]")).unwrap_or_default();
            text += &format!("\n{speaker}: {}{photo}\n", said.trim());
        }
        fs::write(folder.join(format!("session-{number}.md")), text)?;
    }
    Ok(())
}

/// The titles of the notes that hold its evidence. "D3:7" is turn 7 of session 3, and one entry may have several.
fn right_titles(question: &Value) -> Vec<String> {
    let ids = list(&question["evidence"]).iter().filter_map(Value::as_str).flat_map(|ids| ids.split('D'));
    let session = |id: &str| id.trim_start_matches(':').split_once(':')?.0.parse::<u32>().ok();
    ids.filter_map(session).map(|number| format!("Session {number}")).collect()
}

impl Score {
    fn ask(&mut self, home: &TestHome, questions: &Value) -> Result<()> {
        for question in list(questions) {
            let (right, typed) = (right_titles(question), question["question"].as_str().unwrap_or_default());
            if !right.is_empty() {
                let found = self.times.time(|| Ok(home.json(&["search", typed])))?;
                let is_right = |found: &Value| right.iter().any(|title| found["title"] == **title);
                self.places.push(list(&found).iter().position(is_right));
            }
        }
        Ok(())
    }

    fn rows(&self, figure: &str, [first, five]: [f64; 2]) -> [Row; 3] {
        let row = |name: &str, within: usize, least: f64| {
            let (hits, all) =
                (self.places.iter().flatten().filter(|place| **place < within).count(), self.places.len());
            let percent = 100.0 * hits as f64 / all as f64;
            Row::new(
                format_args!("{figure}: a right note {name}"),
                format_args!("{percent:.1}% ({hits} of {all})"),
            )
            .target(format_args!("at least {least}%"), percent >= least)
        };
        let time = Row::p95(format_args!("{figure}: a question"), &self.times, None);
        [row("comes first", 1, first), row("is in the top five", 5, five), time]
    }
}
