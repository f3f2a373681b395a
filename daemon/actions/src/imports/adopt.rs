//! The owner makes outside text in their profile and rules their own word.

use matins_domain::text::counted;
use matins_domain::{Failure, Result};
use matins_memory::Page;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::{Confirmation, Inverse, is_standing};
use crate::gate::Cleared;
use crate::{Action, App, Effect};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UnadoptedPage {
    pub file: String,
    pub lines: Vec<String>,
}

/// The lines in `user/` and `rules/` that are outside text, and so start no session.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Unadopted {}

impl Action for Unadopted {
    const NAME: &str = "unadopted";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<UnadoptedPage>;

    fn run(self, cleared: &Cleared) -> Result<Vec<UnadoptedPage>> {
        let mut pages = Vec::new();
        for page in cleared.app.memory().confined_pages()?.into_iter().filter(is_standing) {
            let lines = outside_lines(cleared.app, &page)?;
            pages.extend((!lines.is_empty()).then(|| UnadoptedPage { file: page.to_string(), lines }));
        }
        Ok(pages)
    }
}

/// Makes each line of these pages the owner's word. What is local-only stays so.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Adopt {
    pub files: Vec<String>,
}

impl Action for Adopt {
    const NAME: &str = "adopt";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, mut lines, mut names) = (cleared.app, Vec::new(), Vec::new());
        for file in &self.files {
            let page = crate::read::named_page(&app.memory(), file)?;
            if !is_standing(&page) || app.memory().open(&page)?.is_none() {
                return Err(Failure::rephrase(format_args!("{page} is no page in user/ or rules/"))
                    .with_fix("`matins memory adopt` lists those that can be adopted."));
            }
            lines.extend(outside_lines(app, &page)?);
            names.extend([page.name().to_owned(), page.to_string()]);
        }
        let prints = app.adopt_lines(lines.iter().chain(&names).map(String::as_str))?;
        let text = format!(
            "Adopted as your own words: {} of {}.",
            counted(lines.len(), "line"),
            self.files.join(", ")
        );
        Ok(cleared.confirm("memory", text, (!prints.is_empty()).then_some(Inverse::Adopted(prints))))
    }
}

fn outside_lines(app: &App, page: &Page) -> Result<Vec<String>> {
    let text = app.memory().open(page)?.unwrap_or_default();
    let labelled = text.lines().zip(app.labels_of(text.lines())?);
    Ok(labelled.filter(|(_, label)| label.outside).map(|(line, _)| line.to_owned()).collect())
}
