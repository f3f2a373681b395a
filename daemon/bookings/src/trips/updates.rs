//! Applies changes and cancellations. Each party's mails are applied to its own legs only.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_domain::{Booking, Claim, LocalTime, Stop};

use super::{Dispute, Leg};
use crate::Parties;
use crate::place::{is_same, is_same_stop, is_same_town};
use crate::words::bare;

/// Numbers are used again, so a leg is not moved to more than this many days away.
const FURTHEST_MOVE: i64 = 300;

/// A leg as one party has it.
struct Version {
    leg: Leg,
    /// When the first mail came that confirmed it. A Date header would be the sender's to choose.
    confirmed_at: Option<Timestamp>,
    is_forged: bool,
}

/// In the order in which they begin, cancelled ones too.
pub fn legs(mut claims: Vec<Claim<Booking>>, parties: &Parties, zone: &TimeZone) -> Vec<Leg> {
    claims.sort_by_key(|claim| (claim.time, claim.known_at, claim.about.is_cancelled, claim.mail));
    let mut by_party: BTreeMap<String, Own> = BTreeMap::new();
    for mail in claims.chunk_by(|one, other| one.mail == other.mail) {
        by_party.entry(parties.of(&mail[0])).or_default().take(mail);
    }
    let all = by_party.into_values().enumerate();
    let mut versions: Vec<_> =
        all.flat_map(|(party, own)| own.versions.into_iter().map(move |it| (party, it))).collect();
    versions.sort_by_key(|(_, version)| (version.is_forged, version.confirmed_at.unwrap_or(Timestamp::MAX)));

    let (mut legs, mut numbered) = (Vec::<Leg>::new(), BTreeMap::<String, Vec<(usize, usize)>>::new());
    for (party, Version { leg, is_forged, .. }) in versions {
        let rivals = numbered.entry(keys(&leg.booking).swap_remove(0)).or_default();
        let others = rivals.iter().filter(|(other, _)| *other != party).map(|(_, at)| *at);
        let disputed = concerned(&leg.booking, others.map(|at| (at, &legs[at].booking)));
        disputed.iter().for_each(|at| hear(&mut legs[*at], &leg));
        if disputed.is_empty() && leg.booking.kind.is_some() && !is_blanket(&leg.booking) && !is_forged {
            rivals.push((party, legs.len()));
            legs.push(leg);
        }
    }
    legs.sort_by_cached_key(|leg| leg.begins(zone));
    legs
}

/// Another party's version of a leg is a further source if it agrees, and otherwise only a remark.
fn hear(leg: &mut Leg, other: &Leg) {
    let (ours, theirs) = (&leg.booking, &other.booking);
    let wall = |time: Option<LocalTime>| time.map(|it| (it.date, it.time));
    let has_moved = theirs.start.is_some() && wall(ours.start) != wall(theirs.start);
    if ours.is_cancelled == theirs.is_cancelled && !has_moved {
        leg.sources.extend(&other.sources);
    } else if let Some(mail) = other.sources.last() {
        leg.disputes.push(Dispute { mail: *mail, from: other.from.clone(), booking: theirs.clone() });
    }
    leg.label.absorb(&other.label);
}

/// One party's legs.
#[derive(Default)]
struct Own {
    versions: Vec<Version>,
    by_key: BTreeMap<String, Vec<usize>>,
}

