//! Whether a mail asks something of the owner, and whether the rest of its thread leaves that open.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Class, Origin, Person, Result, days};
use matins_prose::{Contribution, Reading, is_firm, is_unlike_name};
use matins_store::Answers;

use super::Letter;
use super::addressee::{Addressee, Audience};
use super::letter::host;
use crate::Scene;

/// After this long, whoever writes again without taking an ask back is hinting at it.
const PATIENCE: SignedDuration = days(3);

pub(super) struct Request<'a> {
    pub letter: &'a Letter<'a>,
    pub addressee: Addressee,
    /// The sender's answer to what the owner asked back, which makes it the owner's turn again.
    pub resumed_by: Option<&'a Letter<'a>>,
    /// The owner's "I'll get back to you".
    pub put_off_by: Option<&'a Letter<'a>>,
}

/// `earlier` and `later` are the rest of the thread.
pub(super) fn unanswered<'a>(
    scene: &Scene,
    lists: &HashSet<&str>,
    earlier: &[Letter],
    letter: &'a Letter,
    later: &'a [Letter],
) -> Result<Option<Request<'a>>> {
    let parent = earlier.iter().rfind(|other| letter.is_child_of(other));
    let may_concern_owner = match letter.mail.origin {
        Origin::Direct => true,
        // On a public list, whoever is called by the owner's name is usually someone else.
        _ => scene.owner.shares_host(letter.from) || parent.is_some_and(|parent| parent.is_own),
    };
    // The flag stands for a reply that is not at hand. One that is at hand is read below.
    if !letter.is_from_a_person()
        || !may_concern_owner
        || !letter.is_answered_in(later) && is_flagged_answered(scene, letter)?
    {
        return Ok(None);
    }
    let reading = letter.reading(scene)?;
    if reading.ask.is_none() && reading.left_to.is_empty() || reading.automated {
        return Ok(None);
    }
    let audience = Audience::of(&scene.owner, letter);
    let is_to_a_list = letter.mail.origin == Origin::List || letter.goes_to_any(lists);
    let addressee = audience.addressee(reading, parent, is_to_a_list);
    if addressee == Addressee::SomeoneElse {
        return Ok(None);
    }
    let request = Request { letter, addressee, resumed_by: None, put_off_by: None };
    let Some(request) = request.after(scene, &audience, later)? else { return Ok(None) };
    Ok((!is_sent_to_anyone(scene, earlier, letter)?).then_some(request))
}

impl<'a> Request<'a> {
    /// What is left of it after the later mails.
    fn after(mut self, scene: &Scene, audience: &Audience, later: &'a [Letter]) -> Result<Option<Self>> {
        let asker = &self.letter.from.address;
        let (mut is_their_turn, mut has_another_spoken) = (false, false);
        for (place, next) in later.iter().enumerate() {
            if if next.is_own { !next.responds_to(self.letter) } else { !next.is_from_a_person() } {
                continue;
            }
            let said = next.reading(scene)?;
            let is_over = if next.is_own {
                is_their_turn = said.asks_back;
                (self.put_off_by, self.resumed_by) = (said.holds.then_some(next), None);
                !(said.holds || said.asks_back) || !next.mail.attachments.is_empty()
            } else if said.automated {
                false
            } else if next.from.address != *asker {
                has_another_spoken = true;
                self.is_answered_by(scene, audience, next, &later[..place])?
            } else if is_their_turn {
                is_their_turn = said.defers;
                self.resumed_by = Some(next);
                // A new ask stands by itself.
                said.withdraws || said.settles || said.closes || said.ask.is_some()
            } else {
                let thanks_another = has_another_spoken && said.closes && self.put_off_by.is_none();
                let asks_again = said.ask.is_some() && next.mail.to.iter().any(|to| scene.owner.is(to));
                let waited = next.item.known_at.duration_since(self.letter.item.known_at);
                let is_outcome = said.reports && waited < PATIENCE && next.mail.attachments.is_empty();
                let is_met = ((said.settles || is_outcome) && !asks_again || thanks_another)
                    && !self.reading(scene)?.asks_each;
                said.withdraws || is_met
            };
            if is_over {
                return Ok(None);
            }
        }
        Ok((!is_their_turn).then_some(self))
    }

