//! Has the embedding model, if one is connected, read items and questions.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use matins_domain::{Connection, Embedder, Failure, Port, Purpose, Result, Wording};
use matins_store::{Query, ToEmbed};

use crate::{App, block_on};

/// More are no faster, and take more memory.
const PASSAGES_AT_ONCE: usize = 16;

impl App {
    pub fn embedding_model(&self) -> Option<Connection> {
        self.wiring.serving(&self.config.current(), Purpose::Embeddings).next().cloned()
    }

    /// Reads items for about `patience`, and says how many are left. With none waiting, no model is loaded.
    /// Not for the thread of a runtime.
    pub fn embed_for(&self, patience: Duration) -> Result<usize> {
        let Some(connection) = self.embedding_model() else { return Ok(0) };
        let _alone = self.embedding.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = self.embedder(&connection).and_then(|mut embedder| {
            let waiting = self.index.to_embed(embedder.model())?;
            if waiting.is_empty() {
                return Ok(0);
            }
            let left = block_on(async {
                let left = self.embed(&mut *embedder, &waiting, Instant::now() + patience).await;
                embedder.rest().await;
                left
            });
            self.writer()?.checkpoint();
            left?
        });
        self.note_outcome(&connection.name, &outcome);
        outcome
    }

    async fn embed(
        &self,
        embedder: &mut dyn Embedder,
        waiting: &[ToEmbed],
        deadline: Instant,
    ) -> Result<usize> {
        for (done, next) in waiting.iter().enumerate() {
            if Instant::now() >= deadline {
                return Ok(waiting.len() - done);
            }
            let Some(item) = self.index.unembedded(*next)? else { continue };
            let mut vectors = Vec::new();
            for passages in item.passages().chunks(PASSAGES_AT_ONCE) {
                vectors.extend(embedder.embed(passages, Wording::Passage).await?);
            }
            self.writer()?.keep_meaning(embedder.model(), item, &vectors)?;
        }
        Ok(0)
    }

    /// Gives a question its vector. If the model fails, the words alone will do.
    pub(crate) fn add_meaning(&self, query: &mut Query) {
        let Some((connection, question)) = self.embedding_model().zip(query.as_question()) else { return };
        let _alone = self.embedding_question.lock().unwrap_or_else(PoisonError::into_inner);
        let embed = || -> Result<(String, Vec<f32>)> {
            let mut embedder = self.embedder(&connection)?;
            let vectors = block_on(async {
                let vectors = embedder.embed(&[question], Wording::Question).await;
                embedder.rest().await;
                vectors
            });
            Ok((embedder.model().to_owned(), vectors??.concat()))
        };
        // Reading actions are also run on the thread of a runtime.
        let outcome = std::thread::scope(|scope| scope.spawn(embed).join());
        match outcome.unwrap_or_else(|_| Err(Failure::fix("it crashed"))) {
            Ok((model, vector)) => query.set_meaning(model, &vector),
            Err(failure) => tracing::warn!("searching by words alone: {failure}"),
        }
    }

    fn embedder(&self, connection: &Connection) -> Result<Box<dyn Embedder>> {
        match self.wiring.open(connection)? {
            Port::Embeddings(embedder) => Ok(embedder),
            _ => Err(Failure::fix("it is not an embedding model")),
        }
    }
}
