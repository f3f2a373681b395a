//! Cuts a text into pieces of about one thought, for an embedding model.

/// In bytes. Less, such as a heading or a greeting, is joined to what follows.
const SHORTEST: usize = 60;
const LONGEST: usize = 500;

/// Each with its offset. A passage ends with a paragraph, a list item or a line that ends a sentence.
pub fn passages(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    let next = move || {
        rest = rest.trim_start();
        let (offset, (passage, after)) = (text.len() - rest.len(), rest.split_at(end_of_first(rest)));
        rest = after;
        (!passage.is_empty()).then_some((offset, passage.trim_end()))
    };
    std::iter::from_fn(next).filter(|(_, passage)| passage.contains(char::is_alphabetic))
}

fn end_of_first(text: &str) -> usize {
    let room = matins_domain::text::head(text, LONGEST);
    let is_break = |at: &usize| {
        let (before, after) = text.split_at(*at);
        // Mail is wrapped in mid-sentence.
        let goes_on = before.trim_end_matches(' ').ends_with(|c: char| c.is_alphanumeric() || c == ',')
            && after.chars().nth(1).is_some_and(char::is_alphanumeric);
        *at >= SHORTEST && !goes_on
    };
    let last_of = |marks: &[&str]| {
        let ends = marks.iter().filter_map(|mark| Some(room.rfind(mark)? + mark.len()));
        ends.max().filter(|end| *end >= SHORTEST && room.len() < text.len())
    };
    let line_end = room.match_indices('\n').map(|(at, _)| at).find(is_break);
    line_end.or(last_of(&[". ", "? ", "! ", "。"])).or(last_of(&[" ", "\n"])).unwrap_or(room.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_and_wrapped_lines_stay_with_their_sentence() {
        let first = "# Flat\n\nThe landlord came by on Tuesday evening and said that the\nrent would rise.";
        let text = format!("{first}\n- Look for another one\n\n---\n");
        let cut: Vec<_> = passages(&text).collect();
        assert_eq!(cut, [(0, first), (first.len() + 1, "- Look for another one\n\n---")]);
    }

    #[test]
    fn nothing_of_an_endless_line_is_lost() {
        for text in ["It rains. ".repeat(300), "会議".repeat(900)] {
            assert!(passages(&text).all(|(_, passage)| passage.len() <= LONGEST));
            let joined: String = passages(&text).map(|(_, passage)| passage).collect();
            assert_eq!(joined.replace(' ', ""), text.replace(' ', ""));
        }
    }
}
