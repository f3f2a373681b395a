//! Actions by name, for the doors that speak JSON: the API, approvals and a model's tool calls.

use matins_domain::{Explain, Failure, Result, ToolSpec};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::gate::{self, Caller, Cleared};
use crate::{
    Action, Change, Context, Effect, Trace, catchup, change, code, mail_rules, notes, one_to_ones, outward,
    read, report, routing, sides, skills, tasks,
};

/// `None` for a session's call that has to wait for the owner.
type Passed = Result<Option<(Value, Trace)>>;

pub struct Registered {
    pub name: &'static str,
    pub effect: Effect,
    /// Present if a model can be offered it.
    pub tool: Option<fn() -> ToolSpec>,
    pub shapes: fn(&mut SchemaGenerator) -> Shapes,
    pass: fn(Context, &Value) -> Result<Passed>,
}

/// JSON Schemas. The types that the output refers to are left in the generator.
pub struct Shapes {
    pub arguments: Value,
    pub output: Value,
}

impl Shapes {
    pub fn of<Arguments: JsonSchema, Output: JsonSchema>(generator: &mut SchemaGenerator) -> Self {
        let mut whole = SchemaSettings::draft2020_12()
            .with(|settings| settings.inline_subschemas = true)
            .into_generator();
        Self {
            arguments: Arguments::json_schema(&mut whole).to_value(),
            output: generator.subschema_for::<Output>().to_value(),
        }
    }
}

