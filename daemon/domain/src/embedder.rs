//! The port that turns texts into vectors, which lie near each other when the texts mean the same.

use async_trait::async_trait;

use crate::Result;

#[async_trait(?Send)]
pub trait Embedder {
    /// Vectors of different models cannot be compared.
    fn model(&self) -> &str;

    /// One for each text.
    async fn embed(&mut self, texts: &[&str], wording: Wording) -> Result<Vec<Vec<f32>>>;

    /// Unloads the model.
    async fn rest(&mut self);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    /// Someone is waiting for it.
    Question,
    Passage,
}

impl Wording {
    pub fn name(self) -> &'static str {
        match self {
            Self::Question => "question",
            Self::Passage => "passage",
        }
    }
}
