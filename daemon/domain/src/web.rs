//! The ports to the web.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Failure, Result};

#[async_trait(?Send)]
pub trait Fetcher: Send + Sync {
    /// No private or link-local address is reached, unless its host is among `allowed_hosts`.
    async fn fetch(&self, url: &str, allowed_hosts: &[String]) -> Result<Page>;

    /// The same, but a PDF or an office file is handed over and not refused.
    async fn download(&self, url: &str, allowed_hosts: &[String]) -> Result<Download> {
        self.fetch(url, allowed_hosts).await.map(Download::Page)
    }

    /// A page that was saved as a file. It has no `url`.
    fn read_html(&self, _html: &[u8]) -> Result<Page> {
        Err(Failure::fix("pages cannot be read here"))
    }
}

pub enum Download {
    Page(Page),
    Document { url: String, bytes: Vec<u8> },
}

/// For a replay or a trial.
pub struct NoWeb;

#[async_trait(?Send)]
impl Fetcher for NoWeb {
    async fn fetch(&self, _: &str, _: &[String]) -> Result<Page> {
        Err(Failure::fix("the web is out of reach here"))
    }
}

#[async_trait(?Send)]
pub trait SearchEngine: Send + Sync {
    /// Best first. Each page's text is a snippet.
    async fn search(&self, query: &str, limit: usize) -> Result<Vec<Page>>;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Page {
    /// After any redirects.
    pub url: String,
    pub title: String,
    /// Readable plain text.
    pub text: String,
}