pub const ACTIONS: &[Registered] = &[
    tool::<read::Search>(),
    tool::<read::Read>(),
    tool::<read::Agenda>(),
    tool::<read::Free>(),
    tool::<read::Leave>(),
    tool::<read::Loops>(),
    tool::<read::Reminders>(),
    tool::<read::Routines>(),
    tool::<read::Unread>(),
    tool::<crate::papers::Trips>(),
    tool::<crate::papers::Receipts>(),
    tool::<catchup::Catchup>(),
    tool::<read::Why>(),
    tool::<read::Manual>(),
    tool::<skills::LoadSkill>(),
    tool::<skills::ReadSkillFile>(),
    action::<skills::Skills>(),
    action::<skills::OpenSkill>(),
    tool::<report::Escalate>(),
    tool::<report::Promise>(),
    tool::<report::Notify>(),
    tool::<report::Tell>(),
    tool::<change::Remember>(),
    tool::<change::Rewrite>(),
    tool::<change::Forget>(),
    tool::<notes::NoteCreate>(),
    tool::<notes::NoteDaily>(),
    tool::<notes::NotionQuery>(),
    tool::<notes::NotionCreate>(),
    tool::<notes::NotionUpdate>(),
    tool::<notes::NotionArchive>(),
    tool::<crate::wiki::WikiIngest>(),
    action::<crate::wiki::WikiIngestFile>(),
    action::<crate::wiki::WikiNew>(),
    action::<crate::wiki::Wikis>(),
    action::<crate::wiki::WikiPages>(),
    action::<crate::wiki::WikiPage>(),
    action::<crate::wiki::WikiLint>(),
    action::<crate::wiki::WikiPreview>(),
    action::<crate::wiki::WikiRebuild>(),
    action::<crate::wiki::WikiBeginRebuild>(),
    tool::<one_to_ones::Prep>(),
    tool::<one_to_ones::LookUpPerson>(),
    action::<one_to_ones::People>(),
    tool::<one_to_ones::Points>(),
    tool::<one_to_ones::Raise>(),
    tool::<one_to_ones::Noted>(),
    tool::<change::Remind>(),
    tool::<change::Done>(),
    tool::<change::Snooze>(),
    tool::<change::CloseStale>(),
    action::<change::Stale>(),
    tool::<change::Configure>(),
    tool::<change::Sender>(),
    tool::<change::TidyMail>(),
    tool::<change::SendFile>(),
    tool::<change::SetRoutine>(),
    tool::<change::RemoveRoutine>(),
    tool::<routing::Route>(),
    tool::<change::FollowUp>(),
    tool::<change::Skip>(),
    tool::<change::Pause>(),
    tool::<change::Resume>(),
    tool::<change::Travel>(),
    tool::<change::Off>(),
    tool::<change::Back>(),
    tool::<change::Undo>(),
    tool::<mail_rules::Rules>(),
    tool::<mail_rules::PreviewRule>(),
    tool::<mail_rules::AddRule>(),
    tool::<mail_rules::ApplyRule>(),
    tool::<mail_rules::RemoveRule>(),
    tool::<outward::MailSend>(),
    tool::<outward::MailDraft>(),
    tool::<outward::EventCreate>(),
    tool::<outward::EventMove>(),
    tool::<outward::EventCancel>(),
    tool::<outward::InviteAnswer>(),
    tool::<outward::WebFetch>(),
    tool::<outward::WebSearch>(),
    tool::<outward::SlackReply>(),
    tool::<crate::foreign::McpTools>(),
    tool::<crate::foreign::McpCall>(),
    action::<crate::foreign::ToolServers>(),
    action::<crate::foreign::RefreshTools>(),
    action::<crate::foreign::MarkTools>(),
    tool::<code::Issues>(),
    tool::<code::BuildLog>(),
    tool::<code::GitLog>(),
    tool::<code::GitDiff>(),
    tool::<code::GitShow>(),
    tool::<code::IssueOpen>(),
    tool::<code::IssueComment>(),
    tool::<code::IssueClose>(),
    tool::<tasks::StartTask>(),
    tool::<tasks::Tasks>(),
    action::<tasks::ShowTask>(),
    action::<tasks::TaskDiff>(),
    action::<tasks::Recipes>(),
    action::<tasks::SteerTask>(),
    action::<tasks::CancelTask>(),
    action::<tasks::RewindTask>(),
    tool::<tasks::ReadFile>(),
    tool::<tasks::ListFiles>(),
    tool::<tasks::SearchFiles>(),
    tool::<tasks::EditFile>(),
    tool::<tasks::WriteFile>(),
    tool::<tasks::RunCommand>(),
    tool::<tasks::AskHelper>(),
    action::<sides::BeginConversation>(),
    action::<sides::Conversations>(),
    action::<sides::ExportConversation>(),
    action::<read::Brief>(),
    action::<read::Conversation>(),
    action::<read::Cost>(),
    action::<read::Connections>(),
    action::<read::KeptSources>(),
    action::<read::Suggestions>(),
    action::<read::Folders>(),
    action::<read::SetupProgress>(),
    action::<read::Basics>(),
    action::<read::Problems>(),
    action::<read::PreviewReminder>(),
    action::<read::Approvals>(),
    action::<read::Grants>(),
    action::<read::Senders>(),
    action::<routing::Routes>(),
    action::<read::Audit>(),
    action::<read::Sessions>(),
    action::<read::Transcript>(),
    action::<read::Messages>(),
    action::<read::DailyCost>(),
    action::<read::Timetable>(),
    action::<read::RoutineHistory>(),
    action::<read::Zone>(),
    action::<crate::alarms::Alarms>(),
    action::<read::Settings>(),
    action::<read::Models>(),
    action::<read::ModelLists>(),
    action::<read::Permissions>(),
    action::<change::PauseRoutine>(),
    action::<change::ResumeRoutine>(),
    action::<read::History>(),
    action::<read::Diff>(),
    action::<read::LookUp>(),
    action::<read::Inbox>(),
    action::<read::Thread>(),
    action::<read::Open>(),
    action::<catchup::PrepareReply>(),
    action::<catchup::SendReply>(),
    action::<catchup::CaughtUp>(),
    action::<change::Forward>(),
    action::<read::EventOptions>(),
    action::<read::Pages>(),
    action::<read::OpenPage>(),
    action::<read::Clashes>(),
    action::<read::PageChanges>(),
    action::<notes::NotionPage>(),
    action::<notes::PlacesToWrite>(),
    action::<change::Approve>(),
    action::<change::Deny>(),
    action::<change::Rate>(),
    action::<change::Grant>(),
    action::<change::Revoke>(),
    action::<change::Restore>(),
    action::<change::SavePage>(),
    action::<change::Erase>(),
    action::<crate::imports::ImportKindle>(),
    action::<crate::imports::ImportAitne>(),
    action::<crate::imports::Unadopted>(),
    action::<crate::imports::Adopt>(),
    action::<change::PassStep>(),
    action::<change::Introduce>(),
    action::<change::CheckConnection>(),
    action::<change::CheckSecret>(),
    action::<change::Connect>(),
    action::<change::Disconnect>(),
    action::<change::SetHook>(),
    action::<change::SetMode>(),
    action::<change::SetSphere>(),
];

