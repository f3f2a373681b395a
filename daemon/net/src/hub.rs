//! Fetches a model from Hugging Face or a mirror. A file gets its name only once its hash is right.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use matins_domain::{Connection, Dialog, Explain, Failure, Field, Input, Result, Setup};
use reqwest::header::RANGE;
use reqwest::{Client, StatusCode};
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{http, path};

const HUGGING_FACE: &str = "https://huggingface.co";
pub const FIELD: Field =
    Field::new("hub", "Hub", Input::Address, "A mirror of Hugging Face to download it from")
        .example(HUGGING_FACE)
        .advanced();
const LONGEST_LISTING: usize = 1 << 20;
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const LONGEST_DOWNLOAD: Duration = Duration::from_hours(12);

/// The files of a kind of model.
pub struct Needs {
    pub what: &'static str,
    pub files: &'static [&'static str],
}

/// It has no `target`, so that another model takes the place of the first.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub model: String,
    hub: Option<String>,
}

pub enum Model {
    OnHub(String),
    InFolder(PathBuf),
}

/// From [`FIELD`].
pub fn chosen(request: &Setup) -> Result<Url> {
    let hub = http::base_url(request.option("hub").unwrap_or(HUGGING_FACE), "the hub");
    hub.map_err(|failure| failure.in_field("hub"))
}

impl Model {
    /// An id on the hub, or a folder. `fix` is for what is neither.
    pub fn named(typed: &str, fix: &str) -> Result<Self> {
        let (name, folder) = (typed.trim(), path::typed(typed));
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if name.split_once('/').is_some_and(|(owner, model)| is_name(owner) && is_name(model)) {
            return Ok(Self::OnHub(name.to_owned()));
        }
        let full = std::path::absolute(&folder).ok().filter(|full| *full == folder || full.is_dir());
        full.map(Self::InFolder).ok_or_else(|| {
            let failure = Failure::rephrase(format_args!("\"{name}\" is neither a model nor a folder"));
            failure.with_fix(fix).in_field("model")
        })
    }

    /// `models` says where downloads are kept.
    pub fn folder(&self, models: fn() -> Result<PathBuf>) -> Result<PathBuf> {
        match self {
            Self::OnHub(id) => Ok(models()?.join(id)),
            Self::InFolder(folder) => Ok(folder.clone()),
        }
    }

    pub async fn provide(
        &self,
        hub: &Url,
        needs: &Needs,
        folder: &Path,
        dialog: &mut dyn Dialog,
    ) -> Result<()> {
        match self {
            Self::OnHub(id) => download(hub, id, needs, folder, dialog).await,
            Self::InFolder(_) => Ok(()),
        }
    }

    pub fn settings(&self, hub: Url) -> Settings {
        Settings { model: self.to_string(), hub: Some(hub.into()) }
    }

    /// What to do when it cannot be loaded.
    pub fn repair(&self, connection: &Connection) -> String {
        match self {
            Self::OnHub(_) => format!("Run `matins reconnect {}` to download it again.", connection.name),
            Self::InFolder(_) => format!("Put it back, or run `matins connect {}`.", connection.kind),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnHub(id) => id.fmt(formatter),
            Self::InFolder(folder) => folder.display().fmt(formatter),
        }
    }
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    size: u64,
    /// Git's id of the file. For a large one, that is the id of its pointer.
    oid: String,
    lfs: Option<Large>,
}

#[derive(Deserialize)]
struct Large {
    oid: String,
}

