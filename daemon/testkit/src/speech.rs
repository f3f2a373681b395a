//! Recordings made by espeak-ng and ffmpeg, and a hub that serves the real openai/whisper-tiny.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::json;

use crate::loopback::{End, Loopback, Received, json_response, streamed_response};

/// As chat apps record.
pub const OGG_OPUS: &str = "-c:a libopus -b:a 32k -f ogg";

pub fn whisper_tiny() -> PathBuf {
    fetched("whisper-tiny")
}

/// A model's folder, with `tree.json`, which is Hugging Face's own list of its files.
pub(crate) fn fetched(name: &str) -> PathBuf {
    let folder = crate::workspace().join("target/tools").join(name);
    assert!(folder.join("tree.json").exists(), "the model is missing: `cargo xtask test` fetches it");
    folder
}

/// `voice` is one of espeak-ng's, and `format` is ffmpeg's options.
pub fn spoken(voice: &str, words: &str, format: &str) -> Vec<u8> {
    let mut espeak = Command::new("espeak-ng");
    espeak.args(["--stdout", "-s", "150", "-v", voice, words]).stdout(Stdio::piped());
    let mut espeak = espeak.spawn().expect("espeak-ng is missing: `cargo xtask test` installs it");
    let recording = encode(&["-i", "-"], espeak.stdout.take().unwrap().into(), format);
    assert!(espeak.wait().unwrap().success());
    recording
}

/// `source` is a graph of ffmpeg's filters, such as `anoisesrc=d=3`.
pub fn sound(source: &str, format: &str) -> Vec<u8> {
    encode(&["-f", "lavfi", "-i", source], Stdio::null(), format)
}

fn encode(input: &[&str], stdin: Stdio, format: &str) -> Vec<u8> {
    let (file, mut ffmpeg) = (tempfile::NamedTempFile::new().unwrap(), Command::new("ffmpeg"));
    ffmpeg.args(["-v", "error", "-y"]).args(input).args(format.split(' ')).arg(file.path()).stdin(stdin);
    assert!(ffmpeg.status().expect("ffmpeg is missing: `cargo xtask test` installs it").success());
    fs::read(file.path()).unwrap()
}

/// What happens to the next download of the weights.
#[derive(Debug, Clone, Copy)]
pub enum Mishap {
    /// After so many bytes.
    Stops(usize, End),
    Damaged,
    IgnoresRange,
}

#[derive(Default)]
pub struct HubState {
    pub mishap: Option<Mishap>,
    /// Each file that was asked for, and from which byte on.
    pub asked: Vec<(String, usize)>,
}

pub struct StandInHub {
    server: Loopback,
    state: Arc<Mutex<HubState>>,
}

impl StandInHub {
    pub fn start() -> Self {
        Self::serving("openai/whisper-tiny", whisper_tiny())
    }

    pub(crate) fn serving(model: &'static str, folder: PathBuf) -> Self {
        let state = Arc::<Mutex<HubState>>::default();
        let shared = state.clone();
        let server = Loopback::start(move |request| {
            let (path, read) = (request.uri.path(), |name| fs::read(folder.join(name)).unwrap());
            Some(if path == format!("/api/models/{model}/tree/main") {
                read("tree.json").into_response()
            } else if let Some(name) = path.strip_prefix(&format!("/{model}/resolve/main/")) {
                Redirect::temporary(&format!("/storage/{name}")).into_response()
            } else if let Some(name) = path.strip_prefix("/storage/") {
                serve(&request, name, read(name), &mut shared.lock().unwrap())
            } else {
                json_response(401, json!({ "error": "Invalid username or password." }))
            })
        });
        Self { server, state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn state(&self) -> MutexGuard<'_, HubState> {
        self.state.lock().unwrap()
    }
}

fn serve(request: &Received, name: &str, mut bytes: Vec<u8>, state: &mut HubState) -> Response {
    let range = request.header("range").and_then(|range| range.strip_prefix("bytes=")?.strip_suffix('-'));
    let (mut start, mut end) = (range.map(|start| start.parse().unwrap()), End::Clean);
    state.asked.push((name.to_owned(), start.unwrap_or(0)));
    match state.mishap.take_if(|_| name == "model.safetensors") {
        Some(Mishap::Stops(length, how)) => {
            bytes.truncate(length);
            end = how;
        }
        Some(Mishap::Damaged) => *bytes.last_mut().unwrap() ^= 1,
        Some(Mishap::IgnoresRange) => start = None,
        None => {}
    }
    let status = if start.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    bytes.drain(..start.unwrap_or(0));
    (status, streamed_response("application/octet-stream", vec![bytes], end)).into_response()
}
