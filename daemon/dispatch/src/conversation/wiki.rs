//! `/wiki`. Each of its verbs is also a command of its own, such as `/ingest`.

use matins_actions::wiki::{
    Inquiry, WikiIngest, WikiIngestFile, WikiLint, WikiNew, WikiPreview, WikiRebuild, Wikis, Workspace,
    is_address,
};
use matins_actions::{Context, Occasion};
use matins_agent::Agent;
use matins_domain::{About, Failure, File, Label, Result};

use super::Exchange;
use super::attachments::MOST_FILES;
use super::commands::{Command, MOST_LINES, change, show};
use super::response::Response;
use crate::Dispatcher;

const VERBS: [&str; 6] = ["ingest", "compile", "ask", "lint", "trace", "connect"];
const USAGE: &str = "/wiki ingest URL or TEXT · /wiki compile [--preview] [--full] · /wiki ask QUESTION\n\
    /wiki lint · /wiki trace IDEA · /wiki connect A, B · /wiki new NAME. Add @name for another wiki.";

#[derive(Debug, PartialEq)]
struct Request<'a> {
    verb: String,
    workspace: Option<String>,
    words: &'a str,
}

fn is_called(workspace: &Workspace, typed: &str) -> bool {
    typed.strip_prefix('@').is_some_and(|name| name.to_lowercase() == workspace.name.to_lowercase())
}

fn first_word(text: &str) -> (&str, &str) {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (first, rest.trim_start())
}

fn without_workspace<'a>(text: &'a str, workspace: &mut Option<String>) -> &'a str {
    match first_word(text) {
        (name, rest) if name.starts_with('@') && workspace.is_none() => {
            *workspace = Some(name.to_owned());
            rest
        }
        _ => text,
    }
}

impl<'a> Command<'a> {
    pub fn is_about_the_wiki(&self) -> bool {
        self.name == "wiki" || VERBS.contains(&self.name.as_str())
    }

    /// `@name` stands before the verb or after it, or at the end of addresses and flags.
    fn request(&self) -> Request<'a> {
        let mut workspace = None;
        let (verb, words) = match self.name.as_str() {
            "wiki" => first_word(without_workspace(self.rest, &mut workspace)),
            verb => (verb, self.rest),
        };
        let (verb, mut words) = (verb.to_lowercase(), without_workspace(words, &mut workspace));
        if let Some((rest, last)) = words.rsplit_once(' ')
            && (verb == "compile" || rest.split_whitespace().all(is_address))
            && without_workspace(last, &mut workspace).is_empty()
        {
            words = rest;
        }
        Request { verb, workspace, words }
    }
}

