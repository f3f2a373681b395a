//! Finding a page or a database of Notion's, and reading its rows.

use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Details, Failure, Id, Property, Result, RowQuery, Rows, WorkspacePage};
use matins_store::{Query, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{entries, would_expose};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

const USUAL_ROWS: usize = 50;
const MOST_ROWS: usize = 1000;
const MOST_ROWS_FOR_A_MODEL: usize = 20;
const LONGEST_VALUE_FOR_A_MODEL: usize = 120;
const MOST_CONDITIONS: usize = 20;
const CANDIDATES: usize = 100;

pub(super) struct Target {
    pub item: Stored,
    pub page: WorkspacePage,
    pub connection: String,
    /// Of its location.
    pub key: String,
}

impl Target {
    /// By its id, its link or its title. `wants_database` is `None` where either will do.
    pub fn find(cleared: &Cleared, scene: &Scene, typed: &str, wants_database: Option<bool>) -> Result<Self> {
        let noun = if wants_database == Some(true) { "database" } else { "page" };
        let by_id = typed.parse().ok().or_else(|| WorkspacePage::id_of(typed));
        let mut items: Vec<_> =
            by_id.and_then(|id| crate::read::item_or_source(scene, id).ok()).into_iter().collect();
        if items.is_empty() {
            let query =
                Query::parse(&format!("\"{}\"", typed.replace('"', " ")), Some("page"), &scene.moment);
            let hits = scene.index.search(&query, scene.cutoff(), CANDIDATES, |_, _| String::new())?;
            let title = one_line(typed, 200).to_lowercase();
            items.extend(
                hits.into_iter().map(|hit| hit.item).filter(|item| item.title.to_lowercase() == title),
            );
        }
        let mut found = Vec::new();
        for item in items {
            let Details::Page(page) = item.details.clone() else { continue };
            let mut places = scene.index.locations(&item)?.into_iter();
            if wants_database.is_none_or(|wanted| wanted == page.is_database)
                && let Some((connection, place)) =
                    places.find(|(name, _)| scene.config.connection(name).is_ok())
                && cleared.admits(scene, item.mention())
            {
                found.push(Self { item, page: *page, connection, key: place.key });
            }
        }
        if found.len() > 1 {
            let ids: Vec<String> = found.iter().take(10).map(|target| target.item.id.to_string()).collect();
            return Err(Failure::rephrase(format_args!("several {noun}s are called \"{typed}\""))
                .with_fix(format_args!("Name one by its id: {}.", ids.join(", "))));
        }
        found.pop().ok_or_else(|| {
            Failure::rephrase(format_args!("no Notion {noun} is known as \"{}\"", one_line(typed, 100)))
                .with_fix("Search for it, with the kind page. It has to be shared with the integration, and synced.")
        })
    }
}

pub(super) fn zone(scene: &Scene) -> String {
    scene.moment.zone.iana_name().unwrap_or("UTC").to_owned()
}

/// List the rows of a Notion database.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NotionQuery {
    /// Its title or id
    pub database: String,
    /// Such as Status=Done, Due<today, Name~word, Owner!=
    #[serde(default, deserialize_with = "entries")]
    pub filter: Vec<String>,
    /// A property; -Due for the latest first
    pub sort: Option<String>,
    #[schemars(extend("x-api-only" = true))]
    pub limit: Option<u32>,
}

impl Action for NotionQuery {
    const NAME: &str = "notion_query";
    const EFFECT: Effect = Effect::Read;
    type Output = Rows;

