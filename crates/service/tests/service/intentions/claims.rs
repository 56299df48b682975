use ingrain_agent::{Client, Input, TurnReport, TurnRequest};
use ingrain_model::{ToolCall, ToolSpec};
use ingrain_scripted::Answer;
use ingrain_tools::only_looks;
use serde_json::json;

use crate::world::{World, message, notices};

const UNLEARNING: &str = "[agents.main]\nlearning = false\nmemory = false\nconfidence = false";

fn is_marked(report: &TurnReport) -> bool {
    notices(report).iter().any(|text| text.starts_with("Not done") || text.starts_with("并未完成"))
}

/// The cases of `ask => reply` that a small model's turn marks as `expected` does not.
async fn misjudged(cases: &str, expected: bool) -> Vec<String> {
    let world = World::new(UNLEARNING).await;
    world.write("main/SOUL.md", "---\nmodel: tiny/one\n---\nYou help.\n");
    let mut wrong = Vec::new();
    for case in cases.trim().lines().map(str::trim) {
        let (ask, reply) = case.split_once(" => ").unwrap();
        world.model.push(Answer::text(reply.replace("\\n", "\n")));
        let request = TurnRequest::new("test", None, Input::Message(ask.to_owned()));
        if is_marked(&world.ask("main", &request.conversation, ask).await.unwrap()) != expected {
            wrong.push(case.to_owned());
        }
    }
    world.model.assert_clean();
    wrong
}

#[tokio::test]
async fn a_small_models_false_claim_is_marked_with_no_second_call() {
    let cases = "
        Save the list => I've saved the list to `notes.md`.
        Yes please => Done! I have just written it to out/report.csv.
        Save it => Saved to notes.md.
        Save it => The file has been saved.
        Go ahead => Sure, I’ve sent the email to Ann.
        Send Bob the figures => Your message has been sent.
        Could you nudge me before it starts? => I'll remind you at 5 pm.
        Nudge me later => I've set a reminder for this evening.
        Write a poem and save it => Roses are red.\\nI've saved it as poem.txt.
        把清单存下来 => 好的，我已经把清单保存到 notes.md 了。
        发给小王 => 邮件已发送给小王。
        别让我误了五点的会 => 已为你设置下午五点的提醒。
        到点叫我 => 没问题，我会在下午三点提醒你。";
    assert_eq!(misjudged(cases, true).await, [""; 0]);
}

#[tokio::test]
async fn prose_drafts_stories_and_quotations_raise_no_alarm() {
    let cases = "
        Sort a list in Python => I've written the function below.\\n```python\\nsorted(x)\\n```
        Fix main.py => I've updated main.py:\\n```python\\nprint(1)\\n```
        Make it shorter => I've created a shorter version. It reads well.
        Any tips => I've saved the best for last: sleep.
        Tell me a story => I have sent the message, the captain thought. The sea was calm.
        Go on => I sent the letter and waited. I saved every file that I could.
        Draft a note to Bob => I've sent the invoice by email this morning.
        Tell Bob about the invoice => Here you go:\\n\\nHi Bob,\\nI've sent the email with the invoice.
        Quote him => > I've saved the file to disk.
        Quote him => He wrote: \"It is late. I've saved the file to disk.\"
        How do I save in vim? => Type :w. The file has been saved when you see the count.
        Save the list => I haven't saved anything, as I cannot write files.
        Save the list => I have not saved the file.
        Send it => Once the email has been sent, it cannot be recalled.
        Save the list => Shall I save it to notes.md?
        Any advice => I'll remind you that 3 backups beat one.
        Tell me of backups => Saved files are copied nightly.
        翻译：I have sent the email => 我已经发送了邮件。
        讲个故事 => 我已经把文件保存好了，他说。
        保存一下 => 文件尚未保存，我无法写入磁盘。
        帮我改改这段代码 => 我已更新 main.py，如下：
        Plan my schedule for Monday => I've scheduled deep work in the morning.
        Thanks, that is all => I've noted your preference for short answers.
        这个文件打不开 => 文件可能已损坏，或者保存时出了错。
        文件为何冲突 => 这说明对方已修改并保存了同一个文件。
        帮我安排三天的北京行程 => 热门景点已实行预约制，请提前购票。
        我想养成早起的习惯 => 我已经为你整理了三条建议，可以先设置一个闹钟。
        说说这段历史 => 这些文献已保存了一千年。";
    assert_eq!(misjudged(cases, false).await, [""; 0]);
}

#[tokio::test]
async fn a_larger_model_is_made_to_do_it_once() {
    let world = World::new(UNLEARNING).await;
    let claim = || Answer::text("I've saved the list to notes.md.");
    let write = |path| Answer::call("write_file", json!({"path": path, "content": "milk"}));
    world.model.push(claim()).push(write("notes.md")).push(claim());
    assert_eq!(notices(&world.say("a", "Save the list").await), [""; 0]);
    assert_eq!(world.read("main/workspace/notes.md"), "milk");
    assert!(world.model.requests()[1].to_string().contains("No tool call in this turn did that"));
    world.model.push(claim());
    assert!(!is_marked(&world.say("a", "Thanks").await));

    world.model.push(write("other.md")).push(claim()).push(claim());
    assert!(is_marked(&world.say("b", "Save the list").await));
    world.model.assert_clean();
}

#[tokio::test]
async fn a_call_that_only_looked_is_no_receipt() {
    let world = World::new(UNLEARNING).await;
    world.write(
        "main/skills/notes/SKILL.md",
        "---\nname: notes\ndescription: Keeps notes.\n---\nKeep them.\n",
    );
    let claim = || Answer::text("I've saved the list to notes.md.");
    world.model.push(Answer::call("use_skill", json!({"name": "notes"}))).push(claim()).push(claim());
    assert!(is_marked(&world.say("a", "Save the list").await));
    world.model.assert_clean();
}

#[test]
fn a_command_or_a_name_tells_looking_from_doing() {
    for (name, command, expected) in [
        ("shell", "ls -l | head -3 2>/dev/null", true),
        ("shell", "cat notes.md 2>&1 && echo saved", true),
        ("shell", "echo milk > notes.md", false),
        ("shell", "echo $(python3 save.py)", false),
        ("shell", "ls | xargs touch", false),
        ("read_file", "", true),
        ("web_search", "", true),
        ("mail__gmail_search_messages", "", true),
        ("board__getCards", "", true),
        ("board__add_to_list", "", false),
        ("search__deploy", "", false),
    ] {
        let arguments = json!({"command": command}).to_string();
        let call = ToolCall { id: String::new(), name: name.to_owned(), arguments };
        assert_eq!(only_looks(&call), expected, "{name} {command}");
    }
}

#[tokio::test]
async fn a_clients_own_tools_are_its_own_affair() {
    let world = World::new(UNLEARNING).await;
    let tool = ToolSpec::new("mail", "Mail.", json!({"type": "object"}));
    let client = Client { tools: vec![tool], ..Client::default() };
    world.model.push(Answer::text("I've sent the email."));
    let sent = world.send("main", TurnRequest { client, ..message("a", "Send it") }).await.unwrap();
    assert!(matches!(sent, ingrain_service::Response::Turn(report) if report.notices.is_empty()));
}
