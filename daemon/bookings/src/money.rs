//! Amounts as people and programs write them. Nothing here is a float.

use matins_domain::Money;

const CODES: &str = "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP GEL HKD HUF IDR ILS INR IQD ISK \
                     JOD JPY KES KRW KWD KZT LKR LYD MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN PYG QAR RON RSD RUB SAR \
                     SEK SGD THB TND TRY TWD UAH UGX USD UYU VND XOF ZAR";
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("€", "EUR"), ("Euro", "EUR"), ("euros", "EUR"), ("£", "GBP"), ("US$", "USD"), ("CA$", "CAD"), ("C$", "CAD"),
    ("AU$", "AUD"), ("A$", "AUD"), ("NZ$", "NZD"), ("HK$", "HKD"), ("S$", "SGD"), ("NT$", "TWD"), ("MX$", "MXN"),
    ("R$", "BRL"), ("$", "USD"), ("¥", "JPY"), ("￥", "JPY"), ("円", "JPY"), ("元", "CNY"), ("₹", "INR"), ("Rs", "INR"),
    ("₩", "KRW"), ("₽", "RUB"), ("₺", "TRY"), ("₪", "ILS"), ("฿", "THB"), ("₫", "VND"), ("₴", "UAH"), ("₱", "PHP"),
    ("zł", "PLN"), ("Kč", "CZK"), ("Ft", "HUF"), ("Fr", "CHF"), ("lei", "RON"), ("Rp", "IDR"), ("kr", ""),
];
/// Signs that several countries use, and the ending of the sender's address that tells which is meant.
#[rustfmt::skip]
const SHARED_SIGNS: &[(&str, &str, &str)] = &[
    ("$", ".ca", "CAD"), ("$", ".au", "AUD"), ("$", ".nz", "NZD"), ("$", ".mx", "MXN"), ("$", ".sg", "SGD"),
    ("$", ".ar", "ARS"), ("$", ".cl", "CLP"), ("¥", ".cn", "CNY"),
    ("kr", ".se", "SEK"), ("kr", ".no", "NOK"), ("kr", ".dk", "DKK"), ("kr", ".is", "ISK"),
];
const MINUS: [char; 2] = ['-', '−'];
/// Keeps the sum of any list of amounts within range.
const MOST_DIGITS: usize = 12;

/// A number in a line of text.
pub struct Figure {
    pub money: Money,
    /// It has a currency's sign, or decimals, and so is no count or date.
    pub is_price: bool,
    /// The bytes before it.
    pub offset: usize,
}

/// The currency that a code or a sign stands for, in a mail from that address.
pub fn currency(mark: &str, sender: &str) -> Option<&'static str> {
    let shared = SHARED_SIGNS.iter().find(|(sign, ending, _)| *sign == mark && sender.ends_with(ending));
    (shared.map(|(.., code)| *code))
        .or_else(|| CODES.split_whitespace().find(|code| *code == mark))
        .or_else(|| SIGNS.iter().find(|(sign, _)| *sign == mark).map(|(_, code)| *code))
}

/// A price in markup, where schema.org prescribes a decimal point, and senders write what they like.
pub fn price(written: &str, mark: &str, sender: &str) -> Option<Money> {
    let code = mark.trim().to_uppercase();
    let is_code = code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase());
    let named = if is_code { code.as_str() } else { currency(mark.trim(), sender).unwrap_or_default() };
    let is_plain = |(whole, fraction): &(&str, &str)| {
        let is_grouped = fraction.len() == 3 && Money::decimals_of(named) == 0;
        !is_grouped && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
    };
    if let Some((whole, fraction)) = written.split_once('.').filter(is_plain) {
        return Some(Money { thousandths: thousandths(whole, fraction)?, currency: named.to_owned() });
    }
    let mut money = figures(written, named, sender).into_iter().next()?.money;
    if !named.is_empty() {
        named.clone_into(&mut money.currency);
    }
    Some(money)
}

/// All but percentages. `assumed` is the currency of those that name none.
pub fn figures(line: &str, assumed: &str, sender: &str) -> Vec<Figure> {
    let (mut found, mut offset) = (Vec::new(), 0);
    while let Some(skipped) = line.split_at(offset).1.find(|c: char| c.is_ascii_digit()) {
        let (before, rest) = line.split_at(offset + skipped);
        let (digits, after) = rest.split_at(length_of_number(rest));
        offset = before.len() + digits.len();
        found.extend(figure(before, digits, after, assumed, sender));
    }
    found
}

