//! Reads the samples. A line of their files is one of:
//!
//! - `WHAT IS TIMED [<- BEFORE [; BEFORE]] [-> AFTER [; AFTER]]`, where the steps before and after are
//!   not timed. Each is an action with its JSON, a chat command, `call TOOL JSON` for the model, or
//!   `pause`: a tenth of a second, in which the last write to a page ends or a task gets going.
//! - `! WHY: NAME, NAME`, for those that are not timed.
//!
//! `$name` is a [specimen](super::specimens), `$run` a new number, and `$it` the id, token or name that the
//! last step before gave.

use super::Door;

#[derive(Clone)]
pub struct Sample {
    pub door: Door,
    pub timed: String,
    pub before: Vec<&'static str>,
    pub after: Vec<&'static str>,
}

fn lines(door: Door) -> impl Iterator<Item = &'static str> {
    let text = match door {
        Door::Command => include_str!("commands.txt"),
        Door::Chat => include_str!("chat.txt"),
        Door::Post | Door::Get | Door::Tool => include_str!("actions.txt"),
        Door::Page => "",
    };
    text.lines().filter(|line| !line.is_empty())
}

impl Sample {
    pub fn all(door: Door) -> impl Iterator<Item = Self> {
        lines(door).filter(|line| !line.starts_with('!')).map(move |line| Self::parse(door, line))
    }

    pub fn parse(door: Door, line: &'static str) -> Self {
        let (line, after) = line.split_once(" -> ").unwrap_or((line, ""));
        let (timed, before) = line.split_once(" <- ").unwrap_or((line, ""));
        let steps = |text: &'static str| text.split_terminator(" ; ").collect();
        Self { before: steps(before), after: steps(after), ..Self::plain(door, timed) }
    }

    pub fn plain(door: Door, timed: &str) -> Self {
        Self { door, timed: timed.to_owned(), before: Vec::new(), after: Vec::new() }
    }

    pub fn is_of(&self, name: &str) -> bool {
        self.timed.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    }
}

/// Why a path is not timed. A command's reason also covers its subcommands.
pub fn excuse(door: Door, name: &str) -> Option<&'static str> {
    let parent = name.split(' ').next().unwrap_or(name);
    let excuses = lines(door).filter_map(|line| line.strip_prefix("! ")?.split_once(": "));
    excuses
        .into_iter()
        .find(|(_, names)| names.split(", ").any(|it| it == name || it == parent))
        .map(|it| it.0)
}

/// Splits at spaces, except between double quotes.
pub fn words(line: &str) -> Vec<&str> {
    let parts = line.split('"').enumerate();
    parts
        .flat_map(|(place, part)| if place % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .collect()
}

#[test]
fn a_line_has_its_steps() {
    let sample = Sample::parse(Door::Command, r#"rule remove $it <- /new ; rule_add {} -> undo"#);
    assert_eq!((&*sample.before, &*sample.after), (&["/new", "rule_add {}"][..], &["undo"][..]));
    assert_eq!(
        ["rule remove", "rule", "rul", "rules"].map(|name| sample.is_of(name)),
        [true, true, false, false]
    );
    assert_eq!(words(r#"search "" "two words" --kind mail"#), ["search", "", "two words", "--kind", "mail"]);
}
