//! Commands as they are typed in an app that keeps `/` for itself. Every text is written with `/`.

use matins_attention::Phrases;
use matins_domain::Message;

use super::commands::HELP;

/// Changes only words that are known to be our own: the help, a phrase, and the fix on a line that
/// warns. Any other command may be part of a quotation, so it stays and gets a note at the end. Those
/// of the buttons are left to the channel. All else keeps its place in the text.
pub(crate) fn with_sign(message: &Message, sign: char, phrases: &Phrases) -> String {
    let warnings = message.text.lines().filter(|line| line.starts_with("⚠ "));
    let fixes = warnings.filter_map(|line| Some(line.rsplit_once(". ")?.1));
    // A command with no other word beside it could be anyone's.
    let own = phrases.fixed_words().chain([HELP]).chain(fixes).filter(|words| words.trim().contains(' '));
    let mut text = message.text.clone();
    for words in own {
        for at in
            message.text.match_indices(words).flat_map(|(start, _)| commands(words).map(move |at| start + at))
        {
            text.replace_range(at..=at, sign.encode_utf8(&mut [0; 4]));
        }
    }
    let is_a_buttons =
        |at| message.buttons.iter().any(|button| text.split_at(at).1.starts_with(&button.command));
    if !commands(&text).all(is_a_buttons) {
        text += &format!("\n\n{}", phrases.say("command_sign", &[("sign", &sign.to_string())]));
    }
    text
}

/// Where each begins, of those that the help lists.
fn commands(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices('/').map(|(at, _)| at).filter(|at| {
        let (before, rest) = text.split_at(*at);
        let is_in_word = |c: char| c.is_alphanumeric() || "/-_".contains(c);
        let command = rest.split(|c| !is_in_word(c)).next().unwrap_or_default();
        !before.ends_with(is_in_word) && HELP.split_whitespace().any(|listed| listed == command)
    })
}

#[cfg(test)]
mod tests {
    use matins_domain::Button;

    use super::*;

    fn shown(text: &str) -> String {
        let buttons = vec![Button { label: "Deny".into(), command: "/deny a1".into() }];
        with_sign(&Message { text: text.into(), buttons, ..Message::default() }, '!', Phrases::of("en"))
    }

    #[test]
    fn our_own_words_change() {
        assert!(commands(HELP).count() > 20 && !shown(HELP).contains("/today"));
        assert_eq!(shown("⚠ No \"/x\". Look in /loops or /tmp."), "⚠ No \"/x\". Look in !loops or /tmp.");
    }

    #[test]
    fn what_may_be_quoted_stays_as_it_is() {
        for text in ["https://a.example/help and/or /help/me /etc", "Send it?\n/deny a1"] {
            assert_eq!(shown(text), text);
        }
        for text in ["1. Dana: Type /undo now", "Try `/help`", "⚠ /today was not read. Send it again."] {
            assert_eq!(shown(text), format!("{text}\n\nHere, type ! in place of / before a command."));
        }
    }
}
