//! Recordings. What the owner says is their message, and any other recording is quoted.
//!
//! This comes after the test for a command, so no mishearing can approve or undo anything.

use matins_attention::Phrases;
use matins_domain::text::one_line;
use matins_domain::{Attachment, Failure, File, Heard, Incoming, Port, Purpose, RECORDING_MINUTES, Result};

use super::Exchange;
use super::attachments::MOST_FILES;
use super::response::Response;
use crate::Dispatcher;
use crate::wording::paragraphs;
use crate::wording::warning;

const LONGEST_NAME: usize = 60;

/// A message whose recordings have been replaced by their words.
struct Dictation {
    incoming: Incoming,
    transcripts: Vec<String>,
    /// For each recording that gave no words, why.
    notes: Vec<String>,
    has_others_words: bool,
}

pub(super) fn is_recording(attachment: &Attachment) -> bool {
    attachment.is_own_voice || attachment.media_type.starts_with("audio/")
}

impl Dispatcher {
    /// Has `reply` answer the message as if it had been typed, and puts what was heard above the answer.
    pub(super) async fn with_voice(
        &self,
        exchange: &Exchange<'_>,
        reply: impl AsyncFnOnce(&Exchange<'_>) -> Result<Response>,
    ) -> Result<Response> {
        if !exchange.incoming.attachments.iter().any(is_recording) {
            return reply(exchange).await;
        }
        let (phrases, mut stop) = (
            self.app.scene()?.phrases,
            self.conversation.floors.of(exchange.manner.side).stoppable().subscribe(),
        );
        let Dictation { incoming, transcripts, notes, has_others_words } = tokio::select! {
            dictation = self.take_dictation(exchange, phrases) => dictation,
            _ = stop.changed() => return Ok(Response::saying(phrases.get("stopped"), Default::default())),
        };
        drop(stop);
        // Words that came with a recording are about that recording.
        let has_nothing = transcripts.is_empty() && incoming.attachments.is_empty();
        let response = match has_nothing && !super::forwards::opens_loop(phrases, &incoming) {
            true => Response::default(),
            false => (reply(&Exchange { incoming: &incoming, ..*exchange }).await)
                .or_else(|failure| self.failing(failure, &incoming.key))?,
        };
        Ok(response.noting(notes).having_heard(paragraphs(&transcripts), has_others_words))
    }

    async fn take_dictation(&self, exchange: &Exchange<'_>, phrases: &Phrases) -> Dictation {
        let (recordings, attachments): (Vec<_>, _) =
            exchange.incoming.attachments.iter().cloned().partition(is_recording);
        let mut dictation = Dictation {
            incoming: Incoming { attachments, ..exchange.incoming.clone() },
            transcripts: Vec::new(),
            notes: Vec::new(),
            has_others_words: false,
        };
        for recording in recordings.iter().take(MOST_FILES) {
            match self.words_of(recording, exchange, phrases).await {
                Ok(words) => dictation.add(recording, &words, phrases),
                Err(failure) => dictation.notes.push(warning(&failure)),
            }
        }
        dictation.notes.dedup();
        dictation
            .notes
            .extend((recordings.len() > MOST_FILES).then(|| phrases.count("files_too_many", MOST_FILES)));
        dictation
    }

    async fn words_of(
        &self,
        recording: &Attachment,
        exchange: &Exchange<'_>,
        phrases: &Phrases,
    ) -> Result<String> {
        let (wiring, config) = (&self.app.wiring, self.app.config.current());
        let refusal = |key| Failure::rephrase(phrases.count(key, RECORDING_MINUTES as usize));
        let connection =
            wiring.serving(&config, Purpose::Speech).next().ok_or_else(|| refusal("voice_off"))?;
        let Port::Speech(transcriber) = wiring.open(connection)? else { return Err(refusal("voice_off")) };
        let bytes = self.fetch(exchange, recording, File::LARGEST).await.map_err(|failure| Failure {
            cause: phrases.say("voice_unfetched", &[("why", &failure.cause)]),
            ..failure
        })?;
        let heard = transcriber.transcribe(&bytes, &language_tag(&config.settings.language, phrases)).await?;
        self.app.note_outcome(&connection.name, &Ok(()));
        match heard {
            Heard::Words(words) => Ok(words),
            Heard::Nothing => Err(refusal("voice_silent")),
            Heard::TooLong => Err(refusal("voice_too_long")),
            Heard::Undecodable => Err(refusal("voice_undecodable")),
        }
    }
}

impl Dictation {
    fn add(&mut self, recording: &Attachment, words: &str, phrases: &Phrases) {
        let Incoming { text, quoted, forwarded, .. } = &mut self.incoming;
        let (into, addition) = if recording.is_own_voice {
            self.transcripts.push(format!("🎤 {words}"));
            (text, words.to_owned())
        } else {
            let name = one_line(&recording.name, LONGEST_NAME);
            let quotation = phrases.say("voice_quoted", &[("name", &name), ("text", words)]);
            self.transcripts.push(quotation.clone());
            self.has_others_words = true;
            if let Some(forward) = forwarded.last_mut() {
                forward.text = paragraphs(&[words.to_owned(), std::mem::take(&mut forward.text)]);
            }
            (quoted.get_or_insert_default(), quotation)
        };
        *into = paragraphs(&[std::mem::take(into), addition]);
    }
}

/// The setting is a tag, such as "pt-BR", or a name, of which only those with phrases are known.
fn language_tag(setting: &str, phrases: &Phrases) -> String {
    let tag = setting.split(['-', '_']).next().filter(|tag| tag.len() == 2);
    tag.or(phrases.get("names").split(' ').next()).unwrap_or_default().to_lowercase()
}
