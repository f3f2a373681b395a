//! The purchases that stand. An order's confirmation and its invoice are one.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use matins_domain::{Claim, Id, Label, Money, Purchase};

use crate::Parties;
use crate::words::bare;

/// A subscription may bill under one number month after month.
const SAME_WITHIN_DAYS: i64 = 21;

#[derive(Debug, Clone, PartialEq)]
pub struct Paid {
    pub purchase: Purchase,
    pub date: Date,
    /// Oldest first.
    pub sources: Vec<Id>,
    pub label: Label,
}

/// Newest first, without what was cancelled.
pub fn ledger(mut claims: Vec<Claim<Purchase>>, parties: &Parties, zone: &TimeZone) -> Vec<Paid> {
    claims.sort_by_key(|claim| (claim.time, claim.known_at, claim.about.is_cancelled));
    let (mut all, mut latest) = (Vec::<Paid>::new(), HashMap::new());
    for claim in claims.into_iter().filter(|claim| !claim.is_forged) {
        // An order may be refunded in parts.
        let refund = claim.about.total.as_ref().map_or(0, |total| total.thousandths.min(0));
        let key = (parties.of(&claim), bare(&claim.about.number), refund);
        let Claim { about: purchase, mail, label, time, .. } = claim;
        let date = purchase.date.unwrap_or_else(|| zone.to_datetime(time).date());
        let known = latest.get(&key).filter(|_| !key.1.is_empty()).and_then(|at: &usize| all.get_mut(*at));
        let is_recent =
            |known: &&mut Paid| date.duration_since(known.date).as_hours() / 24 <= SAME_WITHIN_DAYS;
        // The mails about a journey repeat its fare for months.
        match known.filter(|known| purchase.is_cancelled || purchase.category == "travel" || is_recent(known))
        {
            Some(known) => {
                // A paid invoice has nothing due.
                known.purchase.total =
                    purchase.total.filter(|total| total.thousandths != 0).or(known.purchase.total.take());
                known.purchase.is_cancelled = purchase.is_cancelled;
                known.purchase.by_model |= purchase.by_model;
                known.purchase.files.extend(purchase.files);
                known.purchase.files.dedup();
                known.sources.push(mail);
                known.label.absorb(&label);
            }
            None => {
                latest.insert(key, all.len());
                all.push(Paid { purchase, date, sources: vec![mail], label });
            }
        }
    }
    all.retain(|paid| !paid.purchase.is_cancelled);
    all.sort_by_key(|paid| paid.date);
    all.reverse();
    all
}

/// One for each currency. Nothing is converted.
pub fn totals<'a>(amounts: impl Iterator<Item = &'a Money>) -> Vec<Money> {
    let mut sums = BTreeMap::<&str, i64>::new();
    for Money { thousandths, currency } in amounts {
        let sum = sums.entry(currency).or_default();
        *sum = sum.saturating_add(*thousandths);
    }
    sums.into_iter()
        .map(|(currency, thousandths)| Money { thousandths, currency: currency.to_owned() })
        .collect()
}
