//! Lays out the screen: the transcript, a line of hints, the field and the footer.

use matins_domain::text::one_line;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};

use crate::chat::{Chat, Spent};
use crate::{transcript, wrap};

const MOST_ROWS_TO_WRITE_IN: usize = 8;
const NARROWEST: usize = 12;

pub fn draw(frame: &mut Frame, chat: &mut Chat) {
    let width = usize::from(frame.area().width).max(NARROWEST);
    // With a last letter, for the cursor.
    let rows = wrap::plain("› ", &(chat.composer.text() + "_"), Style::new(), width)
        .len()
        .min(MOST_ROWS_TO_WRITE_IN);
    let heights =
        [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(rows as u16), Constraint::Length(1)];
    let [page, hints, field, footer] = Layout::vertical(heights).areas(frame.area());
    let [prompt, field] = Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(field);

    let ((stored, live), height) = (chat.transcript.lines(width), usize::from(page.height));
    let below = [live, transcript::approval(&chat.approvals, width)].concat();
    let hidden = (stored.len() + below.len()).saturating_sub(height);
    (chat.scrolled, chat.page) = (chat.scrolled.min(hidden), height.saturating_sub(2).max(1));
    let shown = stored.iter().chain(&below).skip(hidden - chat.scrolled).take(height);
    frame.render_widget(Text::from_iter(shown.cloned()), page);

    frame.render_widget(
        Line::from(format!("{:─<width$}", format!("─ {} ", one_line(&hint(chat), width - 3)))).dim(),
        hints,
    );
    frame.render_widget("›".bold(), prompt);
    frame.render_widget(&chat.composer.field, field);
    frame.render_widget(Line::from(status(chat, width)).dim(), footer);
}

fn hint(chat: &Chat) -> String {
    match (&chat.composer.search, chat.composer.candidates()) {
        (Some(words), _) => format!("Search: {words}"),
        (_, candidates) if !candidates.is_empty() => candidates.join(" · "),
        _ if chat.scrolled > 0 => "Page Down leads back".to_owned(),
        _ if chat.is_busy() => "Working. Esc stops, typing steers".to_owned(),
        _ => "/help · /keys".to_owned(),
    }
}

/// The model's name gives way, so that the figures always show.
fn status(chat: &Chat, width: usize) -> String {
    let Spent { model, tokens, usd } = &chat.spent;
    let tokens = if *tokens < 1000 { tokens.to_string() } else { format!("{:.1}k", *tokens as f64 / 1000.0) };
    let cost = match usd {
        None if chat.spent.tokens > 0 => "price unknown".to_owned(),
        Some(usd) if *usd > 0.0 && *usd < 0.1 => format!("${usd:.4}"),
        _ => format!("${:.2}", usd.unwrap_or_default()),
    };
    let figures = format!(" · {tokens} tokens · {cost}");
    let model =
        one_line(model.as_deref().unwrap_or("no model"), width.saturating_sub(figures.chars().count()));
    format!(
        "{model}{figures} · {}{}",
        chat.session(),
        if chat.manner.read_only { " · read-only" } else { "" }
    )
}
