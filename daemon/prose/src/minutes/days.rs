//! Puts the words for days into English, which is all that time phrases are read in.

use super::words::{after, folded_words};

/// The first that fits is taken.
#[rustfmt::skip]
const ENGLISH: &[(&str, &str)] = &[
    ("por la manana|de la manana", "morning"),
    ("ubermorgen|apres demain|pasado manana", "day after tomorrow"),
    ("heute|aujourd hui|ce soir|hoy|eod", "today"),
    ("morgen|demain|manana", "tomorrow"),
    ("ende der woche|ende dieser woche|la fin de la semaine|fin de semaine|finales de semana|eow", "end of the week"),
    ("ende des monats|monatsende|la fin du mois|fin du mois|fin de mes|finales de mes", "end of the month"),
    ("de la semaine prochaine|la semaine prochaine|de la semana que viene|de la proxima semana", "next week"),
    ("montag|lundi|lunes", "monday"), ("dienstag|mardi|martes", "tuesday"),
    ("mittwoch|mercredi|miercoles", "wednesday"), ("donnerstag|jeudi|jueves", "thursday"),
    ("freitag|vendredi|viernes", "friday"), ("samstag|samedi|sabado", "saturday"),
    ("sonntag|dimanche|domingo", "sunday"),
    ("bis zum|bis spatestens|bis|spatestens|d ici a|d ici|avant|pour|para|antes del|antes de|hasta", "by"),
    ("am|el", "on"), ("dans|en|dentro de", "in"), ("vom|von|du|de|del", "of"), ("oder|ou|o", "or"),
    ("nachsten|nachste|nachster|prochain|proximo|que viene", "next"), ("diesen|ce|este", "this"),
    ("letzten|dernier|pasado", "last"), ("auf|au|al", "to"),
    ("woche|semaine|semana", "week"), ("wochen|semaines|semanas", "weeks"), ("tagen|jours|dias", "days"),
    ("einer|une|una", "a"), ("zwei|deux|dos", "two"), ("drei|trois|tres", "three"),
];

/// The clause's folded words, with the others as they are.
pub fn with_english_days(clause: &str) -> Vec<String> {
    let (words, mut english) = (folded_words(clause), Vec::<String>::new());
    let mut rest = &words[..];
    while let [word, later @ ..] = rest {
        let known = ENGLISH.iter().find_map(|(phrases, english)| Some((*english, after(rest, phrases)?)));
        let (put, later) = known.unwrap_or((word.as_str(), later));
        // "Vendredi prochain" is "next Friday".
        let is_postponed = ["prochain", "proximo", "que", "dernier", "pasado"].contains(&word.as_str())
            && ["next", "last"].contains(&put)
            && english.last().is_some_and(|last| last.ends_with("day"));
        let place = english.len() - usize::from(is_postponed);
        english.splice(place..place, put.split(' ').map(str::to_owned));
        rest = later;
    }
    english
}