impl Own {
    /// Of one mail's claims, each has a leg of its own, unless it is the same for another passenger.
    fn take(&mut self, mail: &[Claim<Booking>]) {
        let is_unmoved =
            |claim: &&Claim<Booking>| self.near(&claim.about).any(|(_, it)| is_twin(it, &claim.about));
        let (unmoved, others): (Vec<_>, Vec<_>) = mail.iter().partition(is_unmoved);
        let (mut taken, mut rerouted) = (Vec::new(), Vec::new());
        for claim in unmoved.into_iter().chain(others) {
            let is_free =
                |(at, known): &(usize, &Booking)| !taken.contains(at) || is_twin(known, &claim.about);
            let mut places = concerned(&claim.about, self.near(&claim.about).filter(is_free));
            if places.is_empty() {
                places.push(self.versions.len());
                let (booking, from) = (claim.about.clone(), claim.from.clone());
                let leg = Leg {
                    booking,
                    from,
                    sources: Vec::new(),
                    disputes: Vec::new(),
                    label: claim.label.clone(),
                };
                self.versions.push(Version { leg, confirmed_at: None, is_forged: claim.is_forged });
            }
            for at in places {
                let ends = shared_ends(&self.versions[at].leg.booking, &claim.about, is_same_stop);
                rerouted.extend((ends[0] != ends[1] && !claim.about.is_cancelled).then_some(claim));
                self.versions[at].update(claim, taken.contains(&at));
                keys(&claim.about).into_iter().for_each(|key| self.by_key.entry(key).or_default().push(at));
                taken.push(at);
            }
        }
        rerouted.into_iter().for_each(|claim| self.drop_connection(claim, &taken));
    }

    /// A direct journey has taken the place of one leg of a connection, and so ends the other.
    fn drop_connection(&mut self, direct: &Claim<Booking>, kept: &[usize]) {
        let is_replaced = |(at, known): &(usize, &Booking)| {
            let is_journey =
                known.kind.is_some_and(|kind| kind.is_journey()) && known.kind == direct.about.kind;
            is_journey
                && !kept.contains(at)
                && distance(known, &direct.about).is_some_and(|(is_other, _)| is_other)
        };
        let replaced: Vec<usize> = self.near(&direct.about).filter(is_replaced).map(|(at, _)| at).collect();
        let end = Claim { about: Booking { is_cancelled: true, ..direct.about.clone() }, ..direct.clone() };
        replaced.into_iter().for_each(|at| self.versions[at].update(&end, false));
    }

    fn near(&self, booking: &Booking) -> impl Iterator<Item = (usize, &Booking)> + use<'_> {
        let mut places: Vec<usize> =
            keys(booking).iter().filter_map(|key| self.by_key.get(key)).flatten().copied().collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|at| (at, &self.versions[at].leg.booking))
    }
}

impl Version {
    /// What a later mail leaves out stands.
    fn update(&mut self, claim: &Claim<Booking>, is_same_mail: bool) {
        let (known, new) = (&mut self.leg.booking, claim.about.clone());
        if !new.is_cancelled {
            self.confirmed_at = self.confirmed_at.or(Some(claim.known_at));
        }
        if !self.leg.sources.contains(&claim.mail) {
            self.leg.sources.push(claim.mail);
            self.leg.label.absorb(&claim.label);
        }
        let revisions = known.revision.zip(new.revision).filter(|_| known.uid == new.uid);
        if revisions.is_some_and(|(known, new)| new < known) {
            return;
        }
        // Of several passengers, one may drop out.
        known.is_cancelled = new.is_cancelled && (known.is_cancelled || !is_same_mail);
        known.by_model |= new.by_model;
        known.revision = new.revision.or(known.revision.filter(|_| known.uid == new.uid));
        if new.is_cancelled {
            return;
        }
        // A boarding pass may have only the day.
        let finer = |known: Option<LocalTime>, new: Option<LocalTime>| {
            new.filter(|new| new.time.is_some() || known.is_none_or(|known| known.date != new.date)).or(known)
        };
        let start = finer(known.start, new.start);
        let has_moved = start != known.start && known.start.is_some();
        (known.start, known.end) = (start, finer(known.end.filter(|_| !has_moved), new.end));
        known.kind = new.kind.or(known.kind);
        known.details.retain(|key, _| !has_moved || key == "address");
        for (key, value) in new.details {
            let entry = known.details.entry(key).or_default();
            let is_further = is_same_mail && !entry.is_empty();
            if !is_further {
                *entry = value;
            } else if !entry.split(", ").any(|known| known == value) {
                *entry += &format!(", {value}");
            }
        }
        for (known, new) in
            [(&mut known.name, new.name), (&mut known.number, new.number), (&mut known.uid, new.uid)]
        {
            if !new.is_empty() {
                *known = new;
            }
        }
        for (known, new) in [(&mut known.origin, new.origin), (&mut known.destination, new.destination)] {
            if new != Stop::default() && (known.name.is_empty() || !is_same_stop(known, &new)) {
                *known = new;
            }
        }
    }
}

