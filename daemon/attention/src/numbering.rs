//! Numbers the lines of a message, so that "done 2" has a referent.

use matins_domain::{About, Mention};

#[derive(Default)]
pub struct Numbering {
    pub about: About,
    count: usize,
}

impl Numbering {
    /// The line with the next number.
    pub fn line(&mut self, mention: Mention) -> String {
        self.count += 1;
        let line = format!("{}. {}", self.count, mention.line);
        self.about.mention(Mention { place: Some(self.count), ..mention });
        line
    }
}
