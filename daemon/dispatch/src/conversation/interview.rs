//! Three questions whose answers go into the profile word for word. No model is involved.

use jiff::{SignedDuration, Timestamp};
use matins_actions::Occasion;
use matins_actions::change::Remember;
use matins_actions::read::NAME_LINE;
use matins_domain::{About, Button, Failure, Result};
use serde::{Deserialize, Serialize};

use super::response::Response;
use crate::Dispatcher;

const STATE: &str = "interview";
/// One for each question.
const HEADINGS: [&str; 3] = ["About me", "People who matter", "What I am working on"];
/// After this long, a message is no longer taken for an answer.
const PATIENCE: SignedDuration = SignedDuration::from_mins(15);

#[derive(Default, Serialize, Deserialize)]
struct Interview {
    was_offered: bool,
    /// Which question is open, and since when.
    asked: Option<(usize, Timestamp)>,
}

impl Dispatcher {
    /// Once, and only while the profile holds no more than the name that the wizard asked for.
    pub(super) fn offer_interview(&self) -> Result<Option<Button>> {
        if self.app.records.routine_state::<Interview>(STATE)?.was_offered {
            return Ok(None);
        }
        self.end_interview()?;
        let says_little =
            |line: &str| line.is_empty() || line.starts_with('#') || line.starts_with(NAME_LINE);
        let profile = self.app.memory().searchable(&matins_memory::Page::profile());
        let is_unknown = profile.is_ok_and(|text| text.lines().all(says_little));
        is_unknown.then(|| self.interview_button()).transpose()
    }

    pub(super) fn interview_button(&self) -> Result<Button> {
        self.button("interview")
    }

    fn button(&self, command: &str) -> Result<Button> {
        let label = self.app.scene()?.phrases.get(&format!("button_{command}")).to_owned();
        Ok(Button { label, command: format!("/{command}") })
    }

    pub(super) fn ask_question(&self, number: usize) -> Result<Response> {
        let scene = self.app.scene()?;
        if number == HEADINGS.len() {
            return self
                .end_interview()
                .map(|_| Response::saying(scene.phrases.get("interview_over"), About::default()));
        }
        scene.records.keep_routine_state(
            STATE,
            &Interview { was_offered: true, asked: Some((number, scene.moment.now)) },
        )?;
        let question = format!("{} (/skip, /stop)", scene.phrases.get(&format!("interview_{number}")));
        Ok(Response::saying(question, About::default())
            .with_buttons([self.button("skip")?, self.button("stop")?]))
    }

    pub(super) fn skip_question(&self) -> Result<Response> {
        let open = self.open_question()?.ok_or_else(|| Failure::rephrase("there is no question to skip"))?;
        self.ask_question(open + 1)
    }

    /// `None` when no question is open.
    pub(super) fn take_interview_answer(&self, words: &str, occasion: &Occasion) -> Result<Option<Response>> {
        let Some(open) = self.open_question()? else { return Ok(None) };
        if !words.eq_ignore_ascii_case("skip") {
            let heading = HEADINGS.get(open).map(ToString::to_string);
            self.app.as_owner().answering(occasion).perform(Remember {
                text: words.to_owned(),
                file: None,
                heading,
            })?;
        }
        self.ask_question(open + 1).map(Some)
    }

    /// Says whether a question was open.
    pub(super) fn end_interview(&self) -> Result<bool> {
        let was_open = self.open_question()?.is_some();
        self.app
            .records
            .keep_routine_state(STATE, &Interview { was_offered: true, asked: None })
            .map(|()| was_open)
    }

    pub(super) fn open_question(&self) -> Result<Option<usize>> {
        let asked = self.app.records.routine_state::<Interview>(STATE)?.asked;
        Ok(asked
            .filter(|(_, at)| self.app.clock.now().duration_since(*at) < PATIENCE)
            .map(|(number, _)| number))
    }
}
