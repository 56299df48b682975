use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use ingrain_model::{ToolCall, ToolSpec};
use ingrain_text::estimate_tokens;
use ingrain_tools::{Output, Scene, Search, SearchKind, SearchSettings, Tool, ToolError, Toolbox};
use serde_json::{Value, json};

use crate::fixture::{Site, call, done, refused};

struct Stuck(ToolSpec);

#[async_trait]
impl Tool for Stuck {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    async fn run(&self, _: Value, _: &Scene) -> Result<Output, ToolError> {
        std::future::pending().await
    }
}

fn stuck(name: &str) -> Arc<dyn Tool> {
    let parameters = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    Arc::new(Stuck(ToolSpec::new(name, "", parameters)))
}

fn names(toolbox: &Toolbox) -> String {
    toolbox.specs().into_iter().map(|spec| spec.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn all_eight_specs_are_sorted_and_small() {
    let mut site = Site::new();
    let settings = SearchSettings {
        kind: SearchKind::Searxng,
        base_url: Some("http://search.example".into()),
        api_key_env: None,
    };
    site.access.search = Some(Search { settings, key: None });
    let mut toolbox = site.toolbox();
    toolbox.extend([stuck("shell")]);
    assert_eq!(
        names(&toolbox),
        "edit_file list_files read_file search_files shell web_fetch web_search write_file"
    );
    assert!(toolbox.specs().iter().all(|spec| !spec.description.is_empty()));
    let tokens: usize = toolbox.specs().iter().map(ToolSpec::estimated_tokens).sum();
    assert!(tokens < 450, "{tokens}");
}

#[tokio::test]
async fn a_tool_that_the_soul_rules_out_is_neither_offered_nor_run() {
    let mut site = Site::new();
    site.soul = "Allowed tools: read_file, notes_*";
    let mut toolbox = site.toolbox();
    toolbox.extend([stuck("notes_add"), stuck("mail")]);
    assert_eq!(names(&toolbox), "notes_add read_file");
    refused(site.shell("ls").await, "The tools are: [read_file]");
    site.soul = "No access to external tools";
    assert_eq!(names(&site.toolbox()), "edit_file list_files read_file search_files write_file");
}

#[tokio::test]
async fn malformed_arguments_never_reach_a_tool_and_a_stuck_one_is_stopped() {
    let mut site = Site::new();
    site.access.tool_timeout = Duration::from_millis(10);
    let mut toolbox = site.toolbox();
    toolbox.extend([stuck("wait")]);
    for (arguments, cause) in [
        ("{\"n\": 1", "not one JSON object"),
        ("[1]", "not one JSON object"),
        (&"{\"n\":".repeat(10_000), "not one JSON object"),
        ("", "`n` is missing. wait takes {n}"),
        ("{\"n\": null}", "`n` is missing"),
        ("{\"n\": \"many\"}", "of type integer"),
        ("{\"n\": 1}", "stopped after 10ms"),
    ] {
        let call = ToolCall { id: "1".into(), name: "wait".into(), arguments: arguments.into() };
        refused(toolbox.run(&call, &Scene::default(), 100).await, cause);
    }
}

#[tokio::test]
async fn a_long_result_is_cut_to_its_budget_and_kept_whole_without_credentials() {
    let site = Site::new();
    site.put_work(
        "long",
        format!("first\n{}password=hunter42\n{0}last", "很长的一行 a long line\n".repeat(400)),
    );
    let text =
        done(site.toolbox().run(&call("read_file", json!({"path": "long"})), &Scene::default(), 120).await);
    assert!(estimate_tokens(&text) <= 120 && text.starts_with("first") && text.ends_with("last"), "{text}");
    let kept = text.split([' ', ']']).find(|word| word.starts_with(".results/")).unwrap();
    assert_eq!(site.work(kept), site.work("long").replace("hunter42", "[REDACTED]"));
}

#[tokio::test]
async fn kept_results_do_not_pile_up() {
    let site = Site::new();
    (0..60).for_each(|number| site.put_work(&format!(".results/{number}.txt"), "old"));
    site.put_work("long", "a long line\n".repeat(400));
    let run = async |name, path| {
        done(site.toolbox().run(&call(name, json!({"path": path})), &Scene::default(), 600).await)
    };
    let cut = run("read_file", "long").await;
    let kept = cut.split([' ', ']']).find(|word| word.starts_with(".results/")).unwrap();
    assert_eq!(site.work(kept).lines().count(), 400);
    assert_eq!(run("list_files", ".results").await.matches(".txt").count(), 50);
}
