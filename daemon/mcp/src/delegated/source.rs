//! One sync: lists, and hands over what differs from what is stored.

use async_trait::async_trait;
use jiff::Timestamp;
use matins_domain::{Batch, Explain, Failure, Id, Mail, Result, Sink, Source, Synced, days};
use serde::{Deserialize, Serialize};

use super::feed::{Feed, MOST_ENTRIES};
use super::intake::Intake;
use super::ledger::Ledger;
use super::reader::Reader;
use super::replies::Sight;
use super::settings::Shape;
use super::template::Window;

const PROGRESS: &str = "(progress)";
/// How many entries of each list a probe reads in full.
const SAMPLED: usize = 2;
/// Sent mail with more senders is not the owner's, whose own addresses are learned from it.
const MOST_OWN_ADDRESSES: usize = 3;

pub(super) struct DelegatedSource {
    pub name: String,
    pub feed: Feed,
    pub html_to_text: fn(&str) -> String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Progress {
    fingerprint: Option<Id>,
    called_at: Option<Timestamp>,
    cursor: Option<String>,
    sent_cursor: Option<String>,
    sight: Sight,
    /// The entries that could not be read in full at their first try.
    put_off: Vec<String>,
    cut_at: Option<Timestamp>,
}

pub(super) struct Probe {
    /// If all that it lists is mail, or events.
    pub shape: Option<Shape>,
    pub words: String,
}

struct Round {
    is_cut: bool,
    /// Why the owner's replies cannot be seen, although sent mail is listed.
    flaw: Option<&'static str>,
    unread: Option<Failure>,
}

impl DelegatedSource {
    fn reader(&self, window: Window) -> Reader<'_> {
        let (settings, html_to_text) = (&self.feed.settings, self.html_to_text);
        let address = settings.address.as_deref();
        Reader { connection: &self.name, shape: settings.shape, address, html_to_text, now: window.now }
    }

    /// Makes the calls, and enters their answers. Of each list, `most_read` new entries are read in full.
    async fn round(
        &self,
        ledger: &mut Ledger<'_>,
        progress: &mut Progress,
        window: Window,
        most_read: usize,
    ) -> Result<Round> {
        let (settings, feed) = (&self.feed.settings, self.feed.vet().await?);
        let mut main = feed.list(&settings.arguments, window, progress.cursor.as_deref()).await?;
        let mut round = Round { is_cut: main.is_cut, flaw: None, unread: None };
        let mut intake = Intake::new(&feed, most_read, std::mem::take(&mut progress.put_off));
        let mut sent_cursor = None;
        // Listed last, so that it has every mail of the owner's that the other list has.
        if let Some(template) = &settings.sent {
            let mut sent = feed.list(template, window, progress.sent_cursor.as_deref()).await?;
            intake.enter(ledger, &mut sent, true).await;
            let is_readable = ledger.unreadable().is_empty() && intake.put_off.is_empty();
            round.flaw =
                progress.sight.follow(&sent, is_readable, template, window, settings.address.as_deref());
            sent_cursor = sent.cursor;
        }
        let is_all_new = intake.enter(ledger, &mut main, false).await;
        // With nothing in common with the last list, there may be a gap between the two.
        round.is_cut |= main.may_be_cut && is_all_new;
        ledger.settle_absent(&main, &settings.arguments, window);
        // What was put off has to be listed again.
        if intake.put_off.is_empty() {
            (progress.cursor, progress.sent_cursor) = (main.cursor, sent_cursor);
            progress.called_at = Some(window.now);
        }
        (progress.put_off, round.unread) = (intake.put_off, intake.failures.pop());
        Ok(round)
    }

