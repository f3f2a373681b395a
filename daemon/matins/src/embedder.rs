//! The child process that runs the embedding model. It is the only user of that engine, which is a cargo feature.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use matins_bert::Model;
use matins_child::Limits;
use matins_domain::Wording;

/// For the program, its threads and the texts.
const SPARE_MIB: u64 = 1024;

pub fn serve(folder: &Path, wording: &OsStr) -> io::Result<()> {
    let model = Model::open(folder).map_err(|error| error.to_string());
    let limits = Limits {
        cpu_seconds: matins_embeddings::CPU_SECONDS,
        memory_mib: model.as_ref().map_or(0, |model| model.bytes_in_memory() >> 20) + SPARE_MIB,
        gives_way: wording == Wording::Passage.name(),
    };
    matins_child::serve(&limits, |_, body| {
        let (texts, model): (Vec<String>, _) = (serde_json::from_slice(&body)?, model.as_ref());
        let embed = |model: &Model| model.embed(&texts).map_err(|error| error.to_string());
        Ok(serde_json::to_string(&model.map_err(String::clone).and_then(embed))?)
    })
}
