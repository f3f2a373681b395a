//! The model that serves a process, and those that can stand in for it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use matins_actions::{Candidate, Served, Terms};
use matins_attention::Scene;
use matins_config::Work;
use matins_domain::{Failure, Label, Result};

use crate::budget::Allowance;
use crate::process::Process;
use crate::session::MOST_TOOLS_PER_TURN;
use crate::{Agent, RULES};

pub(crate) const NONE_LEFT: &str = "no other model can stand in";
/// For a backend whose tool calls come piecemeal.
const REPLIES_PER_CALL: usize = 3;

pub(crate) struct Model<'a> {
    pub agent: &'a Agent,
    pub scene: &'a Scene<'a>,
    pub process: &'static Process,
    /// What its sessions may do and see. A process adds to them before it begins one. They are those
    /// of the model that served first; `may_see` and `terms_in_force` go by the one that serves.
    pub terms: Terms,
    /// For all that its occasion takes, beside the caps.
    pub allowance: Option<Allowance>,
    /// Ends its prompt.
    pub postscript: String,
    /// Why nothing may leave the machine: it is not known what the owner wants masked.
    unmasked: Option<Failure>,
    lineup: Mutex<Lineup>,
}

pub(crate) struct Lineup {
    pub candidates: Vec<Candidate>,
    pub serving: Arc<Served>,
    /// The model that was meant and why it does not serve, in words that quote no server.
    pub stands_in_for: Option<String>,
    /// The names of those that have had their chance.
    pub failed: Vec<String>,
}

impl Agent {
    /// A fault is also recorded as a problem.
    pub(crate) fn model<'a>(&'a self, scene: &'a Scene, process: &'static Process) -> Result<Model<'a>> {
        self.model_for(scene, process, Work::Process(process.name))
    }

    /// For work that may have a route of its own.
    pub(crate) fn model_for<'a>(
        &'a self,
        scene: &'a Scene,
        process: &'static Process,
        work: Work,
    ) -> Result<Model<'a>> {
        self.open_model(scene, process, work).inspect_err(|failure| self.note_outage(failure))
    }

    fn open_model<'a>(
        &'a self,
        scene: &'a Scene,
        process: &'static Process,
        work: Work,
    ) -> Result<Model<'a>> {
        let candidates = self.candidates(scene, work);
        if candidates.is_empty() {
            return Err(Failure::fix("no model is connected").with_fix("Run `matins connect model`."));
        }
        crate::budget::require_switched_on(&scene.config.settings, process)?;
        let masks = self.app.memory().masks();
        self.app.note_outcome(RULES, &masks);
        let unmasked = masks.as_ref().err().cloned();
        let suits = |served: &Served| unmasked.clone().filter(|_| served.is_remote).map_or(Ok(()), Err);
        let lineup = self.line_up(scene, candidates, Vec::new(), &suits)?;
        let terms = Terms {
            tools: process.tools.to_vec(),
            is_remote: lineup.serving.is_remote,
            masks: masks.unwrap_or_default(),
            spheres: scene.spheres(),
            ..Terms::default()
        };
        Ok(Model {
            agent: self,
            scene,
            process,
            terms,
            allowance: None,
            postscript: String::new(),
            unmasked,
            lineup: Mutex::new(lineup),
        })
    }

    fn candidates(&self, scene: &Scene, work: Work) -> Vec<Candidate> {
        let mut candidates = self.app.wiring.lineup(&scene.config, scene.config.settings.models.of(work));
        // A trial scores one model, and no other may answer for it.
        candidates.truncate(if self.trial.is_some() { 1 } else { usize::MAX });
        candidates
    }

    /// The first that suits and does not rest. Failing that, the first whose rest was Matins's own idea.
    pub(crate) fn line_up(
        &self,
        scene: &Scene,
        candidates: Vec<Candidate>,
        failed: Vec<String>,
        suits: &dyn Fn(&Served) -> Result<()>,
    ) -> Result<Lineup> {
        let (mut obstacle, mut stands_in_for, mut chosen) = (None, None, None);
        for candidate in &candidates {
            let opened = self.app.wiring.serve(&scene.config, candidate);
            let opened = opened.inspect_err(|failure| {
                self.app.note_outcome::<()>(&candidate.connection, &Err(failure.clone()))
            });
            let Some(opened) = opened.transpose() else { continue };
            if opened.as_ref().is_ok_and(|served| failed.contains(&served.name())) {
                continue;
            }
            let served = match opened.and_then(|served| suits(&served).map(|()| served)) {
                Ok(served) => served,
                Err(failure) => {
                    stands_in_for.get_or_insert(format!("{}, which could not be used", candidate.connection));
                    obstacle.get_or_insert(failure);
                    continue;
                }
            };
            let Some(rest) = self.rest_of(&served)? else {
                chosen = Some((served, stands_in_for));
                break;
            };
            let resting = format!("{}, which was resting after a failure", served.name());
            if rest.is_demanded {
                obstacle.get_or_insert(self.still_resting(&served, rest)?);
            } else {
                chosen.get_or_insert((served, stands_in_for.clone()));
            }
            stands_in_for.get_or_insert(resting);
        }
        let (served, stands_in_for) =
            chosen.ok_or_else(|| obstacle.unwrap_or_else(|| Failure::wait(NONE_LEFT)))?;
        Ok(Lineup { candidates, serving: Arc::new(served), stands_in_for, failed })
    }
}

