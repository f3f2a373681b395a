//! From a response to its text.

use encoding_rs::{Encoding, UTF_8};
use matins_domain::text::one_line;
use matins_domain::{Download, Failure, File, Page, Result};
use matins_net::http;
use reqwest::Response;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderName};

use crate::html;

/// After decompression.
const MAX_BYTES: usize = 5 * 1024 * 1024;
/// How far into a page a `<meta>` may name the charset.
const META_REACH: usize = 16 * 1024;

/// Servers often send a document as mere bytes.
const DOCUMENT_TYPES: [&str; 5] = ["pdf", "officedocument", "opendocument", "msword", "octet-stream"];

pub async fn download(response: Response) -> Result<Download> {
    let content_type = header(&response, CONTENT_TYPE);
    let media_type = content_type.split(';').next().unwrap_or_default();
    if !DOCUMENT_TYPES.iter().any(|known| media_type.contains(known)) {
        return read(response).await.map(Download::Page);
    }
    let url = response.url().to_string();
    Ok(Download::Document { url, bytes: http::body(response, File::LARGEST).await? })
}

pub fn saved_page(bytes: &[u8]) -> Result<Page> {
    let document = html::read(&meta_charset(bytes)?.unwrap_or(UTF_8).decode(bytes).0)?;
    Ok(Page { url: String::new(), title: document.title, text: document.text })
}

pub async fn read(response: Response) -> Result<Page> {
    let url = response.url().clone();
    let refusal = |what: &str| Failure::fix(format_args!("{} sent {what}", http::host(&url)));
    // The client removes this header when it decompresses.
    if !matches!(header(&response, CONTENT_ENCODING).as_str(), "" | "identity") {
        return Err(refusal("a compression that was not asked for"));
    }
    let content_type = header(&response, CONTENT_TYPE);
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    let is_html = matches!(media_type, "text/html" | "application/xhtml+xml");
    if !is_html && !is_text(media_type) {
        let kind = if media_type.is_empty() { "content of no stated type" } else { media_type };
        return Err(refusal(&format!("{}, and only HTML, text, JSON and XML are read", one_line(kind, 80))));
    }
    let bytes = http::body(response, MAX_BYTES).await?;
    let mut encoding = html::charset_of(&content_type);
    if is_html && encoding.is_none() {
        encoding = meta_charset(&bytes)?;
    }
    let (text, ..) = encoding.unwrap_or(UTF_8).decode(&bytes);
    if !is_html {
        return Ok(Page { url: url.into(), title: String::new(), text: text.into_owned() });
    }
    let document = html::read(&text)?;
    if document.text.is_empty() && document.title.is_empty() {
        return Err(refusal("a page with no text; it may need JavaScript, which is not run"));
    }
    Ok(Page { url: url.into(), title: document.title, text: document.text })
}

fn header(response: &Response, name: HeaderName) -> String {
    let value = response.headers().get(name).and_then(|value| value.to_str().ok());
    value.unwrap_or_default().to_ascii_lowercase()
}

fn is_text(media_type: &str) -> bool {
    media_type.starts_with("text/") || matches!(media_type.rsplit(['/', '+']).next(), Some("json" | "xml"))
}

fn meta_charset(bytes: &[u8]) -> Result<Option<&'static Encoding>> {
    let start = String::from_utf8_lossy(bytes.get(..META_REACH).unwrap_or(bytes));
    // A page whose tags could be read as ASCII is not the UTF-16 that it may claim to be.
    Ok(html::read(&start)?.charset.map(Encoding::output_encoding))
}
