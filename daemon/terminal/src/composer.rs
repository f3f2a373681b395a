//! The field in which a message is written, with its history and completion.

use matins_domain::text::printable;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::Style;
use ratatui_textarea::{TextArea, WrapMode};

use crate::commands::beginning_with;

pub struct Composer {
    pub field: TextArea<'static>,
    /// What is being searched for in the history.
    pub search: Option<String>,
    /// Oldest first, and each once. It comes from the conversations, so there is no file of it to erase.
    history: Vec<String>,
    /// The place in it that is shown, and what was being written before.
    recalled: Option<(usize, String)>,
}

impl Composer {
    pub fn new() -> Self {
        let mut field = TextArea::default();
        field.set_wrap_mode(WrapMode::WordOrGlyph);
        field.set_cursor_line_style(Style::new());
        Self { field, search: None, history: Vec::new(), recalled: None }
    }

    pub fn text(&self) -> String {
        self.field.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.field.is_empty()
    }

    pub fn set(&mut self, text: &str) {
        self.field.clear();
        self.field.insert_str(text);
    }

    pub fn paste(&mut self, text: &str) {
        self.field.insert_str(printable(&text.replace("\r\n", "\n").replace('\r', "\n")));
    }

    pub fn remember(&mut self, texts: impl Iterator<Item = String>) {
        for text in texts {
            self.history.retain(|known| *known != text);
            self.history.push(text);
        }
    }

    /// The commands that what is typed could become, or the one that it is.
    pub fn candidates(&self) -> Vec<&'static str> {
        let text = self.text();
        let Some(name) = text.split(' ').next().filter(|name| name.starts_with('/')) else {
            return Vec::new();
        };
        let mut usages = beginning_with(name);
        usages.retain(|usage| name == text || name_of(usage) == name);
        usages
    }

    /// Gives the message if the key sends it.
    pub fn press(&mut self, key: KeyEvent) -> Option<String> {
        let (row, rows) = (self.field.cursor().0, self.field.lines().len());
        match (key.code, key.modifiers) {
            (KeyCode::Enter, KeyModifiers::NONE) if self.field.lines()[row].ends_with('\\') => {
                self.field.move_cursor(ratatui_textarea::CursorMove::End);
                self.field.delete_char();
                self.field.insert_newline();
            }
            (KeyCode::Enter, KeyModifiers::NONE) => return self.take(),
            (KeyCode::Enter, _) | (KeyCode::Char('j'), KeyModifiers::CONTROL) => self.field.insert_newline(),
            (KeyCode::Char('r'), KeyModifiers::CONTROL) => self.search = Some(String::new()),
            (KeyCode::Char('u'), KeyModifiers::CONTROL) => drop(self.field.delete_line_by_head()),
            (KeyCode::Char('z'), KeyModifiers::CONTROL) => drop(self.field.undo()),
            (KeyCode::Tab, _) => self.complete(),
            (KeyCode::Up, _) if row == 0 => self.recall(self.place().checked_sub(1)),
            (KeyCode::Down, _) if row + 1 == rows => self.recall(Some(self.place() + 1)),
            _ => drop(self.field.input(key)),
        }
        None
    }

    pub fn press_in_search(&mut self, key: KeyEvent) {
        let Some(mut words) = self.search.take() else { return };
        let before = match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('r'), true) => self.place(),
            (KeyCode::Esc, _) | (KeyCode::Char('c' | 'g'), true) => {
                return self.recall(Some(self.history.len()));
            }
            (KeyCode::Char(letter), false) => {
                words.extend(letter.to_lowercase());
                self.history.len()
            }
            (KeyCode::Backspace, _) => {
                words.pop();
                self.history.len()
            }
            // The match stays in the field, to be changed or sent.
            _ => return,
        };
        self.recall(self.history[..before].iter().rposition(|text| text.to_lowercase().contains(&words)));
        self.search = Some(words);
    }

    fn take(&mut self) -> Option<String> {
        let text = Some(self.text().trim().to_owned()).filter(|text| !text.is_empty())?;
        self.remember([text.clone()].into_iter());
        self.recalled = None;
        self.set("");
        Some(text)
    }

    fn place(&self) -> usize {
        self.recalled.as_ref().map_or(self.history.len(), |(place, _)| *place)
    }

    /// Past the end is what was being written.
    fn recall(&mut self, place: Option<usize>) {
        let Some(place) = place else { return };
        let draft = self.recalled.take().map_or_else(|| self.text(), |(_, draft)| draft);
        let text = self.history.get(place).cloned();
        self.set(text.as_ref().unwrap_or(&draft));
        self.recalled = text.map(|_| (place, draft));
    }

    /// As far as all candidates agree.
    fn complete(&mut self) {
        let names: Vec<&str> = self.candidates().into_iter().map(name_of).collect();
        let Some(first) = names.first().filter(|_| !self.text().contains(' ')) else { return };
        let is_shared =
            |(at, letter): &(usize, char)| names.iter().all(|name| name.chars().nth(*at) == Some(*letter));
        let shared: String =
            first.chars().enumerate().take_while(is_shared).map(|(_, letter)| letter).collect();
        self.set(&if names.iter().all(|name| *name == shared) { shared + " " } else { shared });
    }
}

fn name_of(usage: &str) -> &str {
    usage.split(' ').next().unwrap_or(usage)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `↑`, `↓`, `⇥`, `⏎` and `⎋` stand for those keys, and `^` for Ctrl with the next.
    fn after(keys: &str) -> String {
        let (mut composer, mut keys) = (Composer::new(), keys.chars());
        composer.remember(["Call the bank", "Water the ferns", "call Dana"].map(String::from).into_iter());
        while let Some(key) = keys.next() {
            let key = match key {
                '^' => KeyEvent::new(KeyCode::Char(keys.next().unwrap()), KeyModifiers::CONTROL),
                '↑' => KeyCode::Up.into(),
                '↓' => KeyCode::Down.into(),
                '⇥' => KeyCode::Tab.into(),
                '⏎' => KeyCode::Enter.into(),
                '⎋' => KeyCode::Esc.into(),
                letter => KeyCode::Char(letter).into(),
            };
            if composer.search.is_some() { composer.press_in_search(key) } else { drop(composer.press(key)) }
        }
        composer.text()
    }

    #[test]
    fn keys_edit_recall_search_and_complete() {
        for (keys, text) in [
            ("one^jtwo\\⏎three", "one\ntwo\nthree"),
            ("draft↑↑", "Water the ferns"),
            ("draft↑↑↓↓↓", "draft"),
            ("↑↑↑↑↑", "Call the bank"),
            ("sent⏎↑", "sent"),
            ("^rCALL", "call Dana"),
            ("^rcall^r^r⏎!", "Call the bank!"),
            ("draft^rferns⎋", "draft"),
            ("/tod⇥", "/today "),
            ("/remi⇥", "/remind"),
            ("/nothing⇥", "/nothing"),
        ] {
            assert_eq!(after(keys), text, "{keys}");
        }
    }
}