impl Dispatcher {
    /// After a text, `@name` counts only if there is such a workspace.
    fn wiki_request<'a>(&self, command: &Command<'a>) -> Request<'a> {
        let (request, all) = (command.request(), self.app.wikis(&self.app.config.current()));
        let named = request.words.rsplit_once(char::is_whitespace).filter(|(_, last)| {
            request.workspace.is_none() && all.iter().any(|known| is_called(known, last))
        });
        match named {
            Some((words, name)) => Request { words, workspace: Some(name.to_owned()), ..request },
            None => request,
        }
    }

    /// Of the command's own words in the conversation. With a mistyped name, any workspace may have been meant.
    pub(super) fn label_of(&self, command: &Command) -> Label {
        if !command.is_about_the_wiki() {
            return Label::default();
        }
        let (all, request) = (self.app.wikis(&self.app.config.current()), self.wiki_request(command));
        let meant = request.workspace.map_or(all.first(), |name| all.iter().find(|it| is_called(it, &name)));
        meant.map_or_else(|| all.iter().map(|it| &it.label).collect(), |workspace| workspace.label.clone())
    }

    pub(super) async fn obey_on_the_wiki(
        &self,
        command: &Command<'_>,
        exchange: &Exchange<'_>,
        occasion: &Occasion,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        let (owner, Request { verb, workspace, words }) =
            (self.app.as_owner().answering(occasion), self.wiki_request(command));
        let inquiry = match verb.as_str() {
            "" | "list" | "help" => {
                return show(owner, Wikis {}, |all| {
                    all.iter().map(|it| format!("{it}\n")).collect::<String>() + USAGE
                });
            }
            "new" if words.split_whitespace().count() > usize::from(workspace.is_none()) => {
                return Err(Failure::rephrase("in a chat, new takes only a name").with_fix(
                    "`matins wiki new` and the dashboard have --local-only and the other options.",
                ));
            }
            "new" => {
                return change(
                    owner,
                    WikiNew { name: workspace.unwrap_or(words.to_owned()), ..WikiNew::default() },
                );
            }
            "ingest" => return self.ingest(owner, exchange, workspace, words).await,
            "lint" => return lint(owner, workspace),
            "compile" => match flags(words)? {
                (true, full) => {
                    return show(owner, WikiPreview { workspace, full }, |preview| preview.to_string());
                }
                (false, true) => {
                    let id = owner.perform(WikiRebuild { workspace })?.name.parse()?;
                    return Ok(Response::asking_for(self.app.records.approval(id)?.into_iter().collect()));
                }
                (false, false) => None,
            },
            "ask" => Some(Inquiry::Ask(words.to_owned())),
            "trace" => Some(Inquiry::Trace(words.to_owned())),
            "connect" => Some(Inquiry::connecting(words)?),
            _ => {
                return Err(
                    Failure::rephrase(format_args!("the wiki has no command \"{verb}\"")).with_fix(USAGE)
                );
            }
        };
        let scene = self.app.scene_for(occasion)?;
        let workspace = self.app.wiki(&scene, workspace.as_deref())?;
        let label = workspace.label.clone();
        let work = async |agent: &Agent| match inquiry {
            Some(inquiry) => {
                agent.research(workspace, inquiry, occasion).await.map(|found| found.to_string())
            }
            None => agent.compile_wiki(workspace, occasion).await.map(|compiled| compiled.to_string()),
        };
        Ok(match self.unless_stopped(occasion, work, hung_up).await {
            Ok(Some(text)) => Response::saying(text, label.into()),
            Ok(None) => Response::saying(scene.phrases.get("stopped"), About::default()),
            Err(failure) => Response::failing(failure, label),
        })
    }

    /// The files that came with the message, or else what it forwards or replies to, or else its words.
    async fn ingest(
        &self,
        owner: Context<'_>,
        exchange: &Exchange<'_>,
        workspace: Option<String>,
        words: &str,
    ) -> Result<Response> {
        let (attachments, quotes) =
            (&exchange.incoming.attachments, self.quotes(exchange.channel, exchange.incoming)?);
        let ingest = || WikiIngest { workspace: workspace.clone(), ..WikiIngest::default() };
        let file = |path: &str| WikiIngestFile {
            path: path.to_owned(),
            workspace: workspace.clone(),
            ..Default::default()
        };
        let addresses: Vec<&str> = words.split_whitespace().collect();
        let (title, mut outcomes) = (Some(words.to_owned()), Vec::new());
        if attachments.len().max(addresses.iter().take_while(|word| is_address(word)).count()) > MOST_FILES {
            return Err(Failure::rephrase(format_args!(
                "one message can ingest at most {MOST_FILES} pages or files"
            )));
        }
        if !attachments.is_empty() {
            for attachment in attachments {
                let bytes = self.fetch(exchange, attachment, File::LARGEST).await;
                let sent = |bytes| WikiIngestFile {
                    bytes: Some(bytes),
                    title: title.clone(),
                    ..file(&attachment.name)
                };
                outcomes.push(bytes.and_then(|bytes| change(owner, sent(bytes))));
            }
        } else if !addresses.is_empty() && addresses.iter().all(|word| is_address(word)) {
            outcomes.extend(
                addresses
                    .iter()
                    .map(|url| change(owner, WikiIngest { url: Some((*url).to_owned()), ..ingest() })),
            );
        } else if !quotes.is_empty() {
            let quoted = Some(quotes.iter().map(|(_, about)| &about.label).collect());
            let text = Some(quotes.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>().join("\n\n"));
            outcomes.push(change(owner, WikiIngest { text, title, quoted, ..ingest() }));
        } else if (words.starts_with('/') || words.starts_with("~/")) && !words.contains('\n') {
            // Whoever has the use of a chat app must not be able to read the disk.
            if exchange.channel.is_some() {
                return Err(Failure::rephrase("a chat app cannot name a file on this machine").with_fix(
                    "Send the file with /wiki ingest as its caption, or run `matins wiki ingest`.",
                ));
            }
            outcomes.push(change(owner, file(words)));
        } else {
            outcomes.push(change(owner, WikiIngest { text: Some(words.to_owned()), ..ingest() }));
        }
        let (done, failed): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
        let response = done.into_iter().flatten().fold(Response::default(), Response::and);
        let both = |one: Failure, other: Failure| Failure { cause: format!("{one}; {other}"), ..other };
        Ok(match failed.into_iter().filter_map(Result::err).reduce(both) {
            Some(failure) => response.and(Response::failing(failure, Label::default())),
            None => response,
        })
    }
}

/// Whether it is a preview, and whether of all notes. A phone may have made a dash of the two hyphens.
fn flags(words: &str) -> Result<(bool, bool)> {
    let flags: Vec<&str> =
        words.split_whitespace().map(|word| word.trim_start_matches(['-', '–', '—'])).collect();
    match flags.iter().find(|flag| !["preview", "full"].contains(flag)) {
        Some(other) => {
            Err(Failure::rephrase(format_args!("compile takes --preview and --full, and not \"{other}\"")))
        }
        None => Ok((flags.contains(&"preview"), flags.contains(&"full"))),
    }
}

fn lint(owner: Context, workspace: Option<String>) -> Result<Response> {
    show(owner, WikiLint { workspace, folder: None }, |report| {
        let findings = report.findings.iter().take(MOST_LINES).map(ToString::to_string);
        let more = report
            .findings
            .len()
            .checked_sub(MOST_LINES + 1)
            .map(|more| format!("+{} (`matins wiki lint`)", more + 1));
        [report.summary()].into_iter().chain(findings).chain(more).collect::<Vec<_>>().join("\n")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workspace_is_named_beside_the_verb_and_never_taken_from_a_text() {
        for (typed, verb, workspace, words) in [
            ("/wiki", "", None, ""),
            ("/wiki @a Ask who is @b", "ask", Some("@a"), "who is @b"),
            ("/ask @a @b said what?", "ask", Some("@a"), "@b said what?"),
            ("/wiki compile --full @a", "compile", Some("@a"), "--full"),
            ("!ingest https://example.org @a", "ingest", Some("@a"), "https://example.org"),
            ("/ingest One\n  two @b", "ingest", None, "One\n  two @b"),
        ] {
            let expected = Request { verb: verb.to_owned(), workspace: workspace.map(str::to_owned), words };
            assert_eq!(Command::parse(typed).unwrap().request(), expected);
        }
    }
}
