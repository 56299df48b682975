use std::process::ExitCode;

use ingrain_service::{Finding, Health};
use ingrain_text::complain;

use crate::context::Context;

pub async fn run(context: &Context) -> anyhow::Result<ExitCode> {
    let findings = match context.service().await {
        Ok(service) => service.doctor().await?,
        Err(error) => {
            let subject = complain!("start", "启动");
            vec![Finding { health: Health::Failure, subject, detail: error.message }]
        }
    };
    let line = |finding: &Finding| {
        let mark = match finding.health {
            Health::Ok => "✓",
            Health::Warning => "!",
            Health::Failure => "✗",
        };
        format!("{mark} {}: {}", finding.subject, finding.detail)
    };
    context.report(&findings, || findings.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    Ok(if findings.iter().any(|finding| finding.health == Health::Failure) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