    fn run(self, cleared: &Cleared) -> Result<Rows> {
        let (scene, is_for_a_model) = (cleared.app.scene()?, cleared.mandate().is_some());
        let target = Target::find(cleared, &scene, &self.database, Some(true))?;
        let limit = self.limit.map_or(USUAL_ROWS, |limit| limit as usize);
        if !(1..=MOST_ROWS).contains(&limit) || self.filter.len() > MOST_CONDITIONS {
            let cause = format!("a query has 1 to {MOST_ROWS} rows and at most {MOST_CONDITIONS} conditions");
            return Err(Failure::rephrase(cause));
        }
        let query = RowQuery {
            database: target.key,
            conditions: self.filter,
            sort: self.sort.filter(|sort| !sort.trim().is_empty()),
            limit: if is_for_a_model { MOST_ROWS_FOR_A_MODEL } else { limit },
            today: scene.moment.today(),
            zone: zone(&scene),
        };
        let mut rows = crate::outward::with_source(cleared.app, &target.connection, async |source| {
            source.rows(&query).await
        })?;
        for row in rows.rows.iter_mut().filter(|_| is_for_a_model) {
            for (name, value) in &mut row.properties {
                // With its name, by which a password is known for one.
                let masked = cleared.mask(&row.title, &format!("{name}: {value}"));
                *value = one_line(
                    masked.strip_prefix(&format!("{name}: ")).unwrap_or(&masked),
                    LONGEST_VALUE_FOR_A_MODEL,
                );
            }
            row.title = cleared.mask("", &row.title);
        }
        Ok(rows)
    }

    /// What is searched for goes to Notion.
    fn exposes_local_text(&self, cleared: &Cleared) -> Result<bool> {
        let scene = cleared.app.scene()?;
        if self.filter.is_empty() || scene.may_leave(&cleared.origin()) {
            return Ok(false);
        }
        Ok(would_expose(
            cleared,
            &scene,
            &Target::find(cleared, &scene, &self.database, Some(true))?.connection,
        ))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let Target { item, .. } = Target::find(cleared, &cleared.app.scene()?, &self.database, Some(true))?;
        self.database = item.id.to_string();
        let (title, filter) = (item.title, serde_json::json!(self.filter));
        Ok(Proposal::local(format!(
            "Ask Notion for rows of “{title}”, in words that may be local-only: {filter}"
        )))
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenedPage {
    pub title: String,
    pub url: String,
    pub is_database: bool,
    /// The id and title of the database that it is a row of.
    pub database: Option<(Id, String)>,
    /// With the options of that database.
    pub properties: Vec<Property>,
}

/// What can be changed in a page, as of the last sync.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NotionPage {
    pub id: String,
}

impl Action for NotionPage {
    const NAME: &str = "notion_page";
    const EFFECT: Effect = Effect::Read;
    type Output = OpenedPage;

    fn run(self, cleared: &Cleared) -> Result<OpenedPage> {
        let scene = cleared.app.scene()?;
        let Target { item, mut page, .. } = Target::find(cleared, &scene, &self.id, None)?;
        let database = page.database.map(|id| scene.index.item(id)).transpose()?.flatten();
        if let Some(Details::Page(schema)) = database.as_ref().map(|database| &database.details) {
            for property in &mut page.properties {
                let column = schema.properties.iter().find(|column| column.name == property.name);
                property.options = column.map(|column| column.options.clone()).unwrap_or_default();
            }
        }
        Ok(OpenedPage {
            title: item.title,
            url: page.url,
            is_database: page.is_database,
            database: database.map(|database| (database.id, database.title)),
            properties: page.properties,
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Places {
    /// The connected folders of notes, the default first.
    pub vaults: Vec<String>,
    pub has_pages: bool,
}

/// Where a note can be written.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PlacesToWrite {}

impl Action for PlacesToWrite {
    const NAME: &str = "note_places";
    const EFFECT: Effect = Effect::Read;
    type Output = Places;

    fn run(self, cleared: &Cleared) -> Result<Places> {
        let scene = cleared.app.scene()?;
        let any_page = Query::parse("", Some("page"), &scene.moment);
        let has_pages = !scene.index.search(&any_page, None, 1, |_, _| String::new())?.is_empty();
        Ok(Places { vaults: super::vault::vaults(cleared.app, &scene), has_pages })
    }
}
