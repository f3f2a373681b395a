//! CSV (RFC 4180) that a spreadsheet cannot mistake.

use matins_domain::text::one_line;

pub enum Cell<'a> {
    /// Anyone may have written it.
    Text(&'a str),
    /// A date or an amount in our own words.
    Value(&'a str),
}

const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn csv_line(cells: &[Cell]) -> String {
    let written = |cell: &Cell| match cell {
        Cell::Value(value) => (*value).to_owned(),
        Cell::Text("") => String::new(),
        Cell::Text(text) => format!("\"{}\"", defused(&one_line(text, 2000)).replace('"', "\"\"")),
    };
    cells.iter().map(written).collect::<Vec<_>>().join(",") + "\r\n"
}

/// A leading apostrophe keeps a formula from running, and a number from losing its zeros or turning
/// into a date. Where a semicolon parts cells, one begins after each.
fn defused(text: &str) -> String {
    let is_figures = text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "-/.,:eE%".contains(c));
    let survives =
        text.len() <= 11 && !text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit());
    let part = |part: &str| match part.trim_start_matches([' ', '"']).starts_with(FORMULA) {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    if is_figures && !survives {
        format!("'{text}")
    } else {
        text.split(';').map(part).collect::<Vec<_>>().join(";")
    }
}
