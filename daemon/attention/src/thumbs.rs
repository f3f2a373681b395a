//! What the owner's thumbs on notices come to. It is worked out anew each time, so a thumb that is
//! withdrawn, or grows old, has no effect.

use std::collections::BTreeMap;

use jiff::Timestamp;
use matins_domain::text::one_line;
use matins_domain::{Id, Label, Mention, Result, days, shifted};

use crate::Scene;
use crate::review::Period;

pub(crate) const DAYS_COUNTED: i64 = 30;
/// Once may have been about that one mail.
const THUMBS_TO_HUSH: i64 = 2;

/// By address: how many more thumbs were down than up, and the label of those notices.
pub(crate) type Disliked = BTreeMap<String, (i64, Label)>;

impl Scene<'_> {
    pub(crate) fn disliked(&self) -> Result<Disliked> {
        let (now, mut senders) = (self.moment.now, Disliked::new());
        for thumb in self.records.thumbs_between(shifted(now, -days(DAYS_COUNTED)), now)? {
            let Some(sender) = thumb.sender else { continue };
            let (count, label) = senders.entry(sender).or_default();
            *count += if thumb.is_up { -1 } else { 1 };
            label.absorb(&thumb.label);
        }
        senders.retain(|_, (count, _)| *count >= THUMBS_TO_HUSH);
        Ok(senders)
    }

    /// For a review: the period's thumbs, and each sender whom they have silenced.
    pub(crate) fn thumbs_in(&self, period: Period, from: Timestamp) -> Result<Vec<Mention>> {
        let thumbs = self.records.thumbs_between(from, self.end_of(period))?;
        let point = |about: &str, line: String, label| {
            Mention::new(Id::of(&["thumbs", &period.first.to_string(), about]), "thumbs", &line, label)
        };
        let [up, down] =
            [true, false].map(|is_up| thumbs.iter().filter(|thumb| thumb.is_up == is_up).count().to_string());
        let count = self.phrases.say("review_thumbs", &[("up", &up), ("down", &down)]);
        let mut points =
            Vec::from_iter((!thumbs.is_empty()).then(|| point("", count, Label::default().or_personal())));
        for (sender, (_, label)) in self.disliked()? {
            if thumbs.iter().any(|thumb| thumb.sender.as_ref() == Some(&sender)) {
                let line = self.phrases.say("review_hushed", &[("who", &one_line(&sender, 80))]);
                points.push(point(&sender, line, label));
            }
        }
        Ok(points)
    }
}
