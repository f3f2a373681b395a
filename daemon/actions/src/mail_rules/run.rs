//! Carries rules out: on new mail after each sync, and on recent mail when asked.

use std::sync::PoisonError;

use jiff::SignedDuration;
use matins_attention::Scene;
use matins_domain::{Failure, FolderRole, Id, Remedy, Result, Tidying, shifted};
use matins_store::{MailRule, RULE_RUN, Ruled, Stored, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manage::find;
use super::problem_of;
use crate::change::{Confirmation, Inverse, listed};
use crate::gate::{Cleared, Proposal};
use crate::outward::tidying::tidy;
use crate::{Action, App, Effect};

/// So that the owner can read what they approve.
const MOST_MAILS_ASKED: usize = 100;
const MOST_NAMED: usize = 5;
/// After so many failures in a row, mail is left in the inbox rather than tried again.
const MOST_TRIES: u32 = 3;
/// A sync that never ends, or a rule that keeps failing, holds a notice up for no longer.
const LONGEST_HOLD: SignedDuration = SignedDuration::from_mins(15);

/// Run a mail rule on what came in the last 30 days and is still in the inbox.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ApplyRule {
    pub id: String,
    /// Only these.
    #[schemars(extend("x-api-only" = true))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mails: Vec<Id>,
}

impl Action for ApplyRule {
    const NAME: &str = "rule_apply";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let (rule, mails) = self.settle(cleared, &scene)?;
        let (confirmation, failure) = carry_out(cleared, &scene, &rule, &rule.deeds, &mails)?;
        if failure.is_none() {
            cleared.app.note_outcome(&problem_of(rule.id), &Ok(()));
        }
        Ok(confirmation)
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let (rule, mails) = self.settle(cleared, &scene)?;
        self.mails = mails.iter().map(|mail| mail.id).collect();
        let what = listed(&scene, &Vec::from_iter(&mails), MOST_MAILS_ASKED);
        Ok(Proposal::local(format!(
            "Run a mail rule on earlier mail. {}\n{what}",
            scene.rule_in_words(&rule)
        )))
    }
}

impl ApplyRule {
    fn settle(&self, cleared: &Cleared, scene: &Scene) -> Result<(MailRule, Vec<Stored>)> {
        let (rule, mut mails) = (find(cleared, scene, &self.id)?, Vec::new());
        for mail in scene.recent_catch(&rule.filter)?.caught {
            let is_wanted =
                mails.len() < MOST_MAILS_ASKED && (self.mails.is_empty() || self.mails.contains(&mail.id));
            if is_wanted && is_open_to(scene, &rule, &mail)? {
                cleared.quotes(&mail.mention().label);
                mails.push(mail);
            }
        }
        if mails.is_empty() {
            return Err(Failure::rephrase("no recent mail in the inbox is left for that rule"));
        }
        Ok((rule, mails))
    }
}

/// A rule has one go at each mail, so that what the owner takes back stays so.
fn is_open_to(scene: &Scene, rule: &MailRule, mail: &Stored) -> Result<bool> {
    Ok(mail.marks.is_in(FolderRole::Inbox)
        && scene.records.ruled(mail.id)?.iter().all(|ruled| ruled.rule != rule.id))
}

/// As one change. It fails only if it changed nothing; otherwise a failure comes with the confirmation.
fn carry_out(
    cleared: &Cleared,
    scene: &Scene,
    rule: &MailRule,
    deeds: &[Tidying],
    mails: &[Stored],
) -> Result<(Confirmation, Option<Failure>)> {
    cleared.quotes(&rule.label);
    mails.iter().for_each(|mail| cleared.quotes(&mail.mention().label));
    let (mut mails, mut reversals, mut failure) = (mails.to_vec(), Vec::new(), None);
    for deed in deeds {
        let outcome = tidy(cleared.app, &mails, deed)?;
        reversals.extend(outcome.reversals);
        // A mail is not put away without the label that it was to have.
        mails.retain(|mail| outcome.failed.iter().all(|(failed, _)| *failed != mail.id));
        if !outcome.unknown.is_empty() {
            cleared.doubt_outcome();
        }
        let doubts = outcome.unknown.into_iter().map(|(_, doubt)| {
            Failure::fix(format_args!("it is not known whether a mail was changed: {doubt}"))
        });
        failure = failure.or(outcome.failed.into_iter().map(|(_, failure)| failure).chain(doubts).next());
    }
    if let Some(failure) = failure.clone().filter(|_| mails.is_empty() && reversals.is_empty()) {
        return Err(failure);
    }
    let done: Vec<Id> = mails.iter().map(|mail| mail.id).collect();
    scene.records.note_ruled(&done, &Ruled { rule: rule.id, change: cleared.id() }, scene.moment.now)?;
    let what = listed(scene, &Vec::from_iter(&mails), MOST_NAMED);
    let mut text = scene.phrases.say("rule_ran", &[("rule", &scene.rule_in_words(rule)), ("what", &what)]);
    text.extend(failure.iter().map(|failure| format!("\n⚠ {failure}")));
    let inverse = (!reversals.is_empty()).then_some(Inverse::Tidied(reversals));
    Ok((cleared.confirm(cleared.id(), text, inverse), failure))
}

/// No door leads to it but [`App::apply_rules`]. The owner's word is in the rule.
#[derive(Serialize, Deserialize, JsonSchema)]
struct RunRule {
    rule: String,
    mails: Vec<Id>,
}

