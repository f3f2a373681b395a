//! Brings search up to date with the conversation. An item is a message of the owner's with a model's answer.

use std::collections::BTreeSet;

use matins_domain::text::one_line;
use matins_domain::{
    Batch, Change, Details, Id, Item, Label, Location, PastExchange, Result, Sink, Synced, kind,
};
use matins_store::{CONVERSATION, Entry};

use crate::App;

const LONGEST_TITLE: usize = 80;
/// The state with the first entry of each exchange that search leaves out.
const HIDDEN: &str = "forgotten exchanges";

impl App {
    /// Takes the exchanges with such a text out of search. `with_latest` is for one whose answer is still to come.
    pub(crate) fn hide_exchanges(&self, matches: impl Fn(&str) -> bool, with_latest: bool) -> Result<()> {
        let (earlier, mut hidden) = (self.records.routine_state::<BTreeSet<i64>>(HIDDEN)?, BTreeSet::new());
        let exchanges = self.records.exchanges()?;
        for numbers in &exchanges {
            if earlier.contains(&numbers[0])
                || self.records.entries_numbered(numbers)?.iter().any(|it| matches(&it.text))
            {
                hidden.insert(numbers[0]);
            }
        }
        hidden.extend(exchanges.last().filter(|_| with_latest).map(|numbers| numbers[0]));
        self.records.keep_routine_state(HIDDEN, &hidden)?;
        self.notice_conversation()
    }

    /// What has been pruned or erased leaves the index too.
    pub fn notice_conversation(&self) -> Result<()> {
        if self.is_replay() {
            return Ok(());
        }
        let _alone = self.noticing_conversation.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let (mut known, mut changes) = (self.index.versions(CONVERSATION)?, Vec::new());
        let hidden: BTreeSet<i64> = self.records.routine_state(HIDDEN)?;
        for numbers in self.records.exchanges()?.into_iter().filter(|it| !hidden.contains(&it[0])) {
            let (key, version) = (numbers[0].to_string(), format!("{numbers:?}"));
            if known.remove(&key).as_ref() != Some(&version) {
                let location = Location { key, version, ..Location::default() };
                let item = item(&self.records.entries_numbered(&numbers)?);
                changes.extend(item.map(|item| Change::Put(location, item.into())));
            }
        }
        changes.extend(known.into_keys().map(|key| Change::Remove { folder: String::new(), key }));
        if changes.is_empty() {
            return Ok(());
        }
        let mut sink = self.writer()?.sink(CONVERSATION, self.clock.clone())?;
        sink.commit(Batch { changes, ..Batch::default() })?;
        sink.finish(Synced::default())
    }
}

fn item(entries: &[Entry]) -> Option<Item> {
    // Words of another day are no instruction for today, so even the owner's own count as outside text.
    let (first, mut label) = (entries.first()?, Label::OUTSIDE);
    for entry in entries {
        label.absorb(&entry.about.label);
        label.absorb(&entry.about.audience.unwrap_or_default().into());
    }
    let line = |entry: &Entry| {
        format!("{}: {}", if entry.kind == kind::OWNER { "You" } else { "Matins" }, entry.text)
    };
    // No model has a negative one in its reach.
    let entry = if first.side.is_some() { -first.number } else { first.number };
    Some(Item {
        id: Id::of(&["conversation", &first.number.to_string()]),
        title: one_line(&first.text, LONGEST_TITLE),
        from: None,
        time: first.at,
        known_at: first.at,
        text: entries.iter().map(line).collect::<Vec<_>>().join("\n\n"),
        details: Details::Conversation(Box::new(PastExchange { entry, label })),
    })
}
