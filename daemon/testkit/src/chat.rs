//! A chat app as its users see it, so that one suite can test every adapter.

use matins_domain::{Connection, File};

/// A message of the bot's.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Seen {
    pub key: String,
    /// As it is displayed, without markup.
    pub text: String,
    pub bold: Vec<String>,
    pub code: Vec<String>,
    /// The addresses behind labels.
    pub links: Vec<String>,
    /// Labels.
    pub buttons: Vec<String>,
    pub file: Option<File>,
    /// The app would fetch a link in it.
    pub has_preview: bool,
    /// The app would notify someone, or offer a command, that the text names.
    pub has_mention: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    Owner,
    /// In a private chat of their own.
    Stranger,
    OwnerInGroup,
}

/// An app that delivers.
pub trait Screen: Send + Sync + 'static {
    /// To the owner's chat, in which nothing has been said yet.
    fn connection(&self) -> Connection;

    /// In the owner's chat, oldest first.
    fn seen(&self) -> Vec<Seen>;

    /// For a benchmark that polls, where showing them all would hold up the stand-in.
    fn count(&self) -> usize {
        self.seen().len()
    }

    /// Takes `after` more messages, and refuses the next with 429 and this many seconds to wait.
    fn limit_rate(&self, after: usize, seconds: u64);
}

/// An app in which people also write.
pub trait Keyboard: Screen {
    const HAS_BUTTONS: bool;
    const SHOWS_TYPING: bool = true;
    /// A second reaction stands beside the first, and not in its place.
    const ADDS_REACTIONS: bool = true;

    fn say(&self, who: Speaker, text: &str);

    /// The owner passes on someone else's message, as this app has people do.
    fn forward(&self, text: &str);

    fn reply(&self, to: &Seen, text: &str);

    /// Only called if it has buttons.
    fn press(&self, who: Speaker, on: &Seen, label: &str);

    /// With 👍 or 👎.
    fn react(&self, to: &Seen, emoji: &str);

    fn unreact(&self, to: &Seen, emoji: &str);

    /// The caption may be empty.
    fn attach(&self, file: &File, caption: &str);

    fn record_voice(&self, ogg: &[u8]);

    /// The owner passes on someone else's voice message.
    fn forward_voice(&self, ogg: &[u8]);

    /// Cuts the bot's connections, and where the app does so, hands over again what it just did.
    fn drop_connections(&self);

    /// The bot has shown the owner that it is writing.
    fn has_typed(&self) -> bool;

    /// How often the bot has written to, or joined, anyone but the owner.
    fn words_to_others(&self) -> usize;
}

impl Seen {
    /// Refuses a tag or an entity that is unknown, and tags that do not nest.
    pub fn of_html(html: &str) -> Result<Self, &'static str> {
        let (mut seen, mut open) = (Self::default(), Vec::new());
        let mut pieces = html.split('<');
        seen.text = unescape(pieces.next().unwrap())?;
        for piece in pieces {
            let (tag, text) = piece.split_once('>').ok_or("unclosed start tag")?;
            match (tag.strip_prefix('/'), tag.strip_prefix("a href=\"")) {
                (Some(name), _) => {
                    let (_, start) =
                        open.pop().filter(|(opened, _)| *opened == name).ok_or("unmatched end tag")?;
                    let inner = seen.text.split_at(start).1.to_owned();
                    seen.bold.extend(["b", "strong"].contains(&name).then(|| inner.clone()));
                    seen.code.extend(
                        (["code", "pre"].contains(&name) && open.iter().all(|(outer, _)| *outer != "pre"))
                            .then_some(inner),
                    );
                }
                (_, Some(address)) => {
                    seen.links.push(unescape(address.strip_suffix('"').ok_or("bad attribute")?)?);
                    open.push(("a", seen.text.len()));
                }
                _ if tag == "br" => seen.text.push('\n'),
                _ if ["b", "strong", "i", "em", "s", "del", "code", "pre"].contains(&tag) => {
                    open.push((tag, seen.text.len()))
                }
                _ => return Err("unsupported start tag"),
            }
            seen.text += &unescape(text)?;
        }
        open.is_empty().then_some(seen).ok_or("an end tag is missing")
    }
}

fn unescape(text: &str) -> Result<String, &'static str> {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let mut known = [("amp;", "&"), ("lt;", "<"), ("gt;", ">"), ("quot;", "\"")].into_iter();
        plain.extend(
            known.find_map(|(name, sign)| Some([sign, piece.strip_prefix(name)?])).ok_or("unknown entity")?,
        );
    }
    Ok(plain)
}

/// Counts a message against what [`Screen::limit_rate`] set, and gives the seconds to wait if it is refused.
pub(crate) fn take_turn(limit: &mut Option<(usize, u64)>) -> Option<u64> {
    let (left, seconds) = limit.take()?;
    *limit = left.checked_sub(1).map(|left| (left, seconds));
    limit.is_none().then_some(seconds)
}
