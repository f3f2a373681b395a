//! While the owner is off, work is left out of all that comes unasked. Afterwards it comes as one paragraph.

use jiff::Timestamp;
use matins_domain::{About, Details, Label, Mention, Result, Spheres};
use matins_store::TimeOff;

use crate::Scene;
use crate::loops::{Letter, name};

const VIP_MAILS_NAMED: usize = 5;

impl Scene<'_> {
    fn end_of_time_off(&self, off: &TimeOff) -> Timestamp {
        off.first_day_back.map_or(off.until, |day| self.moment.start_of(day))
    }

    /// `None` unless the owner is off now.
    pub fn off_until(&self) -> Option<Timestamp> {
        let off = self.time_off.as_ref().filter(|_| self.is_off_at(self.moment.now))?;
        Some(self.end_of_time_off(off))
    }

    pub fn is_off_at(&self, time: Timestamp) -> bool {
        self.time_off.as_ref().is_some_and(|off| (off.since..self.end_of_time_off(off)).contains(&time))
    }

    /// Of what the owner may be told without asking.
    #[must_use]
    pub fn unasked(self) -> Self {
        let spheres = if self.off_until().is_some() { Spheres::Personal } else { Spheres::Both };
        self.within(spheres)
    }

    /// Whether it is work that came during a time off which is over, and so is left to the brief.
    pub(crate) fn has_piled_up(&self, label: &Label, time: Timestamp) -> bool {
        self.is_off_at(time) && self.off_until().is_none() && self.spheres_of(label) == Spheres::Work
    }

    /// "Off work until Monday".
    pub fn time_off_in_words(&self, until: Timestamp) -> String {
        let day = self.moment.local(until).date();
        let when = match () {
            () if until == Timestamp::MAX => return self.phrases.get("off").to_owned(),
            () if until == self.moment.start_of(day) => self.phrases.date(day),
            () => self.phrases.day_and_time(&self.moment, until),
        };
        self.phrases.say("off_until", &[("when", &when)])
    }

    /// The time off that is over, if the owner is still to hear what it left and this scene may tell them.
    pub fn time_off_to_catch_up(&self) -> Option<&TimeOff> {
        let is_due = |off: &&TimeOff| !off.is_caught_up && self.end_of_time_off(off) <= self.moment.now;
        self.time_off.as_ref().filter(|off| is_due(off) && self.spheres().covers(Spheres::Work))
    }

    /// How much work mail came meanwhile, and that from VIPs by name. What is open is in the loops.
    pub fn piled_up(&self, off: &TimeOff) -> Result<(String, About)> {
        let (mut count, mut of_vips) = (0, Vec::new());
        for (time, id) in self.index.arrivals(off.since, self.end_of_time_off(off))? {
            let mail = self.index.item(id)?.filter(|item| matches!(item.details, Details::Mail(_)));
            let mail = mail.filter(|mail| self.has_piled_up(&Label::of(&mail.connections), time));
            let Some(letter) = mail.as_ref().and_then(|mail| Letter::of(self, mail)) else { continue };
            if letter.is_own || letter.is_discarded() || self.is_muted(letter.from) {
                continue;
            }
            count += 1;
            if self.is_vip(letter.from) {
                let title = self.phrases.subject(&letter.item.title);
                let line = self.phrases.say("mail", &[("who", &name(letter.from)), ("title", &title)]);
                of_vips.push(Mention { line, ..letter.item.mention() });
            }
        }
        let unnamed = of_vips.drain(..of_vips.len().saturating_sub(VIP_MAILS_NAMED)).count();
        let mut lines = vec![self.phrases.count("piled_up", count)];
        let mut numbers = crate::Numbering::default();
        lines.extend(
            of_vips.into_iter().map(|it| numbers.line(Mention { line: format!("★ {}", it.line), ..it })),
        );
        lines.extend((unnamed > 0).then(|| format!("★ {}", self.phrases.count("review_more", unnamed))));
        let mut about = numbers.about;
        about.label.spheres |= Spheres::Work;
        Ok((lines.join("\n"), about))
    }

    pub fn note_as_caught_up(&self, off: &TimeOff) -> Result<()> {
        self.records.set_time_off(Some(&TimeOff { is_caught_up: true, ..off.clone() }))
    }
}
