//! Which mail triage is asked about promises, and whether what it reports holds.

use jiff::civil::Date;
use matins_domain::{Id, Mention, Moment, Result};
use matins_store::Stored;

use crate::loops::{Letter, name};
use crate::{Scene, due};

/// A mail in which a rule sees a commitment of the owner's, or a deadline for them.
#[derive(Debug, Clone)]
pub struct Binding {
    pub mention: Mention,
    pub sentences: Vec<String>,
}

impl Scene<'_> {
    /// Among these mails, the owner's own first. A request is left to its `reply` loop.
    pub fn binding_mail(&self, mails: &[Id]) -> Result<Vec<Binding>> {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for id in mails {
            let Some(item) = self.index.item(*id)?.filter(|item| self.holds(&item.connections)) else {
                continue;
            };
            let Some(letter) = Letter::of(self, &item) else { continue };
            if letter.is_own { &mut own } else { &mut others }.extend(self.binding(&letter)?);
        }
        if !others.is_empty() {
            let loops = self.undecided_loops(&[])?;
            others.retain(|binding| !loops.iter().any(|open| open.awaits_reply_to(binding.mention.id)));
        }
        Ok([own, others].concat())
    }

    fn binding(&self, letter: &Letter) -> Result<Option<Binding>> {
        let Some(other) = letter.other_party(self).filter(|other| !self.is_muted(other)) else {
            return Ok(None);
        };
        let concerns_owner = letter.is_own || letter.recipients().any(|person| self.owner.is(person));
        if !concerns_owner
            || !letter.is_personal()
            || letter.is_discarded()
            || letter.reading(self)?.automated
        {
            return Ok(None);
        }
        let (item, text) = (letter.item, self.index.text(letter.item)?);
        let (direction, sentences) = match letter.is_own {
            true => ("From the owner to", matins_prose::commitments(&item.title, &text)),
            false => ("To the owner from", matins_prose::deadlines(&item.title, &text)),
        };
        let line = format!("{direction} {}: {}", name(other), self.phrases.subject(&item.title));
        Ok((!sentences.is_empty())
            .then(|| Binding { mention: Mention { line, ..item.mention() }, sentences }))
    }

    /// The sentence of the mail's own text that has `quote`, and the day that `due` means in it.
    pub fn obligation_in(
        &self,
        mail: &Stored,
        quote: &str,
        due: &str,
    ) -> Result<Option<(String, Option<Date>)>> {
        let written = Moment { now: mail.written_at(), zone: self.moment.zone.clone() };
        Ok(matins_prose::sentence_with(&mail.title, &self.index.text(mail)?, quote).map(|sentence| {
            let day = due::resolve(&sentence, due, &written);
            (sentence, day)
        }))
    }
}
