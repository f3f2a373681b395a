//! Finds calendar dates in a line of notes, as people write them in English, German, French and Spanish.

/// For each month its English names, then its German ones, then the French and Spanish.
const MONTHS: [[&str; 3]; 12] = [
    ["january jan", "januar jänner", "janvier janv enero ene"],
    ["february feb", "februar", "février fevrier févr fév febrero"],
    ["march mar", "märz maerz mär mrz", "mars marzo"],
    ["april apr", "april", "avril avr abril abr"],
    ["may", "mai", "mayo"],
    ["june jun", "juni", "juin junio"],
    ["july jul", "juli", "juillet juil julio"],
    ["august aug", "august", "août aout agosto"],
    ["september sept sep", "september", "septembre septiembre setiembre"],
    ["october oct", "oktober okt", "octobre octubre"],
    ["november nov", "november", "novembre noviembre"],
    ["december dec", "dezember dez", "décembre decembre déc diciembre dic"],
];
const ORDINAL_ENDINGS: [&str; 8] = ["", "st", "nd", "rd", "th", "er", "º", "o"];
/// Found anywhere in a word, as in "Hochzeitstag".
const ANNIVERSARY_STEMS: &str = "birthday bday b-day anniversa wedding geburtstag hochzeit jahrestag namenstag todestag \
                                 naissance mariage cumpleaños cumpleanos aniversario nacimiento";
const ANNIVERSARY_WORDS: &str = "born married died dob geboren geb geheiratet né née marié mariée mariés cumple nació \
                                 nacido nacida boda";

/// It need not be in the calendar, as 30 February is not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WrittenDate {
    pub year: Option<i16>,
    pub month: i8,
    pub day: i8,
    /// Written as 2027-03-14.
    pub is_iso: bool,
}

/// Whether the text speaks of a birth, a wedding or another day that comes round each year.
pub fn names_anniversary(text: &str) -> bool {
    let text = text.to_lowercase();
    ANNIVERSARY_STEMS.split_whitespace().any(|stem| text.contains(stem))
        || text.split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, ANNIVERSARY_WORDS))
}

/// One that has two readings, such as 03/04, is left out.
pub fn dates(line: &str) -> Vec<WrittenDate> {
    if !line.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    // A pause is a word, so that "Mia turns 10: March 14" is not 10 March.
    let lower = line.to_lowercase().replace([',', ':', ';', '|', '(', ')'], " , ");
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_alphanumeric() && !"./-,".contains(c))
        .map(|word| word.trim_matches(['.', '/', '-']))
        .filter(|word| !word.is_empty() && !is_among(word, "of the de del"))
        .collect();
    // "24/7" and "4.5" are dates only where one is expected.
    let is_plausible = |date: &WrittenDate| date.year.is_some() || names_anniversary(line);
    let (mut found, mut rest) = (Vec::new(), &words[..]);
    while let [first, later @ ..] = rest {
        let named = later.first().and_then(|second| named(first, second));
        let year = later.iter().skip(1).take(2).find(|word| **word != ",").and_then(|word| year_named(word));
        found.extend(
            named.map(|date| WrittenDate { year, ..date }).or_else(|| numeric(first).filter(is_plausible)),
        );
        rest = if named.is_some() { &later[1..] } else { later };
    }
    found
}

/// Whether a full stop between these texts is that of "14. März".
pub(crate) fn splits_german_date(before: &str, after: &str) -> bool {
    let digits = before.bytes().rev().take_while(u8::is_ascii_digit).count();
    let next =
        || after.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    (1..=2).contains(&digits) && MONTHS.iter().any(|[_, german, _]| is_among(&next(), german))
}

/// For a word in lower case.
pub fn month_named(word: &str) -> Option<i8> {
    month(word, MONTHS[0].len())
}

fn month(word: &str, languages: usize) -> Option<i8> {
    let has_it = |names: &[&str; 3]| names[..languages].iter().any(|names| is_among(word, names));
    (1..).zip(&MONTHS).find(|(_, names)| has_it(names)).map(|(month, _)| month)
}

fn named(first: &str, second: &str) -> Option<WrittenDate> {
    // Only English puts the month first.
    let of = |day, name, languages| Some((day_of_month(day)?, month(name, languages)?));
    let (day, month) = of(first, second, 3).or_else(|| of(second, first, 1))?;
    Some(WrittenDate { year: None, month, day, is_iso: false })
}

fn numeric(word: &str) -> Option<WrittenDate> {
    let mark = word.chars().find(|c| !c.is_ascii_digit())?;
    let date = |year, month: &str, of_month: &str| {
        let month = month.parse().ok().filter(|month| (1..=12).contains(month))?;
        Some(WrittenDate { year, month, day: day_of_month(of_month)?, is_iso: mark == '-' })
    };
    let (first, second, year) = match word.split(mark).collect::<Vec<_>>()[..] {
        // A time may follow, as in 2027-03-14T09:30.
        [first, month, rest] if mark == '-' => {
            return date(Some(year_named(first)?), month, rest.split('t').next()?);
        }
        [first, name] if mark == '.' && name.starts_with(char::is_alphabetic) => return named(first, name),
        [first, second] => (first, second, None),
        [first, second, last] => (first, second, Some(year_named(last)?)),
        _ => return None,
    };
    match (mark, date(year, second, first), date(year, first, second)) {
        ('.', day_first, _) => day_first,
        ('/', Some(one), Some(other)) => (one == other).then_some(one),
        ('/', one, other) => one.or(other),
        _ => None,
    }
}

/// "14" or "14th".
pub fn day_of_month(word: &str) -> Option<i8> {
    let digits = word.trim_end_matches(char::is_alphabetic);
    let is_day = digits.len() <= 2 && ORDINAL_ENDINGS.contains(&word.strip_prefix(digits)?);
    digits.parse().ok().filter(|day| is_day && (1..=31).contains(day))
}

pub fn year_named(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1800..2200).contains(year))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
