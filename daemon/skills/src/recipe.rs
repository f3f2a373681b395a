//! Recipes for tasks: Markdown files with a tool allowance and a tier.

use std::collections::BTreeMap;
use std::path::Path;

use matins_domain::text::one_line;
use matins_domain::{Failure, Result, Tier};

use crate::skill::name_of;
use crate::{files, front_matter};

const LARGEST: u64 = 20_000;

macro_rules! asset {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../agent-assets/recipes/", $name, ".md")))
    };
}

const BUILT_IN: [(&str, &str); 4] =
    [asset!("coder"), asset!("researcher"), asset!("reviewer"), asset!("tester")];

#[derive(Debug, Clone)]
pub struct Recipe {
    pub description: String,
    pub tools: Vec<String>,
    /// `None` leaves it to the settings.
    pub tier: Option<Tier>,
    pub instructions: String,
}

impl Recipe {
    pub const USUAL: &str = "coder";

    /// By name. A file in `folder` takes the place of a built-in one, even if it cannot be read.
    pub fn all(folder: &Path, known_tools: &[&str]) -> BTreeMap<String, Result<Self>> {
        let built_in = BUILT_IN.map(|(name, text)| (name.to_owned(), Self::read(text, name, known_tools)));
        let own = folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let (path, file) = (entry.path(), entry.file_name().display().to_string());
            let is_recipe =
                path.extension()?.eq_ignore_ascii_case("md") && !files::is_left_out(file.as_ref());
            let read = || Self::read(&files::read_text(&path, &file, LARGEST)?, &file, known_tools);
            is_recipe.then(|| Some((name_of(path.file_stem()?.to_str()?), read())))?
        });
        built_in.into_iter().chain(own).collect()
    }

    fn read(text: &str, file: &str, known_tools: &[&str]) -> Result<Self> {
        let (fields, instructions) = front_matter::split(text, file)?;
        let tools: Vec<String> = fields.words("tools")?.iter().map(|tool| tool.to_lowercase()).collect();
        let unknown = tools.iter().find(|tool| !known_tools.contains(&tool.as_str()));
        if tools.is_empty() || unknown.is_some() {
            let fault =
                unknown.map_or("it has no line `tools:`".into(), |it| format!("there is no tool \"{it}\""));
            return Err(Failure::fix(format_args!("{file}: {fault}"))
                .with_fix(format_args!("The tools are {}.", known_tools.join(", "))));
        }
        let written = fields.text("tier")?;
        let tier = Tier::ALL.into_iter().find(|tier| tier.name().eq_ignore_ascii_case(&written));
        if tier.is_none() && !written.is_empty() {
            return Err(Failure::fix(format_args!("{file}: \"{written}\" is not lite, medium or high")));
        }
        let description = one_line(&fields.text("description")?, 200);
        Ok(Self { description, tools, tier, instructions: instructions.to_owned() })
    }
}