impl Action for RunRule {
    const NAME: &str = RULE_RUN;
    const EFFECT: Effect = Effect::Note;
    /// Of a part of the work.
    type Output = Option<Failure>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let (rule, mails) = (find(cleared, &scene, &self.rule)?, items(&scene, &self.mails)?);
        // What an earlier rule has moved stays there.
        let is_in_inbox = mails.iter().all(|mail| mail.marks.is_in(FolderRole::Inbox));
        let mut deeds = rule.deeds.clone();
        deeds.retain(|deed| is_in_inbox || !matches!(deed, Tidying::Archive | Tidying::Move(_)));
        let (_, failure) = carry_out(cleared, &scene, &rule, &deeds, &mails)?;
        if rule.deeds.iter().any(|deed| !matches!(deed, Tidying::Label(_))) {
            hush(&scene, &rule, &mails)?;
        }
        Ok(failure)
    }
}

/// Mail that a rule has put away or marked as read is no news, unless a VIP wrote it.
fn hush(scene: &Scene, rule: &MailRule, mails: &[Stored]) -> Result<()> {
    let mut verdicts = Vec::new();
    for mail in mails.iter().filter(|mail| !mail.from.as_ref().is_some_and(|from| scene.is_vip(from))) {
        let is_done = scene.records.ruled(mail.id)?.iter().any(|ruled| ruled.rule == rule.id);
        if is_done && scene.records.verdict(mail.id)?.is_none() {
            let reason = "a mail rule of the owner's dealt with it".to_owned();
            verdicts.push(Verdict { item: mail.id, told: false, reason, session: None });
        }
    }
    scene.records.judge(&verdicts, None, scene.moment.now)
}

fn items(scene: &Scene, ids: &[Id]) -> Result<Vec<Stored>> {
    ids.iter().filter_map(|id| scene.index.item(*id).transpose()).collect()
}

/// The new mails that a rule has yet to deal with.
fn due(scene: &Scene, rule: &MailRule, mails: &[Stored]) -> Result<Vec<Id>> {
    let mut due = Vec::new();
    for mail in mails.iter().filter(|mail| mail.known_at >= rule.since) {
        if scene.catches(&rule.filter, mail)? && is_open_to(scene, rule, mail)? {
            due.push(mail.id);
        }
    }
    Ok(due)
}

impl App {
    /// After a sync of this connection. A rule's failure becomes its problem, and stops no other rule.
    pub fn apply_rules(&self, connection: &str) -> Result<()> {
        let mut unsorted = self.index.unsorted(connection)?;
        if unsorted.is_empty() {
            return Ok(());
        }
        // Two accounts may have got the same mail.
        let _alone = self.applying_rules.lock().unwrap_or_else(PoisonError::into_inner);
        let scene = self.scene()?;
        let mails = items(&scene, &unsorted)?;
        for rule in self.records.mail_rules()? {
            let due = due(&scene, &rule, &mails)?;
            if !due.is_empty() && self.run_rule(&scene, &rule, &due)? {
                unsorted.retain(|id| !due.contains(id));
            }
        }
        self.writer()?.mark_sorted(connection, unsorted)
    }

    /// Says whether it is to be tried again after the next sync.
    fn run_rule(&self, scene: &Scene, rule: &MailRule, due: &[Id]) -> Result<bool> {
        let (subject, mut failure) = (problem_of(rule.id), None);
        let (waiting, moved): (Vec<Stored>, _) =
            items(scene, due)?.into_iter().partition(|mail| mail.marks.is_in(FolderRole::Inbox));
        for mails in [waiting, moved].iter().filter(|mails| !mails.is_empty()) {
            let run =
                RunRule { rule: rule.id.to_string(), mails: mails.iter().map(|mail| mail.id).collect() };
            failure = failure.or(self.as_matins().perform(run).unwrap_or_else(Some));
        }
        let earlier = self.records.troubles()?.into_iter().find(|trouble| trouble.subject == subject);
        let has_tries_left = earlier.map_or(0, |trouble| trouble.times) + 1 < MOST_TRIES;
        let may_pass =
            has_tries_left && failure.as_ref().is_some_and(|failure| failure.remedy == Remedy::Wait);
        let problem = |failure: Failure| {
            let own_fix = failure.fix.map(|fix| format!("{fix} ")).unwrap_or_default();
            Failure::new(if may_pass { Remedy::Wait } else { Remedy::Fix }, failure.cause).with_fix(
                format_args!(
                    "{own_fix}`matins rule apply {0}` tries again, and `matins rule remove {0}` ends it. In a chat: /rule apply {0}, /rule remove {0}",
                    rule.id
                ),
            )
        };
        self.note_outcome(&subject, &failure.map(problem).map_or(Ok(()), Err));
        Ok(may_pass)
    }

    /// New mail that a rule is about to deal with, and that is no news until it has.
    pub fn awaiting_rules(&self, scene: &Scene) -> Result<Vec<Id>> {
        let unsorted = self.index.unsorted_since(shifted(scene.moment.now, -LONGEST_HOLD))?;
        let (mails, rules) = (items(scene, &unsorted)?, self.records.mail_rules()?);
        Ok(rules.iter().map(|rule| due(scene, rule, &mails)).collect::<Result<Vec<_>>>()?.concat())
    }
}
