//! Commitments, deadlines and dates.

use matins_prose::{commitments, dates, deadlines, sentence_with};

#[test]
fn commitments_and_deadlines_are_told_from_other_talk() {
    for (text, expected) in [
        ("I'll send it by Friday.", "commitment"),
        ("We will definitely pay the rest next week.", "commitment"),
        ("Will call you tomorrow.", "commitment"),
        ("You'll have the draft by Monday.", "commitment"),
        ("Ich schicke dir die Folien bis zum 15. Januar.", "commitment"),
        ("Je vous enverrai le devis avant lundi.", "commitment"),
        ("Te lo envío mañana sin falta.", "commitment"),
        ("The form is due on 15 January.", "deadline"),
        ("Registration has to be in by the 15th of March.", "deadline"),
        ("The rent has to be in by the 3rd.", "deadline"),
        ("Your permit expires next month.", "deadline"),
        ("Die Miete ist am 3. März fällig.", "deadline"),
        ("La date limite est le 14 mars.", "deadline"),
        ("El plazo termina el viernes.", "deadline"),
        ("I won't send it after all.", ""),
        ("Shall we book a room?", ""),
        ("I sent it on Friday.", ""),
        ("The train was late due to snow.", ""),
        ("I am away until Monday.", ""),
        ("Fine by me.\n\n> I'll send it by Friday.", ""),
    ] {
        let found = [("commitment", commitments("", text)), ("deadline", deadlines("", text))];
        for (kind, sentences) in found {
            assert_eq!(sentences, Vec::from_iter((kind == expected).then_some(text)), "{kind}: {text}");
        }
    }
}

#[test]
fn a_quote_gives_its_whole_sentence_if_the_writer_wrote_it() {
    let body = "Hi Dana,\r\n\r\nI doubt that I’ll send the slides and the notes that go with them\r\nby Friday. Sorry.\r\n\r\n\
                > I will pay 500 euros.\r\n";
    assert_eq!(
        sentence_with("", body, "\"i'll send the slides and the notes that go with them by Friday\"")
            .unwrap(),
        "I doubt that I’ll send the slides and the notes that go with them by Friday."
    );
    for other in ["I will pay 500 euros.", "I'll send the money", "Friday", ""] {
        assert_eq!(sentence_with("", body, other), None, "{other}");
    }
}

#[test]
fn dates_are_found_as_people_write_them() {
    for (line, expected) in [
        ("My partner's birthday is March 14.", "3-14"),
        ("14 March, Mar. 15th, the 16th of March, March the 17th", "3-14 3-15 3-16 3-17"),
        ("born March 14, 1985", "1985-3-14"),
        ("Geburtstag: 14. März; 15.März; 16.03.; 17.03.1985", "3-14 3-15 3-16 1985-3-17"),
        ("le 1er août 1990 et le 14 FÉVRIER", "1990-8-1 2-14"),
        ("el 14 de marzo de 1985", "1985-3-14"),
        ("(1985-03-14), 2027-03-15T09:30", "1985-3-14 2027-3-15"),
        ("birthdays: 3/14, 15/3, 03/04, 5/5", "3-14 3-15 5-5"),
        ("Mia turns 10: March 14; Jo (7), May 2", "3-14 5-2"),
        ("14 March 3 guests", "3-14"),
        ("On call 24/7, rated 4.5, version 1.2.3, since March 2019, tel. 030-12-14, 40 March", ""),
    ] {
        let written = |date: &matins_prose::WrittenDate| {
            format!(
                "{}{}-{}",
                date.year.map(|year| format!("{year}-")).unwrap_or_default(),
                date.month,
                date.day
            )
        };
        assert_eq!(dates(line).iter().map(written).collect::<Vec<_>>().join(" "), expected, "{line}");
    }
}
