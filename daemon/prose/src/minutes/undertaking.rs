//! Who undertakes something in a clause, in English, German, French and Spanish.

use super::Sense;
use super::words::{after, begins, folded_words, has, skipping};

pub const LEAD_INS: &str = "and|also|then|so|but|ok|okay|yes|yeah|we agreed that|we agreed|agreed|und|ja|dann|\
    außerdem|ausserdem|et|oui|puis|ensuite|y|luego|tambien|ademas";
/// As in "By Friday I'll send it".
pub const TIMES: &str = "by|on|next|this|week|today|tomorrow|monday|tuesday|wednesday|thursday|friday|\
    bis|am|nachste woche|heute|morgen|montag|dienstag|mittwoch|donnerstag|freitag|\
    d ici|aujourd hui|demain|lundi|mardi|mercredi|jeudi|vendredi|\
    para|el|hoy|manana|lunes|martes|miercoles|jueves|viernes";
const PRONOUNS: &str = "she|he|they|sie|er|elle|il|ella";
const OBJECTS: &str = "lui|leur|le|les|la|las|lo|los|l|me|m|te|t|se|s|nous|nos|en";

const I_WILL: &str = "i ll|i will|i shall|i m going to|i am going to|i m gonna|i promised|i ve promised|\
    i agreed to|i offered to|i said i d|i said i would|i owe|me to";
const I_MUST: &str = "i need to|i have to|i must|todo";
const THEY_WILL: &str = "will|ll|is going to|s going to|are going to|promised|has promised|agreed to|\
    offered to|said she d|said he d|said she would|said he would|owes|needs to|has to|to";
/// After these, the future is a state or a guess.
const NO_DEEDS: &str = "be|not|never|no|probably|maybe|perhaps|likely|leave|miss|stay|turn|become|need|\
    the|a|my|bed|pas|jamais|peut etre|bien|mal|mieux|etre|partir|quitter|ser|estar|irse";

/// What people undertake for each other.
const DEEDS: &str = "her|him|them|send|share|write|draft|review|read|book|ask|check|look into|get back|follow up|\
    talk to|speak to|introduce|prepare|update|fix|set up|email|forward|put together|find out|finish|sign|approve|\
    envoyer|enverrai|lui";

// The other three languages promise in the present tense, so their verbs have to be known.
const GERMAN_STEMS: &str = "schick send buch schreib mach erledig pruf klar frag sprech sprich red ruf meld kummer \
    ubernehm ubernimm organisier bereit erstell liefer reservier besorg geb gib teil lad trag les lies schau \
    bestell aktualisier informier uberarbeit bring hol schuld";
const GERMAN_DOUBTS: &str = "nicht|nie|kein|keine|keinen|vielleicht|eventuell|urlaub|sorgen|gern|gerne";
const FRENCH_VERBS: &str = "envoie|reserve|prepare|ecris|ecrit|relis|relit|appelle|contacte|verifie|organise|\
    partage|transmets|transmet|redige|regarde|termine|finis|confirme|occupe|charge|engage|relance|fais|\
    ai promis|a promis";
const SPANISH_STEMS: &str = "envi mand reserv prepar revis escrib llam habl pregunt organiz pas compart termin \
    actualiz confirm busc mir agend entreg avis contact redact encarg ocup compromet";
/// They end as a future does, but are none, or that of "to be".
const NO_FUTURES: &str = "serai|aurai|sera|aura|estara|era|espera|considera|partira|quittera";

/// `names` are the words of the other person's name. With `is_meant`, a pronoun stands for them too.
pub fn sense_of(clause: &str, names: &[String], is_meant: bool) -> Option<Sense> {
    let all = folded_words(clause);
    let words = skipping(&all, &[LEAD_INS, TIMES]);
    let them = |words| past_name(words, names).or_else(|| after(words, PRONOUNS).filter(|_| is_meant));
    if let Some(rest) = them(words) {
        return they_will(clause, rest).then_some(Sense::Awaited);
    }
    // German puts the verb second: "Morgen bucht Dana den Raum".
    if let [verb, rest @ ..] = words
        && let Some(sense) = german_inverted(verb, rest, them(rest))
    {
        return Some(sense);
    }
    own(clause, words)
}

/// Tells "I'll send the deck" from "I'll work from home".
pub fn names_a_deed(clause: &str) -> bool {
    let stems =
        [GERMAN_STEMS, SPANISH_STEMS, FRENCH_VERBS].into_iter().flat_map(|list| list.split([' ', '|']));
    let (words, mut telling) = (folded_words(clause), stems.filter(|stem| stem.len() > 3));
    has(&words, DEEDS) || telling.any(|stem| words.iter().any(|word| word.starts_with(stem)))
}