/// What ties mails about one booking together, the surest first. Never empty.
fn keys(booking: &Booking) -> Vec<String> {
    let day = booking.start.map(|start| start.date.to_string()).unwrap_or_default();
    let number = Some(bare(&booking.number)).filter(|number| !number.is_empty());
    let first =
        number.unwrap_or_else(|| format!("{day} {} {}", bare(&booking.name), bare(booking.origin.label())));
    let is_nameless = first.trim().is_empty();
    let uid = (!booking.uid.is_empty() || is_nameless).then(|| format!("uid {}", booking.uid));
    (!is_nameless).then_some(first).into_iter().chain(uid).collect()
}

/// A cancellation that names no leg.
fn is_blanket(booking: &Booking) -> bool {
    is_undated_cancellation(booking) && booking.name.is_empty()
}

fn is_undated_cancellation(booking: &Booking) -> bool {
    booking.is_cancelled && booking.start.is_none() && booking.origin == Stop::default()
}

fn shared_ends(one: &Booking, other: &Booking, is_same: fn(&Stop, &Stop) -> bool) -> [bool; 2] {
    [is_same(&one.origin, &other.origin), is_same(&one.destination, &other.destination)]
}

fn is_twin(one: &Booking, other: &Booking) -> bool {
    (one.kind, one.start, &one.name, &one.origin) == (other.kind, other.start, &other.name, &other.origin)
}

/// Of legs with the same number or UID, those that a claim is about.
fn concerned<'a>(claim: &Booking, known: impl Iterator<Item = (usize, &'a Booking)>) -> Vec<usize> {
    let known: Vec<_> = known
        .filter(|(_, known)| claim.kind.zip(known.kind).is_none_or(|(one, other)| one == other))
        .collect();
    // Such as the airline's.
    let names_no_leg = !claim.name.contains(|c: char| c.is_ascii_digit())
        && known.iter().all(|(_, known)| !is_same(&known.name, &claim.name));
    if is_blanket(claim) || (is_undated_cancellation(claim) && names_no_leg) {
        return known.into_iter().map(|(at, _)| at).collect();
    }
    let distances = known.into_iter().filter_map(|(at, known)| Some((distance(known, claim)?, at)));
    distances.min().map(|(_, at)| at).into_iter().collect()
}

/// `None` if they are two legs, and not one before and after a change.
fn distance(known: &Booking, new: &Booking) -> Option<(bool, i64)> {
    let wall = |time: LocalTime| time.date.to_datetime(time.time.unwrap_or_default());
    let starts = known.start.zip(new.start);
    let minutes = starts.map_or(0, |(one, other)| wall(one).duration_since(wall(other)).as_mins().abs());
    let days = minutes / (24 * 60);
    let ends = shared_ends(known, new, is_same_stop);
    let is_routeless = |it: &Booking| it.origin == Stop::default() && it.destination == Stop::default();
    let is_alike = match known.kind.or(new.kind).is_some_and(|kind| kind.is_journey()) {
        true if is_routeless(known) || is_routeless(new) => is_same(&known.name, &new.name),
        true => ends == [true; 2] || (days <= 3 && shared_ends(known, new, is_same_town) == [true; 2]),
        false => is_same(&known.name, &new.name) || is_same(&known.uid, &new.uid) || new.name.is_empty(),
    };
    // A flight is rerouted, or a hotel spells its name another way, but the day stays.
    let is_replaced = days == 0
        && match known.origin == Stop::default() || new.origin == Stop::default() {
            true => minutes == 0 || known.name.is_empty() || new.name.is_empty(),
            false => ends.contains(&true) && starts.is_some(),
        };
    ((is_alike && days <= FURTHEST_MOVE) || is_replaced).then_some((!is_alike, minutes))
}
