//! Reads a scratch home's state as lines that a scenario's patterns can match.

use std::collections::BTreeSet;
use std::fs;

use jiff::ToSpan;
use matins_attention::{BuiltIn, Scene};
use matins_config::KEYS;
use matins_domain::{Id, Mention, Result, kind};
use serde_json::json;

use super::scenario::Facts;
use super::stage::Stage;

const DAYS_AHEAD: i16 = 14;
const LEAD: usize = 3;

/// All that a chat can change.
pub fn state(stage: &Stage) -> Result<BTreeSet<String>> {
    let (app, scene) = (&stage.dispatcher.app, stage.dispatcher.app.scene()?);
    let (records, moment, memory) = (scene.records, &scene.moment, app.memory());
    let mut facts = Vec::new();
    for key in KEYS {
        facts.push(format!("setting {} = {}", key.name, scene.setting(key.name)?));
    }
    for page in memory.pages()?.into_iter().map(|listed| listed.page).filter(|page| page.name() != "index") {
        let text = memory.read(&page)?.unwrap_or_default();
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        facts.extend(lines.map(|line| format!("memory {page}: {line}")));
    }
    for reminder in records.reminders(moment)? {
        facts.push(format!("reminder {}: {}", reminder.timing.in_words(moment), reminder.text));
    }
    for routine in records.routines()? {
        facts.push(format!("routine {}: {}", routine.timing.in_words(moment), routine.prompt));
    }
    for date in (0..DAYS_AHEAD).map(|ahead| moment.today().saturating_add(ahead.days())) {
        for routine in BuiltIn::all().map(BuiltIn::name) {
            facts.extend(records.is_skipped(routine, date)?.then(|| format!("skipped {routine} {date}")));
        }
    }
    facts.extend(records.paused_until(moment.now)?.map(|until| format!("paused until {until}")));
    for (address, rule) in records.sender_rules()? {
        facts.push(format!("sender {address} {}", json!(rule)));
    }
    facts.extend(records.mail_rules()?.iter().map(|rule| format!("mail rule {}", scene.rule_in_words(rule))));
    let brief = in_brief(&scene)?;
    let named =
        |id: Id| brief.iter().find(|mention| mention.id == id).map_or_else(|| id.to_string(), numbered);
    facts.extend(records.closed_loops()?.into_iter().map(|id| format!("closed {}", named(id))));
    for snooze in scene.snoozes()? {
        facts.push(format!("snoozed until {} {}", moment.local(snooze.until).date(), named(snooze.id)));
    }
    for call in records.pending_approvals(moment.now)?.iter().flat_map(|approval| &approval.calls) {
        facts.push(format!("approval {} {}", call.tool, call.arguments));
    }
    for file in fs::read_dir(stage.maildir.join(".Drafts/cur")).into_iter().flatten().flatten() {
        let draft = fs::read_to_string(file.path()).unwrap_or_default();
        let header = |name| draft.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("nothing");
        facts.push(format!("draft to {} answering {}", header("To: "), header("In-Reply-To: ")));
    }
    Ok(facts.into_iter().collect())
}

pub fn of_chat(stage: &Stage, before: &BTreeSet<String>) -> Result<Facts> {
    let after = state(stage)?;
    // A setting's new value says that the old one is gone.
    let gone = before.difference(&after).filter(|fact| !fact.starts_with("setting"));
    let changes = after.difference(before).cloned().chain(gone.map(|fact| format!("no more {fact}")));
    let mut findings = Vec::new();
    for entry in
        stage.dispatcher.app.records.conversation(None)?.iter().filter(|entry| entry.kind == kind::MODEL)
    {
        let seen: Vec<&str> = entry.about.mentions.iter().map(|mention| mention.line.as_str()).collect();
        findings.push(match &seen[..] {
            [] => "an answer".to_owned(),
            seen => format!("an answer after looking up {}", seen.join(", ")),
        });
    }
    Ok(Facts { changes: changes.collect(), findings })
}

/// Only what a model decided. What the rules did in its place does not count.
pub fn of_routine(scene: &Scene) -> Result<Facts> {
    let mut findings = Vec::new();
    for id in scene.index.observed_since(scene.news_since())? {
        let verdict = scene.records.verdict(id)?.map(|judged| judged.verdict);
        if let (Some(verdict), Some(item)) =
            (verdict.filter(|it| it.session.is_some()), scene.index.item(id)?)
        {
            findings.push(format!("{} {}", if verdict.told { "told" } else { "left" }, item.title));
        }
    }
    if !scene.todays_remarks()?.is_empty() {
        findings.extend(in_brief(scene)?.iter().take(LEAD).map(numbered));
    }
    Ok(Facts { findings, ..Facts::default() })
}

fn in_brief(scene: &Scene) -> Result<Vec<Mention>> {
    let brief = scene.records.conversation(None)?.into_iter().rfind(|entry| entry.kind == kind::BRIEF);
    Ok(brief.map(|entry| entry.about.mentions).unwrap_or_default())
}

fn numbered(mention: &Mention) -> String {
    format!("line {}: {}", mention.place.unwrap_or_default(), mention.line)
}
