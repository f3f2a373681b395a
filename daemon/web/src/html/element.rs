//! What each element means for the text inside it.

use encoding_rs::Encoding;
use html5gum::State;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Region {
    Main,
    #[default]
    Rest,
    Menu,
    Title,
    Hidden,
}

/// What an element passes on to those inside it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub region: Region,
    pub preformatted: bool,
}

#[derive(Default)]
pub struct Tag {
    pub name: String,
    pub charset: Option<&'static Encoding>,
    /// The one whose value comes next.
    attribute: String,
    role: Option<Region>,
    hidden: bool,
}

impl Tag {
    pub fn named(name: &str) -> Self {
        let role = match name {
            "main" | "article" => Some(Region::Main),
            "nav" => Some(Region::Menu),
            "title" => Some(Region::Title),
            "script" | "style" | "template" | "svg" | "iframe" | "noembed" | "noframes" | "select"
            | "datalist" => Some(Region::Hidden),
            _ => None,
        };
        Self { name: name.to_owned(), role, ..Self::default() }
    }

    pub fn add_attribute(&mut self, name: &str) {
        self.hidden |= name == "hidden";
        name.clone_into(&mut self.attribute);
    }

    pub fn set_value(&mut self, value: &str) {
        match (self.attribute.as_str(), value) {
            ("role", "main") => self.role = self.role.or(Some(Region::Main)),
            ("role", "navigation") => self.role = self.role.or(Some(Region::Menu)),
            // A folded section, which a browser's search opens.
            ("hidden", "until-found") => self.hidden = false,
            ("style", _) => {
                let style = value.to_ascii_lowercase().replace(char::is_whitespace, "");
                let hides =
                    |rule: &str| rule.starts_with("display:none") || rule.starts_with("visibility:hidden");
                self.hidden |= style.split(';').any(hides);
            }
            ("charset", _) if self.name == "meta" => self.charset = Encoding::for_label(value.as_bytes()),
            ("content", _) if self.name == "meta" && value.contains("/html") => {
                self.charset = self.charset.or(super::charset_of(value))
            }
            _ => {}
        }
    }

    pub fn context_within(&self, parent: Context) -> Context {
        // Pages hide their whole body until a script has run.
        let hidden = self.hidden && !matches!(self.name.as_str(), "html" | "body");
        let region = match self.role {
            _ if hidden || parent.region == Region::Hidden => Region::Hidden,
            role => role.unwrap_or(parent.region),
        };
        Context { region, preformatted: parent.preformatted || self.name == "pre" }
    }
}

/// How to read an element whose content is not markup. That of `noscript` is, as no script runs here.
pub fn content_state(name: &str) -> Option<State> {
    html5gum::naive_next_state(name.as_bytes()).filter(|_| name != "noscript")
}

pub fn is_void(name: &str) -> bool {
    const VOID: &str = "area base br col embed hr img input link meta param source track wbr";
    VOID.split(' ').any(|void| void == name)
}

/// Whether the start of `next` stands for an end tag that HTML lets authors leave out.
pub fn is_ended_by(open: &str, next: &str) -> bool {
    match open {
        "p" => line_ends(next) > 0 || matches!(next, "td" | "th"),
        "li" | "tr" => next == open,
        "dt" | "dd" => matches!(next, "dt" | "dd"),
        "td" | "th" => matches!(next, "td" | "th" | "tr"),
        _ => false,
    }
}

/// How many line ends stand between an element and its neighbours.
pub fn line_ends(name: &str) -> usize {
    match name {
        "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "pre" | "blockquote" | "table" | "hr" | "main"
        | "article" | "section" | "header" | "footer" | "aside" | "figure" => 2,
        "div" | "ul" | "ol" | "li" | "dl" | "dt" | "dd" | "tr" | "caption" | "figcaption" | "address"
        | "nav" | "form" | "fieldset" | "legend" | "details" | "summary" | "center" | "dialog" => 1,
        _ => 0,
    }
}
