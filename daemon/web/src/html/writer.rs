//! Lays out text as lines. Separators are owed until a word follows, so empty elements leave no trace.

use matins_domain::text::is_unprintable;

use super::element::line_ends;

#[derive(Default)]
pub struct Writer {
    text: String,
    line_ends: usize,
    bullet: bool,
    /// Table cells begun since the last word. Empty ones count, to keep the columns.
    cells: usize,
    space: bool,
}

impl Writer {
    pub fn start(&mut self, element: &str) {
        self.separate(element);
        match element {
            "br" => self.line_ends = (self.line_ends + 1).min(2),
            "li" => self.bullet = true,
            "td" | "th" => self.cells += 1,
            _ => {}
        }
    }

    /// At either end of an element.
    pub fn separate(&mut self, element: &str) {
        self.line_ends = self.line_ends.max(line_ends(element));
        match element {
            "li" => self.bullet = false,
            "tr" | "table" => self.cells = 0,
            "button" | "label" => self.space = true,
            _ => {}
        }
    }

    pub fn write(&mut self, text: &str, preformatted: bool) {
        for character in text.chars() {
            if character.is_whitespace() && !(preformatted && matches!(character, ' ' | '\t' | '\n')) {
                self.space = true;
            } else if character.is_whitespace() || !is_unprintable(character) {
                self.write_separators();
                self.text.push(character);
            }
        }
    }

    fn write_separators(&mut self) {
        let starts_line = self.line_ends > 0 || self.text.is_empty();
        let written = self.text.bytes().rev().take(2).take_while(|byte| *byte == b'\n').count();
        self.text.extend(std::iter::repeat_n('\n', self.line_ends.saturating_sub(written)));
        if self.bullet {
            self.text.push_str("- ");
        }
        match self.cells.saturating_sub(usize::from(starts_line)) {
            0 if self.space && !starts_line => self.text.push(' '),
            0 => {}
            bars => {
                self.text.push_str(if starts_line { "" } else { " " });
                self.text.extend(std::iter::repeat_n("| ", bars));
            }
        }
        (self.line_ends, self.bullet, self.cells, self.space) = (0, false, 0, false);
    }

    pub fn finish(self) -> String {
        self.text.trim_start_matches('\n').trim_end().to_owned()
    }
}
