//! What is done at each step of the host's turn.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ingrain_service::sidecar::{Inspect, OutsideTurn, Prepare, Review, Scene, ToolUse, Verdict, Violation};
use ingrain_store::new_id;
use ingrain_text::{fill, non_blank, say};

use super::payload::{Answer, HookEvent, Payload};
use super::session::{Note, Session, kept_text, kept_value};
use super::{Hook, offline, places, queue};
use crate::error::Result;
use crate::{Host, disk};

/// Where a model may be at work, on a correction or a repair.
const WITH_A_MODEL: Duration = Duration::from_secs(12);
const WITHOUT_A_MODEL: Duration = Duration::from_secs(3);
/// Stands for the message where a call comes in no turn that we know of.
const UNKNOWN_MESSAGE: &str = "…";

impl Hook<'_> {
    pub(super) async fn handle(&mut self, payload: Payload) -> Result<Answer> {
        let (event, home) = (payload.hook_event_name, self.options.home.path());
        let folder =
            disk::resolved(&payload.cwd.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default());
        let users_home = self.options.environment.get("HOME").map(PathBuf::from);
        if event == HookEvent::PreToolUse
            && places::touches(
                home,
                &self.attachment.workspace(&self.options.home),
                &payload.tool_input,
                &folder,
                users_home.as_deref(),
            )
        {
            let reason =
                fill(include_str!("../../prompts/closed.md").trim(), &[("home", &home.to_string_lossy())]);
            return Ok(Answer::Deny(reason));
        }
        if self.attachment.excluded.iter().any(|excluded| folder.starts_with(excluded)) {
            return Ok(Answer::GoOn);
        }
        let scene = self.scene(&payload, &folder, users_home.map(|home| disk::resolved(&home)).as_deref());
        // A sub-agent's steps are no part of its parent's turn.
        let id = [scene.conversation.as_deref(), payload.agent_id.as_deref()].map(Option::unwrap_or_default);
        let session = Session::of(&self.folder, &id.join("/"));
        match event {
            HookEvent::UserPromptSubmit => self.on_prompt(payload, scene, &session).await,
            HookEvent::PreToolUse => self.before_tool(payload, scene, &session).await,
            HookEvent::PostToolUse | HookEvent::PostToolUseFailure => {
                let failed = event == HookEvent::PostToolUseFailure;
                let result = kept_value(if failed { payload.error } else { payload.tool_response });
                let (name, arguments) = (payload.tool_name, kept_value(payload.tool_input));
                session.note(&Note::Used(ToolUse { name, arguments, result, failed, refused: false }))?;
                Ok(Answer::GoOn)
            }
            HookEvent::Stop => self.on_stop(payload, &session).await,
            HookEvent::MessageSending => Ok(self.before_sending(payload, scene).await),
            HookEvent::Other => Ok(Answer::GoOn),
        }
    }

    fn scene(&self, payload: &Payload, folder: &Path, users_home: Option<&Path>) -> Scene {
        let session = payload.session_id.as_deref().unwrap_or_default();
        Scene {
            conversation: Some(format!("{}:{}", self.host.name(), ingrain_text::truncate(session, 150))),
            project: places::project_of(folder, users_home).filter(|_| self.host != Host::OpenClaw),
            sender: payload.sender().or_else(|| self.options.environment.get("INGRAIN_SENDER").cloned()),
            overheard: payload.overheard,
            host: Some(self.host.name().to_owned()),
            id: Some(new_id("hook")),
        }
    }

    /// Whether the owner alone reads what is shown here.
    fn is_owners(&self, scene: &Scene) -> bool {
        !scene.overheard && scene.sender.as_ref().is_none_or(|sender| self.attachment.owners.contains(sender))
    }

    /// Ends the turn, if there is one. Without a reply, it was interrupted.
    fn finish(&self, session: &Session, assistant: String) -> Result<()> {
        let queued = session
            .turn()?
            .map(|turn| queue::push(&self.folder, &OutsideTurn { assistant, ..turn }, self.language));
        session.close().and(queued.unwrap_or(Ok(())))
    }

    async fn on_prompt(&mut self, payload: Payload, scene: Scene, session: &Session) -> Result<Answer> {
        let Some(message) = payload.prompt.as_deref().and_then(non_blank).map(|prompt| kept_text(&prompt))
        else {
            return self.finish(session, String::new()).map(|()| Answer::GoOn);
        };
        // The rules matter more than the record: a full disk or queue must not cost them.
        if let Err(error) = self.begin(&payload, &message, &scene, session).await {
            self.tell_now_and_then(error.to_string());
        }
        let asked = Prepare { message, scene };
        let context = match self.ask(&asked, WITH_A_MODEL).await {
            Ok(prepared) => {
                if prepared.rules_version != offline::cached(&self.folder).version
                    && let Some(rules) = self.link.rule_files().await
                {
                    disk::write_json(&self.folder.cached_rules(), &rules).ok();
                }
                self.notices.extend(prepared.notices);
                prepared.context
            }
            Err(failure) => {
                if self.is_owners(&asked.scene) {
                    self.tell_of(&failure);
                }
                offline::answer(&self.folder, &asked).await?.unwrap_or_default().context
            }
        };
        Ok(non_blank(&context).map_or(Answer::GoOn, Answer::Context))
    }

    async fn begin(
        &mut self,
        payload: &Payload,
        message: &str,
        scene: &Scene,
        session: &Session,
    ) -> Result<()> {
        if payload.agent_id.is_some() {
            return Ok(());
        }
        Session::abandoned(&self.folder).try_for_each(|session| self.finish(&session, String::new()))?;
        self.finish(session, String::new())?;
        let model = payload.model.as_str().map(str::to_owned);
        let turn =
            OutsideTurn { user: message.to_owned(), model, scene: scene.clone(), ..OutsideTurn::default() };
        session.note(&Note::Began(Box::new(turn)))?;
        // Earlier turns come first: they may hold corrections, and this message may be about them.
        let receipts = self.deliver().await?;
        if self.is_owners(scene) {
            self.notices.extend(receipts);
        }
        Ok(())
    }

    async fn before_tool(&mut self, payload: Payload, scene: Scene, session: &Session) -> Result<Answer> {
        let message = session.turn()?.map_or_else(|| UNKNOWN_MESSAGE.to_owned(), |turn| turn.user);
        let asked = Inspect { message, tool: payload.tool_name, arguments: payload.tool_input, scene };
        let inspection = self.ask_or_use_cache(&asked, WITHOUT_A_MODEL).await?.unwrap_or_default();
        let Some(broken) = inspection.violation else { return Ok(Answer::GoOn) };
        let blanks = [("rule", broken.text.as_str()), ("instruction", &broken.instruction)];
        let reason = fill(include_str!("../../prompts/refusal.md").trim(), &blanks);
        let (name, arguments) = (asked.tool, kept_value(asked.arguments));
        let refused =
            ToolUse { name, arguments, result: reason.as_str().into(), failed: true, refused: true };
        session.note(&Note::Used(refused)).ok();
        Ok(Answer::Deny(reason))
    }

    async fn on_stop(&mut self, payload: Payload, session: &Session) -> Result<Answer> {
        let Some(turn) = session.turn()? else { return Ok(Answer::GoOn) };
        let reply = kept_text(payload.last_assistant_message.as_deref().unwrap_or_default());
        if !payload.stop_hook_active && turn.draft.is_none() && !reply.trim().is_empty() {
            let asked =
                Review { message: turn.user, reply: reply.clone(), checks_only: true, scene: turn.scene };
            let verdict =
                self.ask_or_use_cache(&asked, WITHOUT_A_MODEL).await.ok().flatten().unwrap_or_default();
            let faults: Vec<String> = verdict
                .violations
                .iter()
                .map(|broken| format!("- {} {}", broken.text, broken.instruction))
                .collect();
            if !faults.is_empty() {
                session.note(&Note::Drafted(reply))?;
                let blanks = [("faults", &*faults.join("\n"))];
                return Ok(Answer::Repair(fill(include_str!("../../prompts/repair.md").trim(), &blanks)));
            }
        }
        self.finish(session, reply)?;
        let notices = self.deliver().await?;
        self.notices.extend(notices);
        Ok(Answer::GoOn)
    }

    async fn before_sending(&mut self, payload: Payload, scene: Scene) -> Answer {
        let (Some(prompt), Some(reply)) = (payload.prompt, payload.last_assistant_message) else {
            return Answer::GoOn;
        };
        let asked = Review { message: kept_text(&prompt), reply, checks_only: false, scene };
        let Ok(Verdict { reply, flag, suggestion, violations, .. }) = self.ask(&asked, WITH_A_MODEL).await
        else {
            return Answer::GoOn;
        };
        let advice = flag.as_ref().and(suggestion);
        let warnings = violations.iter().filter(|broken| !broken.repaired).map(
            |Violation { rule, instruction, .. }| {
                say!(
                    self.language,
                    "This reply still breaks the rule `{rule}`: {instruction}",
                    "这条回复仍违反规则 `{rule}`：{instruction}"
                )
            },
        );
        Answer::Rewrite(
            [flag, Some(reply), advice]
                .into_iter()
                .flatten()
                .chain(warnings)
                .collect::<Vec<_>>()
                .join("\n\n"),
        )
    }
}
