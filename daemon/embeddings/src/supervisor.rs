//! Keeps a child process for as long as there are texts to read, so no model is in memory otherwise.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use matins_child::{Child, Death};
use matins_domain::{Embedder, Explain, Failure, Result, Wording};

/// With this argument and a model's folder, the binary is the child. A request's body is a JSON list of texts,
/// and the answer a `Result<Vec<Vec<f32>>, String>`, whose error is the model's fault.
pub const ARGUMENT: &str = "read-meanings";
/// Of all its threads together.
pub const CPU_SECONDS: u64 = 3600;
const LONGEST_ANSWER: u64 = 4 << 20;

pub struct Supervisor {
    pub model: String,
    pub folder: PathBuf,
    /// What to do about a model that cannot be loaded.
    pub repair: String,
    pub child: Option<Child>,
}

#[async_trait(?Send)]
impl Embedder for Supervisor {
    fn model(&self) -> &str {
        &self.model
    }

    async fn embed(&mut self, texts: &[&str], wording: Wording) -> Result<Vec<Vec<f32>>> {
        // The E5 models were trained with these prefixes, and do worse without.
        let name = self.folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_e5 = name.split(['-', '_']).any(|part| part == "e5");
        let (prefix, patience) = match wording {
            Wording::Question => ("query: ", Duration::from_secs(20)),
            Wording::Passage => ("passage: ", Duration::from_mins(5)),
        };
        let texts: Vec<String> =
            texts.iter().map(|text| [if is_e5 { prefix } else { "" }, text].concat()).collect();
        let body = serde_json::to_vec(&texts).or_fix("cannot word the request")?;

        let mut child = match self.child.take() {
            Some(child) => child,
            None => {
                let arguments = [ARGUMENT.as_ref(), self.folder.as_os_str(), wording.name().as_ref()];
                let child = Child::start(&matins_child::this_program(), &arguments).await;
                child.or_wait("cannot start the program that reads for meaning")?
            }
        };
        let answer =
            child.ask([&[], &body], (patience, LONGEST_ANSWER), |line| serde_json::from_str(line)).await;
        let answer: Result<Vec<Vec<f32>>, String> = answer.map_err(failure)?;
        self.child = Some(child);
        answer.map_err(|flaw| {
            let folder = self.folder.display();
            Failure::fix(format_args!("the embedding model in {folder} cannot be loaded: {flaw}"))
                .with_fix(&self.repair)
        })
    }

    async fn rest(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.end().await;
        }
    }
}

fn failure(death: Death) -> Failure {
    let what = match death {
        Death::Interrupted => return Failure::wait("the embedding model was interrupted"),
        Death::OutOfTime | Death::OutOfProcessorTime => "takes too long on this machine",
        Death::OutOfMemory => "ran out of memory",
        Death::Crashed => "crashed or was killed",
    };
    Failure::fix(format_args!("the embedding model {what}"))
        .with_fix("A smaller one may help: `matins connect embeddings --model minilm`.")
}
