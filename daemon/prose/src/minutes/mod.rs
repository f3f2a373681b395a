//! Reads what the owner says of a meeting with one person: who will do what, and what is only a note.

mod days;
mod title;
mod undertaking;
mod words;

pub use self::days::with_english_days;
pub use self::title::name_in_title;
pub use self::undertaking::names_a_deed;
use self::undertaking::{LEAD_INS, TIMES, past_name, sense_of};
pub use self::words::folded_words;
use self::words::{after, begins, has, skipping};
use crate::sentence::sentences;

const JOINTS: [&str; 9] = [", ", " and ", " but ", " und ", " aber ", " et ", " mais ", " y ", " pero "];
const CONDITIONS: &str = "if|when|once|unless|wenn|falls|sobald|si|quand|cuando";
const RECAPS: &str = "we talked|we spoke|we discussed|we agreed|we decided|we covered|we went over|talked about|\
    discussed|wir sprachen|wir haben uber|es ging um|on a parle|on a discute|nous avons parle|\
    nous avons discute|hablamos|hemos hablado|acordamos";
const NOTHING: &str = "nothing to note|nothing new|nothing|none|nope|no|nichts|nein|rien|non|nada";
const REMIND_ME: &str = "remind me|erinnere mich|rappelle moi|recuerdame";
/// How a clause begins that is put to Matins.
const ORDERS: &str = "what|whats|when|where|who|how|which|why|is there|do i|please|tell|show|find|cancel|move|\
    snooze|mute|pause|skip|archive|draft|write|reply|send|add|set|put|schedule|book|block|remember|forget|\
    summarise|summarize|give me|list|search|look up|don t|do not|stop|\
    was steht|wann|wo|wie|bitte|zeig|zeige|sag|verschiebe|such|trag|\
    quel|quels|quelle|qu est ce|montre|annule|deplace|ajoute|dis|\
    que tengo|que hay|cual|muestra|muestrame|cancela|mueve|anade|dile|por favor";
const REQUESTS: &str = "can you|could you|would you|i need you|kannst du|peux tu|pouvez vous|puedes";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sense {
    /// The owner will do it.
    Promise,
    /// The owner has to do it, as they might also say of anything else.
    Duty,
    /// The other person will do it.
    Awaited,
    /// It says what was talked about.
    Recap,
    Question,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Minute<'a> {
    pub text: &'a str,
    pub sense: Sense,
}

/// Each sentence, and each clause that undertakes something of its own. `name` is the other person's.
pub fn minutes<'a>(text: &'a str, name: &str) -> Vec<Minute<'a>> {
    let (names, mut minutes) = (folded_words(name), Vec::new());
    // "She" is the person met, until a note may have brought in someone else.
    let mut is_meant = true;
    for mut rest in text.lines().flat_map(statements) {
        while !rest.is_empty() {
            let (text, later) = first_clause(rest, &names, is_meant);
            let sense = sense(text, &names, is_meant);
            if matches!(sense, Sense::Recap | Sense::Question | Sense::Other) {
                is_meant = past_name(&folded_words(text), &names).is_some();
            }
            is_meant |= sense == Sense::Awaited;
            minutes.push(Minute { text, sense });
            rest = later;
        }
    }
    minutes
}

/// Whether it is "nothing", or the like, and no more.
pub fn says_nothing(text: &str) -> bool {
    let words = folded_words(text);
    begins(&words, NOTHING) && skipping(&words, &[NOTHING, "thanks|danke|merci|gracias"]).is_empty()
}

/// Whether any part of it may ask something of Matins.
pub fn may_be_an_order(text: &str) -> bool {
    let clauses = text.split([',', ';', '.', '!', '\n', '—']).flat_map(|part| part.split(" so "));
    text.contains('?')
        || [REQUESTS, REMIND_ME].iter().any(|phrases| has(&folded_words(text), phrases))
        || clauses.map(folded_words).any(|words| begins(skipping(&words, &[LEAD_INS]), ORDERS))
}

fn statements(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim().trim_start_matches(['-', '*', '•']);
    let mut found: Vec<&str> = sentences(line).into_iter().map(|sentence| sentence.text).collect();
    // What is code or a quotation in a mail is still the owner's note here.
    let letters = |text: &&str| text.chars().filter(|c| c.is_alphanumeric()).count();
    if found.iter().map(letters).sum::<usize>() < letters(&line) {
        found = vec![line];
    }
    found.into_iter().flat_map(|sentence| sentence.split("; ")).map(str::trim)
}

