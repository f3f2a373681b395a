//! Search for someone who is still typing.

use matins_domain::Result;
use matins_store::Query;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Found, Search};
use crate::gate::Cleared;
use crate::{Action, Effect};

const SHORTEST_STEM: usize = 4;
const LONGEST_ENDING: usize = 2;

#[derive(Debug, Serialize, JsonSchema)]
pub struct LookedUp {
    /// The words and phrases that were looked for, in lower case.
    pub terms: Vec<String>,
    pub found: Vec<Found>,
}

/// As `search`, but if that finds nothing, the last word is taken for the start of one.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LookUp {
    #[serde(flatten)]
    pub search: Search,
}

impl Action for LookUp {
    const NAME: &str = "look_up";
    const EFFECT: Effect = Effect::Read;
    type Output = LookedUp;

    fn run(self, cleared: &Cleared) -> Result<LookedUp> {
        let (moment, Search { query, kind, limit }) = (cleared.app.scene()?.moment, self.search);
        // Loading the embedding model takes too long for each letter.
        let is_finished = query.trim_end().ends_with('?');
        let search = |query: String| Search { query, kind: kind.clone(), limit }.find(cleared, is_finished);
        let mut found = match query.trim() {
            // The latest things, and not next year's events.
            "" => search(format!(
                "before:{}",
                matins_domain::shifted(moment.now, jiff::SignedDuration::from_mins(1))
            ))?,
            _ => search(query.clone())?,
        };
        let terms = Query::parse(&query, None, &moment).into_terms();
        let unfinished = terms.last().filter(|last| query.to_lowercase().ends_with(*last));
        // The index holds stems, and "meeti" is already longer than that of "meeting".
        let spare = unfinished
            .map_or(0, |last| last.chars().count().saturating_sub(SHORTEST_STEM).min(LONGEST_ENDING) + 1);
        let mut typed = query.clone();
        for _ in 0..spare {
            if found.is_empty() {
                found = search(format!("{typed}*"))?;
                typed.pop();
            }
        }
        if found.is_empty() {
            found = Search { query, kind, limit }.by_meaning(cleared)?;
        }
        Ok(LookedUp { terms, found })
    }
}