impl Model<'_> {
    pub fn lineup(&self) -> MutexGuard<'_, Lineup> {
        self.lineup.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn serving(&self) -> Arc<Served> {
        self.lineup().serving.clone()
    }

    pub fn terms_in_force(&self) -> Terms {
        Terms { is_remote: self.serving().is_remote, ..self.terms.clone() }
    }

    /// How many replies a session may take, as things stand: a fallback may change it.
    pub fn most_steps(&self) -> usize {
        let is_piecemeal = !self.terms.tools.is_empty() && self.serving().backend.calls_piecemeal();
        let most = self.process.most_calls;
        // An API may make that many tool calls in one reply, and mail that triage leaves out can wait.
        if is_piecemeal { (most * REPLIES_PER_CALL).max(MOST_TOOLS_PER_TURN) } else { most }
    }

    /// How many models may be asked in turn.
    pub fn chances(&self) -> u32 {
        let candidates = self.lineup().candidates.clone();
        let serves =
            |candidate| matches!(self.agent.app.wiring.serve(&self.scene.config, candidate), Ok(Some(_)));
        candidates.iter().skip(1).map(serves).map(u32::from).sum::<u32>() + 1
    }

    /// Whether a session that has seen this may go on with that model.
    pub fn may_move(&self, seen: &Label, to: &Served) -> Result<()> {
        match &self.unmasked {
            _ if !to.is_remote => Ok(()),
            Some(failure) => Err(failure.clone()),
            None if self.scene.may_leave(seen) => Ok(()),
            None => Err(Failure::fix(format_args!("local-only text cannot go to {}", to.connection))),
        }
    }

    /// Hands the rest of its work to the route of `work`, for a session that is yet to begin. If that
    /// cannot serve, only a local model goes on: the route may have been chosen to keep the text here.
    pub fn turn_to(&self, work: Work, seen: &Label) -> Result<()> {
        let (candidates, failed) = (self.agent.candidates(self.scene, work), self.lineup().failed.clone());
        match self.agent.line_up(self.scene, candidates, failed, &|served| self.may_move(seen, served)) {
            Ok(lineup) => *self.lineup() = lineup,
            Err(failure) if self.serving().is_remote => return Err(failure),
            Err(_) => {
                let mut lineup = self.lineup();
                lineup.candidates.clear();
                lineup.stands_in_for = Some(format!("{}, which could not be used", work.key()));
            }
        }
        Ok(())
    }

    /// One of which nothing is known is tried.
    pub async fn may_take_images(&self) -> bool {
        may_take_images(&self.serving()).await
    }
}

pub(crate) async fn may_take_images(served: &Served) -> bool {
    served.backend.sees(&served.id).await != Some(false)
}
