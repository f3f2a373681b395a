//! Whole `matins search` processes, and calls through `matins mcp`. The queries are drawn from the
//! stored mail of all ages, so they suit any mailbox.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use fastrand::Rng;
use matins_testkit::home::TestHome;
use matins_testkit::mcp_client::McpClient;
use serde_json::json;

use crate::made_up::days;
use crate::measure::Samples;
use crate::report::Row;
use crate::stage::{Stage, list};

const RUNS_OF_A_KIND: usize = 60;
const COMMON_WORDS: usize = 40;

/// Makes a query of one kind from the words of one mail, so that it has an answer.
type Kind = (&'static str, fn(&mut Specimen) -> String);

const KINDS: [Kind; 7] = [
    ("a rare word", |mail| mail.rare()),
    ("a common word", |mail| mail.common()),
    ("three common words", |mail| [mail.common(), mail.common(), mail.common()].join(" ")),
    ("a question", |mail| {
        format!("what did they say about the {} {} and {}?", mail.common(), mail.any(), mail.rare())
    }),
    ("a question with a name and a date", |mail| {
        let name = mail.from.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_owned();
        format!("what did {name} say about the {} {} on {}?", mail.any(), mail.rare(), mail.before)
    }),
    ("filters", |mail| match mail.rng.u8(..4) {
        0 => format!("from:{}", mail.from),
        1 => format!("from:{} {}", mail.from.clone(), mail.common()),
        2 => format!("{} before:{}", mail.common(), mail.before),
        _ => format!("{} has:attachment", mail.common()),
    }),
    ("the empty query", |_| String::new()),
];

struct Specimen {
    from: String,
    /// A date soon after it.
    before: String,
    /// The most widespread first.
    words: Vec<String>,
    /// How many of them are among the commonest of the mailbox.
    common: usize,
    rng: Rng,
}

impl Specimen {
    fn common(&mut self) -> String {
        self.words[self.rng.usize(..self.common)].clone()
    }

    fn any(&mut self) -> String {
        self.words[self.rng.usize(..self.words.len())].clone()
    }

    fn rare(&mut self) -> String {
        self.words[self.rng.usize(self.words.len() * 9 / 10..self.words.len())].clone()
    }
}

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (home, _daemon) = stage.running()?;
    let mut rng = Rng::with_seed(stage.options.seed);
    let mut specimens = specimens(stage, home, &mut rng);
    ensure!(!specimens.is_empty(), "the mail has no words to search for");

    let (mut all, mut rows) = (Samples::default(), Vec::new());
    for (kind, make) in KINDS {
        let (mut samples, mut answered) = (Samples::default(), 0);
        for _ in 0..RUNS_OF_A_KIND {
            let place = rng.usize(..specimens.len());
            let query = make(&mut specimens[place]);
            let found = samples.time(|| xtask::read(&mut home.command(&["--json", "search", &query])))?;
            answered += usize::from(!list(&serde_json::from_str(&found)?).is_empty());
        }
        // Finding nothing is quick. Only `has:attachment` may honestly do so.
        ensure!(answered >= RUNS_OF_A_KIND / 2, "only {answered} searches for {kind} found anything");
        rows.push(Row::p95(format_args!("`search`: {kind}"), &samples, Some(20.0)));
        all.0.extend(samples.0);
    }
    rows.insert(0, Row::p95("`search`: all kinds", &all, Some(20.0)));
    rows.push(through_mcp(home, &mut specimens)?);
    Ok(rows)
}

/// On one connection, with the gate, the masks and the audit entry.
fn through_mcp(home: &TestHome, specimens: &mut [Specimen]) -> Result<Row> {
    let (mut client, mut samples, mut answered) =
        (McpClient::connect(home, "bench", &[]), Samples::default(), 0);
    for (mail, (_, make)) in specimens.iter_mut().zip(KINDS.iter().cycle()) {
        let arguments = json!({ "query": make(mail) });
        let found = samples.time(|| Ok(client.call("search", arguments)))?;
        answered += usize::from(found.get(0).is_some());
    }
    ensure!(answered * 2 >= specimens.len(), "only {answered} searches through MCP found anything");
    Ok(Row::p95("`search` through `matins mcp`", &samples, Some(50.0)))
}

/// The last mails before every 50th day of the last four years.
fn specimens(stage: &Stage, home: &TestHome, rng: &mut Rng) -> Vec<Specimen> {
    let (mut specimens, mut spread) = (Vec::new(), BTreeMap::<String, usize>::new());
    for step in 0..30 {
        let before = (stage.now - days(50 * step)).strftime("%F").to_string();
        for found in
            list(&home.json(&["search", &format!("before:{before}"), "--kind", "mail", "--limit", "5"]))
        {
            let mail = home.json(&["show", found["id"].as_str().unwrap_or_default()]);
            let [text, from] =
                ["text", "from"].map(|field| mail[field].as_str().unwrap_or_default().to_lowercase());
            let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
            let words: Vec<String> = words.map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect();
            words.iter().for_each(|word| *spread.entry(word.clone()).or_default() += 1);
            specimens.push(Specimen { from, before: before.clone(), words, common: 0, rng: rng.fork() });
        }
    }
    let mut ranked: Vec<&String> = spread.keys().collect();
    ranked.sort_by_key(|word| Reverse(spread[*word]));
    ranked.truncate(COMMON_WORDS);
    for mail in &mut specimens {
        // So that equally rare words are not in the order of the alphabet.
        rng.shuffle(&mut mail.words);
        mail.words.sort_by_key(|word| Reverse(spread[word]));
        mail.common = mail.words.iter().filter(|word| ranked.contains(word)).count();
    }
    specimens.retain(|mail| mail.common > 0);
    specimens
}