    fn reading(&self, scene: &Scene) -> Result<&Reading> {
        self.letter.reading(scene)
    }

    /// Whether a third person's mail answers in the owner's place. `between` came before it.
    fn is_answered_by(
        &self,
        scene: &Scene,
        audience: &Audience,
        next: &Letter,
        between: &[Letter],
    ) -> Result<bool> {
        let (letter, asked, said) = (self.letter, self.reading(scene)?, next.reading(scene)?);
        // A stranger to the thread cannot close its loop.
        let is_party = between.iter().chain([letter]).any(|mail| mail.goes_to(next.from))
            || scene.owner.shares_host(next.from) && !audience.has_owner();
        if !is_party
            || !next.goes_to(letter.from)
            || audience.needs_each(asked)
            || audience.is_left_to_owner(said)
        {
            return Ok(false);
        }
        let is_in_to = letter.mail.to.iter().any(|person| person.address == next.from.address);
        let was_asked = self.addressee == Addressee::Group && (is_in_to || !audience.has_owner());
        let is_askers_colleague = host(next.from) == host(letter.from) && !scene.owner.shares_host(next.from);
        let speaks_to_asker = Audience::calls(said, letter.from) && !is_askers_colleague;
        Ok(match said.contribution {
            Contribution::ChimesIn => false,
            Contribution::StepsIn => true,
            Contribution::Informs => {
                was_asked || speaks_to_asker || said.ask.is_none() && !is_askers_colleague
            }
            Contribution::Unclear => speaks_to_asker || was_asked && said.ask.is_none(),
        })
    }
}

/// Cold selling and its follow-ups, and a firm's notices that no header gives away.
fn is_sent_to_anyone(scene: &Scene, earlier: &[Letter], letter: &Letter) -> Result<bool> {
    if earlier.iter().any(|other| other.is_own) {
        return Ok(false);
    }
    let reading = letter.reading(scene)?;
    let first = earlier.iter().find(|other| other.from.address == letter.from.address).unwrap_or(letter);
    let opening = first.reading(scene)?;
    let sells = reading.pitches || opening.pitches || advertises_own_firm(letter.from, opening);
    let is_cold = (sells || opening.automated) && !scene.owner.shares_host(letter.from);
    if !is_cold && !is_notice(letter, reading) {
        return Ok(false);
    }
    // Whom the owner has answered before is a person.
    let (sender, before) = (&letter.from.address, letter.item.known_at);
    let mut answers = Answers::new(&scene.owner.addresses, scene.until());
    Ok(scene.index.rapport(sender, before, &mut answers)?.answered == 0)
}

fn advertises_own_firm(sender: &Person, reading: &Reading) -> bool {
    // A domain may be a family's.
    let name = sender.name.to_lowercase();
    let surname = name.split_once(' ').map(|(_, surname)| surname);
    let mut labels = host(sender).rsplit('.').skip(1).filter(|label| Some(*label) != surname);
    labels.any(|label| reading.promotes.iter().any(|promoted| promoted == label))
}

/// From a firm's address, with no sign of a person behind it.
fn is_notice(letter: &Letter, reading: &Reading) -> bool {
    let is_signed = reading.signed.as_ref().is_some_and(|name| !host(letter.from).contains(name));
    let is_canned = reading.canned || letter.mail.class != Class::Personal && reading.greeted.is_empty();
    if reading.speaks_as_one || is_signed && !is_canned {
        return false;
    }
    let Person { name, address } = letter.from;
    let is_signed_by_firm = reading.signed.is_some() && !is_signed;
    is_firm(letter.from)
        || (is_canned || is_signed_by_firm || !reading.has_question) && is_unlike_name(address, name)
}

/// The flag is today's. Seen from the past, it says nothing if the reply is still to come.
fn is_flagged_answered(scene: &Scene, letter: &Letter) -> Result<bool> {
    let (true, Some(cutoff), Some(thread)) =
        (letter.item.marks.flags().answered, scene.cutoff(), letter.item.thread)
    else {
        return Ok(letter.item.marks.flags().answered);
    };
    let whole = scene.index.thread(thread, Timestamp::MAX)?;
    Ok(!whole
        .iter()
        .any(|item| item.known_at > cutoff && Letter::of(scene, item).is_some_and(|next| next.is_own)))
}