/// Fetches what `folder` lacks or has damaged, and goes on where an earlier try stopped.
async fn download(
    hub: &Url,
    model: &str,
    needs: &Needs,
    folder: &Path,
    dialog: &mut dyn Dialog,
) -> Result<()> {
    let client = http::builder()?.timeout(LONGEST_DOWNLOAD).read_timeout(LONGEST_SILENCE).build();
    let client = client.or_fix("cannot set up HTTP")?;
    let files = list(&client, hub, model, needs).await?;
    let on_disk = || format!("cannot write to {}", folder.display());
    let lock =
        fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock"))).or_fix(on_disk())?;
    lock.try_lock().map_err(|_| Failure::wait(format_args!("{model} is already being downloaded")))?;

    let (mut before, total) = (0, files.iter().map(|file| file.size).sum());
    for file in &files {
        let (whole, part) = (folder.join(&file.path), folder.join(format!("{}.part", file.path)));
        if !file.is_at(&whole).unwrap_or(false) {
            let url = format!("{hub}{model}/resolve/main/{}", file.path);
            fetch(&client, &url, file.size, &part, |done| dialog.downloaded(before + done, total)).await?;
            if !file.is_at(&part).or_fix(on_disk())? {
                fs::remove_file(&part).or_fix(on_disk())?;
                return Err(
                    Failure::wait(format_args!("{} arrived damaged", file.path)).with_fix("Try again.")
                );
            }
            fs::rename(&part, &whole).or_fix(on_disk())?;
        }
        before += file.size;
    }
    Ok(())
}

async fn list(client: &Client, hub: &Url, model: &str, needs: &Needs) -> Result<Vec<Listed>> {
    let response = http::send(client.get(format!("{hub}api/models/{model}/tree/main"))).await?;
    let refusal = |cause: String| Failure::fix(cause).in_field("model");
    // To a stranger, Hugging Face answers 401 for what does not exist.
    if matches!(response.status().as_u16(), 401 | 403 | 404) {
        return Err(refusal(format!("{} has no public model {model}", http::host(hub))));
    }
    let listing = http::body(http::accept(response)?, LONGEST_LISTING).await?;
    let mut listed: Vec<Listed> = serde_json::from_slice(&listing).map_err(|_| {
        Failure::fix(format_args!("{} does not answer as a model hub does", http::host(hub))).in_field("hub")
    })?;
    let mut take = |name: &str| {
        let place = listed.iter().position(|file| file.path == name);
        let place =
            place.ok_or_else(|| refusal(format!("{model} has no {name}, which {} needs", needs.what)))?;
        Ok(listed.swap_remove(place))
    };
    needs.files.iter().copied().map(&mut take).collect()
}

async fn fetch(
    client: &Client,
    url: &str,
    size: u64,
    part: &Path,
    mut on_progress: impl FnMut(u64),
) -> Result<()> {
    let on_disk = || format!("cannot write {}", part.display());
    let mut file = File::options().create(true).append(true).open(part).or_fix(on_disk())?;
    let mut done = file.metadata().or_fix(on_disk())?.len();
    if done >= size {
        return Ok(());
    }
    let mut response =
        http::accept(http::send(client.get(url).header(RANGE, format!("bytes={done}-"))).await?)?;
    // A server may ignore the range (RFC 9110 §14.2).
    if response.status() != StatusCode::PARTIAL_CONTENT {
        done = file.set_len(0).map(|()| 0).or_fix(on_disk())?;
    }
    let broken = |error: reqwest::Error| {
        Failure::wait(format_args!("the download broke off: {}", http::transport_failure(&error)))
            .with_fix("Try again: it goes on where it stopped.")
    };
    while done <= size
        && let Some(chunk) = response.chunk().await.map_err(broken)?
    {
        file.write_all(&chunk).or_fix(on_disk())?;
        done += chunk.len() as u64;
        on_progress(done.min(size));
    }
    file.sync_all().or_fix(on_disk())
}

impl Listed {
    fn is_at(&self, path: &Path) -> io::Result<bool> {
        let (mut hash, expected) = match &self.lfs {
            Some(large) => (Context::new(&SHA256), &large.oid),
            None => {
                let mut blob = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
                blob.update(format!("blob {}\0", self.size).as_bytes());
                (blob, &self.oid)
            }
        };
        let (mut file, mut chunk) = (File::open(path)?, vec![0; 64 << 10]);
        while let count @ 1.. = file.read(&mut chunk)? {
            hash.update(&chunk[..count]);
        }
        Ok(hex::encode(hash.finish()) == *expected)
    }
}