const fn action<A: Action>() -> Registered {
    Registered {
        name: A::NAME,
        effect: A::EFFECT,
        tool: None,
        shapes: Shapes::of::<A, A::Output>,
        pass: pass::<A>,
    }
}

const fn tool<A: Action>() -> Registered {
    assert!(!matches!(A::EFFECT, Effect::OwnerOnly), "no model gets such a tool");
    Registered { tool: Some(describe::<A>), ..action::<A>() }
}

/// The outer error means that the action never reached the gate.
fn pass<A: Action>(context: Context, arguments: &Value) -> Result<Passed> {
    context.permit(A::NAME, A::EFFECT)?;
    let action = A::deserialize(arguments)
        .map_err(|error| Failure::rephrase(format_args!("wrong arguments: {error}")))?;
    let as_json = |(output, trace)| Ok((serde_json::to_value(output).or_fix(A::NAME)?, trace));
    Ok(context.screen(action).and_then(|ran| ran.map(as_json).transpose()))
}

/// A type's doc comments are its description for the model.
fn describe<A: Action>() -> ToolSpec {
    spec(A::NAME, SchemaSettings::openapi3().into_generator().into_root_schema_for::<A>().to_value())
}

/// Only what a model needs, since it is sent with every request.
fn spec(name: &str, mut schema: Value) -> ToolSpec {
    let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
    properties.retain(|_, property| property["x-api-only"].is_null());
    for property in properties.values_mut().filter_map(Value::as_object_mut) {
        property.retain(|key, _| ["type", "description", "items"].contains(&key.as_str()));
    }
    let mut parameters = json!({ "type": "object", "properties": properties });
    if schema["required"].is_array() {
        parameters["required"] = schema["required"].take();
    }
    let description = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
    ToolSpec { name: name.to_owned(), description, parameters }
}

impl Context<'_> {
    pub fn perform_named(self, name: &str, arguments: &Value) -> Result<Value> {
        Ok(self.pass_named(name, arguments)?.map(|(output, _)| output).unwrap_or_default())
    }

    /// Gives the confirmation in place of the output.
    pub fn confirm_named(self, name: &str, arguments: &Value) -> Result<Option<Change>> {
        Ok(self.pass_named(name, arguments)?.and_then(|(_, trace)| trace.change))
    }

    pub(crate) fn pass_named(self, name: &str, arguments: &Value) -> Passed {
        let registered = ACTIONS.iter().find(|action| action.name == name).ok_or_else(|| gate::unknown(name));
        registered.and_then(|action| (action.pass)(self, arguments)).unwrap_or_else(|refusal| {
            // Without the arguments: nobody has checked them for secrets.
            Cleared::new(self, &self.narrowed(Effect::Note)).finish(
                name,
                Some(Value::Null),
                Err(&refusal),
            )?;
            Err(match self.caller {
                Caller::Session(mandate) => {
                    mandate.tally().garbled += 1;
                    refusal.with_fix(mandate.terms.usage(name))
                }
                _ => refusal,
            })
        })
    }
}
