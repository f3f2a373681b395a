//! An entry's second line, which says what it is, where and when, in the device's language.
//!
//! Its wording changes with the firmware too, so single words are looked for and no whole sentence.

use std::sync::LazyLock;

use jiff::civil::Date;
use matins_domain::text::words_of;
use regex::Regex;

use super::{Clipping, Kind, Span};

const BOOKMARK: &str = "bookmark lesezeichen signet marcador segnalibro bladwijzer закладка zakładka ブックマーク 书签 書籤 북마크";
const NOTE: &str = "note nota notiz notitie заметка ノート メモ 笔记 筆記 備註 메모";
const LOCATION: &str = "loc pos poz emplacement мест позиц 位置 위치";
const PAGE: &str = "pag pág seite стр str ページ 第";
/// These follow the number.
const PAGE_COUNTERS: &str = "ページ 页 頁 페이지";
const MONTHS: [&str; 12] = [
    "january jan januar jänner janvier enero gennaio janeiro januari января stycznia",
    "february feb februar février febrero febbraio fevereiro februari февраля lutego",
    "march mar märz mars marzo março maart марта marca",
    "april apr avril abril aprile апреля kwietnia",
    "may mai mayo maggio maio mei мая maja",
    "june jun juni juin junio giugno junho июня czerwca",
    "july jul juli juillet julio luglio julho июля lipca",
    "august aug août agosto augustus августа sierpnia",
    "september sep septembre septiembre setiembre settembre setembro сентября września",
    "october oct oktober octobre octubre ottobre outubro октября października",
    "november nov novembre noviembre novembro ноября listopada",
    "december dec dezember décembre diciembre dicembre dezembro декабря grudnia",
];

static SPAN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let number = "([0-9]+(?:[.,][0-9]{3})*)";
    Regex::new(&format!("{number}(?: ?[-–—~] ?{number})?")).ok()
});

/// `None` if it is not such a line. The clipping has no text yet.
pub fn parse(line: &str) -> Option<Clipping> {
    let line = line.strip_prefix(['-', '–', '—'])?.to_lowercase().replace('｜', "|");
    let (place, added) = line.rsplit_once('|').unwrap_or((&line, ""));
    let kind = match () {
        () if has_one(place, BOOKMARK) => Kind::Bookmark,
        () if has_one(place, NOTE) => Kind::Note,
        () => Kind::Highlight,
    };
    let mut clipping = Clipping { kind, page: None, location: None, date: date(added), text: String::new() };
    let mut read = 0;
    for found in SPAN.as_ref()?.captures_iter(place) {
        let whole = found.get(0)?;
        let (before, after) = (place.get(read..whole.start())?, place.get(whole.end()..)?.trim_start());
        let is_page = PAGE_COUNTERS.split(' ').any(|counter| after.starts_with(counter))
            || !has_one(before, LOCATION) && has_one(before, PAGE);
        let span = span(&found[1], found.get(2).map(|end| end.as_str()));
        *(if is_page { &mut clipping.page } else { &mut clipping.location }) = span;
        read = whole.end();
    }
    (line.contains('|') || has_one(place, LOCATION) && read > 0 || clipping.page.is_some())
        .then_some(clipping)
}

fn has_one(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| text.contains(word))
}

/// Kindles with keyboards write 1634-35 for 1634 to 1635.
fn span(start: &str, end: Option<&str>) -> Option<Span> {
    let [start, end] = [start, end.unwrap_or(start)].map(|number| number.replace(['.', ','], ""));
    let shared = start.get(..start.len().saturating_sub(end.len()))?;
    let (start, end): (u32, u32) = (start.parse().ok()?, [shared, &end].concat().parse().ok()?);
    Some(Span(start, end.max(start)))
}

/// With the month as a word the day comes before the year, which old devices give in two digits.
fn date(added: &str) -> Option<Date> {
    let numbers = added.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    let is_named = |names: &&str| words_of(added).any(|word| names.split(' ').any(|name| name == word));
    let (year, month, day) = match (MONTHS.iter().position(is_named), &numbers.collect::<Vec<i16>>()[..]) {
        (Some(month), &[day, year, ..]) => {
            (if year < 100 { 2000 + year } else { year }, month as i16 + 1, day)
        }
        (None, &[year @ 1000..=9999, month, day, ..]) => (year, month, day),
        _ => return None,
    };
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}
