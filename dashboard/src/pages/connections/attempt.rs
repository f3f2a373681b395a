//! An attempt to connect, between the pages that it takes.
//!
//! A page cannot answer a question while `connect` waits. So a question ends the run, and the next
//! run is given the answer. What was typed stays here meanwhile, and no secret travels back.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use matins_actions::change::Connect;
use matins_actions::{App, block_on};
use matins_domain::{
    Choice, Description, Dialog, Explain, Failure, Field, Integration, Pairing, Place, Registration, Remedy,
    Result, Secret, Setup, SignInPage,
};
use tokio::sync::watch;

const LIFETIME: Duration = Duration::from_mins(15);
/// Registering an app takes its time, and so may a download.
const LIFETIME_WITH_VENDOR: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub struct Attempt {
    pub integration: &'static dyn Integration,
    pub typed: Setup,
    pub name: Option<String>,
    pub local_only: bool,
    /// A source's sphere, or what a channel carries, if that is not left as it is.
    pub sphere: Option<String>,
    /// Typed before anything asked for it.
    pub offered: Option<Secret>,
    pub secret: Option<Secret>,
    pub chosen: Option<String>,
    /// The integration wanted a password for the target, so the target is not itself the secret.
    pub is_target_plain: bool,
    /// The steps that the owner has come by, and goes back to from the vendor's page.
    pub registration: Option<&'static Registration>,
    pub stage: Stage,
    /// Why it is at this stage again.
    pub failure: Option<Failure>,
}

#[derive(Clone)]
pub enum Stage {
    Editing,
    Checking,
    Secret { told: Vec<String>, what: String },
    Choosing(Choice),
    Pairing(Pairing),
    Registering(&'static Registration),
    SigningIn(SignInPage),
    Downloading { done: u64, total: u64 },
    Connected { told: Vec<String>, was_paired: bool },
}

impl Attempt {
    pub fn new(integration: &'static dyn Integration, typed: Setup) -> Self {
        Self {
            integration,
            typed,
            name: None,
            local_only: false,
            sphere: None,
            offered: None,
            secret: None,
            chosen: None,
            is_target_plain: false,
            registration: None,
            stage: Stage::Editing,
            failure: None,
        }
    }

    pub fn description(&self) -> &'static Description {
        self.integration.describe()
    }

    /// The same fields, without any secret or answer.
    pub fn at(self, stage: Stage) -> Self {
        Self { offered: None, secret: None, chosen: None, failure: None, stage, ..self }
    }

    /// Back at the form that has the field at fault.
    fn refused(self, failure: Failure, asked: Option<Stage>) -> Self {
        if let Some(registration) = failure.registration {
            // That there is no client id yet is what this stage is for, and no fault.
            let is_unfilled = |field: &Field| {
                failure.field.as_deref() == Some(field.name) && self.typed.option(field.name).is_none()
            };
            let failure = (!registration.fields.first().is_some_and(is_unfilled)).then_some(failure);
            return Self { failure, stage: Stage::Registering(registration), ..self };
        }
        let description = self.description();
        let has_secret_field = description.secret.is_some_and(|secret| secret.place != Place::WhenAsked);
        let is_secret = failure.remedy == Remedy::SignIn && (has_secret_field || asked.is_some());
        let is_anyones = failure.field.is_none();
        let failure = match () {
            () if is_anyones && is_secret => failure.in_field(Field::SECRET),
            () if is_anyones && description.needs_target() => failure.in_field(Field::TARGET),
            () => failure,
        };
        let stage = asked.filter(|_| is_anyones && is_secret && !has_secret_field).unwrap_or(Stage::Editing);
        let chosen = self.chosen.clone().filter(|_| matches!(stage, Stage::Secret { .. }));
        Self { failure: Some(failure), chosen, ..self.at(stage) }
    }
}

/// The latest of each kind, by number. Dropping one stops whatever it is waiting for.
#[derive(Clone, Default)]
pub struct Attempts(Arc<Mutex<Vec<Numbered>>>);

type Numbered = (i64, watch::Receiver<Attempt>);

impl Attempts {
    pub fn get(&self, number: Option<i64>) -> Option<Attempt> {
        self.lock().iter().find(|(known, _)| Some(*known) == number).map(|(_, kept)| kept.borrow().clone())
    }

