//! `matins unread`, `reply`, `rules` and `rule`.

use matins_actions::mail_rules::{AddRule, ApplyRule, Preview, PreviewRule, RemoveRule, RuleTerms, Rules};
use matins_actions::read::Unread;
use matins_domain::{Id, Result};

use super::Shell;
use super::talking::exec;
use crate::cli::{RuleCommand, RuleFields, SortingCommand};

pub async fn run(shell: &Shell, command: SortingCommand) -> Result<()> {
    match command {
        SortingCommand::Unread => {
            let app = shell.reading().await?;
            let (digest, phrases) = (app.as_owner().perform(Unread {})?, app.scene()?.phrases);
            shell.output.show(&digest, |digest| digest.in_words(phrases, |id| format!("{id}  ")));
            Ok(())
        }
        SortingCommand::Reply { id, words } => {
            exec::say(shell, format!("/reply {} {}", id.parse::<Id>()?, words.join(" "))).await
        }
        SortingCommand::Rules => {
            let rules = shell.reading().await?.as_owner().perform(Rules {})?;
            let none = "You have no mail rules. See `matins rule add --help`.";
            shell.output.list(&rules, none, |rule| format!("{}  {rule}", rule.id));
            Ok(())
        }
        SortingCommand::Rule(command) => rule(shell, command).await,
    }
}

async fn rule(shell: &Shell, command: RuleCommand) -> Result<()> {
    let in_words = |verb, words: &[String]| exec::say(shell, format!("/rule {verb} {}", words.join(" ")));
    match command {
        RuleCommand::Add(rule) if !rule.words.is_empty() => in_words("add", &rule.words).await,
        RuleCommand::Preview(rule) if !rule.words.is_empty() => in_words("preview", &rule.words).await,
        RuleCommand::Add(rule) => shell.change(AddRule { terms: terms(rule.fields) }).await,
        RuleCommand::Preview(rule) => {
            let preview =
                shell.reading().await?.as_owner().perform(PreviewRule { terms: terms(rule.fields) })?;
            shell.output.show(&preview, Preview::in_words);
            Ok(())
        }
        RuleCommand::Apply { id } => shell.change(ApplyRule { id, mails: Vec::new() }).await,
        RuleCommand::Remove { id } => shell.change(RemoveRule { id }).await,
    }
}

fn terms(fields: RuleFields) -> RuleTerms {
    let RuleFields {
        from,
        to,
        subject,
        text,
        class,
        has_attachment,
        except,
        label,
        move_to,
        archive,
        mark_read,
    } = fields;
    let [class, label, move_to] = [class, label, move_to].map(Option::unwrap_or_default);
    let words = String::new();
    RuleTerms {
        from,
        to,
        subject,
        text,
        class,
        has_attachment,
        except,
        label,
        move_to,
        archive,
        mark_read,
        words,
    }
}