    /// Calls as a first sync would, and keeps nothing.
    pub async fn probe(&self) -> Result<Probe> {
        let (settings, window) = (&self.feed.settings, Window::after(None));
        let mut ledger = Ledger::new(self.reader(window));
        let most_read = if settings.read.is_some() { SAMPLED } else { MOST_ENTRIES };
        let round = self.round(&mut ledger, &mut Progress::default(), window, most_read).await?;
        let (counts, unreadable) = (ledger.counts(), ledger.unreadable());
        round.unread.map_or(Ok(()), Err)?;
        if let (true, Some(reason)) = (counts.is_empty(), unreadable.first()) {
            return Err(Failure::fix(format_args!(
                "nothing that {} lists can be read: {reason}",
                settings.tool
            ))
            .with_fix("Check --as, or name its fields with --fields."));
        }
        let own = ledger.own_addresses();
        let lacks_owner = settings.address.as_deref().is_some_and(|it| !own.is_empty() && !own.contains(it));
        if settings.sent.is_some() && (lacks_owner || own.len() > MOST_OWN_ADDRESSES) {
            return Err(Failure::rephrase("sent: these arguments list other people's mail").in_field("sent"));
        }
        let counted = |(shape, count): &(Shape, usize)| match count {
            1 => format!("1 {}", shape.name()),
            _ => format!("{count} {}", shape.plural()),
        };
        let found =
            Some(counts.iter().map(counted).collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty());
        let mut words =
            vec![format!("{} lists {}.", settings.tool, found.as_deref().unwrap_or("nothing just now"))];
        words.extend(
            unreadable.first().map(|reason| format!("{} cannot be read: {reason}.", unreadable.len())),
        );
        words.extend(round.is_cut.then(|| "It may have more; see whether it takes a limit.".to_owned()));
        let shape = match counts[..] {
            [(shape @ (Shape::Mail | Shape::Event), _)] => Some(shape),
            _ => None,
        };
        let blindness =
            round.flaw.or(settings.sent.is_none().then_some("your sent mail is not listed; see --sent"));
        let blindness = blindness.filter(|_| settings.shape.or(shape) == Some(Shape::Mail));
        words.extend(blindness.map(|reason| format!("No reply will count as owed, since {reason}.")));
        Ok(Probe { shape, words: words.join(" ") })
    }
}

#[async_trait(?Send)]
impl Source for DelegatedSource {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        let fingerprint = Some(self.feed.settings.fingerprint);
        let stored = sink.cursor(PROGRESS)?.and_then(|json| serde_json::from_str::<Progress>(&json).ok());
        let mut progress = stored
            .filter(|it| it.fingerprint == fingerprint)
            .unwrap_or(Progress { fingerprint, ..Progress::default() });
        let window = Window::after(progress.called_at);
        let mut ledger = Ledger::new(self.reader(window));
        ledger.load(sink)?;
        let round = self.round(&mut ledger, &mut progress, window, MOST_ENTRIES).await?;
        // The next list no longer reaches back to the gap, and the owner's next brief has to name it.
        let is_recent = |at: &Timestamp| window.now.duration_since(*at) < days(1);
        progress.cut_at = round.is_cut.then_some(window.now).or(progress.cut_at.filter(is_recent));
        let blind_until = progress.sight.blind_until.unwrap_or(Timestamp::MAX).as_second();
        let cursors = vec![
            (PROGRESS.to_owned(), serde_json::to_string(&progress).or_fix("cannot keep the cursor")?),
            (Mail::BLIND_UNTIL.to_owned(), blind_until.to_string()),
        ];
        sink.commit(Batch { changes: ledger.into_changes(), cursors, progress: None })?;
        let is_cut = progress.cut_at.map(|_| {
            format!(
                "{} may have more than was read; narrow its arguments, or raise their limit",
                self.feed.settings.tool
            )
        });
        let unread =
            round.unread.map(|failure| format!("not every entry was read in full: {}", failure.cause));
        let flaw = round.flaw.map(|flaw| format!("no reply counts as owed, since {flaw}"));
        Ok(Synced { held_back: is_cut.or(unread).or(flaw) })
    }

    async fn changed(&mut self) {
        tokio::time::sleep(self.feed.settings.pause).await;
    }
}
