//! Where a command runs when `INGRAIN_URL` is set. The server decides again for itself.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use ingrain_text::{Language, say};

/// These talk to the server in their own way, or need none.
const ON_THE_LAPTOP: [&str; 6] = ["chat", "mcp", "attach", "detach", "hook", "completions"];

/// A command that is not listed is refused, so a new one is closed from the start.
const ON_THE_SERVER: [&str; 18] = [
    "agents",
    "anchors",
    "approvals",
    "check",
    "distill",
    "doctor",
    "drive",
    "events",
    "examples",
    "learn",
    "log",
    "memory",
    "predictions",
    "proposals",
    "rules",
    "telegram",
    "undo",
    "usage",
];

#[derive(PartialEq)]
pub enum Place {
    Laptop,
    Server,
    /// It needs the files, the editor or the processes of the machine that holds the home.
    Home,
}

/// `ingrain rules add`, as the matches of `rules` and then of `add`.
fn levels(matches: &ArgMatches) -> impl Iterator<Item = (&str, &ArgMatches)> {
    std::iter::successors(matches.subcommand(), |(_, matches)| matches.subcommand())
}

fn words(matches: &ArgMatches) -> Vec<&str> {
    levels(matches).map(|(word, _)| word).collect()
}

fn is_given(matches: &ArgMatches, argument: &str, value: &str) -> bool {
    let given = levels(matches).filter_map(|(_, given)| given.try_get_raw(argument).ok().flatten());
    given.flatten().any(|given| given == value)
}

pub fn place(matches: &ArgMatches) -> Place {
    let takes_a_path = levels(matches).any(|(word, given)| {
        let is_typed_as_one =
            given.ids().any(|id| matches!(given.try_get_one::<PathBuf>(id.as_str()), Ok(Some(_))));
        let text_or_path = given.try_get_one::<String>("what").ok().flatten().filter(|_| word == "add");
        is_typed_as_one || text_or_path.is_some_and(|what| is_path(what))
    });
    match words(matches).as_slice() {
        [] => Place::Laptop,
        [first, ..] if ON_THE_LAPTOP.contains(first) => Place::Laptop,
        [.., "edit"] | ["events", "follow"] => Place::Home,
        _ if takes_a_path => Place::Home,
        // The other exports are bulk data, which is written straight to standard output.
        ["export"] if is_given(matches, "part", "rules") => Place::Server,
        // An issued token can be revoked, so it must not lead to the one that cannot.
        ["token", "new" | "list" | "revoke"] => Place::Server,
        [first, ..] if ON_THE_SERVER.contains(first) => Place::Server,
        _ => Place::Home,
    }
}

pub fn refusal(matches: &ArgMatches, language: Language) -> String {
    let command = words(matches).join(" ");
    say!(
        language,
        "this use of `ingrain {command}` needs the files, editor or processes of the machine that holds the home, so it does not work through INGRAIN_URL; run it on the server, or unset INGRAIN_URL to use this machine's home",
        "`ingrain {command}` 的这种用法需要主目录所在机器上的文件、编辑器或进程，无法通过 INGRAIN_URL 执行；请在服务器上运行，或取消 INGRAIN_URL 以使用本机的主目录"
    )
}

/// Of what `memory add` is given: a mistyped path must be an error, and not a fact.
pub fn is_path(what: &str) -> bool {
    let has_extension = Path::new(what)
        .extension()
        .is_some_and(|it| ["md", "txt", "pdf"].iter().any(|known| it.eq_ignore_ascii_case(known)));
    Path::new(what).exists() || (!what.contains(char::is_whitespace) && (what.contains('/') || has_extension))
}
