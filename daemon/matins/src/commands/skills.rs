//! `matins skills`.

use matins_actions::skills::{ListedSkill, OpenSkill, OpenedSkill, Origin, Skills};
use matins_domain::Result;

use super::Shell;
use crate::output;

pub async fn run(shell: &Shell, words: String, show: Option<String>) -> Result<()> {
    let app = shell.reading().await?;
    if let Some(name) = show {
        shell.output.show(&app.as_owner().perform(OpenSkill { name })?, whole);
        return Ok(());
    }
    let is_all = words.is_empty();
    let skills = app.as_owner().perform(Skills { query: words })?;
    shell.output.list(&skills, "No skill has those words.", |skill| {
        [skill.to_string()].into_iter().chain(details(skill)).collect::<Vec<_>>().join("\n  ")
    });
    if is_all && !shell.output.json && skills.iter().all(|skill| skill.origin == Origin::BuiltIn) {
        output::remark(&format!(
            "\nPut your own in {}. To use Claude Code's too: matins config set skills.folders '~/.claude/skills'",
            app.home.skills().join("NAME").join("SKILL.md").display()
        ));
    }
    Ok(())
}

fn details(skill: &ListedSkill) -> Vec<String> {
    let Some(problem) = &skill.problem else { return skill.remarks.clone() };
    skill.path.iter().map(|path| path.display().to_string()).chain(problem.fix.clone()).collect()
}

fn whole(OpenedSkill { listed, compatibility, instructions, files }: &OpenedSkill) -> String {
    let facts = [
        Some(format!("{}: {}", listed.name, listed.description)),
        Some(listed.path.as_ref().map_or_else(|| "built in".to_owned(), |path| path.display().to_string())),
        (!compatibility.is_empty()).then(|| format!("it needs: {compatibility}")),
        (!files.is_empty()).then(|| format!("its files: {}", files.join(", "))),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().chain(details(listed)).collect();
    format!("{}\n\n{instructions}", facts.join("\n  "))
}
