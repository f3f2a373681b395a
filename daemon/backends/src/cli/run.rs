//! One run of a CLI, taken a step at a time. A step ends with tool calls, or with the run.

use std::time::Duration;

use matins_domain::{Completion, Failure, OnText, Result, ToolCall, ToolResult, Turn, Usage};
use tokio::time::{Instant, sleep_until};

use super::bridge::{Bridge, Waiting};
use super::program::Cli;
use super::prompt;
use super::refusal::Refusal;
use super::room::Room;
use super::talk::{LEAVING, Line, Talk};
use super::vendor::{Event, Job};

/// For further calls of the same reply, and for the words that came before them.
const GATHERING: Duration = Duration::from_millis(150);
/// For a retry inside the CLI. Any longer wait is better spent on a fallback.
const RETRYING: Duration = Duration::from_secs(3);
/// Callers have shorter deadlines of their own.
const LONGEST_STEP: Duration = Duration::from_mins(10);

/// The fields end in this order: the processes, their token, their files.
pub struct Run {
    talk: Talk,
    bridge: Bridge,
    room: Room,
    /// The CLI's own id for it.
    pub session: Option<String>,
    /// As the CLI has reported it.
    pub usage: Option<Usage>,
    /// Whether it has got as far as asking a model.
    pub has_begun: bool,
    waiting: Vec<(String, Waiting)>,
    calls_so_far: usize,
}

/// With no calls, it is the last.
pub struct Step {
    pub text: String,
    pub calls: Vec<ToolCall>,
}

#[derive(Default)]
struct Progress {
    text: String,
    is_between_messages: bool,
    is_writing: bool,
    /// Of the latest call.
    call_at: Option<Instant>,
    refusal: Option<Refusal>,
    give_up_at: Option<Instant>,
    has_finished: bool,
    was_answered: bool,
}

impl Run {
    /// `turns` are those of the request that the CLI's `session` does not have yet.
    pub async fn start(
        cli: &Cli,
        mut room: Room,
        request: &Completion,
        (session, turns): (Option<&str>, &[Turn]),
    ) -> Result<Self> {
        let bridge = Bridge::open(&request.tools).await?;
        let job = Job {
            model: &request.model,
            system: room.write("system.md", &request.system)?,
            prompt: prompt::of(turns),
            images: prompt::images(turns),
            tools: &bridge.names,
            tools_url: &bridge.server.url,
            session,
        };
        let (mut command, input) = cli.vendor.prepare(cli, &mut room, &job).await?;
        let mut talk = Talk::start(cli, command.env(Job::TOKEN, bridge.server.token.expose()))?;
        talk.feed(input);
        let waiting = Vec::new();
        Ok(Self {
            talk,
            bridge,
            room,
            session: None,
            usage: None,
            has_begun: false,
            waiting,
            calls_so_far: 0,
        })
    }

    pub fn into_room(self) -> Room {
        self.room
    }

    /// A call without a result is told that it has not run.
    pub fn answer(&mut self, results: &[ToolResult]) {
        for (id, call) in self.waiting.drain(..) {
            if let Some(result) = results.iter().find(|result| result.call_id == id) {
                let _ = call.result.send(result.text.clone());
            }
        }
    }

    pub async fn step(&mut self, cli: &Cli, on_text: &OnText<'_>) -> Result<Step> {
        let mut progress = Progress::default();
        let outcome = self.follow(cli, &mut progress, on_text).await;
        outcome.map_err(|failure| Failure { has_spent_tokens: progress.was_answered, ..failure })
    }

    async fn follow(&mut self, cli: &Cli, progress: &mut Progress, on_text: &OnText<'_>) -> Result<Step> {
        let watchdog = Instant::now() + LONGEST_STEP;
        loop {
            let gathered = progress.call_at.filter(|_| !progress.is_writing).map(|at| at + GATHERING);
            let deadline = progress.give_up_at.or(gathered).unwrap_or(watchdog);
            tokio::select! {
                biased;
                line = self.talk.next() => {
                    let events = match line {
                        Some(Line::Event(event)) => cli.vendor.read(&event),
                        Some(Line::Complaint(line)) => cli.vendor.read_complaint(&line).into_iter().collect(),
                        None => return self.outcome(cli, progress),
                    };
                    events.into_iter().try_for_each(|event| self.absorb(cli, event, progress, on_text))?;
                }
                Some(call) = self.bridge.calls.recv() => {
                    self.calls_so_far += 1;
                    self.waiting.push((format!("cli{:06}", self.calls_so_far), call));
                    (self.has_begun, progress.call_at) = (true, Some(Instant::now()));
                }
                () = sleep_until(deadline) => return match (progress.give_up_at, gathered) {
                    (Some(_), _) => self.outcome(cli, progress),
                    (None, Some(_)) => Ok(Step { text: progress.text.clone(), calls: self.calls(cli) }),
                    (None, None) => Err(cli.cannot_run(&std::io::ErrorKind::TimedOut.into())),
                },
            }
        }
    }