fn figure(before: &str, digits: &str, after: &str, assumed: &str, sender: &str) -> Option<Figure> {
    // As in "12,–", for no cents.
    let after =
        after.strip_prefix(['.', ',']).and_then(|it| it.strip_prefix(['-', '–', '—'])).unwrap_or(after);
    let is_mark = |c: char| c.is_alphabetic() || SIGNS.iter().any(|(sign, _)| sign.ends_with(c));
    let lead = before.trim_end_matches(MINUS).trim_end().trim_end_matches('.');
    let (ahead, mark_before) = lead.split_at(lead.trim_end_matches(is_mark).len());
    let mark_after = after.trim_start().split(|c| !is_mark(c)).next().unwrap_or_default();
    // Four bytes tell a code from a longer word. The whole line, for each of its figures, would take quadratic time.
    let end = ahead.trim_end();
    let end = end.split_at(end.floor_char_boundary(end.len().saturating_sub(4))).1;
    let code_ahead = end.split_whitespace().next_back().filter(|_| mark_before == "$").unwrap_or_default();
    let sign_before = currency(mark_before, sender);
    // A code says more than a sign, as in "$12 CAD".
    let is_code = |mark: &&str| mark.len() == 3 && mark.is_ascii();
    let code = [mark_after, code_ahead].into_iter().filter(is_code).find_map(|it| currency(it, sender));
    let named = code.or(sign_before).or_else(|| currency(mark_after, sender));
    if after.trim_start().starts_with('%') || (named.is_none() && before.ends_with(char::is_alphabetic)) {
        return None;
    }
    let currency = named.unwrap_or(assumed);
    let (whole, mut fraction) = split(digits, Money::decimals_of(currency))?;
    // The French "12€50".
    if let (Some(cents), "") = (after.strip_prefix('€'), fraction) {
        fraction = cents.split(|c: char| !c.is_ascii_digit()).next().filter(|it| it.len() == 2).unwrap_or("");
    }
    // A dash with a space after it only sets the amount off from its label.
    let is_negative = before.ends_with(MINUS) || (sign_before.is_some() && ahead.ends_with(MINUS));
    let size = thousandths(&whole, fraction)?;
    Some(Figure {
        money: Money { thousandths: if is_negative { -size } else { size }, currency: currency.to_owned() },
        is_price: named.is_some() || fraction.len() == 2,
        offset: before.len(),
    })
}

/// Digits, and the marks between them. A space counts only before a group of three.
fn length_of_number(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (mut length, mut may_be_spaced) = (digits(text), digits(text) <= 3);
    loop {
        let mut rest = text.split_at(length).1.chars();
        let (mark, group) = (rest.next().unwrap_or('x'), digits(rest.as_str()));
        match mark {
            '.' | ',' if group > 0 => may_be_spaced = false,
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' if group == 3 && may_be_spaced => {}
            _ => return length,
        }
        length += mark.len_utf8() + group;
    }
}

/// The digits before and after the decimal mark. `None` for what is no amount, such as a date.
fn split(number: &str, decimals: usize) -> Option<(String, &str)> {
    let (whole, fraction) = match number.rfind(['.', ',']).map(|at| number.split_at(at)) {
        None => (number, ""),
        Some((whole, rest)) => {
            let (mark, last) = rest.split_at(1);
            let is_alone = whole.bytes().all(|byte| byte.is_ascii_digit());
            let is_first_group = is_alone && whole.len() <= 3 && !whole.starts_with('0');
            let groups = last.len() == 3 && is_first_group && (decimals < 3 || mark == ",");
            if groups || whole.contains(mark) { (number, "") } else { (whole, last) }
        }
    };
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    // India has groups of two, but for the last.
    let is_grouped = |(last, rest): (&&str, &[&str])| {
        rest.is_empty() || (last.len() == 3 && rest.iter().skip(1).all(|group| matches!(group.len(), 2 | 3)))
    };
    groups.split_last().is_some_and(is_grouped).then(|| (groups.concat(), fraction))
}

/// Rounds off what a sender's floats have left, as in 29.989999999999998.
fn thousandths(whole: &str, fraction: &str) -> Option<i64> {
    let digits = format!("{whole}{fraction:0<4.4}");
    digits.parse::<i64>().ok().filter(|_| whole.len() <= MOST_DIGITS).map(|finer| (finer + 5) / 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_formats_are_read_exactly() {
        for (written, expected) in [
            ("$1,234.56", "1234.56 USD"),
            ("1.234,56 €", "1234.56 EUR"),
            ("1 234,56 €", "1234.56 EUR"),
            ("1\u{202f}234\u{202f}567,8\u{a0}zł", "1234567.80 PLN"),
            ("CHF 1’234.50", "1234.50 CHF"),
            ("Fr. 12.–", "12.00 CHF"),
            ("12,- €", "12.00 EUR"),
            ("12€50", "12.50 EUR"),
            ("₹1,23,456.00", "123456.00 INR"),
            ("¥12,800", "12800 JPY"),
            ("1.234 €", "1234.00 EUR"),
            ("KWD 1.250", "1.250 KWD"),
            ("R$ 0,07", "0.07 BRL"),
            ("$19.99 CAD", "19.99 CAD"),
            ("AUD $5", "5.00 AUD"),
            ("EUR49.9", "49.90 EUR"),
            ("-£4.10", "-4.10 GBP"),
            ("Total - €4.10.", "4.10 EUR"),
            ("19 % on 14.03.2027: 149 kr", "149.00 SEK"),
            ("$999,999,999,999.99", "999999999999.99 USD"),
        ] {
            let found = figures(written, "", "shop@example.se");
            assert_eq!(found.first().map(|it| it.money.to_string()).as_deref(), Some(expected), "{written}");
        }
        assert!(figures("$99999999999999999999", "", "").is_empty());
    }

    #[test]
    fn markup_has_a_decimal_point_unless_it_has_not() {
        for (written, mark, expected) in [
            ("259.990", "usd", "259.99 USD"),
            ("29.989999999999998", "USD", "29.99 USD"),
            ("1.234,50", "EUR", "1234.50 EUR"),
            ("19,9", "€", "19.90 EUR"),
            ("$70.00", "CAD", "70.00 CAD"),
            ("12.800", "CLP", "12800 CLP"),
            ("70", "", "70.00"),
        ] {
            assert_eq!(price(written, mark, "").unwrap().to_string(), expected);
        }
    }
}
