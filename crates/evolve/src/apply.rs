//! Making a move. Each commits whole, so a crash leaves a proposal at one stage or the next.

use ingrain_rules::Status;
use ingrain_store::{Change, Decision, Edit, Entry, NewApproval, StoreError};
use ingrain_text::{Origin, say};

use crate::evolution::Result;
use crate::{Evolution, INBOX_KIND, Level, Proposal, Stage, Step, Tally};

pub(crate) enum Move {
    Take(Step),
    Ask,
    Apply,
    End(Stage, String),
    Keep { is_better: bool, tally: Tally, effect: String },
    Revert(Tally, String),
}

impl Evolution {
    /// Choosing a move can take minutes. If the owner has acted meanwhile, their word stands instead.
    pub(crate) async fn make(&self, proposal: &mut Proposal, next: Move) -> Result<()> {
        self.deciding(async {
            let known_steps = proposal.steps.len();
            *proposal = self.proposal(&proposal.id).await?;
            match next {
                _ if proposal.steps.len() != known_steps => Ok(()),
                Move::Take(step) => self.step(proposal, step, Vec::new()).await,
                Move::Ask => self.ask_owner(proposal).await,
                Move::Apply => self.apply(proposal).await,
                Move::End(stage, reason) => self.end(proposal, stage, &reason, Vec::new()).await,
                Move::Keep { is_better, tally, effect } => {
                    self.keep(proposal, is_better, tally, &effect).await
                }
                Move::Revert(tally, reason) => self.revert(proposal, tally, &reason).await,
            }
        })
        .await
    }

    async fn ask_owner(&self, proposal: &mut Proposal) -> Result<()> {
        let (id, summary) = (&proposal.id, &proposal.idea.summary);
        let tally = proposal.tally();
        let (wins, losses) = (tally.wins, tally.losses);
        let agent = self.agent.name.to_string();
        let question = say!(
            self.language(),
            "I propose a change. {summary}\nIn its trial {wins} turns went better and {losses} worse. See the diff with `ingrain proposals show {id} --agent '{agent}'`, then approve, reject or discuss it.",
            "我有一项改动提议。{summary}\n试验中 {wins} 轮变好，{losses} 轮变差。用 `ingrain proposals show {id} --agent '{agent}'` 查看差异，然后批准、拒绝或讨论。"
        );
        let announcement = self.announce(question.clone());
        let approval = NewApproval {
            agent: agent.clone(),
            kind: INBOX_KIND.to_owned(),
            question,
            detail: serde_json::json!({"proposal": id}),
            ..NewApproval::default()
        };
        let subject = id.clone();
        let asked = self.store().write(move |tx| {
            Box::pin(async move {
                let step = Step::Asked { approval: tx.ask(approval).await?.id };
                tx.append(vec![Entry::new(&agent, Origin::Agent, &step).subject(&subject), announcement])
                    .await?;
                Ok(step)
            })
        });
        proposal.take(self.store().now(), asked.await?);
        Ok(())
    }

    /// One operation writes the files and journals the step.
    pub(crate) async fn apply(&self, proposal: &mut Proposal) -> Result<()> {
        let snapshot = self.agent.files.snapshot().await?;
        if self.end_if_barred(proposal).await? {
            return Ok(());
        }
        let (id, summary, days) =
            (&proposal.id, &proposal.idea.summary, proposal.level.probation().as_hours() / 24);
        let mut change = Change { turn: Some(id.clone()), ..Change::new(Origin::Agent, summary, Vec::new()) };
        for edit in &proposal.idea.edits {
            change.edits.push(Edit::expect(
                &edit.path,
                snapshot.files.get(&edit.path).map(|file| file.hash.as_str()),
            ));
            change.edits.push(
                edit.after
                    .as_ref()
                    .map_or_else(|| Edit::remove(&edit.path), |text| Edit::write(&edit.path, text)),
            );
            change.events.extend(match edit.rules() {
                [None, Some(new)] => {
                    Some(self.agent.rules.birth_entry(&new.id, Status::PendingVerification, Origin::Agent))
                }
                [_, Some(new)] if new.managed => Some(self.agent.rules.status_entry(
                    &new.id,
                    Status::PendingVerification,
                    Origin::Agent,
                    id,
                )),
                _ => None,
            });
        }
        change.events.push(self.step_entry(proposal, &Step::Applied));
        if proposal.level == Level::NARROW {
            let agent = &self.agent.name;
            change.events.push(self.announce(say!(
                self.language(),
                "I made a change, after trying it on past turns. {summary}\nI will watch it for {days} days. `ingrain proposals reject {id} --agent '{agent}'` takes it back.",
                "我在以往的对话上试验后做了一项改动。{summary}\n我会观察 {days} 天。用 `ingrain proposals reject {id} --agent '{agent}'` 可以撤回。"
            )));
        }
        match self.agent.files.apply(change).await {
            Err(StoreError::Stale { .. }) => return self.end_if_barred(proposal).await.map(drop),
            applied => applied?,
        };
        proposal.take(self.store().now(), Step::Applied);
        match self.breakage(proposal).await? {
            Some(reason) => self.revert(proposal, Tally::default(), &reason).await,
            None => Ok(()),
        }
    }

    /// The owner may have stated a rule while it waited.
    async fn end_if_barred(&self, proposal: &mut Proposal) -> Result<bool> {
        let set = self.agent.rules.current().await?;
        let inferred: Vec<_> = proposal
            .idea
            .edits
            .iter()
            .filter_map(|edit| edit.rules()[1].clone())
            .filter(|new| new.managed)
            .collect();
        let contradicted = set.iter().find(|(rule, status)| {
            !rule.managed
                && status.is_live()
                && inferred.iter().any(|new| new.id != rule.id && new.conflicts_with(rule))
        });
        let (stage, reason) = match (self.staleness(proposal).await?, contradicted) {
            (Some(reason), _) => (Stage::Stale, reason),
            (None, Some((rule, _))) => (Stage::Dropped, self.why_contradicting(&rule.id)),
            (None, None) => return Ok(false),
        };
        self.end(proposal, stage, &reason, Vec::new()).await.map(|()| true)
    }

    /// Closes a proposal that changes no file by it, and withdraws its question.
    pub(crate) async fn end(
        &self,
        proposal: &mut Proposal,
        stage: Stage,
        reason: &str,
        entries: Vec<Entry>,
    ) -> Result<()> {
        let step = self.ending(proposal, stage, proposal.tally(), reason);
        self.step(proposal, step, entries).await?;
        match proposal.asked() {
            Some((_, approval)) => match self.store().decide(approval, Decision::Deny).await {
                Ok(_) | Err(StoreError::AlreadyDecided { .. } | StoreError::UnknownApproval(_)) => Ok(()),
                Err(error) => Err(error.into()),
            },
            None => Ok(()),
        }
    }

    pub(crate) fn ending(&self, proposal: &Proposal, stage: Stage, tally: Tally, reason: &str) -> Step {
        let (summary, stage_name) = (&proposal.idea.summary, stage.name(self.language()));
        Step::Ended {
            stage,
            tally,
            report: say!(
                self.language(),
                "“{summary}” is {stage_name}: {reason}.",
                "“{summary}”{stage_name}：{reason}。"
            ),
        }
    }
}
