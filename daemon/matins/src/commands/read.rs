//! The commands that only read, and their answers in words.

use matins_actions::App;
use matins_actions::read::{self, Attachment, ConnectionState, Logged, Shown, minute};
use matins_actions::routing::Routes;
use matins_domain::text::one_line;
use matins_domain::{Mode, Result};

use crate::cli::ReadCommand;
use crate::cli::time::{FreeArgs, LeaveArgs};
use crate::output::{self, Output};

pub fn run(app: &App, output: Output, command: ReadCommand) -> Result<()> {
    let owner = app.as_owner();
    if matches!(
        command,
        ReadCommand::Agenda { .. } | ReadCommand::Free(_) | ReadCommand::Loops | ReadCommand::Search { .. }
    ) && app.config.current().connections.iter().any(|known| known.in_force().is_none())
    {
        app.scene()?.unsynced().iter().for_each(|sentence| output::remark(sentence));
    }
    match command {
        ReadCommand::Brief => output.show(&owner.perform(read::Brief {})?, |brief| brief.text.clone()),
        ReadCommand::Agenda { from, to } => {
            output.list(&owner.perform(read::Agenda { from, to })?, "No events.", |event| {
                format!("{}  {event}", event.id)
            })
        }
        ReadCommand::Free(FreeArgs { duration, from, to, on, with }) => {
            let times = owner.perform(read::Free { duration, on, with, from, to })?;
            read::FreeTime::caveat(&times).inspect(|caveat| output::remark(caveat));
            output.list(&times, "Nothing that long is free then.", ToString::to_string);
        }
        ReadCommand::Leave(LeaveArgs { to, from, by, at }) => {
            output
                .show(&owner.perform(read::Leave { to, from, by, at })?, |departure| departure.text.clone());
        }
        ReadCommand::Loops => {
            // The list is only as complete as the sources are fresh.
            owner.perform(read::Problems {})?.iter().for_each(|problem| output::remark(&problem.line(600)));
            output.list(&owner.perform(read::Loops {})?, "Nothing is open.", |open| {
                format!("{}  {}", open.id, open.line)
            });
        }
        ReadCommand::Reminders => {
            output.list(&owner.perform(read::Reminders {})?, "No reminder is set.", |reminder| {
                let id = reminder.id.map(String::from).unwrap_or_default();
                format!("{id}  {reminder}")
            })
        }
        ReadCommand::Search { query, more_words, kind, limit } => {
            let query = [vec![query], more_words].concat().join(" ");
            output.list(&owner.perform(read::Search { query, kind, limit })?, "Nothing found.", |found| {
                format!("{}  {found}", found.id)
            });
        }
        ReadCommand::Show { id } => output.show(&owner.perform(read::Read { id })?, shown),
        ReadCommand::Connections => {
            output.list(
                &owner.perform(read::Connections::default())?,
                "Nothing is connected. See `matins connect --help`.",
                connection,
            );
        }
        ReadCommand::Cost => output.show(&owner.perform(read::Cost {})?, ToString::to_string),
        ReadCommand::Approvals => output.list(
            &owner.perform(read::Approvals {})?,
            "Nothing waits for approval.",
            ToString::to_string,
        ),
        ReadCommand::Grants => {
            output.list(&owner.perform(read::Grants {})?, "Nothing is granted.", |grant| {
                format!(
                    "{}  {} to {}, until {}",
                    grant.id,
                    grant.tool,
                    grant.destination,
                    minute(&grant.expires)
                )
            })
        }
        ReadCommand::Senders => {
            output.list(&owner.perform(read::Senders {})?, "All senders are treated alike.", |sender| {
                format!("{:<4}  {}", sender.rule, sender.address)
            })
        }
        ReadCommand::Routes => output.show(&owner.perform(Routes {})?, ToString::to_string),
        ReadCommand::Routines => {
            output.list(&owner.perform(read::Routines {})?, "You have no routines.", |routine| {
                format!("{}  {routine}", routine.id)
            })
        }
        ReadCommand::Audit { from, to, action, result, backend, limit } => output.list(
            &owner.perform(read::Audit { from, to, action, result, backend, before: None, limit })?,
            "Nothing is on record.",
            logged,
        ),
        ReadCommand::Why { id } => output.show(&owner.perform(read::Why { id })?, |why| why.text.clone()),
    }
    Ok(())
}