    fn absorb(
        &mut self,
        cli: &Cli,
        event: Event,
        progress: &mut Progress,
        on_text: &OnText<'_>,
    ) -> Result<()> {
        progress.was_answered |=
            matches!(&event, Event::Answered) || matches!(&event, Event::Text(it) if !it.is_empty());
        match event {
            Event::Session(id) => (self.session, self.has_begun) = (Some(id), true),
            Event::Answering { tells_the_end } => {
                (progress.refusal, progress.give_up_at, progress.has_finished) = (None, None, false);
                progress.is_writing = tells_the_end;
            }
            Event::Text(piece) if piece.is_empty() => {}
            Event::Text(piece) => {
                self.require_tools(cli)?;
                let is_apart = std::mem::take(&mut progress.is_between_messages) && !progress.text.is_empty();
                let piece = if is_apart { format!("\n\n{piece}") } else { piece };
                on_text(&cli.vendor.unescape(&piece));
                progress.text = cli.vendor.unescape(&(std::mem::take(&mut progress.text) + &piece));
            }
            Event::Answered => (progress.is_writing, progress.is_between_messages) = (false, true),
            Event::Used(more) => {
                self.usage = Some(sum(self.usage.unwrap_or_default(), more, u64::saturating_add))
            }
            Event::Foreign(tool) => {
                return Err(cli.not_locked_down(format!("it has a tool of its own, {tool}")));
            }
            Event::Retrying(refusal) => {
                self.has_begun = true;
                progress.refuse(refusal, RETRYING);
            }
            Event::Failed(refusal) => progress.refuse(refusal, LEAVING),
            Event::MayHaveFinished => progress.has_finished = true,
            Event::Finished => {
                (progress.refusal, progress.has_finished) = (None, true);
                progress.give_up_at = Some(Instant::now() + LEAVING);
            }
        }
        Ok(())
    }

    fn calls(&self, cli: &Cli) -> Vec<ToolCall> {
        let call = |(id, waiting): &(String, Waiting)| {
            let mut arguments = waiting.arguments.clone();
            cli.vendor.unescape_all(&mut arguments);
            ToolCall { id: id.clone(), name: waiting.name.clone(), arguments }
        };
        self.waiting.iter().map(call).collect()
    }

    fn outcome(&self, cli: &Cli, progress: &Progress) -> Result<Step> {
        match &progress.refusal {
            Some(refusal) => Err(cli.refused(refusal, &self.talk.complaints())),
            None if !progress.has_finished => Err(cli.ended_early(&self.talk.complaints())),
            None => self.require_tools(cli).map(|()| Step { text: progress.text.clone(), calls: Vec::new() }),
        }
    }

    /// All but Codex go on without a server that they cannot reach, and their model then makes things up.
    fn require_tools(&self, cli: &Cli) -> Result<()> {
        if self.bridge.names.is_empty() || self.bridge.server.was_listed() {
            return Ok(());
        }
        Err(Failure::fix(format_args!("{} did not load Matins's tools", cli.facts().title))
            .with_fix("Check that no policy on this machine keeps it from MCP servers on 127.0.0.1."))
    }
}

impl Progress {
    fn refuse(&mut self, refusal: Refusal, patience: Duration) {
        let retry_after = refusal.retry_after.or(self.refusal.take().and_then(|earlier| earlier.retry_after));
        self.refusal = Some(Refusal { retry_after, ..refusal });
        self.give_up_at.get_or_insert(Instant::now() + patience);
    }
}

pub fn sum(first: Usage, second: Usage, of: fn(u64, u64) -> u64) -> Usage {
    Usage {
        input: of(first.input, second.input),
        cache_read: of(first.cache_read, second.cache_read),
        cache_write: of(first.cache_write, second.cache_write),
        output: of(first.output, second.output),
    }
}
