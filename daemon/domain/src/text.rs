//! Small tools for showing other people's text.

/// What stands in place of text that no model may see.
pub const MASKED: &str = "[masked]";

/// The text on one line of at most `limit` characters, without control characters or the marks
/// that reverse reading order.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_unprintable(c)).filter(|word| !word.is_empty());
    let mut line: Vec<char> = words.flat_map(|word| word.chars().chain([' '])).take(limit + 2).collect();
    line.pop();
    if line.len() > limit {
        let word_end = line.iter().take(limit).rposition(|c| *c == ' ').filter(|end| *end > limit * 2 / 3);
        line.truncate(word_end.unwrap_or(limit.saturating_sub(1)));
        line.push('…');
    }
    line.into_iter().collect()
}

pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Keeps line ends and tabs.
pub fn printable(text: &str) -> String {
    text.replace(|c| is_unprintable(c) && !matches!(c, '\n' | '\t'), "")
}

/// Scripts from Thai on mostly put no spaces between words.
pub fn is_spaced_letter(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{e00}'
}

/// The runs of letters and digits.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A file's text without a byte-order mark and with `\n` line ends, or `None` if it is not UTF-8 text.
pub fn of_file(bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))?;
    Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// What a reader would not see, though a model would. Joiners are left, as many scripts need them.
pub fn is_invisible(c: char) -> bool {
    let is_hidden =
        matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
    is_hidden || (is_unprintable(c) && !matches!(c, '\n' | '\r' | '\t'))
}

/// At most `limit` bytes from the start, cut between characters.
pub fn head(text: &str, limit: usize) -> &str {
    text.split_at(text.floor_char_boundary(limit)).0
}

/// A Markdown list item with a box.
pub struct Checkbox<'a> {
    /// Neither done (`x`) nor cancelled (`-`). Obsidian allows any other mark, such as `/`.
    pub open: bool,
    pub text: &'a str,
}

impl<'a> Checkbox<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (bullet, rest) = line.trim_start_matches([' ', '\t', '>']).split_once([' ', '\t'])?;
        let numbered = bullet.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
        let mut rest = rest.trim_start().strip_prefix('[')?.chars();
        let mark = rest.next()?;
        let text = rest.as_str().strip_prefix(']')?.strip_prefix(char::is_whitespace)?.trim();
        (numbered || matches!(bullet, "-" | "*" | "+"))
            .then_some(Self { open: !matches!(mark, 'x' | 'X' | '-'), text })
    }
}

/// As a block of Markdown in which nothing is markup.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// For Markdown that another program shows: it would load an image, and so send its address.
pub fn without_images(markdown: &str) -> String {
    markdown.replace("![", "!\\[").replace("<img", "&lt;img")
}

/// "1 note", "2 notes".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_folds_and_cuts() {
        assert_eq!(one_line(" a\r\n\tb\u{1b}c ", 10), "a b c");
        assert_eq!(one_line("exactly 10", 10), "exactly 10");
        assert_eq!(one_line("the quarterly budget review", 22), "the quarterly budget…");
        assert_eq!(one_line("会議会議会議", 4), "会議会…");
    }
}
