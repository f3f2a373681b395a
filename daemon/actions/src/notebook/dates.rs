//! The pages of memory whose dates reach the brief.

use matins_attention::{DatedPage, Scene, Upcoming};
use matins_domain::Result;
use matins_memory::Page;

use crate::App;
use crate::read::label_of_page;

impl App {
    /// The nearest first. A page that cannot be read must not stop the brief.
    pub(super) fn upcoming(&self, scene: &Scene) -> Result<Vec<Upcoming>> {
        let memory = self.memory();
        let pages_in = |folder| memory.pages_in(folder).unwrap_or_default();
        let mut upcoming = Vec::new();
        for page in [pages_in("user"), vec![Page::parse("roadmap")?], pages_in("projects")].concat() {
            let kind = match page.name().split_once('/') {
                Some(("user", "people")) => DatedPage::People,
                Some(("user", _)) => DatedPage::Personal,
                project => DatedPage::Plans(project.map(|(_, name)| name)),
            };
            for dated in scene.upcoming(kind, &memory.searchable(&page).unwrap_or_default()) {
                let labels =
                    [self.label_in(&page, &dated.written)?, self.label_of_name(&page)?, label_of_page(&page)];
                if let Some((line, label)) = scene.for_the_brief(dated.line.clone(), &labels.iter().collect())
                {
                    // A stand-in for the line must not lead to it.
                    let (written, page) = if line == dated.line {
                        (dated.written, page.to_string())
                    } else {
                        Default::default()
                    };
                    upcoming.push(Upcoming { date: dated.date, line, written, page, label });
                }
            }
        }
        upcoming.sort_by_key(|dated| (scene.moment.days_since(dated.date).abs(), dated.date));
        Ok(upcoming)
    }
}
