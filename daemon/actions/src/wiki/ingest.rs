//! Taking a page, a text or a file into a wiki. Nothing is written until all of it has been read.

use std::path::Path;

use matins_domain::text::one_line;
use matins_domain::{Document, Download, Explain, Extracted, Failure, File, Label, Page, Result};
use matins_memory::decode;
use matins_wiki::{Added, Clipping, check_length};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Workspace, given};
use crate::change::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::outward::{WebFetch, wait_for};
use crate::{Action, App, Effect, Mandate};

const DOCUMENTS: [&str; 10] = ["pdf", "docx", "xlsx", "pptx", "odt", "ods", "odp", "doc", "xls", "ppt"];

/// Whether a word that the owner gave to `ingest` is to be fetched.
pub fn is_address(word: &str) -> bool {
    let is_scheme = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic());
    !word.contains(char::is_whitespace)
        && (word.starts_with("www.") || word.split_once("://").is_some_and(|(name, _)| is_scheme(name)))
}

/// Save a web page or a text to the owner's wiki. An address that they did not type needs their approval.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct WikiIngest {
    pub url: Option<String>,
    /// In place of a page
    pub text: Option<String>,
    pub title: Option<String>,
    /// Only if the owner names one
    pub workspace: Option<String>,
    /// It came through a pipe, so anyone may have written it.
    #[serde(default)]
    #[schemars(extend("x-api-only" = true))]
    pub is_piped: bool,
    /// That of a text which the owner passes on and has not written.
    #[serde(skip)]
    pub quoted: Option<Label>,
}

impl Action for WikiIngest {
    const NAME: &str = "wiki_ingest";
    const EFFECT: Effect = Effect::Outward;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let workspace = self.admitted(cleared)?;
        let clipping = match given(&self.url) {
            Some(url) => fetched(cleared.app, url)?,
            None => Clipping {
                title: None,
                source: if self.quoted.is_some() { "forwarded" } else { "pasted" }.to_owned(),
                text: decode(self.text.as_deref().unwrap_or_default().as_bytes(), "the text")?,
                is_markdown: self.quoted.is_none() && !self.is_piped && cleared.mandate().is_none(),
                flaw: None,
            },
        };
        keep(cleared, workspace, clipping, &self.title)
    }

    fn effect(&self, mandate: &Mandate) -> Effect {
        match given(&self.url).map(|url| WebFetch { url: url.to_owned() }.effect(mandate)) {
            Some(Effect::Outward) => Effect::Outward,
            _ => Effect::Note,
        }
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let name = self.admitted(cleared)?.name;
        let fetch = WebFetch { url: self.url.clone().unwrap_or_default() }.propose(cleared)?;
        let title = given(&self.title).map(|title| format!(" as {}", json!(title))).unwrap_or_default();
        Ok(Proposal { shown: format!("{} and save it to the wiki @{name}{title}", fetch.shown), ..fetch })
    }

    /// The raw note has the text.
    fn audited(&self) -> Value {
        let text = self.text.as_deref().map(|text| one_line(text, 200));
        json!({ "url": self.url, "text": text, "title": self.title, "workspace": self.workspace })
    }
}

impl WikiIngest {
    fn admitted(&self, cleared: &Cleared) -> Result<Workspace> {
        if given(&self.url).is_some() == given(&self.text).is_some() {
            return Err(Failure::rephrase("give an address or a text to ingest, and not both"));
        }
        let workspace = cleared.wiki(&self.workspace)?;
        if let Some(words) = given(&self.text).or(given(&self.title)) {
            let origin = cleared.origin_of(&cleared.app.scene()?, words);
            admit(cleared, &workspace, self.quoted.iter().chain([&origin]).collect())?;
        }
        Ok(workspace)
    }
}

/// Takes a PDF, an office file, a saved page or a text file into a wiki. The file stays where it is.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct WikiIngestFile {
    /// A full path.
    pub path: String,
    pub title: Option<String>,
    pub workspace: Option<String>,
    /// Those of a file that was sent. `path` is then its name.
    #[serde(skip)]
    pub bytes: Option<Vec<u8>>,
}

impl Action for WikiIngestFile {
    const NAME: &str = "wiki_ingest_file";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, workspace) = (cleared.app, cleared.wiki(&self.workspace)?);
        let is_own = self.bytes.is_none();
        let (bytes, label) = match self.bytes {
            Some(bytes) => {
                let file = File { name: String::new(), media_type: String::new(), bytes };
                let label = app.records.label_of_sent_file(file.id())?;
                (file.bytes, label)
            }
            None => read_file(app, &self.path)?,
        };
        admit(cleared, &workspace, label)?;
        let name = one_line(self.path.rsplit(['/', '\\']).next().unwrap_or_default(), 200);
        let clipping = of_file(app, &name, bytes)?;
        let is_markdown = clipping.is_markdown && is_own;
        keep(cleared, workspace, Clipping { source: self.path, is_markdown, ..clipping }, &self.title)
    }
}

