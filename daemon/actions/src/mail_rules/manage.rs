//! Adding, listing and removing rules.

use matins_attention::Scene;
use matins_domain::{Failure, Id, Label, Mention, Result};
use matins_store::MailRule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Preview, RuleTerms, problem_of};
use crate::change::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, App, Effect};

const MOST_RULES: usize = 100;

/// Have future mail labelled, archived, moved or marked read. Give only the conditions that the owner stated.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AddRule {
    #[serde(flatten)]
    pub terms: RuleTerms,
}

impl Action for AddRule {
    const NAME: &str = "rule_add";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let (rule, rules) = (self.terms.compile(cleared, &scene)?, scene.records.mail_rules()?);
        let (id, preview) = (rule.id, for_the_owner(cleared, &scene, &rule)?);
        cleared.names(mention(&scene, &rule));
        if rules.iter().any(|known| known.id == id) {
            return Ok(cleared.confirm(id, scene.phrases.say("rule_known", &[("what", &preview)]), None));
        }
        if rules.len() >= MOST_RULES {
            return Err(Failure::rephrase(format_args!(
                "there are {MOST_RULES} rules already, which is the limit"
            )));
        }
        scene.records.set_mail_rule(id, Some(&rule))?;
        let text = scene.phrases.say("rule_added", &[("id", &id.to_string()), ("what", &preview)]);
        Ok(cleared.confirm(id, text, Some(Inverse::MailRule { id, earlier: None })))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let rule = self.terms.compile(cleared, &scene)?;
        Ok(Proposal::local(format!("Add a mail rule. {}", for_the_owner(cleared, &scene, &rule)?)))
    }
}

/// The whole preview. Its label keeps it from a session that may not see the mail in it.
fn for_the_owner(cleared: &Cleared, scene: &Scene, rule: &MailRule) -> Result<String> {
    let quotes = |label: &Label| {
        let is_covered = scene.covers(label);
        if is_covered {
            cleared.quotes(label);
        }
        is_covered
    };
    Preview::of(scene, rule, quotes).map(|preview| preview.in_words())
}

/// Remove a mail rule.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RemoveRule {
    pub id: String,
}

impl Action for RemoveRule {
    const NAME: &str = "rule_remove";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let rule = find(cleared, &scene, &self.id)?;
        let (id, text) =
            (rule.id, scene.phrases.say("rule_removed", &[("what", &scene.rule_in_words(&rule))]));
        cleared.app.set_mail_rule(id, None)?;
        Ok(cleared.confirm(id, text, Some(Inverse::MailRule { id, earlier: Some(Box::new(rule)) })))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let rule = find(cleared, &scene, &self.id)?;
        Ok(Proposal::local(format!("Remove a mail rule. {}", scene.rule_in_words(&rule))))
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedRule {
    pub id: Id,
    /// In the daemon's words.
    pub reading: String,
    /// In the owner's, if they gave it in words.
    pub words: Option<String>,
    pub since: String,
    pub problem: Option<String>,
}

/// List the mail rules.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Rules {}

impl Action for Rules {
    const NAME: &str = "rules";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ListedRule>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let (mut rules, troubles) = (scene.records.mail_rules()?, scene.records.troubles()?);
        rules.retain(|rule| rule.since <= scene.until() && cleared.admits(&scene, mention(&scene, rule)));
        let listed = |rule: MailRule| {
            let trouble = troubles.iter().find(|trouble| trouble.subject == problem_of(rule.id));
            // The cause may quote a server.
            let trouble = trouble.filter(|_| cleared.shows(&scene, &Label::OUTSIDE));
            ListedRule {
                id: rule.id,
                reading: scene.rule_in_words(&rule),
                since: scene.moment.stamp(rule.since),
                problem: trouble.map(|trouble| trouble.failure.cause.clone()),
                words: Some(rule.words).filter(|words| !words.is_empty()),
            }
        };
        Ok(rules.into_iter().map(listed).collect())
    }
}

impl std::fmt::Display for ListedRule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.reading)?;
        self.words.iter().try_for_each(|words| write!(formatter, "\n   You said: {words}"))?;
        self.problem.iter().try_for_each(|problem| write!(formatter, "\n   ⚠ {problem}"))
    }
}

impl App {
    /// A rule's problem goes with it.
    pub(crate) fn set_mail_rule(&self, id: Id, rule: Option<&MailRule>) -> Result<()> {
        self.records.set_mail_rule(id, rule).inspect(|()| self.note_outcome(&problem_of(id), &Ok(())))
    }

    pub fn is_problem_of_a_rule(&self, subject: &str) -> bool {
        self.records.mail_rules().is_ok_and(|rules| rules.iter().any(|rule| problem_of(rule.id) == subject))
    }
}

fn mention(scene: &Scene, rule: &MailRule) -> Mention {
    Mention::new(rule.id, "mail rule", &scene.rule_in_words(rule), rule.label.clone().or_personal())
}

pub(super) fn find(cleared: &Cleared, scene: &Scene, typed: &str) -> Result<MailRule> {
    let rule = scene.records.mail_rules()?.into_iter().find(|rule| typed.parse() == Ok(rule.id));
    rule.inspect(|rule| cleared.names(mention(scene, rule))).ok_or_else(|| {
        Failure::rephrase(format_args!("there is no mail rule \"{typed}\""))
            .with_fix("`matins rules`, or /rules in a chat, lists them.")
    })
}
