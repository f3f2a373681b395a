//! Has a model read one mail whose booking or amount code could not.

use std::time::Duration;

use matins_attention::Scene;
use matins_bookings::{Cover, checked_answer, needs_a_model};
use matins_domain::text::head;
use matins_domain::{Papers, Result};
use matins_store::Stored;

use crate::Agent;
use crate::process::BOOKINGS;

/// In bytes, of the mail's own text and of its attachments' together.
const TEXT: usize = 6000;
const ATTACHED: usize = 4000;
/// So much is masked before it is cut, since half a secret is no longer known for one.
const MASKED_BYTES: usize = 32 << 10;
const PATIENCE: Duration = Duration::from_secs(60);

impl Agent {
    /// All the mail's papers. Each mail has a session of its own, so that none can speak for another.
    /// `None` if the model may not see it.
    pub async fn read_papers(&self, scene: &Scene<'_>, mail: &Stored) -> Result<Option<Papers>> {
        let (mut papers, own) = (scene.index.papers(mail)?, scene.index.text(mail)?);
        let files = scene.index.attachments(mail)?.unwrap_or_default();
        let attached: String = files.iter().flat_map(|file| [file.content.text.as_str(), "\n"]).collect();
        let (own, attached) = (head(&own, MASKED_BYTES), head(&attached, MASKED_BYTES));
        let text = format!("{own}\n{attached}");
        let cover = Cover::of(mail.from.as_ref(), &mail.title, &text);
        let class = mail.details.mail().map(|mail| mail.class).unwrap_or_default();
        if !needs_a_model(cover, class, &papers) || !text.contains(|c: char| c.is_ascii_digit()) {
            return Ok(Some(papers));
        }
        let (model, sent) = (self.model(scene, &BOOKINGS)?, scene.moment.local(mail.time).date());
        let top = format!(
            "Date: {sent}\nFrom: {} <{}>\nSubject: {}\n\n{own}",
            cover.name, cover.address, cover.subject
        );
        let shown = format!("{}\n{}", head(&model.mask(&top), TEXT), head(&model.mask(attached), ATTACHED));
        let mut dossier = model.dossier();
        dossier.heading("The mail");
        if !dossier.passage(&shown, &mail.mention().label) {
            return Ok(None);
        }
        dossier.about.mention(mail.mention());
        let read = checked_answer(&model.work(&dossier, None, PATIENCE, |_| true).await?.text, cover, sent);
        papers.bookings = read.bookings;
        // What code has read stands.
        if let Some(mut purchase) = read.purchases.into_iter().next()
            && papers.purchases.iter().all(|known| known.total.is_none() && !known.is_cancelled)
        {
            purchase.files = papers.purchases.drain(..).flat_map(|known| known.files).collect();
            papers.purchases.push(purchase);
        }
        Ok(Some(papers))
    }
}