fn sense(clause: &str, names: &[String], is_meant: bool) -> Sense {
    let words = folded_words(clause);
    if clause.ends_with('?') || begins(&words, REMIND_ME) {
        return Sense::Question;
    }
    let is_recap = begins(&words, RECAPS) || after(&words, LEAD_INS).is_some_and(|rest| begins(rest, RECAPS));
    sense_of(clause, names, is_meant).unwrap_or(if is_recap { Sense::Recap } else { Sense::Other })
}

/// "I'll send it and Dana will read it" is two clauses; "Dana and I will read it" is one.
fn first_clause<'a>(sentence: &'a str, names: &[String], is_meant: bool) -> (&'a str, &'a str) {
    let halves = |(at, _)| {
        let (first, rest) = sentence.split_at(at);
        let (joint, second) = JOINTS.iter().find_map(|joint| Some((*joint, rest.strip_prefix(joint)?)))?;
        let (words, undertakes) = (folded_words(first), sense_of(second, names, is_meant).is_some());
        let stands_alone = match sense(first, names, is_meant) {
            Sense::Other => {
                joint == ", " && skipping(&words, &[LEAD_INS, TIMES]).len() > 1 && !begins(&words, CONDITIONS)
            }
            _ => true,
        };
        (stands_alone && (undertakes || begins(&folded_words(second), RECAPS))).then_some((first, second))
    };
    let is_question = sentence.ends_with('?');
    sentence.char_indices().filter(|_| !is_question).find_map(halves).unwrap_or((sentence, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn senses(text: &str) -> String {
        let letter = |minute: &Minute| format!("{:?}", minute.sense).remove(0);
        minutes(text, "Dana Weiß").iter().map(letter).collect()
    }

    /// Promise, Duty, Awaited, Recap, Question or Other, for each clause.
    #[test]
    fn who_will_do_what_is_told_from_notes() {
        for (text, expected) in [
            ("I'll send the deck by Friday. Dana will book the room. We talked about hiring.", "PAR"),
            ("i’ll send the deck and dana'll book the room, and I need to call HR", "PAD"),
            ("- Dana Weiß to draft the plan\r\n- By Friday, I will read it\r\n\r\n", "AP"),
            ("Good chat, I promised to ask Ravi; she owes me the figures", "OPO"),
            ("Dana is tired. She will send the plan. Mia starts in May. She will sign soon.", "OAOO"),
            ("I won't go. I will not sign. I'll be away. Dana will probably leave. Ravi will pay.", "OOOOO"),
            ("Dana and I will meet again. If it rains, I'll call. I'm going to London.", "OOO"),
            ("Will Dana book the room? Good mood", "QO"),
            ("let x = f(y);", "O"),
            ("Ich schicke das Deck bis Freitag. Dana bucht den Raum. Wir haben über Geld gesprochen.", "PAR"),
            ("Bis zum 15. März ist Ruhe. Morgen rufe ich an und Dana wird den Plan prüfen.", "OPA"),
            ("Ich schicke das nicht. Dana macht Urlaub. Dana wird 40. Ich finde das gut.", "OOOO"),
            ("J'enverrai le deck vendredi. Dana va réserver la salle. On a parlé du budget.", "PAR"),
            ("Je lui envoie le plan et Dana s'occupe de la salle. Dana relira tout.", "PAA"),
            ("Je ne vais pas signer. Dana va bien. Je serai absent. Dana sera là.", "OOOO"),
            ("Enviaré la presentación el viernes. Dana reservará la sala. Hablamos de dinero.", "PAR"),
            ("Le mando el plan y Dana se encarga de la sala. Tengo que llamar a Ravi.", "PAD"),
            ("No enviaré nada. Envió el plan ayer. Dana estará fuera. Voy a Madrid.", "OOOO"),
        ] {
            assert_eq!(senses(text), expected, "{text}");
        }
    }

    #[test]
    fn what_is_put_to_matins_is_recognised() {
        for text in ["what's on tomorrow", "I'll work from home, so cancel lunch", "I'll go. Remind me at 5"]
        {
            assert!(may_be_an_order(text), "{text}");
        }
        assert!(!may_be_an_order("I'll send the deck and book the room. Dana will tell Ravi."));
        assert!(
            says_nothing("No, nothing, thanks!") && !says_nothing("No budget") && !says_nothing("Thanks")
        );
    }
}
