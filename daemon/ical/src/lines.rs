//! The syntax of iCalendar (RFC 5545, 3.1). Values stay as written, so that a bad one spoils only
//! its own event, and a text that stops short is told apart from a complete one.

const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Component<'a> {
    pub name: &'a str,
    pub properties: Vec<Property<'a>>,
    pub children: Vec<Component<'a>>,
    /// It has an END line of its own.
    pub closed: bool,
}

impl<'a> Component<'a> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The properties of that name that have a value.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &Property<'a>> {
        self.properties.iter().filter(move |property| property.is(name) && !property.value.is_empty())
    }

    pub fn get(&self, name: &str) -> Option<&Property<'a>> {
        self.all(name).next()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(Property::text).filter(|text| !text.is_empty())
    }

    pub fn says(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|property| property.value.eq_ignore_ascii_case(value))
    }
}

pub struct Property<'a> {
    /// All of it, as written.
    pub line: &'a str,
    pub name: &'a str,
    pub parameters: &'a str,
    pub value: &'a str,
}

impl<'a> Property<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (mut head, mut value) = line.split_once(unquoted(':')).or_else(|| line.split_once(':'))?;
        // Outlook leaves zone names such as "(UTC+01:00) Amsterdam" without quotes.
        if head.contains(";TZID=") && value.bytes().take_while(u8::is_ascii_digit).count() < 4 {
            (head, value) = line.rsplit_once(':')?;
        }
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        Some(Self { line, name: name.trim(), parameters, value: value.trim() })
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Each parameter with its value, as written.
    pub fn pairs(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.parameters.split(unquoted(';'))
    }

    pub fn parameter(&self, name: &str) -> Option<&'a str> {
        let mut pairs = self.pairs().filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
        Some(value.trim().trim_matches('"')).filter(|value| !value.is_empty())
    }

    pub fn text(&self) -> String {
        unescape(self.value)
    }
}

/// Matches `wanted` outside quotes, when it is shown a text from the start.
fn unquoted(wanted: char) -> impl FnMut(char) -> bool {
    let mut quoted = false;
    move |c| {
        quoted ^= c == '"';
        c == wanted && !quoted
    }
}

pub fn unescape(value: &str) -> String {
    let mut chars = value.chars().peekable();
    let mut text = String::with_capacity(value.len());
    while let Some(c) = chars.next() {
        text.push(match chars.next_if(|next| c == '\\' && "nN\\,;:\"".contains(*next)) {
            Some('n' | 'N') => '\n',
            escaped => escaped.unwrap_or(c),
        });
    }
    text.trim().to_owned()
}

/// Joins folded lines before decoding, since a fold may fall inside a character.
pub fn unfold(bytes: &[u8]) -> String {
    let mut joined = Vec::with_capacity(bytes.len());
    for line in bytes.split(|byte| matches!(byte, b'\r' | b'\n')) {
        match line {
            [] => {}
            [b' ' | b'\t', rest @ ..] => joined.extend(rest),
            _ => joined.extend(b"\n".iter().chain(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))),
        }
    }
    String::from_utf8_lossy(&joined).into_owned()
}

/// The calendars in unfolded text. The error completes a sentence about the file or feed.
pub fn calendars(text: &str) -> Result<Vec<Component<'_>>, String> {
    match text.trim_start().chars().next() {
        None => return Err("is empty".into()),
        Some('<') => return Err("is a web page, not a calendar".into()),
        Some(_) => {}
    }
    let mut tree = Tree::default();
    for property in text.lines().filter_map(Property::parse) {
        if property.is("BEGIN") {
            tree.begin(property.value)?;
        } else if property.is("END") {
            tree.end(property.value);
        } else if let Some(current) = tree.open.last_mut() {
            current.properties.push(property);
        }
    }
    if tree.open.iter().any(|component| component.is("VCALENDAR") || component.is("VEVENT")) {
        return Err("is cut off before its end".into());
    }
    let (mut calendars, loose): (Vec<_>, Vec<_>) = tree.done.into_iter().partition(|top| top.is("VCALENDAR"));
    if loose.iter().any(|top| top.is("VEVENT")) {
        calendars.push(Component { children: loose, ..Component::default() });
    }
    if calendars.is_empty() { Err("is not in iCalendar format".into()) } else { Ok(calendars) }
}

#[derive(Default)]
struct Tree<'a> {
    open: Vec<Component<'a>>,
    done: Vec<Component<'a>>,
}

impl<'a> Tree<'a> {
    fn begin(&mut self, name: &'a str) -> Result<(), String> {
        let component = Component { name, ..Component::default() };
        // An event that lacks its END must not swallow those after it.
        if let Some(depth) = self.depth_of("VEVENT").filter(|_| component.is("VEVENT")) {
            self.unwind(depth);
        }
        if self.open.len() == MAX_DEPTH {
            return Err(format!("is nested deeper than the limit of {MAX_DEPTH} levels"));
        }
        self.open.push(component);
        Ok(())
    }

    fn end(&mut self, name: &str) {
        // A name with a slip after it still counts; one that stops short does not.
        let name = name.to_ascii_uppercase();
        let ended = self.open.iter().rposition(|open| name.starts_with(&open.name.to_ascii_uppercase()));
        if let Some(depth) = ended {
            self.open[depth].closed = true;
            self.unwind(depth);
        }
    }

    fn depth_of(&self, name: &str) -> Option<usize> {
        self.open.iter().rposition(|open| open.is(name))
    }

    fn unwind(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(component) = self.open.pop()
        {
            self.open.last_mut().map_or(&mut self.done, |parent| &mut parent.children).push(component);
        }
    }
}
