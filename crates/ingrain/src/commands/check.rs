use ingrain_text::{Language, say};

use crate::context::Context;

#[derive(clap::Args)]
pub struct Check {
    #[arg(long, allow_hyphen_values = true)]
    question: String,
    /// The answer to judge, whoever gave it
    #[arg(long, allow_hyphen_values = true)]
    answer: String,
}

impl Check {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let assessment = service.check(context.agent_name(), &self.question, &self.answer).await?;
        let language = Language::of(&self.question);
        let Some(percent) = assessment.confidence.map(|confidence| (confidence * 100.0).clamp(1.0, 99.0))
        else {
            context.report(&assessment, String::new)?;
            anyhow::bail!("{}", assessment.suggestion);
        };
        let caveat =
            if assessment.calibrated { "" } else { language.pick(" (uncalibrated)", "（未校准）") };
        let verdict = say!(
            language,
            "{percent:.0}% likely to be right{caveat}",
            "正确的可能性为 {percent:.0}%{caveat}"
        );
        Ok(context.report(&assessment, || {
            format!("{} {verdict}\n{}", assessment.flag, assessment.advice(language)).trim().to_owned()
        })?)
    }
}