fn shown(shown: &Shown) -> String {
    let names: Vec<&str> = shown.attachments.iter().map(|attachment| attachment.name.as_str()).collect();
    let fields = [
        ("Title", shown.found.title.clone()),
        ("From", shown.found.from.clone().unwrap_or_default()),
        ("To", shown.to.join(", ")),
        ("Reply-To", shown.answers_to.join(", ")),
        ("Time", minute(&shown.found.time)),
        ("Labels", shown.labels.join(", ")),
        ("Class", shown.found.class.map(|class| class.name().to_owned()).unwrap_or_default()),
        ("File", shown.found.path.clone().unwrap_or_default()),
        ("Attached", names.join(", ")),
        ("Link", shown.chat.as_ref().map(|chat| chat.url.clone()).unwrap_or_default()),
    ];
    let present = fields.iter().filter(|(_, value)| !value.is_empty());
    present.map(|(name, value)| format!("{name}: {}\n", one_line(value, 1000))).collect::<String>()
        + "\n"
        + shown.text.trim_end()
        + &shown.attachments.iter().filter_map(attached).collect::<String>()
        + &shown.chat.iter().filter(|chat| chat.lines.len() > 1).map(conversation).collect::<String>()
}

fn conversation(chat: &matins_actions::read::Chat) -> String {
    let lines = chat.lines.iter().map(|line| {
        let indent = if line.is_in_thread { "↳ " } else { "" };
        format!("\n{}  {indent}{}: {}", minute(&line.time), line.from, one_line(&line.text, 200))
    });
    format!("\n\n--- The conversation ---{}", lines.collect::<String>())
}

fn attached(Attachment { name, text, flaw }: &Attachment) -> Option<String> {
    text.as_ref().or(flaw.as_ref())?;
    let flaw = flaw.as_ref().map(|flaw| format!(" {flaw}")).unwrap_or_default();
    Some(format!("\n\n--- {name}{flaw} ---\n{}", text.as_deref().unwrap_or_default()).trim_end().to_owned())
}

fn connection(state: &ConnectionState) -> String {
    let facts = [
        state.target.clone().filter(|target| Some(target) != state.tool.as_ref()),
        (state.via.is_some() || state.mode == Mode::Disabled).then(|| state.mode_in_words()),
        state.sphere.map(|sphere| sphere.name().to_owned()),
        state.carries.map(|carries| format!("carries {}", carries.name())),
        state.public.then(|| "public, so it gets no content".to_owned()),
        state.local_only.then(|| "local only".to_owned()),
        state.items.map(|items| matins_domain::text::counted(items as usize, "item")),
        state.progress.map(|progress| format!("syncing, {} of {}", progress.done, progress.total)),
        state.synced_at.as_ref().map(|time| format!("synced {}", minute(time))),
        (!state.set_aside.is_empty()).then(|| format!("{} set aside", state.set_aside.len())),
    ];
    let warnings: String = [&state.problem, &state.held_back]
        .into_iter()
        .flatten()
        .map(|text| format!("\n  ⚠ {text}"))
        .collect();
    format!(
        "{} ({}): {}{warnings}",
        state.name,
        state.kind,
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    )
}

fn logged(Logged { id, time, caller, action, arguments, result, text, .. }: &Logged) -> String {
    let what = if text.is_empty() { arguments.to_string() } else { text.clone() };
    let result = format!("{result:?}").to_lowercase();
    format!("{id}  {}  {caller}: {action}, {result}. {}", minute(time), one_line(&what, 120))
}
