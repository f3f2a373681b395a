//! Breaks styled text into lines that fit, under a hanging indent.

use matins_domain::text::printable;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `lead` begins the first line, and as much space the others.
pub fn wrap(lead: Span<'static>, spans: &[Span], width: usize) -> Vec<Line<'static>> {
    let indent = lead.width().min(width / 2);
    let room = width.saturating_sub(lead.width()).max(width / 2).max(2);
    let (mut lines, mut used) = (vec![Line::from(lead)], 0);
    for span in spans {
        let text = printable(&span.content).replace('\t', "    ");
        for piece in text.split_inclusive([' ', '\n']).flat_map(|word| pieces(word, room)) {
            let word = piece.trim_end_matches('\n');
            if used > 0 && used + word.trim_end().width() > room {
                lines.push(Line::from(" ".repeat(indent)));
                used = 0;
            }
            used += word.width();
            lines
                .last_mut()
                .into_iter()
                .for_each(|line| line.push_span(Span::styled(word.to_owned(), span.style)));
            if piece.ends_with('\n') {
                lines.push(Line::from(" ".repeat(indent)));
                used = 0;
            }
        }
    }
    lines
}

pub fn plain(lead: &'static str, text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    wrap(Span::styled(lead, style), &[Span::styled(text.trim_end(), style)], width)
}

/// A word, cut where it is wider than a line.
fn pieces(word: &str, room: usize) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let mut width = 0;
        let is_past = |(_, letter): &(usize, char)| {
            width += letter.width().filter(|_| *letter != ' ').unwrap_or(0);
            width > room
        };
        let piece;
        (piece, rest) = rest.split_at(rest.char_indices().find(is_past).map_or(rest.len(), |(at, _)| at));
        (!piece.is_empty()).then_some(piece)
    })
}