    /// Gives its number. One that is to be checked returns when there is something to show.
    pub async fn begin(&self, app: &Arc<App>, attempt: Attempt) -> Result<i64> {
        let (number, kind) = (app.clock.now().as_microsecond(), attempt.description().kind);
        let is_checking = |attempt: &Attempt| matches!(attempt.stage, Stage::Checking);
        let (shown, mut seen) = watch::channel(attempt);
        self.lock().retain(|(_, kept)| kept.borrow().description().kind != kind);
        self.lock().push((number, seen.clone()));
        let all = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            if all.get(Some(number)).is_some_and(|it| {
                matches!(it.stage, Stage::Registering(_) | Stage::SigningIn(_) | Stage::Downloading { .. })
            }) {
                tokio::time::sleep(LIFETIME_WITH_VENDOR.saturating_sub(LIFETIME)).await;
            }
            all.lock().retain(|(known, _)| *known != number);
        });
        if is_checking(&seen.borrow()) {
            let app = app.clone();
            // Not the runtime's pool, which would make a stopping daemon wait for a pairing.
            let thread = std::thread::Builder::new().name("connect".into());
            thread.spawn(move || run(&app, &shown)).or_wait("cannot start a thread")?;
            seen.wait_for(|attempt| !is_checking(attempt)).await.or_wait("the check was cut short")?;
        }
        Ok(number)
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Numbered>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn run(app: &App, shown: &watch::Sender<Attempt>) {
    let mut attempt = shown.borrow().clone();
    let mut form =
        Form { app, attempt: &attempt, shown, told: Vec::new(), asked: None, open: None, was_paired: false };
    let checked = block_on(async {
        tokio::select! {
            connection = attempt.integration.connect(&attempt.typed, &mut form) => connection,
            () = shown.closed() => Err(Failure::wait("it was cancelled")),
        }
    });
    let Form { told, asked, open, was_paired, .. } = form;
    let saved = checked.flatten().and_then(|connection| {
        app.as_owner().perform(Connect {
            connection,
            name: attempt.name.clone(),
            local_only: attempt.local_only,
            sphere: attempt.sphere.clone(),
            secret_from: None,
        })
    });
    attempt.is_target_plain |= asked.is_some();
    shown.send_replace(match (saved, open) {
        (Ok(_), _) => attempt.at(Stage::Connected { told, was_paired }),
        (Err(failure), Some(stage)) if failure.registration.is_none() => Attempt { stage, ..attempt },
        (Err(failure), _) => attempt.refused(failure, asked),
    });
    app.pulse.beat();
}

struct Form<'a> {
    app: &'a App,
    attempt: &'a Attempt,
    shown: &'a watch::Sender<Attempt>,
    /// Since the last question.
    told: Vec<String>,
    /// The question for the secret, if there was one.
    asked: Option<Stage>,
    /// The question that has no answer yet.
    open: Option<Stage>,
    was_paired: bool,
}

impl Form<'_> {
    fn answer<T>(&mut self, question: Stage, answer: Option<T>) -> Result<T> {
        answer.ok_or_else(|| {
            self.open = Some(question);
            Failure::rephrase("this is needed")
        })
    }
}

impl Dialog for Form<'_> {
    fn offered_secret(&mut self) -> Option<Secret> {
        self.attempt.offered.clone()
    }

    fn secret(&mut self, what: &str) -> Result<Secret> {
        let question = Stage::Secret { told: std::mem::take(&mut self.told), what: what.to_owned() };
        // A second question is for a second secret, so it does not get the first one's answer.
        let earlier = usize::from(self.asked.replace(question.clone()).is_some());
        let answer = self.attempt.secret.iter().chain(&self.attempt.offered).nth(earlier).cloned();
        self.answer(question, answer)
    }

    fn choose(&mut self, choice: Choice) -> Result<Option<String>> {
        self.answer(Stage::Choosing(choice), self.attempt.chosen.clone()).map(Some)
    }

    fn pair(&mut self, pairing: Pairing) {
        self.was_paired = true;
        self.shown.send_modify(|attempt| attempt.stage = Stage::Pairing(pairing));
        self.app.pulse.beat();
    }

    fn sign_in(&mut self, page: SignInPage) {
        self.shown.send_modify(|attempt| attempt.stage = Stage::SigningIn(page));
    }

    fn downloaded(&mut self, done: u64, total: u64) {
        self.shown.send_modify(|attempt| attempt.stage = Stage::Downloading { done, total });
    }

    fn connected(&mut self, kind: &str) -> Result<Vec<matins_domain::Connection>> {
        Ok(self.app.wiring.connected(&self.app.config.current(), kind))
    }

    fn own_addresses(&mut self) -> Vec<String> {
        self.app.config.current().own_addresses()
    }

    fn earlier_sign_ins(&mut self, client_id: &str) -> Vec<Secret> {
        self.app.wiring.sign_ins(&self.app.config.current(), client_id)
    }

    fn tell(&mut self, sentence: &str) {
        self.told.push(sentence.to_owned());
    }

    fn is_attended(&self) -> bool {
        true
    }
}
