//! Which of memory is work, and which is personal.

use matins_domain::{Label, Result, Spheres};
use matins_memory::Page;

use crate::App;

/// Every memory has these, so their names tell nothing.
const USUAL_PAGES: [&str; 5] = ["user/profile", "user/people", "user/goals", "today", "roadmap"];

/// For what the owner has written there themselves. Rules have to hold wherever they talk.
fn spheres_of(page: &Page) -> Spheres {
    let is_named = |word: &str| page.name().split('/').any(|part| part.eq_ignore_ascii_case(word));
    match () {
        () if is_named("personal") => Spheres::Personal,
        () if is_named("work") => Spheres::Work,
        () if page.as_str().starts_with("rules/") => Spheres::Neither,
        () => Spheres::Personal,
    }
}

impl App {
    /// A line has the sphere of its page, unless Matins wrote those very words for one.
    pub(crate) fn labels_in<'a>(
        &self,
        page: &Page,
        lines: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Vec<Label>> {
        let settle = |(mut label, exact): (Label, Label)| {
            if exact.spheres == Spheres::Neither && exact.connections().next().is_none() {
                label.spheres |= spheres_of(page);
            }
            label
        };
        Ok(self.labels_of(lines.clone())?.into_iter().zip(self.exact_labels_of(lines)?).map(settle).collect())
    }

    pub(crate) fn label_in(&self, page: &Page, line: &str) -> Result<Label> {
        Ok(self.labels_in(page, [line].into_iter())?.pop().unwrap_or_default())
    }

    /// A page's name is text too.
    pub(crate) fn label_of_name(&self, page: &Page) -> Result<Label> {
        match USUAL_PAGES.contains(&page.name()) {
            true => self.label_of_line(page.name()),
            false => self.label_in(page, page.name()),
        }
    }
}
