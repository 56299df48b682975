use std::path::Path;

use ingrain_service::drive::NeedsImported;
use ingrain_text::say;

use crate::context::Context;

pub async fn import(context: &Context, path: &Path, dry_run: bool) -> anyhow::Result<()> {
    let service = context.service().await?;
    let (language, imported) =
        (service.language(), service.import_needs(context.agent_name(), path, dry_run).await?);
    let NeedsImported { files, needs, settings, follow_ups, skipped, .. } = &imported;
    let verb = if dry_run {
        language.pick("Would import", "将导入")
    } else {
        language.pick("Imported", "已导入")
    };
    let mut lines = vec![say!(
        language,
        "{verb} the state of {} needs, {settings} settings of needs.toml and {follow_ups} follow-ups, from:",
        "{verb} {} 项需求的状态、needs.toml 的 {settings} 项设置和 {follow_ups} 项跟进，来源：",
        needs.len()
    )];
    lines.extend(files.iter().map(|file| format!("  {}", file.display())));
    if !skipped.is_empty() {
        lines.push(say!(
            language,
            "Not known here, and left out: {}",
            "无法对应，已略过：{}",
            skipped.join(", ")
        ));
    }
    Ok(context.report(&imported, || lines.join("\n"))?)
}
