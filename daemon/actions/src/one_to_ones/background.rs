//! What memory says of a person or of a meeting's project, and the part of an alert that is made of it.

use matins_attention::{Meeting, Preparation, Scene, plain_words};
use matins_domain::{About, Label, Mention, Person, Result};
use matins_memory::Page;
use matins_prose::{folded_words, shorten};

use crate::App;
use crate::notebook::id_of_page;
use crate::read::label_of_page;

const LOOPS_IN_ALERT: usize = 3;
const LONGEST_LINE: usize = 240;

impl App {
    /// The lines of `user/people.md` that have their address or their full name.
    pub(super) fn known_of(
        &self,
        person: &Person,
        allowed: &dyn Fn(&Label) -> bool,
    ) -> Result<Option<Mention>> {
        let (page, name) = (Page::parse("user/people")?, folded_words(&person.name));
        let is_theirs = |line: &str| {
            let mut addresses = line.split(|c: char| c.is_whitespace() || "<>(),;:".contains(c));
            addresses.any(|word| word.trim_end_matches('.').eq_ignore_ascii_case(&person.address))
                || (name.len() > 1 && has_words(&folded_words(line), &name))
        };
        let mut lines = self.lines_of(&page)?;
        lines.retain(|(line, label)| is_theirs(line) && allowed(label));
        let words: Vec<String> = lines.iter().map(|(line, _)| plain_words(line)).collect();
        let label = lines.iter().map(|(_, label)| label).chain([&label_of_page(&page)]).collect();
        let line = shorten(&words.join(" · "), LONGEST_LINE);
        Ok((!lines.is_empty()).then(|| Mention::new(id_of_page(&page), "memory", &line, label)))
    }

    /// Paragraphs for the end of an alert: what is open with the guests, and where the project stands.
    pub(super) fn background(
        &self,
        scene: &Scene,
        meeting: &Meeting,
        preparation: Option<&Preparation>,
        about: &mut About,
    ) -> Result<Vec<String>> {
        let (allowed, mut parts) = (|label: &Label| scene.covers(label), Vec::new());
        let heading = |phrase: &str| scene.phrases.get(phrase).to_owned();
        if let Some(Preparation { with, .. }) = preparation {
            parts.push((
                heading("person_about"),
                self.known_of(&with.person, &allowed)?.into_iter().collect(),
            ));
            // Recent mail is in the alert already.
            let last = scene.mail_with(&with.person)?.into_iter().next();
            let forgotten = last.filter(|mail| !scene.is_recent_mail(mail.time)).map(|mail| mail.mention);
            parts.push((heading("person_mail"), forgotten.into_iter().collect()));
        } else if !scene.guests_worth_a_word(meeting).is_empty() {
            let mut open = scene.loops_with_guests(meeting, &self.loops(scene)?);
            open.retain(|mention| allowed(&mention.label));
            open.truncate(LOOPS_IN_ALERT);
            parts.push((heading("open_with_guests"), open));
        }
        if let Some((page, name)) = self.project_of(meeting) {
            let excerpt =
                self.excerpt_of_page(scene, &self.memory(), &page, scene.moment.today(), &allowed)?;
            let lines: Vec<Mention> = excerpt.into_iter().map(|excerpt| excerpt.mention).collect();
            parts.push((scene.phrases.say("project", &[("name", &name)]), lines));
        }
        let mut place = about.mentions.iter().filter_map(|mention| mention.place).max().unwrap_or(0);
        let mut paragraphs = Vec::new();
        for (mut paragraph, lines) in parts.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            for mention in lines {
                place += 1;
                paragraph += &format!("\n{place}. {}", mention.line);
                about.mention(Mention { place: Some(place), ..mention });
            }
            paragraphs.push(paragraph);
        }
        Ok(paragraphs)
    }

    /// The page in `projects/` whose name stands in the meeting's title; of several, that with the longest.
    fn project_of(&self, meeting: &Meeting) -> Option<(Page, String)> {
        let title = folded_words(&meeting.occurrence.title);
        let named = |page: Page| {
            let name = page.name().rsplit('/').next()?.to_owned();
            let mut words = folded_words(&name);
            words.retain(|word| word != "project");
            has_words(&title, &words).then_some((page, name))
        };
        let pages = self.memory().pages_in("projects").unwrap_or_default();
        pages.into_iter().filter_map(named).max_by_key(|(_, name)| name.len())
    }
}

/// In any order.
fn has_words(text: &[String], words: &[String]) -> bool {
    !words.is_empty() && words.iter().all(|word| text.contains(word))
}
