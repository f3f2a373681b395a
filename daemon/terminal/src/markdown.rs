//! A model's Markdown as styled lines. A link shows where it leads, and HTML stays text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use crate::wrap::wrap;

#[derive(Default)]
struct Page {
    width: usize,
    lines: Vec<Line<'static>>,
    /// Of the block that is being read.
    spans: Vec<Span<'static>>,
    styles: Vec<Style>,
    /// For each list and quotation that is open: what begins its next line, and the next number.
    leads: Vec<(String, Option<u64>)>,
    links: Vec<String>,
}

pub fn render(markdown: &str, width: usize) -> Vec<Line<'static>> {
    let mut page = Page { width, ..Page::default() };
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => page.open(tag),
            Event::End(tag) => page.close(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                page.write(&text, Style::new())
            }
            Event::Code(code) => page.write(&code, Style::new().cyan()),
            Event::SoftBreak | Event::HardBreak => page.write("\n", Style::new()),
            Event::Rule => page.lines.extend([Line::default(), "───".dim().into()]),
            _ => {}
        }
    }
    page.end_block();
    page.lines
}

impl Page {
    fn write(&mut self, text: &str, style: Style) {
        let style = self.styles.iter().fold(Style::new(), |all, one| all.patch(*one)).patch(style);
        self.spans.push(Span::styled(text.to_owned(), style));
    }

    fn open(&mut self, tag: Tag) {
        let is_block = matches!(
            tag,
            Tag::Paragraph
                | Tag::Heading { .. }
                | Tag::CodeBlock(_)
                | Tag::HtmlBlock
                | Tag::List(_)
                | Tag::BlockQuote(_)
                | Tag::Table(_)
        );
        if is_block {
            self.end_block();
            self.lines.extend((self.leads.is_empty() && !self.lines.is_empty()).then(Line::default));
        }
        let plain = Style::new();
        self.styles.push(match tag {
            Tag::Heading { .. } | Tag::Strong | Tag::TableHead => plain.bold(),
            Tag::Emphasis | Tag::BlockQuote(_) => plain.italic(),
            Tag::Strikethrough => plain.crossed_out(),
            Tag::CodeBlock(_) => plain.cyan(),
            _ => plain,
        });
        match (tag, self.leads.last_mut()) {
            (Tag::List(first), _) => self.leads.push((String::new(), first)),
            (Tag::BlockQuote(_), _) => self.leads.push(("│ ".to_owned(), None)),
            (Tag::CodeBlock(_), _) => self.leads.push(("  ".to_owned(), None)),
            (Tag::Item, Some((lead, next))) => {
                *lead = next.map_or_else(|| "• ".to_owned(), |number| format!("{number}. "));
                *next = next.map(|number| number + 1);
            }
            (Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }, _) => {
                self.links.push(dest_url.to_string())
            }
            (Tag::TableCell, _) if !self.spans.is_empty() => self.write(" │ ", plain.dim()),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Link | TagEnd::Image => {
                let address = self.links.pop().unwrap_or_default();
                if self.spans.last().is_none_or(|label| label.content != address) {
                    self.write(&format!(" ({address})"), Style::new().dim());
                }
            }
            TagEnd::List(_) | TagEnd::BlockQuote(_) | TagEnd::CodeBlock => {
                self.end_block();
                self.leads.pop();
            }
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::TableCell => {}
            _ => self.end_block(),
        }
    }

    fn end_block(&mut self) {
        let Some(last) = self.spans.last_mut() else { return };
        last.content = last.content.trim_end_matches('\n').to_owned().into();
        let lead: String = self.leads.iter().map(|(lead, _)| lead.as_str()).collect();
        self.lines.extend(wrap(lead.dim(), &std::mem::take(&mut self.spans), self.width));
        // A bullet stands once.
        for (lead, _) in self.leads.iter_mut().filter(|(lead, _)| !lead.starts_with('│')) {
            *lead = " ".repeat(lead.chars().count());
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_is_laid_out_within_the_width() {
        for (markdown, shown) in [
            ("# Plan\n\nA **bold** and `coded` word or two", "Plan||A bold and coded|word or two"),
            ("- one two three four five\n  1. inner\n- six", "• one two three|  four five|  1. inner|• six"),
            ("```\nif a:\n    b()\n```", "  if a:|      b()"),
            ("[here](https://a.example)", "here|(https://a.example|)"),
            ("会議会議会議会議会議会議", "会議会議会議会議会|議会議"),
            ("<b>\u{1b}[2Jhi</b>", "<b>[2Jhi</b>"),
            ("|a|b|\n|-|-|\n|1|2|", "a │ b|1 │ 2"),
            ("Still **being writ", "Still **being writ"),
        ] {
            let lines = super::render(markdown, 18);
            let lines: Vec<String> =
                lines.iter().map(|line| line.to_string().trim_end().to_owned()).collect();
            assert_eq!(lines.join("|"), shown);
        }
    }
}
