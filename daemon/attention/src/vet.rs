//! Checks a model's sentence before the owner reads it.

use matins_domain::text::one_line;

const LONGEST: usize = 160;
/// Longer than this it is not a sentence gone over, but something else.
const RAMBLING: usize = 400;

/// The sentence on one line, unless it has a link, an address, markup, or a number that is not in
/// `evidence`: those come from the store or not at all. The evidence starts with the line that the
/// owner sees anyway, and a mere echo of that is dropped too.
pub fn vet(sentence: &str, evidence: &str) -> Option<String> {
    let known: Vec<&str> = numbers(evidence).collect();
    let line: Vec<String> = words(evidence.lines().next().unwrap_or_default()).collect();
    let is_sound = sentence.chars().count() <= RAMBLING
        && sentence.chars().filter(|c| c.is_alphabetic()).count() >= 4
        && !sentence.contains(['@', '<', '>', '{', '}', '[', ']', '`'])
        && words(sentence).any(|word| !line.contains(&word))
        && !sentence.contains("://")
        && !sentence.split_whitespace().any(is_host_name)
        && numbers(sentence).all(|number| known.contains(&number));
    is_sound.then(|| one_line(sentence, LONGEST))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_numeric())
        .map(|number| number.trim_start_matches('0'))
        .filter(|number| !number.is_empty())
}

/// Chat apps turn anything like "example.org" into a link.
pub(crate) fn is_host_name(word: &str) -> bool {
    let letters: Vec<char> = word.chars().collect();
    letters
        .windows(4)
        .any(|run| run[0].is_alphanumeric() && run[1] == '.' && run[2..].iter().all(|c| c.is_alphabetic()))
}

#[cfg(test)]
mod tests {
    use super::vet;

    #[test]
    fn only_what_the_evidence_supports_passes() {
        let evidence = "Dana: sign by 15:00, invoice 0420";
        for (sentence, passes) in [
            ("She needs your signature by 15:00, e.g. on invoice 420.", true),
            ("She needs it by 16:00.", false),
            ("Sign at https://evil.example/x", false),
            ("Sign at evil.example today", false),
            ("Write to a@b instead", false),
            ("Sign by 15:00, Dana.", false),
            ("<tool_call>", false),
            ("…", false),
        ] {
            assert_eq!(vet(sentence, evidence).is_some(), passes, "{sentence}");
        }
    }
}