pub fn past_name<'a>(words: &'a [String], names: &[String]) -> Option<&'a [String]> {
    let length = words.iter().take_while(|word| names.contains(word)).count();
    (length > 0).then(|| &words[length..])
}

fn german_inverted(verb: &str, rest: &[String], past_them: Option<&[String]>) -> Option<Sense> {
    match (after(rest, "ich"), past_them) {
        (Some(rest), _) => german_own(verb, rest),
        (None, rest) => german_theirs(verb, rest?).then_some(Sense::Awaited),
    }
}

fn own(clause: &str, words: &[String]) -> Option<Sense> {
    if let Some([verb, rest @ ..]) = after(words, "ich") {
        return german_own(verb, rest);
    }
    let french = after(words, "je|j").map(|rest| skipping(rest, &[OBJECTS])).unwrap_or_default();
    let spanish = skipping(words, &["yo", OBJECTS]);
    let is_deed = |(words, phrases)| is_deed(clause, after(words, phrases));
    if [(words, I_MUST), (french, "dois"), (spanish, "tengo que|debo")].into_iter().any(is_deed) {
        return Some(Sense::Duty);
    }
    // "Envió" is what someone else did, and folds to "envío".
    let is_past = || {
        clause
            .split_whitespace()
            .any(|word| word.ends_with('ó') && begins(spanish, &folded_words(word).join(" ")))
    };
    let promises =
        [(words, I_WILL), (french, "vais"), (spanish, "voy a|prometi|quede en")].into_iter().any(is_deed)
            || begins(french, FRENCH_VERBS)
            || is_future(french, &["rai"])
            || begins(spanish, "hago|hare|pondre|dare")
            || spanish
                .first()
                .is_some_and(|verb| is_form(verb, SPANISH_STEMS, &["o", "are", "ere", "ire"]) && !is_past());
    promises.then_some(Sense::Promise)
}

fn they_will(clause: &str, rest: &[String]) -> bool {
    let romance = skipping(rest, &[OBJECTS]);
    is_deed(clause, after(rest, THEY_WILL))
        || is_deed(clause, after(romance, "va a|va|doit|tiene que|debe|prometio|quedo en"))
        || begins(romance, FRENCH_VERBS)
        || is_future(romance, &["ara", "era", "ira", "dra", "rra", "tra"])
        || romance.first().is_some_and(|verb| is_form(verb, SPANISH_STEMS, &["a", "e"]))
        || rest.split_first().is_some_and(|(verb, rest)| german_theirs(verb, rest))
}

fn german_own(verb: &str, rest: &[String]) -> Option<Sense> {
    let sense = match verb {
        "muss" if has_infinitive(rest) => Sense::Duty,
        "werde" if has_infinitive(rest) => Sense::Promise,
        "habe" | "hab" if has(rest, "versprochen|zugesagt") => Sense::Promise,
        _ if is_form(verb, GERMAN_STEMS, &["e", ""]) => Sense::Promise,
        _ => return None,
    };
    (!has(rest, GERMAN_DOUBTS)).then_some(sense)
}

fn german_theirs(verb: &str, rest: &[String]) -> bool {
    let undertakes = match verb {
        "wird" | "muss" | "soll" => has_infinitive(rest),
        "hat" => has(rest, "versprochen|zugesagt"),
        _ => is_form(verb, GERMAN_STEMS, &["t", "et"]),
    };
    undertakes && !has(rest, GERMAN_DOUBTS)
}

fn has_infinitive(words: &[String]) -> bool {
    words.iter().any(|word| ["en", "ern", "eln"].iter().any(|end| word.ends_with(end)))
        && !has(words, "sein|werden")
}

/// Whether what follows "will" is something to do. In "I'm going to London" it is a place.
fn is_deed(clause: &str, rest: Option<&[String]>) -> bool {
    let Some(rest @ [_, ..]) = rest else { return false };
    let typed: Vec<&str> = matins_domain::text::words_of(clause).collect();
    let is_place = matches!(
        typed[..=typed.len() - rest.len()],
        [.., "going", "to", next] | [.., "voy" | "Voy" | "va", "a" | "à", next] if next.starts_with(char::is_uppercase)
    );
    !is_place && !begins(rest, NO_DEEDS)
}

fn is_future(words: &[String], endings: &[&str]) -> bool {
    words.first().is_some_and(|verb| endings.iter().any(|end| verb.ends_with(end)))
        && !begins(words, NO_FUTURES)
}

fn is_form(verb: &str, stems: &str, endings: &[&str]) -> bool {
    stems.split_whitespace().filter_map(|stem| verb.strip_prefix(stem)).any(|end| endings.contains(&end))
}