/// With the label of the connections that hold it.
fn read_file(app: &App, typed: &str) -> Result<(Vec<u8>, Label)> {
    if !typed.starts_with("~/") && !Path::new(typed).is_absolute() {
        return Err(Failure::rephrase(format_args!("\"{typed}\" is not a full path")));
    }
    let doing = format!("cannot read {typed}");
    let path = app.located(typed).canonicalize().or_fix(&doing)?;
    let metadata = path.metadata().or_fix(&doing)?;
    if !metadata.is_file() {
        return Err(
            Failure::fix(format_args!("{typed} is not a file")).with_fix("Of a folder, name the files.")
        );
    }
    if metadata.len() > File::LARGEST as u64 {
        return Err(Failure::fix(format_args!("{typed} is larger than {} MB", File::LARGEST / 1_000_000)));
    }
    let config = app.config.current();
    let holds = |wiki: &Workspace| wiki.folder.root().canonicalize().is_ok_and(|root| path.starts_with(root));
    let wikis = app.wikis(&config).into_iter().filter(holds).map(|wiki| wiki.label);
    let labels: Vec<Label> =
        config.holders_of(&path).map(|it| Label::of(&[&it.connection.name])).chain(wikis).collect();
    Ok((std::fs::read(&path).or_fix(&doing)?, labels.iter().collect()))
}

fn of_file(app: &App, name: &str, bytes: Vec<u8>) -> Result<Clipping> {
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let (ending, title) = (ending.to_lowercase(), Some(stem.to_owned()));
    let plain =
        Clipping { title, source: String::new(), text: String::new(), is_markdown: false, flaw: None };
    let clipping = if DOCUMENTS.contains(&ending.as_str())
        || bytes.starts_with(b"%PDF-")
        || bytes.starts_with(b"PK\x03\x04")
    {
        let Extracted { text, flaw } = extracted(app, name, bytes)?;
        Clipping { text, flaw, ..plain }
    } else if ["html", "htm", "xhtml"].contains(&ending.as_str()) {
        let Page { title, text, .. } = app.wiring.fetcher.read_html(&bytes).or_fix(name)?;
        Clipping { title: Some(title).filter(|title| !title.is_empty()).or(plain.title), text, ..plain }
    } else {
        let note = matins_wiki::Page { key: name.to_owned(), text: decode(&bytes, name)? };
        Clipping { title: Some(note.title()), text: note.text, is_markdown: ending == "md", ..plain }
    };
    if clipping.text.trim().is_empty() {
        return Err(Failure::fix(format_args!("{name} has no text")));
    }
    Ok(clipping)
}

/// In the confined process that reads attachments.
fn extracted(app: &App, name: &str, bytes: Vec<u8>) -> Result<Extracted> {
    let document = Document { name: name.to_owned(), is_text: false, bytes };
    let extracted = wait_for(async || {
        let mut extractor = (app.wiring.extractor)();
        let extracted = extractor.extract(&document).await;
        extractor.rest().await;
        extracted
    })?;
    match &extracted.flaw {
        Some(flaw) if extracted.text.is_empty() => Err(Failure::fix(format_args!("{name} {flaw}"))),
        _ => Ok(extracted),
    }
}

fn fetched(app: &App, typed: &str) -> Result<Clipping> {
    let url = WebFetch { url: typed.to_owned() }.parse()?;
    let allowed = app.config.current().settings.allowed_hosts.clone();
    let (source, title, Extracted { text, flaw }) =
        match wait_for(async || app.wiring.fetcher.download(url.as_str(), &allowed).await)? {
            Download::Page(Page { url, title, text }) => (url, title, Extracted { text, flaw: None }),
            Download::Document { url, bytes } => (url.clone(), String::new(), extracted(app, &url, bytes)?),
        };
    if text.trim().is_empty() {
        return Err(Failure::fix(format_args!(
            "{source} has no text; it may need JavaScript, which is not run"
        )));
    }
    let text = text.replace("\r\n", "\n");
    Ok(Clipping { title: Some(title), source, text, is_markdown: false, flaw })
}

/// A page has only its workspace's label, so nothing goes in that needs a stricter one.
fn admit(cleared: &Cleared, workspace: &Workspace, label: Label) -> Result<()> {
    let (scene, name) = (cleared.app.scene()?, &workspace.name);
    if !scene.may_leave(&label) && scene.may_leave(&workspace.label) {
        return Err(Failure::fix(format_args!("that is local-only, and the wiki @{name} is not"))
            .with_fix("`matins wiki new NAME --local-only` makes one that is."));
    }
    if scene.is_divided() && !scene.spheres_of(&workspace.label).covers(scene.spheres_of(&label)) {
        return Err(Failure::fix(format_args!(
            "in the wiki @{name}, that would mix work and personal matters"
        ))
        .with_fix("`matins wiki new NAME --sphere work` makes one for work."));
    }
    Ok(())
}

fn keep(
    cleared: &Cleared,
    workspace: Workspace,
    mut clipping: Clipping,
    title: &Option<String>,
) -> Result<Confirmation> {
    let app = cleared.app;
    check_length(clipping.text.len())?;
    // It may hold lines of memory.
    admit(cleared, &workspace, app.labels_of(clipping.text.lines())?.iter().collect())?;
    clipping.title = given(title).map(str::to_owned).or(clipping.title);
    let Workspace { name, connection, folder, .. } = app.wiki_to_write(workspace)?;
    let Added { key, written } = folder.add(&clipping, app.scene()?.moment.today())?;
    app.index_wiki(&connection);
    let lack = clipping.flaw.map(|flaw| format!(" It is incomplete: the file {flaw}.")).unwrap_or_default();
    let text = match written {
        Some(_) => format!("Saved {key} in the wiki @{name}.{lack}"),
        None => format!("The wiki @{name} has that already, as {key}."),
    };
    Ok(cleared.confirm(
        &key,
        text,
        written.map(|written| Inverse::Note { connection, key: key.clone(), written }),
    ))
}
